"""Write an output: a file whole or not at all, and a pipe or a device as it is."""

import contextlib
import os
import stat
import sys
from pathlib import Path


def _descriptor(path: Path) -> int | None:
    """The open file of this process that a path such as /dev/stdout leads to."""
    if path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    return _descriptor(path.parent / path.readlink()) if path.is_symlink() else None


def is_stream(path: Path) -> bool:
    """Whether writing to the path replaces nothing: a pipe, a device, or a file that the shell has opened for us."""
    return path.exists() and not path.is_dir() and (not path.is_file() or _descriptor(path) is not None)


def _write_through(path: Path, content: bytes) -> None:
    number = _descriptor(path)
    if number == 1:
        sys.stdout.flush()
    # Opening /dev/stdout anew would empty the log that it is redirected to.
    with open(path if number is None else os.dup(number), "wb") as stream:
        stream.write(content)


def _replace(target: Path, content: bytes, old: os.stat_result | None) -> None:
    draft = target.with_name(f".regretcheck-{os.urandom(4).hex()}.tmp")
    file = draft.open("xb")
    try:
        with file:
            if old is not None:
                if sys.platform != "win32":
                    with contextlib.suppress(OSError):  # only root may give a file away
                        os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                draft.chmod(stat.S_IMODE(old.st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write text in UTF-8, or bytes. After a crash or a full disk, the old file is still there.

    The file keeps its mode and its links. One with several hard links can keep them only if it is written in place.
    """
    target = Path(path)
    try:
        data = content.encode("utf-8") if isinstance(content, str) else content
        try:
            old = target.stat()
        except FileNotFoundError:
            old = None
        if old is not None and (is_stream(target) or old.st_nlink > 1):
            _write_through(target, data)
        else:
            _replace(target.resolve(), data, old)
    except UnicodeEncodeError as error:
        raise ValueError(f"cannot write {path}: {error.object[error.start]!r} is not a character") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from error
