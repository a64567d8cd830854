"""A fingerprint of the source that bounds and plays games, so that results of other code are told apart."""

import hashlib
import secrets
import time
from collections.abc import Iterator
from pathlib import Path

import sims
import theory

# These parts only read arguments, show results or audit the papers. Any other file counts, a new one too.
_WITHOUT_EFFECT = {"cli", "figures", "latex", "claims", "report", "entry_points", "strategies.py"}


def _sources() -> Iterator[tuple[tuple[str, ...], Path]]:
    """Each file that counts, with its place in its package."""
    for package in (sims, theory):
        folder = Path(package.__path__[0])
        for parts in sorted(path.relative_to(folder).parts for path in folder.rglob("*.py")):
            is_module = all(part.removesuffix(".py").isidentifier() for part in parts)  # and no editor's lock or copy
            if is_module and parts[0] not in _WITHOUT_EFFECT:
                yield parts, folder.joinpath(*parts)


def edition_on_disk() -> str:
    """The fingerprint of the files as they are now. The version number, the place and line endings do not count."""
    digest = hashlib.sha256()
    for parts, path in _sources():
        digest.update(repr(parts).encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:32]


def _loaded_edition() -> str:
    """Modules load on first use, so a file that changed since the import may have been loaded before or after."""
    edition, imported_at = edition_on_disk(), vars(theory)["_IMPORTED_AT"]
    changes = (max(status.st_mtime, status.st_ctime) for status in (path.stat() for _, path in _sources()))
    return f"unknown {secrets.token_hex(8)}" if any(imported_at < at <= time.time() for at in changes) else edition


LOADED_EDITION = _loaded_edition()
"""The fingerprint of the code in this process. Later edits do not reach the code that it has loaded."""
