"""Prove a statement patch by patch: first that it is defined, then that it holds."""

from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr, S, log, pi

from theory.exact.boxes import Span, fresh_variable
from theory.exact.formula import SIGNS, Requirement
from theory.exact.printing import to_text
from theory.exact.switches import Rounding
from theory.prover.goals import Goal, ProofLine, substitute
from theory.prover.patches import Patch
from theory.prover.regions import Region, signed, smooth, without_switches
from theory.prover.samples import is_plausible
from theory.prover.search import Search
from theory.prover.statement import Relation

MULTIPLIER_MOVES = 40


class UnprovedError(ArithmeticError):
    """The proof stopped. The message says where."""


def _estimate(call: Expr, slack: Expr) -> Expr:
    """A formula that equals a call for some slack in [0, 1): by definition, or by Stirling's series."""
    z = call.args[0]
    if isinstance(call, Rounding):
        return z + call.direction * slack
    if isinstance(call, sympy.harmonic):
        z += 1
        return S.EulerGamma + log(z) - 1 / (2 * z) - 1 / (12 * z**2) + slack / (120 * z**4)
    return sympy.sqrt(2 * pi) * sympy.exp((z - S.Half) * log(z) - z + 1 / (12 * z) - slack / (360 * z**3))


def _elementary(expr: Expr, patch: Patch) -> Iterator[tuple[Patch, Expr]]:
    """The formula with floor, ceiling, harmonic and gamma replaced by estimates in new variables."""
    kinds = Rounding | sympy.harmonic | sympy.gamma
    call = next((n for n in sympy.postorder_traversal(expr) if isinstance(n, kinds) and n.free_symbols), None)
    if call is None:
        yield patch, expr
        return
    slack = fresh_variable(sympy.Symbol("slack"), patch.box)
    yield from _elementary(
        substitute(expr, {call: _estimate(call, slack)}),
        patch._replace(box=(*patch.box, Span(slack, S.Zero, S.One))),
    )
    if isinstance(call, Rounding):
        yield from _elementary(substitute(expr, {call: _estimate(call, S.Zero)}), patch)


class Cases:
    """Proves claims on the parts of a region. Its methods raise ArithmeticError where they fail."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.shown: set[Goal] = set()

    def _pieces(self, expr: Expr, patch: Patch) -> Iterator[tuple[Patch, Expr]]:
        for wider, estimate in _elementary(patch.pull(expr), patch):
            yield from smooth(estimate, wider, self.search.sign_of, may_overlap=True)

    def _from_conditions(self, goal: Goal, piece: Patch, unsolved: Sequence[Relation]) -> ProofLine | None:
        """The goal from formula ≥ multiplier × condition, for a condition that the patch does not reflect."""
        for condition in unsolved:
            try:
                ((patch, given),) = self._pieces(condition.expr, piece)
            except (ArithmeticError, ValueError):
                continue
            if patch != piece or condition.signs == SIGNS["nonzero"]:
                continue
            shared = [(goal.expr.coeff(t), c) for t, c in given.as_coefficients_dict().items() if t != 1]
            ratios = [a / b for a, b in shared if a.is_Rational and a != 0]
            for ratio in dict.fromkeys([*ratios, S.One, S.Half, S(2)]):
                rest = Goal.of(goal.expr - ratio * given, piece.box, goal.strict and 0 in condition.signs)
                if (ratio > 0 or 1 not in condition.signs) and self.search.holds(rest, MULTIPLIER_MOVES):
                    text = f"Subtract {ratio} times the condition {condition.text}."
                    return ProofLine(text, [self.search.explain(rest, self.shown)])
        return None

    def _positive(self, expr: Expr, part: Region, strict: bool) -> Iterator[ProofLine]:
        pieces = [(p, Goal.of(branch, p.box, strict)) for p, branch in self._pieces(expr, part.patch)]
        doubtful = [pair for pair in pieces if not is_plausible(pair[1])]
        for piece, goal in pieces if part.unsolved else doubtful + pieces:
            step = self._from_conditions(goal, piece, part.unsolved)
            if step is None and not self.search.holds(goal):
                raise UnprovedError(f"no proof was found of {goal}")
            step = step or self.search.explain(goal, self.shown)
            is_moved = piece.values and str(piece) != ", ".join(map(str, goal.box))
            yield ProofLine(f"Case {piece}:", [step]) if is_moved else step

    def _require(self, need: Requirement, part: Region) -> None:
        sign_of = self.search.sign_of
        for patch, applies in without_switches(part.patch.pull(need.guard), part.patch, sign_of):
            if applies == 0:
                continue
            if need.need != "nonzero" and need.exponent is None:
                list(Cases(self.search)._positive(need.expr, Region(patch, part.unsolved), need.need == "positive"))
                continue
            for piece, branch in self._pieces(need.expr, patch):
                for place, sign in signed(branch, piece, sign_of):
                    if sign == 0 and need.exponent is not None:
                        list(Cases(self.search)._positive(need.exponent, Region(place, part.unsolved), True))
                    elif sign not in SIGNS[need.need]:
                        raise UnprovedError

    def prove(self, claim: Relation, parts: Sequence[Region]) -> list[ProofLine]:
        """The steps that show a claim to be defined and true on some parts."""
        for part in parts:
            for need in dict.fromkeys(claim.requirements):
                try:
                    self._require(need, part)
                except ArithmeticError:
                    raise UnprovedError(
                        f"the statement is defined only where {to_text(need.expr)} is {need.need}, "
                        f"and that was not shown for {part.patch}"
                    ) from None
        return [step for part in parts for step in self._positive(claim.expr, part, 0 not in claim.signs)]
