"""An increasing function in floating point, with its slope and inverse, fitted to Arb's values of a formula.

Formulas cancel in floating point (1 − cdf in a far tail), and most have no inverse. The fit has neither
trouble. It is accurate to about 1e-14 and is no certificate: it serves simulation and `potential`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from flint import arb
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike, NDArray
from sympy import Expr

from theory.certify.rays import Ray, y
from theory.exact.balls import approximate, evaluator, precision

Floats = NDArray[np.float64]

DEGREE = 16
LARGEST_VALUE = 720.0
LARGEST_LOG_DISTANCE = 680.0
MOST_SEGMENTS = 4000
EPSILON = float(np.finfo(float).eps)


def chebyshev_fit(degree: int) -> tuple[Floats, Floats]:
    """Nodes in [−1, 1], both ends among them, and the matrix from values there to Chebyshev coefficients."""
    nodes = chebyshev.chebpts2(degree + 1)
    return nodes, np.linalg.inv(chebyshev.chebvander(nodes, degree)).astype(float)


_NODES, _TO_COEFFICIENTS = chebyshev_fit(DEGREE)


def _in_log_distance(function: Expr) -> Callable[[float], float]:
    """v → function(exp v), or NaN where the value is beyond `LARGEST_VALUE`."""
    evaluate = evaluator(function, (y,))

    def at(v: float) -> float:
        for bits in (96, 256, 1280, 2560):
            with precision(bits):
                value = evaluate([arb(v).exp()])
                if abs(value) > LARGEST_VALUE:
                    break
                if value.rad() < 1e-18:
                    return float(value)
        return math.nan

    return at


def _last_usable(at: Callable[[float], float], inside: float, outside: float) -> float:
    if math.isnan(at(outside)):
        for _ in range(40):
            middle = (inside + outside) / 2
            inside, outside = (inside, middle) if math.isnan(at(middle)) else (middle, outside)
        return inside
    return outside


def _segments(at: Callable[[float], float], start: float, end: float) -> Iterator[tuple[float, float, Floats]]:
    """Chebyshev fits from `start` to `end`. The function is monotone, so no step hides between the nodes."""
    values = np.array([at(v) for v in (start + end) / 2 + (end - start) / 2 * _NODES])
    coefficients = _TO_COEFFICIENTS @ values
    sizes, reach = np.abs(values), max(abs(start), abs(end))
    rounding = sizes.max() + np.ptp(values) / abs(end - start) * (1 + reach)
    converged = np.abs(coefficients[-3:]).max() <= 8 * EPSILON * (1 + rounding)
    # A fit is as inexact as its largest value, so small values get segments of their own.
    even = sizes.max() <= 8 * (1 + sizes.min())
    if np.isnan(values).any():
        raise ValueError("the formula cannot be evaluated accurately enough to be played")
    if (converged and even) or abs(end - start) < 1e-13 * (1 + reach):
        yield start, end, coefficients
    else:
        middle = math.sinh((math.asinh(start) + math.asinh(end)) / 2)
        yield from _segments(at, start, middle)
        yield from _segments(at, middle, end)


def _ray_segments(ray: Ray, function: Expr) -> Iterator[tuple[float, float, Floats]]:
    at, step = _in_log_distance(function), math.log(abs(approximate(ray.step)))
    furthest = LARGEST_LOG_DISTANCE - step if ray.length == math.inf else 0.0
    inside = next((v for v in (0.0, *(-(2.0**k) for k in range(10))) if not math.isnan(at(v))), None)
    if inside is not None:
        near, far = _last_usable(at, inside, -LARGEST_LOG_DISTANCE - step), _last_usable(at, inside, furthest)
        yield from _segments(at, *((near, far) if approximate(ray.step) > 0 else (far, near)))


def _evaluate(coefficients: NDArray[np.floating[Any]], places: Floats) -> Floats:
    values: Floats = chebyshev.chebval(places, np.moveaxis(coefficients, -1, 0), tensor=False)
    return values


class Curve:
    """An increasing function of z = point − `anchor`, from functions of y on rays that run left to right.

    It is −∞ and ∞ beyond `edges`, where its size passes `LARGEST_VALUE` or floats run out.
    """

    def __init__(self, parts: Sequence[tuple[Ray, Expr]], anchor: Expr) -> None:
        self.anchor = approximate(anchor)
        rows: list[Any] = []
        for ray, function in parts:
            origin, step = approximate(ray.origin - anchor), approximate(ray.step)
            for start, end, coefficients in _ray_segments(ray, function):
                rows.append((origin, step, (start + end) / 2, (end - start) / 2, coefficients))
                if len(rows) > MOST_SEGMENTS:
                    raise ValueError("the formula varies too fast to be played")
        self.origins, self._steps, self._middles, self._halves, self._fits = map(np.array, zip(*rows, strict=True))
        self._slopes = chebyshev.chebder(self._fits, axis=1)
        every = np.arange(len(rows))
        self.edges = np.append(self._point(every, -np.ones(len(rows))), self._point(every[-1:], np.ones(1)))
        levels = np.append(_evaluate(self._fits, -np.ones(len(rows))), self._fits[-1].sum())
        self.levels: Floats = np.maximum.accumulate(levels)

    def _point(self, segment: NDArray[np.intp], place: Floats) -> Floats:
        distance = np.exp(self._middles[segment]) * np.exp(self._halves[segment] * place)
        points: Floats = self.origins[segment] + self._steps[segment] * distance
        return points

    def _locate(self, z: Floats) -> tuple[NDArray[np.intp], Floats]:
        segment = np.searchsorted(self.edges[1:-1], z, side="right")
        with np.errstate(divide="ignore", over="ignore"):
            distance = np.maximum((z - self.origins[segment]) / self._steps[segment], 0)
            place = np.log(distance / np.exp(self._middles[segment])) / self._halves[segment]
        return segment, np.clip(place, -1, 1)

    def __call__(self, points: ArrayLike) -> Floats:
        """The function at z."""
        z = np.asarray(points, dtype=float)
        segment, place = self._locate(z)
        values = _evaluate(self._fits[segment], place)
        return np.where(z < self.edges[0], -np.inf, np.where(z > self.edges[-1], np.inf, values))

    def slope(self, points: ArrayLike) -> Floats:
        """The derivative at z, and 0 beyond the edges."""
        z = np.asarray(points, dtype=float)
        segment, place = self._locate(z)
        run = self._halves[segment] * (z - self.origins[segment])
        inside = (self.edges[0] <= z) & (z <= self.edges[-1]) & (run != 0)
        rise = np.maximum(_evaluate(self._slopes[segment], place), 0)
        return np.where(inside, rise / np.where(inside, run, 1), 0.0)

    def inverse(self, values: ArrayLike) -> Floats:
        """The z at which the function takes these values; the nearest edge beyond its range."""
        wanted = np.clip(np.asarray(values, dtype=float), self.levels[0], self.levels[-1])
        shape, wanted = wanted.shape, wanted.ravel()
        segment = np.searchsorted(self.levels[1:-1], wanted, side="right")
        low, high, place = -np.ones_like(wanted), np.ones_like(wanted), np.zeros_like(wanted)
        open_ = np.arange(len(wanted))
        for _ in range(80):  # Newton's method, inside a bracket
            here, rows = place[open_], segment[open_]
            excess = _evaluate(self._fits[rows], here) - wanted[open_]
            low[open_], high[open_] = (
                np.where(excess < 0, here, low[open_]),
                np.where(excess > 0, here, high[open_]),
            )
            newton = here - excess / np.maximum(_evaluate(self._slopes[rows], here), 1e-300)
            bracketed = (low[open_] <= newton) & (newton <= high[open_])
            place[open_] = np.where(bracketed, newton, (low[open_] + high[open_]) / 2)
            open_ = open_[np.abs(place[open_] - here) > np.where(bracketed, 1e-10, EPSILON)]
            if not open_.size:
                break
        return self._point(segment, place).reshape(shape)
