"""Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness": which adversaries it covers."""

from collections.abc import Iterator, Sequence

from flint import arb

from theory.bounds.algorithms.exp3 import Exp3
from theory.claims.alt_framework import FIXED_LOSSES, penalties
from theory.claims.alt_tsallis import EQUATION_6
from theory.claims.computations import alpha, beside, counterexample, derived, eta, exceeds, value_at
from theory.claims.enumeration import Path, ShortGame
from theory.claims.findings import Claim, Computation
from theory.claims.two_arms import draw_times, tsallis_chance
from theory.exact.symbols import N, T


def _trap(scale: int) -> tuple[int, int, int, int, arb]:
    """The draws that spring a trap, the rounds of bait and of punishment, T, and the least regret."""
    chance = tsallis_chance(arb(scale))
    gaps = list(draw_times(chance, scale**6))
    # Once the gap is well past scale², the next draw multiplies it.
    draws = next(count for count, gap in enumerate(gaps, 2) if gap > 20 * scale**2)
    before, after = gaps[draws - 2 : draws]
    wait, punishment = (int((after / share).floor().unique_fmpz()) for share in (16, 4))
    bait = 2 * int(before.ceil().unique_fmpz()) + wait
    # By Markov's inequality the other draws come in time with probability ½; the last has `wait` tries.
    springs = (1 - (1 - chance(before)) ** wait) / 2
    # A draw of the leader narrows the gap by at most 2, so half remains. Unsprung, the regret is ≥ 0.
    regret = springs * (punishment * (1 - chance(after / 2)) - bait)
    return draws, bait, punishment, bait + punishment, regret


def _reward_the_first_draw(played: Sequence[int]) -> tuple[int, int]:
    return (played[0], 1 - played[0]) if played else (1, 1)


@Claim(
    FIXED_LOSSES.id,
    "needs a condition",
    "An adversary chooses `g_t` in round `t`, and the bounds are on the expected regret to the best arm in "
    "hindsight. The text does not say whether the adversary may see the earlier draws.",
    "It may not. That is evidently meant: Lemma 2.1 keeps `Φ(G_T)` outside the expectation, and its proof "
    "starts from one sequence of losses. Every regret bound of the paper is read so here. Against an adversary "
    "that sees the draws, the same formulas bound the pseudo-regret, the largest expected regret to one arm.",
    "for Theorem 3.1, the use of Markov's inequality for the time of the draws",
)
def adaptive_adversary() -> Iterator[Computation]:
    game = ShortGame(Exp3(1), _reward_the_first_draw, rounds=3)
    words = (
        "give Exp3 at rate 1 the losses (1, 1), then twice a loss on the arm it did not draw first: "
        "over all paths the regret is {} and the right side of Lemma 2.1 is {}"
    )
    yield counterexample(words, game.expectation(Path.regret), game.expectation(penalties))
    scale = 1000
    draws, bait, punishment, rounds, regret = _trap(scale)
    words = (
        f"Theorem 3.1 needs the condition too: at `N = 2`, `α = 1/2`, `η = {scale}`, `T = {rounds}`, give losses "
        f"(0, 1) for at most {bait} rounds, and as soon as arm 2 has been drawn {draws} times give (1, 0) for "
        f"{punishment} rounds, with no other losses: the expected regret is at least {{}}, and the bound is {{}}"
    )
    printed = value_at(EQUATION_6, {N: 2, alpha: "1/2", eta: scale, T: rounds})
    yield from beside(derived(exceeds(words, regret, printed)))
