"""Compute the values in families.json and formulas.json with mpmath alone, from each law's survival function.

`python tests/reference/generate.py` compares them with the stored ones, and with `--write` stores them. To add a value,
add its row with any number. These are numerical estimates, not certificates.
"""

import functools
import itertools
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import mpmath
from mpmath import exp, expm1, inf, log, log1p, mp, mpf, sinh

FOLDER = Path(__file__).parent
TOLERANCE, HUGE = mpf("1e-36"), mpf("1e30")


class Law(NamedTuple):
    survival: Callable
    low: mpf = 0
    high: mpf = inf
    cdf: Callable | None = None  # where 1 − survival would cancel in a heavy left tail


def student(df):
    def survival(x):
        tail = mpmath.betainc(df / 2, mpf(1) / 2, 0, df / (df + x**2), regularized=True) / 2
        return tail if x > 0 else 1 - tail

    return Law(survival, -inf, cdf=lambda x: survival(-x))


def laplace(z):
    return exp(-z) / 2 if z > 0 else 1 - exp(z) / 2


FAMILIES = {
    "Exponential": lambda rate: Law(lambda x: exp(-rate * x)),
    "Frechet": lambda shape: Law(lambda x: -expm1(-min(x**-shape, 1000))),  # e^-1000 is beyond our digits
    "Gamma": lambda shape, rate: Law(lambda x: mpmath.gammainc(shape, rate * x, regularized=True)),
    "Gaussian": lambda loc, scale: Law(lambda x: mpmath.ncdf((loc - x) / scale), -inf),
    "Gumbel": lambda loc, scale: Law(lambda x: -expm1(-min(exp((loc - x) / scale), 1000)), -inf),
    "Laplace": lambda loc, scale: Law(lambda x: laplace((x - loc) / scale), -inf),
    "Logistic": lambda loc, scale: Law(lambda x: 1 / (1 + exp((x - loc) / scale)), -inf),
    "LogNormal": lambda mu, sigma: Law(lambda x: mpmath.ncdf((mu - log(x)) / sigma)),
    "Pareto": lambda shape: Law(lambda x: x**-shape, 1),
    "ShiftedPareto": lambda shape: Law(lambda x: (1 + x) ** -shape),
    "ShiftedWeibull": lambda shape: Law(lambda x: exp(1 - (1 + x) ** shape)),
    "StudentT": student,
    "Weibull": lambda shape: Law(lambda x: exp(-(x**shape))),
}


def function_of_x(formula):
    """A formula of the JSON files, with each number exact to the working precision."""
    names = {"mpf": mpf, "exp": exp, "log": log, "cos": mpmath.cos, "E": mp.e, "oo": inf}
    return eval("lambda x=None: " + re.sub(r"[\d.]+", r"mpf('\g<0>')", formula), names)


@functools.cache
def gauss_rule():
    return list(zip(*mp.gauss_quadrature(24, "legendre"), strict=True))


def integral(f, a, b):
    """Gauss's rule, on halves of halves until they agree with the whole."""

    def rule(a, b):
        return (b - a) / 2 * mp.fsum(weight * f((a + b + (b - a) * node) / 2) for node, weight in gauss_rule())

    def refined(a, b, whole):
        middle = (a + b) / 2
        left, right = rule(a, middle), rule(middle, b)
        if abs(left + right - whole) < TOLERANCE * (1 + abs(whole)):
            return left + right
        return refined(a, middle, left) + refined(middle, b, right)

    return refined(a, b, rule(a, b))


def integral_to_infinity(f):
    """Of a falling function from 0. With y = sinh(sinh(v)), even 1/(y log²y) falls exponentially in v."""

    def in_v(v):
        return f(sinh(sinh(v))) * mpmath.cosh(sinh(v)) * mpmath.cosh(v)

    total, v, piece = mpf(0), mpf(0), inf
    while piece >= TOLERANCE and total < HUGE:
        piece = integral(in_v, v, v + 0.5)
        total, v = total + piece, v + 0.5
    return total if total < HUGE else inf


@mp.workdps(60)
def expected_max(law, draws):
    """c + ∫ (1 − F^N) above c − ∫ F^N below c."""

    def above(x):
        return -expm1(draws * log1p(-law.survival(x)))

    def below(x):
        return (law.cdf(x) if law.cdf else 1 - law.survival(x)) ** draws

    if law.high < inf:
        return law.low + integral(above, law.low, law.high)
    if law.low > -inf:
        return law.low + integral_to_infinity(lambda y: above(law.low + y))
    return mpmath.chop(integral_to_infinity(above) - integral_to_infinity(lambda y: below(-y)), 1000 * TOLERANCE)


@mp.workdps(200)
def hazard_sup(law):
    """The steepest fall of log S on a grid, then on ever finer grids there. A spike shows in its cell's mean."""

    @functools.cache
    def log_survival(x):
        return log(law.survival(x)) if x > law.low else 0

    def slopes(points):
        for a, b in itertools.pairwise(points):
            yield (log_survival(a) - log_survival(b)) / (b - a)

    near = [mpf("1.05") ** k for k in range(-140, 141)]
    offsets = [0, *near, *(mpf(10) ** k for k in range(4, 46))]
    points = [law.low + y for y in offsets] if law.low > -inf else [-y for y in reversed(near)] + offsets
    points = [x for x in points if x < law.high] + ([law.high] if law.high < inf else [])
    found = list(itertools.takewhile(lambda slope: slope < HUGE, slopes(points)))
    if len(found) < len(points) - 1 or found[-1] > max(found[:-1]) + TOLERANCE:  # it still grows at the far end
        return inf
    for _ in range(80):
        best = found.index(max(found))
        points = mpmath.linspace(points[max(best - 1, 0)], points[min(best + 2, len(found))], 13)
        previous, found = found[best], list(slopes(points))
        if abs(max(found) - previous) < TOLERANCE * previous:
            return max(found)
    return inf  # it grows without end at a point


def text(value, digits):
    return {inf: "inf", 0: "0"}.get(value) or mpmath.nstr(value, digits, strip_zeros=False)


def family_row(row):
    """A row of families.json, with its value computed anew."""
    with mp.workdps(200):
        law = FAMILIES[row["family"]](**{name: function_of_x(value)() for name, value in row["params"].items()})
    value = hazard_sup(law) if row["quantity"] == "hazard_sup" else expected_max(law, row["N"] or 1)
    return row | {"value": text(value, 30)}


def formula_row(row):
    """A row of formulas.json, with its values computed anew."""
    with mp.workdps(200):
        law = Law(function_of_x(row["survival"]), *(+function_of_x(end)() for end in row["support"]))
    return row | {
        "hazard_sup": text(hazard_sup(law), 25),
        "mean": text(expected_max(law, 1), 25),
        "expected_max": {draws: text(expected_max(law, int(draws)), 25) for draws in row["expected_max"]},
    }


def main():
    differing = 0
    for name, computed in (("families.json", family_row), ("formulas.json", formula_row)):
        lines = []
        for row in json.loads((FOLDER / name).read_text()):
            new = computed(row)
            lines.append(json.dumps(new))
            if new != row:
                differing += 1
                print(f"stored   {json.dumps(row)}\ncomputed {lines[-1]}", flush=True)
        if "--write" in sys.argv:
            (FOLDER / name).write_text("[\n" + ",\n".join(lines) + "\n]\n")
    print(f"{differing} rows differ")
    return 1 if differing and "--write" not in sys.argv else 0


if __name__ == "__main__":
    sys.exit(main())
