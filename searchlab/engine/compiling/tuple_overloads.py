"""Importing this lets Numba compile `replaced` and `swapped`."""

from typing import Any

from numba import extending, types
from numba.core import cgutils
from numba.extending import overload

from searchlab.engine.compiling.layout import WORD
from searchlab.engine.compiling.tuples import replaced, swapped

intrinsic: Any = extending.intrinsic  # its annotations count the typing context as an argument


def is_integer(kind: Any) -> bool:
    """Whether Python could use a value of this Numba type as an integer."""
    return isinstance(kind, types.Integer | types.Boolean)


def is_integer_tuple(kind: Any) -> bool:
    """Whether it is a tuple, and all its entries are integers."""
    entries: Any = kind
    return isinstance(kind, types.BaseTuple) and all(map(is_integer, entries))


def as_word(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """An integer of any type, as an int64."""
    word = context.cast(builder, value, kind, types.int64)
    if kind == types.uint64:
        stop_if(context, builder, builder.icmp_signed("<", word, WORD(0)), "an integer overflowed")
    return word


def as_words(context: Any, builder: Any, kind: Any, value: Any) -> list[Any]:
    """The same for each entry of a tuple."""
    entries = zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True)
    return [as_word(context, builder, *entry) for entry in entries]


def position(context: Any, builder: Any, kind: Any, index: Any, length: Any) -> Any:
    """What an index means in Python, where a negative one counts from the end."""
    index = as_word(context, builder, kind, index)
    is_negative = builder.icmp_signed("<", index, WORD(0))
    index = builder.select(is_negative, builder.add(index, length), index)
    stop_if(
        context, builder, builder.icmp_unsigned(">=", index, length), "an index is out of range"
    )
    return index


def stop_if(context: Any, builder: Any, condition: Any, reason: str) -> None:
    """Raise a ValueError from compiled code."""
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, ValueError, (reason,))


def _changing(state: Any, i: Any, other: Any, swaps: bool) -> Any:
    result = types.UniTuple(types.int64, len(state))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        entries = context.make_tuple(builder, result, as_words(context, builder, state, args[0]))
        copy = cgutils.alloca_once_value(builder, entries)

        def entry(kind: Any, index: Any) -> Any:
            place = position(context, builder, kind, index, WORD(len(state)))
            return builder.gep(copy, [WORD(0), place])

        first = entry(i, args[1])
        if swaps:
            value = builder.load(second := entry(other, args[2]))
            builder.store(builder.load(first), second)
        else:
            value = as_word(context, builder, other, args[2])
        builder.store(value, first)
        return builder.load(copy)

    return result(state, i, other), emit


@intrinsic
def _replaced(typing: Any, state: Any, i: Any, value: Any) -> Any:
    return _changing(state, i, value, swaps=False)


@intrinsic
def _swapped(typing: Any, state: Any, i: Any, j: Any) -> Any:
    return _changing(state, i, j, swaps=True)


@overload(replaced, jit_options={"forceinline": True}, strict=False)
def _(state: Any, i: Any, value: Any) -> Any:
    fits = is_integer_tuple(state) and is_integer(i) and is_integer(value)
    return (lambda state, i, value: _replaced(state, i, value)) if fits else None


@overload(swapped, jit_options={"forceinline": True}, strict=False)
def _(state: Any, i: Any, j: Any) -> Any:
    fits = is_integer_tuple(state) and is_integer(i) and is_integer(j)
    return (lambda state, i, j: _swapped(state, i, j)) if fits else None
