"""The LLVM instructions behind `primitives.py` and the methods of vectors."""

from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from searchlab.engine.compiling import layout, primitives
from searchlab.engine.compiling.layout import POINTER, WORD, StructType, VectorType
from searchlab.engine.compiling.structs import Bytes, Vector

INT, DOUBLE = ir.IntType(32), ir.DoubleType()
LANES = ir.VectorType(DOUBLE, primitives.LANES)
Emitter = Callable[[Any, Any, Any, Any], Any]
RESULTS: dict[Any, Callable[..., Any]] = {}  # gives a call's type from those of its arguments
EMITTERS: dict[Any, Emitter] = {}


def primitive(function: Any, result: Any) -> Callable[[Emitter], Emitter]:
    """Define `function`. `result` is its type, or gives that from the first argument's type."""

    def define(emit: Emitter) -> Emitter:
        is_fixed = isinstance(result, types.Type)
        RESULTS[function] = lambda first, *rest: result if is_fixed else result(first)
        EMITTERS[function] = emit
        return emit

    return define


def call_by_name(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """Emit a call of the LLVM intrinsic or C function of this name. `result` is its LLVM type."""
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


@primitive(Vector.__len__, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@primitive(Vector.__getitem__, lambda vector: layout.type_of_class(vector.cls.item))
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return layout.get_item(context, builder, signature.args[0], *args)


@primitive(Vector.__setitem__, types.none)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, _, given = signature.args
    value = context.cast(builder, args[2], given, layout.type_of_class(kind.cls.item))
    layout.set_item(context, builder, kind, args[0], args[1], value)
    return context.get_dummy_value()


@primitive(Vector.part, lambda vector: vector)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    layout.check_bounds(context, builder, *args)
    address = layout.item_place(context, builder, signature.args[0], args[0], args[1])
    return layout.make_vector(builder, address, args[2])


@primitive(primitives.wrapped, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return args[0]


@primitive(primitives.lowest_bit, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.cttz(args[0], cgutils.false_bit)


@primitive(primitives.highest_bit, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.sub(WORD(63), builder.ctlz(args[0], cgutils.false_bit))


@primitive(primitives.count_bits, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(*args)


@primitive(primitives.shift_down, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.lshr(*args)


@primitive(primitives.bits_of, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.bitcast(args[0], WORD)


@primitive(primitives.nearest_whole, types.float64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return call_by_name(builder, "llvm.rint.f64", DOUBLE, *args)


def _as_lanes(context: Any, builder: Any, kinds: Any, args: Any) -> Iterator[Any]:
    for value, kind in zip(args, kinds, strict=True):
        lanes, is_tuple = LANES(None), isinstance(kind, types.BaseTuple)
        for lane in range(LANES.count):
            number = (builder.extract_value(value, lane), kind[lane]) if is_tuple else (value, kind)
            number = context.cast(builder, *number, types.float64)
            lanes = builder.insert_element(lanes, number, INT(lane))
        yield lanes


def _lane_by_lane(function: Callable[..., Any], operate: Callable[..., Any]) -> None:
    """Define an operation on lanes. They pass as tuples, which LLVM turns back into vectors."""

    @primitive(function, types.UniTuple(types.float64, LANES.count))
    def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = operate(builder, *_as_lanes(context, builder, signature.args, args))
        lanes = [builder.extract_element(result, INT(lane)) for lane in range(LANES.count)]
        return cgutils.pack_array(builder, lanes)


_lane_by_lane(primitives.plus, ir.IRBuilder.fadd)
_lane_by_lane(primitives.times, ir.IRBuilder.fmul)
_lane_by_lane(primitives.larger, lambda ir, a, b: ir.select(ir.fcmp_ordered(">", a, b), a, b))
_lane_by_lane(primitives.smaller, lambda ir, a, b: ir.select(ir.fcmp_ordered("<", a, b), a, b))
_lane_by_lane(primitives.magnitude, lambda ir, a: call_by_name(ir, "llvm.fabs.v8f64", LANES, a))


@primitive(primitives.greater_bits, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    greater = builder.fcmp_ordered(">", *_as_lanes(context, builder, signature.args, args))
    return builder.zext(builder.bitcast(greater, ir.IntType(LANES.count)), WORD)


@primitive(primitives.put, types.none)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (lanes,) = _as_lanes(context, builder, signature.args[1:], args[1:])
    place = builder.bitcast(builder.extract_value(args[0], 0), LANES.as_pointer())
    layout.tagged(builder, builder.store(lanes, place, 8), *layout.item_path(signature.args[0]))
    return context.get_dummy_value()


@primitive(primitives.equal_bytes, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    layout.check_bounds(context, builder, args[0], args[1], WORD(16))
    sixteen = ir.VectorType(ir.IntType(8), 16)
    place = layout.item_place(context, builder, signature.args[0], args[0], args[1])
    found = layout.tagged(builder, builder.load(place, align=1, typ=sixteen), "items")
    first = builder.insert_element(sixteen(None), builder.trunc(args[2], ir.IntType(8)), INT(0))
    repeated = builder.shuffle_vector(first, first, ir.VectorType(INT, 16)(None))
    equal = builder.icmp_unsigned("==", found, repeated)
    return builder.zext(builder.bitcast(equal, ir.IntType(16)), WORD)


@primitive(primitives.word_at, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    layout.check_bounds(context, builder, args[0], args[1], WORD(8))
    place = layout.item_place(context, builder, signature.args[0], *args)
    word = builder.load(place, align=1, typ=WORD)
    return layout.tagged(builder, word, *layout.item_path(signature.args[0]))


@primitive(primitives.shift_up, types.none)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    size = WORD(signature.args[0].cls.item_size)
    source = layout.item_place(context, builder, signature.args[0], args[0], args[1])
    move = builder.module.declare_intrinsic("llvm.memmove", [POINTER, POINTER, WORD])
    operands = builder.gep(source, [size]), source, builder.mul(args[2], size), cgutils.false_bit
    layout.tagged(builder, builder.call(move, operands), "items")
    return context.get_dummy_value()


@primitive(primitives.as_bytes, VectorType(Bytes))
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    size = builder.mul(builder.extract_value(args[0], 1), WORD(signature.args[0].cls.item_size))
    return layout.make_vector(builder, builder.extract_value(args[0], 0), size)


@primitive(primitives.one_at_a_time, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.asm(ir.FunctionType(WORD, [WORD]), "", "=r,0", args, side_effect=False)


@primitive(primitives.in_register, lambda vector: vector)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    word = layout.get_item(context, builder, signature.args[0], args[0], WORD(0))
    copy = builder.bitcast(cgutils.alloca_once_value(builder, word), POINTER)
    return layout.make_vector(builder, copy, WORD(1))


@primitive(primitives.unlikely, types.boolean)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    condition = context.is_true(builder, signature.args[0], args[0])
    return call_by_name(builder, "llvm.expect.i1", condition.type, condition, cgutils.false_bit)


@primitive(primitives.prefetch, types.none)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    offset = builder.mul(args[1], WORD(signature.args[0].cls.item_size))
    address = builder.gep(builder.extract_value(args[0], 0), [offset])
    to_read, into_l2, as_data = INT(0), INT(2), INT(1)
    call = call_by_name(
        builder, "llvm.prefetch.p0", ir.VoidType(), address, to_read, into_l2, as_data
    )
    layout.tagged(builder, call, "nothing")
    return context.get_dummy_value()


@primitive(primitives.name_key, types.int64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return WORD(primitives.name_key(signature.args[0].literal_value))


def _call_python(context: Any, builder: Any, kinds: Any, args: Any, ask: Any) -> Any:
    """Box the arguments, and have `ask` emit a call on them. An exception there is passed on."""
    python = context.get_python_api(builder)
    boxed = [
        python.unserialize(python.serialize_object(kind.literal_value))
        if isinstance(kind, types.StringLiteral)
        else python.from_native_value(kind, value)
        for value, kind in zip(args, kinds, strict=True)
    ]
    answer = ask(python, boxed)
    for argument in boxed:
        python.decref(argument)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
        context.call_conv.return_exc(builder)
    return answer


def call_back(context: Any, builder: Any, signature: Any, args: Any, name: str) -> Any:
    """Call the Python method of this name on the struct that is the first argument."""
    receiver, python = layout.python_object(builder, args[0]), context.get_python_api(builder)

    def ask(python: Any, boxed: Any) -> Any:
        method = python.object_getattr_string(receiver, name)
        answer = python.call_function_objargs(method, boxed)
        python.decref(method)
        return answer

    answer = _call_python(context, builder, signature.args[1:], args[1:], ask)
    value = python.to_native_value(signature.return_type, answer).value
    python.decref(answer)
    return value


def _define_python_call(function: Any, ask: Callable[..., Any]) -> None:
    """Define a primitive that has `ask` call Python, and converts the answer to a float."""

    @primitive(function, types.float64)
    def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python, subject = context.get_python_api(builder), builder.inttoptr(args[0], POINTER)
        answer = _call_python(
            context,
            builder,
            signature.args[1:],
            args[1:],
            lambda _, rest: ask(python, subject, rest),
        )
        # The general conversion would make a float object of an int.
        kind = python.get_type(answer)
        is_int = builder.icmp_unsigned("==", kind, python.get_c_object("PyLong_Type"))
        converters = (
            python._get_function(ir.FunctionType(DOUBLE, [python.pyobj]), f"Py{name}_AsDouble")
            for name in ("Long", "Float")
        )
        value = builder.call(builder.select(is_int, *converters), [answer])
        python.decref(answer)
        may_have_failed = builder.fcmp_ordered("==", value, DOUBLE(-1))
        with cgutils.if_unlikely(builder, may_have_failed):  # noqa: SIM117
            with builder.if_then(python.c_api_error()):
                context.call_conv.return_exc(builder)
        return value


_define_python_call(primitives.call_python, lambda api, f, args: api.call_function_objargs(f, args))
_define_python_call(primitives.item_of, lambda api, items, args: api.object_getitem(items, *args))


def _call_address(context: Any, builder: Any, address: Any, kinds: Any, args: Any) -> Any:
    convention = context.call_conv
    pointer = convention.get_function_type(types.float64, kinds).as_pointer()
    function = builder.inttoptr(address, pointer)
    status, value = convention.call_function(builder, function, types.float64, kinds, args)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return value


@primitive(primitives.call_compiled, types.float64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _call_address(context, builder, args[0], signature.args[1:], args[1:])


@primitive(primitives.invoke, types.float64)
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind: StructType = signature.args[0]

    def field(name: str) -> Any:
        return layout.get_field(context, builder, kind, args[0], name)

    with cgutils.if_unlikely(builder, cgutils.is_null(builder, field("address"))):
        call_back(context, builder, types.none(kind), args[:1], "link")
    kinds, values = (types.int64, *signature.args[1:]), (field("receiver"), *args[1:])
    return _call_address(context, builder, field("address"), kinds, values)


@primitive(primitives.as_array, types.Array(types.int64, 1, "C", readonly=True))
def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.return_type)(context, builder)
    data = builder.bitcast(builder.extract_value(args[0], 0), WORD.as_pointer())
    shape = [builder.extract_value(args[0], 1)]
    context.populate_array(
        array, data=data, shape=shape, strides=[WORD(8)], itemsize=WORD(8), meminfo=None
    )
    return array._getvalue()
