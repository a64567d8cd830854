"""Functions that choose: abs, min, max, floor, ceiling, comparisons and `if`.

sympy's own choose in floating point, and collapse nested ones wrongly. These stay as they are until the choice is
certain. They have sympy's names, so they print and `lambdify` like sympy's. A test is worth 1 or 0.
"""
# mypy: disable-error-code="misc"

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

import mpmath
import sympy
from flint import arb
from sympy import Expr, S

from theory.exact.balls import FUNCTIONS, enclose, exclusive
from theory.exact.held_functions import SAFE, Numeric, substitute
from theory.exact.normal_form import sign
from theory.exact.sympy_signs import forget_floats


def has_no_value(expr: Expr) -> bool:
    """Whether a formula is plainly not a real number, whichever branches are taken."""
    if expr in (S.NaN, sympy.zoo, sympy.I, sympy.oo, -sympy.oo):
        return True
    return any(map(has_no_value, expr.args[:1] if isinstance(expr, If) else expr.args))


def _is_real_constant(expr: Expr) -> bool:
    # A float comes only from a user's own `subs`, and then sympy turns to `_imp_`.
    return bool(expr.is_number) and not expr.has(sympy.zoo, sympy.I, sympy.Float)


@exclusive
def known_sign(expr: Expr) -> int | None:
    """The sign of a constant, or the one that a formula has for all values of its symbols. None if it is not clear."""
    if expr.free_symbols:
        return 1 if expr.is_positive else -1 if expr.is_negative else None
    return sign(expr) if _is_real_constant(expr) else None


class Switch(Numeric):
    """A function that takes one `branch` for each sign of its `decider`."""

    @classmethod
    def decide_by(cls, *args: Expr) -> Expr:
        return args[0] - args[1]

    @classmethod
    def choose(cls, side: int, *args: Expr) -> Expr:
        raise NotImplementedError

    @classmethod
    def eval(cls, *args: Expr) -> Expr | None:
        decider = cls.decide_by(*args)
        if decider is S.NaN:
            return decider
        side = known_sign(decider)
        return None if side is None else cls.choose(side, *args)

    @property
    def decider(self) -> Expr:
        """The formula whose sign says which branch is taken."""
        return self.decide_by(*self.args)

    def branch(self, side: int) -> Expr:
        """The function where its decider has this sign."""
        return self.choose(side, *self.args)


class Abs(Switch, sympy.Abs):
    """The absolute value. sympy's own still arises as the root of a square, so `isinstance` finds both."""

    _imp_ = staticmethod(abs)

    @classmethod
    def decide_by(cls, *args: Expr) -> Expr:
        return args[0]

    @classmethod
    def choose(cls, side: int, *args: Expr) -> Expr:
        return side * args[0]

    @classmethod
    def eval(cls, *args: Expr) -> Expr | None:
        if (found := super().eval(*args)) is not None:
            return found
        # One form for |2a − 2b| and 2·|b − a|, so that they cancel.
        factor, rest = args[0].primitive() if args[0].is_Add else args[0].as_coeff_Mul(rational=True)
        rest = -rest if rest.could_extract_minus_sign() else rest
        return None if rest == args[0] else abs(factor) * cls(rest)


class _Extreme(Switch):
    direction: ClassVar[int]

    @classmethod
    def choose(cls, side: int, *args: Expr) -> Expr:
        return cls(args[0] if side == cls.direction else args[1], *args[2:])

    @classmethod
    @exclusive
    def eval(cls, *args: Expr) -> Expr | None:
        if len(args) == 1 or S.NaN in args:
            return args[0] if len(args) == 1 else S.NaN
        for (i, first), (j, second) in itertools.combinations(enumerate(args), 2):
            gap = first - second
            if (side := 1 if gap.is_nonnegative else -1 if gap.is_nonpositive else known_sign(gap)) is not None:
                beaten = j if side == cls.direction else i
                return cls(*args[:beaten], *args[beaten + 1 :])
        ordered = tuple(sorted(args, key=sympy.default_sort_key))
        return None if ordered == args else cls(*ordered)

    def _eval_is_real(self) -> bool | None:
        return all(argument.is_real for argument in self.args) or None

    def _eval_is_positive(self) -> bool | None:
        enough = any if self.direction > 0 else all
        return (self._eval_is_real() and enough(argument.is_positive for argument in self.args)) or None


class Max(_Extreme):
    """The largest argument."""

    direction, _imp_ = 1, staticmethod(max)


class Min(_Extreme):
    """The least argument."""

    direction, _imp_ = -1, staticmethod(min)


class Comparison(Switch):
    """A test of two numbers. It holds where left − right has one of `sides`."""

    rel_op: ClassVar[str]
    sides: ClassVar[tuple[int, ...]]

    @classmethod
    def choose(cls, side: int, *args: Expr) -> Expr:
        return S.One if side in cls.sides else S.Zero

    @classmethod
    def _imp_(cls, left: Any, right: Any) -> int:
        return int(int(left > right) - int(left < right) in cls.sides)

    @classmethod
    def in_balls(cls, left: arb, right: arb) -> arb:
        gap = left - right
        possible = {-1: not gap >= 0, 0: gap.contains(0), 1: not gap <= 0}
        answers = [arb(int(side in cls.sides)) for side in possible if possible[side]]
        return functools.reduce(arb.union, answers) if gap.is_finite() else arb.nan()


class Below(Comparison):
    rel_op, sides = "<", (-1,)


class AtMost(Comparison):
    rel_op, sides = "<=", (-1, 0)


class Above(Comparison):
    rel_op, sides = ">", (1,)


class AtLeast(Comparison):
    rel_op, sides = ">=", (0, 1)


class Equal(Comparison):
    rel_op, sides = "==", (0,)


class Unequal(Comparison):
    rel_op, sides = "!=", (-1, 1)


COMPARISONS = {kind.rel_op: kind for kind in (Below, AtMost, Above, AtLeast, Equal, Unequal)}


class If(Switch):
    """If(test, then, otherwise). The branch that is not taken need have no value, and NaN stands for none."""

    @classmethod
    def decide_by(cls, *args: Expr) -> Expr:
        return args[0]

    @classmethod
    def choose(cls, side: int, *args: Expr) -> Expr:
        return args[1] if side else args[2]

    @staticmethod
    def _imp_(test: Any, then: Any, otherwise: Any) -> Any:
        return then if test else otherwise

    @staticmethod
    def in_balls(test: arb, then: arb, otherwise: arb) -> arb:
        return then if test == 1 else otherwise if test == 0 else then.union(otherwise) + 0 * test

    def substituted(self, values: Any) -> Expr:
        """The test first, so that a branch that is not taken is never evaluated."""
        test = substitute(self.args[0], values)
        if test.is_Integer:
            return substitute(self.branch(int(test)), values)
        return If(test, *(substitute(branch, values) for branch in self.args[1:]))

    def cases(self) -> Iterator[tuple[Expr, Expr]]:
        """Each value with its test, as in `Piecewise`. The test of "otherwise" is 1."""
        test, then, otherwise = self.args
        yield then, test
        if isinstance(otherwise, If):
            yield from otherwise.cases()
        elif otherwise is not S.NaN:
            yield otherwise, S.One

    def as_logic(self) -> tuple[str, tuple[Expr, Expr]]:
        """For a test: "and" or "or", and the two tests that it joins."""
        test, then, otherwise = self.args
        return ("and", (test, then)) if otherwise == 0 else ("or", (test, otherwise))

    def _eval_is_positive(self) -> bool | None:
        return all(branch.is_positive for branch in self.args[1:]) or None


def both(first: Expr, second: Expr) -> Expr:
    """The test "first and second"."""
    return first if second == 1 else If(first, second, S.Zero)


def either(first: Expr, second: Expr) -> Expr:
    """The test "first or second"."""
    return first if second == 0 else If(first, S.One, second)


def opposite(test: Expr) -> Expr:
    """The test "not test"."""
    if isinstance(test, Comparison):
        return next(kind for kind in COMPARISONS.values() if {*kind.sides} ^ {*test.sides} == {-1, 0, 1})(*test.args)
    if isinstance(test, If):
        word, parts = test.as_logic()
        return (either if word == "and" else both)(*map(opposite, parts))
    return 1 - test


def cases(*pairs: tuple[Expr, Expr]) -> Expr:
    """The first value whose test holds."""
    return functools.reduce(lambda otherwise, pair: If(pair[1], pair[0], otherwise), reversed(pairs), S.NaN)


class Rounding(Numeric):
    """The nearest whole number on one side."""

    direction: ClassVar[int]

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        if z.is_integer or z is S.NaN:
            return z
        terms = sympy.Add.make_args(z)
        whole = [term for term in terms if term.is_Integer or isinstance(term, Rounding)]
        if whole and z.free_symbols:
            return sympy.Add(*whole, cls(sympy.Add(*(term for term in terms if term not in whole))))
        if not _is_real_constant(z) or (size := enclose(z, digits=1).size) == math.inf:
            return None
        lower, upper = enclose(z, digits=3 + int(size).bit_length() // 3)
        if not (max(-lower, upper) < math.inf and 2 * (upper - lower) < 1):
            return None
        nearest = round((lower + upper) / 2)
        side = sign(z - nearest)
        return None if side is None else sympy.Integer(nearest + (side if side == cls.direction else 0))

    def _eval_is_integer(self) -> bool | None:
        return self.args[0].is_real or None


class floor(Rounding):
    direction, _imp_ = -1, staticmethod(mpmath.floor)


class ceiling(Rounding):
    direction, _imp_ = 1, staticmethod(mpmath.ceil)

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        # As in ⌈√(NT)⌉, sympy has nothing to decide here, and users get a formula that all of sympy knows.
        in_counts = z.free_symbols and all(symbol.is_integer for symbol in z.free_symbols)
        if in_counts and z.is_positive and not z.is_integer and not z.has(sympy.Add, sympy.Function):
            return sympy.ceiling(z, evaluate=False)
        return super().eval(z)

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_positive or None


_OURS: dict[Any, Any] = {getattr(sympy, kind.__name__): kind for kind in (Abs, Min, Max, floor, ceiling)}
SAFE.update(_OURS)
FUNCTIONS.update({ours: FUNCTIONS[theirs] for theirs, ours in _OURS.items()})
FUNCTIONS.update({kind: kind.in_balls for kind in (If, *COMPARISONS.values())})

_LOGIC: dict[Any, Callable[..., Expr]] = {
    sympy.And: lambda *tests: functools.reduce(both, tests),
    sympy.Or: lambda *tests: functools.reduce(either, tests),
    sympy.Not: opposite,
    sympy.ITE: lambda test, then, otherwise: either(both(test, then), both(opposite(test), otherwise)),
}


def held(expr: Any, atoms: Mapping[Expr, Expr] | None = None) -> Expr:
    """A formula that sympy built, built anew with our functions in the place of its own, and other `atoms`."""
    forget_floats()
    if atoms and expr in atoms:
        return atoms[expr]
    if isinstance(expr, sympy.logic.boolalg.BooleanAtom):
        return S.One if expr else S.Zero
    if isinstance(expr, sympy.Piecewise):
        return cases(*((held(value, atoms), held(test, atoms)) for value, test in expr.args))
    if not (isinstance(expr, Expr | sympy.Rel) or expr.func in _LOGIC):
        raise ValueError(f"cannot use {expr}: write a test with comparisons, & and |")
    arguments = tuple(held(argument, atoms) for argument in expr.args)
    if isinstance(expr, sympy.Rel):
        return COMPARISONS[expr.rel_op](*arguments)
    if isinstance(expr, sympy.harmonic) and len(arguments) > 1:
        raise ValueError(f"cannot evaluate {expr} as a real number")
    return (_LOGIC.get(expr.func) or SAFE.get(expr.func, expr.func))(*arguments) if arguments else expr


def first_switch(expr: Expr) -> Switch | None:
    """A switch whose choice depends on no other, and which is in no branch of an `If` that may not be taken."""
    inside = expr.args[:1] if isinstance(expr, If) else expr.args
    inner = next((found for found in map(first_switch, inside) if found is not None), None)
    return expr if inner is None and isinstance(expr, Switch) else inner
