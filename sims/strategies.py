"""Hypothesis strategies for laws, regularisers, algorithms and adversaries."""

from fractions import Fraction

from hypothesis import strategies as st

import sims
import theory
from sims.checks.specimens import kinds, specimens


def _numbers(low: str, high: str) -> st.SearchStrategy[Fraction]:
    """Hundredths, which print as short decimals."""
    return st.integers(int(Fraction(low) * 100), int(Fraction(high) * 100)).map(lambda k: Fraction(k, 100))


def laws(bounded_hazard: bool | None = True) -> st.SearchStrategy[theory.Distribution]:
    """Named laws with a finite mean, whose hazard is bounded (True), unbounded (False) or either (None)."""
    loc, scale, heavy = _numbers("-5", "5"), _numbers("0.25", "4"), _numbers("1.5", "12")
    bounded = st.one_of(
        st.builds(theory.Exponential, scale),
        *(st.builds(family, loc, scale) for family in (theory.Gumbel, theory.Logistic, theory.Laplace)),
        *(
            st.builds(family, heavy)
            for family in (theory.Frechet, theory.Pareto, theory.ShiftedPareto, theory.StudentT)
        ),
        st.builds(theory.ShiftedWeibull, _numbers("0.4", "1")),
        st.builds(theory.Gamma, _numbers("1", "6"), scale),
        st.builds(theory.LogNormal, _numbers("-1", "1"), _numbers("0.3", "1.2")),
    )
    unbounded = st.one_of(
        st.builds(theory.Gaussian, loc, scale),
        st.builds(theory.Weibull, _numbers("1.1", "4")),
        st.builds(theory.Uniform, st.just(0), scale),
    )
    return bounded | unbounded if bounded_hazard is None else bounded if bounded_hazard else unbounded


def regularizers() -> st.SearchStrategy[theory.Regularizer]:
    """Shannon's and Tsallis's entropies, and the logarithmic barrier."""
    return st.one_of(
        st.just(theory.Shannon()),
        st.builds(theory.Tsallis, _numbers("0.1", "0.99")),
        st.just(theory.LogBarrier()),
    )


def algorithms() -> st.SearchStrategy[theory.Algorithm]:
    """Built-in algorithms whose rates are left to be tuned."""
    whole = [kind for kind in kinds(theory.Algorithm) if kind not in (theory.FTRL, theory.FTPL, theory.TsallisINF)]
    return st.one_of(
        st.sampled_from([found for kind in whole for found in specimens(kind) if kind.theorems]),
        st.builds(theory.FTRL, regularizers()),
        st.builds(theory.TsallisINF, st.sampled_from(["importance", "reduced-variance"])),
        st.builds(theory.FTPL, laws(), st.none(), st.sampled_from(["resampling", "conditional"])),
    )


@st.composite
def adversaries(draw: st.DrawFn, N: int, oblivious: bool = False) -> sims.Adversary:
    """Adversaries for N arms, the hard kinds among them. `oblivious=True` leaves out the adaptive ones."""
    means, gap = st.lists(_numbers("0", "1"), min_size=N, max_size=N), _numbers("0.02", "0.6")
    share, size = draw(_numbers("0", "0.9")), draw(gap)
    choices: list[st.SearchStrategy[sims.Adversary]] = [
        st.just(sims.Phases([(share, [1] * N), (1 - share, [1 - size] + [1] * (N - 1))])),
        st.builds(sims.Bernoulli, means),
        st.builds(lambda first, second: sims.Phases([(share, first), (1 - share, second)]), means, means),
        st.just(sims.StochasticallyConstrained(N, size)),
    ]
    if N == 2:
        choices.append(st.just(sims.VarianceTrap(size)))
    if not oblivious:
        choices += [st.builds(sims.AdaptiveTrap, st.just(N), _numbers("0.01", "0.2")), st.just(sims.Pacer(N, share))]
    return draw(st.one_of(choices))
