"""Climb from a point to a local maximum, and enclose its place by the certified signs of the slope on each side."""

import math
from fractions import Fraction

from flint import arb
from sympy import Expr

from theory.certify.intervals import Interval
from theory.certify.rays import y
from theory.certify.taylor import series_at
from theory.exact.balls import Enclosure, End, ends, precision, rational

RELATIVE_WIDTH = Fraction(1, 2**80)
NEAREST_TO_ZERO = Fraction(1, 2**400)


def _series(function: Expr, place: Fraction, length: int, bits: int) -> list[arb]:
    with precision(bits):
        return series_at(function, y, Interval(rational(place)), length)


def _slope_sign(function: Expr, place: Fraction) -> int:
    """0 where the slope cannot be told from zero. Beside a flat peak it is tiny."""
    for bits in (192, 1536):
        if side := Interval(_series(function, place, 2, bits)[1]).sign:
            return side
    return 0


def _by_newton(function: Expr, place: Fraction, furthest: End) -> Enclosure | None:
    """Quick, where the peak is round."""
    for _ in range(4):
        _, slope, bend = _series(function, place, 3, 192)
        with precision(192):
            moved = ends((rational(place) - slope / (2 * bend)).mid()).lower
        if not (bend < 0 and place / 2 < moved < min(2 * place, furthest)):
            return None
        place = Fraction(moved)
    near = Enclosure(place * (1 - RELATIVE_WIDTH), place * (1 + RELATIVE_WIDTH))
    return near if [_slope_sign(function, Fraction(end)) for end in near] == [1, -1] else None


def _bracket(function: Expr, place: Fraction, furthest: End) -> Enclosure | None:
    """A point where the function rises and a later one where it falls; or (0, 0) if it rises all the way to 0."""
    place *= 1 + RELATIVE_WIDTH  # off a stationary point
    side = _slope_sign(function, place)
    for exponent in (*range(-78, 0, 6), *range(0, 80, 2)) if side else ():
        beyond = place * (1 + Fraction(2) ** exponent) ** side
        if beyond >= furthest:
            return None
        found = _slope_sign(function, beyond)
        if found == -side:
            return Enclosure(*sorted((place, beyond)))
        if beyond < NEAREST_TO_ZERO and found <= 0:
            return Enclosure(Fraction(0), Fraction(0))
        place = beyond if found else place
    return None


def summit(function: Expr, start: Fraction, furthest: End = math.inf) -> Enclosure | None:
    """Ends between which a function of y in (0, furthest) has a local maximum, uphill from `start`, which may be 0."""
    if start == 0:
        start = NEAREST_TO_ZERO
        if _slope_sign(function, start) <= 0:
            return Enclosure(Fraction(0), Fraction(0))
    found = _by_newton(function, start, furthest) or _bracket(function, start, furthest)
    while found and found.upper - found.lower > 4 * RELATIVE_WIDTH * found.lower:
        # Not the very middle, which is too often the peak itself.
        cut = Fraction(found.lower + (found.upper - found.lower) * Fraction(33, 67))
        side = _slope_sign(function, cut)
        if side == 0:
            break
        found = Enclosure(cut, found.upper) if side > 0 else Enclosure(found.lower, cut)
    return found
