"""The generator gives the stored digits, on a row of each difficulty. Run as a script, it compares them all."""

import json
import subprocess
import sys

import pytest

from tests.reference import generate

FAMILIES = json.loads((generate.FOLDER / "families.json").read_text())
FORMULAS = {row["name"]: row for row in json.loads((generate.FOLDER / "formulas.json").read_text())}


@pytest.mark.parametrize(
    ("family", "quantity", "draws"),
    [
        ("Frechet", "hazard_sup", None),  # a peak
        ("Gumbel", "hazard_sup", None),  # approached at infinity
        ("Weibull", "hazard_sup", None),  # infinite at 0
        ("Frechet", "expected_max", 10**12),  # a tail that is barely integrable
        ("Laplace", "expected_max", 3),  # two tails
    ],
)
def test_named_laws(family, quantity, draws):
    row = next(row for row in FAMILIES if (row["family"], row["quantity"], row["N"]) == (family, quantity, draws))
    assert generate.family_row(row | {"value": None}) == row


@pytest.mark.parametrize("name", ["bounded_support", "loglog_hazard"])
def test_typed_laws(name):
    row = FORMULAS[name] | {"expected_max": {"10": FORMULAS[name]["expected_max"]["10"]}}
    assert generate.formula_row(row | {"hazard_sup": None, "mean": None, "expected_max": {"10": None}}) == row


def test_it_uses_nothing_that_it_checks():
    code = f"import runpy, sys; runpy.run_path({generate.__file__!r}); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert loaded & {"mpmath", "theory", "sims", "sympy", "flint"} == {"mpmath"}
