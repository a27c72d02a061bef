"""What every command shares: one-line errors, exit codes, and a quiet stderr."""

import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import click

from rsttools.core.errors import RstError, one_line
from rsttools.version import __version__

BAD_DATA, BAD_USAGE, INTERRUPTED, CLOSED_PIPE = 1, 2, 130, 141
SIGNALLED = 128
"""Plus the signal's number, as a shell gives it."""

log = logging.getLogger("rsttools")


class _Stderr(logging.Handler):
    def __init__(self, program: str) -> None:
        super().__init__()
        self.program = program

    def emit(self, record: logging.LogRecord) -> None:
        kind = "warning: " if record.levelno == logging.WARNING else ""
        message = one_line(record.getMessage())
        # On a terminal, a progress bar may be on this line.
        start = "\r" if sys.stderr.isatty() else ""
        click.echo(f"{start}{self.program}: {kind}{message}", err=True)


class _Terminated(BaseException):
    """Has the signal's number."""


def _end_by_exception_on_signals() -> None:
    def terminate(number: int, _: object) -> None:
        raise _Terminated(number)

    if threading.current_thread() is threading.main_thread():
        for name, handler in {"SIGINT": signal.default_int_handler, "SIGTERM": terminate, "SIGHUP": terminate}.items():
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                signal.signal(getattr(signal, name), handler)


class Command(click.Command):
    def main(self, *arguments: Any, **options: Any) -> NoReturn:
        # Our own threads use the cores, and numpy's would only cost time to start.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if sys.stderr is None:  # Closed, as by `2>&-`.
            sys.stderr = open(os.devnull, "w")  # noqa: SIM115
        log.handlers = [_Stderr(str(self.name))]
        log.propagate = False
        log.setLevel(logging.INFO)
        if not sys.warnoptions:
            warnings.simplefilter("ignore")
        try:
            _end_by_exception_on_signals()
            status = super().main(*arguments, **{**options, "prog_name": self.name, "standalone_mode": False})
        except click.UsageError as error:
            log.error("%s; see %s --help", " ".join(error.format_message().split()).rstrip("."), self.name)
            status = BAD_USAGE
        except _Terminated as ending:
            # Temporary files are gone by now, so die of it, as the sender expects.
            signal.signal(ending.args[0], signal.SIG_DFL)
            signal.raise_signal(ending.args[0])
            status = SIGNALLED + ending.args[0]
        except (click.Abort, KeyboardInterrupt):
            status = INTERRUPTED
        except RstError as error:  # From a file that an option names.
            log.error("%s", error)
            status = BAD_DATA
        except OSError as error:  # From --help, --version or completion.
            status = _report(error)
        if threading.active_count() > 1:
            # Python would wait for workers that may be deep in a document, or reading stdin.
            with suppress(OSError):
                sys.stdout.flush()
            os._exit(status or 0)
        sys.exit(status or 0)

    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        try:
            return super().make_context(*arguments, **options)
        except BrokenPipeError as error:
            raise click.exceptions.Exit(_report(error)) from error

    def invoke(self, context: click.Context) -> Any:
        # Caught here, before click turns Ctrl-C and a closed pipe into status 1.
        try:
            status = super().invoke(context)
            sys.stdout.flush()
            return status
        except KeyboardInterrupt:
            return INTERRUPTED
        except RstError as error:
            for part in getattr(error, "errors", [error]):
                log.error("%s", part)
        except OSError as error:
            return _report(error)
        return BAD_DATA


def _report(error: OSError) -> int:
    _discard_stdout()
    if isinstance(error, BrokenPipeError):
        return CLOSED_PIPE
    log.error("%s: %s", error.filename or "stdout", error.strerror or error)
    return BAD_DATA


def _discard_stdout() -> None:
    """Python flushes stdout at exit, and would report the same failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _set_quiet(context: click.Context, parameter: click.Parameter, quiet: bool) -> None:
    if quiet:
        log.setLevel(logging.ERROR)


def command(name: str, **settings: Any) -> Callable[[Callable[..., int | None]], click.Command]:
    def decorate(function: Callable[..., int | None]) -> click.Command:
        context_settings = {"help_option_names": ["-h", "--help"], **settings}
        made = click.command(name, cls=Command, context_settings=context_settings)(function)
        quiet_help = "Show only errors."
        click.option("-q", "--quiet", is_flag=True, expose_value=False, callback=_set_quiet, help=quiet_help)(made)
        return click.version_option(__version__, message="%(prog)s %(version)s")(made)

    return decorate
