"""Starts the command. It is installed as a top-level module, so it runs even where a user's `sims` hides ours."""

import json
import sys
import traceback
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn


def _is_ours(origin: Path) -> bool:
    """Judged without importing it, which would run a user's script."""
    return origin.with_suffix(".pyi").is_file() and origin.with_name("py.typed").is_file()


def _exit(status: int, message: str) -> NoReturn:
    if "--json" in sys.argv:
        print(json.dumps({"error": message, "status": status}, indent=2))
    sys.exit(status)


def main() -> None:
    """The entry point."""
    for package in ("theory", "sims"):
        spec = find_spec(package)
        if spec is not None and spec.origin is not None and not _is_ours(Path(spec.origin)):
            message = f"{spec.origin} shadows regretcheck's package `{package}`: rename it, or take it off PYTHONPATH"
            print(f"regretcheck: {message}", file=sys.stderr)
            _exit(2, message)
    try:
        import sims.cli
    except Exception as error:  # a broken installation; Python's own status would be 1, which says "refuted"
        traceback.print_exc()
        _exit(70, f"{type(error).__name__}: {error}")
    sims.cli.main()
