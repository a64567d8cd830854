"""New laws from old: appendix B of Abernethy, Lee and Tewari."""

from typing import Any

from sympy import Expr, S, oo

from theory.certify.pieces import Piece, limit_at
from theory.exact.balls import exclusive
from theory.exact.conditions import at_most
from theory.exact.held_functions import substitute
from theory.exact.parameters import Parameter, exact, invalid, is_positive
from theory.exact.symbols import x
from theory.smoothing.laws.distribution import ClosedPeak, Distribution, as_law


class Mirrored(Distribution):
    """A law on [0, ∞) with a fair random sign."""

    call_name = "mirror"
    law: Distribution

    def __init__(self, law: Distribution) -> None:
        low = as_law(law).ends[0]
        if low == -oo or is_positive(low, or_zero=True) is False:
            raise invalid("law", law, "a law on [0, oo) to be mirrored")
        self._freeze(law=law)

    def demands(self) -> list[Any]:
        return [*super().demands(), at_most(0, self.law.ends[0])]

    def pieces(self) -> tuple[Piece, ...]:
        right = [Piece(low, high, survival / 2) for low, high, survival in self.law.pieces()]
        left = [Piece(-high, -low, 1 - substitute(survival, {x: -x})) for low, high, survival in reversed(right)]
        gap = [Piece(left[-1].high, right[0].low, S.Half)] if right[0].low != 0 else []
        return (*left, *gap, *right)

    def closed_hazard_sup(self) -> ClosedPeak | None:
        # The right half keeps the hazard f/S, and on the left it is the smaller f/(2 − S).
        return self.law.closed_hazard_sup()

    def closed_mean(self) -> Expr | None:
        return None if self.law.closed_mean() in (None, oo) else S.Zero

    def expected_max_at_most(self, N: Expr) -> Expr | None:
        closed = self.law.closed_expected_max(N)
        return self.law.expected_max_at_most(N) if closed is None else closed

    def hazard_conditions(self) -> tuple[Expr, ...]:
        return self.law.hazard_conditions()

    def mean_conditions(self) -> tuple[Expr, ...]:
        return self.law.mean_conditions()


class Conditioned(Distribution):
    """The excess Z − above, given that Z > above."""

    call_name = "condition"
    law: Distribution
    above: Expr

    def __init__(self, law: Distribution, above: Parameter = 1) -> None:
        self._freeze(law=as_law(law), above=exact(above, "above"))
        if not self._exceeds(law.ends[1]):
            raise invalid("above", above, f"below {law.ends[1]}, the top of the support")

    def _exceeds(self, end: Expr) -> bool:
        found = end == oo if end in (oo, -oo) else is_positive(end - self.above)
        if found is None and is_positive(self.above - end, or_zero=True) is not True:
            raise invalid("above", self.above, f"comparable with {end}")
        return bool(found)

    def pieces(self) -> tuple[Piece, ...]:
        kept = [piece for piece in self.law.pieces() if self._exceeds(piece.high)]
        low, _, first = kept[0]
        if self._exceeds(low) or self.above == self.law.ends[0]:
            mass = S.One
        else:  # at a joint the formula itself may be singular
            mass = limit_at(first, x, low, 1).exact if self.above == low and not self.free_symbols else None
            mass = substitute(first, {x: self.above}) if mass is None else mass
        return tuple(
            Piece(
                low - self.above if self._exceeds(low) else S.Zero,
                high - self.above,
                substitute(survival, {x: x + self.above}) / mass,
            )
            for low, high, survival in kept
        )


@exclusive
def mirror(law: Distribution) -> Distribution:
    """The law with a fair random sign. It must live on [0, ∞).

    The hazard's supremum stays as it was, and the expected maximum does not grow.
    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", Lemma B.1.
    """
    return Mirrored(law)


@exclusive
def condition(law: Distribution, above: Parameter = 1) -> Distribution:
    """The law of Z − above given Z > above, whose hazard at x is the old one at above + x.

    That removes a hazard that blows up below `above`.
    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", Lemma B.2.
    """
    return Conditioned(law, above)
