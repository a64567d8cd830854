"""An algorithm's potential at many vectors of estimates at once, each a row with a scale of its own."""

import numpy as np
from sympy import S

import theory
from sims.engine.batch import rate_rows
from sims.engine.players import Integers, Rate
from sims.engine.schedules import in_floats
from sims.play.one_round import States
from sims.policies import kernels_for
from theory.exact.balls import approximate
from theory.exact.parameters import invalid
from theory.smoothing.curves import Floats

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(10)


def _gaps(estimates: Floats) -> Floats:
    behind: Floats = estimates - estimates.min(axis=1, keepdims=True)
    return behind


class Smoothed:
    """The potential of FTRL or FTPL, with the `scales` of rounds 1 to T."""

    def __init__(self, leader: theory.FTRL | theory.FTPL, N: int, T: int) -> None:
        self.scales = np.broadcast_to(rate_rows([Rate(leader.scale, "scale")], 1, T)[:, 0], T)
        self._at_scale_one = kernels_for(leader.replace(scale=1), N, T)

    def gradients(self, estimates: Floats, scales: Floats) -> Floats:
        """The distributions that it plays."""
        parts = np.array_split(_gaps(estimates) / scales[:, None], 1 + estimates.size // 20_000)
        return np.vstack([States(self._at_scale_one, part.T).probabilities(1).T for part in parts if len(part)])

    def excess(self, estimates: Floats, scales: Floats) -> Floats:
        """The potential less the maximum that it smooths."""
        raise NotImplementedError

    def divergences(self, estimates: Floats, played: Floats, arms: Integers) -> Floats:
        """The Bregman divergence from each row of a run's estimates to the next, given the gradients `played`."""
        raise NotImplementedError


class _Regularized(Smoothed):
    def __init__(self, leader: theory.FTRL, N: int, T: int) -> None:
        super().__init__(leader.replace(estimator=theory.Importance()), N, T)
        self._pieces = leader.regularizer.pieces

    def _cost(self, chances: Floats, estimates: Floats, scales: Floats) -> Floats:
        """What the leader minimises, less the least estimate."""
        inside, psi = chances.clip(1e-300, np.nextafter(1, 0)), np.zeros_like(chances)
        for low, _, formula in self._pieces:
            within = inside >= approximate(low)
            with np.errstate(all="ignore"):  # beyond its own piece, where the next one overwrites it
                psi[within] = in_floats(formula, theory.p)(inside[within])
        found: Floats = (chances * _gaps(estimates)).sum(axis=1) + scales * psi.sum(axis=1)
        return found

    def excess(self, estimates: Floats, scales: Floats) -> Floats:
        return -self._cost(self.gradients(estimates, scales), estimates, scales)

    def divergences(self, estimates: Floats, played: Floats, arms: Integers) -> Floats:
        """How much more the round's distribution costs than the best one, once the round's estimates are in."""
        return self._cost(played, estimates[1:], self.scales) + self.excess(estimates[1:], self.scales)


class _Perturbed(Smoothed):
    def __init__(self, leader: theory.FTPL, N: int, T: int) -> None:
        super().__init__(leader.replace(estimator="exact", cap=None), N, T)
        self._law, self._scale = leader.law, leader.scale

    def excess(self, estimates: Floats, scales: Floats) -> Floats:
        return np.array([theory.potential(self._law, row, self._scale).value for row in _gaps(estimates)])

    def divergences(self, estimates: Floats, played: Floats, arms: Integers) -> Floats:
        """The integral of the fall in the played arm's probability along its update."""
        found, steps = np.zeros(len(arms)), np.diff(estimates, axis=0).sum(axis=1)
        start, end = 0.0, self.scales[0] / 2
        while (rounds := np.flatnonzero(steps > start)).size:
            half, own = (np.minimum(steps[rounds], end) - start) / 2, (np.arange(len(rounds)), arms[rounds])
            for node, weight in zip(_NODES, _WEIGHTS, strict=True):
                moved = estimates[rounds]
                moved[own] += start + half * (1 + node)
                found[rounds] += weight * half * (played[rounds] - self.gradients(moved, self.scales[rounds]))[own]
            start, end = end, 1.5 * end
        return found


def smoothed(algorithm: object, N: int, T: int) -> Smoothed:
    """The potential whose gradient an algorithm plays."""
    leader = algorithm.composition if isinstance(algorithm, theory.Algorithm) else None
    if isinstance(leader, theory.FTRL) and not kernels_for(algorithm, N, T).remembers:
        return _Regularized(leader.subs({theory.N: S(N), theory.T: S(T)}), N, T)
    if isinstance(leader, theory.FTPL) and theory.t not in leader.free_symbols:
        return _Perturbed(leader, N, T)
    raise invalid("algorithm", algorithm, "FTRL, one that is composed as FTRL, or FTPL at a constant rate")
