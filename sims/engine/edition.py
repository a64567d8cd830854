"""A fingerprint of the source that bounds and plays games, so that results of other code are told apart."""

import hashlib
from pathlib import Path

import sims
import theory

# These parts only read arguments, show results or audit the papers. Any other file counts, a new one too.
_WITHOUT_EFFECT = {"cli", "figures", "latex", "claims", "claims.py", "entry_points", "progress.py", "strategies.py"}


def edition_on_disk() -> str:
    """The fingerprint of the files as they are now. The version number, the place and line endings do not count."""
    digest = hashlib.sha256()
    for package in (sims, theory):
        folder = Path(package.__path__[0])
        for parts in sorted(path.relative_to(folder).parts for path in folder.rglob("*.py")):
            is_module = all(part.removesuffix(".py").isidentifier() for part in parts)  # and no editor's lock or copy
            if is_module and parts[0] not in _WITHOUT_EFFECT:
                digest.update(repr(parts).encode() + folder.joinpath(*parts).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:32]


LOADED_EDITION = edition_on_disk()
"""The fingerprint when this process loaded the simulator. Later edits do not reach the code that it has loaded."""
