"""Macros, theorems and the saving of generated files."""

import os
import pickle
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy

import theory
from tests.pdflatex import compile_body, needs_pdflatex
from theory import FTPL, FTRL, Exp3, Exp3IX, Exp3P, bound, macros, theorem
from theory.bounds.catalogue import RANKED, read_algorithm
from theory.bounds.derivation import NotApplicableError
from theory.exact.letters import renamed_words
from theory.latex.cells import Cell, Style

PREAMBLE = r"\usepackage{amsthm}\newtheorem{theorem}{Theorem}\newtheorem{conjecture}{Conjecture}"
UNDECIDED = theory.Value(None, Fraction(1), Fraction(2), "undecided")


def test_macros_round_each_value_its_own_way():
    # 678.614..., 15.8113... and 0.577215...
    values = {"Upper": bound(Exp3(), 10, 10_000), "Lower": theory.lower_bound(10, 10_000), "Runs": 123456}
    assert macros(values | {"Mean": theory.mean(theory.Gumbel())}, digits=5).splitlines() == [
        r"\newcommand{\Upper}{678.62}",
        r"\newcommand{\Lower}{15.811}",
        r"\newcommand{\Runs}{123456}",
        r"\newcommand{\Mean}{0.57722}",
    ]


def test_macros_mark_what_is_not_known():
    assert "undecided" in macros({"Wide": UNDECIDED})
    assert r"\le " in macros({"Most": theory.expected_max(theory.Gamma(2), theory.N)})


@pytest.mark.parametrize("name", ["Exp3", "exp_bound", "", "Fréchet", "alpha", "Gamma", "endgame", "\\Bound", 3])
def test_names_that_latex_cannot_take(name):
    with pytest.raises(ValueError, match="a macro's name must be"):
        macros({name: 1})


@pytest.mark.parametrize("value", [None, [1], float("nan"), True])
def test_values_that_are_no_numbers(value):
    with pytest.raises(ValueError, match="the macro Bound must be"):
        macros({"Bound": value})


def test_a_theorem_states_all_that_its_bound_rests_on():
    tail = theorem(bound(Exp3P(), delta=theory.delta))
    assert r"probability at least $1 - \delta$" in tail
    assert "share of exploration, must be below 1" in tail
    assert r"$0 < \alpha$ ($\alpha$ is a free constant), $\alpha < 1$" in theorem(bound(FTRL(theory.Tsallis("alpha"))))
    assert "model-derived" in tail
    assert "fixed in advance" in theorem(bound(Exp3(), regret="expected", oblivious=True))
    assert "fixed in advance" not in theorem(bound(Exp3()))
    assert r"$L \leq 100$" in theorem(bound(FTRL(theory.LogBarrier()), 5, 10_000, best_loss=100))
    assert r"$s \approx 299.985$, $M = 317$" in theorem(bound(FTPL(theory.Law("1/(1+x^3)")), 10, 10_000))


def test_a_conjecture_is_never_called_a_theorem():
    text = theorem(theory.conjecture(Exp3(), "sqrt(N*T)/2", 10, 1000))
    assert r"\begin{conjecture}" in text
    assert r"\begin{theorem}" not in text
    assert "proof" not in text


def test_other_symbols_reach_the_words_of_a_derivation():
    text = theorem(bound(Exp3IX(), delta=theory.delta, theorem="ls.note-2"), symbols={"N": "K", "T": "n"})
    assert r"except with probability $\delta/2$" in text
    assert r"never exceeds $n$" in theorem(bound(Exp3IX(), theorem="ls.eq-12.5"), symbols={"T": "n"})
    assert not {"N", "T"} & set("".join(text.split("$")[1::2]))


def test_only_marked_words_are_mathematics():
    words = Style(symbols={"N": "K"}).prose("By Appendix B, for N arms `log N < 2*beta` holds")
    assert Cell.of(*words).latex() == r"By Appendix B, for N arms $\log K < 2 \beta$ holds"


def test_only_the_formulas_of_a_sentence_are_renamed():
    new = {sympy.Symbol(name): sympy.Symbol(f"{name}_0") for name in "as"}
    assert renamed_words("It's a power `1 - a` of `s`", new) == "It's a power `1 - a_0` of `s_0`"


def test_a_refusal_carries_its_reasons():
    with pytest.raises(NotApplicableError) as refusal:
        bound(FTRL(theory.LogBarrier()), 10, 10, theorem="log-barrier")
    for error in (refusal.value, pickle.loads(pickle.dumps(refusal.value))):
        assert str(error).endswith("log-barrier: it needs N < T")
        assert [reason[1] for reason in error.reasons] == [theory.N < theory.T]


def test_a_table_says_no_bound_only_where_there_is_none():
    table = theory.guarantee_table(
        [Exp3("log(N) - 1"), FTPL(theory.Frechet("log(N)"))], [2, 10], 100, format="markdown"
    )
    assert table.count("no bound") == 2
    assert "eta must be positive" in table
    assert r"it needs $\log N > 1$ (for a finite mean)" in table
    with pytest.raises(ValueError, match="oblivious must be"):
        theory.guarantee_table([Exp3()], 2, 100, oblivious="perhaps")


def test_jupyter_shows_the_game_beside_the_number():
    assert (
        bound(Exp3(), 10, 10_000)._repr_latex_()
        == r"$R \leq \sqrt{2 N T \log N} \le 678.7 \quad (N = 10,\ T = 10^{4})$"
    )


def test_save_checks_without_writing(tmp_path):
    path = tmp_path / "numbers.tex"
    theory.save(path, "one\n")
    theory.save(path, "one\n", check=True)
    with pytest.raises(theory.OutOfDateError, match="out of date"):
        theory.save(path, "two\n", check=True)
    assert path.read_text() == "one\n"


def test_the_same_input_gives_the_same_bytes():
    script = "from theory import *; print(table_one(), theorem(bound(FTPL(Frechet(2)))))"
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1


@needs_pdflatex
def test_macros_work_in_text_and_in_formulas(tmp_path):
    values = {
        "Wide": UNDECIDED,
        "Tiniest": -1.5e-9,
        "Formula": bound(Exp3()),
        "Most": theory.expected_max(theory.Gamma(2), theory.N),
        "Infinite": theory.mean(theory.Frechet(1)),
        "Name": "exp3_ix 5% & é",
    }
    uses = [rf"\{name}\par $\mbox{{\{name}}}$" + rf"\par $\{name}$" * (name != "Name") for name in values]
    compile_body(tmp_path, "\n\n".join(uses), macros(values))


@needs_pdflatex
def test_every_theorem_compiles_and_fits(tmp_path):
    algorithms = [*map(read_algorithm, RANKED), FTRL(theory.Regularizer("p*log(p) - 2*sqrt(p)"))]
    games = [{"best_loss": "T/10"}, {"delta": theory.delta}, {"N": 3, "T": 1000, "delta": 0.05}]
    found = [g for algorithm in algorithms for game in games for g in theory.guarantees(algorithm, **game)]
    found += [bound(algorithm, 3, 1000) for algorithm in algorithms]
    found.append(theory.conjecture(Exp3(), "sqrt(N*T)/2"))
    compile_body(tmp_path, "".join(theorem(g, title="5% [a]_b") for g in found), PREAMBLE)
