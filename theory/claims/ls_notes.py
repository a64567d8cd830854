"""Lattimore and Szepesvári, "Bandit Algorithms" (draft of chapter 12): Notes 1 to 4."""

from collections.abc import Iterator

from flint import arb
from sympy import S, exp

from theory.bounds.algorithms.exp3_ix import Exp3IX
from theory.bounds.references import KOCAK, NEU
from theory.claims.computations import b, beside, by, derived, exceeds, identity, inequality, tends, z
from theory.claims.enumeration import Path, ShortGame
from theory.claims.findings import Claim, Computation
from theory.claims.ls_chapter import bound_for_every_delta, last_display
from theory.claims.two_arms import exponential_chance, regret_at_least

LOWER_ORDER = "The `O` leaves out terms of lower order, as is usual in a note."
CITED = "the result is cited, and its proof is not in this copy"


@Claim(
    "ls.note-1",
    "incomplete proof",
    "Integrating the tail of either bound of Theorem 12.1 bounds the expected regret.",
    "(12.5) gives `√(8.5 n K Λ) + √(n K/(2 Λ)) + 1`. (12.6) is about one `δ` for each rate, so it cannot "
    "be integrated as it stands: integrate the corrected last display at that rate.",
    "that a mean is the integral of its tail",
)
def integrated_tail() -> Iterator[Computation]:
    yield by(bound_for_every_delta, last_display)
    words = "a tail bound `a + b log(1/δ)` integrates to `a + b`, since beyond `a + z` the tail leaves `b exp(−z/b)`"
    yield identity(words, -(b * exp(-z / b)).diff(z), exp(-z / b))
    yield tends("that tends to 0", exp(-z), z, S.Zero)


anytime = Claim(
    "ls.note-2",
    "not checkable",
    "The rates `η_t = 2 γ_t = √(log K/(K t))` give an anytime algorithm with about the same regret.",
    assumed="the note cites the result and gives no constant; the theorem ls.note-2 re-derives one here",
    credit=f"The note cites {KOCAK}. The anytime tail bound is due to {NEU}.",
)


@Claim(
    "ls.note-3",
    "not checkable",
    "With the estimates of Exp3-IX it is possible to show `R_n = O(√(K L^* log K))`, where `L^*` is the best arm's "
    "total loss.",
    f"{LOWER_ORDER} They matter at `L^* = 0`. The note writes `L_(in)` for `L_(ni)`, and low regret for low loss.",
    f"{CITED}; Markov's inequality for the time of the draws",
    credit="The note cites Allenberg et al. (2006), Abernethy et al. (2012) and Neu (2015b).",
)
def first_order() -> Iterator[Computation]:
    words = "on losses (0, 1), where `L^* = 0`, the first round has regret {} at any rate, and the leading term is {}"
    late = regret_at_least(exponential_chance(arb(1)), 10**9, arb(0.5))
    yield from beside(
        exceeds(words, ShortGame(Exp3IX(1), [(0, 1)]).expectation(Path.regret), 0),
        derived(exceeds("at `η = 2 γ = 1` and `n = 10^9` the regret is at least {}, above {}", late, 10)),
    )


@Claim(
    "ls.note-4",
    "not checkable",
    "With `Q_n = Σ_t ‖x_t − μ‖`, an algorithm of Hazan and Kale has `R_n = O(K^2 √(Q_t))`.",
    f"{LOWER_ORDER} They matter at `Q_n = 0`: every policy has regret at least 1/2 on the constant losses (0, 1) or "
    "on (1, 0). Quadratic variation usually sums `‖x_t − μ‖^2`, and `Q_t` stands for `Q_n`.",
    CITED,
    credit="The note cites Hazan and Kale (2011), and Bubeck et al. (2018) for removing the factor in K.",
)
def variation() -> Iterator[Computation]:
    yield from beside(inequality("max(p, 1 − p) ≥ 1/2"))
