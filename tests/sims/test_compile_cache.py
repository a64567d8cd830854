"""The cache of machine code heals itself, and never serves an old kernel."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core.caching import IndexDataCacheFile

from sims.engine import cache
from sims.engine.compiler import inline, kernel

ROOT = Path(cache.__file__).parents[2]
STEP = 1


def step():
    return STEP


callee = inline(step)


def add(x):
    return x + callee()


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_directory", lambda: str(tmp_path))


def as_a_new_process(x=1):
    """The result, and whether it came from the cache."""
    fresh = kernel(add)
    return fresh(x), bool(fresh.stats.cache_hits)


DAMAGE = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "garbage": lambda data: bytes(range(256)) * 9,
    "one bit": lambda data: data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1 :],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_is_written_again(tmp_path, suffix, damage):
    as_a_new_process()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [as_a_new_process(), as_a_new_process()] == [(2, False), (2, True)]


@pytest.mark.parametrize("failing", ["_open_for_write", "_save_data"])
def test_a_full_disk_costs_only_time(tmp_path, monkeypatch, failing):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    as_a_new_process(1)
    next(tmp_path.rglob("*.nbi")).unlink()  # the next signature gets the name of this one's data file
    with monkeypatch.context() as disk:
        disk.setattr(IndexDataCacheFile, failing, full)
        assert as_a_new_process(0.5) == (1.5, False)
    assert [as_a_new_process(0.5), as_a_new_process(0.5)] == [(1.5, False), (1.5, True)]


def test_a_constant_from_any_file_is_part_of_the_key(monkeypatch):
    assert as_a_new_process() == (2, False)
    monkeypatch.setitem(globals(), "STEP", 5)
    monkeypatch.setitem(globals(), "callee", inline(step))
    assert as_a_new_process() == (6, False)


@pytest.mark.parametrize("edited", ["theory/smoothing/curves.py", "sims/engine/floats.py", "sims/checks/worst_case.py"])
def test_the_hash_follows_the_source(tmp_path, monkeypatch, edited):
    for package in ("sims", "theory"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(cache, "__file__", str(tmp_path / "sims/engine/cache.py"))
    monkeypatch.setattr(cache.curves, "__file__", str(tmp_path / "theory/smoothing/curves.py"))
    before = cache.source_digest.__wrapped__()
    (tmp_path / edited).write_bytes((tmp_path / edited).read_bytes() + b"\n")
    assert cache.source_digest.__wrapped__() != before


def test_without_the_compiler_the_error_is_one_line():
    arguments = ["check", "Exp3", "-N", "2", "-T", "9"]
    done = subprocess.run(
        [sys.executable, "-c", "from sims.cli import main; main()", *arguments],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "unset NUMBA_DISABLE_JIT" in line) == (2, True)
