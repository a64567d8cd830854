"""Each rule of the prover by itself, on random formulas."""

import contextlib
import random

import mpmath
import pytest
import sympy
from sympy import S, exp, log, oo, sqrt

from theory.certify.rays import Budget
from theory.exact.balls import precision
from theory.exact.boxes import BITS, Span
from theory.prover.edges import limit_at_end
from theory.prover.goals import Goal, OutOfWorkError
from theory.prover.patches import obstacle
from theory.prover.samples import is_plausible
from theory.prover.search import Search

x, y = sympy.symbols("x y", real=True)
ENDS = [(S.Zero, S.One), (S.Zero, oo), (S.One, oo), (-S.One, S.One), (-oo, oo), (-oo, S.Zero)]


def formula(draw, depth):
    if depth == 0:
        return draw.choice([x, x, y, 1 - x, 1 + y, S.One, S(2), S.Half])
    a, b = formula(draw, depth - 1), formula(draw, draw.randrange(depth))
    return draw.choice([a + b, a - b, a - b, a * b, a / b, exp(a), exp(-a) - b, log(a), b * log(1 + a), sqrt(a), a**2])


def smooth_formulas(seed, search):
    draw = random.Random(seed)
    while True:
        expr, box = formula(draw, draw.choice([2, 3])), tuple(Span(v, *draw.choice(ENDS)) for v in (x, y))
        search.budget.left = 5000
        with contextlib.suppress(ArithmeticError, ValueError, OutOfWorkError):
            if expr.has(x) and obstacle(expr, box, search.sign_of) is None:
                yield expr, box, draw.random() < 0.5


@pytest.fixture
def search():
    with precision(BITS):
        yield Search(Budget(0))


@pytest.mark.parametrize(("seed", "count"), [(0, 25)])
def test_no_rule_reduces_a_false_goal_to_provable_ones(search, seed, count):
    goals = (Goal.of(*drawn) for drawn in smooth_formulas(seed, search))
    false_goals = (goal for goal in goals if not is_plausible(goal))
    reductions = 0
    for _, goal in zip(range(count), false_goals, strict=False):
        for _, method in search.methods:
            search.budget.left = 4000
            with contextlib.suppress(ArithmeticError, ValueError, OutOfWorkError):
                for plan in method(goal):
                    reductions += 1
                    assert not all(map(search.holds, plan.subgoals)), (str(goal), plan.reason)
    assert reductions > count


@pytest.mark.parametrize(("seed", "count"), [(1, 60)])
def test_limits_agree_with_values_near_the_end(search, seed, count):
    compared = 0
    for _, (expr, box, upper) in zip(range(count), smooth_formulas(seed, search), strict=False):
        limit = limit_at_end(expr, box, box[0], upper, search.sign_of)
        if limit is None or any(call.args[0].has(exp) for call in expr.atoms(exp)):
            continue
        with mpmath.workdps(1500):
            end, inward = (box[0].high, -1) if upper else (box[0].low, 1)
            step = mpmath.mpf(10) ** -200
            near = -inward / step if end.is_infinite else int(end) + inward * step
            other = next(mpmath.mpf(v) for v in (0.625, 1.625, -0.625) if box[1].low < v < box[1].high)
            value, expected = sympy.lambdify((x, y), [expr, limit], "mpmath")(near, other)
            # Some of these approach their limit only as 1/log.
            assert abs(value - expected) < 0.1, (expr, box, upper)
        compared += 1
    assert compared > count / 3
