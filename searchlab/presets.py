"""The YAML files in `conf/`, which hold every default, and how YAML is read."""

import functools
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from searchlab.errors import one_of

CONF = Path(str(files("searchlab.conf")))
EXPERIMENTS = Path(str(files("searchlab.experiments")))
_YAML_TAG = "tag:yaml.org,2002:"  # what `!!` stands for
_SCALAR_TAGS = [_YAML_TAG + name for name in ("str", "int", "float", "bool", "null")]


def scalar(text: str) -> Any:
    """What unquoted text means. It stays text unless the value prints as it was typed.

    So `NO`, `010` and `1.10` can name nodes, and a key that wants a number still reads `1e6`.
    """
    if text in ("null", "true", "false"):
        return {"true": True, "false": False}.get(text)
    if re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]+)?", text):
        value = float(text) if "." in text else int(text)
        return value if repr(value) == text else text
    return text


class Loader(yaml.BaseLoader):
    """Reads scalars as `scalar` does, follows `<<:`, and refuses a key that stands twice."""

    DEFAULT_SCALAR_TAG = ""  # so that a written `!!str` shows

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.aliased: set[yaml.Node] = set()  # the nodes that some `*name` stands for

    def compose_node(self, parent: Any, index: Any) -> Any:
        is_alias = self.check_event(yaml.AliasEvent)
        node = super().compose_node(parent, index)
        if node and is_alias:
            self.aliased.add(node)
        return node

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        if node.tag in ("", self.DEFAULT_MAPPING_TAG, self.DEFAULT_SEQUENCE_TAG):
            return super().construct_object(node, deep)
        tag = node.tag.replace(_YAML_TAG, "!!")
        reason = f"the tag {tag} is not supported; remove it"
        if node.tag in _SCALAR_TAGS:
            try:
                return yaml.SafeLoader("").construct_object(node)
            except ValueError, LookupError:
                reason = f"{node.value!r} is no {tag}"
        raise yaml.MarkedYAMLError(None, None, reason, node.start_mark)

    def construct_scalar(self, node: Any) -> Any:
        if node.style:
            return node.value
        return None if node.value in ("", "~") else scalar(node.value)

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        marks: dict[Any, Any] = {}
        for key_node, _ in node.value:
            key, mark = self.construct_object(key_node), key_node.start_mark
            if key in marks:
                raise yaml.MarkedYAMLError(None, None, _repeated(key, marks[key].line + 1), mark)
            marks[key] = mark
        merged = mapping.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise yaml.MarkedYAMLError(None, None, "<< takes mappings, as *name", marks["<<"])
            mapping = other | mapping
        return mapping


def _repeated(key: object, line: int) -> str:
    message = f"{key} is already set on line {line}"
    if key in ("problem", "algorithm"):
        message += f"; to choose one and set its keys, write `{key}: NAME` and `{key}.KEY: VALUE`"
    return message


@functools.cache
def names(group: str) -> list[str]:
    """The names of the shipped presets of a group, which is `problem` or `algorithm`."""
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


@functools.cache
def preset(group: str, name: str) -> dict[str, Any]:
    """The keys of a shipped preset. The dict is shared, so it must not be changed."""
    return _read(CONF / group / f"{one_of(group, name, names(group))}.yaml")


@functools.cache
def defaults() -> dict[str, Any]:
    """The shipped `searchlab.yaml`. The dict is shared, so it must not be changed."""
    return _read(CONF / "searchlab.yaml")


def usual(group: str) -> str:
    """The name of the default problem or algorithm."""
    return next(entry[group] for entry in defaults()["defaults"][:-1] if group in entry)


def description(path: Path) -> str:
    """The comment that a file starts with, apart from its `# @package` line."""
    text = re.sub(r"\A#\s*@package.*\n", "", path.read_text("utf-8-sig", "replace"))
    first = text.partition("\n")[0]
    return first[1:].strip() if first.startswith("#") else ""


def _read(path: Path) -> dict[str, Any]:
    return dict(yaml.load(path.read_text("utf-8"), Loader))
