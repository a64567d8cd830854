"""The smoothed potential at a vector of loss estimates, in floating point."""

import functools
from typing import NamedTuple

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy import S

from theory.certify.pieces import piecewise
from theory.certify.rays import rays
from theory.exact.balls import approximate, exclusive
from theory.exact.deadline import timed
from theory.exact.held_functions import substitute
from theory.exact.parameters import Parameter, invalid, positive
from theory.exact.symbols import N, p, x
from theory.smoothing.consistency import as_smoothing
from theory.smoothing.curves import Curve, Floats
from theory.smoothing.laws.constants import expected_max
from theory.smoothing.laws.distribution import Distribution
from theory.smoothing.regularizers.separable import Regularizer
from theory.smoothing.tuning import float_function

MOST_ARMS = 200

_GAUSS_NODES, _GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(12)
_LOG_ODDS = np.concatenate([-np.geomspace(700, 40, 12), np.arange(-39, 40), np.geomspace(40, 700, 120)])


class Potential(NamedTuple):
    """Φ̃ at G = −estimates, with its gradient (the probabilities of the arms) and its Hessian in G."""

    value: float
    gradient: Floats
    hessian: Floats


def estimate_vector(estimates: ArrayLike, most_arms: int) -> Floats:
    """One finite number for each arm."""
    try:
        vector = np.asarray(estimates, dtype=float)
    except (TypeError, ValueError):
        vector = np.empty(0)
    if vector.ndim != 1 or not 2 <= len(vector) <= most_arms or not np.isfinite(vector).all():
        raise invalid("estimates", estimates, f"from 2 to {most_arms:,} finite numbers, one for each arm")
    return vector


@exclusive
@functools.lru_cache(maxsize=64)
def log_odds_curve(law: Distribution) -> Curve:
    """log(F/S), from which both tails follow with their relative accuracy."""
    parts = [(ray, ray.pull(sympy.log((1 - survival) / survival), x)) for ray, survival in law.rays]
    curve = Curve(parts, law.rays[0][0].origin)
    if curve.levels[0] > -37 or curve.levels[-1] < 37:
        raise ValueError(f"{law} has mass beyond the range of floating-point numbers, so it cannot be played")
    return curve


@exclusive
@functools.lru_cache(maxsize=64)
def slope_curve(regularizer: Regularizer) -> Curve:
    """asinh(ψ′(p) − ψ′(½))."""
    centre = substitute(piecewise(regularizer.slopes, p), {p: S.Half})
    pieces = [(ray, slope) for low, high, slope in regularizer.slopes for ray in rays(low, high)]
    return Curve([(ray, sympy.asinh(ray.pull(slope - centre, p), evaluate=False)) for ray, slope in pieces], S.Zero)


def _regularized(regularizer: Regularizer, gaps: Floats) -> Potential:
    curve = slope_curve(regularizer)

    def given(leader: float) -> Floats:
        levels = np.arcsinh(np.sinh(curve(leader)) - gaps)
        return np.where(levels < curve.levels[0], 0.0, curve.inverse(levels))

    low, high = 1 / len(gaps), float(curve.edges[-1])
    for _ in range(56):
        middle = (low + high) / 2
        low, high = (middle, high) if given(middle).sum() < 1 else (low, middle)
    gradient = given(low)
    psi, curvature = (
        [(approximate(piece.high), float_function(piece.expr, p)) for piece in pieces]
        for pieces in (regularizer.pieces, regularizer.curvatures)
    )
    inside = np.clip(gradient, curve.edges[0], np.nextafter(1, 0))
    psis, curvatures = (
        np.array([next(f for top, f in part if q <= top)(q) for q in inside]) for part in (psi, curvature)
    )
    w = np.where(gradient > 0, 1 / curvatures, 0.0)
    return Potential(float(-gradient @ gaps - psis.sum()), gradient, _balanced(-np.outer(w, w) / w.sum()))


def _balanced(hessian: Floats) -> Floats:
    """Set the diagonal so that rows sum to 0, as they do for a gradient that sums to 1. Nothing cancels."""
    np.fill_diagonal(hessian, 0)
    np.fill_diagonal(hessian, -hessian.sum(axis=1))
    return hessian


def _perturbed(law: Distribution, gaps: Floats) -> Potential:
    curve, arms = log_odds_curve(law), len(gaps)
    # The integrals run over the winning value, on panels where every arm's law is smooth.
    own_edges = np.concatenate([curve.inverse(_LOG_ODDS), curve.origins, curve.edges])
    edges = np.unique(np.subtract.outer(np.unique(own_edges), np.unique(gaps)))
    edges = edges[edges >= curve.edges[0]]
    excess, gradient, mixed, nearest = 0.0, np.zeros(arms), np.zeros((arms, arms)), None
    for start in range(0, len(edges) - 1, 256):
        block = edges[start : start + 257]
        half = np.diff(block)[:, None] / 2
        z, weights = (block[:-1, None] + half * (1 + _GAUSS_NODES)).ravel(), (half * _GAUSS_WEIGHTS).ravel()
        log_odds = curve(z[:, None] + gaps)
        log_cdf = -np.logaddexp(0, -log_odds)
        with np.errstate(over="ignore", invalid="ignore"):
            rates = curve.slope(z[:, None] + gaps) / (1 + np.exp(log_odds))  # density over cdf
            lead = np.nan_to_num(arms * log_cdf[:, gaps.argmin()] - log_cdf.sum(axis=1))
        mass = weights * np.exp(log_cdf.sum(axis=1))
        excess += float(mass @ np.expm1(lead))
        gradient += mass @ rates
        mixed += (rates.T * mass) @ rates
        nearest = (rates[:12].T * mass[:12]) @ rates[:12] if nearest is None else nearest
    hessian = _balanced(-mixed)
    # Where arms tie and the density has a strong pole, the second derivative does not exist.
    if abs(gradient.sum() - 1) > 1e-9 or np.abs(_balanced(np.array(nearest))).max() > 1e-10 * hessian.max():
        raise ValueError(f"the potential of {law} is too singular at these estimates for its derivatives")
    return Potential(float(expected_max(law, arms)) + excess, gradient, hessian)


@timed()
def potential(law_or_regularizer: Distribution | Regularizer, estimates: ArrayLike, scale: Parameter = 1) -> Potential:
    """The smoothed maximum of G = −estimates: its value, gradient and Hessian, to about nine digits.

    For a law it is E max(G_i + scale·Z_i), and for a regulariser max over p of ⟨p, G⟩ − scale·Σψ(p_i).
    `estimates` are cumulative losses, as in `sims.probabilities`. These are floats, not certificates.
    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", (8) and Theorem 3.1.
    """
    losses = estimate_vector(estimates, MOST_ARMS)
    game = {N: S(len(losses))}
    smoothing, size = as_smoothing(law_or_regularizer).subs(game), substitute(positive(scale, "scale"), game)
    if unknown := smoothing.free_symbols | size.free_symbols:
        raise ValueError(f"potential needs a number for {min(map(str, unknown))}")
    s = approximate(size)
    gaps = (losses - losses.min()) / s
    found = _regularized(smoothing, gaps) if isinstance(smoothing, Regularizer) else _perturbed(smoothing, gaps)
    return Potential(s * found.value - float(losses.min()), found.gradient, found.hessian / s)
