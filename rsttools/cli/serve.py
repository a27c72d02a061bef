import os
import signal
import subprocess
import tempfile
import threading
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
_WAKING_SECONDS = 0.5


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
            _wait_for(listening)
    return 0


def _wait_for(thread: threading.Thread) -> None:
    """A signal may reach any thread, as after Ctrl-Z, but Python handles it only when the main one wakes."""
    while thread.is_alive():
        thread.join(_WAKING_SECONDS)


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
    for name in ("SIGTERM", "SIGHUP", "SIGINT"):
        signal.signal(getattr(signal, name), lambda number, _: child.send_signal(number))
    waiting = threading.Thread(target=child.wait, daemon=True)
    waiting.start()
    _wait_for(waiting)
    status = child.returncode
    return status if status >= 0 else SIGNALLED - status
