"""regretcheck beside a project that has a `sims` or a `theory` of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
COMMAND = Path(sys.executable).with_name("regretcheck")
OWN_FILES = ["sims.py", "theory.py", "sims/__init__.py", "theory/__init__.py"]


@pytest.fixture
def project(tmp_path):
    """Write some files, and run a program with their folder first on Python's path."""

    def run(files, *program):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        path = os.pathsep.join(map(str, [tmp_path, ROOT, ROOT / "sims" / "entry_points"]))
        return subprocess.run(
            program, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True
        )

    return run


def test_the_plugin_leaves_their_packages_alone(project):
    test = (
        "import sys\n"
        "def test_theirs(pytestconfig):\n"
        "    assert pytestconfig.pluginmanager.has_plugin('regretcheck')\n"
        "    assert not {'sims', 'theory'} & set(sys.modules)\n"
        "    import sims, theory\n"
        "    assert sims.MINE and theory.MINE\n"
    )
    files = {"sims/__init__.py": "MINE = True", "theory.py": "MINE = True", "test_theirs.py": test}
    done = project(files, sys.executable, "-m", "pytest", "-q")
    assert (done.returncode, done.stderr) == (0, "")
    assert "1 passed in" in done.stdout


@pytest.mark.parametrize("own", OWN_FILES)
def test_the_command_names_the_file_and_does_not_run_it(project, tmp_path, own):
    done = project({own: "print('their script ran')"}, COMMAND, "prove", "x^2 >= 0", "--json")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert f"{tmp_path / own} shadows" in done.stderr
    assert f"{tmp_path / own} shadows" in json.loads(done.stdout)["error"]


@pytest.mark.parametrize("own", OWN_FILES)
def test_importing_the_other_package_names_the_file(project, tmp_path, own):
    other = "theory" if own.startswith("sims") else "sims"
    done = project({own: ""}, sys.executable, "-c", f"import {other}")
    assert f"{tmp_path / own} shadows" in done.stderr
    assert (done.returncode == 0) == (other == "theory")  # theory alone still works


def test_folders_of_notes_and_results_shadow_nothing(project):
    files = {"sims/run.py": "", "theory/notes.tex": ""}
    assert project(files, sys.executable, "-W", "error", "-c", "import sims, theory").returncode == 0
    assert project(files, COMMAND, "--help").returncode == 0


def test_a_dependency_that_does_not_load_is_no_refutation(project):
    assert project({"click.py": ""}, COMMAND, "--help").returncode == 70
