"""Decide an inequality: look for a counterexample, then for a proof, then harder for a counterexample."""

import contextlib
import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from sympy import Expr

from theory.certify.rays import Budget
from theory.exact.balls import enclose, exclusive, precision
from theory.exact.boxes import BITS, Point, Span
from theory.exact.deadline import LATE, in_time
from theory.exact.formula import SIGNS
from theory.exact.printing import number_text
from theory.prover.cases import Cases
from theory.prover.goals import OutOfWorkError, ProofLine
from theory.prover.patches import Patch
from theory.prover.regions import Region, parts_of
from theory.prover.search import Search
from theory.prover.statement import Relation, Statement, read_statement
from theory.prover.verdict import Outcome, Verdict
from theory.prover.witnesses import Explorer, holds_at, sign_at
from theory.second_opinion import OUR_FAULT

FIRST_PROOF_WORK = 20_000
PROOF_WORK = 160_000
SAMPLING_WORK = 150_000
THOROUGH = 8
MOST_INTEGER_SPLITS = 40
LEAST_SPOT_CHECKS = 30
WORK_PER_SPOT_CHECK = 15
MOST_SPOT_CHECKS = 1000

_Decision = tuple[Outcome, list[ProofLine], dict[str, Fraction] | None]


class _RefutedError(Exception):
    def __init__(self, claim: Relation, point: Point) -> None:
        self.claim, self.point = claim, point


def _explorers(statement: Statement, parts: Sequence[Region], work: int) -> Iterator[Explorer]:
    budget = Budget(work)
    for part in parts:
        yield Explorer(statement, part, budget)


def _counterexample(statement: Statement, parts: Sequence[Region], effort: int) -> tuple[Relation, Point] | None:
    with contextlib.suppress(OutOfWorkError):
        # Edges and corners are cheap to search, and give the plainest witnesses.
        for explorer in _explorers(statement, parts[::-1] if effort == 1 else parts, SAMPLING_WORK * effort):
            for claim in statement.claims:
                with contextlib.suppress(ArithmeticError, ValueError):
                    if (point := explorer.counterexample(claim, effort)) is not None:
                        return claim, point
    return None


def _refute(statement: Statement, parts: Sequence[Region], effort: int) -> None:
    if found := _counterexample(statement, parts, effort):
        raise _RefutedError(*found)


def _refute_at_edges(statement: Statement) -> None:
    """The second opinion's points lie exactly on switches, which sampling in balls cannot tell from their sides."""
    if (found := statement.trial.failure(MOST_SPOT_CHECKS // 4)) is not None:
        point = {variable: found[variable.name] for variable in statement.variables}
        if all(holds_at(condition, point) for condition in statement.conditions):
            for claim in statement.claims:
                if holds_at(claim, point) is False:
                    raise _RefutedError(claim, point)


def _disagreement(words: str, point: Mapping[str, Fraction]) -> tuple[Outcome, list[ProofLine]]:
    place = ", ".join(f"{name} = {value}" for name, value in point.items())
    return "undecided", [ProofLine(f"{OUR_FAULT}."), ProofLine(f"{words}: {place or 'as it stands'}.")]


def _example(statement: Statement, parts: Sequence[Region]) -> Point | None:
    with contextlib.suppress(OutOfWorkError):
        for explorer in _explorers(statement, parts[::-1], SAMPLING_WORK):
            with contextlib.suppress(ArithmeticError, ValueError):
                if (point := explorer.example()) is not None:
                    return point
    return None


class _Attempt:
    def __init__(self, statement: Statement) -> None:
        self.statement, self.search = statement, Search(Budget(2 * FIRST_PROOF_WORK))
        self.splits_left, self.spent = MOST_INTEGER_SPLITS, 0

    def parts(self, statement: Statement) -> list[Region]:
        return parts_of(statement.variables, statement.conditions, statement.integers, self.search.sign_of)

    def over_the_reals(self, statement: Statement, parts: Sequence[Region]) -> list[ProofLine]:
        cases, steps = Cases(self.search), []
        for claim in statement.claims:
            proof = cases.prove(claim, parts)
            steps += [ProofLine(f"For {claim.text}:", proof)] if len(statement.claims) > 1 else proof
        return steps

    def split_point(self, statement: Statement, parts: Sequence[Region]) -> tuple[Expr, int] | None:
        """An integer variable, and where to split it: at a real counterexample, or else at an edge."""
        relaxed = _counterexample(dataclasses.replace(statement, integers=()), parts, 1)
        point = relaxed[1] if relaxed else _example(statement, parts)
        free = [n for n in statement.integers if any(part.patch.pull(n).free_symbols for part in parts)]
        if point is None or not free:
            return None
        variable = min(free, key=lambda n: (point[n].denominator == 1, abs(point[n])))
        return variable, math.floor(point[variable])

    def proof(self, statement: Statement, parts: Sequence[Region]) -> list[ProofLine]:
        """A proof over the reals, or one that takes some values of the integer variables singly."""
        _refute(statement, parts, 1)
        try:
            return self.over_the_reals(statement, parts)
        except ArithmeticError:
            self.splits_left -= 1
            split = self.split_point(statement, parts) if statement.integers and self.splits_left else None
            if split is None:
                self.splits_left = 1
                raise
        n, k = split
        steps = []
        for text, expr, need in (
            (f"{n} = {k}", n - k, "zero"),
            (f"{n} <= {k - 1}", k - 1 - n, "nonnegative"),
            (f"{n} >= {k + 1}", n - k - 1, "nonnegative"),
        ):
            case = dataclasses.replace(statement, conditions=(Relation(expr, SIGNS[need]), *statement.conditions))
            if case_parts := self.parts(case):
                steps.append(ProofLine(f"For {text}:", self.proof(case, case_parts)))
        return steps

    def proof_within(self, work: int, parts: Sequence[Region]) -> list[ProofLine] | Exception:
        """A proof of the whole statement, or why there is none."""
        self.search.budget.left, self.splits_left = work, MOST_INTEGER_SPLITS
        try:
            return self.proof(self.statement, parts)
        except (OutOfWorkError, ArithmeticError, ValueError) as error:
            return error
        finally:
            self.spent += work - self.search.budget.left

    def decide(self) -> tuple[Outcome, list[ProofLine]]:
        """Raises _RefutedError on finding a counterexample."""
        statement = self.statement
        try:
            parts = self.parts(statement)
        except OutOfWorkError:
            parts = [Region(Patch(tuple(map(Span, statement.variables))), statement.conditions)]
        if not parts:
            if (point := statement.trial.failure(LEAST_SPOT_CHECKS, or_any_point=True)) is not None:
                return _disagreement("No values seemed to satisfy the conditions, but these do", point)
            raise ValueError(f"no values satisfy the conditions {', '.join(statement.where)}")
        # A short search finds most proofs. Before a long one, it pays to look harder for a counterexample.
        steps = self.proof_within(FIRST_PROOF_WORK, parts)
        if isinstance(steps, Exception):
            _refute_at_edges(statement)
            _refute(statement, parts, THOROUGH)
        if isinstance(steps, OutOfWorkError):
            steps = self.proof_within(PROOF_WORK, parts)
        if isinstance(steps, Exception):
            cause = "its budget of work was spent" if isinstance(steps, OutOfWorkError) else str(steps)
            return "undecided", [ProofLine(f"The proof stopped: {cause}."), ProofLine("No counterexample was found.")]
        # The patches are larger than the region where a variable is whole, or a base may be zero.
        has_powers = any(need.exponent is not None for c in statement.conditions for need in c.requirements)
        is_inhabited = not (statement.integers or has_powers) and any(not part.unsolved for part in parts)
        if not is_inhabited and _example(statement, parts) is None:
            return "undecided", [ProofLine("No values were found that satisfy the conditions: they may contradict.")]
        tries = min(LEAST_SPOT_CHECKS + self.spent // WORK_PER_SPOT_CHECK, MOST_SPOT_CHECKS)
        if (point := statement.trial.failure(tries)) is not None:
            return _disagreement("A proof was found, but the statement seems to fail here", point)
        opening = "Move everything to one side; it is defined wherever the conditions hold."
        return "proved", [ProofLine(opening), *steps]


def _refutation(claim: Relation, point: Point) -> list[ProofLine]:
    """The point, and the two sides there with enough digits to tell them apart."""
    place = ", ".join(f"{variable} = {value}" for variable, value in point.items())
    steps = [ProofLine(f"Take {place}, where every condition holds.")] if point else []
    if sign_at(claim.expr, point) == 0:
        return [*steps, ProofLine(f"The two sides of {claim.text} are exactly equal.")]
    for digits in (6, 12, 24, 48):
        ends = [enclose(side, digits + 3, point) for side in claim.sides]
        left, right = (number_text(end.lower, digits, "nearest") for end in ends)
        if left != right and all(end.has_digits(digits) for end in ends):
            return [
                *steps,
                ProofLine(f"In {claim.text} the left side is about {left} and the right side {right}."),
            ]
    return [*steps, ProofLine(f"Ball arithmetic shows that {claim.text} fails.")]


def _decide(statement: Statement) -> _Decision:
    with precision(BITS):
        try:
            return *_Attempt(statement).decide(), None
        except _RefutedError as found:
            witness = {variable.name: value for variable, value in found.point.items()}
            if statement.trial.rejects(witness):
                return *_disagreement("A counterexample was found, but it seems to be none", witness), None
            return "refuted", _refutation(found.claim, found.point), witness


@exclusive
def prove(inequality: str | Expr, where: str | Expr | Sequence[str | Expr] | None = None) -> Verdict:
    """Prove or refute an inequality for all real values of its variables that satisfy the conditions.

    The inequality is text, such as "1 + x <= exp(x)" or a chain, or a sympy relation. A condition is a
    comparison, a chain of them, or a declaration such as "n integer". The outcome is "proved" only if the
    inequality is defined and true wherever the conditions hold, and some values satisfy them.

    >>> prove("exp(x/(1+l)) <= 1+x", where=["l > 0", "0 <= x <= 2*l"]).outcome
    'proved'
    """
    read: list[Statement] = []

    def read_and_decide() -> _Decision:
        read.append(read_statement(inequality, where))
        return _decide(read[0])

    late: _Decision = "undecided", [ProofLine(f"The proof stopped: {LATE}.")], None
    outcome, steps, witness = in_time(read_and_decide, late)
    if not read:
        raise ValueError(f"the statement could not be read: {LATE}")
    lines = tuple(line for step in steps for line in step.lines())
    return Verdict(read[0].inequality, read[0].where, outcome, lines, witness)
