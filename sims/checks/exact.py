"""Expected regret with no sampling error, by following every path of a short game."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sims.adversaries.matrix import Losses
from sims.play.games import playable
from sims.play.one_round import States, determined_kernels

MOST_PATH_CELLS = 2**24


def exact_regret(algorithm: Any, losses: Losses | ArrayLike) -> float:
    """The expected regret on a fixed loss matrix (rounds × arms), from all N^T sequences of arms.

    It runs the same kernels as `simulate`. The algorithm must not resample, and N^T may be at most 2^24.
    """
    matrix = (losses if isinstance(losses, Losses) else Losses(losses)).matrix
    T, N = matrix.shape
    if T * math.log2(N) > math.log2(MOST_PATH_CELLS):
        raise ValueError(f"losses must have N^T at most 2^24 paths to be enumerated, not {N}^{T}; use simulate")
    kernels = determined_kernels(playable(algorithm, N, T), N, T, "exact_regret")

    def expected_loss(states: States, weights: Any, t: int) -> float:
        reached = states.probabilities(t) * weights
        total = float(reached.sum(axis=1) @ matrix[t - 1])
        if t == T:
            return total
        estimates, private = zip(*(states.after(arm, matrix[t - 1, arm]) for arm in range(N)), strict=True)
        joined, rows, chances = np.hstack(estimates), np.vstack(private), reached.ravel()
        live = np.flatnonzero(chances > 0)
        for part in np.array_split(live, 1 + len(live) * N // 8192):  # depth first, so that memory stays small
            total += expected_loss(States(kernels, joined[:, part], rows[part]), chances[part], t + 1)
        return total

    return expected_loss(States(kernels, np.zeros((N, 1))), np.ones(1), 1) - float(matrix.sum(axis=0).min())
