"""What the theorems about Exp3-IX cite. docs/derivations.md has the arguments."""

from typing import Any

from sympy import log

from theory.bounds.algorithms.estimators import Implicit
from theory.bounds.lemmas import FALLING, OURS, RATES, REGRET, Lemma, gamma, is_steady, last_rate, level, likely
from theory.bounds.references import LS
from theory.bounds.setting import REGRETS
from theory.exact.conditions import at_most, equal
from theory.exact.letters import letter
from theory.exact.symbols import N, T, eta
from theory.smoothing.regularizers.separable import Shannon

kappa = gamma + eta / 2

OVERESTIMATE = letter("Lhat_i") - letter("L_i")
"""The comparator's estimated total loss less its true one. In a bound on a mean, each such letter is its mean."""

ESTIMATES, WEIGHTED_ESTIMATES = letter("Lhat_Sigma"), letter("Lhat_eta")
"""The estimates summed over arms and rounds: as they are, and each times its round's rate."""

_LEMMA_12_1, _LEMMA_12_2 = f"{LS.authors}, Lemma 12.1", f"{LS.authors}, Lemma 12.2"


def _any_rate(algorithm: Any) -> bool:
    played = algorithm.composition
    return isinstance(getattr(played, "estimator", None), Implicit) and played.regularizer == Shannon()


def _steady(algorithm: Any) -> bool:
    return _any_rate(algorithm) and is_steady(algorithm)


PATHWISE = Lemma(
    "implicit exploration",
    f"{LS.authors}, (12.3) and Lemma 12.3",
    "The regret to arm `i`, on every path",
    at_most(REGRET, log(N) / eta + OVERESTIMATE + kappa * ESTIMATES),
    _steady,
    senses=REGRETS,
)
EVERY_ARM = likely(
    "every arm's estimate",
    _LEMMA_12_2,
    "No arm's estimate exceeds the truth by much",
    at_most(OVERESTIMATE, log(N / level) / (2 * gamma)),
    _steady,
)
ALL_ARMS = likely(
    "sum of the estimates",
    _LEMMA_12_2,
    "Nor does their sum",
    at_most(ESTIMATES, N * T + log(1 / level) / (2 * gamma)),
    _steady,
)
BOTH_DEVIATIONS = likely(
    "both deviations",
    _LEMMA_12_1,
    "One event for each arm bounds both deviations together",
    at_most(OVERESTIMATE + kappa * ESTIMATES, kappa * N * T + (1 + kappa) * log(N / level) / (2 * gamma)),
    _steady,
)
MEAN_OF_FIXED_ARM = Lemma(
    "mean of a fixed arm",
    f"{LS.authors}, (12.4)",
    "A fixed arm's estimate is biased downwards, so in the mean",
    at_most(OVERESTIMATE, 0),
    _steady,
)
MEAN_OF_BEST_ARM = Lemma(
    "mean of the best arm",
    _LEMMA_12_1,
    "The largest overestimate of an arm, in the mean",
    at_most(OVERESTIMATE, log(N) / (2 * gamma)),
    _steady,
    senses=("expected",),
)
MEAN_OF_ALL_ARMS = Lemma(
    "mean of the sum",
    OURS,
    "The estimates' sum, in the mean, by concavity",
    at_most(ESTIMATES, N * T / (1 + N * gamma)),
    _steady,
    senses=("pseudo", "expected"),
)

_SCHEDULE = (*FALLING, equal(gamma, eta / 2))

ANYTIME_PATHWISE = Lemma(
    "implicit exploration at a falling rate",
    OURS,
    "The regret to arm `i`, on every path, where a sum weights each estimate by its rate",
    at_most(REGRET, log(N) / last_rate + OVERESTIMATE + WEIGHTED_ESTIMATES),
    _any_rate,
    _SCHEDULE,
    senses=REGRETS,
)
ANYTIME_EVERY_ARM = likely(
    "every arm's estimate at a falling rate",
    _LEMMA_12_1,
    EVERY_ARM.words,
    at_most(OVERESTIMATE, log(N / level) / last_rate),
    _any_rate,
    _SCHEDULE,
)
ANYTIME_ALL_ARMS = likely(
    "weighted sum of the estimates",
    _LEMMA_12_1,
    "Nor does their weighted sum",
    at_most(WEIGHTED_ESTIMATES, N * RATES + log(1 / level)),
    _any_rate,
    _SCHEDULE,
)
