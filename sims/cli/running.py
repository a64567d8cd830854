"""Run a command line to its exit status. Python and click would end many failures in 1, which says "refuted"."""

import contextlib
import io
import json
import os
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Iterator
from typing import NoReturn

import click

from sims.cli.conventions import Status
from theory.exact.refusals import is_refusal

SECONDS_TO_STOP = 0.6


def _error_json(status: Status, message: str) -> str:
    """What goes to standard output after an error. The arguments may never have been parsed."""
    return json.dumps({"error": message, "status": status}, indent=2) + "\n" if "--json" in sys.argv else ""


@contextlib.contextmanager
def _stopping_soon() -> Iterator[None]:
    """End the process soon after Ctrl-C even inside a compiler or Arb, where Python cannot raise."""
    finished, (heard, told) = threading.Event(), socket.socketpair()

    def watch() -> None:
        with heard:
            while number := heard.recv(1):
                if number[0] == signal.SIGINT and not finished.wait(SECONDS_TO_STOP):
                    with contextlib.suppress(OSError):
                        os.write(2, b"\nregretcheck: interrupted\n")
                        os.write(1, _error_json(Status.INTERRUPTED, "interrupted").encode())
                    os._exit(Status.INTERRUPTED)

    with told:
        told.setblocking(False)
        previous = signal.set_wakeup_fd(told.fileno())
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            finished.set()
            signal.set_wakeup_fd(previous)


def _invoke(group: click.Group) -> int:
    """Not `group.main`, which ends in status 1 on a closed pipe and takes any EOFError for Ctrl-C."""
    try:
        with _stopping_soon(), group.make_context("regretcheck", sys.argv[1:]) as context:
            return group.invoke(context) or Status.DONE
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return Status.DONE
    except click.exceptions.Exit as done:  # --help and --version
        return done.exit_code


def _explained(error: BaseException) -> tuple[Status, str]:
    if isinstance(error, KeyboardInterrupt):
        return Status.INTERRUPTED, "interrupted"
    if isinstance(error, MemoryError):
        return Status.BAD_INPUT, "this needs more memory than there is; ask for fewer runs or arms"
    if isinstance(error, click.ClickException):
        return Status.BAD_INPUT, error.format_message()
    if isinstance(error, OSError) or is_refusal(error):
        return Status.BAD_INPUT, str(error)
    return Status.CRASHED, f"{type(error).__name__}: {error}"


def _report(error: BaseException) -> Status:
    status, text = _explained(error)
    message = " ".join(text.split())
    with contextlib.suppress(OSError):  # the status holds even if nobody is reading
        if status == Status.CRASHED:
            traceback.print_exception(error)
        else:
            click.echo(f"regretcheck: {message}", err=True)
    with contextlib.suppress(OSError):
        click.echo(_error_json(status, message), nl=False)
    return status


def run(group: click.Group) -> NoReturn:
    """Run a command line. A command returns its `Status`; bad input ends in one line and status 2."""
    if "_REGRETCHECK_COMPLETE" in os.environ:  # a shell asks for completions
        group.main(prog_name="regretcheck")
    streams = [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, io.TextIOWrapper)]
    for stream in streams:
        stream.reconfigure(errors="backslashreplace")  # a Windows code page has no λ
    try:
        status = _invoke(group)
    except BrokenPipeError:
        status = Status.CLOSED_PIPE
    except BaseException as error:  # SystemExit too, from a user's own code
        status = _report(error)
    for stream in streams:
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
