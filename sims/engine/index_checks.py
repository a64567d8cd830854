"""Compile a user's function so that it cannot leave an array, or give a number where Python would give another.

numba's `boundscheck` covers plain indices in the function itself. This adds what it leaves out.
"""
# mypy: disable-error-code="misc, untyped-decorator"

import inspect
import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils, ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.core.untyped_passes import MakeFunctionToJitFunction
from numba.extending import is_jitted

_Typed = tuple[Any, Any]  # numba's type of a value, and LLVM's value


def checked(function: FunctionType, **options: bool) -> Any:
    """The function, to be compiled on first use. It is changed in place, so it must be a private copy."""
    _make_keywords_positional(function)
    return numba.njit(boundscheck=True, error_model="numpy", nogil=True, pipeline_class=_Pipeline, **options)(function)


def _make_keywords_positional(function: FunctionType) -> None:
    """numba loses the defaults of keyword-only parameters."""
    code = function.__code__
    if code.co_kwonlyargcount and not code.co_flags & inspect.CO_VARARGS:
        count = code.co_argcount + code.co_kwonlyargcount
        defaults = map((function.__kwdefaults__ or {}).get, code.co_varnames[code.co_argcount : count])
        function.__defaults__, function.__kwdefaults__ = (*(function.__defaults__ or ()), *defaults), None
        function.__code__ = code.replace(co_argcount=count, co_kwonlyargcount=0)


class _Pipeline(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [(_CheckedLowering if step is NativeLowering else step, text) for step, text in passes.passes]
        passes.add_pass_after(_CheckInnerFunctions, MakeFunctionToJitFunction)
        passes.finalize()
        return [passes]


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckInnerFunctions(FunctionPass):
    """numba compiles an inner function that is passed on, such as a sort's key, with no checks."""

    _name = "check_inner_functions"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.Assign):
                node = statement.value
                # Checked functions and the engine's own have `nogil`.
                if isinstance(node, ir.Global) and is_jitted(node.value) and "nogil" not in node.value.targetoptions:
                    node.value = checked(node.value.py_func)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(NativeLowering):
    _name = "checked_lowering"

    @property
    def lowering_class(self) -> type:
        return _CheckedLower


class _CheckedLower(Lower):
    """Checks masks, `.flat`, functions that take indices, results written into a given array, and integer powers."""

    def lower_getitem(self, result: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        self._check_index(array, index)
        return super().lower_getitem(result, expr, array, index, signature)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        self._check_index(array, index)
        return super().lower_setitem(array, index, value, signature)

    def lower_expr(self, result: Any, expr: Any) -> Any:
        if expr.op in ("binop", "inplace_binop") and isinstance(result, types.Integer):
            self._check_integers(expr)
        elif expr.op == "inplace_binop":
            self._check_output(expr.lhs, [expr.rhs])
        elif expr.op == "call":
            self._check_call(expr)
        return super().lower_expr(result, expr)

    def _typed(self, variable: Any) -> _Typed:
        kind, value = self.typeof(variable.name), self.loadvar(variable.name)
        if isinstance(kind, types.Optional):
            return kind.type, self.context.cast(self.builder, value, kind, kind.type)
        return kind, value

    def _run(self, check: Callable[..., None], *arguments: _Typed) -> None:
        kinds, values = zip(*arguments, strict=True)
        self.context.compile_internal(self.builder, check, types.none(*kinds), values)

    def _check_index(self, array: Any, index: Any) -> None:
        target, (kind, value) = self._typed(array), self._typed(index)
        if isinstance(target[0], types.NumpyFlatType):
            self._run(_check_flat, target, (kind, value))
        elif isinstance(target[0], types.Array):
            parts = [(kind, value)]
            if isinstance(kind, types.BaseTuple):
                parts = list(zip(kind, cgutils.unpack_tuple(self.builder, value, len(kind)), strict=True))
            parts, axis = [part for part in parts if part[0] != types.none], 0
            for part in parts:
                if isinstance(part[0], types.Array) and part[0].dtype == types.boolean:
                    self._run(_check_mask, target, part, (types.intp, self.context.get_constant(types.intp, axis)))
                axis += target[0].ndim + 1 - len(parts) if part[0] == types.ellipsis else 1

    def _check_integers(self, expr: Any) -> None:
        if expr.fn in (operator.pow, operator.ipow):
            self._run(_check_power, self._typed(expr.lhs), self._typed(expr.rhs))
        elif expr.fn in (operator.floordiv, operator.ifloordiv, operator.mod, operator.imod):
            self._run(_check_divisor, self._typed(expr.rhs))

    def _check_output(self, output: Any, inputs: list[Any]) -> None:
        if isinstance(self.typeof(output.name), types.Array):
            for given in inputs:
                if isinstance(self.typeof(given.name), types.Array):
                    self._run(_check_fits, self._typed(output), self._typed(given))

    def _check_call(self, call: Any) -> None:
        callee, arguments = self.typeof(call.func.name), list(call.args)
        function = getattr(callee, "typing_key", None)
        if isinstance(function, np.ufunc):
            for output in arguments[function.nin :]:
                self._check_output(output, arguments[: function.nin])
        elif function is pow and isinstance(self.fndesc.calltypes[call].return_type, types.Integer):
            self._run(_check_power, *map(self._typed, arguments[:2]))
        elif function in (np.take, np.take_along_axis, np.delete, (types.Array, "take")):
            given = [self._typed(argument) for argument in arguments]
            if isinstance(callee, types.BoundFunction):
                given.insert(0, (callee.this, self.loadvar(call.func.name)))
            named = dict(zip(("a", "indices", "axis"), given, strict=False))
            named |= {{"arr": "a", "obj": "indices"}.get(name, name): self._typed(value) for name, value in call.kws}
            if not isinstance(named["indices"][0], types.SliceType):
                axis = named.get("axis", (types.none, self.context.get_dummy_value()))
                self._run(_check_positions, named["a"], named["indices"], axis)


def _check_power(base: int, exponent: int) -> None:
    if exponent < 0 or abs(float(base)) ** exponent >= 2.0**63:  # numba would give 0, or wrap around
        raise ValueError("a power of an integer is not a 64-bit integer: make its base a float, as in 2.0**k")


def _check_divisor(divisor: int) -> None:
    if divisor == 0:  # numba would give 0
        raise ZeroDivisionError("integer division or modulo by zero")


def _check_flat(items: Any, index: int) -> None:
    if not 0 <= index < len(items):  # numba does not count from the end here
        raise IndexError("index is out of bounds for .flat, where it may not be negative either")


def _check_mask(array: Any, mask: Any, axis: int) -> None:
    if len(mask) != array.shape[axis]:
        raise IndexError("a boolean index is not as long as the array")


def _check_fits(output: Any, given: Any) -> None:
    for axis in range(1, given.ndim + 1):
        if axis > output.ndim or (given.shape[-axis] != 1 and given.shape[-axis] != output.shape[-axis]):
            raise ValueError("operands could not be broadcast to the shape of the array that takes the result")


def _check_positions(array: Any, indices: Any, axis: int | None) -> None:
    size = np.asarray(array).size if axis is None else np.asarray(array).shape[axis]
    for index in np.asarray(indices).ravel():
        if not -size <= index < size:
            raise IndexError("index is out of bounds")
