"""`-o`: where a command may write. All of it is settled before any work."""

import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import click

from sims.cli.conventions import Status
from theory.latex.files import is_stream
from theory.latex.saving import OutOfDateError, save

_FORMATS = {".tex": "latex", ".md": "markdown", ".csv": "csv", ".json": "json", ".pdf": "PDF", ".xlsx": "a workbook"}
_LARGEST_OUTPUT = 2**28  # bytes; a larger file is not read to see whose it is


def output_format(path: Path | None, formats: Collection[str], **flags: bool) -> str | None:
    """The format that one of the `flags` asks for, or else the output file's ending."""
    asked = [name for name, is_given in flags.items() if is_given]
    if len(asked) > 1:
        raise ValueError(f"give only one of --{' and --'.join(asked)}")
    by_ending = None if path is None else _FORMATS.get(path.suffix.lower())
    if by_ending is not None and by_ending not in formats:
        endings = ", ".join(ending for ending, name in _FORMATS.items() if name in formats)
        raise ValueError(f"cannot write {path} as {by_ending}: give a file that ends in {endings}")
    return asked[0] if asked else by_ending


def text_of(path: Path) -> str:
    """A file's text, whichever line endings Git has given it. Bytes that are no text match nothing of ours."""
    return path.read_text(encoding="utf-8", errors="replace")


def _require_writable(path: Path) -> None:
    target = Path(os.path.realpath(path))
    if target.is_symlink():
        raise ValueError(f"cannot write {path}: its links go round in a circle")
    if target.is_dir():
        raise ValueError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise ValueError(f"cannot write {path}: there is no folder {target.parent}")
    if not os.access(target.parent, os.W_OK):
        raise ValueError(f"cannot write {path}: the folder {target.parent} is read-only")


def require_replaceable(
    path: Path | None, is_ours: Callable[[str], bool], force: bool, inputs: Iterable[Path] = ()
) -> None:
    """Raise if `path` cannot be written, or if that would lose someone's work. `is_ours` judges the file's text."""
    if path is None or is_stream(path):
        return
    _require_writable(path)
    if force or not path.exists():
        return
    if any(source.exists() and source.samefile(path) for source in inputs):
        raise ValueError(f"{path} is an input of this command: give -o another name, or replace it with --force")
    size = path.stat().st_size
    if size > _LARGEST_OUTPUT or (size > 0 and not is_ours(text_of(path))):
        raise ValueError(
            f"{path} holds something that regretcheck did not write: give -o another name, or replace it with --force"
        )


def deliver(text: str, path: Path | None, check: bool = False) -> Status:
    """Print a generated text, or write it to a file. With `check`, only say if the file is out of date."""
    try:
        if path is None:
            click.echo(text, nl=False)
        else:
            save(path, text, check)
    except OutOfDateError as error:
        click.echo(f"regretcheck: {error}", err=True)
        return Status.REFUTED
    return Status.DONE
