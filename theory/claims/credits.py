"""Whose results the two texts, and our remarks on them, draw on."""

AUER = (
    "Auer, Cesa-Bianchi, Freund and Schapire, “The Nonstochastic Multiarmed Bandit Problem”, "
    "SIAM Journal on Computing 32(1), 2002"
)
AUDIBERT_BUBECK = "Audibert and Bubeck, “Minimax Policies for Adversarial and Stochastic Bandits”, COLT 2009"
KOCAK = (
    "Kocák, Neu, Valko and Munos, “Efficient learning by implicit exploration in bandit problems with side "
    "observations”, NIPS 2014"
)
LI_TEWARI = (
    "Li and Tewari, “Beyond the Hazard Rate: More Perturbation Algorithms for Adversarial Multi-armed Bandits”, "
    "JMLR 18(183), 2018"
)
NEU = "Neu, “Explore no more: Improved high-probability regret bounds for non-stochastic bandits”, NIPS 2015"
NEU_BARTOK = (
    "Neu and Bartók, “Importance Weighting Without Importance Weights: An Efficient Algorithm for Combinatorial "
    "Semi-Bandits”, JMLR 17(154), 2016"
)
