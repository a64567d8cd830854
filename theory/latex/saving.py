"""Write a generated file, or check that it is up to date."""

import os
from pathlib import Path

from theory.latex.files import write_whole


class OutOfDateError(Exception):
    """A generated file is missing, or is not what would be written now."""


def save(path: str | os.PathLike[str], text: str, check: bool = False) -> None:
    """Write `text` to `path`, whole or not at all. With `check`, only raise if the file differs.

    Like `Path.write_text`, it replaces whatever is there. The text is written in UTF-8.
    """
    if not check:
        write_whole(path, text)
    elif not Path(path).is_file():
        raise OutOfDateError(f"{path} is missing")
    # Git may have given the file other line endings.
    elif Path(path).read_bytes().replace(b"\r\n", b"\n") != text.encode(errors="surrogatepass"):
        raise OutOfDateError(f"{path} is out of date")
