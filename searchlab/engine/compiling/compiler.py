"""Compiles a kernel, and resolves the calls and attributes in it.

Numba would optimise each helper and make machine code of it, only to inline it. Here a helper is just
translated, and the kernel is optimised once, with all its helpers inside.
"""

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core import cgutils, codegen, compiler, imputils, registry, typing
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import TypingError
from numba.core.typing import templates
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from searchlab.engine.compiling import intrinsics, kernels, layout
from searchlab.engine.compiling.cache import ObjectCode
from searchlab.engine.compiling.layout import HandleType, Shared, StructType
from searchlab.engine.compiling.structs import Handle, iterate

Function = Callable[..., Any]
_TYPING, _TARGET = registry.cpu_target.typing_context, registry.cpu_target.target_context
_NUMBERS = {float: types.float64, int: types.int64, bool: types.boolean}
_UNUSED_PASSES = """WithLifting InlineClosureLikes MakeFunctionToJitFunction InlineInlinables
    FindLiterallyCalls LiteralUnroll LiteralPropagationSubPipelinePass NopythonRewrites""".split()
_named: set[Any] = set()


def compile_kernel(
    function: Function, args: tuple[Any, ...], allocates: bool = False
) -> ObjectCode:
    """`function`, for arguments of the same types as `args`."""
    with global_compiler_lock:
        prepare()
        kinds, _ = _parameter_types(function, [numba.typeof(value) for value in args], {})
        library = _Optimised(_TARGET.codegen(), function.__qualname__)
        library.enable_object_caching()
        names = _translate(function, kinds, library, allocates, is_kernel=True).fndesc
        symbols = names.llvm_func_name, names.llvm_cpython_wrapper_name, _TARGET.get_env_name(names)
        return ObjectCode(library.serialize_using_object_code(), *symbols, allocates)


def prepare() -> None:
    """Tell Numba of the functions that have been declared since the last time."""
    for function in set(kernels.known) - _named:
        _named.add(function)
        _TYPING.insert_global(function, _FunctionType(getattr(function, "__wrapped__", function)))


class _Unoptimised(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Optimised(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """One run of LLVM's passes. Numba makes another before it, which gains the engine nothing."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Compiler(compiler.CompilerBase):
    """Numba's, without the passes for features that the engine does not use."""

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [each for each in passes.passes if each[0].__name__ not in _UNUSED_PASSES]
        passes.finalize()
        return [passes]


def _translate(
    function: Function, kinds: Any, library: Any, allocates: bool = False, is_kernel: bool = False
) -> Any:
    flags: Any = compiler.Flags()
    flags.no_compile = flags.no_cfunc_wrapper = True
    flags.no_cpython_wrapper, flags.nrt, flags.error_model = not is_kernel, allocates, "numpy"
    flags.forceinline = not (is_kernel or hasattr(function, "llvm_attributes"))
    returned = _NUMBERS.get(function.__annotations__.get("return"))  # type: ignore[arg-type]
    return _Compiler(_TYPING, _TARGET, library, kinds, returned, flags, {}).compile_extra(function)


@functools.cache
def _helper(function: Function, kinds: tuple[Any, ...]) -> Any:
    library = _Unoptimised(_TARGET.codegen(), function.__qualname__)
    result = _translate(function, kinds, library)
    for attribute in getattr(function, "llvm_attributes", ()):
        library.get_function(result.fndesc.llvm_func_name).add_function_attribute(attribute)
    return result


def _call_helper(function: Function, context: Any, builder: Any, kinds: Any, args: Any) -> Any:
    helper = _helper(function, tuple(kinds))
    context.add_linking_libs([helper.library])
    return context.call_internal(builder, helper.fndesc, helper.signature, args)


def _parameter_types(function: Function, args: Any, keywords: Any) -> tuple[Any, Any]:
    """The types that the arguments are converted to, and Python's signature if it is needed."""
    signature = inspect.signature(function)
    if any(each.kind is each.VAR_POSITIONAL for each in signature.parameters.values()):
        return tuple(map(types.unliteral, args)), None
    try:
        given = signature.bind(*args, **keywords).arguments
    except TypeError as error:
        raise TypingError(f"{function.__name__}(): {error}") from None
    kinds = (
        _converted(given[name] if name in given else _type_of(each.default), each, function)
        for name, each in signature.parameters.items()
    )
    return tuple(kinds), signature


def _type_of(default: Any) -> Any:
    return types.literal(default) if isinstance(default, str) else numba.typeof(default)


def _converted(kind: Any, parameter: inspect.Parameter, function: Function) -> Any:
    wanted = parameter.annotation
    kind = kind.type if isinstance(kind, types.Optional) else kind
    if wanted is str:
        fits, words = isinstance(kind, types.StringLiteral), "text in quotes"
    elif wanted is float:
        fits, words = isinstance(kind, types.Integer | types.Boolean | types.Float), "a number"
    elif wanted in _NUMBERS:
        fits, words = isinstance(kind, types.Integer | types.Boolean), "an integer"
    elif isinstance(wanted, type) and issubclass(wanted, Handle):
        fits, words = issubclass(getattr(kind, "cls", object), wanted), "a node"
    else:
        return types.unliteral(kind)
    if not fits:
        raise TypingError(f"{function.__name__}() needs {words} as {parameter.name}, not {kind}")
    return _NUMBERS.get(wanted, kind)


def _signature(function: Any, args: Any, keywords: Any) -> Any:
    """The signature of a call. It also tells Numba how to lower that call."""
    kinds, python = _parameter_types(function, args, keywords)
    result: Any
    if isinstance(function, type):
        result = HandleType(function, kinds[0])
    elif function in intrinsics.RESULTS:
        result = intrinsics.RESULTS[function](*kinds)
    elif hasattr(function, "is_event"):
        result = types.none
    elif getattr(function, "result_class", None):
        result = StructType(function.result_class(*(getattr(k, "cls", None) for k in kinds)))
    elif hasattr(function, "result_class"):
        result = _NUMBERS.get(function.__annotations__["return"], types.none)
    else:
        result = _helper(function, kinds).signature.return_type
    _define_call(function)
    return typing.signature(result, *kinds).replace(pysig=python)


@functools.cache
def _define_call(function: Any) -> None:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_call(function, context, builder, signature, args)

    _TARGET.insert_func_defn([(emit, function, (types.VarArg(types.Any),))])


def _emit_call(function: Any, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if isinstance(function, type):
        return cgutils.make_anonymous_struct(builder, args)
    if function in intrinsics.RESULTS:
        return intrinsics.EMITTERS[function](context, builder, signature, args)
    if hasattr(function, "is_event"):
        return context.get_dummy_value()
    if hasattr(function, "result_class"):
        return intrinsics.call_back(context, builder, signature, args, function.__name__)
    return _call_helper(function, context, builder, signature.args, args)


def _call(function: Any, context: Any, builder: Any, kinds: Any, args: Any) -> Any:
    return _emit_call(function, context, builder, _signature(function, kinds, {}), args)


class _Callable(types.Callable):
    function: Any

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return self.function


class _FunctionType(_Callable, types.Dummy):
    def __init__(self, function: Any) -> None:
        self.function = function
        super().__init__(f"{function.__module__}.{function.__qualname__}")

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        return _signature(self.function, args, keywords)


class _MethodType(_Callable, types.BoundFunction):
    def __init__(self, function: Any, this: Shared) -> None:
        vars(self).update(function=function, typing_key=function, this=this, template=None)
        types.Type.__init__(self, f"{this}.{function.__name__}")

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        return _signature(self.function, (self.this, *args), keywords).as_method()


register_model(_FunctionType)(models.OpaqueModel)


@register_model(_MethodType)
def _(manager: Any, kind: _MethodType) -> Any:
    return manager[kind.this]


def _member(kind: Any, name: str) -> Any:
    found = inspect.getattr_static(kind.cls, name, None) if isinstance(kind, Shared) else None
    return getattr(found, "__wrapped__", found)


def _getter(member: property) -> Any:
    return getattr(member.fget, "__wrapped__", member.fget)


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = Shared

    def generic_resolve(self, kind: Shared, name: str) -> Any:  # type: ignore[override]
        if field := layout.field_type(kind, name):
            return field
        if isinstance(member := _member(kind, name), property):
            return _signature(_getter(member), [kind], {}).return_type
        if inspect.isfunction(member):
            return _MethodType(member, kind)
        return numba.typeof(member) if isinstance(member, int | float) else None


@lower_getattr_generic(Shared)
def _(context: Any, builder: Any, kind: Shared, value: Any, name: str) -> Any:
    if layout.field_type(kind, name):
        return layout.get_field(context, builder, kind, value, name)
    if isinstance(member := _member(kind, name), property):
        return _call(_getter(member), context, builder, [kind], [value])
    return context.get_constant(numba.typeof(member), member)


@lower_setattr_generic(StructType)
def _(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    kind, given = signature.args
    value = context.cast(builder, args[1], given, layout.field_type(kind, name))
    layout.set_field(context, builder, kind, args[0], name, value)


def _define_operator(operation: Any, method: str) -> None:
    @templates.infer_global(operation)
    class _Operator(templates.AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            if args and inspect.isfunction(function := _member(args[0], method)):
                return _signature(function, args, keywords).replace(pysig=None)
            return None

    @lower_builtin(operation, Shared, types.VarArg(types.Any))
    def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_call(_member(signature.args[0], method), context, builder, signature, args)


_define_operator(bool, "__bool__")
_define_operator(operator.truth, "__bool__")
_define_operator(len, "__len__")
_define_operator(operator.getitem, "__getitem__")
_define_operator(operator.setitem, "__setitem__")


@templates.infer_global(operator.not_)
class _Not(templates.AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        return types.boolean(*args) if _member(args[0], "__bool__") else None


@lower_builtin(operator.not_, Shared)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    function = _member(signature.args[0], "__bool__")
    return builder.not_(_call(function, context, builder, signature.args, args))


def _define_comparison(operation: Any, is_negated: bool) -> None:
    """Structs are equal only to themselves, and handles if all their fields are."""

    @templates.infer_global(operation)
    class _Comparison(templates.AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            alike = isinstance(args[0], StructType | HandleType) and args[0] == args[1]
            return types.boolean(*args) if alike else None

    @lower_builtin(operation, StructType, StructType)
    @lower_builtin(operation, HandleType, HandleType)
    def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_handle = isinstance(signature.args[0], HandleType)
        a, b = (cgutils.unpack_tuple(builder, each) if is_handle else [each] for each in args)
        pairs = (builder.icmp_unsigned("==", *pair) for pair in zip(a, b, strict=True))
        equal = functools.reduce(builder.and_, pairs)
        return builder.not_(equal) if is_negated else equal


_define_comparison(operator.eq, is_negated=False)
_define_comparison(operator.is_, is_negated=False)
_define_comparison(operator.ne, is_negated=True)


class _IteratorType(types.SimpleIteratorType):
    def __init__(self, source: Shared) -> None:
        self.source = source
        item = _signature(_member(source, "at"), [source, types.int64], {}).return_type
        super().__init__(f"iter({source})", item)


@register_model(_IteratorType)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: _IteratorType) -> None:
        members = [("source", kind.source), ("place", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, members)


@templates.infer
class _GetIterator(templates.AbstractTemplate):
    key = "getiter"

    def generic(self, args: Any, keywords: Any) -> Any:
        return _IteratorType(args[0])(*args) if _member(args[0], "__iter__") is iterate else None


@lower_builtin("getiter", Shared)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    place = cgutils.alloca_once_value(builder, layout.WORD(0))
    return cgutils.make_anonymous_struct(builder, [args[0], place])


@lower_builtin("iternext", _IteratorType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    (source, place), kind = cgutils.unpack_tuple(builder, args[0]), signature.args[0].source
    kinds = kind, types.int64
    after = _call(_member(kind, "after"), context, builder, kinds, [source, builder.load(place)])
    builder.store(after, place)
    result.set_valid(goes_on := cgutils.is_not_null(builder, after))
    with builder.if_then(goes_on):
        result.yield_(_call(_member(kind, "at"), context, builder, kinds, [source, after]))
