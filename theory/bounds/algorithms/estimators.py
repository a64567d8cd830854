"""How one observed loss becomes an estimate for every arm. Theorems read these formulas, and kernels play them."""

from typing import NamedTuple

from sympy import Expr, S

from theory.bounds.algorithms.base import rate
from theory.certify.pieces import piecewise
from theory.exact.conditions import below
from theory.exact.frozen import Frozen
from theory.exact.parameters import GAME_SYMBOLS, Parameter, exact, invalid
from theory.exact.switches import Max, Min
from theory.exact.symbols import loss, p, round_scale, t
from theory.smoothing.regularizers.separable import Regularizer


class Estimate(NamedTuple):
    """An arm's estimate if it is `played`, and if it is `passed` over.

    They are formulas in the arm's probability p, the observed `loss`, the round t, and its scale `round_scale`.
    """

    played: Expr
    passed: Expr = S.Zero


class Estimator(Frozen):
    """A part of `FTRL`. A new one gives its `estimate`, and its `title` for tables."""

    title: str

    def estimate(self, regularizer: Regularizer) -> Estimate:
        """Its formulas, beside this regulariser."""
        raise NotImplementedError


class Importance(Estimator):
    """Importance weights: loss/p for the arm that was played, and 0 for the others."""

    title = "importance weights"

    def __init__(self) -> None:
        self._freeze()

    def estimate(self, regularizer: Regularizer) -> Estimate:
        return Estimate(loss / p)


class Implicit(Estimator):
    """Implicit exploration: loss/(p + gamma) for the arm that was played. gamma may change with the round.

    Source: Kocák, Neu, Valko and Munos, "Efficient learning by implicit exploration in bandit problems with side
    observations".
    """

    title = "implicit exploration"
    gamma: Expr

    def __init__(self, gamma: Parameter) -> None:
        if gamma is None:
            raise invalid("gamma", gamma, "a positive number or formula")
        self._freeze(gamma=rate(gamma, "gamma"))

    def demands(self) -> list[Expr]:
        return [below(0, self.gamma)]

    def estimate(self, regularizer: Regularizer) -> Estimate:
        return Estimate(loss / (p + self.gamma))


class Baseline(Estimator):
    """Every arm gets b, and the one that was played gets (loss − b)/p more. That is unbiased, whatever b is.

    b is a `formula` in the arm's p, the round t, its scale s, N and T. Left out, it is ½ − κ·(1 − 2p)/(8s) clipped to
    [0, 1], where κ = w′/(3p) and w = 1/ψ″. That model-derived choice balances the third-order terms of losses 0 and 1.
    Source of the form: Zimmert and Seldin, "Tsallis-INF: An Optimal Algorithm for Stochastic and Adversarial Bandits".
    """

    title, unnamed = "a baseline", "formula"
    formula: Expr | None

    def __init__(self, formula: Parameter | None = None) -> None:
        may_use = (*GAME_SYMBOLS, t, p, round_scale)
        self._freeze(formula=None if formula is None else exact(formula, "the baseline", may_use))

    @property
    def left_out(self) -> list[str]:
        return []  # the default follows from the regulariser, and is not tuned

    def baseline(self, regularizer: Regularizer) -> Expr:
        """b."""
        if self.formula is not None:
            return self.formula
        kappa = piecewise((c._replace(expr=(1 / c.expr).diff(p) / (3 * p)) for c in regularizer.curvatures), p)
        return Min(S.One, Max(S.Zero, S.Half - kappa * (1 - 2 * p) / (8 * round_scale)))

    def estimate(self, regularizer: Regularizer) -> Estimate:
        b = self.baseline(regularizer)
        return Estimate(b + (loss - b) / p, b)
