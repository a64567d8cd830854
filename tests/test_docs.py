"""Every example in the manual runs, and prints what the manual shows."""

import doctest
import inspect
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sims
import theory
from theory.bounds.catalogue import constructors

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block, regretcheck):
    for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
        command, _, status = line.partition("# exit status")
        program, _, arguments = command.partition(" ")
        if program == "regretcheck":
            code, out, _ = regretcheck(arguments)
        else:
            done = subprocess.run([sys.executable, "-m", *shlex.split(command)], capture_output=True, text=True)
            code, out = done.returncode, done.stdout
        assert code == int(status or 0), line
        assert doctest.OutputChecker().check_output(shown, out + "\n" * bool(out), FLAGS) or not shown, f"{line}\n{out}"


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_examples(page, regretcheck, tmp_path):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    names = {}
    for language, file, block in BLOCK.findall(page.read_text()):
        if file:
            (tmp_path / file).write_text(block)
        elif language == "console":
            run_console(block, regretcheck)
        elif language == "python":
            example, report = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0), []
            result = doctest.DocTestRunner(optionflags=FLAGS).run(example, out=report.append, clear_globs=False)
            assert result.attempted
            assert not result.failed, "".join(report)
            names = example.globs
        else:
            assert page.name in ("README.md", "performance.md"), f"nothing runs this {language} block"


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in (ROOT / "README.md").read_text().splitlines() if "bin/pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_lists_the_theorems_in_their_order():
    sections = re.findall(r"^### (\w+)\(.*?\n(.*?)(?=^##)", (ROOT / "docs/guarantees.md").read_text(), re.M | re.S)
    listed = {name: re.findall(r"^\| `(.*?)` \| (\w+) \| ([\w-]+) \|", text, re.M) for name, text in sections}
    kinds = [kind for kind in constructors().values() if kind in theory.Algorithm.__subclasses__()]
    assert listed == {kind.__name__: [(t.id, t.regret, t.credit.status) for t in kind.theorems] for kind in kinds}


def test_every_public_name_has_a_docstring():
    public = [getattr(package, name) for package in (theory, sims) for name in package.__all__]
    assert [item for item in public if (inspect.isclass(item) or inspect.isfunction(item)) and not item.__doc__] == []
