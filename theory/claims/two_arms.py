"""Games too long to enumerate, in which the state is one number: the gap between two arms' loss estimates."""

from collections.abc import Callable, Iterator

from flint import arb

from theory.claims.enumeration import softmin, total

Chance = Callable[[arb], arb]
"""The probability of the arm that is behind by this gap."""


def exponential_chance(rate: arb) -> Chance:
    """That probability under exponential weights."""
    return lambda gap: softmin([arb(0), gap], rate)[1]


def tsallis_chance(scale: arb) -> Chance:
    """That probability under Tsallis entropy ½, which solves scale·(p^(−½) − (1 − p)^(−½)) = gap."""

    def chance(gap: arb) -> arb:
        d = gap / scale
        return 4 / (d + (d * d + 4 + 4 * (1 + d * d).sqrt()).sqrt()) ** 2

    return chance


def draw_times(chance: Chance, horizon: int, gamma: arb | int = 0) -> Iterator[arb]:
    """Under losses (0, 1) for ever, the mean round of each draw of arm 2, as far as the horizon.

    Only such a draw changes the estimates, so the waits are geometric. At gamma = 0 the mean is the gap.
    """
    gap, time = arb(0), arb(0)
    while (time := time + 1 / chance(gap)) < horizon:
        gap += 1 / (chance(gap) + gamma)
        yield time


def regret_at_least(chance: Chance, horizon: int, gamma: arb | int = 0) -> arb:
    """Under losses (0, 1) the regret counts the draws of arm 2. Markov's inequality bounds their delay."""
    return total(1 - time / horizon for time in draw_times(chance, horizon, gamma))
