"""A user's own law, from one formula that is first proved to be a continuous law."""

import functools
from collections.abc import Sequence

import sympy
from sympy import Expr, oo

from theory.certify.pieces import Piece, are_equal, check_continuity, is_below, limit_at, place
from theory.certify.signs import is_positive_on
from theory.exact.deadline import timed
from theory.exact.formula import Formula
from theory.exact.parameters import Parameter, as_typed, exact, function_of, invalid
from theory.exact.symbols import x
from theory.second_opinion.constants import TypedLaw
from theory.smoothing.cutting import smooth_pieces
from theory.smoothing.laws.distribution import Distribution, fitted_rays


class Law(Distribution):
    """A continuous law given by its survival function P(Z > x), or by its `cdf`, on its `support`.

    The formula is in x, and may have pieces (Piecewise, Abs, Min, Max). It is proved to be defined,
    continuous and monotone from 1 to 0; otherwise the ValueError says where it fails.
    """

    unnamed = "survival"
    support: tuple[Expr, Expr]

    @timed()
    def __init__(
        self,
        survival: Parameter | None = None,
        support: Sequence[Parameter] = (0, "oo"),
        cdf: Parameter | None = None,
    ) -> None:
        if (survival is None) == (cdf is None):
            raise ValueError("Law needs one formula: survival or cdf")
        if isinstance(support, str) or not isinstance(support, Sequence) or len(support) != 2:
            raise invalid("support", support, 'two ends, such as (0, "oo")')
        low, high = (exact(end, "support", may_use=(), infinite=True) for end in support)
        if low.free_symbols or high.free_symbols or not is_below(low, high):
            raise invalid("support", support, "two numbers in rising order")
        typed = function_of(x, survival, "survival") if cdf is None else function_of(x, cdf, "cdf")
        formula = typed if cdf is None else Formula(1 - typed.expr, typed.requirements)
        self._freeze(survival=formula.expr, support=(low, high))
        self.__dict__["_pieces"] = _proved_pieces(formula, low, high, "survival" if cdf is None else "1 - cdf")
        text = as_typed(survival) if cdf is None else f"1 - ({as_typed(cdf)})"
        self.__dict__["typed"] = TypedLaw(text, as_typed(low), as_typed(high))

    @functools.cached_property
    def _pieces(self) -> tuple[Piece, ...]:
        return _proved_pieces(function_of(x, self.survival, "survival"), *self.support, "survival")

    def pieces(self) -> tuple[Piece, ...]:
        return self._pieces


def _check_end(piece: Piece, side: int, name: str) -> None:
    point, wanted, verb = (piece.low, 1, "start") if side > 0 else (piece.high, 0, "end")
    reached = limit_at(piece.expr, x, point, side).exact
    equal = None if reached is None else are_equal(reached, sympy.S(wanted))
    if equal is False:
        raise ValueError(
            f"{name} must {verb} at {wanted}, but it tends to {place(reached)} at x = {place(point)}: "
            "check the support, and give a distribution function as cdf= (--cdf)"
        )
    if equal is None:
        raise ValueError(f"{name} could not be shown to {verb} at {wanted}, at x = {place(point)}")


def _check_falling(piece: Piece, name: str) -> None:
    found = is_positive_on(-piece.expr.diff(x), x, fitted_rays(piece), strict=False)
    if found.holds is False:
        raise ValueError(f"{name} increases at x = {place(found.at)}, so the density is negative there")
    if found.holds is None:
        raise ValueError(f"{name} could not be shown to decrease near x = {place(found.at)}")


@functools.lru_cache(maxsize=256)
def _proved_pieces(formula: Formula, low: Expr, high: Expr, name: str) -> tuple[Piece, ...]:
    pieces = smooth_pieces(formula, x, low, high, name)
    _check_end(pieces[0], 1, name)
    _check_end(pieces[-1], -1, name)
    check_continuity(pieces, x, name, formula.expr)
    for piece in pieces:
        _check_falling(piece, name)
    kept = tuple(piece for piece in pieces if piece.expr not in (0, 1))
    if kept[-1].high != oo and not is_positive_on(kept[-1].expr, x, fitted_rays(kept[-1]), strict=True).holds:
        raise ValueError(f"{name} reaches 0 before x = {place(kept[-1].high)}: end the support there")
    return kept
