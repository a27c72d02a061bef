"""What every command shares: one-line errors, exit codes, and a quiet stderr."""

import gc
import logging
import os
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

log = logging.getLogger("rsttools")


class _Stderr(logging.Handler):
    def __init__(self, program: str) -> None:
        super().__init__()
        self.program = program

    def emit(self, record: logging.LogRecord) -> None:
        kind = "warning: " * (record.levelno == logging.WARNING)
        message = one_line(record.getMessage())
        # On a terminal, a progress bar may be on this line.
        click.echo("\r" * sys.stderr.isatty() + f"{self.program}: {kind}{message}", err=True)


class Command(click.Command):
    def main(self, *arguments: Any, **options: Any) -> NoReturn:
        # At Python's own rate of garbage collection, importing torch takes a third longer.
        gc.set_threshold(200_000)
        log.handlers = [_Stderr(str(self.name))]
        log.propagate = False
        log.setLevel(logging.INFO)
        if not sys.warnoptions:
            warnings.simplefilter("ignore")
        try:
            status = super().main(*arguments, **{**options, "prog_name": self.name, "standalone_mode": False})
        except click.UsageError as error:
            log.error("%s; see %s --help", " ".join(error.format_message().split()).rstrip("."), self.name)
            status = BAD_USAGE
        except (click.Abort, KeyboardInterrupt):
            status = INTERRUPTED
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
