"""The parameters of a user's function: which it has, and which values they may take."""

import annotationlib
import inspect
import math
import re
from collections.abc import Callable
from inspect import Parameter
from typing import Any

import numpy as np

from searchlab.errors import InputError, flag

Plain = bool | int | float | str | None
REQUIRED = Parameter.empty  # in place of a default
_KINDS = bool, int, float, str
_BY_NAME = Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY
_NUMBER = re.compile(r"[-+]?(inf|(?!0[0-9])([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)")


def signature(function: Callable[..., Any], follow_wrapped: bool = True) -> inspect.Signature:
    """As `inspect.signature`, but annotations may name what is not defined."""
    return inspect.signature(
        function, follow_wrapped=follow_wrapped, annotation_format=annotationlib.Format.FORWARDREF
    )


def named(function: Callable[..., Any], after: int = 1) -> dict[str, Parameter]:
    """The parameters that can be given by name, after the first `after`, which searchlab fills."""
    try:
        listed = list(signature(function).parameters.values())[after:]
    except ValueError:  # a built-in that does not tell
        return {}
    return {each.name: each for each in listed if each.kind in _BY_NAME}


def of(function: Callable[..., Any], after: int = 1) -> dict[str, Parameter]:
    """The parameters that a key can set. One whose default is not plain, such as a list, is left out."""
    found = named(function, after).items()
    return {n: each for n, each in found if each.default is REQUIRED or _is_plain(each.default)}


def declared(**defaults: Plain) -> Callable[[Any], dict[str, Parameter]]:
    """For a built-in `Heuristic`, as in `parameters=declared(k=0)`."""
    found = {n: Parameter(n, Parameter.KEYWORD_ONLY, default=v) for n, v in defaults.items()}
    return lambda problem: found


def default_of(parameter: Parameter) -> Any:
    """Its default, as Python's own type if it is one of NumPy's."""
    return _in_python(parameter.default)


def is_default(value: Plain, parameter: Parameter) -> bool:
    """Whether a value from `checked` is the parameter's default."""
    default = default_of(parameter)
    return bool(value == default) and isinstance(value, bool) == isinstance(default, bool)


def checked(key: str, value: Any, parameter: Parameter) -> Plain:
    """`value` in the type of the parameter's annotation, or else of its default.

    Equal values, such as 2, 2.0 and "2e0", give the same result, so they name the same run.
    """
    if not _is_plain(value):
        raise InputError(f"{key} must be a number, true, false, text or null, not {value!r}")
    kind, value = _kind(parameter), _in_python(value)
    if value is None:
        return None
    if kind is str:
        return str(value).lower() if isinstance(value, bool) else str(value)
    if kind is bool or (kind is None and str(value).lower() in ("true", "false")):
        return flag(key, value)
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        value = int(value) if value.lstrip("+-").isdecimal() else float(value)
    if isinstance(value, str) and kind is None:
        return value
    if isinstance(value, bool | str) or (isinstance(value, float) and math.isnan(value)):
        raise InputError(f"{key} must be a number, not {value!r}")
    if kind is float:
        return float(value) + 0.0  # -0.0 becomes 0.0
    return int(value) if value % 1 == 0 and abs(value) < 2**63 else value


def _kind(parameter: Parameter) -> type | None:
    for kind in _KINDS:
        if parameter.annotation in (kind, kind | None, kind.__name__, f"{kind.__name__} | None"):
            return kind
    kind = type(_in_python(parameter.default))
    return kind if kind in _KINDS else None


def _is_plain(value: Any) -> bool:
    """An enum's member is not plain, although it may be an int or a str."""
    return value is None or type(_in_python(value)) in _KINDS


def _in_python(value: Any) -> Any:
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
