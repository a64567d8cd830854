"""Follow the perturbed leader."""

import math
from typing import Any, Self

from sympy import Expr, S, log, oo, sqrt

from theory.bounds.algorithms import ftpl_lemmas as lemmas
from theory.bounds.algorithms.base import Algorithm, OpenShape, rate
from theory.bounds.algorithms.ftpl_lemmas import C_a, W, a, b, c
from theory.bounds.derivation import Derivation, OtherKindError
from theory.bounds.lemmas import Lemma, M, s
from theory.bounds.references import ALT, CHEN, LI_TEWARI, NEU_BARTOK, credit
from theory.exact.balls import approximate
from theory.exact.conditions import at_most
from theory.exact.held_functions import substitute
from theory.exact.parameters import Parameter, choice, count, exact, invalid
from theory.exact.switches import ceiling
from theory.exact.symbols import N, T, x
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


def _gain(algorithm: FTPL, proof: Derivation) -> None:
    proof.require_constant(scale=algorithm.scale)
    proof.certify(lemmas.GAIN, algorithm.law)


def _three_penalties(algorithm: FTPL, proof: Derivation, divergence: Lemma) -> Expr:
    """Add the penalties up. Returns what the cap on the draws costs."""
    cap = algorithm.with_defaults().cap
    if cap in (None, oo):
        penalties, bias = lemmas.UNCAPPED, S.Zero
    else:
        proof.let(M, cap)
        penalties = lemmas.CAPPED if algorithm.estimator == "resampling" else lemmas.CAPPED_CONDITIONAL
        bias = lemmas.BIAS[algorithm.estimator]
    for lemma in (divergence, penalties, lemmas.FIXED_SCALE):
        proof.cite(lemma)
    proof.inequality("Together", s * W + divergence.statement.rhs + bias)
    return bias


def _by_hazard_rate(algorithm: FTPL, proof: Derivation, divergence: Lemma) -> FTPL:
    proof.certify(lemmas.HAZARD, algorithm.law)
    _gain(algorithm, proof)
    _three_penalties(algorithm, proof, divergence)
    return algorithm.replace(scale=proof.tune(s, algorithm.scale)).with_defaults()


@FTPL.theorem("alt.thm-2.3", "pseudo", credit("repaired", "{}, Lemma 2.1 and Theorem 2.3" + _CENTRED, ALT))
@FTPL.theorem("alt.thm-4.2", "pseudo", credit("repaired", "{}, Theorem 4.2" + _CENTRED, ALT))
def exact_probabilities(algorithm: FTPL, proof: Derivation) -> FTPL:
    """s·W + NT·h*/(2s). The copy that we read lacks the T, and fails for noise of negative mean."""
    _require_estimator(algorithm, "exact")
    return _by_hazard_rate(algorithm, proof, lemmas.EXACT)


@FTPL.theorem(
    "alt.cor-4.4", "pseudo", credit("repaired", "{}, Corollary 4.4; geometric resampling is due to {}", ALT, NEU_BARTOK)
)
def geometric_resampling(algorithm: FTPL, proof: Derivation) -> FTPL:
    """s·W + (2N − 1)·T·h*/(2s) + NT/(e·cap)."""
    _require_estimator(algorithm, "resampling")
    return _by_hazard_rate(algorithm, proof, lemmas.RESAMPLED)


@FTPL.theorem(
    "conditional-resampling", "pseudo", credit("re-derived", "The estimator of {}, in the bound of {}", CHEN, ALT)
)
def conditional_resampling(algorithm: FTPL, proof: Derivation) -> FTPL:
    """s·W + (2N − 1)·T·h*/(2s), and H_N·T/(e·cap) more with a cap."""
    _require_estimator(algorithm, "conditional")
    return _by_hazard_rate(algorithm, proof, lemmas.RESAMPLED)


def _exponents_to_try(algorithm: FTPL, proof: Derivation, moment: int) -> list[Expr]:
    """The exponent a that looks best on samples of the law, and then a = 1."""
    law = algorithm.law.subs(proof.setting.values)
    given = [] if algorithm.scale is None else [algorithm.scale]
    sizes = [proof.setting.at(substitute(size, proof.ends("upper"))) for size in (N * T, proof.known(W), *given)]
    if law.free_symbols or any(size.free_symbols for size in sizes):
        slow = 1 / (1 + log(N * T))
        return [S.One] if law.generalized_hazard_at_most(slow) is None else [slow]
    rounds, gain, *scale = (approximate(log(size)) for size in sizes)
    pulled = [(ray, ray.pull(-survival.diff(x), x), ray.pull(survival, x)) for ray, survival in law.rays]
    logs = [row for ray, *functions in pulled for row in sampled_logs(ray, *functions)]

    def cost(power: float) -> float:
        """The logarithm of the bound. All of its sizes are logarithms, since they may be beyond floats."""
        share, C = 1 / (1 + power), max((density - (1 - power) * survival for density, survival in logs), default=0)
        weight = rounds + share * (C + math.log(moment / 2))
        at = scale[0] if scale else (math.log(share) + weight - gain) / (1 + share)
        small, large = sorted((at + gain, weight - share * at))
        return large + math.log1p(math.exp(small - large))

    best = short_rational(math.ceil(minimize(cost, 0, 1) * 1000 - 0.01) / 1000)
    return list(dict.fromkeys((best, S.One)))


@FTPL.theorem("generalized-hazard", "pseudo", credit("re-derived", "{}", LI_TEWARI))
def generalized_hazard(algorithm: FTPL, proof: Derivation) -> FTPL:
    """s·W + NT·(C_a/(2s))^(1/(1+a)) with C_a = sup f/S^(1−a). Resampling doubles C_a and adds its bias."""
    _gain(algorithm, proof)
    is_exact = algorithm.estimator == "exact"
    moment = 1 if is_exact else 2
    *hopeful, last = _exponents_to_try(algorithm, proof, moment)
    finite = (power for power in hopeful if lemmas.generalized_top(algorithm.law, proof, power).upper != math.inf)
    proof.choose("The exponent", a, next(finite, last))
    proof.certify(lemmas.GENERALIZED_HAZARD, algorithm.law)
    proof.let(b, 1 / (1 + a))
    proof.let(c, moment * C_a / 2)
    bias = _three_penalties(algorithm, proof, lemmas.GENERALIZED_EXACT if is_exact else lemmas.GENERALIZED)
    if algorithm.scale is not None:
        proof.tune(s, algorithm.scale)
    else:
        weight = b * T * N * c**b
        proof.choose("The derivative vanishes at", s, (weight / W) ** (1 / (1 + b)), minimises=proof.bound)
        proof.identity("There", (1 + 1 / b) * weight ** (1 / (1 + b)) * W ** (b / (1 + b)) + bias)
    return algorithm.replace(scale=proof.known(s)).with_defaults()
