"""`rst-serve`: where its socket is, what it answers, and how a filter asks it."""

import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rsttools.core.analysis import Analysis
from rsttools.core.errors import ConfigError
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.model import Model
from rsttools.runtime.runner import Analyse, Runner
from rsttools.serving import protocol
from rsttools.serving.protocol import Message, Refusal

log = logging.getLogger(__name__)

SOCKET_VARIABLE = "RSTTOOLS_SOCKET"
# A socket's whole path has at most 103 bytes on macOS and 107 on Linux, and its name here takes up to 25.
_MOST_FOLDER_BYTES = 78


def has_unix_sockets() -> bool:
    return hasattr(socket, "AF_UNIX") and hasattr(os, "getuid")


def socket_path() -> Path | None:
    """Of a standing `rst-serve`. None where there are no Unix sockets, or the variable is set to nothing."""
    if not has_unix_sockets() or os.environ.get(SOCKET_VARIABLE) == "":
        return None
    if chosen := os.environ.get(SOCKET_VARIABLE):
        return Path(chosen)
    return socket_folder(os.environ.get("XDG_RUNTIME_DIR")) / f"rsttools-{os.getuid()}.sock"


def standing_socket() -> Path | None:
    path = socket_path()
    return path if path and os.path.exists(path) else None


def socket_folder(preferred: str | None = None) -> Path:
    """`preferred` or the temporary folder, unless its path leaves no room for a socket's name."""
    folder = preferred or os.environ.get("TMPDIR") or "/tmp"
    return Path(folder if len(os.fsencode(folder)) <= _MOST_FOLDER_BYTES and os.path.isdir(folder) else "/tmp")


def asking_server(hardware: Hardware, otherwise: Analyse) -> Analyse:
    """The user started the server on purpose, so its failure is worth one warning."""
    path = standing_socket()
    return protocol.delegating(partial(_ask, path), partial(_warn, path), hardware, otherwise) if path else otherwise


def hardware_at_server(hardware: Hardware) -> Hardware | None:
    """With the server's device and precision for any that is `auto`. None if no server answers."""
    if path := standing_socket():
        own = {"device": hardware.device, "precision": hardware.precision}
        try:
            return replace(hardware, **_ask(path, {"code": protocol.code_identity(), "hardware": own}))
        except (OSError, Refusal) as error:
            _warn(path, error)
    return None


def _ask(path: Path, request: Message) -> Any:
    if path.stat().st_uid != os.getuid():
        raise Refusal("it is another user's")
    with protocol.connected(str(path)) as connection:
        return protocol.ask(connection, request)


def _warn(path: Path, error: Exception) -> None:
    log.warning("running without the server at %s: %s", path, getattr(error, "strerror", None) or error)


@contextmanager
def serving(path: Path, runner: Runner) -> Iterator[threading.Thread]:
    """Yields the thread that listens. A filter that names another device or precision gets another runner."""
    runners = {runner.hardware: runner}
    # Now, while the files on disk are still those that this process runs.
    protocol.code_identity()

    def answer(request: Message) -> list[Analysis] | Message:
        hardware = replace(runner.hardware, **{key: own for key, own in request["hardware"].items() if own != "auto"})
        if "questions" not in request:
            return {"device": hardware.device, "precision": hardware.precision}
        chosen = runners.setdefault(hardware, Runner(hardware))
        model = Model(Path(request["folder"]))
        return protocol.analyse_for_filter(request, model, chosen.analyse, chosen, ["segmenter"])

    with ExitStack() as stack:
        previous_mask = os.umask(0o177)
        try:
            _remove_if_stale(path)
            listening = stack.enter_context(protocol.answering(str(path), answer))
        except (OSError, Refusal) as error:
            cause = getattr(error, "strerror", None) or error
            raise ConfigError(
                f"cannot listen here: {cause}; set {SOCKET_VARIABLE} to another path", str(path)
            ) from error
        finally:
            os.umask(previous_mask)
        stack.callback(path.unlink, missing_ok=True)
        yield listening


def _remove_if_stale(path: Path) -> None:
    """A server that was killed leaves its socket behind."""
    if path.is_socket():
        try:
            with protocol.connected(str(path)):
                raise ConfigError("a server is listening here already", str(path))
        except ConnectionRefusedError:
            path.unlink()
