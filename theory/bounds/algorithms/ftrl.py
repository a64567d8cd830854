"""Follow the regularised leader."""

import math
from typing import Any

from sympy import Dummy, Expr, S, log, sqrt

from theory.bounds.algorithms import ftrl_lemmas as lemmas
from theory.bounds.algorithms.base import Algorithm, OpenShape, Theorem, rate
from theory.bounds.algorithms.estimators import Estimate, Estimator, Importance
from theory.bounds.algorithms.ftrl_lemmas import epsilon
from theory.bounds.algorithms.gbpa import CONSISTENT_DIVERGENCE, C, D, exponent, power_schedule
from theory.bounds.derivation import CONSTANT_DIGITS, Derivation, NotApplicableError, OtherKindError
from theory.bounds.lemmas import POWER_SUM, L, last_rate, s
from theory.bounds.references import ALT, AUDIBERT_BUBECK, AUER, FOSTER, ZIMMERT_SELDIN, credit
from theory.exact.conditions import below
from theory.exact.held_functions import substitute
from theory.exact.parameters import Parameter, invalid
from theory.exact.switches import If
from theory.exact.symbols import N, T, eta, t
from theory.smoothing.regularizers.constants import best_gamma, span
from theory.smoothing.regularizers.separable import LogBarrier, Regularizer, Shannon, Tsallis
from theory.smoothing.tuning import balance, float_function, minimize, short_rational

_FRAMEWORK = "{}, Lemma 2.1 and Theorem 2.3"
SHANNON = credit("printed", "{}, Theorem 3.1 as `alpha` tends to 1; Exp3 and its bound are due to {}", ALT, AUER)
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
    """A constant with no closed form needs the regulariser at the setting's numbers, and then holds only there."""
    regularizer = algorithm.regularizer
    if isinstance(regularizer, Tsallis):
        return regularizer
    known = {
        name: value
        for name, value in proof.setting.values.items()
        if name in regularizer.free_symbols and value.is_number
    }
    proof.only_for |= known
    try:
        found: Regularizer = regularizer.subs(known).as_sum()
        for condition in found.conditions:
            proof.require(condition)
        found.pieces  # noqa: B018 (it raises if the formula is not proved convex)
    except ValueError:
        raise NotApplicableError(
            "it needs numbers in the regulariser, or a formula that is plainly a weighted sum of convex terms"
        ) from None
    return found


def _consistency(proof: Derivation, regularizer: Regularizer, gamma: Expr | None = None) -> None:
    gamma = best_gamma(regularizer, proof.setting.N, CONSTANT_DIGITS) if gamma is None else gamma
    proof.choose("The exponent of differential consistency", exponent, gamma)
    proof.certify(lemmas.CONSISTENCY, regularizer)


def _comparator(proof: Derivation, regularizer: Regularizer, mixing: Expr = S.Zero) -> None:
    if mixing == 0:
        proof.let(epsilon, mixing)
    else:
        proof.choose("Moving the comparator towards uniform costs `epsilon` a round", epsilon, mixing)
    proof.certify(lemmas.RANGE, regularizer)


def _comparator_for_barrier(proof: Derivation, regularizer: Regularizer) -> None:
    """A comparator that the regulariser is finite at."""
    if span(regularizer, S.Zero) is not None:
        _comparator(proof, regularizer)
        return
    proof.require(below(N, T))
    _comparator(proof, regularizer, N / T)
    if isinstance(regularizer, LogBarrier):
        proof.enlarge("Every arm of the comparator has at least `1/T`", lemmas.RANGE, N * log(T / N))


_B, _RATIO = Dummy("B", positive=True), Dummy("r", positive=True)  # they keep what stands under one root together
_AT_FIXED_SCALE = s * D + CONSISTENT_DIVERGENCE + epsilon * T


def _three_penalties(proof: Derivation) -> None:
    for lemma in (lemmas.CONSISTENT, lemmas.PENALTIES, lemmas.FIXED_SCALE):
        proof.cite(lemma)
    proof.inequality("Together", _AT_FIXED_SCALE)


def _tuned(algorithm: FTRL, proof: Derivation) -> FTRL:
    proof.require_constant(scale=algorithm.scale)
    return algorithm.replace(scale=proof.tune(s, algorithm.scale))


@FTRL.theorem("alt.thm-3.1", "pseudo", credit("printed", "{}, Theorem 3.1" + _INF, ALT, AUDIBERT_BUBECK))
def tsallis_theorem(algorithm: FTRL, proof: Derivation) -> FTRL:
    """s·(N^(1−α) − 1)/(1 − α) + N^α·T/(2sα), and its limit α → 1."""
    entropy = _require_kind(algorithm, Tsallis, Shannon)
    _consistency(proof, entropy)
    _comparator(proof, entropy)
    _three_penalties(proof)
    filled = _tuned(algorithm, proof)
    if isinstance(entropy, Shannon):
        proof.credit = SHANNON
    elif algorithm.scale is None:
        alpha = entropy.alpha
        proof.identity("That is", sqrt(2 * T * (N - N**alpha) / (alpha * (1 - alpha))))
    return filled


@FTRL.theorem("alt.cor-3.2", "pseudo", credit("printed", "{}, Corollary 3.2" + _INF, ALT, AUDIBERT_BUBECK))
def tsallis_corollary(algorithm: FTRL, proof: Derivation) -> FTRL:
    """√(2TN/(α(1 − α))) at the paper's scale."""
    entropy = _require_kind(algorithm, Tsallis)
    alpha = entropy.alpha
    _consistency(proof, entropy)
    _comparator(proof, entropy)
    _three_penalties(proof)
    proof.inequality("Dropping the `-1`", s * N ** (1 - alpha) / (1 - alpha) + CONSISTENT_DIVERGENCE)
    scale = sqrt(T * (1 - alpha) / (2 * alpha)) * N ** (alpha - S.Half)
    proof.choose("The derivative vanishes at", s, scale, minimises=proof.bound)
    proof.identity("There", sqrt(2 * T * N / (alpha * (1 - alpha))))
    return algorithm.replace(scale=proof.fix("scale", algorithm.scale, scale))


@FTRL.theorem("first-order", "pseudo", credit("re-derived", "The first-order bound for log-barrier of {}", FOSTER))
def first_order(algorithm: FTRL, proof: Derivation) -> FTRL:
    """(s·D + N + C·L/(2s))/(1 − C/(2s)), if one fixed arm loses at most L and the exponent γ is 2."""
    proof.require_constant(scale=algorithm.scale)
    if proof.setting.best_loss is None:
        raise OtherKindError("it needs best_loss, a limit on the best arm's total loss")
    proof.let(L, proof.setting.best_loss)
    regularizer = _regularizer(algorithm, proof)
    _consistency(proof, regularizer, S(2))
    _comparator_for_barrier(proof, regularizer)
    for lemma in (lemmas.SMALL_LOSSES, lemmas.PENALTIES, lemmas.FIXED_SCALE):
        proof.cite(lemma)
    solved = (s * D + epsilon * T + C * L / (2 * s)) / (1 - C / (2 * s))
    proof.inequality("Solving for `R`, where `s` is above `C/2`", solved, since=below(C / 2, s))
    if algorithm.scale is not None:
        proof.require(below(C / 2, algorithm.scale), "the scale")
        return _tuned(algorithm, proof)
    # In the excess e = s − C/2 the bound is D·e + B/e + C·D + εT.
    proof.let(_B, (C * D / 2 + epsilon * T + L) * C / 2)
    proof.choose("The derivative vanishes at", s, C / 2 + sqrt(_B / D), minimises=solved)
    proof.identity("There", 2 * sqrt(_B * D) + C * D + epsilon * T)
    return algorithm.replace(scale=proof.known(s))


@FTRL.theorem("log-barrier", "pseudo", credit("re-derived", "{}", FOSTER))
def log_barrier(algorithm: FTRL, proof: Derivation) -> FTRL:
    """N + s·N·log(T/N) + T/(2s) for T > N."""
    _consistency(proof, _require_kind(algorithm, LogBarrier))
    _comparator_for_barrier(proof, algorithm.regularizer)
    _three_penalties(proof)
    return _tuned(algorithm, proof)


def _best_mixing(regularizer: Regularizer, scale: Expr | None, proof: Derivation) -> Expr:
    """How far to move the comparator when the regulariser is infinite at a vertex."""
    bound = substitute(_AT_FIXED_SCALE, proof.values | {D: span(regularizer, epsilon)})
    tuned = balance(bound, s)[1] if scale is None else substitute(bound, {s: scale})
    cost = proof.setting.at(substitute(tuned, proof.ends("upper")))
    if cost.free_symbols != {epsilon} or cost.has(If):
        proof.require(below(N, T))
        return N / T
    at = float_function(cost, epsilon)
    return short_rational(math.exp(minimize(lambda v: at(math.exp(v)), -math.log(int(proof.setting.T)) - 20, -0.01)))


@FTRL.theorem("alt.thm-2.3", "pseudo", credit("printed", _FRAMEWORK, ALT))
def any_regularizer(algorithm: FTRL, proof: Derivation) -> FTRL:
    """s·D + T·C·N^(2−γ)/(2s), and εT more where the comparator must move."""
    proof.require_constant(scale=algorithm.scale)
    regularizer = _regularizer(algorithm, proof)
    _consistency(proof, regularizer)
    if span(regularizer, S.Zero) is None:
        proof.credit = credit("repaired", _FRAMEWORK + ", against a comparator that is moved off the vertex", ALT)
        _comparator(proof, regularizer, _best_mixing(regularizer, algorithm.scale, proof))
    else:
        _comparator(proof, regularizer)
    _three_penalties(proof)
    return _tuned(algorithm, proof)


def growing_scale(proof: Derivation, scale: Expr) -> None:
    """The penalties at a scale c·t^k, all but the divergence. The comparator must have been chosen."""
    proof.choose("The scale", s, scale)
    proof.let(eta, 1 / s)
    power_schedule(proof, "the learning rate 1/scale")
    proof.cite(lemmas.PENALTIES)
    proof.cite(lemmas.GROWING_SCALE)


@FTRL.theorem(
    "anytime-ftrl", "pseudo", credit("re-derived", _FRAMEWORK + ", with a growing scale as in {}", ALT, ZIMMERT_SELDIN)
)
def anytime(algorithm: FTRL, proof: Derivation) -> FTRL:
    """s_T·D + C·N^(2−γ)·Σ 1/(2s_t) for a scale s_t = c·t^k."""
    regularizer = _regularizer(algorithm, proof)
    _consistency(proof, regularizer)
    _comparator(proof, regularizer)
    weight = C * N ** (2 - exponent)
    proof.let(_RATIO, weight / D)
    growing_scale(proof, sqrt(_RATIO * t) if algorithm.scale is None else algorithm.scale)
    proof.cite(lemmas.CONSISTENT_EACH_ROUND)
    proof.inequality("Together", D / last_rate + weight / 2 * POWER_SUM.statement.rhs)
    if algorithm.scale is None:
        proof.let(_B, D * C)
        proof.identity("That is", 2 * sqrt(_B * T * N ** (2 - exponent)))
    return algorithm.replace(scale=proof.known(s))
