"""A loss matrix as people save it gives the clean result, or a message that names the place."""

import io
import itertools
import os
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import sims
from sims.checks.catalogue import read_adversary
from sims.cli import group
from theory.exact.refusals import is_refusal

CLEAN = [[0.1, 0.25, 1], [0, 0.5, 0.75], [0.3, 0.125, 0.9], [0.6, 0.7, 0]]
BODY = "0.1,0.25,1\n0,0.5,0.75\n0.3,0.125,0.9\n0.6,0.7,0\n"


def prefixed(*labels):
    return "".join(f"{label},{row}\n" for label, row in zip(labels, BODY.splitlines(), strict=True))


SAVED = {
    "plain": BODY,
    "header": "a,b,c\n" + BODY,
    "no final newline": BODY.rstrip(),
    "byte-order mark and CRLF": "\ufeff" + BODY.replace("\n", "\r\n"),
    "semicolons and decimal commas": "a;b;c\n" + BODY.replace(",", ";").replace(".", ","),
    "quoted decimal commas": "".join(
        ",".join(f'"{c.replace(".", ",")}"' for c in r.split(",")) + "\n" for r in BODY.split()
    ),
    "tabs": BODY.replace(",", "\t"),
    "aligned spaces": "# a b c\n" + "".join(f"  {row.replace(',', '   ')} \n" for row in BODY.split()),
    "spaces after commas": "a, b, c\n" + BODY.replace(",", ", "),
    "blank lines": "\n" + BODY.replace("\n", "\r\r\n"),
    "empty rows around the rounds": ",,\na,b,c\n,,\n" + BODY + ",,\n,,\n",
    "names with numbers in them": "eta=0.1,p[1],5mg\n" + BODY,
    "two rows of names": ",loss,loss,loss\n,a,b,c\nround,,,\n" + prefixed(0, 1, 2, 3),
    "numbered in a spreadsheet": "#,a,b,c\n" + prefixed(1, 2, 3, 4),
    "prose from savetxt": "# losses of seven\n" + BODY.replace(",", " "),
    "steps within episodes": "episode,step,a,b,c\n" + prefixed("1,1", "1,2", "2,1", "2,2"),
    "hours that start again": "hour,a,b,c\n" + prefixed(22, 23, 0, 1),
    "day first": "date,a,b,c\n" + prefixed("30/01/2024", "31/01/2024", "01/02/2024", "02/02/2024"),
    "month first": "date,a,b,c\n" + prefixed("1/30/24", "1/31/24", "2/1/24", "2/2/24"),
    "time stamps": "timestamp,a,b,c\n" + prefixed(*(1.7e9 + k / 2 for k in range(4))),
    "sparse notes": "note,a,b,c\n" + prefixed("NA", "restarted", "NA", "NA"),
    "trailing delimiters": "a,b,c,\n" + BODY.replace("\n", ",\n"),
    "title": "Losses of run 7\n\na,b,c\n" + BODY,
    "padded title and notes": "Losses 2024,,\nSeed:,7,\n,,\na,b,c\n" + BODY,
    "separator hint": "sep=;\n" + BODY.replace(",", ";"),
    "dates": "day,a,b,c\n" + prefixed(*(f"2024-01-0{k}" for k in range(1, 5))),
    "arms named by numbers": "date,0.1,0.2,0.5\n" + prefixed(*(f"2024-01-0{k}" for k in range(1, 5))),
    "names, no header": prefixed("mon", "tue", '"wed, late"', "thu"),
    "pandas index": ",a,b,c\n" + prefixed(7, 2, 0, 1),
    "pandas defaults": ",0,1,2\n" + prefixed(0, 1, 2, 3),
    "pandas without index": "0,1,2\n" + BODY,
    "round numbers, no header": prefixed(1, 2, 3, 4),
    "time in [0, 1]": "time,a,b,c\n" + prefixed(0, 0.1, 0.2, 0.3),
    "R row names": '"a","b","c"\n' + prefixed(*(f'"{k}"' for k in range(1, 5))),
    "percentages": "10%,25%,100%\n0%,50%,75%\n30%,12.5%,90%\n60%,70%,0%\n",
}


def read(tmp_path, text, **options):
    path = tmp_path / "losses.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return sims.read_losses(path, **options)


@pytest.mark.parametrize("name", SAVED)
def test_saved_forms_give_the_clean_matrix(tmp_path, name):
    assert read(tmp_path, SAVED[name]).matrix.tolist() == CLEAN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n0.1,0.2\n0.3,\n", r"row 3, column 2 \(b\) is empty"),
        ("0.1,\n0.3,0.4\n0.5,0.6\n", "row 1, column 2 is empty"),
        ("NA,NA\n0.3,0.4\n0.5,0.6\n", "row 1, column 1 is 'NA'"),
        ("oops,0.2\n0.3,0.4\n0.5,0.6\n", "row 1, column 1 is 'oops'"),
        ("0.1,0.2\n0.3,#DIV/0!\n", "row 2, column 2 is '#DIV/0!'"),
        ("a,b,c\n0.1,,0.2\n0.3,,0.4\n", r"row 2, column 2 \(b\) is empty"),
        ("0.1\n0.3,0.4\n0.5,0.6\n", "row 1 has 1 columns"),
        ("0.1,0.2\n0.3,0.4\n0.5,0.6,0.7\n", "row 3 has 3 columns"),
        ("a,b\n0.1,0.2\n0.3,0.4\na,b\n0.5,0.6\n", "row 4, column 1"),
        ("0.1,0.2\n0.3,1.0001\n", r"row 2, column 2 is 1.0001, outside \[0, 1\]"),
        ("0.1,inf\n0.3,0.4\n", "row 1, column 2 is inf"),
        ("0,1\n0.5,0.25\n0.5,0.75\n", "may be losses or the columns' names"),
        ("t,a,b\n0.5,0.1,0.2\n0.1,0.3,0.4\n0.7,0.1,0.2\n", "may count the rounds or be an arm"),
        ("day,a,b\nmon,0.1,0.2\ntue,0.3,0.4\nMean,0.2,0.3\n", "row 4 is labelled 'Mean'"),
        ("day,a,b\nmon,0.1,0.2\ntue,0.3,0.4\nAverage loss:,0.2,0.3\nStd,0.1,0.1\n", "row 4 is labelled"),
        ("a,b,Mean loss,std,\n0.1,0.3,0.2,0.1,\n0.3,0.5,0.4,0.1,\n", "column 3 .Mean loss. may sum up"),
        ("eta,0.1,0.2\nrun1,0.3,0.4\nrun2,0.5,0.6\n", "may be losses or the columns' names"),
        ("a,b,mean\n0.1,0.3,0.2\n0.3,0.5,0.4\n", "may sum up the others"),
        ("a,b,c\n0.1,0.2,True\n0.3,0.4,False\n", "row 2, column 3"),
        ("x,0.1,0.2\n" * 400 + "0.5,0.1,0.2\n", "row 401, column 1 is a number among text"),
        ("day,a,b\nmon,0.1,0.2\ntue,0.3,0.4\n,0.2,0.3\n", "row 4 is labelled ''"),
        ("date,a,b\n2024-01-01,,\n2024-01-02,0.1,0.2\n", r"row 2, column 2 \(a\) is empty"),
        ("a,b\ntimeout,timeout\n0.1,0.2\n", "row 2, column 1 .a. is 'timeout'"),
        ("round,a,b,c\n" + prefixed(1, 2, 1, 2), "does not rise"),
        ("round,a,b,c\n" + prefixed(0, 2, 1, 3), "does not rise"),
        ("ts,a,b,c\n" + prefixed(1700000000, 1700000120, 1700000060, 1700000180), "does not rise"),
        ("date,a,b,c\n" + prefixed("02.02.2024", "01.02.2024", "31.01.2024", "30.01.2024"), "does not rise"),
        ("date,a,b,c\n" + prefixed(*(f"2024-01-01T0{k}:00" for k in (4, 3, 2, 1))), "does not rise"),
        (prefixed(3, 2, 1, 0), "does not rise"),
        ("round,1,2,3\na,0.1,0.2,0.3\nb,0.4,0.5,0.6\n", "transpose it"),
        ("round,arm,loss\n1,a,0.1\n1,b,0.2\n2,a,0.3\n", "round 2 has no loss for arm b"),
        ("round,arm,loss\n1,a,0.1\n1,b,0.2\n2,a,0.3\n2,a,0.3\n", "round 2 has more than one loss for arm a"),
        ("round,arm,loss\n1,a,0.1\n1,b,\n2,a,0.3\n2,b,0.3\n", r"row 3, column 3 \(loss\) is empty"),
        ("round,arm,loss\n1,a,0.1\n1,mean,0.2\n2,a,0.3\n2,mean,0.3\n", "may sum up"),
        ("date,arm,loss\n2/1/24,a,0.1\n2/1/24,b,0.2\n10/1/24,a,0.3\n10/1/24,b,0.3\n", "dates like 2024-01-31"),
        ("date,k,x\n2024-01-01,0,0.1\n2024-01-01,1,0.2\n2024-01-02,0,0.3\n2024-01-02,1,0.4\n", "a long table"),
        ("seed,a,b\n-,ms,ms\n0,0.1,0.2\n", "seed. may describe the run"),
        ("reward_a,reward_b\n0.1,0.2\n", "rewards=True"),
        ("0.1\n0.2\n", "at least two columns"),
        ("a,b\n", "no numbers"),
        ("", "no numbers"),
        (BODY.encode("utf-16"), "UTF-8"),
    ],
    ids=lambda item: str(item)[:30],
)
def test_broken_or_ambiguous_files_name_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, text)


def test_options_settle_a_file(tmp_path):
    assert read(tmp_path, "0,1\n0.5,0.25\n", header=False).matrix.tolist() == [[0, 1], [0.5, 0.25]]
    assert read(tmp_path, "0,1\n0.5,0.25\n", header=True).matrix.tolist() == [[0.5, 0.25]]
    assert read(tmp_path, "0,1\n0,1\n1,0\n").rounds == 3
    assert read(tmp_path, "a,b,c\n" + BODY, columns=["c", 1]).matrix[0].tolist() == [1, 0.1]
    assert read(tmp_path, BODY.encode("utf-16"), encoding="utf-16").matrix.tolist() == CLEAN
    scaled = read(tmp_path, "-1,5\n2,-1\n", range=(-1, 5), rewards=True)
    assert scaled.matrix.tolist() == [[1, 0], [0.5, 1]]
    assert read_adversary(repr(scaled)) == scaled == pickle.loads(pickle.dumps(scaled))
    with pytest.raises(ValueError, match="decimals or thousands"):
        read(tmp_path, "1,250;7\n3;4\n", range=(0, 2000))


def test_the_description_says_what_was_left_out(tmp_path):
    description = read(tmp_path, "Title\n" + SAVED["dates"]).description
    assert "4 rounds of 3 arms (a, b, c)" in description
    assert "not losses: column 1 (day), 2 rows of title and header" in description


def test_arrays_and_data_frames(tmp_path):
    np.save(tmp_path / "losses.npy", np.asfortranarray(CLEAN))
    frame = pd.DataFrame(CLEAN, columns=list("abc"), index=pd.date_range("2024", periods=4))
    sources = (
        frame,
        frame.reset_index(),
        frame.reset_index(drop=True).reset_index(),
        pd.DataFrame(CLEAN),
        tmp_path / "losses.npy",
    )
    assert all(sims.read_losses(source) == sims.Losses(CLEAN) for source in sources)
    with pytest.raises(ValueError, match=r"row 2, column 2 \(b\) is NaN"):
        sims.Losses(frame.replace(0.5, np.nan))
    np.save(tmp_path / "objects.npy", np.array([{}]))
    for name in ("objects.npy", "missing.csv", "."):
        with pytest.raises(ValueError, match=r"objects\.npy|cannot read"):
            sims.read_losses(tmp_path / name)


def test_the_matrix_is_a_copy():
    original = np.array(CLEAN)
    losses = sims.Losses(original)
    original[0, 0] = 1
    assert losses.matrix.tolist() == CLEAN


FOLDER = Path(__file__).with_name("loss_files")
PLAIN = np.loadtxt(FOLDER / "default_labels.csv", delimiter=",", skiprows=1)
FRAME = pd.DataFrame(PLAIN, columns=list("abc"))
LONG = FRAME.rename_axis("round").reset_index().melt("round", var_name="arm", value_name="loss")
LOG = "a log of the played arm alone"


def refusal(source, cause, **options):
    with pytest.raises(ValueError, match=cause) as caught:
        sims.read_losses(source, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("wrapped.csv", r"row 2, column 3 \(c\) is 'tensor\(0.041\)'"),
        ("semicolon_ends.txt", "row 1, column 5 is '0.318;'"),
        ("rows.jsonl", r"row 1, column 1 is '\[0.634'"),
        ("nested.json", r"row 1, column 1 is '\[\[0.637'"),
        ("logged.csv", LOG),
        ("empty_rounds.csv", "row 7 is empty, between rounds"),
        ("reversed.csv", r"column 1 \(round\) does not rise"),
        ("transposed.csv", "transpose it"),
        (
            "just_over_one.csv",
            r"is 1.0000000000000002, outside \[0, 1\]. The values run from 0.0 to 1.0000000000000002",
        ),
    ],
)
def test_files_that_are_no_loss_matrix_are_refused(name, cause):
    refusal(FOLDER / name, cause)


@pytest.mark.parametrize(
    ("name", "cause", "options"),
    [
        ("arm_named_index.csv", "may count the rounds or be an arm.*columns=", {"columns": [1, 2, 3]}),
        ("blank_first_name.csv", "may count the rounds or be an arm.*columns=", {"columns": [1, "b", "c"]}),
        ("with_seed.csv", r"\(seed\) may describe the run.*columns=", {"columns": ["a", "b", "c"]}),
        ("rates_as_header.csv", "header=True", {"header": True}),
    ],
)
def test_the_advice_leads_to_the_right_matrix(name, cause, options):
    refusal(FOLDER / name, cause)
    assert np.array_equal(sims.read_losses(FOLDER / name, **options).matrix, PLAIN)


def test_no_option_leads_to_a_misreading():
    for options in ({"range": (0, 200)}, {"rewards": True}, {"columns": ["action", "reward"]}):
        refusal(FOLDER / "logged.csv", LOG, **options)
    refusal(FOLDER / "with_seed.csv", "seed", range=(0, 100))
    refusal(FOLDER / "reversed.csv", "does not rise", columns=["a", "b", "c"])
    refusal(FOLDER / "stars.csv", "header=True", range=(1, 5))
    stars = np.loadtxt(FOLDER / "stars.csv", delimiter=",", skiprows=1)
    losses = sims.read_losses(FOLDER / "stars.csv", rewards=True, range=(1, 5), header=True)
    assert np.array_equal(losses.matrix, (5 - stars) / 4)


@pytest.mark.parametrize("names", ["0.1,0.2,0.5", "0.5,0.1,0.9", "0.25,0.5,0.75", "2019,2020,2021", "5%,10%,20%"])
def test_a_first_row_unlike_the_rest_is_a_doubt(names):
    text = names + "\n" + FRAME.to_csv(index=False, header=False)
    refusal(io.StringIO(text), "header=True")
    assert np.array_equal(sims.read_losses(io.StringIO(text), header=True).matrix, PLAIN)


@pytest.mark.parametrize(
    "extra", [{"Run ID": 1}, {"lr": 0.1}, {"config": 7}, {"flag": True}, {"wall": 1.7e9 + np.arange(50) / 3}], ids=str
)
def test_a_column_about_the_run_is_a_doubt_in_files_and_frames(extra):
    frame = FRAME.assign(**extra)
    for source in (lambda: frame, lambda: io.StringIO(frame.to_csv())):
        assert "--range" not in refusal(source(), "columns=")
        refusal(source(), "columns=", range=(0, 2e9))
        assert np.array_equal(sims.read_losses(source(), columns=["a", "b", "c"]).matrix, PLAIN)


@pytest.mark.parametrize(
    "cell", ["$0.5", "0.5 ms", "0.5±0.1", "1/2", "yes", "Y", "tensor(1., device='cuda:0')", "3 points"]
)
def test_text_that_may_be_losses_is_never_dropped(cell):
    for source in (FRAME.assign(c=cell), io.StringIO(FRAME.assign(c=cell).to_csv())):
        refusal(source, r"\(c\) is .*plain number")


@pytest.mark.parametrize(
    "names", ["step,chosen_arm,loss", "t,a,r", "round,I_t,l_t", "time,ad,click", "trial,Choice,win", "arm,reward,prob"]
)
def test_logs_are_refused_under_other_names(names):
    log = pd.read_csv(FOLDER / "logged.csv")
    log = log.iloc[:, 1:] if names.startswith("arm") else log.iloc[:, :3]
    refusal(log.set_axis(names.split(","), axis=1), LOG)
    refusal(io.StringIO(log.to_csv(index=False, header=names.split(","))), LOG)


def test_long_tables_are_pivoted():
    expected = pd.read_csv(FOLDER / "long.csv").pivot(index="round", columns="arm", values="loss")
    losses = sims.read_losses(FOLDER / "long.csv")
    assert np.array_equal(losses.matrix, expected)
    assert "pivoted by column 1 (round) and column 2 (arm)" in losses.description
    dated = FRAME.assign(day=pd.date_range("2024", periods=50)).melt("day", var_name="ticker", value_name="error")
    for frame in (LONG, LONG[["loss", "arm", "round"]].sample(frac=1, random_state=0), LONG.assign(seed=3), dated):
        for source in (frame, io.StringIO(frame.to_csv(sep=";", decimal=","))):
            assert np.array_equal(sims.read_losses(source).matrix, PLAIN)
    assert np.array_equal(sims.Losses(LONG.set_index(["round", "arm"])).matrix, PLAIN)
    assert np.array_equal(sims.Losses(LONG, columns=["c", "a"]).matrix, PLAIN[:, [2, 0]])
    both = LONG.assign(reward=1 - LONG.loss)
    refusal(both, "name the losses with columns=")
    refusal(both, "rewards=True", columns=["reward"])
    assert np.array_equal(sims.Losses(both, columns=["loss"]).matrix, PLAIN)
    assert np.allclose(sims.Losses(both, columns=["reward"], rewards=True).matrix, PLAIN)


def test_frames_and_arrays_follow_the_same_rules():
    for name in ("arm_named_index.csv", "blank_first_name.csv", "with_seed.csv"):
        refusal(pd.read_csv(FOLDER / name), "columns=")
    refusal(pd.read_csv(FOLDER / "reversed.csv", index_col="round"), "does not rise")
    refusal(FRAME.T, "transpose it")
    assert np.array_equal(sims.Losses(np.c_[np.arange(50), PLAIN]).matrix, PLAIN)
    refusal(np.c_[np.arange(50), PLAIN], "may count the rounds", range=(0, 50))
    for empty in ([], [[]], FRAME[:0], None, FRAME.a, PLAIN + 0j):
        refusal(empty, "a row for each round")


def test_columns_are_all_names_or_all_numbers():
    frame = pd.read_csv(FOLDER / "default_labels.csv")
    assert np.array_equal(sims.Losses(frame, columns=[2, 3]).matrix, PLAIN[:, 1:])
    assert np.array_equal(sims.Losses(frame, columns=["1", "2"]).matrix, PLAIN[:, 1:])
    assert np.array_equal(sims.Losses(frame, columns=[0, 1]).matrix, PLAIN[:, :2])
    refusal(frame, "may be names or numbers", columns=[1, 2])
    for columns in (["a", 1], ["a", "z"], [1, 4], [], "ab", 5):
        refusal(FRAME, "columns must be a list of distinct", columns=columns)


def test_other_formats(tmp_path):
    for suffix in ("bz2", "xz"):
        FRAME.to_csv(tmp_path / f"plain.csv.{suffix}")
    FRAME.set_axis(pd.date_range("2024", periods=50)).to_parquet(tmp_path / "plain.parquet")
    with pd.ExcelWriter(tmp_path / "plain.xlsx") as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="notes", header=False, index=False)
        FRAME.to_excel(book, startrow=2, startcol=1)
    for path in [*FOLDER.glob("plain.*"), *tmp_path.iterdir()]:
        assert np.array_equal(sims.read_losses(path).matrix, PLAIN), path
    assert np.array_equal(sims.read_losses(FOLDER / "bools.csv").matrix, pd.read_csv(FOLDER / "bools.csv"))
    assert read(tmp_path, '"TRUE";"FALSE"\n"FALSE";"FALSE"\n\n').matrix.tolist() == [[1, 0], [0, 0]]
    wide = np.random.default_rng(0).random((2, 6000))
    np.savetxt(tmp_path / "wide.txt", wide)
    assert np.array_equal(sims.read_losses(tmp_path / "wide.txt").matrix, wide)
    np.savez(tmp_path / "two.npz", a=PLAIN, b=PLAIN)
    refusal(tmp_path / "two.npz", r"one table, not \['a', 'b'\]")
    for suffix in ("xlsx", "parquet", "csv.gz", "csv.xz"):
        (tmp_path / f"damaged.{suffix}").write_bytes(b"damaged")
        refusal(tmp_path / f"damaged.{suffix}", "cannot read .*damaged")


@pytest.mark.parametrize("package", ["pandas", "openpyxl"])
def test_a_missing_extra_is_named(monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    refusal(FOLDER / "plain.xlsx", "tables extra")


def test_streams_pipes_and_the_home_folder(tmp_path, monkeypatch):
    (tmp_path / "x.csv").write_text("\ufeff" + BODY, encoding="utf-8")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert sims.read_losses("~/x.csv").matrix.tolist() == CLEAN
    with open(tmp_path / "x.csv", encoding="utf-8") as text, open(tmp_path / "x.csv", "rb") as binary:
        assert sims.read_losses(text) == sims.read_losses(binary) == sims.Losses(CLEAN)
        assert not binary.closed
    out, into = os.pipe()
    with open(into, "w") as writer:
        writer.write(BODY)
    with open(out, "rb") as reader:
        losses = sims.read_losses(f"/dev/fd/{out}" if os.name == "posix" else reader)
    assert losses.matrix.tolist() == CLEAN
    result = CliRunner().invoke(group, ["simulate", "Exp3", "--losses", "-", "--runs", "2"], input=BODY)
    assert result.exit_code == 0
    assert "4 rounds of 3 arms" in result.output


def test_a_fault_far_down_a_file_is_placed():
    refusal(io.StringIO("0.5,0.25\n" * 25_000 + "0.5,n/a\n"), "row 25001, column 2 is 'n/a'")


@pytest.mark.parametrize("style", [{}, {"fmt": "%g", "delimiter": ","}], ids=str)
def test_ordinary_matrices_need_no_option(tmp_path, style):
    random, path = np.random.default_rng(0), tmp_path / "losses.txt"
    for T, N in itertools.product((1, 2, 3, 5, 12, 40), (2, 3, 5)):
        uniform, turns = random.random((T, N)), np.eye(N)[np.arange(T) % N]
        falling = (9 + uniform) / 10 / np.arange(1, T + 1)[:, None]
        for matrix in (uniform, uniform.round(), falling, np.vstack([np.eye(N)[1] / 2, turns])):
            np.savetxt(path, matrix, **style)
            np.testing.assert_allclose(sims.read_losses(path).matrix, matrix, rtol=1e-5)


def test_names_of_settings_may_name_arms():
    for names in ("lr,svm,knn", "user,item,hybrid", "batch,online,mini"):
        assert np.array_equal(sims.Losses(FRAME.set_axis(names.split(","), axis=1)).matrix, PLAIN)
    trial = FRAME.round().set_axis(["control", "treatment", "placebo"], axis=1)
    assert np.array_equal(sims.Losses(trial).matrix, PLAIN.round())
    assert np.array_equal(sims.Losses(pd.DataFrame(PLAIN.T, pd.date_range("2024", periods=3))).matrix, PLAIN.T)


def test_other_data_is_not_read_as_arms():
    for extra in ({"randomSeed": 1}, {"day": np.linspace(0, 1, 50)}, {"prop": PLAIN[:, 0]}, {"lr": 1 / np.r_[1:51]}):
        refusal(FRAME.assign(**extra), "columns=")
    refusal(pd.DataFrame({"t": range(50), "action_taken": PLAIN[:, 0].round(), "loss_value": PLAIN[:, 1]}), LOG)
    keys = pd.DataFrame({"date": pd.date_range("2024", periods=25).repeat(2), "model": ["u", "v"] * 25})
    refusal(keys.join(FRAME), "a long table")


def test_columns_may_be_any_sequence():
    for columns in (FRAME.columns[1:], np.array([2, 3]), range(2, 4)):
        assert np.array_equal(sims.Losses(FRAME, columns=columns).matrix, PLAIN[:, 1:])
        losses = sims.read_losses(FOLDER / "plain.csv.gz", columns=columns)
        assert read_adversary(repr(losses)) == losses


def test_a_missing_file_is_not_replaced_by_its_compressed_copy():
    refusal(FOLDER / "plain.csv", "cannot read .*plain.csv")


def test_a_range_far_from_zero_adds_no_rounding():
    assert sims.Losses([[1000, 1000.1]], range=(1000, 1001)).matrix.tolist() == [[0, 0.1]]
    assert sims.Losses([[99.9, 99.7]], rewards=True, range=(99, 100)).matrix.tolist() == [[0.1, 0.3]]
    assert sims.Losses([[1000.3, 1000.1]], range=(1000.1, 1000.3)).matrix.tolist() == [[1, 0]]


@pytest.mark.parametrize("fault", [lambda *_: int("x"), lambda *_: [][0]])
def test_a_fault_of_ours_is_not_blamed_on_the_file(monkeypatch, fault):
    monkeypatch.setattr("sims.loss_files.rows.parse_column", fault)
    with pytest.raises((ValueError, IndexError)) as caught:
        sims.read_losses(FOLDER / "long.csv")
    assert not is_refusal(caught.value)


@pytest.mark.parametrize(
    ("names", "first", "losses"),
    [("t,k,x", 0, PLAIN[:, 1]), ("t,k,x", 0, PLAIN[:, 1].round()), ("step,pick,y", 0, PLAIN[:, 1]), ("t,k,x", 1, 0)],
)
def test_a_two_arm_log_under_unfamiliar_names_is_a_doubt(names, first, losses):
    log = pd.DataFrame(dict(zip(names.split(","), (range(50), PLAIN[:, 0].round() + first, losses), strict=True)))
    for source in (log, io.StringIO(log.to_csv(index=False))):
        refusal(source, LOG, range=(0, 2))
    assert np.array_equal(sims.Losses(log, range=(0, 2), columns=[2, 3]).matrix, log.iloc[:, 1:] / 2)


def test_two_arms_of_which_one_loses_0_or_1_need_no_option():
    for other in (np.full(50, 0.5), PLAIN[:, 1].round()):
        frame = pd.DataFrame({"t": range(50), "risky": PLAIN[:, 0].round(), "safe": other})
        assert np.array_equal(sims.Losses(frame).matrix, frame.iloc[:, 1:])


@pytest.mark.parametrize("matrix", ["[[0, [1]], [1, 0]]", "[[0, 1, [0, 1]], [1, 0, [1, 1]]]"])
def test_a_list_inside_a_cell_is_bad_input(regretcheck, matrix):
    assert regretcheck(f"simulate Exp3 --adversary 'Losses({matrix})'")[0] == 2


def test_closed_standard_input_is_bad_input(regretcheck, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert regretcheck("simulate Exp3 --losses -")[0] == 2


def test_a_copy_keeps_its_source_and_stays_frozen():
    losses = sims.read_losses(FOLDER / "plain.csv.gz", range=(0, 2))
    copy = pickle.loads(pickle.dumps(losses))
    assert (repr(copy), copy.description, copy.N, copy.rounds) == (repr(losses), losses.description, 3, 50)
    assert not copy.matrix.flags.writeable


def test_a_single_dated_round():
    assert sims.read_losses(io.StringIO("date,a,b\n2024-01-01,0.1,0.2\n")).matrix.tolist() == [[0.1, 0.2]]
