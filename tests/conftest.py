"""Property tests are seeded and quick. `--hypothesis-profile thorough` draws many more, and new, cases."""

import gc
import shlex
import sys

import platformdirs
import pytest
from hypothesis import HealthCheck, settings

from sims.cli import main

settings.register_profile(
    "quick", max_examples=20, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=400, derandomize=False)
settings.load_profile("quick")

# sympy and numba keep millions of objects alive, which the collector would otherwise scan again and again.
gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Where a grid given as a dict is saved."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: folder / name)
    return folder


@pytest.fixture
def regretcheck(monkeypatch, capsys, tmp_path):
    """Run a command line in an empty directory: its exit status, standard output and standard error."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["regretcheck", *shlex.split(line)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
