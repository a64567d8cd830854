"""The named laws. Each states its survival function, and its closed forms where it has them."""

from typing import Any

import sympy
from sympy import EulerGamma, Expr, S, erfc, exp, log, oo, pi, sqrt

from theory.certify.pieces import Piece
from theory.exact.conditions import below
from theory.exact.held_functions import GammaTail, StudentTail, exponential, gamma, harmonic, lambert, power
from theory.exact.parameters import Parameter, exact, invalid, is_positive, positive
from theory.exact.symbols import x
from theory.smoothing.laws.distribution import ClosedPeak, Distribution


def _if_open(relation: Any) -> tuple[Any, ...]:
    """A condition on a shape, unless the closed forms have already settled which side it is on."""
    margin = relation.gts - relation.lts
    is_settled = not margin.free_symbols or is_positive(margin, or_zero="=" in relation.rel_op) is not None
    return () if is_settled else (relation,)


class _Shaped(Distribution):
    shape: Expr

    def __init__(self, shape: Parameter) -> None:
        self._freeze(shape=positive(shape, "shape"))


class _Located(Distribution):
    loc: Expr
    scale: Expr

    def __init__(self, loc: Parameter = 0, scale: Parameter = 1) -> None:
        self._freeze(loc=exact(loc, "loc", signed=True), scale=positive(scale, "scale"))

    @property
    def _standard(self) -> Expr:
        return (x - self.loc) / self.scale

    def closed_mean(self) -> Expr:
        return self.loc


class _PowerTailed(_Shaped):
    """A survival function like x^(−shape), so that the mean is finite only for shape > 1."""

    def _finite_expected_max(self, N: Expr) -> Expr:
        raise NotImplementedError

    def closed_mean(self) -> Expr:
        return self.closed_expected_max(S.One)

    def closed_expected_max(self, N: Expr) -> Expr:
        return oo if is_positive(self.shape - 1) is False else self._finite_expected_max(N)

    def mean_conditions(self) -> tuple[Expr, ...]:
        return _if_open(sympy.Gt(self.shape, 1, evaluate=False))


class Gumbel(_Located):
    """The Gumbel law, P(Z ≤ x) = exp(−exp(−(x − loc)/scale)). Following its perturbed leader is Exp3."""

    def pieces(self) -> tuple[Piece, ...]:
        return (Piece(-oo, oo, 1 - exponential(-exponential(-self._standard))),)

    def closed_hazard_sup(self) -> ClosedPeak:
        return ClosedPeak(1 / self.scale, False, oo)

    def closed_mean(self) -> Expr:
        return self.closed_expected_max(S.One)

    def closed_expected_max(self, N: Expr) -> Expr:
        return self.loc + self.scale * (log(N) + EulerGamma)


class Frechet(_PowerTailed):
    """The Fréchet law, P(Z ≤ x) = exp(−x^(−shape)) for x > 0. A shape left out is tuned by `bound`."""

    unnamed = "shape"

    def __init__(self, shape: Parameter | None = None) -> None:
        self._freeze(shape=None if shape is None else positive(shape, "shape"))

    def pieces(self) -> tuple[Piece, ...]:
        return (Piece(S.Zero, oo, 1 - exp(-(x**-self.shape))),)

    def closed_hazard_sup(self) -> ClosedPeak:
        # With u = x^(−shape) the hazard is shape·u^a/(e^u − 1), stationary where u = a·(1 − e^(−u)).
        a = 1 + 1 / self.shape
        u = a + lambert(-a * exp(-a))
        return ClosedPeak(self.shape * power(u, 1 / self.shape) * (a - u), True, power(u, -1 / self.shape))

    def _finite_expected_max(self, N: Expr) -> Expr:
        return power(N, 1 / self.shape) * gamma(1 - 1 / self.shape)


class Pareto(_PowerTailed):
    """The Pareto law, P(Z > x) = x^(−shape) for x > 1."""

    _start = S.One

    def pieces(self) -> tuple[Piece, ...]:
        return (Piece(self._start, oo, (x + 1 - self._start) ** -self.shape),)

    def closed_hazard_sup(self) -> ClosedPeak:
        return ClosedPeak(self.shape, True, self._start)

    def closed_mean(self) -> Expr:
        return oo if is_positive(self.shape - 1) is False else 1 / (self.shape - 1) + self._start

    def _finite_expected_max(self, N: Expr) -> Expr:
        return gamma(N + 1) * gamma(1 - 1 / self.shape) / gamma(N + 1 - 1 / self.shape) - 1 + self._start


class ShiftedPareto(Pareto):
    """The Pareto law moved to start at 0, P(Z > x) = (1 + x)^(−shape)."""

    _start = S.Zero


def _weibull_max_at_most(shape: Expr, shift: int, N: Expr) -> Expr:
    """E max ≤ v + N·∫ S from v, at the v where N·S(v) = 1."""
    m, level = 1 / shape, shift + log(N)
    if m.is_Integer and m <= 20:
        return sympy.Add(*(sympy.ff(m, m - j) * level**j for j in range(m + 1))) - shift
    return N * exp(shift) * gamma(m + 1) * GammaTail(m + 1, level) - shift


class Weibull(_Shaped):
    """The Weibull law, P(Z > x) = exp(−x^shape) for x > 0. Its hazard is bounded only at shape 1."""

    def pieces(self) -> tuple[Piece, ...]:
        return (Piece(S.Zero, oo, exp(-(x**self.shape))),)

    def closed_hazard_sup(self) -> ClosedPeak:
        if self.shape.free_symbols:
            return ClosedPeak(sympy.Piecewise((1, sympy.Eq(self.shape, 1)), (oo, True)), None, None)
        if is_positive(self.shape - 1):
            return ClosedPeak(oo, False, oo)
        return ClosedPeak(oo, False, S.Zero) if is_positive(1 - self.shape) else ClosedPeak(S.One, True, S.Zero)

    def closed_mean(self) -> Expr:
        return gamma(1 + 1 / self.shape)

    def closed_expected_max(self, N: Expr) -> Expr | None:
        return harmonic(N) if self.shape == 1 else None

    def expected_max_at_most(self, N: Expr) -> Expr:
        return _weibull_max_at_most(self.shape, 0, N)


class ShiftedWeibull(Weibull):
    """The Weibull law's excess over 1, P(Z > x) = exp(1 − (1 + x)^shape). Its hazard is bounded for shape ≤ 1."""

    def pieces(self) -> tuple[Piece, ...]:
        return (Piece(S.Zero, oo, exp(1 - (1 + x) ** self.shape)),)

    def closed_hazard_sup(self) -> ClosedPeak:
        is_steep = is_positive(1 - self.shape, or_zero=True) is False
        return ClosedPeak(oo, False, oo) if is_steep else ClosedPeak(self.shape, True, S.Zero)

    def closed_mean(self) -> Expr:
        return self.expected_max_at_most(S.One)  # the bound is an equality for one draw

    def expected_max_at_most(self, N: Expr) -> Expr:
        return _weibull_max_at_most(self.shape, 1, N)

    def hazard_conditions(self) -> tuple[Expr, ...]:
        return _if_open(sympy.Le(self.shape, 1, evaluate=False))


class Gamma(Distribution):
    """The Gamma law, with density proportional to x^(shape−1)·exp(−rate·x). Its hazard is bounded for shape ≥ 1."""

    shape: Expr
    rate: Expr

    def __init__(self, shape: Parameter, rate: Parameter = 1) -> None:
        self._freeze(shape=positive(shape, "shape"), rate=positive(rate, "rate"))

    def pieces(self) -> tuple[Piece, ...]:
        z = self.rate * x
        return (Piece(S.Zero, oo, exponential(-z) if self.shape == 1 else GammaTail(self.shape, z)),)

    def closed_hazard_sup(self) -> ClosedPeak:
        if is_positive(self.shape - 1, or_zero=True) is False:
            return ClosedPeak(oo, False, S.Zero)
        if self.shape == 1:
            return ClosedPeak(self.rate, True, S.Zero)
        return ClosedPeak(self.rate, False if is_positive(self.shape - 1) else None, oo)

    def closed_mean(self) -> Expr:
        return self.shape / self.rate

    def closed_expected_max(self, N: Expr) -> Expr | None:
        return harmonic(N) / self.rate if self.shape == 1 else None

    def expected_max_at_most(self, N: Expr) -> Expr:
        # Chernoff's bound at its best exponent.
        return -self.shape / self.rate * lambert(-exponential(-1 - log(N) / self.shape), S.NegativeOne)

    def hazard_conditions(self) -> tuple[Expr, ...]:
        return _if_open(sympy.Ge(self.shape, 1, evaluate=False))


class Exponential(Gamma):
    """The exponential law, P(Z > x) = exp(−rate·x). No law gives a smaller bound in `alt.thm-4.2`."""

    shape = S.One

    def __init__(self, rate: Parameter = 1) -> None:
        self._freeze(rate=positive(rate, "rate"))


class Gaussian(_Located):
    """The normal law. Its hazard is unbounded, so its guarantee is `generalized-hazard`."""

    def pieces(self) -> tuple[Piece, ...]:
        return (Piece(-oo, oo, erfc(self._standard / sqrt(2)) / 2),)

    def closed_hazard_sup(self) -> ClosedPeak:
        return ClosedPeak(oo, False, oo)

    def closed_expected_max(self, N: Expr) -> Expr | None:
        return self.loc + self.scale * N / (2 * sqrt(pi)) if N in (2, 3) else None

    def expected_max_at_most(self, N: Expr) -> Expr:
        return self.loc + self.scale * sqrt(2 * log(N))

    def generalized_hazard_at_most(self, a: Expr) -> Expr:
        # The density is at most S·sqrt(2·log(1/S)), and S^a·sqrt(2·log(1/S)) peaks at log(1/S) = 1/(2a).
        return 1 / (self.scale * sqrt(sympy.E * a))


class Logistic(_Located):
    """The logistic law, P(Z > x) = 1/(1 + exp((x − loc)/scale))."""

    def pieces(self) -> tuple[Piece, ...]:
        return (Piece(-oo, oo, 1 / (1 + exponential(self._standard))),)

    def closed_hazard_sup(self) -> ClosedPeak:
        return ClosedPeak(1 / self.scale, False, oo)

    def closed_expected_max(self, N: Expr) -> Expr:
        return self.loc + self.scale * harmonic(N - 1)


class Laplace(_Located):
    """The Laplace law, with density exp(−|x − loc|/scale)/(2·scale)."""

    def pieces(self) -> tuple[Piece, ...]:
        return Piece(-oo, self.loc, 1 - exponential(self._standard) / 2), Piece(
            self.loc, oo, exponential(-self._standard) / 2
        )

    def closed_hazard_sup(self) -> ClosedPeak:
        return ClosedPeak(1 / self.scale, True, self.loc)

    def expected_max_at_most(self, N: Expr) -> Expr:
        return self.loc + self.scale * harmonic(N)


class LogNormal(Distribution):
    """The law of exp(mu + sigma·G) for a standard normal G."""

    mu: Expr
    sigma: Expr

    def __init__(self, mu: Parameter = 0, sigma: Parameter = 1) -> None:
        self._freeze(mu=exact(mu, "mu", signed=True), sigma=positive(sigma, "sigma"))

    def pieces(self) -> tuple[Piece, ...]:
        return (Piece(S.Zero, oo, erfc((log(x) - self.mu) / (self.sigma * sqrt(2))) / 2),)

    def closed_mean(self) -> Expr:
        return exponential(self.mu + self.sigma**2 / 2)

    def expected_max_at_most(self, N: Expr) -> Expr:
        # The maximum is at most the q-norm of the draws, here at q = 1 + sqrt(2·log N)/sigma.
        return self.closed_mean() * exp(self.sigma * sqrt(2 * log(N)))


class StudentT(Distribution):
    """Student's law with `df` degrees of freedom. It has a mean only for df > 1."""

    df: Expr

    def __init__(self, df: Parameter) -> None:
        self._freeze(df=positive(df, "df"))

    def pieces(self) -> tuple[Piece, ...]:
        return (Piece(-oo, oo, StudentTail(self.df, x)),)

    def closed_mean(self) -> Expr | None:
        return None if is_positive(self.df - 1) is False else S.Zero

    def mean_conditions(self) -> tuple[Expr, ...]:
        return _if_open(sympy.Gt(self.df, 1, evaluate=False))


class Uniform(Distribution):
    """The uniform law on [low, high]. Like every law with a top, it has an unbounded hazard."""

    low: Expr
    high: Expr

    def __init__(self, low: Parameter = 0, high: Parameter = 1) -> None:
        self._freeze(low=exact(low, "low", signed=True), high=exact(high, "high", signed=True))
        if is_positive(self.high - self.low) is False:
            raise invalid("high", high, f"above low = {self.low}")

    def demands(self) -> list[Any]:
        return [below(self.low, self.high)]

    def pieces(self) -> tuple[Piece, ...]:
        return (Piece(self.low, self.high, (self.high - x) / (self.high - self.low)),)

    def closed_hazard_sup(self) -> ClosedPeak:
        return ClosedPeak(oo, False, self.high)

    def closed_mean(self) -> Expr:
        return self.closed_expected_max(S.One)

    def closed_expected_max(self, N: Expr) -> Expr:
        return self.low + (self.high - self.low) * N / (N + 1)

    def generalized_hazard_at_most(self, a: Expr) -> Expr | None:
        return 1 / (self.high - self.low) if a == 1 else None
