"""Compiles a marked function, or says in one sentence why it cannot be."""

import hashlib
import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from searchlab.engine.compiling import cache
from searchlab.engine.compiling.cache import MachineCode, ObjectCode
from searchlab.engine.compiling.frozen import Frozen, NotCompilable
from searchlab.engine.compiling.primitives import python_entries
from searchlab.engine.runtime.preparation import preparing

Function = Callable[..., Any]
Build = Callable[[Any, bool], Any]  # compiles the checked copy, which may allocate or not

_compiled: dict[tuple[Any, ...], MachineCode] = {}


def machine_code(
    function: Function, adapt: Callable[[Function], Function], signature: str
) -> MachineCode:
    """`adapt(function)`, compiled with the values that its globals have now. It returns a float.

    `signature` has a letter for each argument: `a` an int64 array, `f` a float, `i` an integer.
    """
    frozen = Frozen(function)
    if (key := (frozen.digest, adapt, signature)) in _compiled:
        return _compiled[key]
    try:
        purpose = Frozen(adapt(function)).digest + signature
    except NotCompilable:  # the adapter holds a value that no other process could recognise
        purpose = None

    def build(copy: Any, allocates: bool) -> Any:
        import numba

        array = numba.types.Array(numba.int64, 1, "C", readonly=True)
        kinds = [{"a": array, "f": numba.float64, "i": numba.int64}[letter] for letter in signature]
        entry = adapt(copy)
        entry.__qualname__ = f"{copy.py_func.__qualname__}_entry"
        jit: Any = numba.njit
        return jit(numba.float64(*kinds), _nrt=allocates)(entry)

    code = _compiled[key] = _machine_code(frozen, purpose, build)
    python_entries[code.address] = code.call
    return code


def kernel_for(function: Function, args: tuple[Any, ...]) -> MachineCode:
    """A marked function that uses the engine's parts, for arguments of the same types as `args`."""
    with preparing("compiling"):  # a digest of large tables takes time
        frozen = Frozen(function)
    kinds = _described(args)

    def build(copy: Any, allocates: bool) -> Any:
        import numba

        cache.compiler().prepare()
        copy.compile(tuple(map(numba.typeof, args)))
        return copy

    if (key := (frozen.digest, kinds)) not in _compiled:
        _compiled[key] = _machine_code(frozen, kinds, build)
    return _compiled[key]


def _described(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_described, value))})"
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.ndim} {value.flags}"
    if isinstance(value, int) and value >= 2**63:  # Numba gives it an unsigned type
        return cache.described(value) + "large"
    return cache.described(value)


class _Unshareable(Exception):
    """The machine code holds addresses, so it is good in this process alone."""

    def __init__(self, code: MachineCode) -> None:
        self.code = code


def _machine_code(frozen: Frozen, purpose: str | None, build: Build) -> MachineCode:
    """From the disk if it can be. `purpose` names what `build` does; None if nothing can."""
    key = hashlib.sha1(f"{frozen.digest} {purpose}".encode()).hexdigest()

    def object_code() -> ObjectCode:
        dispatcher, allocates = _compile(frozen, key, build)
        (result,) = dispatcher.overloads.values()
        library, names = result.library, result.fndesc
        # Numba refers by address to a large array, and to functions that call each other.
        if not purpose or library.has_dynamic_globals or ".unresolved$" in library.get_llvm_str():
            address = library.get_pointer_to_function(names.llvm_func_name)
            _dispatchers.append(dispatcher)
            raise _Unshareable(MachineCode(address, result.entry_point, allocates))
        environment = result.target_context.get_env_name(names)
        symbols = names.llvm_func_name, names.llvm_cpython_wrapper_name, environment
        return ObjectCode(library.serialize_using_object_code(), *symbols, allocates)

    try:
        return cache.cached("marked", key, object_code)
    except _Unshareable as unshareable:
        return unshareable.code


_dispatchers: list[Any] = []  # they keep alive what their machine code refers to


def _compile(frozen: Frozen, key: str, build: Build) -> tuple[Any, bool]:
    """Numba's dispatcher, and whether the code allocates."""
    import numba

    from searchlab.engine.compiling.checks import Compiler

    jit: Any = numba.njit

    def attempt(allocates: bool) -> Any:
        def checked(copy: Any) -> Any:
            copy.__qualname__ = f"{copy.__name__}_{key[:20]}"  # machine code is linked by name
            options = {"boundscheck": True, "forceinline": True, "_nrt": allocates}
            return jit(pipeline_class=Compiler, **options)(copy)

        with warnings.catch_warnings(action="ignore"):
            return build(frozen.rebuilt(checked), allocates)

    try:  # counting references is slow, and only code that allocates needs it
        dispatcher = attempt(allocates=False)
        if "NRT_" not in dispatcher.inspect_llvm(dispatcher.signatures[0]):
            return dispatcher, False
    except Exception:
        pass
    try:
        return attempt(allocates=True), True
    except NotCompilable:
        raise
    except Exception as error:
        raise explained(error, frozen) from None


# What Numba says, and what that means. The first that matches is used.
_REASONS = {
    r"yield in a closure|closure.*generator": (
        "compiled code has no generator expressions; use a for loop, or [square brackets]"
    ),
    r">>> (?:static_)?setitem\((?:readonly|UniTuple|Tuple)": (
        "compiled code cannot change a state, a tuple or a global array"
    ),
    r"No conversion from (.*) to float64|cannot convert (.*) to float64": (
        r"it must return a number, not \1\2"
    ),
    r"Untyped global name '(\w+)'|Use of unsupported \w+ function '([\w.]+)'": (
        r"compiled code has no \1\2"
    ),
    r"Unknown attribute 'task' of": "compiled code cannot read node.state",
    r"Unknown attribute '(\w+)' of type (.*)": r"compiled code has no .\1 on \2",
    r"Cannot unify (.*) and (.*) for '(\w+)": r"\3 must have one type, but is \1 and also \2",
    r"unify return type from the following types: (.*)": r"it must return one type, not \1",
    r">>> (?:static_)?(.*)": r"compiled code has no \1",
    r"(?m)^(?!Failed in)\S.*": r"\g<0>",
}


def explained(error: Exception, frozen: Frozen) -> NotCompilable:
    """Numba's error, as the user's line and a short reason."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error)) or type(error).__name__
    reason = next(m.expand(r) for words, r in _REASONS.items() if (m := re.search(words, text)))
    places = re.findall(r'(?:File "| at )([^"\n]+?)(?:", line | \()(\d+)', text)
    reason = re.sub(r"(?:readonly )?array\((\w+), \dd, \w\)", r"array(\1)", reason)
    reason = re.sub(r"#[0-9a-f]{12}", "", reason)  # which tells the engine's classes apart
    reason = re.sub(r"Literal\[(\w+)\]\([^)]*\)", r"\1", reason).replace("unicode_type", "str")
    code = frozen.function.__code__
    found = ((path, int(line)) for name, line in places if (path := frozen.file_named(name)))
    file, line = next(found, (code.co_filename, code.co_firstlineno))
    return NotCompilable(file, line, reason)
