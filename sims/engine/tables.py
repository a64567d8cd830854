"""Any function of one float as piecewise polynomials, indexed by the float's own bits.

This is how a formula reaches a kernel: as numbers. So no law or regulariser ever needs compiling, and a typed
one is as fast as a named one. Each binary order of magnitude, on either side of zero, has 16 cells, and a cell
that a polynomial of degree 7 does not fit to `TOLERANCE` is halved until it does.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from sims.engine.compiler import inline
from sims.engine.floats import bits_of, float_of, multiply_add
from theory.smoothing.curves import EPSILON, Floats, chebyshev_fit

TOLERANCE = 1e-13
MOST_CELLS = 400_000

WIDTH = 8
_CELL_BITS = 48
_HEADER = WIDTH
_NODES, _TO_CHEBYSHEV = chebyshev_fit(WIDTH + 2)
_TO_POWERS = np.array([np.pad(chebyshev.cheb2poly(row), (0, WIDTH))[:WIDTH] for row in np.eye(WIDTH)])


def tabulate(function: Callable[[Floats], Floats], smallest: float, largest: float, floor: float = 0.0) -> Floats:
    """The table of a monotone function for sizes of argument in [smallest, largest], outside which it is constant.

    Its error is relative, and absolute for values below `floor`.
    """
    first, last = (int(np.float64(size).view(np.int64)) >> _CELL_BITS for size in (smallest, largest))
    edges = (np.arange(first, last + 2) << _CELL_BITS).view(np.float64)
    # Cell 2k holds positive arguments and cell 2k + 1 their negatives; both run away from zero.
    signs = np.tile([1.0, -1.0], last + 1 - first)
    middles, halves = (
        np.repeat((edges[1:] + edges[:-1]) / 2, 2) * signs,
        np.repeat(np.diff(edges) / 2, 2) * signs,
    )
    levels, cells = [], len(middles)
    while len(middles):
        values = function(middles[:, None] + halves[:, None] * _NODES)
        if cells > MOST_CELLS or not np.isfinite(values).all():
            raise ValueError("the formula varies too wildly to be played")
        fits = (values - values[:, :1]) @ _TO_CHEBYSHEV.T
        fits[:, 0] += values[:, 0]
        # Where the function is steep, the rounding of its argument is the larger error.
        rounding = np.ptp(values, axis=1) * np.abs(middles / halves) * EPSILON * (4 + np.abs(np.log(np.abs(middles))))
        allowed = TOLERANCE * np.maximum(np.abs(values).min(axis=1), floor) + rounding + 1e-300
        split = np.abs(fits[:, WIDTH:]).sum(axis=1) > allowed
        rows = fits[:, :WIDTH] @ _TO_POWERS
        rows[split, 0], rows[split, 1] = np.nan, _HEADER + WIDTH * (cells + 2 * np.arange(split.sum()))
        levels.append(rows.ravel())
        halves = np.repeat(halves[split] / 2, 2)
        middles = np.repeat(middles[split], 2) + halves * np.tile([-1.0, 1.0], split.sum())
        cells += len(middles)
    header = np.zeros(_HEADER)
    header[:3] = smallest, largest, first
    return np.concatenate([header, *levels])


@inline
def _find(table: Floats, argument: float) -> tuple[np.uint64, float, float]:
    """Where the argument's coefficients start, its place in [−1, 1] in that cell, and d place / d argument."""
    # Unlike `min`, this takes NaN into the table too. A solver's step gives one where the function is flat.
    size = abs(argument) if abs(argument) < table[1] else table[1]
    bits = bits_of(size if size > table[0] else table[0])
    start = np.uint64(_HEADER + WIDTH * (2 * ((bits >> _CELL_BITS) - int(table[2])) + (argument < 0)))
    place = float_of(((bits << (52 - _CELL_BITS)) & (2**52 - 1)) | (1024 << 52)) - 3
    stretch = math.copysign(2.0 ** (53 - _CELL_BITS) / float_of(bits & (2047 << 52)), argument)
    while math.isnan(table[start]):
        upper = place >= 0
        start = np.uint64(int(table[start + np.uint64(1)]) + WIDTH * upper)
        place, stretch = 2 * place + (-1 if upper else 1), 2 * stretch
    return start, place, stretch


@inline
def look_up(table: Floats, argument: float) -> float:
    """The function's value."""
    start, place, _ = _find(table, argument)
    value: float = table[start + np.uint64(WIDTH - 1)]
    for k in range(WIDTH - 2, -1, -1):
        value = multiply_add(value, place, table[start + np.uint64(k)])
    return value


@inline
def look_up_with_slope(table: Floats, argument: float) -> tuple[float, float]:
    """The function's value and its derivative."""
    start, place, stretch = _find(table, argument)
    value, slope = 0.0, 0.0
    for k in range(WIDTH - 1, -1, -1):
        value, slope = (
            multiply_add(value, place, table[start + np.uint64(k)]),
            multiply_add(slope, place, value),
        )
    return value, slope * stretch
