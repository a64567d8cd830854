"""The supremum of a piecewise smooth function over intervals that may be unbounded."""

import heapq
import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy
from flint import arb
from sympy import Expr

from theory.certify.intervals import INFINITY, Interval, range_of
from theory.certify.rays import Budget, Ray, Stretch, first_stretches, size_of, y
from theory.certify.summits import summit
from theory.certify.tails import leading_term, limit, range_beyond
from theory.certify.taylor import TaylorForm
from theory.exact.balls import MOST_BITS, Enclosure, End, enclose, precision, rational
from theory.second_opinion.constants import Spot

ORDER = 8
WORK = 300_000
WORK_ON_ATTAINMENT = 20_000


class Peak(NamedTuple):
    """An enclosure of a supremum, whether it is attained (None if undecided), and where.

    A finite end of an interval counts as a point of it, if the function has a limit there.
    `at` is an end, or a local maximum with certified digits,
    at which the function or its limit lies in the enclosure. `best` is the point that gave the lower end.
    """

    ends: Enclosure
    attained: bool | None
    at: Expr | None
    best: Spot | None = None


class Profile(NamedTuple):
    """A function of y that is defined and continuous on a ray.

    If it is a hazard rate f/S, `decay` may give −f′/f. By l'Hôpital's argument the rate on a box is at most the
    larger of `decay` there and its own value at the right end, which stays sharp where f and S both plunge.
    """

    ray: Ray
    function: Expr
    decay: Expr | None = None


class _Candidate(NamedTuple):
    """The supremum is at least `value`, as the function's value or limit at y = place shows."""

    value: arb
    ray: Ray
    function: Expr
    place: End


def value_at(function: Expr, place: Fraction, bits: int) -> tuple[Interval, int]:
    """A function of y at a point, and the precision at which cancellation left it enough digits."""
    wanted = arb(2) ** -(bits // 2)
    while True:
        with precision(bits):
            value = range_of(function, {y: Interval(rational(place))})
            if value.width <= abs(value).low * wanted or bits * 4 > MOST_BITS:
                return value, bits
        bits *= 2


def _full_period(function: Expr) -> End:
    """A y by which the function has taken all of its values: finite if it is periodic."""
    waves = [wave for wave in function.atoms(sympy.sin, sympy.cos) if wave.has(y)]
    speeds = [wave.args[0].diff(y) for wave in waves]
    if function.xreplace(dict.fromkeys(waves, sympy.Dummy())).has(y) or not all(k.is_Rational for k in speeds):
        return math.inf
    return Fraction(7 * math.lcm(*(k.q for k in speeds)))


class _Search:
    """Best-first branch and bound. The heap holds boxes and ends, each with an upper bound."""

    def __init__(self, parts: Sequence[Profile], digits: int) -> None:
        self.bits, self.tolerance = 8 * digits + 96, arb(10) ** -digits / 2
        self.parts, self.budget = parts, Budget(WORK)
        self.heap: list[tuple[arb, int, Ray, Expr, Stretch]] = []
        self.order = itertools.count()
        self.sizes = {function: size_of(function) for _, function, _ in parts}
        self.decays = {ray: decay for ray, _, decay in parts}
        self.periods = {function: _full_period(function) for _, function, _ in parts}
        self.best = _Candidate(-INFINITY, *parts[0][:2], Fraction(1))
        self.open_ends: list[Interval] = []
        stretches = [(ray, function, end) for ray, function, _ in parts for end in first_stretches(ray)]
        for ray, function, end in stretches:
            reached, exactly, _ = limit(end.as_tail(function)[0])
            if end.low == 0 or self.periods[function] == math.inf:
                self.offer(_Candidate(reached.low, ray, function, end.low and math.inf))
                if end.low != 0 or exactly is None or not reached.is_bounded:
                    self.open_ends.append(reached)
        for ray, function, end in stretches:
            self.push(ray, function, end, INFINITY)

    def offer(self, candidate: _Candidate) -> None:
        if candidate.value > self.best.value:
            self.best = candidate

    def push(self, ray: Ray, function: Expr, stretch: Stretch, ceiling: arb) -> None:
        if stretch.low >= self.periods[function]:
            return
        self.budget.spend(self.sizes[function], stretch.is_end, stretch.size_bits)
        value, bits = value_at(function, stretch.cut, self.bits)
        self.offer(_Candidate(value.low, ray, function, stretch.cut))
        with precision(bits + stretch.size_bits):
            if stretch.is_end:
                top = range_beyond(*stretch.as_tail(function)).high
            else:
                top = self.top_of_box(ray, function, stretch)
            heapq.heappush(self.heap, (-min(top, ceiling), -next(self.order), ray, function, stretch))

    def top_of_box(self, ray: Ray, function: Expr, box: Stretch) -> arb:
        """The cheapest bound that is under the best value so far, or else the least of them."""
        form = TaylorForm(function, y, box.low, Fraction(box.high), ORDER)
        top = form.plain_range.high
        if top >= self.best.value:
            top = form.range().high
        if top >= self.best.value and self.decays[ray] is not None:
            decay = TaylorForm(self.decays[ray], y, box.low, Fraction(box.high), ORDER).range()
            if decay.high < top:
                right_end = Fraction(box.high) if ray.runs_right else box.low
                top = min(top, max(decay.high, value_at(function, right_end, self.bits)[0].high))
        return top

    @property
    def top(self) -> arb:
        return Interval(-self.heap[0][0]).high

    def refine(self) -> bool:
        """Split the stretch with the highest bound, if there is work left."""
        if self.budget.is_spent or self.heap[0][-1].is_exhausted:
            return False
        ceiling = self.top
        _, _, ray, function, stretch = heapq.heappop(self.heap)
        for half in stretch.halves():
            self.push(ray, function, half, ceiling)
        return True

    def is_narrow(self) -> bool:
        return bool(self.top - self.best.value <= abs(self.best.value) * self.tolerance)

    def stays_below_limit(self) -> bool:
        """Whether the function is everywhere strictly under the limit that it has at its best end."""
        reached = limit(Stretch(Fraction(1), math.inf).as_tail(self.best.function)[0]).exact
        self.budget = Budget(WORK_ON_ATTAINMENT)
        while reached is not None and self.heap and self.top >= self.best.value:
            _, _, _, function, stretch = self.heap[0]
            gap = leading_term(*stretch.as_tail(reached - function)) if stretch.high == math.inf else None
            if gap and gap[0].sign > 0:
                heapq.heappop(self.heap)
            elif not self.refine():
                return False
        return reached is not None and self.best.place == math.inf

    def spot(self) -> Spot | None:
        """The best point for the second opinion; for a limit, a point that has all but reached it."""
        value, ray, function, place = self.best
        if place in (0, math.inf):
            place = Fraction(2) ** (40 if place else -40)
            if not value_at(function, place, self.bits)[0].low > value * (1 - 1e-7):
                return None
        if not 1e-100 < place < 1e100:
            return None
        # Next to nothing beside the distance from an end, and beside any spike that a search could resolve.
        step = Fraction(enclose(ray.step).size * min(place, 1) / 2**100)
        return Spot(Fraction(enclose(ray.point(place), 200).lower), step)

    def location(self) -> Expr | None:
        """The peak that the best point climbs to. The value alone fixes few of its digits, or none."""
        value, ray, function, place = self.best
        if place == math.inf or not function.has(y) or value == INFINITY:
            return ray.point(place if function.has(y) else Fraction(0))
        # Two rays may meet at an end, and the function may rise along either.
        meeting = [part[:2] for part in self.parts if part.ray.origin == ray.origin and self.reaches(part, value)]
        starts = meeting if place == 0 else [(ray, function)]
        for side, formula in starts:
            if (found := summit(formula, Fraction(place), 2 * side.length)) != (0, 0):
                return self.peak_at(side, formula, found)
        return ray.origin if meeting else None

    @staticmethod
    def reaches(part: Profile, value: arb) -> bool:
        """Whether a part may be this high at its origin."""
        return bool(limit(Stretch(Fraction(0), Fraction(1)).as_tail(part.function)[0]).interval.high >= value)

    def peak_at(self, ray: Ray, function: Expr, found: Enclosure | None) -> Expr | None:
        value = self.best.value
        if found is None:
            return None
        # A lower peak nearby would do as well for the climb, but not for the supremum.
        if value_at(function, Fraction(found.lower), self.bits)[0].high < value - abs(value) * self.tolerance:
            return None
        return _fixed_digits(*(enclose(ray.point(end)) for end in found))


def _fixed_digits(*points: Enclosure) -> Expr | None:
    """A decimal with the digits that these points share."""
    ends = Enclosure(min(point.lower for point in points), max(point.upper for point in points))
    if ends.lower <= 0 <= ends.upper:
        return sympy.S.Zero if ends.size < 1e-20 else None
    digits = next((shown for shown in range(15, 0, -1) if ends.has_digits(shown + 1)), None)
    return None if digits is None else sympy.Float(sympy.Rational((ends.lower + ends.upper) / 2), digits)


def supremum(parts: Sequence[Profile], digits: int) -> Peak:
    """The supremum over all of the parts."""
    with precision(8 * digits + 96):
        search = _Search(parts, digits)
        if search.best.value == INFINITY:
            return Peak(Enclosure(math.inf, math.inf), False, search.location())
        while not search.is_narrow() and search.refine():
            pass
        ends = Interval(search.best.value, search.top).enclosure()
        if not search.is_narrow():
            return Peak(ends, None, None)
        at, best = search.location(), search.spot()
        # Away from its open ends the function is continuous on a compact set.
        if all(reached.high < search.best.value for reached in search.open_ends):
            return Peak(ends, True, at, best)
        return Peak(ends, False if search.best.place == math.inf and search.stays_below_limit() else None, at, best)
