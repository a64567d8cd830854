"""The papers' pseudocode, transcribed plainly for one run. It shares no code with the product's kernels.

A learner is a pair: distribution(L, t) gives the probabilities, and estimate(p, arm, loss, t) the vector added to L.
"""

import itertools
import math

import numpy as np
import sympy
from scipy import integrate, optimize

from sims.engine import streams


def one_hot(p, arm, value):
    return np.where(np.arange(len(p)) == arm, value, 0.0)


def importance_weighted(p, arm, loss, t):
    return one_hot(p, arm, loss / p[arm])


def softmax(L, eta):
    weights = np.exp(-eta * (L - L.min()))
    return weights / weights.sum()


def exp3(eta):
    return lambda L, t: softmax(L, eta(t)), importance_weighted


def exp3_ix(eta, gamma):
    return lambda L, t: softmax(L, eta(t)), implicit(gamma)


def exp3_p(eta, gamma, beta):
    def distribution(L, t):
        return (1 - gamma) * softmax(L, eta) + gamma / len(L)

    return distribution, lambda p, arm, loss, t: (one_hot(p, arm, loss) - beta) / p


def root(equation, low, high):
    return optimize.brentq(equation, low, high, xtol=1e-300, rtol=1e-15, maxiter=2000)


def ftrl(slope, scale):
    """Minimise <p, L> + scale * sum(psi(p)) by solving scale * psi'(p_i) + L_i = constant, or p_i = 0."""

    def chance(level):
        if slope(math.exp(-200)) >= level:
            return 0.0
        return math.exp(root(lambda v: slope(math.exp(v)) - level, -200, 1e-9))

    def distribution(L, t):
        gaps = (L - L.min()) / scale(t)

        def given(leader):
            return np.array([chance(slope(leader) - gap) if gap else leader for gap in gaps])

        return given(root(lambda leader: given(leader).sum() - 1, 0.99 / len(L), 1.0))

    return distribution, importance_weighted


def tsallis_slope(alpha):
    return lambda p: -alpha * p ** (alpha - 1) / (1 - alpha)


def tsallis_inf(reduced_variance):
    def eta(t):
        return (4 if reduced_variance else 2) / math.sqrt(t)

    def distribution(L, t):
        x = root(lambda x: (4 / (eta(t) * (L - x)) ** 2).sum() - 1, L.min() - 1e9, L.min() - 1.9 / eta(t))
        return 4 / (eta(t) * (L - x)) ** 2

    def estimate(p, arm, loss, t):
        baseline = 0.5 * (p >= eta(t) ** 2) * reduced_variance
        return baseline + one_hot(p, arm, (loss - baseline[arm]) / p[arm])

    return distribution, estimate


def implicit(gamma):
    return lambda p, arm, loss, t: one_hot(p, arm, loss / (p[arm] + gamma(t)))


def with_baseline(b):
    def estimate(p, arm, loss, t):
        baseline = np.array([b(max(chance, 1e-60), t) for chance in p])
        return baseline + one_hot(p, arm, (loss - baseline[arm]) / p[arm])

    return estimate


def balanced_baseline(curvature, third_derivative, scale):
    def b(p, t):
        kappa = -third_derivative(p) / curvature(p) ** 2 / (3 * p)
        return min(1, max(0, 0.5 - kappa * (1 - 2 * p) / (8 * scale(t))))

    return b


def function(formula, *names):
    """A parameter as Python's own function of the symbols with these names."""
    formula = sympy.sympify(formula)
    symbols = {symbol.name: symbol for symbol in formula.free_symbols}
    found = sympy.lambdify([symbols.get(name, sympy.Dummy()) for name in names], formula, "math")
    return lambda *numbers: float(found(*numbers))


def derivative(regularizer, order):
    pieces = [(float(high), function(psi.diff(*psi.free_symbols, order), "p")) for _, high, psi in regularizer.pieces]
    return lambda p: next((piece for high, piece in pieces if p < high), pieces[-1][1])(p)


def of_baseline(estimator, regularizer, scale):
    if estimator.formula is None:
        return with_baseline(balanced_baseline(derivative(regularizer, 2), derivative(regularizer, 3), scale))
    b = function(estimator.formula, "p", "t", "s")
    return with_baseline(lambda p, t: b(p, t, scale(t)))


ESTIMATORS = {
    "Importance": lambda estimator, regularizer, scale: importance_weighted,
    "Implicit": lambda estimator, regularizer, scale: implicit(function(estimator.gamma, "t")),
    "Baseline": of_baseline,
}
"""By the name of the class. They read its arguments, and never the formulas that the product plays."""


def of_ftrl(algorithm):
    scale, estimator = function(algorithm.scale, "t"), algorithm.estimator
    distribution, _ = ftrl(derivative(algorithm.regularizer, 1), scale)
    return distribution, ESTIMATORS[type(estimator).__name__](estimator, algorithm.regularizer, scale)


def exponential_leads(gaps):
    """With u the survival function of an arm's own exponential noise, it leads with a probability polynomial in u."""

    def lead(arm):
        ratios = np.exp(gaps[arm] - np.delete(gaps, arm))
        top = 1 / max(1, ratios.max())
        return top * math.prod(np.polynomial.Polynomial([1, -ratio * top]) for ratio in ratios).integ()(1)

    return np.array([lead(arm) for arm in range(len(gaps))])


def of_ftpl(algorithm):
    """With exact probabilities, for the two laws that give them a closed form."""
    leads = {"Gumbel()": lambda gaps: softmax(gaps, 1), "Exponential()": exponential_leads}[repr(algorithm.law)]
    return lambda L, t: leads(L / float(algorithm.scale)), importance_weighted


ALGORITHMS = {
    "FTPL": of_ftpl,
    "Exp3": lambda algorithm: exp3(function(algorithm.eta, "t")),
    "Exp3IX": lambda algorithm: exp3_ix(function(algorithm.eta, "t"), function(algorithm.gamma, "t")),
    "Exp3P": lambda algorithm: exp3_p(*map(float, (algorithm.eta, algorithm.gamma, algorithm.beta))),
    "FTRL": of_ftrl,
    "TsallisINF": lambda algorithm: tsallis_inf(algorithm.estimator == "reduced-variance"),
}


def learner_of(algorithm):
    """The transcription of an algorithm whose parameters are numbers, or formulas in t."""
    return ALGORITHMS[type(algorithm).__name__](algorithm)


def lead_probability(law, L, scale, arm):
    """Equation (10) for a scipy law, integrated over the arm's own quantile."""
    leads = (np.delete(L, arm) - L[arm]) / scale
    joints = [end for end in (*law.support(), law.median()) if np.isfinite(end)]
    kinks = [law.sf(joint - lead) for joint in joints for lead in leads]
    edges = np.unique([0, 1, *kinks, *np.geomspace(1e-14, 0.5, 12)])
    parts = (
        integrate.tanhsinh(
            lambda u: law.cdf(law.isf(u)[..., None] + leads).prod(axis=-1), low, high, rtol=1e-12
        ).integral
        for low, high in itertools.pairwise(edges)
        if high - low > 1e-13 * high
    )
    return float(sum(parts))


def generator(seed, run, role=streams.LEARNER):
    """numpy's own SFC64, at the start of one of the product's streams."""
    words = np.zeros((4, 1), dtype=np.uint64)
    streams.start(words, streams.keys(seed)[role], run)
    bits = np.random.SFC64()
    bits.state = {**bits.state, "state": {"state": words[:, 0]}}
    return bits


def uniform(bits):
    return ((int(bits.random_raw()) >> 12) + 0.5) / 2**52


def play(learner, losses, seed, run):
    """One run's regret and pulls, drawing each arm with one uniform number."""
    distribution, estimate = learner
    bits, L, pulls, paid = generator(seed, run), np.zeros(losses.shape[1]), np.zeros(losses.shape[1]), 0.0
    for t, row in enumerate(losses, start=1):
        p = distribution(L, t)
        arm = int(np.searchsorted(np.cumsum(p), uniform(bits)))
        L, paid = L + estimate(p, arm, row[arm], t), paid + row[arm]
        pulls[arm] += 1
    return paid - losses.sum(axis=0).min(), pulls


def expected_regret(learner, losses):
    """The mean over every path."""
    distribution, estimate = learner

    def expected_loss(L, t):
        if t > len(losses):
            return 0.0
        p, row = distribution(L, t), losses[t - 1]
        return sum(p[a] * (row[a] + expected_loss(L + estimate(p, a, row[a], t), t + 1)) for a in np.flatnonzero(p))

    return expected_loss(np.zeros(losses.shape[1]), 1) - losses.sum(axis=0).min()


def worst_pseudo_regret(learner, T):
    """The largest regret to the first of two arms, over all adaptive 0/1 losses, by plain recursion."""
    distribution, estimate = learner

    def value(L, t):
        if t > T:
            return 0.0
        p = distribution(L, t)
        later = [[p[arm] and value(L + estimate(p, arm, loss, t), t + 1) for loss in (0, 1)] for arm in (0, 1)]
        return max(p[1] * (b - a) + p[0] * later[0][a] + p[1] * later[1][b] for a in (0, 1) for b in (0, 1))

    return value(np.zeros(2), 1)


def resampled_run(law, losses, scale, cap, random):
    """One run's regret for FTPL with geometric resampling."""
    L, paid = np.zeros(losses.shape[1]), 0.0
    noise = iter(law.rvs((len(losses) * (cap + 1), len(L)), random_state=random))
    for row in losses:
        arm, draws = np.argmax(scale * next(noise) - L), 1
        while draws < cap and np.argmax(scale * next(noise) - L) != arm:
            draws += 1
        L[arm] += row[arm] * draws
        paid += row[arm]
    return paid - losses.sum(axis=0).min()
