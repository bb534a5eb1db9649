"""Compiles the methods of a marked class into one function, which is called by its address."""

import math
import re
import warnings
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils

from searchlab import usercode
from searchlab.engine.compiling import marked
from searchlab.engine.compiling.cache import ObjectCode
from searchlab.engine.compiling.checks import Compiler
from searchlab.engine.compiling.compiler import compile_kernel
from searchlab.engine.compiling.frozen import Frozen, NotCompilable
from searchlab.engine.compiling.instance_type import InstanceType, word_at
from searchlab.engine.compiling.layout import WORD
from searchlab.engine.compiling.members import (
    CALLED,
    HEURISTIC,
    IS_GOAL,
    MOVES_TO_GO,
    PREDECESSORS,
    SUCCESSORS,
    Members,
)
from searchlab.engine.compiling.packing import LARGEST, Packing
from searchlab.engine.compiling.tuple_overloads import (
    as_word,
    as_words,
    intrinsic,
    is_integer,
    is_integer_tuple,
    stop_if,
)

_ROW = types.Array(types.int64, 1, "C", readonly=True)
# What Numba says of mistakes that are particular to a class, and what that means.
_REASONS = {
    "unify yield type": "it must always yield the same types, and states of one length",
    "GET_YIELD_FROM_ITER": "compiled code has no `yield from`; use a for loop",
    "compiler re-entrant": "a compiled method cannot call itself",
}


def build(members: Members) -> ObjectCode:
    """Compile the methods. Raises `NotCompilable`, with the user's line, if that cannot be done."""
    with warnings.catch_warnings(action="ignore"):
        try:  # counting references is slow, and only code that allocates needs it
            return _Builder(members, allocates=False).build()
        except Exception:
            return _Builder(members, allocates=True).build()


class _Builder:
    def __init__(self, members: Members, allocates: bool) -> None:
        self._members, self._packing, self._allocates = members, members.packing, allocates
        # Code from the disk shares one table of symbols, so their names must tell it apart.
        self._suffix = f"_{members.digest}_{allocates:d}"
        self._methods = {
            name: frozen.rebuilt(self._checked) for name, frozen in members.methods.items()
        }
        self._this = InstanceType(members, self._methods, f"self{self._suffix}")
        length = self._packing.length
        self._state = types.UniTuple(types.int64, length) if length else types.int64

    def build(self) -> ObjectCode:
        callers = map(self._caller, CALLED)
        is_goal, successors, predecessors, heuristic, is_dead_end, moves_to_go = callers

        def answer(method: int, this: int, row: Any, arcs: int, room: int) -> float:
            if method == SUCCESSORS:
                return successors(this, row, arcs, room)
            if method == PREDECESSORS:
                return predecessors(this, row, arcs, room)
            if method == HEURISTIC:
                return heuristic(this, row, arcs, room)
            if method == MOVES_TO_GO:
                moves = moves_to_go(this, row, arcs, room)
                return moves if moves >= 0 else math.nan
            # No path to a goal passes a dead end, whichever way it is found.
            if method != IS_GOAL and not is_dead_end(this, row, arcs, room):
                return 0.0
            return 1.0 if is_goal(this, row, arcs, room) == (method == IS_GOAL) else 0.0

        attempt = _attempting(self._jit(answer))

        def entry(method: int, this: int, row: Any, arcs: int, room: int, raises: int) -> float:
            return attempt(method, this, row, arcs, room, raises)

        entry.__qualname__ += self._suffix
        row = np.frombuffer(bytes(8), np.int64)
        return compile_kernel(entry, (0, 0, row, 0, 0, 0), self._allocates)

    def _jit(self, function: Any, **options: Any) -> Any:
        function.__qualname__ += self._suffix
        jit: Any = numba.njit
        flags = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        return jit(_nrt=self._allocates, **flags, **options)(function)

    def _checked(self, function: Any) -> Any:
        return self._jit(function, pipeline_class=Compiler, boundscheck=True)

    def _caller(self, name: str) -> Any:
        """A compiled function that calls the method on a row of words, and gives a float."""
        if name not in self._methods:
            return self._jit(lambda this, row, arcs, room: 0.0)
        frozen = self._members.methods[name]
        try:
            caller = self._jit(self._calling(name, frozen))
            caller.compile(types.float64(types.int64, _ROW, types.int64, types.int64))
        except NotCompilable:
            raise
        except Exception as error:
            raise _explained(error, frozen) from None
        (result,) = caller.overloads.values()
        if result.library.has_dynamic_globals:  # an address means nothing to another process
            raise _refusal(
                frozen, f"{name} reads a global array of over 1 MB; make it an attribute"
            )
        if ".unresolved$" in (instructions := result.library.get_llvm_str()):
            raise _refusal(frozen, f"{name} uses functions that call each other; use a loop")
        if not self._allocates and "@NRT_" in instructions:
            raise _refusal(frozen, "it allocates memory")
        return caller

    def _calling(self, name: str, frozen: Frozen) -> Any:
        method, is_static = self._methods[name], name in self._members.static
        kinds = (self._state,) if is_static else (self._this, self._state)
        if not usercode.takes(frozen.function, len(kinds)):
            raise _refusal(frozen, f"{name} must take one argument, the state")
        context = method.typingctx
        context.refresh()
        signature: Any = types.Dispatcher(method).get_call_type(context, kinds, {})
        result = signature.return_type
        instance, unpacked = _instance(self._this), _unpacking(self._packing, self._state)
        pack, words = _packing(self._packing), self._packing.words

        def with_self(this: int, row: Any) -> Any:
            return method(instance(this), unpacked(row))

        call = self._jit((lambda this, row: method(unpacked(row))) if is_static else with_self)

        def list_arcs(this: int, row: Any, arcs: int, room: int) -> float:
            count = 0
            for _, child, cost in call(this, row):
                if not 0 <= cost < math.inf:
                    raise ValueError("a cost is negative or not finite")
                if count < room:
                    pack(child, arcs + 8 * count * words)
                    _store_float(cost, arcs + 8 * (room * words + count))
                count += 1
            return count

        if name in ("heuristic", "moves_to_go"):
            if not _is_number(getattr(result, "type", result)):
                raise _refusal(frozen, f"{name} must return a number, not {result}")
            return lambda this, row, arcs, room: call(this, row)
        if name in ("successors", "predecessors"):
            self._check_arcs(name, frozen, result)
            return list_arcs
        return lambda this, row, arcs, room: 1.0 if call(this, row) else 0.0

    def _check_arcs(self, name: str, frozen: Frozen, result: Any) -> None:
        arc = result.iterator_type.yield_type if isinstance(result, types.IterableType) else None
        parts: Any = getattr(arc, "types", ())
        if not (len(parts) == 3 and _is_number(parts[2])):
            raise _refusal(frozen, f"{name} must yield (action, state, cost), not {arc or result}")
        state, length = parts[1], self._packing.length
        if not (is_integer_tuple(state) and len(state) == length if length else is_integer(state)):
            wanted = f"every state must be {self._packing.form}, as the start is"
            raise _refusal(frozen, f"{wanted}, but {name} gives {state}")


def _is_number(kind: Any) -> bool:
    return is_integer(kind) or isinstance(kind, types.Float)


def _refusal(frozen: Frozen, reason: str) -> NotCompilable:
    code = frozen.function.__code__
    return NotCompilable(code.co_filename, code.co_firstlineno, reason)


def _explained(error: Exception, frozen: Frozen) -> NotCompilable:
    for words, reason in _REASONS.items():
        if words in str(error):
            return _refusal(frozen, reason)
    return marked.explained(Exception(re.sub(r"self_[\da-f]{40}_\d", "self", str(error))), frozen)


def _attempting(answer: Any) -> Any:
    """Calls `answer`. Unless `raises`, an error gives NaN, so that Python can explain it."""
    signature = types.float64(types.int64, types.int64, _ROW, types.int64, types.int64)
    answer.compile(signature)
    (result,) = answer.overloads.values()

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        context.add_linking_libs([result.library])
        call = context.call_internal_no_propagate
        status, value = call(builder, result.fndesc, signature, args[:-1])
        raises = builder.and_(status.is_error, cgutils.is_not_null(builder, args[-1]))
        # An exception from Python itself, such as Ctrl-C, is always passed on.
        with cgutils.if_unlikely(builder, builder.or_(raises, status.is_python_exc)):
            context.call_conv.return_status_propagate(builder, status)
        return builder.select(status.is_error, value.type(math.nan), value)

    whole = types.float64(*signature.args, types.int64)
    return intrinsic(lambda typing, method, this, row, arcs, room, raises: (whole, emit))


def _instance(kind: InstanceType) -> Any:
    return intrinsic(lambda typing, address: (kind(address), lambda _, __, ___, args: args[0]))


def _unpacking(packing: Packing, kind: Any) -> Any:
    """`Packing.decode`, compiled."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data, entries = context.make_array(_ROW)(context, builder, args[0]).data, []
        for word, bit in packing.places:
            value = builder.load(builder.gep(data, [WORD(word)]))
            if packing.values:
                mask = WORD((1 << packing.bits) - 1)
                entries.append(builder.and_(builder.lshr(value, WORD(bit)), mask))
            else:
                entries.append(builder.xor(value, WORD(LARGEST)))
        return context.make_tuple(builder, kind, entries) if packing.length else entries[0]

    return intrinsic(lambda typing, row: (kind(_ROW), emit))


def _packing(packing: Packing) -> Any:
    """`Packing.encode`, compiled. It writes to an address."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        state = context, builder, signature.args[0], args[0]
        entries = as_words(*state) if packing.length else [as_word(*state)]
        words, is_outside = [WORD(0)] * packing.words, cgutils.false_bit
        for entry, (word, bit) in zip(entries, packing.places, strict=True):
            if packing.values:
                fault = builder.icmp_unsigned(">=", entry, WORD(packing.values))
                words[word] = builder.or_(words[word], builder.shl(entry, WORD(bit)))
            else:
                fault = builder.icmp_signed("<", entry, WORD(-LARGEST))
                words[word] = builder.xor(entry, WORD(LARGEST))
            is_outside = builder.or_(is_outside, fault)
        stop_if(context, builder, is_outside, "an entry of a state is out of range")
        for n, value in enumerate(words):
            builder.store(value, word_at(builder, args[1], WORD(n)))
        return context.get_dummy_value()

    return intrinsic(lambda typing, state, address: (types.none(state, types.int64), emit))


@intrinsic
def _store_float(typing: Any, value: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(builder.bitcast(args[0], WORD), word_at(builder, args[1], WORD(0)))
        return context.get_dummy_value()

    return types.none(types.float64, types.int64), emit
