"""Set two sides' kernels against each other for a batch of runs."""

from collections.abc import Callable, Sequence

import numpy as np
from sympy import S

from sims.engine import loop, streams
from sims.engine.loop import Plan, Results
from sims.engine.players import AdversaryKernels, Integers, Learner, Opponent, PolicyKernels, Rate
from sims.engine.schedules import in_floats
from theory.exact.symbols import t
from theory.smoothing.curves import Floats

NANOSECONDS_PER_CALL = 1e8
"""How long the loop runs before Python can report progress or take a Ctrl-C."""

MOST_ROUNDS_PER_CALL = 1 << 15
INTERPRETED_NANOSECONDS = 5e4


def is_varying(rates: Sequence[Rate]) -> bool:
    """Whether some rate changes with the round."""
    return any(rate.formula.has(t) for rate in rates)


def rate_rows(rates: Sequence[Rate], first: int, last: int) -> Floats:
    """The rates in rounds `first` to `last`: a row for each, or one row if none changes."""
    rounds = np.arange(first, (last if is_varying(rates) else first) + 1, dtype=float)
    rows = np.zeros((len(rounds), len(rates)))
    for column, (formula, name, most) in enumerate(rates):
        if formula is S.Zero:  # a part that is switched off
            continue
        with np.errstate(all="ignore"):
            rows[:, column] = values = in_floats(formula)(rounds)
        wrong = np.flatnonzero(~((values >= 1e-150) & (values <= most)))
        if name is not None and wrong.size:
            raise ValueError(
                f"{name} must be positive and at most {most:g} to be played, "
                f"not {values[wrong[0]]:g} in round {first + wrong[0]}"
            )
    return rows


def learner_view(policy: PolicyKernels, arms: int, lanes: int) -> Learner:
    """Fresh memory for a policy."""
    return Learner(
        estimates=aligned(arms, lanes),
        probabilities=aligned(arms, lanes),
        memory=aligned(policy.rows, lanes),
        private=np.tile(policy.private, (lanes, 1)),
        numbers=policy.numbers,
        rates=np.zeros(len(policy.rates)),
        stream=aligned(4, lanes).view(np.uint64),
        arm=aligned(1, lanes)[0].view(np.int64),
        loss=aligned(1, lanes)[0],
    )


def aligned(rows: int, lanes: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two and no thread shares one."""
    buffer = np.zeros(rows * lanes + 16)
    start = -buffer.ctypes.data % 64 // 8
    return buffer[start : start + rows * lanes].reshape(rows, lanes)


def nanoseconds_per_round(policy: PolicyKernels, adversary: AdversaryKernels) -> float:
    """Roughly what one round of one run costs. It only sizes the pieces of work."""
    compiled = policy.compiled and adversary.compiled
    return policy.nanoseconds + adversary.nanoseconds + (0 if compiled else INTERPRETED_NANOSECONDS)


def play_batch(
    policy: PolicyKernels,
    adversary: AdversaryKernels,
    arms: int,
    checkpoints: Integers,
    seed: int,
    runs: range,
    lanes: int,
    on_progress: Callable[[int], None] = lambda rounds: None,
    with_history: bool = False,
) -> Results:
    """Play `runs`, which is whole blocks of `lanes`. `on_progress` gets the rounds played, and may raise to stop."""
    T, count = int(checkpoints[-1]), len(runs)
    me = learner_view(policy, arms, lanes)
    them = Opponent(
        estimates=me.estimates,
        totals=aligned(arms, lanes),
        pulls=aligned(arms, lanes).view(np.int64),
        memory=aligned(max(adversary.rows, 1), lanes),
        private=np.tile(adversary.private, (lanes, 1)),
        numbers=adversary.numbers,
        stream=aligned(4, lanes).view(np.uint64),
        arm=me.arm,
        loss=me.loss,
    )
    plan = Plan(streams.keys(seed), runs.start, checkpoints, policy.private, adversary.private)
    out = Results(
        regret=np.zeros((count, len(checkpoints))),
        paid=np.zeros(count),
        totals=np.zeros((count, arms)),
        pulls=np.zeros((count, arms), dtype=np.int64),
        estimates=np.zeros((count, arms)),
        excess=np.zeros(count),
        history=np.zeros((T if with_history else 0, arms + 2)),
    )
    compiled = policy.compiled and adversary.compiled
    play = loop.compiled_play(me, them, plan, out) if compiled else loop.play.py_func  # type: ignore[attr-defined]
    kernels = (
        policy.refresh,
        policy.choose,
        policy.learn,
        adversary.commit,
        adversary.reveal,
        adversary.settle,
    )
    affordable = NANOSECONDS_PER_CALL / (lanes * nanoseconds_per_round(policy, adversary))
    stride = T if count > lanes else int(np.clip(affordable, 1, MOST_ROUNDS_PER_CALL))
    for first in range(1, T + 1, stride):
        last = min(first + stride - 1, T)
        rates = rate_rows(policy.rates, first, last)
        stopped, when, status = play(*kernels, me, them, plan, out, rates, first, last)
        if stopped == loop.POLICY_STOPPED:
            raise policy.failure(when, me, status)
        if stopped == loop.ADVERSARY_STOPPED:
            raise adversary.failure(when, them, status)
        on_progress(count * (last - first + 1))
    return out
