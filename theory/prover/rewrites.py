"""Reduce a goal by algebra: factor, divide, raise, take logarithms, bound a term or change a variable."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterator

import sympy
from sympy import Expr, S, oo

from theory.certify.intervals import range_of
from theory.exact.boxes import Span, fixed_sign, fresh_variable, replaced, restricted, sampled_signs
from theory.exact.normal_form import (
    Quotient,
    expanded,
    factored,
    linear_in,
    tidy,
)
from theory.prover.edges import SignOf
from theory.prover.goals import Goal, Reduction, intervals, substitute
from theory.prover.patches import cuts, obstacle
from theory.prover.roots import zeros
from theory.prover.shapes import by_monotonicity, split_into

HIGHEST_RAISING = 4


def _usual_sign(expr: Expr, goal: Goal) -> int:
    return next(filter(None, sampled_signs(expr, restricted(goal.box, expr))), 1)


def by_factors(goal: Goal) -> Reduction | None:
    """Clear the denominator, and give each factor a sign. None if the formula is its own normal form."""
    factors = factored(goal.expr, goal.box)
    if factors.constant == 0:
        return None if goal.strict else Reduction("it simplifies to 0")
    sign, subgoals = sympy.sign(factors.constant), []
    for factor, multiplicity in factors.powers:
        if multiplicity < 0:
            sign *= fixed_sign(factor, restricted(goal.box, factor)) ** -multiplicity
        elif multiplicity % 2 or goal.strict:
            side = _usual_sign(factor, goal)
            sign *= side**multiplicity
            subgoals.append(Goal.of(side * factor, goal.box, goal.strict))
    if sign < 0 or goal in subgoals:
        return None
    return Reduction("it equals {}", [factors.product()], subgoals)


def _kernels(goal: Goal) -> list[Expr]:
    return [k for k in Quotient(goal.expr).kernels if k.free_symbols and not k.is_Symbol]


def by_division(goal: Goal, sign_of: SignOf) -> Iterator[Reduction]:
    """Divide by what multiplies a logarithm or an exponential, so that a derivative isolates it."""
    for kernel in _kernels(goal):
        weight, rest = linear_in(goal.expr, kernel)
        if kernel.is_Pow or not weight.free_symbols:
            continue
        if side := sign_of(weight, goal.box):
            divided = Goal.of(side * (kernel + rest / weight), goal.box, goal.strict)
            for reduction in by_monotonicity(divided, sign_of):
                yield Reduction(
                    "divide by {} > 0; then " + reduction.reason,
                    [side * weight, *reduction.formulas],
                    reduction.subgoals,
                )
        elif parts := next(cuts(weight, goal.box, restricted(goal.box, weight), sign_of), None):
            yield split_into(goal, parts)


def _sides(goal: Goal, is_marked: Callable[[Expr], bool]) -> tuple[Expr, Expr]:
    """The formula as larger − smaller, with the marked terms all on one side."""
    marked = sympy.Add(*filter(is_marked, sympy.Add.make_args(goal.expr)))
    return (marked, marked - goal.expr) if _usual_sign(marked, goal) > 0 else (goal.expr - marked, -marked)


def _has_root(radicand: Expr | None, term: Expr) -> bool:
    """Whether a term has a root as a factor: of this radicand, if one is given."""
    roots = (f for f in sympy.Mul.make_args(term) if f.is_Pow and f.free_symbols and not f.exp.is_Integer)
    return any(radicand in (None, root.base) for root in roots)


def _by_sign(goal: Goal) -> tuple[Expr, Expr]:
    return _sides(goal, lambda term: _usual_sign(term, goal) > 0)


def by_raising(goal: Goal) -> Iterator[Reduction]:
    """Raise both sides to a power that removes a root."""
    for kernel in _kernels(goal):
        if kernel.is_Pow and kernel.exp.is_Rational and 1 < (degree := kernel.exp.q) <= HIGHEST_RAISING:
            one_root = _sides(goal, functools.partial(_has_root, kernel.base))
            every_root = _sides(goal, functools.partial(_has_root, None))
            for larger, smaller in dict.fromkeys([one_root, every_root, _by_sign(goal)]):
                raised = Goal.of(larger**degree - smaller**degree, goal.box, goal.strict)
                reason = f"compare {{}} with {{}}, both to the power {degree}"
                yield Reduction(reason, [larger, smaller], [Goal.of(larger, goal.box, False), raised])


def by_logarithms(goal: Goal, sign_of: SignOf) -> Iterator[Reduction]:
    """Take logarithms of both sides, to remove an exponential or a high root."""
    kernels = _kernels(goal)
    exponentials = [kernel for kernel in kernels if isinstance(kernel, sympy.exp)]
    has_high_root = any(k.is_Pow and not (2 * k.exp).is_Integer for k in kernels)
    options = [_sides(goal, operator.methodcaller("has", kernel)) for kernel in exponentials]
    for larger, smaller in dict.fromkeys([*options, _by_sign(goal)] if options or has_high_root else []):
        if sign_of(larger, goal.box) != 1:
            continue
        if sign_of(smaller, goal.box) == 1:
            logs = tidy(sympy.log(larger) - sympy.log(smaller), goal.box)
            reason = "compare the logarithms of {} and {}, which are positive"
            yield Reduction(reason, [larger, smaller], [Goal.of(logs, goal.box, goal.strict)])
        elif parts := next(cuts(smaller, goal.box, restricted(goal.box, smaller), sign_of), None):
            yield split_into(goal, parts)


def by_tangents(goal: Goal, sign_of: SignOf) -> Iterator[Reduction]:
    """Replace one exponential or logarithm by a standard bound on the side that its weight needs."""
    for kernel in _kernels(goal):
        weight, rest = linear_in(goal.expr, kernel)
        side = sign_of(weight, goal.box) if weight != 0 else None
        z = kernel.args[0]
        if isinstance(kernel, sympy.exp) and side == 1:
            bounds = [1 + z, S.Zero]
        elif isinstance(kernel, sympy.log) and side:
            bounds = [1 - 1 / z if side > 0 else z - 1]
        else:
            continue
        for bound in bounds:
            reason = f"use {{}} {'>=' if side == 1 else '<='} {{}}"
            yield Reduction(reason, [kernel, bound], [Goal.of(weight * bound + rest, goal.box, goal.strict)])


def _range_span(variable: Expr, inner: Expr, goal: Goal, sign_of: SignOf) -> Span:
    """An open span that holds every value of a formula."""
    ends = range_of(inner, intervals(goal.box)).enclosure()
    low, high = (sympy.Rational(end).limit_denominator(10**6) if -1e9 < end < 1e9 else None for end in ends)
    return Span(
        variable,
        low if low is not None and sign_of(inner - low, goal.box) == 1 else -oo,
        high if high is not None and sign_of(high - inner, goal.box) == 1 else oo,
    )


def _substituted(goal: Goal, inner: Expr, span: Span, sign_of: SignOf) -> Reduction | None:
    """The goal with a formula as a variable, in the place of the span's. The new box may be too large."""
    new = fresh_variable(span.variable, goal.box)
    box = replaced(goal.box, span.variable, _range_span(new, inner, goal, sign_of))
    for value in zeros(inner - new, span.variable, (*goal.box, *restricted(box, new)))[:1]:
        moved = substitute(goal.expr, {span.variable: value})
        is_smooth = obstacle(value, box, sign_of) is None and obstacle(moved, box, sign_of) is None
        # The inverse was a guess, so it is checked.
        if is_smooth and sign_of(substitute(value, {new: inner}) - span.variable, goal.box) == 0:
            return Reduction(f"put {new} = {{}}", [inner], [Goal.of(expanded(moved, box), box, goal.strict)])
    return None


def by_scaling(goal: Goal) -> Iterator[Reduction]:
    """Lose a variable where only the ratio or the product of two matters."""
    scales = [span.variable for span in goal.box if (span.low, span.high) == (0, oo)]
    cones = [span.variable for span in goal.box if {span.low, span.high} <= {S.Zero, oo, -oo}]
    for scale in scales:
        others = [variable for variable in cones if variable != scale]
        choices = [{v: v * scale**degree} for v in others for degree in (1, -1)]
        for values in [*choices, {v: v * scale for v in others}] if others else []:
            moved = substitute(goal.expr, values)
            sums = [factor for factor, k in factored(moved, goal.box).powers if k > 0 and factor.is_Add]
            if not any(factor.has_free(scale) for factor in sums):
                reason = "write " + ", ".join(f"{{}} for {v}" for v in values) + ", which keeps the range"
                yield Reduction(reason, list(values.values()), [Goal.of(moved, goal.box, goal.strict)])
                return


def by_substitution(goal: Goal, sign_of: SignOf) -> Iterator[Reduction]:
    """Make a kernel, its argument or a ratio a variable in the place of another."""
    inners = [kernel.args[0] for kernel in _kernels(goal)]
    inners += [k for k in _kernels(goal) if k.is_Pow or isinstance(k, sympy.exp)]
    pairs = itertools.combinations([span.variable for span in goal.box], 2)
    inners += [a / b for a, b in pairs if sign_of(b, goal.box)]
    for inner in dict.fromkeys(inner for inner in inners if not inner.is_Symbol):
        yield from filter(None, (_substituted(goal, inner, span, sign_of) for span in restricted(goal.box, inner)))
