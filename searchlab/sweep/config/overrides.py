"""Reads command-line overrides: Hydra's grammar, and the bare names and paths that it cannot parse."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple, cast

from searchlab import presets
from searchlab.errors import InputError
from searchlab.sweep.config import keys
from searchlab.sweep.config.folders import Folders
from searchlab.sweep.config.reading import HYDRA_HINT

MAX_VALUES = 1_000_000
# On the command line, `[…]` is one value for these keys, and a sweep for the others.
_MAY_BE_LISTS = ("problem.args", "problem.start", "problem.goal", "ray.")
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
# These keys take their text as it is typed, commas included, unless it is null or in quotes.
_AS_TYPED = re.compile(r"algorithm\.(command|patterns\..+)")
_NULL_OR_QUOTED = re.compile(rf"null|(?:{_QUOTED})(?:\s*,\s*(?:{_QUOTED}))*|", re.S)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_FUNCTION = re.compile(
    r"(range|choice|glob|sort|shuffle|tag|interval|int|float|str|bool)\(.*\)", re.S
)


class Override(NamedTuple):
    """A key, and the values that it sweeps over."""

    key: str
    values: list[Any]
    is_glob: bool = False


def parse(argument: str, folders: Folders) -> list[Override]:
    """One override, or one for each key of a mapping such as `limits={seconds:5}`.

    A `+` or `++` before the key changes nothing, since every key must be one that is read.
    """
    match = re.fullmatch(r"(\+\+?|~)?([\w./@-]+)(?:=(.*))?", argument, re.S)
    if not match or (match[3] is None and match[1] != "~"):
        raise InputError(
            f"{argument!r} is not an override; write key=value, in quotes if it has spaces"
        )
    prefix, key, text = match.groups("")
    if key.startswith(("hydra/", "hydra.")):
        raise InputError(f"{key} is not used: {HYDRA_HINT}")
    if _UNSTORABLE.search(argument):
        raise InputError(f"{key}: the value is not valid text")
    values = [None] if prefix == "~" else list(_values(key, text.strip(), folders))
    if not values:
        raise InputError(f"{key}={text} gives no values, so there is nothing to run")
    is_glob = text.strip().startswith("glob(")
    if len(values) > 1:
        return [Override(key, keys.values_of(key, values), is_glob)]
    given = keys.flatten({key: values[0]}) if key in keys.SECTIONS else {key: values[0]}
    return [Override(name, _listed(name, value), is_glob) for name, value in given.items()]


def _listed(key: str, value: Any) -> list[Any]:
    return [value] if key.startswith(_MAY_BE_LISTS) else keys.values_of(key, value)


def _values(key: str, text: str, folders: Folders) -> Iterator[Any]:
    if _AS_TYPED.fullmatch(key) and not _NULL_OR_QUOTED.fullmatch(text):
        yield text
        return
    if _FUNCTION.fullmatch(text):
        yield from _sweep(key, _by_hydra(key, text), folders)
        return
    for item in _items(text):
        if re.fullmatch(_QUOTED + r"|\[.*\]|\{.*\}", item, re.S):
            yield _by_hydra(key, item)
        elif not item:
            raise InputError(f"{key}={text} has an empty value; null means none")
        else:
            bare = re.sub(r"\\([ ,=:()\[\]{}])", r"\1", item)
            is_pythons_flag = bare in ("True", "False") and "args" in key
            yield presets.scalar(bare.lower() if is_pythons_flag else bare)


def _items(text: str) -> Iterator[str]:
    """Split at commas outside brackets and quotes. A quote inside a word, as in `King's`, is a letter."""
    depth = begin = 0
    for token in re.finditer(rf"(?<![^\s,(\[{{:=])(?:{_QUOTED})|\\.|[,()\[\]{{}}]", text, re.S):
        if token[0] == "," and depth <= 0:
            yield text[begin : token.start()].strip()
            begin = token.end()
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
    yield text[begin:].strip()


def _by_hydra(key: str, text: str) -> Any:
    # Hydra is slow to import, and most commands do without it.
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.errors import HydraException

    if len(text) > 100_000 or sum(map(text.count, "([{")) > 60:
        raise InputError(f"{key}: the value is too long or too deeply nested")

    def quote(word: re.Match[str]) -> str:
        if word[0][0] in "'\"" or word[0].startswith("${"):
            return word[0]
        keeps_its_meaning = word[0].isascii() and not re.search(r"[~&#!<>;^]|^0\d+\s*$", word[0])
        return word[0] if keeps_its_meaning else f"'{word[0].strip()}'"

    quoted = re.sub(
        rf"{_QUOTED}|\$\{{[^}}]*\}}|[^\s,:=()\[\]{{}}'\"][^,:=()\[\]{{}}'\"]*", quote, text
    )
    try:
        return OverridesParser.create().parse_override(f"key={quoted}").value()
    except (HydraException, ValueError, ArithmeticError, TypeError) as error:
        reason = str(error).splitlines()[0] if str(error) else type(error).__name__
        raise InputError(f"{key}={text} cannot be read: {reason}") from None


def _sweep(key: str, parsed: Any, folders: Folders) -> list[Any]:
    from hydra.core.override_parser import types

    if isinstance(parsed, types.ChoiceSweep):
        # As one list, which Hydra gives with its quoted strings as text.
        whole = types.Override(types.OverrideType.CHANGE, key, types.ValueType.ELEMENT, parsed.list)
        return cast(list[Any], whole.value())
    if isinstance(parsed, types.RangeSweep):
        return _range(key, parsed.start, parsed.stop, parsed.step)
    if isinstance(parsed, types.Glob):
        names = folders.preset_files(key) if key in keys.GROUPS else keys.NAMED.get(key)
        if names is None:
            listed = ", ".join([*keys.GROUPS, *keys.NAMED])
            raise InputError(f"{key}: glob() matches names, and works on {listed}")
        # A command has to be named, since it cannot run without its program.
        return [name for name in parsed.filter(list(names)) if name != "command"]
    if isinstance(parsed, types.IntervalSweep):
        raise InputError(f"{key}: interval() has no end of values; use range(start, stop, step)")
    return [parsed]


def _range(key: str, *bounds: Any) -> list[Any]:
    """In decimal, so that range(1.1, 1.5, 0.1) has 1.2 and not 1.2000000000000002."""
    start, stop, step = (Decimal(str(bound)) for bound in bounds)
    if not (start.is_finite() and stop.is_finite() and step.is_finite() and step):
        raise InputError(f"{key}: range() needs finite numbers and a step that is not 0")
    if (count := math.ceil((stop - start) / step)) > MAX_VALUES:
        raise InputError(f"{key}: range() gives more than the limit of {MAX_VALUES:,} values")
    kind = int if all(isinstance(bound, int) for bound in bounds) else float
    return [kind(start + n * step) for n in range(count)]
