"""Follow the perturbed leader."""

import math
from typing import Any, Self

import sympy
from sympy import E, Expr, S, log, oo, sqrt

from theory.bounds.algorithms.base import Algorithm, OpenShape, rate
from theory.bounds.algorithms.gbpa import divergence_per_round, s, three_penalties
from theory.bounds.derivation import CONSTANT_DIGITS, Derivation, OtherKindError
from theory.bounds.references import (
    ALT,
    CHEN,
    LI_TEWARI,
    NEU_BARTOK,
    credit,
)
from theory.exact.balls import approximate
from theory.exact.conditions import at_most, equal
from theory.exact.held_functions import harmonic, power, substitute
from theory.exact.letters import letter
from theory.exact.parameters import Parameter, choice, count, exact, invalid
from theory.exact.switches import ceiling
from theory.exact.symbols import N, T, x
from theory.exact.value import Value
from theory.smoothing.laws.constants import expected_gain, generalized_hazard_sup, hazard, hazard_sup
from theory.smoothing.laws.distribution import Distribution
from theory.smoothing.laws.families import Frechet
from theory.smoothing.tuning import minimize, sampled_logs, short_rational

ESTIMATORS = ("resampling", "exact", "conditional")
_CENTRED = ", with the mean of the noise subtracted"


class FTPL(Algorithm):
    """Play the arm with the largest scale·noise − estimated loss, with fresh noise from `law` each round.

    The `estimator` of 1/p is "exact" (numerical integration), "resampling" (the number of fresh draws until the
    arm leads again, at most `cap`, by default ⌈√(NT)⌉) or "conditional" (draws in which the arm's noise is the
    largest among the arms that are not behind it, times their number; by default with no cap).
    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", section 4.
    """

    law: Distribution
    scale: Expr | None
    estimator: str
    cap: Expr | None

    def __init__(
        self,
        law: Distribution,
        scale: Parameter | None = None,
        estimator: str = "resampling",
        cap: Parameter | None = None,
    ) -> None:
        if not isinstance(law, Distribution):
            raise invalid("law", law, 'a law, such as Frechet(2) or Law("1/(1+x^3)")')
        estimator = choice(estimator, "estimator", ESTIMATORS)
        if cap is not None:
            if estimator == "exact":
                raise invalid("cap", cap, 'left out with estimator="exact", which does not resample')
            cap = oo if exact(cap, "cap", infinite=True) == oo else count(cap, "cap")
        self._freeze(law=law, scale=rate(scale, "scale"), estimator=estimator, cap=cap)

    @property
    def left_out(self) -> list[str]:
        return [name for name in super().left_out if name != "cap" or self.estimator != "exact"]

    def with_defaults(self) -> Self:
        if "cap" not in self.left_out:
            return self
        return self.replace(cap=ceiling(sqrt(N * T)) if self.estimator == "resampling" else oo)

    def demands(self) -> list[Any]:
        return super().demands() + ([] if self.cap is None else [at_most(1, self.cap)])

    def open_shape(self) -> OpenShape | None:
        if not self.law.left_out:
            return None
        return OpenShape(lambda shape: self.replace(law=Frechet(shape)), 1.01, 10_000, 1 + log(N))


def _require_estimator(algorithm: FTPL, estimator: str) -> None:
    if algorithm.estimator != estimator:
        raise OtherKindError(f'it needs estimator="{estimator}"')


def _law_at_game(law: Distribution, proof: Derivation) -> Distribution:
    """A constant with no closed form needs the law at this game's numbers, and then holds only there."""
    proof.only_for |= {symbol: value for symbol, value in proof.game.values.items() if symbol in law.free_symbols}
    return law.subs(proof.game.values)


def _gain(algorithm: FTPL, proof: Derivation) -> Expr:
    """W, which bounds the overestimation and underestimation penalties at scale 1."""
    proof.require_constant(scale=algorithm.scale)
    for assumption in algorithm.law.mean_conditions():
        proof.require(assumption, "for a finite mean")
    gain = expected_gain(algorithm.law, N, CONSTANT_DIGITS)
    if gain.expr is None and proof.game.N.is_number:
        gain = expected_gain(_law_at_game(algorithm.law, proof), proof.game.N, CONSTANT_DIGITS)
        proof.only_for[N] = proof.game.N
    return proof.constant("W", "the expected maximum less the mean", gain)


def _hazard(algorithm: FTPL, proof: Derivation) -> Expr:
    proof.step("The hazard rate, from the survival function", equal(sympy.Function("h")(x), hazard(algorithm.law)))
    for assumption in algorithm.law.hazard_conditions():
        proof.require(assumption, "for a bounded hazard rate")
    top = hazard_sup(algorithm.law, CONSTANT_DIGITS)
    if top.expr is None:
        top = hazard_sup(_law_at_game(algorithm.law, proof), CONSTANT_DIGITS)
    return proof.constant("h^*", "the hazard rate's supremum", top)


def _bias(algorithm: FTPL, proof: Derivation) -> Expr:
    """What the cap on the draws adds to the regret."""
    cap = algorithm.with_defaults().cap
    if cap in (None, oo):
        return S.Zero
    bias = (N if algorithm.estimator == "resampling" else harmonic(N)) * T / (E * cap)
    proof.step("The cap biases the estimates downwards, which costs at most", bias)
    return bias


def _finish(algorithm: FTPL, proof: Derivation, bound: Expr) -> tuple[FTPL, Expr]:
    scale, tuned = proof.tune(bound, s, algorithm.scale)
    return algorithm.replace(scale=scale).with_defaults(), tuned


@FTPL.theorem("alt.thm-2.3", "pseudo", credit("repaired", "{}, Lemma 2.1 and Theorem 2.3" + _CENTRED, ALT))
@FTPL.theorem("alt.thm-4.2", "pseudo", credit("repaired", "{}, Theorem 4.2" + _CENTRED, ALT))
def exact_probabilities(algorithm: FTPL, proof: Derivation) -> tuple[FTPL, Expr]:
    """s·W + NT·h*/(2s). The copy that we read lacks the T, and fails for noise of negative mean."""
    _require_estimator(algorithm, "exact")
    divergence = divergence_per_round(proof, S.One, _hazard(algorithm, proof))
    return _finish(algorithm, proof, three_penalties(proof, _gain(algorithm, proof), divergence))


def _resampled(algorithm: FTPL, proof: Derivation) -> tuple[FTPL, Expr]:
    top = _hazard(algorithm, proof)
    divergence = divergence_per_round(proof, S.One, top) * (2 * N - 1) / N
    proof.step(
        "The resampled estimate's second moment is at most 2 - p times the exact one's, which makes it",
        divergence,
    )
    return _finish(
        algorithm, proof, three_penalties(proof, _gain(algorithm, proof), divergence, _bias(algorithm, proof))
    )


@FTPL.theorem(
    "alt.cor-4.4", "pseudo", credit("repaired", "{}, Corollary 4.4; geometric resampling is due to {}", ALT, NEU_BARTOK)
)
def geometric_resampling(algorithm: FTPL, proof: Derivation) -> tuple[FTPL, Expr]:
    """s·W + (2N − 1)·T·h*/(2s) + NT/(e·cap)."""
    _require_estimator(algorithm, "resampling")
    return _resampled(algorithm, proof)


@FTPL.theorem(
    "conditional-resampling", "pseudo", credit("re-derived", "The estimator of {}, in the bound of {}", CHEN, ALT)
)
def conditional_resampling(algorithm: FTPL, proof: Derivation) -> tuple[FTPL, Expr]:
    """s·W + (2N − 1)·T·h*/(2s), and H_N·T/(e·cap) more with a cap."""
    _require_estimator(algorithm, "conditional")
    return _resampled(algorithm, proof)


def _exponents_to_try(algorithm: FTPL, proof: Derivation, gain: Expr, moment: int) -> list[Expr]:
    """The exponent a that looks best on samples of the law, and then a = 1."""
    law = algorithm.law.subs(proof.game.values)
    given = [] if algorithm.scale is None else [algorithm.scale]
    sizes = [proof.game.at(substitute(size, proof.ends("upper"))) for size in (N * T, gain, *given)]
    if law.free_symbols or any(size.free_symbols for size in sizes):
        slow = 1 / (1 + log(N * T))
        return [S.One] if law.generalized_hazard_at_most(slow) is None else [slow]
    rounds, W, *scale = (approximate(log(size)) for size in sizes)
    pulled = [(ray, ray.pull(-survival.diff(x), x), ray.pull(survival, x)) for ray, survival in law.rays]
    logs = [row for ray, *functions in pulled for row in sampled_logs(ray, *functions)]

    def cost(a: float) -> float:
        """The logarithm of the bound. All of its sizes are logarithms, since they may be beyond floats."""
        b, C = 1 / (1 + a), max((density - (1 - a) * survival for density, survival in logs), default=0)
        weight = rounds + b * (C + math.log(moment / 2))
        at = scale[0] if scale else (math.log(b) + weight - W) / (1 + b)
        small, large = sorted((at + W, weight - b * at))
        return large + math.log1p(math.exp(small - large))

    best = short_rational(math.ceil(minimize(cost, 0, 1) * 1000 - 0.01) / 1000)
    return list(dict.fromkeys((best, S.One)))


@FTPL.theorem("generalized-hazard", "pseudo", credit("re-derived", "{}", LI_TEWARI))
def generalized_hazard(algorithm: FTPL, proof: Derivation) -> tuple[FTPL, Expr]:
    """s·W + NT·(C_a/(2s))^(1/(1+a)) with C_a = sup f/S^(1−a). Resampling doubles C_a and adds its bias."""
    gain, moment = _gain(algorithm, proof), 1 if algorithm.estimator == "exact" else 2
    for a in _exponents_to_try(algorithm, proof, gain, moment):
        if a.free_symbols:
            top = Value(None, None, None, "undecided", algorithm.law.generalized_hazard_at_most(a))
        else:
            top = generalized_hazard_sup(_law_at_game(algorithm.law, proof), a, CONSTANT_DIGITS)
        if top.upper != math.inf:
            break
    proof.step("The exponent", equal(letter("a"), a))
    C = proof.constant("C_a", "the supremum of the density over the survival function to the power 1 - a", top)
    b, weight = 1 / (1 + a), N * power(moment * C / 2, 1 / (1 + a))
    words = "Jensen's inequality bounds the Hessian, and no divergence exceeds 1 on average, so an arm costs at most"
    proof.step(words, weight * s**-b / N)
    bias = _bias(algorithm, proof)
    bound = three_penalties(proof, gain, weight * s**-b, bias)
    if algorithm.scale is not None:
        return _finish(algorithm, proof, bound)
    scale = power(b * T * weight / gain, 1 / (1 + b))
    proof.step("The derivative vanishes at", equal(s, scale))
    least = (1 + 1 / b) * power(b * T * weight, 1 / (1 + b)) * power(gain, b / (1 + b)) + bias
    return algorithm.replace(scale=scale).with_defaults(), proof.conclude("There", least)
