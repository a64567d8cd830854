"""Follow the perturbed leader, with each of its three estimators of 1/p."""

import math

import numpy as np
from sympy import oo

from sims.engine.compiler import inline, kernel
from sims.engine.floats import log
from sims.engine.players import Learner, PolicyKernels, Rate, learner_rests
from sims.engine.streams import State, advance, load, store, to_uniform, uniform
from sims.engine.tables import WIDTH
from sims.policies.noise import DEPTH_IN_PLAY, FULL_DEPTH, QUANTILE, chance_to_lead, noise_at, noise_tables
from sims.policies.registry import kernels_for
from theory.bounds.algorithms.ftpl import FTPL
from theory.exact.balls import approximate
from theory.smoothing.curves import Floats

SCALE = 0  # the rate
CAP, IS_CONDITIONAL = range(2)  # numbers
TABLES = WIDTH
LEAST, BEST, SURVIVAL = range(3)  # rows of memory


@kernel
def choose(t: int, me: Learner) -> int:
    """The arm with the largest noise − estimate/scale."""
    quantiles, rate, arm = me.numbers[TABLES + QUANTILE :], 1 / me.rates[SCALE], me.arm
    least, best, survival = me.memory[LEAST], me.memory[BEST], me.memory[SURVIVAL]
    for lane in range(len(arm)):
        least[lane], best[lane] = np.inf, -np.inf
    for i in range(len(me.estimates)):
        estimate = me.estimates[i]
        for lane in range(len(arm)):
            least[lane] = estimate[lane] if estimate[lane] < least[lane] else least[lane]
    for i in range(len(me.estimates)):
        estimate = me.estimates[i]
        for lane in range(len(arm)):
            survival[lane] = uniform(me.stream, lane)
        for lane in range(len(arm)):
            survival[lane] = noise_at(quantiles, survival[lane])
        for lane in range(len(arm)):
            score = survival[lane] - (estimate[lane] - least[lane]) * rate
            arm[lane] = i if score > best[lane] else arm[lane]
            best[lane] = score if score > best[lane] else best[lane]
    return 0


@inline
def _set_leads(leads: Floats, me: Learner, lane: int, arm: int) -> None:
    """How far the arm is ahead of each other arm, in units of the scale."""
    rate, own = 1 / me.rates[SCALE], me.estimates[arm, lane]
    for j in range(len(leads)):
        leads[j] = (me.estimates[np.uint64(j + (j >= arm)), lane] - own) * rate


@kernel
def distribution(t: int, me: Learner) -> int:
    """Each arm's probability, by integration."""
    leads = me.private[0, : len(me.estimates) - 1]
    for lane in range(len(me.arm)):
        for i in range(len(me.estimates)):
            _set_leads(leads, me, lane, i)
            me.probabilities[i, lane] = chance_to_lead(me.numbers[TABLES:], leads)
    return 0


@kernel
def learn_exactly(t: int, me: Learner) -> int:
    """Add loss/p to the played arm's estimate."""
    leads = me.private[0, : len(me.estimates) - 1]
    for lane in range(len(me.arm)):
        if me.loss[lane] > 0:
            _set_leads(leads, me, lane, me.arm[lane])
            chance = chance_to_lead(me.numbers[TABLES:], leads)
            me.estimates[me.arm[lane], lane] += me.loss[lane] / max(chance, 1e-100)
    return 0


@inline
def _wins_conditionally(
    quantiles: Floats, leads: Floats, rivals: int, drawn: Floats, state: State
) -> tuple[bool, State]:
    """One draw in which the arm has the largest noise among itself and the first `rivals` others."""
    word, state = advance(state)
    first = own = to_uniform(word)
    holder = rivals
    for j in range(rivals):
        word, state = advance(state)
        drawn[j] = survival = to_uniform(word)
        holder, own = j if survival < own else holder, min(own, survival)
    drawn[holder] = first  # the swap; a running exchange would leave the rivals unequal
    noise = noise_at(quantiles, own)
    for j in range(rivals):
        if noise_at(quantiles, drawn[j]) > noise + leads[j]:
            return False, state
    for j in range(rivals, len(leads)):
        word, state = advance(state)
        if to_uniform(word) < own and noise_at(quantiles, to_uniform(word)) > noise + leads[j]:
            return False, state
    return True, state


@kernel
def learn_by_resampling(t: int, me: Learner) -> int:
    """Add loss × (an estimate of 1/p) to the played arm's estimate.

    An arm can lead only when its noise is the largest among the A arms that are not behind it, which one draw
    in A is. So plain resampling is conditional draws with a geometric number of sure failures before each:
    the same law, from log N draws on average in place of N.
    """
    quantiles, cap, others = me.numbers[TABLES + QUANTILE :], me.numbers[CAP], len(me.estimates) - 1
    leads = me.private[0, :others]
    for lane in range(len(me.arm)):
        if me.loss[lane] == 0:
            continue
        _set_leads(leads, me, lane, me.arm[lane])
        rivals = 0
        for j in range(others):  # bring the arms that are not behind to the front
            lead = leads[j]
            leads[j], leads[rivals] = leads[rivals], lead
            rivals += lead <= 0
        skips = rivals > 0 and not me.numbers[IS_CONDITIONAL]
        per_failure = 1 / log(rivals / (rivals + 1)) if skips else 0.0
        state, draws, wins = load(me.stream, lane), 0.0, False
        while draws < cap and not wins:
            draws += 1
            if skips:
                word, state = advance(state)
                draws += math.floor(log(to_uniform(word)) * per_failure)
            wins, state = _wins_conditionally(quantiles, leads, rivals, me.private[0, others:], state)
        store(me.stream, lane, state)
        inverse = min(draws, cap) * (rivals + 1 if me.numbers[IS_CONDITIONAL] else 1)
        me.estimates[me.arm[lane], lane] += me.loss[lane] * inverse
    return 0


def perturbed_leader(algorithm: FTPL, N: int, depth: float = DEPTH_IN_PLAY) -> PolicyKernels:
    """The kernels. `distribution` works for the exact estimator alone, whose tables it needs."""
    is_exact, header = algorithm.estimator == "exact", np.zeros(TABLES)
    header[CAP] = math.inf if algorithm.cap in (None, oo) else approximate(algorithm.cap)
    header[IS_CONDITIONAL] = algorithm.estimator == "conditional"
    return PolicyKernels(
        refresh=learner_rests,
        distribution=distribution,
        choose=choose,
        learn=learn_exactly if is_exact else learn_by_resampling,
        numbers=np.concatenate([header, noise_tables(algorithm.law, depth, is_exact)]),
        rates=(Rate(algorithm.scale, "scale"),),
        rows=SURVIVAL + 1,
        private=np.zeros(2 * N),
        unbiased=header[CAP] == math.inf,
        resamples=not is_exact,
        nanoseconds=1000 + 400 * N if is_exact else 20 + N * (4 + 2 * math.log(N)),
    )


def to_full_depth(algorithm: FTPL, N: int) -> PolicyKernels:
    """Kernels whose `distribution` keeps its relative accuracy for probabilities down to 1e-280."""
    return perturbed_leader(algorithm.replace(estimator="exact", cap=None), N, FULL_DEPTH)


@kernels_for.register
def _ftpl(algorithm: FTPL, N: int, T: int) -> PolicyKernels:
    return perturbed_leader(algorithm, N)
