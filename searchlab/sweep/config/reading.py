"""Reads one of the user's YAML files into a form that Hydra can merge with others."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from searchlab import presets
from searchlab.errors import InputError
from searchlab.problems.formats import files
from searchlab.sweep.config import keys

ALIASED = "_aliased_"  # holds the keys whose values the file uses again, as `*name`
PARAMS = "_params_"  # holds `hydra.sweeper.params`
HYDRA_HINT = (
    "searchlab sweeps by itself, with commas or range(). "
    "Use workers=N, or ray.address=auto for a cluster, and out=FOLDER"
)
_MAX_YAML_NODES = 1_000_000
_PACKAGE = re.compile(r"(?:[ \t]*(?:#.*|---)?\n)*?[ \t]*#[ \t]*@package[ \t]+(\S+)")


class Document(NamedTuple):
    """The content of one YAML file."""

    content: dict[Any, Any]
    package: str | None  # from `# @package`


def read(path: Path) -> Document:
    """What a file holds. Every error names the file."""
    text = "".join(files.lines(path))
    try:
        loader = presets.Loader(text)
        root = loader.get_single_node()
        content = {} if root is None else loader.construct_document(root)
        _check_size(content)
    except (yaml.YAMLError, RecursionError) as error:
        raise _located(path, text, error) from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold keys and values")
    header = _PACKAGE.match(text)
    try:
        content = _in_sections(content) | {ALIASED: _aliased(root, loader.aliased)}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Document({k: v for k, v in content.items() if v != {}}, header[1] if header else None)


def _located(path: Path, text: str, error: Any) -> InputError:
    if isinstance(error, yaml.reader.ReaderError):
        line = text.count("\n", 0, error.position) + 1
        return files.at(path, line, f"YAML does not allow the character U+{error.character:04X}")
    marks = [getattr(error, name, None) for name in ("problem_mark", "context_mark")]
    lines = [mark.line + 1 for mark in marks if mark]
    if isinstance(error, yaml.scanner.ScannerError | yaml.parser.ParserError):
        for line in lines:
            written = "".join(text.split("\n")[line - 1 : line]).partition("#")[0]
            if space := re.search(r"[^\S ]", written):
                kind = "a tab" if space[0] == "\t" else f"the special space U+{ord(space[0]):04X}"
                return files.at(path, line, f"YAML needs ordinary spaces, and this line has {kind}")
    reason = ", ".join(filter(None, [getattr(error, name, "") for name in ("context", "problem")]))
    return files.at(path, lines[0] if lines else 1, reason or error)


def _in_sections(content: dict[Any, Any]) -> dict[Any, Any]:
    """One spelling for `problem: grid`, `problem.size: 9` and `problem: {size: 9}`, so that they merge."""
    heads = {*keys.SECTIONS, "hydra"}
    rest = {key: value for key, value in content.items() if keys.head(str(key)) not in heads}
    for key, value in keys.flatten({k: v for k, v in content.items() if k not in rest}).items():
        head, _, inner = key.partition(".")
        if head != "hydra":
            rest.setdefault(head, {})[inner] = value
        elif inner.startswith("sweeper.params."):
            rest.setdefault(PARAMS, {})[inner.removeprefix("sweeper.params.")] = value
        elif (inner, value) != ("mode", "MULTIRUN"):
            raise InputError(f"{key} is not used: {HYDRA_HINT}")
    return rest


def _aliased(node: Any, aliased: set[yaml.Node]) -> dict[str, Any]:
    """The tree of the keys at which an anchor in use is defined."""
    tree: dict[str, Any] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if value.start_mark.index < key.start_mark.index:  # an alias, not its anchor
            continue
        if found := value in aliased or _aliased(value, aliased):
            tree[key.value] = found
    return tree


def _check_size(content: Any) -> None:
    """Aliases can make a small file stand for a huge one."""
    pending = [content]
    for count, value in enumerate(pending):
        if count + len(pending) > 2 * _MAX_YAML_NODES:
            raise yaml.YAMLError(f"the file holds more than {_MAX_YAML_NODES:,} values")
        if isinstance(value, dict | list):
            pending.extend(value.values() if isinstance(value, dict) else value)
