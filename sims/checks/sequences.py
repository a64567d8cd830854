"""Confidence limits that hold at every sample size at once, so a check may stop when it likes.

A gambler bets a fixed fraction of their wealth, each run, that the next value falls below m. If the true mean is
at least m the wealth is a supermartingale, and by Ville's inequality it ever reaches 1/level with probability at
most `level`. We average over several fractions. Only a sure range is assumed, so rare values of order T are safe.
"""

import bisect
import math

import numpy as np

from theory.smoothing.curves import Floats

_FRACTIONS = np.array([0.999, 0.95, 0.8, *0.6 / 2.0 ** np.arange(13)])[:, None]
_CHUNK = 4096


def _rejects(values: Floats, counts: Floats, high: float, mean: float, level: float) -> bool:
    """Whether values that cannot exceed `high` rule out a true mean of `mean` or more."""
    if mean >= high:
        return mean > high
    gains = (mean - values) / (high - mean)
    log_wealth = sum(
        np.log1p(_FRACTIONS * gains[start : start + _CHUNK]) @ counts[start : start + _CHUNK]
        for start in range(0, len(gains), _CHUNK)
    )
    return bool(np.logaddexp.reduce(log_wealth) >= math.log(len(_FRACTIONS) / level))


def upper_mean_limit(samples: Floats, high: float, level: float) -> float:
    """An upper limit on the mean of independent, like values up to `high`. It ever errs with probability ≤ `level`."""
    values, counts = np.unique(samples, return_counts=True)
    below, above, weights = min(float(samples.mean()), high), high, counts.astype(float)
    for _ in range(30):
        middle = (below + above) / 2
        below, above = (below, middle) if _rejects(values, weights, high, middle, level) else (middle, above)
    return above


def mean_interval(samples: Floats, low: float, high: float, level: float) -> tuple[float, float]:
    """An interval for the largest of the columns' means, for values in [low, high]. It errs with probability ≤ `level`.

    The upper limit needs only the best column's own limit to hold; the lower one needs all of them.
    """
    columns = samples.reshape(len(samples), -1).T
    # Rounding can carry a value past either end. Both limits are of the same clipped values, so they never cross.
    lower = max(-upper_mean_limit(-column.clip(low, high), -low, level / 2 / len(columns)) for column in columns)
    return lower, max(upper_mean_limit(column.clip(low, high), high, level / 2) for column in columns)


def _rejects_chance(hits: int, runs: int, chance: float, level: float) -> bool:
    """Whether so few hits rule out a probability of `chance` or more."""
    return _rejects(np.array([1.0, 0.0]), np.array([hits, runs - hits], dtype=float), 1.0, chance, level)


def runs_to_support(delta: float, level: float) -> int:
    """The fewest runs whose interval for the (1 − delta) quantile has an upper limit."""
    return bisect.bisect(range(2**62), False, key=lambda runs: _rejects_chance(0, runs, delta, level / 2))


def quantile_interval(samples: Floats, delta: float, low: float, high: float, level: float) -> tuple[float, float]:
    """An interval for the (1 − delta) quantile of values in [low, high]. It errs with probability ≤ `level`."""
    ordered, runs = np.concatenate([[low], np.sort(samples), [high]]), len(samples)

    def fewest_plausible(chance: float) -> int:
        return bisect.bisect(
            range(runs + 1), False, key=lambda hits: not _rejects_chance(hits, runs, chance, level / 2)
        )

    return float(ordered[fewest_plausible(1 - delta)]), float(ordered[runs + 1 - fewest_plausible(delta)])
