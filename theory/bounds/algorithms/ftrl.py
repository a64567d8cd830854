"""Follow the regularised leader."""

import math
from typing import Any

import sympy
from sympy import Expr, S, log, sqrt

from theory.bounds.algorithms.base import Algorithm, OpenShape, Theorem, rate
from theory.bounds.algorithms.estimators import Estimate, Estimator, Importance
from theory.bounds.algorithms.gbpa import anytime_penalties, divergence_per_round, s, three_penalties
from theory.bounds.derivation import CONSTANT_DIGITS, Derivation, NotApplicableError, OtherKindError
from theory.bounds.references import (
    ALT,
    AUDIBERT_BUBECK,
    AUER,
    FOSTER,
    ZIMMERT_SELDIN,
    credit,
)
from theory.exact.conditions import at_most, below, equal
from theory.exact.held_functions import substitute
from theory.exact.letters import letter
from theory.exact.parameters import Parameter, invalid
from theory.exact.symbols import N, T, p, t
from theory.smoothing.regularizers.constants import best_gamma, consistency_constant, hessian_bound, span
from theory.smoothing.regularizers.separable import (
    ALPHA,
    LogBarrier,
    Regularizer,
    Shannon,
    Tsallis,
    as_alpha_tends_to_one,
)
from theory.smoothing.tuning import balance, float_function, minimize, short_rational

epsilon = sympy.Dummy("epsilon", positive=True)
D, psi, H = letter("D"), sympy.Function("psi"), letter("H_ii")

_FRAMEWORK = "{}, Lemma 2.1 and Theorem 2.3"
SHANNON = credit("printed", "{}, Theorem 3.1 as alpha tends to 1; Exp3 and its bound are due to {}", ALT, AUER)
_IMPORTANCE = Importance()
_INF = "; the algorithm and the order of its bound are due to {}"


class FTRL(Algorithm):
    """Play the p that minimises ⟨p, estimated losses⟩ + scale·Σψ(p_i). The scale may rise or fall with the round.

    The `estimator` is `Importance()`, `Implicit(gamma)` or `Baseline(formula)`.
    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", Framework 1 and section 3.
    """

    regularizer: Regularizer
    scale: Expr | None
    estimator: Estimator

    def __init__(
        self, regularizer: Regularizer, scale: Parameter | None = None, estimator: Estimator = _IMPORTANCE
    ) -> None:
        if not isinstance(regularizer, Regularizer):
            raise invalid("regularizer", regularizer, 'a regulariser, such as Tsallis("1/2") or Shannon()')
        if not isinstance(estimator, Estimator):
            raise invalid("estimator", estimator, "an estimator, such as Importance(), Implicit(0.01) or Baseline()")
        self._freeze(regularizer=regularizer, scale=rate(scale, "scale"), estimator=estimator)

    @property
    def estimate(self) -> Estimate:
        """The estimator's formulas, beside this regulariser."""
        return self.estimator.estimate(self.regularizer)

    @property
    def tuned_as(self) -> Algorithm:
        return self.replace(estimator=_IMPORTANCE)

    def check_parts(self, theorem: Theorem) -> None:
        covered = theorem.estimators or (Importance,)
        if type(self.estimator) not in covered:
            names = " or ".join(kind.__name__ for kind in covered)
            raise NotApplicableError(f"it covers the estimator {names}, not {self.estimator}")

    def open_shape(self) -> OpenShape | None:
        if not self.regularizer.left_out:
            return None
        shannon = self.replace(regularizer=Shannon())
        return OpenShape(lambda alpha: self.replace(regularizer=Tsallis(alpha)), 0.01, 0.9999, S.Half, shannon)


def _require_kind(algorithm: FTRL, *kinds: type) -> Any:
    if not isinstance(algorithm.regularizer, kinds):
        raise OtherKindError(f"it needs the regulariser {' or '.join(kind.__name__ for kind in kinds)}")
    return algorithm.regularizer


def _regularizer(algorithm: FTRL, proof: Derivation) -> Regularizer:
    """A constant with no closed form needs the regulariser at this game's numbers, and then holds only there."""
    regularizer = algorithm.regularizer
    if isinstance(regularizer, Tsallis):
        return regularizer
    known = {
        name: value for name, value in proof.game.values.items() if name in regularizer.free_symbols and value.is_number
    }
    proof.only_for |= known
    try:
        found = regularizer.subs(known).as_sum()
        for condition in found.conditions:
            proof.require(condition)
        found.pieces  # noqa: B018 (it raises if the formula is not proved convex)
    except ValueError as error:
        raise NotApplicableError(
            f"it needs numbers for N and T, or a sum of convex terms with weights: {error}"
        ) from None
    return found


def _consistency(proof: Derivation, regularizer: Regularizer, gamma: Expr | None = None) -> tuple[Expr, Expr]:
    proof.step("The regulariser is the sum over the arms of", equal(psi(p), regularizer.formula))
    words = "The potential's Hessian is diag(w) less a positive matrix, where w is the inverse of its second derivative"
    proof.step(words, at_most(H, hessian_bound(regularizer) / s))
    gamma = best_gamma(regularizer, proof.game.N, CONSTANT_DIGITS) if gamma is None else gamma
    return gamma, proof.constant(
        "C", "the consistency constant", consistency_constant(regularizer, gamma, CONSTANT_DIGITS)
    )


def _span(proof: Derivation, regularizer: Regularizer, mixing: Expr = S.Zero) -> Expr:
    found = span(regularizer, mixing)
    if found is None:
        raise NotApplicableError("it needs a regulariser that is finite at p = 0 and p = 1")
    if mixing != 0:
        proof.step("Moving the comparator towards uniform costs epsilon a round", equal(epsilon, mixing))
    proof.step("The regulariser's range, from uniform to the comparator", equal(D, found))
    return found


def _finish(algorithm: FTRL, proof: Derivation, bound: Expr) -> tuple[FTRL, Expr]:
    proof.require_constant(scale=algorithm.scale)
    scale, tuned = proof.tune(bound, s, algorithm.scale)
    return algorithm.replace(scale=scale), tuned


def _tsallis_penalties(proof: Derivation, regularizer: Tsallis | Shannon) -> Expr:
    if isinstance(regularizer, Shannon):
        assumed = list(proof.conditions)
        general = _tsallis_penalties(proof, Tsallis(ALPHA))
        proof.conditions = assumed  # nothing is assumed of alpha in the limit
        limit = sympy.Add(*map(as_alpha_tends_to_one, general.args))
        return proof.conclude("As alpha tends to 1 the entropy tends to Shannon's, and by l'Hôpital's rule", limit)
    gamma, C = _consistency(proof, regularizer)
    return three_penalties(proof, _span(proof, regularizer), divergence_per_round(proof, gamma, C))


@FTRL.theorem("alt.thm-3.1", "pseudo", credit("printed", "{}, Theorem 3.1" + _INF, ALT, AUDIBERT_BUBECK))
def tsallis_theorem(algorithm: FTRL, proof: Derivation) -> tuple[FTRL, Expr]:
    """s·(N^(1−α) − 1)/(1 − α) + N^α·T/(2sα), and its limit α → 1."""
    entropy = _require_kind(algorithm, Tsallis, Shannon)
    if isinstance(entropy, Shannon):
        proof.credit = SHANNON
    filled, bound = _finish(algorithm, proof, _tsallis_penalties(proof, entropy))
    if algorithm.scale is None and isinstance(entropy, Tsallis):
        alpha = entropy.alpha
        bound = proof.conclude("That is", sqrt(2 * T * (N - N**alpha) / (alpha * (1 - alpha))))
    return filled, bound


@FTRL.theorem("alt.cor-3.2", "pseudo", credit("printed", "{}, Corollary 3.2" + _INF, ALT, AUDIBERT_BUBECK))
def tsallis_corollary(algorithm: FTRL, proof: Derivation) -> tuple[FTRL, Expr]:
    """√(2TN/(α(1 − α))) at the paper's scale."""
    entropy = _require_kind(algorithm, Tsallis)
    alpha = entropy.alpha
    proof.conclude("Dropping the -1", _tsallis_penalties(proof, entropy) + s / (1 - alpha))
    scale = proof.fix("scale", algorithm.scale, sqrt(T * (1 - alpha) / (2 * alpha)) * N ** (alpha - S.Half))
    proof.step("Both terms are equal at", equal(s, scale))
    return algorithm.replace(scale=scale), proof.conclude("There", sqrt(2 * T * N / (alpha * (1 - alpha))))


def _barrier_span(proof: Derivation, regularizer: Regularizer) -> tuple[Expr, Expr]:
    """The range up to a comparator that the regulariser is finite at, and what moving it there costs."""
    if span(regularizer, S.Zero) is not None:
        return _span(proof, regularizer), S.Zero
    proof.require(below(N, T))
    found = _span(proof, regularizer, N / T)
    if isinstance(regularizer, LogBarrier):
        found = N * log(T / N)
        proof.step("Every arm of the comparator has at least 1/T", at_most(D, found))
    return found, N


@FTRL.theorem("first-order", "pseudo", credit("re-derived", "The first-order bound for log-barrier of {}", FOSTER))
def first_order(algorithm: FTRL, proof: Derivation) -> tuple[FTRL, Expr]:
    """(s·D + N + C·L/(2s))/(1 − C/(2s)), if one fixed arm loses at most L and the exponent γ is 2."""
    proof.require_constant(scale=algorithm.scale)
    L = proof.best_loss = proof.game.best_loss
    if L is None:
        raise OtherKindError("it needs best_loss, a limit on the best arm's total loss")
    regularizer = _regularizer(algorithm, proof)
    _, C = _consistency(proof, regularizer, S(2))
    spread, shift = _barrier_span(proof, regularizer)
    proof.step(
        f"With exponent 2, Theorem 2.3 of {ALT.authors} bounds a round's divergence by the learner's expected loss "
        "times",
        C / (2 * s),
    )
    if algorithm.scale is not None:
        proof.require(below(C / 2, algorithm.scale), "the scale")
    bound = proof.conclude(
        "Solving for the learner's loss, since s is above C/2",
        (s * spread + shift + C * L / (2 * s)) / (1 - C / (2 * s)),
    )
    # In the excess e = s − C/2 the bound is D·e + (C·D/2 + shift + L)·C/(2e) + C·D + shift.
    excess = sympy.Dummy("e", positive=True)
    best, least = balance(
        spread * excess + (C * spread / 2 + shift + L) * C / (2 * excess) + C * spread + shift, excess
    )
    if algorithm.scale is None:
        proof.step("The derivative vanishes at", equal(s, C / 2 + best))
        return algorithm.replace(scale=C / 2 + best), proof.conclude("There", least)
    return _finish(algorithm, proof, bound)


@FTRL.theorem("log-barrier", "pseudo", credit("re-derived", "{}", FOSTER))
def log_barrier(algorithm: FTRL, proof: Derivation) -> tuple[FTRL, Expr]:
    """N + s·N·log(T/N) + T/(2s) for T > N."""
    gamma, C = _consistency(proof, _require_kind(algorithm, LogBarrier))
    spread, shift = _barrier_span(proof, algorithm.regularizer)
    return _finish(algorithm, proof, three_penalties(proof, spread, divergence_per_round(proof, gamma, C), shift))


def _best_mixing(algorithm: FTRL, proof: Derivation, divergence: Expr) -> Expr:
    """How far to move the comparator when the regulariser is infinite at a vertex."""
    bound = s * span(algorithm.regularizer, epsilon) + T * divergence + T * epsilon
    tuned = balance(bound, s)[1] if algorithm.scale is None else substitute(bound, {s: algorithm.scale})
    cost = proof.game.at(substitute(tuned, proof.ends("upper")))
    if cost.free_symbols != {epsilon}:
        proof.require(below(N, T))
        return N / T
    at = float_function(cost, epsilon)
    return short_rational(math.exp(minimize(lambda v: at(math.exp(v)), -math.log(int(proof.game.T)) - 20, -0.01)))


@FTRL.theorem("alt.thm-2.3", "pseudo", credit("printed", _FRAMEWORK, ALT))
def any_regularizer(algorithm: FTRL, proof: Derivation) -> tuple[FTRL, Expr]:
    """s·D + T·C·N^(2−γ)/(2s), and εT more where the comparator must move."""
    proof.require_constant(scale=algorithm.scale)
    regularizer = _regularizer(algorithm, proof)
    divergence = divergence_per_round(proof, *_consistency(proof, regularizer))
    mixing = (
        S.Zero
        if span(regularizer, S.Zero) is not None
        else _best_mixing(algorithm.replace(regularizer=regularizer), proof, divergence)
    )
    if mixing != 0:
        proof.credit = credit("repaired", _FRAMEWORK + ", against a comparator that is moved off the vertex", ALT)
    return _finish(algorithm, proof, three_penalties(proof, _span(proof, regularizer, mixing), divergence, mixing * T))


@FTRL.theorem(
    "anytime-ftrl", "pseudo", credit("re-derived", _FRAMEWORK + ", with a growing scale as in {}", ALT, ZIMMERT_SELDIN)
)
def anytime(algorithm: FTRL, proof: Derivation) -> tuple[FTRL, Expr]:
    """s_T·D + C·N^(2−γ)·Σ 1/(2s_t) for a scale s_t = c·t^k."""
    regularizer = _regularizer(algorithm, proof)
    gamma, C = _consistency(proof, regularizer)
    spread = _span(proof, regularizer)
    if algorithm.scale is not None:
        return algorithm, anytime_penalties(proof, spread, gamma, C, algorithm.scale)
    scale = sqrt(C * N ** (2 - gamma) / spread) * sqrt(t)
    proof.step("The scale that makes the penalties equal", equal(s, scale))
    anytime_penalties(proof, spread, gamma, C, scale)
    return algorithm.replace(scale=scale), proof.conclude("That is", 2 * sqrt(spread * C * T * N ** (2 - gamma)))
