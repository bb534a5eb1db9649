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
    def construct_scalar(self, node: Any) -> Any:
        if node.style:
            return node.value
        return None if node.value in ("", "~") else scalar(node.value)


@functools.cache
def names(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


@functools.cache
def preset(group: str, name: str) -> dict[str, Any]:
    return _read(CONF / group / f"{one_of(group, name, names(group))}.yaml")


@functools.cache
def defaults() -> dict[str, Any]:
    return _read(CONF / "searchlab.yaml")


def experiment_files() -> dict[str, Path]:
    """By name. The user's win."""
    folders = EXPERIMENTS, Path("experiments")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.y*ml"))}


def description(path: Path) -> str:
    """A file's first line, if that is a comment."""
    first = path.read_text("utf-8-sig", "replace").partition("\n")[0]
    return first[1:].strip() if first.startswith("#") else ""


def _read(path: Path) -> dict[str, Any]:
    return dict(yaml.load(path.read_text("utf-8"), Loader))
