"""How long `theory` takes to answer, with nothing cached."""

import json
import statistics
from functools import partial
from pathlib import Path

import theory
from tests.benchmarks.timing import header, row, seconds
from theory.bounds.catalogue import RANKED, read_algorithm

REFERENCE = Path(__file__).parents[1] / "reference"
INEQUALITIES = [
    ("exp(x/(1+l)) <= 1+x", ["l > 0", "0 <= x <= 2*l"]),
    ("2*u/(1+u) <= log(1+2*u)", ["u >= 0"]),
    ("x*log(1+y) <= log(1+x*y)", ["0 <= x <= 1", "y > -1"]),
    ("exp(-x) <= 1 - x + x^2/2", ["x >= 0"]),
    ("u^(1+1/a) <= exp(u) - 1", ["u > 0", "a >= 1"]),
    ("u*log(u) >= u - 1", ["u > 0"]),
]
# Tails that are barely integrable or that oscillate. The last three use up the work budget.
HARD_LAWS = (
    "1/((1+x)*(1+log(1+x))^2)",
    "(1+log(1+x))/(1+x)^1.001",
    "1/(1+sqrt(x)+x^1.01+x^1.02)",
    "1/((1+x)*(1+log(1+x))*(1+log(1+log(1+x)))^2)",
    "1/(1+x+sin(x)/2)^2",
    "exp(-2*x-sin(x)*x/(1+x))",
)


def constants(digits):
    for entry in json.loads((REFERENCE / "families.json").read_text()):
        law = getattr(theory, entry["family"])(**entry["params"])
        yield partial(getattr(theory, entry["quantity"]), law, *filter(None, [entry["N"]]), digits=digits)


def typed_constants(digits):
    for entry in json.loads((REFERENCE / "formulas.json").read_text()):
        law = theory.Law(entry["survival"], entry["support"])
        yield partial(theory.hazard_sup, law, digits)
        yield from (partial(theory.expected_max, law, int(draws), digits) for draws in entry["expected_max"])


def hard_constants():
    for law in map(theory.Law, HARD_LAWS):
        yield from (partial(theory.hazard_sup, law), partial(theory.expected_max, law, 10))


def main():
    header("Seconds a call", "calls", "count", "median", "longest")
    for name, calls in {
        "named laws' constants, 12 digits": constants(12),
        "typed laws' constants, 12 digits": typed_constants(12),
        "typed laws' constants, 30 digits": typed_constants(30),
        "slow or oscillating tails, 12 digits": hard_constants(),
        "`bound`, N = 17, T = 30,000": (partial(theory.bound, read_algorithm(a), 17, 30_000) for a in RANKED),
        "`bound`, N = 10^6, T = 10^12": (partial(theory.bound, read_algorithm(a), 10**6, 10**12) for a in RANKED),
        "`bound`, symbolic": (partial(theory.bound, read_algorithm(a)) for a in RANKED),
        "`prove`": (partial(theory.prove, *case) for case in INEQUALITIES),
        "`audit`": [theory.audit],
    }.items():
        times = [seconds(call) for call in calls]
        row(name, len(times), statistics.median(times), max(times))
