"""FTRL's probabilities, for any regulariser.

Arm i has probability φ(g_i), where g_i = (estimate_i − level)/scale + offset and φ inverts ψ′. The offset is the
normaliser. A step from the last round's sums nearly finds it, one sweep over the arms checks it, and a
first-order correction takes the rest. A run for which that fails is solved inside a bracket.
"""

import functools
import math

import numpy as np
from sympy import Expr, S

from sims.engine.compiler import inline, kernel
from sims.engine.floats import exp, log1p, multiply_add
from sims.engine.players import Learner
from sims.engine.tables import look_up_with_slope, tabulate
from theory.exact.balls import approximate
from theory.smoothing.curves import Curve, Floats
from theory.smoothing.potentials import slope_curve
from theory.smoothing.regularizers.separable import Regularizer

# ψ″ = c·p^(−1−1/m) gives φ(g) = (1 + g/m)^(−m), which needs no exp or log for m = 1 or 2.
RATIONAL, POWER, TABULATED = range(3)
FORM, EXPONENT, LOWEST, HIGHEST, TOLERANCE = range(5)  # numbers
TABLE = 8
SCALE = 0  # the first rate
# Rows of memory. From SUMS on, two rows an arm hold Σφ and −Σφ′ over the arms before it; two more, over all.
LEVEL, OFFSET, BEND, LEAST, CORRECTION, SCRATCH, SUMS = range(7)

FAST_SWEEPS = 4
LARGEST_CANCELLATION = 1e3


@inline
def totals(me: Learner) -> tuple[Floats, Floats]:
    """The rows of Σφ and −Σφ′ over all the arms."""
    row = SUMS + 2 * len(me.estimates)
    return me.memory[row], me.memory[row + 1]


@inline
def response(form: int, m: float, table: Floats, g: float) -> tuple[float, float, float]:
    """φ(g), −φ′(g) and φ″(g). A table leaves out φ″, which only speeds the search."""
    if form == TABULATED:
        chance, slope = look_up_with_slope(table, g)
        return max(chance, 0.0), max(-slope, 0.0), 0.0
    inverse = m / (m + g)
    chance = (inverse * inverse if m == 2 else inverse) if form == RATIONAL else exp(-m * log1p(g * (1 / m)))
    return chance, chance * inverse, chance * inverse * inverse * (1 + 1 / m)


@inline
def halley(total: float, slope: float, bend: float) -> float:
    """The change of offset that takes the total to 1."""
    excess = total - 1
    return excess * slope / (slope * slope - excess * bend / 2)


@inline
def _sweep_as(form: int, me: Learner, first: int, stop: int) -> None:
    memory, m, table, rate = me.memory, me.numbers[EXPONENT], me.numbers[TABLE:], 1 / me.rates[SCALE]
    level, offset = memory[LEVEL, first:stop], memory[OFFSET, first:stop]
    bend, least = memory[BEND, first:stop], memory[LEAST, first:stop]
    for lane in range(len(level)):
        bend[lane], least[lane] = 0.0, np.inf
    for i in range(len(me.estimates)):
        estimates, row = me.estimates[i, first:stop], SUMS + 2 * i
        total, slope = memory[row, first:stop], memory[row + 1, first:stop]
        next_total, next_slope = memory[row + 2, first:stop], memory[row + 3, first:stop]
        for lane in range(len(level)):
            estimate = estimates[lane]
            chance, fall, curve = response(form, m, table, multiply_add(estimate - level[lane], rate, offset[lane]))
            next_total[lane], next_slope[lane], bend[lane] = (
                total[lane] + chance,
                slope[lane] + fall,
                bend[lane] + curve,
            )
            least[lane] = estimate if estimate < least[lane] else least[lane]


@kernel
def _sweep(me: Learner) -> None:
    """The sums at the present offset, with a vectorised loop for each form."""
    if me.numbers[FORM] == RATIONAL:
        _sweep_as(RATIONAL, me, 0, len(me.arm))
    elif me.numbers[FORM] == POWER:
        _sweep_as(POWER, me, 0, len(me.arm))
    else:
        _sweep_as(TABULATED, me, 0, len(me.arm))


@inline
def _is_solved(total: float, lead: float, offset: float, tolerance: float, lowest: float) -> bool:
    """Whether the total is nearly 1, on the true branch of φ, with no digits lost to a distant level."""
    return (abs(total - 1) <= tolerance) & (abs(lead) < LARGEST_CANCELLATION) & (lead + offset > lowest - 1e-6)


@kernel
def _sweep_one(me: Learner, lane: int) -> None:
    _sweep_as(int(me.numbers[FORM]), me, lane, lane + 1)


@inline
def _bracket(me: Learner, lane: int) -> tuple[float, float, float]:
    """A level, and two offsets between which the total is 1.

    The leader's g lies between where φ is 1 and where it is 1/N. Where ψ′ is steep at 1 that can be far below zero,
    and the other arms' g would cancel. So the level is the runner-up's if its g is the smaller in size.
    """
    state, lowest = me.memory[:, lane], me.numbers[LOWEST]
    if me.numbers[FORM] == TABULATED:
        first, second = np.inf, np.inf
        for estimate in me.estimates[:, lane]:
            first, second = min(first, estimate), min(second, max(first, estimate))
        gap = (second - first) / me.rates[SCALE]
        if 0 < gap / 2 < -lowest:
            state[LEVEL], state[OFFSET] = second, gap / 2
            _sweep_one(me, lane)
            if totals(me)[0][lane] < 1:
                return second, max(lowest + gap, 0.0), gap / 2
            lowest = -gap / 2
    return state[LEAST], lowest, me.numbers[HIGHEST]


@kernel
def _solve_in_bracket(me: Learner, lane: int) -> bool:
    """Halley's method, with bisection where it strays."""
    state, (total, slope) = me.memory[:, lane], totals(me)
    level, low, high = _bracket(me, lane)
    state[LEVEL], state[OFFSET] = level, low
    # Behind a distant leader the other arms may have little more than the tolerance in all. Aim closer, at first.
    aim = me.numbers[TOLERANCE] * (1 if level == state[LEAST] else 0.01)
    for attempt in range(400):
        _sweep_one(me, lane)
        if abs(total[lane] - 1) <= (aim if attempt < 100 else me.numbers[TOLERANCE]):
            return True
        low, high = (state[OFFSET], high) if total[lane] > 1 else (low, state[OFFSET])
        guess = state[OFFSET] + halley(total[lane], slope[lane], state[BEND])
        trusted = low < guess <= high and attempt % 3 != 2
        state[OFFSET] = guess if trusted else math.sinh((math.asinh(low) + math.asinh(high)) / 2)
    return False


@kernel
def refresh(t: int, me: Learner) -> int:
    """Start from the normaliser of equal estimates."""
    for lane in range(len(me.arm)):
        me.memory[LEVEL, lane], me.memory[OFFSET, lane] = me.estimates[0, lane], me.numbers[HIGHEST]
    return 0


@kernel
def solve(me: Learner) -> int:
    """Make φ + φ′·correction the probabilities, to 1e-12. A solved run keeps its offset while its neighbours go on."""
    memory, lanes, rate = me.memory, len(me.arm), 1 / me.rates[SCALE]
    level, offset, least, bend = memory[LEVEL], memory[OFFSET], memory[LEAST], memory[BEND]
    (total, slope), open_, correction = totals(me), memory[SCRATCH], memory[CORRECTION]
    tolerance, lowest = me.numbers[TOLERANCE], me.numbers[LOWEST]
    for sweep in range(FAST_SWEEPS):
        _sweep(me)
        unsolved = 0
        for lane in range(lanes):
            is_open = not _is_solved(total[lane], (least[lane] - level[lane]) * rate, offset[lane], tolerance, lowest)
            open_[lane], unsolved = is_open, unsolved + is_open
        if unsolved == 0:
            break
        for lane in range(lanes if sweep < FAST_SWEEPS - 1 else 0):
            step = halley(total[lane], slope[lane], bend[lane])
            offset[lane] += step if open_[lane] else 0.0
    for lane in range(lanes if unsolved else 0):
        if open_[lane] and not _solve_in_bracket(me, lane):
            return 1 + lane
    for lane in range(lanes):
        correction[lane] = (total[lane] - 1) / (slope[lane] + 1e-300)
    return 0


@inline
def follow_the_leader(me: Learner, shift: float) -> None:
    """Move the level to the least estimate, as it will be once all have grown by `shift`. No g changes."""
    level, offset, least, rate = me.memory[LEVEL], me.memory[OFFSET], me.memory[LEAST], 1 / me.rates[SCALE]
    for lane in range(len(level)):
        offset[lane] += (least[lane] - level[lane]) * rate
        level[lane] = least[lane] + shift


def _g_at(curve: Curve, chances: list[float]) -> Floats:
    """The g at which φ takes these values, or comes as near as floats allow."""
    levels = curve(chances).clip(max(curve.levels[0], -680), min(curve.levels[-1], 680))
    return np.asarray(-np.sinh(levels))


def _unit(curve: Curve) -> float:
    """A change of g that moves φ from ½ by at most ¼, on either side."""
    return float(np.abs(_g_at(curve, [0.25, 0.75])).min())


@functools.lru_cache(maxsize=16)
def _tabulated(regularizer: Regularizer) -> Floats:
    """φ(g) for g = ψ′(½) − ψ′(p)."""
    curve = slope_curve(regularizer)

    def chance(g: Floats) -> Floats:
        level = -np.arcsinh(g)
        return np.where(level < curve.levels[0], 0.0, curve.inverse(level))

    reach = 2 * float(np.abs(_g_at(curve, [1e-60, 1 - 1e-16])).max())
    return tabulate(chance, 1e-17 * _unit(curve), reach, floor=1e-40)


def response_numbers(regularizer: Regularizer, N: int) -> tuple[Floats, Expr]:
    """The numbers that describe φ, and the factor on the scale that they assume."""
    numbers = np.zeros(TABLE)
    coefficient, exponent = regularizer.power_law or (S.One, S.Zero)
    if approximate(exponent - 1) > 0:
        m = approximate(1 / (exponent - 1))
        # The correction squares the error that is left.
        numbers[:5] = RATIONAL if m in (1, 2) else POWER, m, 0, m * math.expm1(math.log(N) / m), 1e-7
        return numbers, coefficient
    curve = slope_curve(regularizer)
    lowest, highest = _g_at(curve, [1 - 1e-15, 1 / N])
    numbers[:5] = TABULATED, 1, lowest, highest + 1e-9 * (abs(highest) + _unit(curve)), 1e-12
    return np.concatenate([numbers, _tabulated(regularizer)]), S.One
