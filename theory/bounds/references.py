"""Whose results these are."""

from typing import Literal, NamedTuple

from theory.exact.letters import unmarked

Status = Literal["printed", "repaired", "re-derived", "own", "conjecture"]

STATUSES = {
    "printed": "as printed in the source",
    "repaired": "repaired from the source; the repair is model-derived and unrefereed",
    "re-derived": "their result, re-derived here; this derivation and its constants are model-derived and unrefereed",
    "own": "new here, as far as we know; model-derived and unrefereed",
    "conjecture": "not proved",
}


class Work(NamedTuple):
    """A published text."""

    authors: str
    title: str
    venue: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.authors, f"“{self.title}”", self.venue)))


class Credit(NamedTuple):
    """How a theorem stands to the literature. `words` has a {} for each of the `works`."""

    status: Status
    words: str
    works: tuple[Work, ...] = ()

    @property
    def cited(self) -> str:
        """The words with the works in them, and any formulas between backticks."""
        return self.words.format(*self.works)

    @property
    def source(self) -> str:
        """The same in plain text."""
        return unmarked(self.cited).replace("“", '"').replace("”", '"')


def credit(status: Status, words: str, *works: Work) -> Credit:
    """A `Credit`."""
    return Credit(status, words, works)


ALT = Work("Abernethy, Lee and Tewari", "Fighting Bandits with a New Kind of Smoothness")
LS = Work("Lattimore and Szepesvári", "Bandit Algorithms", "draft of chapter 12")

AUDIBERT_BUBECK = Work("Audibert and Bubeck", "Minimax Policies for Adversarial and Stochastic Bandits", "COLT 2009")
AUER = Work(
    "Auer, Cesa-Bianchi, Freund and Schapire",
    "The Nonstochastic Multiarmed Bandit Problem",
    "SIAM Journal on Computing 32(1), 2002",
)
CHEN = Work(
    "Chen, Lee and Honda",
    "Geometric Resampling in Nearly Linear Time for Follow-the-Perturbed-Leader with Best-of-Both-Worlds Guarantee in "
    "Bandit Problems",
    "ICML 2025",
)
FOSTER = Work(
    "Foster, Li, Lykouris, Sridharan and Tardos", "Learning in Games: Robustness of Fast Convergence", "NIPS 2016"
)
KOCAK = Work(
    "Kocák, Neu, Valko and Munos",
    "Efficient learning by implicit exploration in bandit problems with side observations",
    "NIPS 2014",
)
LI_TEWARI = Work(
    "Li and Tewari",
    "Beyond the Hazard Rate: More Perturbation Algorithms for Adversarial Multi-armed Bandits",
    "JMLR 18(183), 2018",
)
NEU = Work("Neu", "Explore no more: Improved high-probability regret bounds for non-stochastic bandits", "NIPS 2015")
NEU_BARTOK = Work(
    "Neu and Bartók",
    "Importance Weighting Without Importance Weights: An Efficient Algorithm for Combinatorial Semi-Bandits",
    "JMLR 17(154), 2016",
)
ZIMMERT_SELDIN = Work(
    "Zimmert and Seldin",
    "Tsallis-INF: An Optimal Algorithm for Stochastic and Adversarial Bandits",
    "JMLR 22(28), 2021",
)

LOWER_BOUND = credit("re-derived", "{}", AUER)
