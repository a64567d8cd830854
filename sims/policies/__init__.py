"""The algorithms' kernels, one file for each family. Every file here is imported, and registers its algorithms."""

import importlib
import pkgutil

from sims.policies.registry import kernels_for

for _module in pkgutil.iter_modules(__path__):
    if _module.name.isidentifier():  # and no editor's lock or copy
        importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["kernels_for"]
