"""Numba's compiler, with checks that stop marked code wherever it would differ from Python.

Left alone, Numba wraps integers at 64 bits, gives 0 for `2 ** -4`, gives garbage for `int(inf)` and
for a variable that was never set, overflows the stack, ignores Ctrl-C and the limits, and raises
errors that do not say where they came from.
"""

import dis
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import analysis, cgutils, compiler, ir, lowering, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.extending import intrinsic

from searchlab.engine.compiling import tuple_overloads  # noqa: F401  (marked code may use them)
from searchlab.engine.compiling.frozen import NotCompilable
from searchlab.engine.compiling.intrinsics import call_by_name
from searchlab.engine.compiling.layout import WORD

_ITERATIONS_PER_POLL, _SHORT_LOOP = 1 << 14, 64
_WITH_OVERFLOW = {
    operator.add: "sadd_with_overflow",
    operator.sub: "ssub_with_overflow",
    operator.mul: "smul_with_overflow",
}
_TO_INTEGER = (int, round, math.floor, math.ceil, math.trunc)
_OVERFLOW = "an integer overflowed its 64 bits"


class Compiler(compiler.CompilerBase):
    """For `numba.njit(pipeline_class=...)`."""

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_Screening, untyped_passes.InlineClosureLikes)
        passes.passes = [
            (_CheckedLowering if step is typed_passes.NativeLowering else step, words)
            for step, words in passes.passes
        ]
        passes.finalize()
        return [passes]


@register_pass(mutates_CFG=False, analysis_only=False)
class _Screening(FunctionPass):
    """Refuses `try`, and gives each variable that may be read before it is set a flag."""

    _name = "searchlab_screening"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code, blocks = state.func_id.code, state.func_ir.blocks
        # A comprehension has an exception table too, but no handler of its own.
        has_handler = any(step.opname == "PUSH_EXC_INFO" for step in dis.get_instructions(code))
        if has_handler and not state.func_ir.is_generator:
            reason = "compiled code cannot use try or with"
            raise NotCompilable(code.co_filename, code.co_firstlineno, reason)
        uses = analysis.compute_use_defs(blocks)
        flow = analysis.compute_cfg_from_blocks(blocks)
        live = analysis.compute_live_map(flow, blocks, uses.usemap, uses.defmap)
        entry = blocks[min(blocks)]
        for name in sorted(live[min(blocks)] & set(code.co_varnames + code.co_cellvars)):
            flag = entry.scope.redefine(f"{name}_is_set", entry.loc)
            for block in blocks.values():
                block.body = [new for step in block.body for new in _flagged(step, name, flag)]
            entry.prepend(ir.Assign(ir.Const(False, entry.loc), flag, entry.loc))
        state.func_ir._definitions = build_definitions(blocks)
        return True


def _flagged(step: Any, name: str, flag: Any) -> list[Any]:
    """`step`, after a test of `flag` if it reads the variable, and setting `flag` if it sets it."""
    place, steps = step.loc, [step]
    mentions = [variable.name for variable in step.list_vars()].count(name)
    if sets := isinstance(step, ir.Assign) and step.target.name == name:
        steps.append(ir.Assign(ir.Const(True, place), flag, place))
    if mentions > sets:
        test, unused = (flag.scope.make_temp(place) for _ in range(2))
        steps[:0] = [
            ir.Assign(ir.Global("require_set", _require_set, place), test, place),
            ir.Assign(ir.Expr.call(test, [flag], (), place), unused, place),
        ]
    return steps


@intrinsic
def _require_set(typing: Any, flag: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with cgutils.if_unlikely(builder, builder.not_(args[0])):
            message = "a variable was read before it was set"
            context.call_conv.return_user_exc(builder, UnboundLocalError, (message,))
        return context.get_dummy_value()

    return types.none(types.boolean), emit


def _is_expression(value: Any, operation: str) -> bool:
    return isinstance(value, ir.Expr) and value.op == operation


class _Lower(lowering.Lower):
    loc: Any

    def pre_lower(self) -> None:
        super().pre_lower()
        loops = analysis.compute_cfg_from_blocks(self.blocks).loops()
        self._loop_heads = {
            head
            for head, loop in loops.items()
            if len(loop.body & loops.keys()) > 1 or not self._is_short(self.blocks[head])
        }
        self._iterations = cgutils.alloca_once_value(self.builder, WORD(0))
        self._failures: list[tuple[Any, int]] = []  # blocks that return an error, with their lines

    def _is_short(self, head: Any) -> bool:
        """A loop such as `for cell in range(16)` needs no poll, which would keep it from being unrolled."""
        define = functools.partial(guard, get_definition, self.func_ir)
        for step in head.find_exprs("iternext"):
            iterator = define(step.value)
            call: Any = define(iterator.value) if _is_expression(iterator, "getiter") else None
            if _is_expression(call, "call") and len(call.args) == 1:
                callee, stop = define(call.func), define(call.args[0])
                if isinstance(callee, ir.Global) and isinstance(stop, ir.Const):
                    return callee.value is range and stop.value <= _SHORT_LOOP
        return False

    def post_lower(self) -> None:
        super().post_lower()
        if self._failures:
            self._add_traceback()

    def lower_inst(self, step: Any) -> None:
        if isinstance(step, ir.Print):
            raise NotCompilable(step.loc.filename, step.loc.line, "compiled code cannot print")
        _, exits = self._with_exits(super().lower_inst, step)
        if not (isinstance(step, ir.Return) or self.func_ir.is_generator):
            self._failures += [(block, step.loc.line) for block in exits]

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        if any(self.blocks[head] is block for head in self._loop_heads):
            self._poll_now_and_then(self._iterations)

    def lower_binop(self, result_type: Any, expression: Any, operation: Any) -> Any:
        signature, builder = self.fndesc.calltypes[expression], self.builder
        if types.unliteral(signature.return_type) not in (types.int64, types.uint64):
            return super().lower_binop(result_type, expression, operation)
        a, b = (self._as(types.int64, side) for side in (expression.lhs, expression.rhs))
        if operation in _WITH_OVERFLOW:
            result = self._arithmetic(operation, a, b)
        elif operation is operator.pow:
            result = self._power(a, b)
        elif operation in (operator.lshift, operator.rshift) and signature.return_type.signed:
            result = self._shifted(a, b, operation is operator.lshift)
        else:
            return super().lower_binop(result_type, expression, operation)
        if not signature.return_type.signed:
            self._stop_if(builder.icmp_signed("<", result, WORD(0)), _OVERFLOW)
        return self.context.cast(builder, result, types.int64, result_type)

    def lower_call(self, result_type: Any, expression: Any) -> Any:
        callee = self.typeof(expression.func.name)
        converts = isinstance(callee, types.Function) and callee.typing_key in _TO_INTEGER
        if converts and len(expression.args) == 1:
            (argument,) = expression.args
            if isinstance(self.typeof(argument.name), types.Float):
                number, compare = self._as(types.float64, argument), self.builder.fcmp_unordered
                above = compare(">=", number, number.type(2.0**63))
                below = compare("<", number, number.type(-(2.0**63)))
                self._stop_if(self.builder.or_(above, below), _OVERFLOW)
        return super().lower_call(result_type, expression)

    def _lower_call_RecursiveCall(self, *args: Any) -> Any:
        """Python's own limit on recursion protects the stack."""
        builder, nothing = self.builder, llvm.VoidType()
        calls = cgutils.add_global_variable(self.module, WORD, self.module.get_unique_name("calls"))
        calls.linkage, calls.initializer = "internal", WORD(0)
        self._poll_now_and_then(calls)
        is_too_deep = call_by_name(
            builder, "Py_EnterRecursiveCall", cgutils.int32_t, self._text("")
        )
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, is_too_deep)):
            self.call_conv.return_exc(builder)
        result, exits = self._with_exits(super()._lower_call_RecursiveCall, *args)
        for block in (*exits, builder.block):
            with builder.goto_block(block):
                call_by_name(builder, "Py_LeaveRecursiveCall", nothing)
        return result

    def _with_exits(self, lower: Callable[..., Any], *args: Any) -> tuple[Any, list[Any]]:
        """What `lower` gives, and the blocks in which its instructions leave the function."""
        first, known = self.builder.block, len(self.function.blocks)
        result = lower(*args)
        blocks = first, *self.function.blocks[known:]
        return result, [block for block in blocks if isinstance(block.terminator, llvm.Ret)]

    def _add_traceback(self) -> None:
        """Sends every error through one block, which raises it in Python with the user's line."""
        builder, convention, code = self.builder, self.call_conv, self.func_ir.func_id.code
        failure = self.function.append_basic_block("failure")
        with builder.goto_block(failure):
            error, line = builder.phi(cgutils.int32_t), builder.phi(cgutils.int32_t)
            for block, number in self._failures:
                error.add_incoming(block.instructions.pop().return_value, block)
                line.add_incoming(cgutils.int32_t(number), block)
                block.terminator = None
                llvm.IRBuilder(block).branch(failure)
            details = builder.load(convention._get_excinfo_argument(self.function))
            status = convention._get_return_status(builder, error, details)
            convention.raise_error(builder, self.context.get_python_api(builder), status)
            place = self._text(code.co_name), self._text(code.co_filename), line
            call_by_name(builder, "_PyTraceback_Add", llvm.VoidType(), *place)
            convention.return_exc(builder)

    def _text(self, text: str) -> Any:
        return self.context.insert_const_bytes(self.module, text.encode(errors="replace") + b"\0")

    def _as(self, kind: Any, variable: Any) -> Any:
        value = self.loadvar(variable.name)
        return self.context.cast(self.builder, value, self.typeof(variable.name), kind)

    def _arithmetic(self, operation: Any, a: Any, b: Any) -> Any:
        pair = getattr(self.builder, _WITH_OVERFLOW[operation])(a, b)
        self._stop_if(self.builder.extract_value(pair, 1), _OVERFLOW)
        return self.builder.extract_value(pair, 0)

    def _power(self, base: Any, exponent: Any) -> Any:
        builder, compare = self.builder, self.builder.icmp_signed
        reason = "a negative power of an integer gives 0 (write 2.0 ** -n, not 2 ** -n)"
        self._stop_if(compare("<", exponent, WORD(0)), reason)
        # Past 64 factors, only 0, 1 and -1 do not overflow, and they need only the parity.
        capped = builder.or_(WORD(64), builder.and_(exponent, WORD(1)))
        factors = builder.select(compare("<", exponent, WORD(64)), exponent, capped)
        product = cgutils.alloca_once_value(builder, WORD(1))
        with cgutils.for_range(builder, factors):
            builder.store(self._arithmetic(operator.mul, builder.load(product), base), product)
        return builder.load(product)

    def _shifted(self, value: Any, places: Any, to_the_left: bool) -> Any:
        builder, compare = self.builder, self.builder.icmp_signed
        self._stop_if(compare("<", places, WORD(0)), "a shift was by a negative count")
        capped = builder.select(compare("<", places, WORD(63)), places, WORD(63))
        if not to_the_left:
            return builder.ashr(value, capped)
        result = builder.shl(value, capped)
        lost = compare("!=", builder.ashr(result, capped), value)
        too_far = builder.and_(compare("!=", places, capped), compare("!=", value, WORD(0)))
        self._stop_if(builder.or_(lost, too_far), _OVERFLOW)
        return result

    def _stop_if(self, condition: Any, reason: str) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            message = f"{reason} in {self.loc.filename}, line {self.loc.line}"
            self.return_exception(ArithmeticError, (message,))

    def _poll_now_and_then(self, counter: Any) -> None:
        """Ends an endless loop at the run's limit. Calling Python also lets Ctrl-C act."""
        builder, python = self.builder, self.context.get_python_api(self.builder)
        iterations = builder.add(builder.load(counter), WORD(1))
        builder.store(iterations, counter)
        with cgutils.if_unlikely(
            builder, builder.icmp_signed("==", iterations, WORD(_ITERATIONS_PER_POLL))
        ):
            builder.store(WORD(0), counter)
            module = python.import_module(self._text("searchlab.engine.runtime.run"))
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, module)):
                self.call_conv.return_exc(builder)
            answer = python.call_method(module, "poll")
            python.decref(module)
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
                self.call_conv.return_exc(builder)
            python.decref(answer)


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(typed_passes.BaseNativeLowering):
    _name: Any = "searchlab_lowering"
    lowering_class = _Lower
