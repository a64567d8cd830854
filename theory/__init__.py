"""Derive and certify regret bounds for adversarial multi-armed bandits."""

import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import lazy_loader

_IMPORTED_AT = time.time()  # source that is edited later may differ from what this process has loaded


def _warn_of_another_sims() -> None:
    """No error, because `theory` works without `sims`."""
    spec, ours = find_spec("sims"), Path(__file__).parents[1] / "sims" / "__init__.py"
    if spec is not None and spec.origin is not None and Path(spec.origin).resolve() != ours.resolve():
        warnings.warn(f"{spec.origin} shadows regretcheck's package `sims`: rename it to simulate", stacklevel=3)


_warn_of_another_sims()
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
