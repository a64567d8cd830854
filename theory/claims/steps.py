"""The computations that checks are made of."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import sympy
from flint import arb
from sympy import Expr, S

from theory.balls import Enclosure, enclose, ends, evaluator
from theory.certify.expansions import u
from theory.certify.inequalities.prover import prove
from theory.certify.tails import limit
from theory.claims.findings import DERIVATION, Claim, Step
from theory.enumeration import ball
from theory.parameters import Parameter
from theory.printing import number_text
from theory.special import substitute
from theory.value import Value

Number: TypeAlias = arb | Expr | Value | int

DIGITS = 6

alpha, beta, gamma, eta, a, b, p, y, z = sympy.symbols("alpha beta gamma eta a b p y z", positive=True)
"""Positive symbols, so that powers and logarithms of them combine."""


def value_at(expr: Expr, point: Mapping[Expr, arb | Parameter]) -> arb:
    """A formula's value in ball arithmetic. Given the numbers, sympy would take their signs in floating point."""
    return evaluator(expr, tuple(point))([v if isinstance(v, arb) else ball(v) for v in point.values()])


def _enclosure(number: Number) -> Enclosure:
    if isinstance(number, Value):
        return number.enclosure
    return ends(number) if isinstance(number, arb) else enclose(S(number))


def _comparison(confirmed: bool, method: str, words: str, sides: Sequence[Enclosure]) -> Step:
    is_finite = all(math.isfinite(end) for side in sides for end in side)
    if not is_finite:
        return Step(False, method, words.format("?", "?"))
    middles = [(side.lower + side.upper) / 2 for side in sides]
    text = words.format(*(number_text(middle, DIGITS, "nearest") for middle in middles))
    return Step(confirmed, method, text, tuple(map(float, middles)))


def exceeds(words: str, larger: Number, smaller: Number) -> Step:
    """One number is certainly above another. `words` has a {} for each."""
    sides = _enclosure(larger), _enclosure(smaller)
    return _comparison(sides[0].lower > sides[1].upper, "certified", words, sides)


def agrees(words: str, left: Number, right: Number) -> Step:
    """Two routes to a number give narrow enclosures that meet. That is an instance, so it decides nothing."""
    sides = _enclosure(left), _enclosure(right)
    meet = max(side.lower for side in sides) <= min(side.upper for side in sides)
    step = _comparison(meet and all(side.has_digits(DIGITS) for side in sides), "one instance", words, sides)
    return step._replace(role="beside")


def identity(words: str, left: Expr, right: Expr) -> Step:
    """Two formulas, or two matrices, are equal wherever they are defined."""
    difference = left - right
    entries = list(difference) if isinstance(difference, sympy.MatrixBase) else [S(difference)]
    return Step(all(map(_is_zero, entries)), "identity", words)


def _is_zero(expr: Expr) -> bool:
    """Whether the numerator's terms cancel once everything is multiplied out."""
    return bool(sympy.expand(sympy.numer(sympy.together(sympy.expand(expr)))) == 0)


def inequality(text: str, *where: str) -> Step:
    """The prover proves an inequality."""
    conditions = " for " + ", ".join(f"`{condition}`" for condition in where) if where else ""
    return Step(prove(text, where).outcome == "proved", "proved", f"`{text}`{conditions}")


def tends(words: str, expr: Expr, variable: Expr, value: Expr) -> Step:
    """A formula has this limit, which may be infinite, as its one variable grows."""
    found = limit(substitute(expr, {variable: u}))
    target = _enclosure(value)
    # Equal enclosures show equal numbers only if each is a single point.
    reached = found.exact == value or (target.lower == target.upper and found.interval.enclosure() == target)
    return Step(bool(reached), "certified limit", words)


def by(*claims: Claim) -> Step:
    """Other claims hold or, where they fail as printed, the steps of their corrections are confirmed."""

    def stands(claim: Claim) -> bool:
        found = claim.finding
        repair = [step.confirmed for step in found.steps if step.role == "beside"]
        return found.verdict == "holds" or (found.verdict == "fails" and bool(repair) and all(repair))

    names = [claim.id + " as corrected" * (claim.finding.verdict == "fails") for claim in claims]
    return Step(all(map(stands, claims)), "checked there", ", ".join(names))


def refuting(step: Step) -> Step:
    """A step that, if confirmed, contradicts the statement as printed."""
    return step._replace(role="counterexample")


def derived(step: Step) -> Step:
    """A computation on a bound whose derivation no machine checked."""
    return step._replace(method=DERIVATION)


def counterexample(words: str, larger: Number, smaller: Number) -> Step:
    """The statement as printed needs `larger` to be at most `smaller`."""
    return refuting(exceeds(words, larger, smaller))


def beside(*steps: Step) -> Iterator[Step]:
    """Steps about the corrected or sharper statement."""
    return (step._replace(role="beside") for step in steps)
