"""Regularisers Σ ψ(p_i): a user's own from its formula, and the named ones."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sympy
from sympy import Expr, S, log, oo

from theory.certify.pieces import Piece, check_continuity, limit_at, place
from theory.certify.rays import rays
from theory.certify.signs import is_positive_on
from theory.exact.conditions import below, is_evident
from theory.exact.deadline import timed
from theory.exact.formula import Formula
from theory.exact.frozen import Frozen, argument_text
from theory.exact.held_functions import substitute
from theory.exact.parameters import Parameter, as_typed, function_of, invalid, positive, proportion
from theory.exact.switches import Switch
from theory.exact.symbols import N, T, p
from theory.smoothing.cutting import smooth_pieces

ALPHA = sympy.Dummy("alpha", positive=True)
TSALLIS = (p - p**ALPHA) / (1 - ALPHA)
"""One arm's share of the negative Tsallis entropy (1 − Σ p^α)/(1 − α)."""


def as_alpha_tends_to_one(expr: Expr) -> Expr:
    """The limit α → 1 of a fraction, by l'Hôpital's rule where it is 0/0."""
    top, bottom = sympy.fraction(sympy.together(expr))
    if top.subs(ALPHA, 1).expand() == 0 and bottom.subs(ALPHA, 1) == 0:
        top, bottom = top.diff(ALPHA), bottom.diff(ALPHA)
    return (top / bottom).subs(ALPHA, 1)


def _derivative(pieces: tuple[Piece, ...]) -> tuple[Piece, ...]:
    return tuple(Piece(low, high, expr.diff(p)) for low, high, expr in pieces)


@functools.lru_cache(maxsize=256)
def _proved_pieces(formula: Formula) -> tuple[Piece, ...]:
    # Where a root's argument touches zero there may be a kink, which the second derivative does not show.
    needs = tuple(replace(n, need="positive") if n.need == "nonnegative" else n for n in formula.requirements)
    pieces = smooth_pieces(Formula(formula.expr, needs), p, S.Zero, S.One, "the regulariser")
    check_continuity(pieces, p, "the regulariser")
    check_continuity(_derivative(pieces), p, "the regulariser's slope")
    for low, high, curvature in _derivative(_derivative(pieces)):
        found = is_positive_on(curvature, p, rays(low, high), strict=True)
        if not found.holds:
            verb = "is not" if found.holds is False else "could not be shown to be"
            raise ValueError(f"the regulariser {verb} strictly convex: look near p = {place(found.at)}")
    return pieces


class Regularizer(Frozen):
    """The sum over the arms of one function of p, which is proved strictly convex on (0, 1).

    The formula may mention N and T, and is then proved convex once they have numbers.
    Regularisers add, and take positive weights: `Tsallis("1/2") + 2*LogBarrier()`.
    """

    formula: Expr

    @timed()
    def __init__(self, formula: Parameter) -> None:
        typed = function_of(p, formula, "formula", (N, T))
        self._freeze(formula=typed.expr)
        if not self.free_symbols:
            self.__dict__.update(pieces=_proved_pieces(typed), typed=as_typed(formula))

    @functools.cached_property
    def typed(self) -> str:
        """ψ as text, for the second opinion."""
        return as_typed(self.formula)

    @functools.cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """ψ on (0, 1), in smooth pieces."""
        if type(self) is Regularizer and self.free_symbols:
            raise ValueError(f"{self} needs numbers for {' and '.join(sorted(map(str, self.free_symbols)))} here")
        if any(switch.has(p) for switch in self.formula.atoms(Switch, sympy.Abs)):
            return _proved_pieces(function_of(p, self.formula, "formula"))
        return (Piece(S.Zero, S.One, self.formula),)

    @property
    def slopes(self) -> tuple[Piece, ...]:
        """ψ′, piece by piece."""
        return _derivative(self.pieces)

    @functools.cached_property
    def curvatures(self) -> tuple[Piece, ...]:
        """ψ″, piece by piece."""
        return _derivative(self.slopes)

    @functools.cached_property
    def power_law(self) -> tuple[Expr, Expr] | None:
        """(c, k) if ψ″ = c·p^(−k), as for every named regulariser."""
        coefficient, exponent = self.curvatures[0].expr.as_coeff_exponent(p)
        return (coefficient, -exponent) if len(self.pieces) == 1 and not (coefficient + exponent).has(p) else None

    def at_end(self, end: int) -> Expr | None:
        """The limit of ψ at p = 0 or p = 1, if it is found."""
        return limit_at(self.pieces[-end].expr, p, S(end), 1 - 2 * end).exact

    def subs(self, values: Mapping[Expr, Expr]) -> Any:
        # A typed formula may mention only N and T, so under other names they go into weights.
        renames = any(symbol in self.free_symbols and S(v).free_symbols - {N, T} for symbol, v in values.items())
        return Frozen.subs(self.as_sum() if renames else self, values)

    def as_sum(self) -> "Regularizer":
        """A typed formula with symbols as a weighted sum of convex terms, whose constants are known in symbols."""
        if type(self) is not Regularizer or not self.free_symbols:
            return self
        by_weight: dict[Expr, Expr] = {}
        for term in sympy.Add.make_args(self.formula):
            rest, weight = term.as_independent(N, T, as_Add=False)
            weight, rest = (-weight, -rest) if is_evident(below(weight, 0)) else (weight, rest)
            by_weight[weight] = by_weight.get(weight, S.Zero) + rest
        return WeightedSum(tuple((weight, Regularizer(rest)) for weight, rest in by_weight.items()))

    @property
    def terms(self) -> "_Terms":
        """The regularisers that it is the sum of, with their weights."""
        return ((S.One, self),)

    def __add__(self, other: "Regularizer") -> "Regularizer":
        return _sum_of(as_regularizer(self).terms + as_regularizer(other).terms)

    def __rmul__(self, weight: Parameter) -> "Regularizer":
        factor = positive(weight, "weight")
        return _sum_of(tuple((factor * inner, term) for inner, term in as_regularizer(self).terms))


_Terms = tuple[tuple[Expr, Regularizer], ...]


class WeightedSum(Regularizer):
    """A sum that still has symbols. It is strictly convex since its terms are, and becomes one formula at numbers."""

    def __init__(self, terms: _Terms) -> None:
        self._freeze(terms=tuple((positive(weight, "weight"), term) for weight, term in terms))

    @property
    def terms(self) -> _Terms:
        return tuple(self.arguments["terms"])

    @functools.cached_property
    def formula(self) -> Expr:
        return sympy.Add(*(weight * term.formula for weight, term in self.terms))

    @functools.cached_property
    def pieces(self) -> tuple[Piece, ...]:
        if any(len(term.pieces) > 1 for _, term in self.terms):
            raise ValueError(f"{self} has a term in pieces, so its symbols need numbers")
        return (Piece(S.Zero, S.One, sympy.Add(*(weight * term.pieces[0].expr for weight, term in self.terms))),)

    @functools.cached_property
    def curvatures(self) -> tuple[Piece, ...]:
        total = sympy.Add(*(weight * term.curvatures[0].expr for weight, term in self.terms))
        return (self.pieces[0]._replace(expr=total),)

    def at_end(self, end: int) -> Expr | None:
        ends = [(weight, term.at_end(end)) for weight, term in self.terms]
        if any(value in (None, oo) for _, value in ends):
            return None
        return sympy.Add(*(weight * value for weight, value in ends))

    def demands(self) -> list[Any]:
        return [demand for weight, term in self.terms for demand in (below(0, weight), *term.demands())]

    def replace(self, **changes: Any) -> Any:
        return _sum_of(WeightedSum(**(self.arguments | changes)).terms)

    def __repr__(self) -> str:
        return " + ".join(repr(term) if w == 1 else f"{argument_text(w)}*{term!r}" for w, term in self.terms)


def _sum_of(terms: _Terms) -> Regularizer:
    total = WeightedSum(terms)
    return total if total.free_symbols else Regularizer(total.formula)


class Tsallis(Regularizer):
    """The negative Tsallis entropy (1 − Σ p^α)/(1 − α), for 0 < α < 1. An α left out is tuned by `bound`.

    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", section 3.
    """

    unnamed = "alpha"
    alpha: Expr

    def __init__(self, alpha: Parameter | None = None) -> None:
        self._freeze(alpha=None if alpha is None else proportion(alpha, "alpha"))

    def demands(self) -> list[Any]:
        return [] if self.alpha is None else [below(0, self.alpha), below(self.alpha, 1)]

    @functools.cached_property
    def formula(self) -> Expr:
        self.require_complete()
        return substitute(TSALLIS, {ALPHA: self.alpha})

    @functools.cached_property
    def curvatures(self) -> tuple[Piece, ...]:
        curvature = sympy.powsimp(sympy.cancel(TSALLIS.diff(p, 2) / p**ALPHA) * p**ALPHA)
        return (Piece(S.Zero, S.One, substitute(curvature, {ALPHA: self.alpha})),)

    def at_end(self, end: int) -> Expr:
        return substitute(substitute(TSALLIS, {p: S(end)}), {ALPHA: self.alpha})


class Shannon(Regularizer):
    """The negative Shannon entropy Σ p·log p, the limit of `Tsallis` as α → 1. FTRL with it is Exp3."""

    def __init__(self) -> None:
        self._freeze()

    @functools.cached_property
    def formula(self) -> Expr:
        return as_alpha_tends_to_one(TSALLIS)


class LogBarrier(Regularizer):
    """The logarithmic barrier −Σ log p."""

    formula = -log(p)

    def __init__(self) -> None:
        self._freeze()


def as_regularizer(regularizer: object) -> "Regularizer":
    """The argument, if it is a regulariser with all of its parameters."""
    if not isinstance(regularizer, Regularizer):
        raise invalid("regularizer", regularizer, 'a regulariser, such as Tsallis("1/2") or Shannon()')
    regularizer.require_complete()
    return regularizer
