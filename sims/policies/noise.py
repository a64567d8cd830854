"""A law as tables: drawing from it, and the chance that a perturbed arm leads."""

import functools
import math

import numpy as np

from sims.engine.compiler import inline, kernel
from sims.engine.floats import exp
from sims.engine.tables import WIDTH, look_up, tabulate
from theory.exact.balls import approximate
from theory.smoothing.curves import Floats, chebyshev_fit
from theory.smoothing.laws.distribution import Distribution
from theory.smoothing.potentials import log_odds_curve

DEPTH_IN_PLAY = 76.0
"""How far into the tails the tables reach, in log-odds. An arm as unlikely as exp(−37) is never drawn."""

FULL_DEPTH = 690.0
RELATIVE_ERROR = 8e-9

DEPTH, LOG_CDF, LOG_ODDS, JOINTS = range(4)  # the header of the tables: a depth, then where each part starts
QUANTILE = WIDTH
_LOG_OF_ZERO = -750.0

_DEGREE = 16
_NODES, _TO_CHEBYSHEV = chebyshev_fit(_DEGREE)
# Clenshaw and Curtis's weights, and the last coefficients, which show the error.
_RULES = np.vstack(
    [[2 / (1 - k * k) if k % 2 == 0 else 0 for k in range(_DEGREE + 1)] @ _TO_CHEBYSHEV, _TO_CHEBYSHEV[-2:]]
)


@functools.lru_cache(maxsize=32)
def noise_tables(law: Distribution, depth: float, with_cdf: bool) -> Floats:
    """The quantile function and, for integration, log F, the log-odds and the points where the law has a kink."""
    curve = log_odds_curve(law)

    def quantile(tail: Floats) -> Floats:
        mass = np.abs(tail)
        return curve.inverse(np.sign(tail) * (np.log1p(-mass) - np.log(mass)))

    def log_odds(z: Floats) -> Floats:
        return curve(z).clip(curve.levels[0], -_LOG_OF_ZERO)

    def log_cdf(z: Floats) -> Floats:
        return np.where(z < curve.edges[0], _LOG_OF_ZERO, -np.logaddexp(0, -log_odds(z)))

    parts = [tabulate(quantile, math.exp(-depth), 0.5)]
    if with_cdf:
        furthest, lowest, low, high, highest = curve.inverse([-depth, -42, -1, 1, depth]).tolist()
        smallest = max(min(abs(lowest), (high - low) * 2.0**-56), 1e-300)
        largest = 2 * max(abs(furthest), abs(highest))
        parts += [tabulate(function, smallest, largest, floor=100.0) for function in (log_cdf, log_odds)]
        ends = {end for piece in law.pieces() for end in piece[:2] if end.is_finite}
        parts.append(np.array([approximate(end - law.rays[0][0].origin) for end in ends]))
    header = np.zeros(QUANTILE)
    header[: len(parts)] = depth, *(QUANTILE + np.cumsum([len(part) for part in parts[:-1]]))
    return np.concatenate([header, *parts])


@inline
def noise_at(quantiles: Floats, survival: float) -> float:
    """The point, less the law's anchor, that the noise exceeds with this probability."""
    return look_up(quantiles, survival if survival < 0.5 else survival - 1)


@inline
def _at_log_odds(tables: Floats, leads: Floats, w: float) -> tuple[float, float, float]:
    """Where the arm's own noise has log-odds w: its S, its F, and the chance that it beats the others."""
    ratio = exp(-abs(w))
    rare = ratio / (1 + ratio)
    own, log_cdf, log_chance = (
        look_up(tables[QUANTILE:], math.copysign(rare, w)),
        tables[int(tables[LOG_CDF]) :],
        0.0,
    )
    for lead in leads:
        log_chance += look_up(log_cdf, own + lead)
    return (rare, 1 - rare, exp(log_chance)) if w >= 0 else (1 - rare, rare, exp(log_chance))


@inline
def _kink_below(tables: Floats, leads: Floats, w: float) -> float:
    """The largest log-odds under w at which some arm's law has a kink."""
    log_odds, found = tables[int(tables[LOG_ODDS]) :], -np.inf
    for joint in tables[int(tables[JOINTS]) :]:
        for j in range(len(leads) + 1):
            kink = look_up(log_odds, joint - (leads[j] if j < len(leads) else 0.0))
            found = kink if found < kink < w - 1e-9 else found
    return found


@kernel
def chance_to_lead(tables: Floats, leads: Floats) -> float:
    """P(own noise + leads[j] exceeds arm j's noise, for all j), to a relative 1e-8.

    The integral runs over the log-odds of the own noise, from right to left. The chance g of beating the others
    rises with it, so the part to the right lies in S·[g, 1], the part to the left in F·[0, g], and no peak can hide.
    """
    w, at_least = 0.0, 0.0
    while True:
        beyond, before, wins = _at_log_odds(tables, leads, w)
        at_least = max(at_least, beyond * wins)
        if beyond * (1 - wins) <= RELATIVE_ERROR / 4 * at_least or w >= tables[DEPTH] - 2:
            break
        w += 2
    unseen = beyond / 2 if wins == 0 else 0.0  # an arm that cannot win within the tables' reach
    total, width, kink = beyond * (1 + wins) / 2, 8.0, _kink_below(tables, leads, w)
    while before * wins > RELATIVE_ERROR / 4 * total and w > -40:
        left = max(w - width, kink)
        half, integral, last, next_to_last = (w - left) / 2, 0.0, 0.0, 0.0
        for k in range(_DEGREE, -1, -1):
            survival, cdf, chance = _at_log_odds(tables, leads, left + half * (1 + _NODES[k]))
            value = half * survival * cdf * chance
            integral, last, next_to_last = (
                integral + _RULES[0, k] * value,
                last + _RULES[1, k] * value,
                next_to_last + _RULES[2, k] * value,
            )
        excess = (abs(last) + abs(next_to_last)) / (RELATIVE_ERROR * max(at_least, total + integral) + 1e-305)
        width = 2 * half * min(max(0.85 * (excess + 1e-9) ** -0.1, 0.2), 2.0)
        if excess <= 1 or half < 1e-10:
            total, w, before, wins = total + integral, left, cdf, chance
            if left == kink:
                kink, width = _kink_below(tables, leads, w), max(width, 2.0)
    return total if total > unseen else 0.0
