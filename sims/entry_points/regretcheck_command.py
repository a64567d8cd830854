"""Starts the command. It is installed as a top-level module, so it runs even where a user's `sims` hides ours."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path


def _is_ours(origin: Path) -> bool:
    """Judged without importing it, which would run a user's script."""
    return origin.with_suffix(".pyi").is_file() and origin.with_name("py.typed").is_file()


def main() -> None:
    """The entry point."""
    for package in ("theory", "sims"):
        spec = find_spec(package)
        if spec is not None and spec.origin is not None and not _is_ours(Path(spec.origin)):
            message = f"{spec.origin} shadows regretcheck's package `{package}`: rename it, or take it off PYTHONPATH"
            print(f"regretcheck: {message}", file=sys.stderr)
            if "--json" in sys.argv:
                print(json.dumps({"error": message, "status": 2}, indent=2))
            sys.exit(2)

    import sims.cli

    sims.cli.main()
