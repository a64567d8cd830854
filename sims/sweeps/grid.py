"""A grid of algorithms × adversaries × N × T × delta, and its cells."""

import ast
import contextlib
import itertools
import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import theory
from sims.adversaries.base import MOST_ARMS, Adversary, as_adversary
from sims.checks.catalogue import read_adversary
from sims.checks.effort import run_limit
from sims.checks.measures import Measure, as_checkable
from sims.checks.verdicts import error_level
from sims.play.games import MOST_ROUNDS, seed_of
from sims.play.progress import Progress
from theory.bounds.catalogue import read_algorithm
from theory.bounds.derivation import NotApplicableError
from theory.bounds.guarantee import Guarantee
from theory.bounds.setting import REGRETS, Setting
from theory.exact.constructor_text import MOST_CALL_CHARACTERS
from theory.exact.parameters import choice, invalid, proportion, suggestion, whole
from theory.exact.refusals import is_refusal, refusals_about
from theory.exact.syntax import source_of, syntax_tree

HARDEST = "hardest"
MOST_CELLS = 100_000

DEFAULTS: dict[str, Any] = {
    "algorithms": None,
    "adversaries": HARDEST,
    "N": None,
    "T": None,
    "delta": None,
    "regret": None,
    "theorem": None,
    "claim": None,
    "oblivious": False,
    "best_loss": None,
    "level": 1e-3,
    "seed": 0,
    "max_runs": None,
}


class GridCell(NamedTuple):
    """One point of a grid. It has a guarantee to check, or a note on why not. No adversary means the hardest."""

    algorithm: Any
    adversary: Adversary | None
    N: int
    T: int
    delta: Any
    guarantee: Guarantee | None = None
    note: str = ""
    fits: bool = True


class Grid(NamedTuple):
    """The cells, the whole grid's level, and the options of each cell's check, whose level is a share of it."""

    cells: list[GridCell]
    level: float
    options: dict[str, Any]


def _axis(settings: Mapping[str, Any], name: str) -> list[Any]:
    values = settings[name]
    found = list(values) if isinstance(values, list | tuple | range | np.ndarray) else [values]
    if not found:
        raise invalid(name, values, "a value, or a list with at least one")
    return found


def _adversary(given: Any, N: int | None, folder: Path) -> Adversary | None:
    if not isinstance(given, str):
        return as_adversary(given)
    return None if given == HARDEST else read_adversary(given, N, folder)


def _cell(
    settings: Mapping[str, Any],
    algorithm: Any,
    adversary: Adversary | None,
    N: int | None,
    T: int | None,
    delta: Any,
) -> GridCell:
    arms, rounds = N or getattr(adversary, "N", None), T or getattr(adversary, "rounds", None)
    if arms is None or rounds is None:
        raise ValueError(
            f"{'N' if arms is None else 'T'} must be given: the adversary {adversary or HARDEST} does not fix it"
        )
    delta = Setting.checked(arms, rounds, delta).delta
    cell = GridCell(algorithm, adversary, arms, rounds, delta)
    asked = {"N": arms, "T": rounds, "delta": delta, "regret": settings["regret"], "oblivious": settings["oblivious"]}
    try:
        if settings["claim"] is None:
            guarantee = theory.bound(algorithm, **asked, theorem=settings["theorem"], best_loss=settings["best_loss"])
        else:
            guarantee = theory.conjecture(algorithm, settings["claim"], **asked)
    except NotApplicableError as error:
        return cell._replace(note=str(error))
    as_checkable(guarantee)
    try:
        if adversary is not None:
            Measure.checked(guarantee, adversary, 0)
    except ValueError as error:
        if not is_refusal(error):
            raise
        return cell._replace(note=str(error), fits=False)
    return cell._replace(guarantee=guarantee)


def _cells(settings: Mapping[str, Any], folder: Path) -> list[GridCell]:
    algorithms = [read_algorithm(a) if isinstance(a, str) else a for a in _axis(settings, "algorithms")]
    arms = [None if N is None else whole(N, "N", 2, MOST_ARMS) for N in _axis(settings, "N")]
    rounds = [None if T is None else whole(T, "T", 1, MOST_ROUNDS) for T in _axis(settings, "T")]
    deltas = [None if delta in (None, "none") else proportion(delta, "delta") for delta in _axis(settings, "delta")]
    given = _axis(settings, "adversaries")
    size = len(algorithms) * len(given) * len(arms) * len(rounds) * len(deltas)
    if size > MOST_CELLS:
        raise invalid("the number of cells", size, f"at most {MOST_CELLS:,}")
    cells = []
    with Progress("deriving bounds", size) as progress:
        opponents = [(_adversary(adversary, N, folder), N) for adversary in given for N in arms]
        for algorithm, (adversary, N), T, delta in itertools.product(algorithms, opponents, rounds, deltas):
            cells.append(_cell(settings, algorithm, adversary, N, T, delta))
            progress.advance(1)
    return cells


def _checked(given: Mapping[str, Any], folder: Path) -> Grid:
    for key in given:
        if key not in DEFAULTS:
            raise ValueError(f"the key {key!r} is unknown; {suggestion(str(key), DEFAULTS)}")
    settings = {**DEFAULTS, **given}
    if settings["algorithms"] is None:
        raise ValueError('algorithms must be given, as in algorithms = ["Exp3()"]')
    if settings["claim"] is not None and (settings["theorem"], settings["best_loss"]) != (None, None):
        raise ValueError("a claim takes the place of a theorem, so theorem and best_loss cannot go with it")
    if settings["regret"] is not None:
        choice(settings["regret"], "regret", REGRETS)
    level, seed, most = error_level(settings["level"]), seed_of(settings["seed"]), run_limit(settings["max_runs"])
    cells = _cells(settings, folder)
    playable = sum(cell.guarantee is not None for cell in cells)
    if not playable:
        raise ValueError(f"no cell can be checked; for the first, {cells[0].note}")
    return Grid(cells, level, {"level": level / playable, "seed": seed, "max_runs": most})


@contextlib.contextmanager
def _settings_in(path: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """What a grid file holds. An error in it, or in what is made of it, names the file."""
    try:
        with refusals_about(str(path), tomllib.TOMLDecodeError, UnicodeDecodeError):
            yield tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None


def read_grid(grid: Mapping[str, Any] | str | os.PathLike[str]) -> Grid:
    """The grid in a TOML file or a mapping. Every cell is derived now, so that bad input costs no runs."""
    if isinstance(grid, Mapping):
        return _checked(grid, Path())
    if not isinstance(grid, str | os.PathLike):
        raise invalid("grid", grid, "a mapping, or the name of a TOML file")
    with _settings_in(grid) as given:
        return _checked(given, Path(grid).parent)


def _loss_files(adversary: str) -> Iterator[str]:
    tree, source = syntax_tree(adversary, MOST_CALL_CHARACTERS)
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id="read_losses")):
                for path in node.args[:1] + [keyword.value for keyword in node.keywords if keyword.arg == "path"]:
                    yield str(path.value) if isinstance(path, ast.Constant) else source_of(path, source)


def files_read(grid: str | os.PathLike[str]) -> list[Path]:
    """The loss files that a grid file names. None of them is opened."""
    with _settings_in(grid) as given:
        texts = [text for text in _axis({**DEFAULTS, **given}, "adversaries") if isinstance(text, str)]
        return [Path(grid).parent / os.path.expanduser(name) for text in texts for name in _loss_files(text)]
