"""Tsallis-INF: FTRL with Tsallis entropy ½ and a scale that grows with the round."""

from sympy import S, log, sqrt

from theory.bounds.algorithms import ftrl
from theory.bounds.algorithms.base import Algorithm
from theory.bounds.algorithms.estimators import Baseline
from theory.bounds.algorithms.ftrl_lemmas import RANGE, epsilon
from theory.bounds.algorithms.gbpa import DIVERGENCE
from theory.bounds.derivation import Derivation
from theory.bounds.lemmas import HARMONIC_SUM, OURS, RATES, Lemma
from theory.bounds.references import ZIMMERT_SELDIN, credit
from theory.exact.conditions import at_most, equal
from theory.exact.parameters import choice
from theory.exact.symbols import N, T, eta, t
from theory.smoothing.regularizers.separable import Tsallis


class TsallisINF(Algorithm):
    """Zimmert and Seldin's anytime algorithm, p_i = 4/(η_t·(L̂_i − x))².

    With `estimator="importance"`, η_t = 2/√t. With "reduced-variance", η_t = 4/√t and every arm's estimate is
    B + 1{played}·(loss − B)/p, where B is ½ if p ≥ η_t² and 0 otherwise.
    """

    estimator: str

    def __init__(self, estimator: str = "importance") -> None:
        self._freeze(estimator=choice(estimator, "estimator", ("importance", "reduced-variance")))

    @property
    def composition(self) -> ftrl.FTRL:
        """Its scale is 2/η_t."""
        if self.estimator == "importance":
            return ftrl.FTRL(Tsallis(S.Half), sqrt(t))
        return ftrl.FTRL(Tsallis(S.Half), sqrt(t) / 2, Baseline("1/2 if p >= 16/t else 0"))


REDUCED_VARIANCE = Lemma(
    "reduced variance",
    OURS,
    "Each of the first 16 rounds has divergence at most 1, and the later ones are centred at `1/2`",
    at_most(DIVERGENCE, 16 + sqrt(N) / 4 * RATES + 9 * N * HARMONIC_SUM.statement.lhs),
    lambda algorithm: algorithm == TsallisINF("reduced-variance"),
    (equal(eta, 2 / sqrt(t)),),
)


@TsallisINF.theorem("tsallis-inf", "pseudo", credit("re-derived", "{}, Theorem 1", ZIMMERT_SELDIN))
def anytime(algorithm: TsallisINF, proof: Derivation) -> TsallisINF:
    """4√(NT) + 1 with importance weights, and 2√(NT) + 14·N·log T + 16 with reduced variance."""
    leader = algorithm.composition
    if algorithm.estimator == "importance":
        ftrl.anytime(leader, proof)
        proof.inequality("That is below the usual statement", 4 * sqrt(N * T) + 1)
        return algorithm
    proof.let(epsilon, S.Zero)
    proof.certify(RANGE, leader.regularizer)
    ftrl.growing_scale(proof, leader.scale)
    proof.cite(REDUCED_VARIANCE)
    proof.cite(HARMONIC_SUM)
    proof.inequality("Together they are below", 2 * sqrt(N * T) + 14 * N * log(T) + 16)
    return algorithm
