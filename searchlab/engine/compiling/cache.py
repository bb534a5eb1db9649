"""Machine code on disk. A file is named by all that went into it, and has a checksum."""

import functools
import hashlib
import importlib
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from searchlab.engine.compiling import cache_files
from searchlab.engine.compiling.structs import Handle, spelled
from searchlab.engine.runtime.preparation import cache_folder, preparing


class ObjectCode(NamedTuple):
    """What the compiler gives."""

    library: Any  # as Numba serialises it
    function: str  # the names of three of its symbols
    wrapper: str
    environment: str
    allocates: bool


class MachineCode(NamedTuple):
    """An `ObjectCode` that has been loaded into this process."""

    address: int  # for compiled callers
    call: Callable[..., Any]  # for Python
    allocates: bool


def kernel(function: Callable[..., Any], args: tuple[Any, ...]) -> MachineCode:
    """The machine code of one of searchlab's own functions, for arguments of these classes."""
    name = f"{function.__module__}.{function.__qualname__}"
    return cached(name, described(args), lambda: compiler().compile_kernel(function, args))


def compiler() -> Any:
    """The module `compiler`. It is imported late, as that is slow and a warm cache never needs it."""
    return importlib.import_module("searchlab.engine.compiling.compiler")


def described(value: Any) -> str:
    """The type of an argument, as text."""
    if isinstance(value, tuple):
        return f"({', '.join(map(described, value))})"
    name: str = spelled(type(value))
    return name + described(value.owner) if isinstance(value, Handle) else name


def cached(name: str, key: str, build: Callable[[], ObjectCode]) -> MachineCode:
    """Load the code for `name` and `key`. If it is not on disk, one process calls `build` for it."""
    with preparing("compiling"):
        file = kernel_folder() / f"{name[-80:]}-{hashlib.sha1(key.encode()).hexdigest()[:20]}.code"
        found = cache_files.find(file)
        found = found or cache_files.build(file, lambda stream: pickle.dump(build(), stream))
        return load(pickle.loads(found.read_bytes()))


def load(code: ObjectCode) -> MachineCode:
    """Link it into this process."""
    from numba import _dynfunc  # type: ignore[attr-defined]
    from numba.core import compiler_lock, environment

    with compiler_lock.global_compiler_lock:
        if code.allocates:
            _context().refresh()  # which starts Numba's runtime
        library = _context().codegen().unserialize_library(code.library)
        scope = environment.Environment({})
        library.codegen.set_env(code.environment, scope)
        wrapper, module = library.get_pointer_to_function(code.wrapper), sys.modules[__name__]
        call = _dynfunc.make_function(module, "kernel", "", wrapper, scope, (library,))
        _loaded.append(call)  # its address may be in use for as long as the process lives
        return MachineCode(library.get_pointer_to_function(code.function), call, code.allocates)


_loaded: list[Any] = []


def _context() -> Any:
    from numba.core import registry

    return registry.cpu_target.target_context


@functools.cache
def kernel_folder() -> Path:
    """The folder of this version's machine code.

    Its name is a digest of the compiled sources, the versions, Numba's options and the processor.
    """
    import numba

    config: Any = numba.config
    options = config.BOUNDSCHECK, int(config.OPT)
    machine = sys.version, numba.__version__, options, _context().codegen().magic_tuple()
    digest = hashlib.sha256(repr(machine).encode())
    for package in ("engine", "algorithms", "problems"):
        for source in sorted((Path(__file__).parents[2] / package).rglob("*.py")):
            digest.update(source.read_bytes())
    return cache_folder() / "kernels" / digest.hexdigest()[:16]
