"""Tables: their numbers, their marks, their formats, and that they compile."""

import csv
import io
import json
import pickle
from fractions import Fraction

import pytest
from click.testing import CliRunner

import theory
from sims.cli.table import table as command
from tests.pdflatex import compile_body, needs_pdflatex
from theory import FTPL, Exp3, Exp3IX, Exp3P, Frechet, Gamma, Gaussian, Gumbel, Law, StudentT, Weibull
from theory.claims.table_one import table_one_laws
from theory.latex.cells import Style
from theory.latex.escaping import escape
from theory.latex.laws import HEADINGS

LABELS = [
    "exp3_ix 5% & co",
    "[a] *b",
    "#1 $2 \\ {3} ~^<>|",
    "Fréchet α ≤ √2 中 😀",
    "=1+1",
    "@x",
    "-a\n\nb",
    "W" * 30,
]
ODD_LAWS = [
    Law("1/(1+x^3)"),
    StudentT(1),
    Frechet(1),
    Weibull("k"),
    Gaussian(),
    theory.Uniform(),
    theory.mirror(theory.Exponential()),
    theory.condition(theory.Pareto(2), above=2),
]


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def invoke(*arguments):
    return CliRunner().invoke(command, arguments, standalone_mode=False)


def test_numbers_are_the_known_ones():
    (row,) = records(theory.table([Gumbel()], N=10, T=10_000, format="csv"))
    # log 10 + Euler's constant, and sqrt(2e5·log 10) = 678.614... rounded up
    assert (row["hazard_sup"], row["expected_max"], row["bound_exact"]) == ("1", "2.880", "678.7")


@pytest.mark.parametrize("digits", [1, 3, 8])
@pytest.mark.parametrize("estimator", ["exact", "resampling", "conditional"])
def test_bounds_round_up(digits, estimator):
    laws, column = [Gumbel(), Frechet(2), Gamma(2.5)], f"bound_{estimator}"
    rows = records(theory.table(laws, 10, 10_000, columns=[column], digits=digits, format="csv"))
    for law, row in zip(laws, rows, strict=True):
        bound = theory.bound(FTPL(law, estimator=estimator), 10, 10_000).value.upper
        assert bound <= Fraction(row[column]) < bound * (1 + Fraction(10, 10**digits))


def test_what_is_not_a_number_is_marked():
    laws = [Gamma(2.5), Law("1/(1+x^3)"), StudentT(1), Frechet(1)]
    gamma, typed, cauchy, heavy = records(theory.table(laws, columns=list(HEADINGS), format="csv"))
    assert gamma["expected_max"].startswith("at most ")
    assert (typed["expected_max"], cauchy["mean"], heavy["mean"]) == ("undecided", "undefined", "inf")
    assert heavy["bound_exact"] == "no bound"
    assert "not finite" in heavy["notes"]
    assert r"$\le " in theory.table([Gamma(2.5)])


def test_a_wide_enclosure_is_never_a_number():
    cell = Style(2).value(theory.Value(None, Fraction("1.29"), Fraction("1.31"), "undecided"))
    assert cell.text == "undecided"
    assert "[1.2, 1.4]" in cell.notes[0].text


def test_a_vacuous_bound_and_our_own_theorem_are_noted():
    (row,) = records(theory.table([Gaussian()], N=10, T=20, format="csv"))
    assert "Vacuous" in row["notes"]
    assert "generalised hazard" in row["notes"]


def test_other_symbols_reach_every_cell():
    symbols = {"N": "K", theory.T: "n"}
    text = theory.table(table_one_laws(tuned=False), symbols=symbols)
    assert r"\sqrt{2 K n \log K}" in text
    assert not {"N", "T"} & set("".join(text.split("$")[1::2]))
    assert records(theory.table([Gumbel()], symbols=symbols, format="csv"))[0]["bound_exact"] == "sqrt(2*K*n*log(K))"


def test_table_one_notes_each_difference():
    gumbel, frechet, _, _, gamma = records(theory.table_one(digits=6, format="csv"))
    assert "2.27036 and the printed one 1.27036" in gumbel["notes"]
    assert "0.192047" in gumbel["notes"]
    assert "1.170" in frechet["notes"]
    assert "21.8176 and the printed one 10.6765" in gamma["notes"]


def test_guarantees_over_arms_and_rounds():
    rows = records(theory.guarantee_table([Exp3IX(), Exp3()], [2, 10], [100, 10_000], delta=0.05, format="csv"))
    assert [row["N"] for row in rows] == ["2", "10", "2", "10"]
    assert rows[1]["T=10000"] == theory.bound(Exp3IX(), 10, 10_000, 0.05).value.text(4)
    assert rows[3]["T=100"] == "no bound"


def test_a_symbolic_guarantee_keeps_its_condition():
    assert "It needs" in theory.guarantee_table([Exp3P()], delta=theory.delta, format="csv")
    assert "It needs" not in theory.guarantee_table([Exp3P()], 2, 1000, delta=0.05, format="csv")


def test_no_csv_cell_is_a_formula():
    laws = dict.fromkeys([*LABELS, " +1", "\t=2"], Gumbel(-5)) | {"negative formula": Frechet("alpha")}
    rows = records(theory.table(laws, 10, 100, format="csv"))
    assert rows[0]["mean"] == "-4.423"
    dangerous = {cell for row in rows for cell in row.values() if cell.lstrip().startswith(tuple("=+-@"))}
    assert dangerous == {"-4.423", "-2.120"}


def test_markdown_keeps_its_columns_and_jupyter_gets_it():
    laws = dict.fromkeys(LABELS, Gumbel())
    markdown, latex = theory.table(laws, format="markdown"), theory.table(laws)
    rows = [line.replace(r"\\", "").replace(r"\|", "") for line in markdown.splitlines() if line.startswith("|")]
    assert [row.count("|") for row in rows] == [5] * (len(LABELS) + 2)
    assert pickle.loads(pickle.dumps(latex))._repr_markdown_() == markdown


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"laws": []}, "laws"),
        ({"laws": Gumbel()}, "laws"),
        ({"laws": [Exp3()]}, "law"),
        ({"N": 1}, "N"),
        ({"digits": 0}, "digits"),
        ({"columns": ["variance"]}, "columns"),
        ({"format": "html"}, "format"),
        ({"label": "a%b"}, "label"),
        ({"width": 10}, "width"),
        ({"symbols": {"N": "T"}}, "symbols"),
        ({"symbols": "K"}, "symbols"),
    ],
)
def test_bad_input_is_named(options, named):
    with pytest.raises(ValueError, match=f"{named} must be"):
        theory.table(**{"laws": [Gumbel()], **options})


def test_a_caption_is_text_unless_it_is_marked_as_latex():
    assert r"\caption{\$x\$}" in theory.table([Gumbel()], caption="$x$")
    assert r"\caption{$x$}" in theory.table([Gumbel()], caption=theory.TeX("$x$"))


def test_escaping():
    assert escape("exp3_ix 5% & co") == r"exp3\_ix 5\% \& co"
    assert escape("Szepesvári e\u0301 α--中") == r"Szepesv\'{a}ri \'{e} \ensuremath{\alpha}-{}-\texttt{[U+4E2D]}"


def test_check_finds_a_missing_or_stale_file(tmp_path):
    path = tmp_path / "table.tex"
    arguments = ["Gumbel()", "-N", "10", "-o", str(path)]
    assert invoke(*arguments, "--check").return_value == 1
    assert not path.exists()
    assert invoke(*arguments).return_value == 0
    assert invoke(*arguments, "--check").return_value == 0
    assert invoke(*arguments, "--digits", "3", "--check").return_value == 1
    assert path.read_text() == theory.table([Gumbel()], 10)


def test_the_command_chooses_table_format_and_status(tmp_path):
    assert len(json.loads(invoke("--json").stdout)) == 6
    assert invoke("Exp3()", "-N", "2,10", "-T", "1e4", "-o", str(tmp_path / "a.csv")).return_value == 0
    assert records((tmp_path / "a.csv").read_text())[1]["T=10000"] == "678.7"
    assert invoke('Law("1/(1+x^3)")').return_value == 3
    assert isinstance(invoke("--check").exception, ValueError)


@needs_pdflatex
@pytest.mark.parametrize(("options", "width"), [("10pt", 345), ("12pt", 345), ("twocolumn", 229)])
def test_every_table_compiles_and_fits(tmp_path, options, width):
    everything = {"columns": list(HEADINGS), "width": width}
    tables = [
        theory.table(table_one_laws(tuned=False), width=width, caption=" ".join(LABELS), label="tab:one"),
        theory.table(table_one_laws(tuned=True), 10, 10_000, width=width, caption=""),
        theory.table_one(width=width),
        theory.table(ODD_LAWS, columns=list(HEADINGS)[:-2], width=width),
        theory.table(ODD_LAWS, 10, 10_000, **everything),
        theory.table(dict.fromkeys(LABELS, Gumbel()), 10, 10**30, digits=20, width=width),
        theory.table([Gumbel(loc) for loc in range(70)], 2, 100, columns=["mean"], width=width),
        theory.guarantee_table([Exp3(0.01), Exp3P()], [2, 10], [10**k for k in range(12)], width=width),
        theory.guarantee_table([Exp3IX(), Exp3P()], delta=theory.delta, width=width),
    ]
    compile_body(tmp_path, "\\clearpage\n".join(tables), options=options)
