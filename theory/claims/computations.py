"""The computations that checks are made of."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import sympy
from flint import arb
from sympy import Expr, S

from theory.certify.expansions import u
from theory.certify.tails import limit
from theory.claims.enumeration import ball
from theory.claims.findings import DERIVATION, Claim, Computation
from theory.exact.balls import Enclosure, enclose, ends, evaluator
from theory.exact.held_functions import substitute
from theory.exact.parameters import Parameter
from theory.exact.printing import number_text
from theory.exact.value import Value
from theory.prover.deciding import prove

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


def _comparison(confirmed: bool, method: str, words: str, sides: Sequence[Enclosure]) -> Computation:
    is_finite = all(math.isfinite(end) for side in sides for end in side)
    if not is_finite:
        return Computation(False, method, words.format("?", "?"))
    middles = [(side.lower + side.upper) / 2 for side in sides]
    text = words.format(*(number_text(middle, DIGITS, "nearest") for middle in middles))
    return Computation(confirmed, method, text, tuple(map(float, middles)))


def exceeds(words: str, larger: Number, smaller: Number) -> Computation:
    """One number is certainly above another. `words` has a {} for each."""
    sides = _enclosure(larger), _enclosure(smaller)
    return _comparison(sides[0].lower > sides[1].upper, "certified", words, sides)


def agrees(words: str, left: Number, right: Number) -> Computation:
    """Two routes to a number give narrow enclosures that meet. That is an instance, so it decides nothing."""
    sides = _enclosure(left), _enclosure(right)
    meet = max(side.lower for side in sides) <= min(side.upper for side in sides)
    step = _comparison(meet and all(side.has_digits(DIGITS) for side in sides), "one instance", words, sides)
    return step._replace(role="beside")


def identity(words: str, left: Expr, right: Expr) -> Computation:
    """Two formulas, or two matrices, are equal wherever they are defined."""
    difference = left - right
    entries = list(difference) if isinstance(difference, sympy.MatrixBase) else [S(difference)]
    return Computation(all(map(_is_zero, entries)), "identity", words)


def _is_zero(expr: Expr) -> bool:
    """Whether the numerator's terms cancel once everything is multiplied out."""
    return bool(sympy.expand(sympy.numer(sympy.together(sympy.expand(expr)))) == 0)


def inequality(text: str, *where: str) -> Computation:
    """The prover proves an inequality."""
    conditions = " for " + ", ".join(f"`{condition}`" for condition in where) if where else ""
    return Computation(prove(text, where).outcome == "proved", "proved", f"`{text}`{conditions}")


def tends(words: str, expr: Expr, variable: Expr, value: Expr) -> Computation:
    """A formula has this limit, which may be infinite, as its one variable grows."""
    found = limit(substitute(expr, {variable: u}))
    target = _enclosure(value)
    # Equal enclosures show equal numbers only if each is a single point.
    reached = found.exact == value or (target.lower == target.upper and found.interval.enclosure() == target)
    return Computation(bool(reached), "certified limit", words)


def by(*claims: Claim) -> Computation:
    """Other claims hold or, where they fail as printed, the steps of their corrections are confirmed."""

    def stands(claim: Claim) -> bool:
        found = claim.finding
        repair = [step.confirmed for step in found.steps if step.role == "beside"]
        return found.verdict == "holds" or (found.verdict == "fails" and bool(repair) and all(repair))

    names = [f"{claim.id} as corrected" if claim.finding.verdict == "fails" else claim.id for claim in claims]
    return Computation(all(map(stands, claims)), "checked there", ", ".join(names))


def refuting(step: Computation) -> Computation:
    """A step that, if confirmed, contradicts the statement as printed."""
    return step._replace(role="counterexample")


def derived(step: Computation) -> Computation:
    """A computation on a bound whose derivation no machine checked."""
    return step._replace(method=DERIVATION)


def counterexample(words: str, larger: Number, smaller: Number) -> Computation:
    """The statement as printed needs `larger` to be at most `smaller`."""
    return refuting(exceeds(words, larger, smaller))


def beside(*steps: Computation) -> Iterator[Computation]:
    """Steps about the corrected or sharper statement."""
    return (step._replace(role="beside") for step in steps)
