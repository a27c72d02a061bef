import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import click

from rsttools.cli import options
from rsttools.cli.command import SIGNALLED, command, log
from rsttools.core.errors import ConfigError
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.model import Model
from rsttools.runtime.runner import Runner
from rsttools.serving.server import SOCKET_VARIABLE, has_unix_sockets, serving, socket_folder, socket_path

_CANNOT_RUN, _NOT_FOUND = 126, 127
_ENDINGS = ("SIGTERM", "SIGHUP")


@command("rst-serve", allow_interspersed_args=False)
@click.argument("arguments", metavar="[-- COMMAND...]", nargs=-1, type=click.UNPROCESSED)
@click.option("--model", "models", metavar="NAME|DIR", multiple=True, help="Load this now, and not on first use.")
@options.hardware
def main(arguments: tuple[str, ...], models: tuple[str, ...], hardware: Hardware) -> int:
    """Keep models loaded for rst-seg and rst-parse: while COMMAND runs, or until stopped.

    \b
        rst-serve -- make -j4 trees
        rst-serve --model en-large &
    """
    if not has_unix_sockets():
        raise ConfigError("this system has no Unix sockets")
    # Ending by exception lets the socket be removed.
    for name in _ENDINGS:
        if signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with _private_socket() if arguments else nullcontext(socket_path()) as path:
        if path is None:
            raise ConfigError(f"{SOCKET_VARIABLE} is empty, which turns serving off; unset it")
        runner = Runner(hardware)
        with serving(path, runner) as listening:
            for name in models:
                runner.engine(Model(name))
            if arguments:
                return _run(arguments, path)
            log.info("listening on %s", path)
            listening.join()
    return 0


@contextmanager
def _private_socket() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="rsttools-", dir=socket_folder()) as folder:
        yield Path(folder, "socket")


def _run(arguments: tuple[str, ...], path: Path) -> int:
    """The command's status, as a shell gives it."""
    try:
        # Other open files pass on too: make's jobserver is a pair of them.
        child = subprocess.Popen(arguments, env=os.environ | {SOCKET_VARIABLE: str(path)}, close_fds=False)
    except OSError as error:
        log.error("%s: %s", arguments[0], error.strerror)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_RUN
    for name in (*_ENDINGS, "SIGINT"):
        signal.signal(getattr(signal, name), lambda number, _: child.send_signal(number))
    status = child.wait()
    return status if status >= 0 else SIGNALLED - status
