"""One model for `rst-seg | rst-parse`: `rst-parse` loads it, and segments for the `rst-seg` that writes into its pipe.

On Linux both ends of a pipe see one inode, so both can derive one socket name from it. The name is abstract: it is no
file, and it goes when its process does. With another command in between there are two pipes, and no one answers.

The reader holds the model because it always outlasts the writer. A writer that stayed on to parse would deadlock
`for f in *; do rst-seg "$f"; done | rst-parse`. The text itself still goes through the pipe, and the encoder's output
is reused only for the very same subwords.

In `rst-seg | rst-parse | rst-signal` the last holds the model, and `rst-parse` passes on what `rst-seg` asks of it.
"""

import os
import re
import select
import socket
import stat
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from rsttools.model_files import shipped
from rsttools.runtime.model import Model
from rsttools.serving import protocol, transport
from rsttools.serving.answering import AnsweringAnalyser
from rsttools.serving.transport import Message, NoAnswer

# Besides those in its threads, a filter holds a batch that it reads, one that waits and one that it writes.
_BATCHES_IN_HAND = 3
_RETRY_SECONDS = 0.02
_LISTENING_FILTER = re.compile(rb"(?:rst-|rsttools\.cli\.)(?:parse|signal)")
# A reader closes its socket a moment before it exits.
_EXIT_MILLISECONDS = 2000


def address_of(file: int | str) -> str | None:
    """The socket name for a descriptor or a path. None if that is no pipe, or this system has no such names."""
    if sys.platform != "linux" or not transport.has_unix_sockets() or not hasattr(socket, "SO_PEERCRED"):
        return None
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return f"\0rsttools-{os.getuid()}-{status.st_dev}-{status.st_ino}" if stat.S_ISFIFO(status.st_mode) else None


def _is_same_user(connection: socket.socket) -> bool:
    """An abstract name has no permissions, so each end asks the kernel who the other is before any byte passes."""
    credentials = struct.Struct("iII")
    _, user, _ = credentials.unpack(connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, credentials.size))
    return bool(user == os.getuid())


def work_for_writer(analyser: AnsweringAnalyser, asked: Model | None, request: Message) -> Any:
    """Do the work of the filter before this one, if the result is the one that it would get itself.

    With no model `asked` for, a filter goes on with whichever shipped one its writer uses.
    """
    name = Path(request["model"]["folder"]).name
    model = asked or (Model(name) if name in shipped.model_names() else None)
    described = model and protocol.describe_model(model.folder, model.manifest, analyser.hardware)
    if not model or request["code"] != protocol.code_identity() or request["model"] != described:
        raise NoAnswer("it runs another model")
    # There are up to three filters.
    analyser.waiting.batches = 2 * request["threads"] + analyser.hardware.thread_count + 3 * _BATCHES_IN_HAND
    return analyser.answer(model, request)


@contextmanager
def answering_writers(inputs: Iterable[int | str], work: Callable[[Message], Any]) -> Iterator[None]:
    """While this is open, whoever writes into those inputs that are pipes can have `work` done."""
    with ExitStack() as stack:
        for address in filter(None, map(address_of, inputs)):
            with suppress(OSError):
                listener = stack.enter_context(socket.socket(socket.AF_UNIX))
                listener.bind(address)
                listener.listen(socket.SOMAXCONN)
                accepting = threading.Thread(target=_accept_all, args=(listener, work), daemon=True)
                accepting.start()
                stack.callback(accepting.join)
                stack.callback(_stop, listener)
        yield


def _stop(listener: socket.socket) -> None:
    with suppress(OSError):
        listener.shutdown(socket.SHUT_RDWR)


def _accept_all(listener: socket.socket, work: Callable[[Message], Any]) -> None:
    # However this ends, closing the socket frees the writers that are waiting on it.
    with suppress(OSError), listener:
        while True:
            connection, _ = listener.accept()
            if _is_same_user(connection):
                threading.Thread(target=_answer, args=(connection, work), daemon=True).start()
            else:
                connection.close()


def _answer(connection: socket.socket, work: Callable[[Message], Any]) -> None:
    with suppress(OSError), connection, connection.makefile("rb") as lines:
        connection.sendall(transport.encode(transport.reply_to(lines.readline(transport.MOST_REQUEST_BYTES), work)))


def _listener_is_starting(pipe: int) -> bool:
    """Whether a filter that listens has this pipe as its stdin and is not asleep, as it is once it waits to read."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.readlink(process / "fd/0") == f"pipe:[{os.fstat(pipe).st_ino}]":
                state = (process / "stat").read_bytes().rpartition(b")")[2].split()[0]
                if state in (b"R", b"D") and _LISTENING_FILTER.search((process / "cmdline").read_bytes()):
                    return True
    return False


class PipeLink:
    """To the filter that reads what this process writes to `output`. It fails silently.

    A reply has no time limit. A reader that dies closes the socket, and one that stalls would block the pipe anyway.
    """

    def __init__(self, output: int) -> None:
        self._output = output
        self._address = address_of(self._output) or ""
        self._open: bool | None = None if self._address else False
        """None until the reader has been looked for."""
        self._finding = threading.Lock()

    def is_open(self) -> bool:
        with self._finding:
            if self._open is None:
                self._open = self._find_reader()
            return self._open

    def ask(self, request: Message) -> Any:
        try:
            with self._connected() as connection:
                return transport.ask(connection, request)
        except NoAnswer:
            pass
        except OSError:
            self._stop_if_pipe_closes()
        self._open = False
        return None

    def _find_reader(self) -> bool:
        started = time.monotonic()
        while not self._reader_listens():
            if time.monotonic() - started > transport.PATIENCE_SECONDS or not _listener_is_starting(self._output):
                return self._reader_listens()
            time.sleep(_RETRY_SECONDS)
        return True

    def _reader_listens(self) -> bool:
        try:
            with self._connected():
                return True
        except (OSError, NoAnswer):
            return False

    @contextmanager
    def _connected(self) -> Iterator[socket.socket]:
        with socket.socket(socket.AF_UNIX) as connection:
            # Whoever has the name is unknown as yet, and must not be able to keep this waiting.
            connection.settimeout(transport.PATIENCE_SECONDS)
            connection.connect(self._address)
            if not _is_same_user(connection):
                raise NoAnswer("it is another user's")
            connection.settimeout(None)
            yield connection

    def _stop_if_pipe_closes(self) -> None:
        """After `| head -1`, loading the model here would only delay the end."""
        watch = select.poll()
        watch.register(self._output, select.POLLERR)
        if watch.poll(_EXIT_MILLISECONDS):
            raise BrokenPipeError
