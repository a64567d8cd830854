"""Tsallis-INF: FTRL with Tsallis entropy ½ and a scale that grows with the round."""

from sympy import Expr, S, log, sqrt

from theory.bounds.algorithms import ftrl
from theory.bounds.algorithms.base import Algorithm
from theory.bounds.algorithms.estimators import Baseline
from theory.bounds.algorithms.gbpa import DIVERGENCE, OVER, UNDER
from theory.bounds.derivation import Derivation
from theory.bounds.references import (
    ZIMMERT_SELDIN,
    credit,
)
from theory.exact.conditions import at_most
from theory.exact.held_functions import substitute
from theory.exact.parameters import choice
from theory.exact.symbols import N, T, t
from theory.smoothing.regularizers.constants import span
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


@TsallisINF.theorem("tsallis-inf", "pseudo", credit("re-derived", "{}, Theorem 1", ZIMMERT_SELDIN))
def anytime(algorithm: TsallisINF, proof: Derivation) -> tuple[TsallisINF, Expr]:
    """4√(NT) + 1 with importance weights, and 2√(NT) + 14·N·log T + 16 with reduced variance."""
    leader = algorithm.composition
    if algorithm.estimator == "importance":
        ftrl.anytime(leader, proof)
        return algorithm, proof.conclude("That is below the usual statement", 4 * sqrt(N * T) + 1)
    penalty = substitute(leader.scale, {t: T}) * span(leader.regularizer, S.Zero)
    proof.step("A growing scale only lowers the potential, so the last scale pays", at_most(OVER + UNDER, penalty))
    proof.step("Each of the first 16 rounds has divergence at most 1")
    proof.step("Centred at 1/2, a later round has expected divergence at most", sqrt(N) / (2 * sqrt(t)) + 9 * N / t)
    proof.step("Over all rounds", at_most(DIVERGENCE, sqrt(N * T) + 9 * N * log(T) + 16))
    return algorithm, proof.conclude("Together they are below", 2 * sqrt(N * T) + 14 * N * log(T) + 16)
