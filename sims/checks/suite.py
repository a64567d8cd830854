"""The checks behind a bare `regretcheck check`: each guarantee against the hardest adversary found for it."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import theory
from sims.adversaries.base import Adversary
from sims.checks.catalogue import read_adversary
from sims.checks.measures import why_not_covered
from sims.checks.specimens import guarantees_of, kinds
from sims.checks.verdicts import Verdict, check_all
from theory.bounds.algorithms.base import Algorithm, Theorem
from theory.bounds.catalogue import read_algorithm
from theory.bounds.derivation import NotApplicableError
from theory.bounds.guarantee import Guarantee
from theory.exact.parameters import Parameter

ARMS, ROUNDS, DELTA, BEST_LOSS = 5, 2000, "1/20", "T/20"


class Row(NamedTuple):
    """A guarantee, and what `hardest` found for it at the default N, T and delta.

    A theorem with no row is checked too, against an adversary that is searched anew.
    Exact FTPL has the hardest oblivious adversary: an adaptive one comes so close that the verdict takes half a minute.
    """

    algorithm: str
    theorem: str
    regret: str
    hardest: str


ROWS = (
    Row("Exp3()", "alt.thm-3.1", "pseudo", "Pacer(5, switch=0.764, pace=0.457, spread=0.0615)"),
    Row("Exp3()", "anytime-exp3", "pseudo", "Pacer(5, switch=0.75, pace=0.501, spread=0.0159)"),
    Row("FTRL(Tsallis(1/2))", "alt.thm-3.1", "pseudo", "Pacer(5, switch=0.761, pace=1.14, spread=0.0235)"),
    Row("FTRL(Tsallis(1/2))", "alt.cor-3.2", "pseudo", "Pacer(5, switch=0.828, pace=0.894, spread=0.018)"),
    Row("FTRL(Tsallis(1/2))", "anytime-ftrl", "pseudo", "Pacer(5, switch=0.727, pace=1.31, spread=0.0128)"),
    Row(
        "FTRL(Regularizer(p*log(p) - 2*sqrt(p)))",
        "alt.thm-2.3",
        "pseudo",
        "Pacer(5, switch=0.76, pace=0.955, spread=0.0315)",
    ),
    Row("FTRL(LogBarrier())", "log-barrier", "pseudo", "Pacer(5, switch=0.733, pace=1.39, spread=0.0155)"),
    Row("FTRL(LogBarrier())", "first-order", "pseudo", "Phases([[0.049, [1] + [0.394]*4], [0.951, [0] + [0.998]*4]])"),
    Row("TsallisINF()", "tsallis-inf", "pseudo", "Pacer(5, switch=0.807, spread=0.0167)"),
    Row(
        'TsallisINF("reduced-variance")', "tsallis-inf", "pseudo", "Pacer(5, switch=0.844, pace=0.411, spread=0.00667)"
    ),
    Row('FTPL(Exponential(), estimator="exact")', "alt.thm-4.2", "pseudo", "Bernoulli([0.8] + [1]*4)"),
    Row("FTPL(Gumbel())", "alt.cor-4.4", "pseudo", "Pacer(5, switch=0.5, pace=0.251, spread=0.05)"),
    Row("FTPL(Frechet(2))", "alt.cor-4.4", "pseudo", "Pacer(5, switch=0.529, pace=0.558, spread=0.219)"),
    Row("FTPL(ShiftedWeibull(1/2))", "alt.cor-4.4", "pseudo", "Pacer(5, switch=0.47, pace=2.23, spread=0.203)"),
    Row("FTPL(ShiftedPareto(2))", "alt.cor-4.4", "pseudo", "Pacer(5, switch=0.411, pace=0.956, spread=0.12)"),
    Row("FTPL(Gamma(2))", "alt.cor-4.4", "pseudo", "Pacer(5, switch=0.5, pace=0.251, spread=0.0656)"),
    Row(
        'FTPL(Exponential(), estimator="conditional")',
        "conditional-resampling",
        "pseudo",
        "Pacer(5, switch=0.76, pace=1.33, spread=0.102)",
    ),
    Row("FTPL(Gaussian())", "generalized-hazard", "pseudo", "Pacer(5, switch=0.315, pace=0.231, spread=0.146)"),
    Row("Exp3IX()", "ls.ex-12.4", "pseudo", "Pacer(5, switch=0.0101, pace=0.127, spread=0.0492)"),
    Row("Exp3IX()", "ls.ex-12.4", "expected", "Pacer(5, switch=0.0179, pace=0.079, spread=0.132)"),
    Row("Exp3IX()", "ls.note-1", "expected", "Pacer(5, switch=0.128, pace=0.0904, spread=0.101)"),
    Row("Exp3IX()", "ls.eq-12.6", "tail", "Pacer(5, switch=0.554, pace=0.0711, spread=0.231)"),
    Row("Exp3IX()", "ls.eq-12.5", "tail", "Pacer(5, switch=0.631, pace=0.111, spread=0.327)"),
    Row("Exp3IX()", "ls.thm-12.1", "tail", "Pacer(5, switch=0.554, pace=0.0711, spread=0.231)"),
    Row("Exp3IX()", "ls.thm-12.1.sharp", "tail", "Pacer(5, switch=0.5, pace=0.075, spread=0.234)"),
    Row("Exp3IX()", "ls.note-2", "tail", "Pacer(5, switch=0.422, pace=0.166, spread=0.0348)"),
    Row("Exp3IX()", "ls.note-2.sharp", "tail", "Pacer(5, switch=0.422, pace=0.166, spread=0.0348)"),
    Row("Exp3P()", "ls.ex-12.1", "tail", "Pacer(5, switch=0.232, pace=0.293)"),
    Row("Exp3P()", "ls.ex-12.1h", "tail", "Pacer(5, switch=0.454, pace=0.516, spread=0.0895)"),
    Row("Exp3P()", "ls.ex-12.1h.mean", "expected", "AdaptiveTrap(N=5, error=0.0148, patience=0.864)"),
)


def unlisted_theorems() -> list[tuple[type[Algorithm], Theorem]]:
    """The theorems that no row stands for, and all those of an algorithm that has no row."""
    listed = {(row.theorem, row.regret) for row in ROWS}
    with_rows = {type(read_algorithm(row.algorithm)) for row in ROWS}
    return [
        (kind, theorem)
        for kind in kinds(Algorithm)
        for theorem in kind.theorems
        if kind not in with_rows or (theorem.id, theorem.regret) not in listed
    ]


def _guarantees(N: Parameter, T: Parameter, delta: Parameter) -> Iterator[tuple[Algorithm, Guarantee, str | None]]:
    """Each algorithm, its guarantee, and its hardest adversary if one is known."""
    for row in ROWS:
        algorithm = read_algorithm(row.algorithm)
        asked = (N, T, delta if row.regret == "tail" else None, row.regret, row.theorem)
        try:
            yield algorithm, theory.bound(algorithm, *asked, best_loss=BEST_LOSS), row.hardest
        except NotApplicableError:  # at the user's N and T
            continue
    for kind, theorem in unlisted_theorems():
        for guarantee in itertools.islice(guarantees_of(kind, theorem, N, T, delta, BEST_LOSS), 1):
            yield guarantee.algorithm, guarantee, None


def _cases(
    N: Parameter,
    T: Parameter,
    delta: Parameter | None,
    adversary: Adversary | None,
    claim: Parameter | None,
    search: bool,
) -> Iterator[tuple[Guarantee, Adversary | None]]:
    claimed, claimed_regret = set(), "pseudo" if delta is None else "tail"
    for algorithm, guarantee, hardest in _guarantees(N, T, DELTA if delta is None else delta):
        if claim is not None:
            if algorithm in claimed or guarantee.regret != claimed_regret:
                continue
            claimed.add(algorithm)
            guarantee = theory.conjecture(guarantee.algorithm, claim, N, T, claimed_regret, delta)
        if adversary is None:
            yield guarantee, None if search or hardest is None else read_adversary(hardest)
        elif not why_not_covered(guarantee, adversary):
            yield guarantee, adversary


def check_suite(
    N: Parameter = ARMS,
    T: Parameter = ROUNDS,
    delta: Parameter | None = None,
    adversary: Adversary | None = None,
    claim: Parameter | None = None,
    search: bool = False,
    **options: Any,
) -> list[Verdict]:
    """Check every guarantee, with one error level shared among them.

    With no `adversary` each meets the hardest one known, or one searched anew if `search` is set or the game is not
    the default one. With an adversary, the guarantees that cover it are checked. With `claim`, that formula is
    checked for each algorithm in place of its theorem. `options` go to `check`.
    """
    is_default = (str(N), str(T)) == (str(ARMS), str(ROUNDS))
    return check_all(_cases(N, T, delta, adversary, claim, search or not is_default), **options)
