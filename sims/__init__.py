"""Play bandit algorithms against adversaries, and check their regret against guarantees."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import lazy_loader


def _refuse_another_theory() -> None:
    spec, ours = find_spec("theory"), Path(__file__).parents[1] / "theory" / "__init__.py"
    if spec is not None and spec.origin is not None and Path(spec.origin).resolve() != ours.resolve():
        raise ImportError(f"{spec.origin} shadows regretcheck's package `theory`, which `sims` needs: rename it")


_refuse_another_theory()
import_module("theory")  # which notes the time, before any of our code is loaded
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
