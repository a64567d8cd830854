"""Open boxes of real variables, and points of them, crowded where inequalities are tight."""

import functools
import itertools
import math
import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy
from flint import arb
from sympy import Expr, oo

from theory.exact.balls import End, enclose, evaluator, precision, rational
from theory.exact.printing import to_text

BITS = 256

Values = tuple[Fraction, ...]
Ends = tuple[End, End]

_ROUND = tuple(map(Fraction, ("1", "0", "1/2", "2", "-1", "3", "1/4", "1/3", "4", "-2", "-1/2")))
_FURTHEST = 700.0


class Span(NamedTuple):
    """low < variable < high, between two constants that may be infinite. It is never empty."""

    variable: Expr
    low: Expr = -oo
    high: Expr = oo

    def inner(self) -> tuple[End, End]:
        """The ends as Fractions, rounded inward."""
        return enclose(self.low, 60).upper, enclose(self.high, 60).lower

    def outer(self) -> tuple[End, End]:
        """The ends as Fractions, rounded outward."""
        return enclose(self.low, 60).lower, enclose(self.high, 60).upper

    def __str__(self) -> str:
        name, low, high = map(to_text, self)
        if self.high == oo:
            return f"real {name}" if self.low == -oo else f"{name} > {low}"
        return f"{name} < {high}" if self.low == -oo else f"{low} < {name} < {high}"


Box = tuple[Span, ...]
Point = dict[Expr, Fraction]


def restricted(box: Box, expr: Expr) -> Box:
    """The spans of the variables that a formula uses."""
    used = expr.free_symbols
    return tuple(span for span in box if span.variable in used)


def replaced(box: Box, variable: Expr, *spans: Span) -> Box:
    """The box with other spans, or none, in the place of one variable's."""
    return tuple(new for old in box for new in (spans if old.variable == variable else (old,)))


def fresh_variable(variable: Expr, box: Box) -> Expr:
    """A symbol to stand in for `variable`. No name that a user can type has a prime."""
    taken, name = {span.variable.name for span in box}, variable.name + "'"
    while name in taken:
        name += "'"
    return sympy.Symbol(name, real=True)


def place(ends: Ends, position: float) -> Fraction:
    """The point of a span at a position on a logarithmic scale that runs over the whole line."""
    low, high = ends
    position = max(-_FURTHEST, min(_FURTHEST, position))
    if isinstance(low, float) and isinstance(high, float):
        return Fraction(math.sinh(position))
    distance = Fraction(math.exp(position))
    if isinstance(low, Fraction) and isinstance(high, Fraction):
        return (low + high * distance) / (1 + distance)
    return low + distance if isinstance(low, Fraction) else Fraction(high) - 1 / distance


def _round_values(ends: Ends) -> list[Fraction]:
    inside = [value for value in _ROUND if ends[0] < value < ends[1]]
    whole = [Fraction(math.floor(ends[0]) + k) for k in (1, 2, 3)] if isinstance(ends[0], Fraction) else []
    return list(dict.fromkeys([*inside, *(value for value in whole if value < ends[1]), place(ends, 0)]))


def _coordinate(ends: Ends, earlier: Sequence[Fraction], draw: random.Random) -> Fraction:
    kind = draw.random()
    if kind < 0.35:
        # Beside a round number, or beside another coordinate: that is where two sides tend to meet.
        centre = draw.choice(earlier if earlier and kind < 0.12 else _round_values(ends)[:4])
        value = centre + Fraction(draw.choice((-1, 0, 1)), 2 ** draw.choice((3, 5, 7, 10, 14, 20, 40)))
        if ends[0] < value < ends[1]:
            return value
    return place(ends, draw.gauss(0, draw.choice((1, 1, 2, 2, 4, 8, 30, 200))))


def points(box: Box) -> Iterator[Values]:
    """Points strictly inside the box, the same in every run: round ones first, then without end."""
    spans = [span.inner() for span in box]
    if any(low >= high for low, high in spans):
        raise ArithmeticError("the box is too thin to sample")
    choices = max(2, round(24 ** (1 / max(1, len(box)))))
    yield from itertools.islice(itertools.product(*(_round_values(s)[:choices] for s in spans)), 32)
    draw = random.Random(0)
    while box:
        values: list[Fraction] = []
        for ends in spans:
            values.append(_coordinate(ends, values, draw))
        yield tuple(values)


@functools.lru_cache(maxsize=512)
def _probes(box: Box) -> list[list[arb]]:
    with precision(BITS):
        return [list(map(rational, values)) for values in itertools.islice(points(box), 40 + 30 * len(box))]


def sampled_signs(expr: Expr, box: Box) -> Iterator[int]:
    """The signs that a formula is certified to take at the first points of the box."""
    evaluate = evaluator(expr, tuple(span.variable for span in box))
    for probe in _probes(box):
        value = evaluate(probe)
        if value > 0 or value < 0 or value.is_zero():
            yield 1 if value > 0 else -1 if value < 0 else 0


def fixed_sign(expr: Expr, box: Box) -> int:
    """The sign of a smooth formula that is known never to vanish: a box is connected, so one point tells."""
    found = next(sampled_signs(expr, box), 0)
    if not found:
        raise ArithmeticError("no point shows the sign")
    return found
