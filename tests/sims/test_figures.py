"""Figures show the numbers that they claim to, and leave matplotlib as they found it."""

import csv
import io
import itertools
import math
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

import sims
import theory
from tests.pdflatex import compile_body, needs_pdflatex
from theory import Exp3, Exp3IX, bound

ARMS = sims.Bernoulli([0.6, 1])


@pytest.fixture
def ax():
    before = matplotlib.rcParams.copy()
    yield Figure().subplots()
    assert dict.items(matplotlib.rcParams) == dict.items(before)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_regret_with_its_band_and_bound(ax):
    guarantee, runs = bound(Exp3(), 2, 200), sims.simulate(Exp3(), ARMS, 200, runs=100)
    assert sims.plot_regret(runs, guarantee, ax) is ax
    mean, limit = ax.get_lines()
    assert mean.get_ydata()[-1] == pytest.approx(runs.regret.mean())
    assert limit.get_ydata()[0] == pytest.approx(math.sqrt(2 * 2 * 200 * math.log(2)))
    assert ax.collections[0].get_paths()[0].vertices[:, 1].max() == pytest.approx(np.quantile(runs.regret, 0.95))
    assert legend(ax)[1].endswith("23.55")


@pytest.mark.parametrize(
    ("guarantee", "adversary", "message"),
    [
        ({"algorithm": Exp3(), "T": 300}, ARMS, "T = 200"),
        ({"algorithm": Exp3(0.5), "T": 200}, ARMS, "simulate guarantee.algorithm"),
        (
            {"algorithm": Exp3(), "T": 200, "regret": "expected", "oblivious": True},
            sims.AdaptiveTrap(),
            "adaptive",
        ),
    ],
)
def test_a_bound_is_not_drawn_over_other_runs(ax, guarantee, adversary, message):
    with pytest.raises(ValueError, match=message):
        sims.plot_regret(sims.simulate(Exp3(), adversary, 200, runs=8), bound(N=2, **guarantee), ax)


def test_series_differ_and_labels_stay_text(ax, tmp_path):
    runs = sims.simulate(Exp3(), ARMS, 50, runs=8)
    for label in ("_hidden", r"$\broken{$"):
        sims.plot_regret(runs, bound(Exp3(), 2, 50), ax, label)
    sims.save_figure(ax, tmp_path / "figure.png")
    first, _, second, _ = ax.get_lines()
    assert first.get_color() != second.get_color()
    assert first.get_marker() != second.get_marker()
    assert len(legend(ax)) == 4


def test_the_tail_has_the_bound_of_the_algorithm_as_played(ax):
    runs = sims.simulate(Exp3IX(), ARMS, 500, runs=500)
    measured, limit = sims.plot_tail(runs, "ls.eq-12.5", ax).get_lines()
    deltas, size = measured.get_xdata(), 2 * 500
    printed = math.sqrt(8.5 * size * math.log(3)) + (math.sqrt(size / (2 * math.log(3))) + 1) * np.log(1 / deltas)
    assert limit.get_ydata() == pytest.approx(printed)
    for delta, quantile in zip(deltas, measured.get_ydata(), strict=True):
        assert np.mean(runs.regret > quantile) <= delta <= np.mean(runs.regret >= quantile)


def test_exp3_gets_no_tail_bound(ax):
    runs = sims.simulate(Exp3(), ARMS, 100, runs=100)
    assert len(sims.plot_tail(runs, ax=ax).get_lines()) == 1
    with pytest.raises(ValueError, match="theorem"):
        sims.plot_tail(runs, "ls.eq-12.5", ax)


def test_hazards_stay_on_their_support(ax):
    pareto, top, uniform = sims.plot_hazard([theory.Pareto(2), theory.Uniform()], (-1, 3), ax).get_lines()
    assert pareto.get_xdata().min() > 1
    assert pareto.get_ydata() == pytest.approx(2 / pareto.get_xdata())
    assert top.get_ydata()[0] == 2
    assert uniform.get_ydata() == pytest.approx(1 / (1 - uniform.get_xdata()))


def test_a_distant_law_is_found(ax):
    points = sims.plot_hazard([theory.Gaussian(800, 1)], ax=ax).get_lines()[0].get_xdata()
    assert 750 < points.min() < 799 < 801 < points.max() < 850


def test_the_bound_is_least_at_the_marked_rate(ax):
    (line,) = sims.plot_scale(Exp3(), 10, 10_000, ax=ax).get_lines()
    rates = np.array(line.get_xdata())
    assert line.get_ydata() == pytest.approx(math.log(10) / rates + rates * 10 * 10_000 / 2)
    assert line.get_markevery() == [np.argmin(line.get_ydata())]


@pytest.mark.parametrize(
    ("x", "grid", "places"),
    [
        ("T", {"T": [400, 200]}, [200, 400]),
        ("eta", {"algorithms": ["Exp3(0.1)", "Exp3(0.05)"]}, [0.05, 0.1]),
        ("gap", {"adversaries": [f"StochasticallyConstrained(2, {gap})" for gap in (0.2, 0.4)]}, [0.2, 0.4]),
        ("N", {"N": [2, 3], "adversaries": ["Bernoulli([0.5] + [1]*(N - 1))"]}, [2, 3]),
    ],
)
def test_a_sweep_against_what_it_varied(ax, x, grid, places):
    sweep = sims.sweep({"algorithms": ["Exp3()"], "adversaries": [ARMS], "T": 200, "max_runs": 64} | grid)
    measured, limit = sims.plot_sweep(sweep, x, ax).get_lines()
    assert list(measured.get_xdata()) == places
    drawn = zip(measured.get_ydata(), limit.get_ydata(), strict=True)
    assert set(drawn) == {(row["estimate"], row["bound"]) for row in sweep.rows}
    with pytest.raises(ValueError, match="x must be"):
        sims.plot_sweep(sweep, "shape", ax)


def test_a_sweep_is_drawn_from_its_values_and_a_store_from_its_text(ax):
    class Mine(sims.StochasticallyConstrained):
        """No text names it."""

    grid = {"algorithms": ["Exp3(0.1)", "Exp3(0.05)"], "adversaries": [Mine(2, 0.2), Mine(2, 0.4)]}
    sweep = sims.sweep(grid | {"T": 200, "max_runs": 64})
    assert list(sims.plot_sweep(sweep, "gap", ax).get_lines()[0].get_xdata()) == [0.2, 0.4]
    assert list(sims.plot_sweep(sims.read_sweep(sweep.store), "eta", ax).get_lines()[-1].get_xdata()) == [0.05, 0.1]


def test_exp3_ix_is_worse_on_average(ax):
    exp3, implicit = sims.plot_gap_experiment(runs=64, ax=ax).get_lines()
    assert exp3.get_ydata()[-1] == pytest.approx(250, abs=15)
    assert implicit.get_ydata()[-1] == pytest.approx(332, abs=15)


def test_exp3_ix_varies_less(ax):
    bars = sims.plot_variance_experiment(runs=256, ax=ax).collections
    exp3, implicit = (max(high[1] - low[1] for low, high in each.get_segments()) for each in bars)
    assert exp3 > 3 * implicit


@pytest.mark.parametrize("ending", ["pdf", "svg", "png"])
def test_a_figure_is_saved_as_the_same_bytes(ax, tmp_path, monkeypatch, ending):
    ax.plot([0, 1])
    paths = [tmp_path / f"{name}.{ending}" for name in "ab"]
    for path, clock in zip(paths, ("0", "1000000000"), strict=True):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", clock)
        sims.save_figure(ax, path)
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_matplotlib_loads_only_to_draw():
    script = "import sys, sims.report.document, sims.figures.swept; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.fixture(scope="module")
def verdicts():
    guarantees = [bound(Exp3(), 2, 200), bound(Exp3IX(), 2, 200, 0.1), bound(Exp3(), 2, 2)]
    return [sims.check(guarantee, ARMS) for guarantee in guarantees]


def test_a_table_of_verdicts_rounds_outward(verdicts):
    played, tail, vacuous = csv.DictReader(io.StringIO(sims.verdict_table(verdicts, digits=2, format="csv")))
    low, high = map(float, played["interval"].strip("[]").split(","))
    assert low <= verdicts[0].interval[0] < verdicts[0].interval[1] <= high
    assert played["bound"] == "24"
    assert "delta = 0.1" in tail["algorithm"]
    assert (vacuous["T"], vacuous["estimate"], vacuous["outcome"]) == ("2", "–", "vacuous")


@needs_pdflatex
def test_a_table_of_verdicts_compiles(verdicts, tmp_path):
    labelled = sims.verdict_table({"exp3_ix 5% & co": verdicts[1]}, columns=["adversary", "theorem", "runs"])
    compile_body(tmp_path, sims.verdict_table(verdicts) + labelled)


def test_a_long_name_and_a_short_range_stay_readable():
    guarantee = theory.bound(theory.FTPL(theory.Law("1/(1+x^3)")), 3, 200)
    runs = sims.simulate(guarantee.algorithm, sims.Bernoulli([0.5, 1, 1]), 200, runs=1000)
    for ax in (sims.plot_regret(runs, guarantee), sims.plot_tail(runs)):
        ax.figure.canvas.draw()
        assert ax.get_legend().get_window_extent().width < ax.get_window_extent().width
        labels = [label.get_window_extent() for label in ax.get_xticklabels(which="both") if label.get_text()]
        assert not any(box.overlaps(other) for box, other in itertools.combinations(labels, 2))
