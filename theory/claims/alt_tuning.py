"""Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness": section 3, the choice of η and α."""

from collections.abc import Iterator

from sympy import S, log, sqrt

from theory.bounds.algorithms.ftrl import FTRL
from theory.bounds.choosing import bound
from theory.bounds.references import AUDIBERT_BUBECK, AUER
from theory.claims.alt_framework import FIXED_LOSSES
from theory.claims.alt_tsallis import ENTROPY_TERM, EQUATION_6, OVERESTIMATION, tsallis_limit, tsallis_theorem
from theory.claims.computations import a, alpha, beside, by, counterexample, eta, identity, inequality, p, value_at, z
from theory.claims.findings import Claim, Computation
from theory.exact.symbols import N, T
from theory.smoothing.regularizers.separable import Tsallis

SHANNON_BOUND = eta * log(N) + N * T / (2 * eta)
CITED_CONSTANT = "The paper cites the constant from Bubeck and Cesa-Bianchi (2012)."


@Claim(
    "alt.sec-3.eta-limit",
    "misprint",
    "At `η = √(N log N/T)` the bound (6) tends to `2 √(T N log N)` as `α → 1`.",
    "`T` and `log N` have changed places. At `η = √(N T/log N)` the limit is `1.5 √(T N log N)`, so the printed "
    "value is a valid bound. The best choice, `η = √(N T/(2 log N))`, gives `√(2 T N log N)`.",
)
def eta_limit() -> Iterator[Computation]:
    at = {N: 10, T: 10_000}
    found = SHANNON_BOUND.subs(eta, sqrt(N * log(N) / T))
    yield by(tsallis_limit)
    words = "at `N = 10`, `T = 10000` the limit is {}, not {}"
    yield counterexample(words, value_at(found, at), value_at(2 * sqrt(T * N * log(N)), at))
    limit = SHANNON_BOUND.subs(log(N), z)
    yield from beside(
        identity("the exchange gives the factor 1.5", limit.subs(eta, sqrt(N * T / z)), 3 * sqrt(T * N * z) / 2),
        identity("the best choice gives `√2`", limit.subs(eta, sqrt(N * T / (2 * z))), sqrt(2 * T * N * z)),
    )


@Claim(
    "alt.sec-3.alpha-one-suboptimal",
    "asymptotic",
    "`α → 1` is not the best choice in (6), as Corollary 3.2 shows by removing the factor `√(log N)`.",
    "At its best `η`, (6) is `√(2 T (N − N^α)/(α (1 − α)))`. Some `α < 1` beats the limit just when `N ≥ 8`.",
    "reading the inequalities with `z = (1 − α) log N`, and `α = 0.99` for the first",
)
def alpha_one() -> Iterator[Computation]:
    words = "the product of the two terms of (6) is `T N (1 − N^(α−1))/(2 α (1 − α))`"
    product = OVERESTIMATION * (EQUATION_6 - OVERESTIMATION)
    yield identity(words, product, T * N * (1 - N ** (alpha - 1)) / (2 * alpha * (1 - alpha)))
    yield inequality("1 − exp(−z) < 0.99*z", "z ≥ log(8)/100")
    yield from beside(inequality("log(7) < 2"), inequality("1 − exp(−z) > α*z", "0 < z ≤ 2*(1 − α)", "0 < α < 1"))


@Claim(
    "alt.cor-3.2",
    "loose",
    "For `0 < α < 1`, `η = √(T (1 − α)/(2 α)) N^(α−1/2)` gives `E Regret ≤ √(2 T N/(α (1 − α)))`, which is "
    "`2 √(2 T N)` at `α = 1/2`.",
    "`η = √(T (1 − α) N^α/(2 α (N^(1−α) − 1)))` gives `√(2 T (N − N^α)/(α (1 − α)))`.",
    given=(FIXED_LOSSES,),
    credit=CITED_CONSTANT,
)
def tsallis_corollary() -> Iterator[Computation]:
    yield by(tsallis_theorem)
    # With α = 1/(1 + a), sympy knows that 1 − α is positive.
    left = (EQUATION_6 + eta / (1 - alpha)).subs(eta, sqrt(T * a / 2) * N ** (alpha - S.Half))
    words = "at this `η`, (6) is the printed value less `η/(1 − α)`"
    yield identity(words, left.subs(alpha, 1 / (1 + a)), (1 + a) * sqrt(2 * T * N / a))
    found = bound(FTRL(Tsallis(S.Half)), theorem="alt.cor-3.2").expr
    yield identity("at `α = 1/2` the bound is `2 √(2 T N)`", found, 2 * sqrt(2 * T * N))


@Claim(
    "alt.sec-3.inf",
    "unproved",
    "The implicitly normalised forecaster with the potential `(−η x)^(−q)`, `q > 1`, is optimal, and has regret "
    "at most `2 √(2 T N)`.",
    "The exponent `q` is the entropy with `α = 1 − 1/q`, for which Corollary 3.2 gives `q √(2 T N/(q − 1))`. "
    "So the order is optimal for every `q > 1`, and the constant is the printed one at `q = 2`.",
    "whether the constant, which the corollary does not reach for other `q`, holds for them",
    given=(FIXED_LOSSES,),
    credit=f"The forecaster is due to {AUDIBERT_BUBECK}. {CITED_CONSTANT}",
)
def normalised_forecaster() -> Iterator[Computation]:
    q = 1 + a
    slope = (ENTROPY_TERM - p / (1 - alpha)).diff(p).subs(alpha, 1 - 1 / q)
    squared = (2 / (alpha * (1 - alpha))).subs(alpha, 1 - 1 / q)
    yield from beside(
        identity("the entropy's slope is `−(q − 1) p^(−1/q)`, which the potential inverts", slope, -a * p ** (-1 / q)),
        by(tsallis_corollary),
        identity("the corollary's constant has the square `2 q^2/(q − 1)`", squared, 2 * q**2 / a),
        identity("that is 8 and `2 (q − 2)^2/(q − 1)` more", squared, 8 + 2 * (q - 2) ** 2 / a),
    )


@Claim(
    "alt.abstract.minimax",
    "correct",
    "Tsallis entropy attains the minimax order `√(T N)`.",
    assumed="the matching lower bound, which the paper cites",
    given=(FIXED_LOSSES,),
    credit=f"As the paper says, the order was first attained by {AUDIBERT_BUBECK}, and the lower bound is due "
    f"to {AUER}.",
)
def minimax() -> Iterator[Computation]:
    yield by(tsallis_corollary)
