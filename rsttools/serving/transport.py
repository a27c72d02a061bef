"""One request and its reply over a Unix socket: a line of JSON each way, and blank lines while the work goes on."""

import json
import os
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rsttools.core.errors import DataError

Message = dict[str, Any]

SOCKET_VARIABLE = "RSTTOOLS_SOCKET"
HEARTBEAT_SECONDS = 0.5
PATIENCE_SECONDS = 10
"""`rst-serve` and a filter give up on each other after this much silence."""
MOST_REQUEST_BYTES = 1 << 30
"""Several times what the longest document that a filter accepts takes."""
# A socket's whole path has at most 103 bytes on macOS and 107 on Linux, and its name here takes up to 25.
_MOST_FOLDER_BYTES = 78


class NoAnswer(Exception):
    """The other process will not do the work. The message says why."""


def has_unix_sockets() -> bool:
    return hasattr(socket, "AF_UNIX") and hasattr(os, "getuid")


def socket_path() -> Path | None:
    """Of a standing `rst-serve`. None where there are no Unix sockets, or the variable is set to nothing."""
    if not has_unix_sockets() or os.environ.get(SOCKET_VARIABLE) == "":
        return None
    if chosen := os.environ.get(SOCKET_VARIABLE):
        return Path(chosen)
    return socket_folder(os.environ.get("XDG_RUNTIME_DIR")) / f"rsttools-{os.getuid()}.sock"


def socket_folder(preferred: str | None = None) -> Path:
    """`preferred` or the temporary folder, unless its path leaves no room for a socket's name."""
    folder = preferred or tempfile.gettempdir()
    return Path(folder if len(os.fsencode(folder)) <= _MOST_FOLDER_BYTES else "/tmp")


def encode(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\n"


def ask(connection: socket.socket, request: Message) -> Any:
    """The result, which is None for a bad document."""
    connection.sendall(encode(request))
    with connection.makefile("rb") as lines:
        line = next(filter(bytes.strip, lines), b"")
    if not line.endswith(b"\n"):
        raise ConnectionError("it hung up")
    try:
        reply = json.loads(line)
        if "refused" in reply:
            raise NoAnswer(reply["refused"])
        return reply["result"]
    except (ValueError, LookupError, TypeError) as error:
        raise NoAnswer("its reply makes no sense") from error


def reply_to(line: bytes, work: Callable[[Message], Any]) -> Message:
    try:
        return {"result": work(json.loads(line))}
    except DataError:
        return {"result": None}
    except Exception as error:  # No request may end the process that answers.
        return {"refused": str(error) or type(error).__name__}
