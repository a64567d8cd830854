"""Bound a law's or a regulariser's constants by values at points, and say if a claimed enclosure is outside.

A survival function is monotone, so its values at the ends of a step bound its integral over the step. By the mean
value theorem, no difference quotient exceeds the supremum of the derivative.
"""

import functools
import heapq
import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx, fmpq

from theory.second_opinion.evaluator import Typed

BITS = 96
STEPS_OF_AN_INTEGRAL = 120
STEPS_OF_A_SUPREMUM = 20
ROUNDING = 1e-9

_DISTANCES = [2.0**k for k in (-200, -40, -10, -3, 0, 2, 4, 7, 12, 20, 40, 100, 300, 1000)]

Ends = tuple[Fraction | float, Fraction | float]
Function = Callable[[fmpq], arb]
"""Its value is NaN where it cannot be evaluated."""


class TypedLaw(NamedTuple):
    """A survival function in x, and the ends of its support."""

    survival: str
    low: str
    high: str


def _exactly(number: Fraction | float) -> fmpq:
    return fmpq(*number.as_integer_ratio())


def _function(text: str, variable: str) -> Function:
    formula = Typed(text, [variable]).at

    def at(point: fmpq) -> arb:
        try:
            return arb(formula({variable: point}))
        except ArithmeticError:
            return arb.nan()

    return at


def _survival(law: TypedLaw) -> Function:
    return _function(f"1 if x <= ({law.low}) else 0 if x >= ({law.high}) else ({law.survival})", "x")


def _between(near: float, far: float) -> float:
    return math.sqrt(near) * math.sqrt(far) if far > 4 * near > 0 else (near + far) / 2


def _area(height: Callable[[float], arb]) -> tuple[float, float]:
    """Bounds on the integral over (0, ∞) of a function that falls within [0, 1]."""

    @functools.cache
    def bounds(at: float) -> tuple[float, float]:
        value = height(at)
        return (max(float(value.lower()), 0), min(float(value.upper()), 1)) if value.is_finite() else (0, 1)

    def step(near: float, far: float, most: float, least: float) -> tuple[float, ...]:
        most, least = min(most, bounds(near)[1]), max(least, bounds(far)[0])
        return (least - most) * (far - near), near, far, most, least

    steps = [step(near, far, 1, 0) for near, far in itertools.pairwise([0.0, *_DISTANCES])]
    heapq.heapify(steps)
    for _ in range(STEPS_OF_AN_INTEGRAL):
        _, near, far, most, least = heapq.heappop(steps)
        for half in itertools.pairwise((near, _between(near, far), far)):
            heapq.heappush(steps, step(*half, most, least))
    lower = math.fsum((far - near) * least for _, near, far, _, least in steps)
    upper = math.fsum((far - near) * most for _, near, far, most, _ in steps)
    # Nothing bounds what lies further out. It is taken for nothing if the tail is tiny, and not seen to fall slowly.
    last = _DISTANCES[-1]
    has_ended = bounds(last)[1] * last <= ROUNDING * lower and not 2 * height(2 * last) > height(last)
    return lower * (1 - ROUNDING), upper * (1 + 1000 * ROUNDING) if has_ended else math.inf


def contradicts_maximum(law: TypedLaw, draws: int, claimed: Ends) -> bool:
    """Whether the expected maximum is outside the ends.

    For any c it is c + ∫ (1 − F^N) to the right of c − ∫ F^N to the left.
    """
    finite = [end for end in claimed if -1e290 < end < 1e290]
    if not finite:
        return False
    centre, survival = _exactly(finite[0]), _survival(law)

    def height(side: int, distance: float) -> arb:
        for bits in (BITS, 12 * BITS):  # 1 − cdf cancels in a far tail
            with ctx.workprec(bits + draws.bit_length()):
                tail = survival(centre + side * _exactly(distance))
                exponent = draws * (-tail).log1p()
                below = exponent.exp() if tail < 1 else arb(0, (1 - tail).abs_upper() ** draws)
                value = below if side < 0 else -exponent.expm1() if tail < 1 else 1 - below
                if not value.rad() * max(distance, 1) > 1e-12:
                    break
        return value

    right, left = (_area(functools.partial(height, side)) for side in (1, -1))
    return bool(right[0] - left[1] > claimed[1] - finite[0] or right[1] - left[0] < claimed[0] - finite[0])


class Spot(NamedTuple):
    """Where a supremum is claimed to be reached, and a distance over which the function is nearly constant."""

    at: Fraction
    step: Fraction


class _Quotient(NamedTuple):
    """A lower bound on the supremum, from the `level` of a function at `size` neighbouring points."""

    level: Function
    size: int
    rate: Callable[[Sequence[fmpq], Sequence[arb]], arb]

    def at(self, points: Sequence[fmpq]) -> arb:
        return self.rate(points, list(map(self.level, points)))


def _exceeds(quotient: _Quotient, grid: list[fmpq], top: fmpq) -> bool:
    """Whether neighbouring points of a rising grid have a rate above `top`. It is refined where that is highest."""
    size, levels = quotient.size, list(map(quotient.level, grid))

    def floors(first: int, last: int) -> list[arb]:
        found = (quotient.rate(grid[k : k + size], levels[k : k + size]) for k in range(first, last))
        return [rate.lower() if rate.is_finite() else arb(0) for rate in found]

    rates = floors(0, len(grid) - size + 1)
    for _ in range(STEPS_OF_A_SUPREMUM):
        best = max(range(len(rates)), key=rates.__getitem__)
        if rates[best] > top:
            return True
        # A neighbouring step may hide more, since a rate is only an average.
        new = max(range(max(best, 1), min(best + size + 1, len(grid))), key=lambda k: grid[k] - grid[k - 1])
        grid.insert(new, (grid[new - 1] + grid[new]) / 2)
        levels.insert(new, quotient.level(grid[new]))
        first, last = max(new - size + 1, 0), min(new, len(rates))
        rates[first:last] = floors(first, last + 1)
    return bool(max(rates) > top)


def _contradicts(quotient: _Quotient, grid: list[fmpq], claimed: Ends, best: Spot | None) -> bool:
    lower, upper = claimed
    with ctx.workprec(2 * BITS):
        if upper < math.inf and _exceeds(quotient, sorted(grid), _exactly(upper)):
            return True
    if best is None or not 0 < lower <= upper < math.inf:
        return False
    at, step = map(_exactly, best)
    with ctx.workprec(2 * BITS + quotient.size * int(((1 + abs(at)) / step).ceil()).bit_length()):
        beside = [quotient.at(sorted(at + side * k * step for k in range(1, quotient.size + 1))) for side in (-1, 1)]
        return any(rate > _exactly(upper) for rate in beside) or all(
            rate < 0.999999 * arb(_exactly(lower)) for rate in beside
        )


def contradicts_hazard(law: TypedLaw, a: str, claimed: Ends, best: Spot | None) -> bool:
    """Whether sup f/S^(1−a) is outside the ends. It is the steepest slope of S^a/a, or of log S where a = 0."""
    survival, exponent = _survival(law), Typed(a).at

    def level(point: fmpq) -> arb:
        power = arb(exponent({}))
        return survival(point).log() if power == 0 else survival(point) ** power / power

    def rate(points: Sequence[fmpq], levels: Sequence[arb]) -> arb:
        return (levels[0] - levels[1]) / (points[1] - points[0])

    with ctx.workprec(BITS):
        bottom = arb(Typed(law.low).at({}))
    start, sides = (bottom.mid().fmpq(), (1,)) if bottom.is_finite() else (fmpq(0), (1, -1))
    grid = [start + side * _exactly(distance) for side in sides for distance in _DISTANCES[1:-3]]
    return _contradicts(_Quotient(level, 2, rate), grid, claimed, best)


def contradicts_consistency(regularizer: str, gamma: str, claimed: Ends, best: Spot | None) -> bool:
    """Whether sup 1/(p^γ·ψ″) is outside the ends. Twice a second divided difference is an average of ψ″."""
    exponent = Typed(gamma).at

    def rate(points: Sequence[fmpq], psi: Sequence[arb]) -> arb:
        a, b, c = points
        curvature = 2 * ((psi[2] - psi[1]) / (c - b) - (psi[1] - psi[0]) / (b - a)) / (c - a)
        return 1 / (arb(c) ** arb(exponent({})) * curvature) if 0 < a < c < 1 else arb.nan()

    centres = [fmpq(1, 2**k) for k in (40, 12, 6, 3)] + [fmpq(k, 4) for k in (1, 2, 3)] + [1 - fmpq(1, 2**20)]
    # Beside the round numbers, since a formula may have any value at a joint itself.
    grid = [centre * (1 + fmpq(k, 7**9)) for centre in centres for k in (1, 2, 3)]
    return _contradicts(_Quotient(_function(regularizer, "p"), 3, rate), grid, claimed, best)
