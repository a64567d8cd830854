"""Exp3, which is FTRL with Shannon's entropy at scale 1/eta."""

from collections.abc import Callable

from sympy import Expr

from theory.bounds.algorithms import ftrl
from theory.bounds.algorithms.base import Algorithm, rate
from theory.bounds.derivation import Derivation
from theory.bounds.lemmas import s
from theory.bounds.references import ALT, AUER, credit
from theory.exact.parameters import Parameter
from theory.exact.symbols import eta as ETA
from theory.smoothing.regularizers.separable import Shannon


class Exp3(Algorithm):
    """Exponential weights on importance-weighted losses: p ∝ exp(−eta·estimated losses).

    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", section 3.
    """

    eta: Expr | None

    def __init__(self, eta: Parameter | None = None) -> None:
        self._freeze(eta=rate(eta, "eta"))

    @property
    def composition(self) -> ftrl.FTRL:
        return ftrl.FTRL(Shannon(), None if self.eta is None else 1 / self.eta)


def _as_ftrl(theorem: Callable[[ftrl.FTRL, Derivation], ftrl.FTRL], algorithm: Exp3, proof: Derivation) -> Exp3:
    proof.choose("Exp3 follows the leader regularised by Shannon's entropy, at a scale `s`", ETA, 1 / s)
    filled = theorem(algorithm.composition, proof)
    return Exp3(1 / filled.arguments["scale"] if algorithm.eta is None else algorithm.eta)


@Exp3.theorem("alt.thm-3.1", "pseudo", ftrl.SHANNON)
def fixed_rate(algorithm: Exp3, proof: Derivation) -> Exp3:
    """log N/η + ηNT/2."""
    proof.require_constant(eta=algorithm.eta)
    return _as_ftrl(ftrl.tsallis_theorem, algorithm, proof)


@Exp3.theorem("alt.thm-2.3", "pseudo", credit("printed", "{}, Lemma 2.1 and Theorem 2.3; Exp3 is due to {}", ALT, AUER))
def from_consistency(algorithm: Exp3, proof: Derivation) -> Exp3:
    """The same bound, straight from Shannon's entropy."""
    proof.require_constant(eta=algorithm.eta)
    return _as_ftrl(ftrl.any_regularizer, algorithm, proof)


@Exp3.theorem("anytime-exp3", "pseudo", credit("re-derived", "The bound of {}, at a falling rate", AUER))
def anytime(algorithm: Exp3, proof: Derivation) -> Exp3:
    """log N/η_T + N·Σ η_t/2, which is at most 2√(NT log N) for η_t = √(log N/(Nt))."""
    return _as_ftrl(ftrl.anytime, algorithm, proof)
