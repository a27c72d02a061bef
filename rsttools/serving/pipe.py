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
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from rsttools.core.analysis import Analysis, HeadName
from rsttools.model_files import shipped
from rsttools.pipeline import Pipeline
from rsttools.runtime.choices import shipped_model
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.runner import Analyse
from rsttools.serving import protocol
from rsttools.serving.protocol import Message, Refusal

_RETRY_SECONDS = 0.02
_LISTENING_FILTER = re.compile(rb"(?:rst-|rsttools\.cli\.)(?:parse|signal)")
# A reader closes its socket a moment before it exits.
_EXIT_MILLISECONDS = 2000


def address_of(file: int | str) -> str | None:
    """The socket name for a descriptor or a path. None if that is no pipe, or this system has no such names."""
    if sys.platform != "linux" or not hasattr(socket, "AF_UNIX") or not hasattr(socket, "SO_PEERCRED"):
        return None
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return f"\0rsttools-{os.getuid()}-{status.st_dev}-{status.st_ino}" if stat.S_ISFIFO(status.st_mode) else None


@contextmanager
def answering_writers(
    inputs: Iterable[int | str], pipeline: Pipeline, followed: Collection[HeadName]
) -> Iterator[None]:
    """Work for whoever writes into those inputs that are pipes, where the result is what it would get itself."""
    choices, hardware = pipeline.choices, pipeline.runner.hardware

    def answer(request: Message) -> list[Analysis]:
        # With no model of its own, a filter goes on with whichever shipped one its writer uses.
        name = Path(request["folder"]).name
        model = choices.model or (shipped_model(name) if name in shipped.model_names() else None)
        if not model or request["hardware"] != {"device": hardware.device, "precision": hardware.precision}:
            raise Refusal("it runs another model")
        return protocol.analyse_for_filter(request, model, pipeline.analyse, pipeline.runner, followed)

    with ExitStack() as stack:
        for address in filter(None, map(address_of, inputs)):
            with suppress(OSError):
                stack.enter_context(protocol.answering(address, answer))
        yield


def asking_reader(output: int, hardware: Hardware, otherwise: Analyse) -> Analyse:
    """Has the filter that reads `output` do the work, if it will. It fails silently."""
    address = address_of(output)
    if address is None:
        return otherwise
    has_reader = cache(lambda: _wait_for_reader(address, output))

    def send(request: Message) -> list[Analysis] | None:
        if not has_reader():
            raise Refusal("nobody listens")
        with protocol.connected(address) as connection:
            # A reader that dies closes the socket, and one that stalls would block the pipe anyway.
            connection.settimeout(None)
            return protocol.ask(connection, request)

    def stop_if_pipe_closes(error: Exception) -> None:
        """After `| head -1`, loading the model here would only delay the end."""
        watch = select.poll()
        watch.register(output, select.POLLERR)
        if isinstance(error, OSError) and watch.poll(_EXIT_MILLISECONDS):
            raise BrokenPipeError

    return protocol.delegating(send, stop_if_pipe_closes, hardware, otherwise)


def _wait_for_reader(address: str, pipe: int) -> bool:
    deadline = time.monotonic() + protocol.PATIENCE_SECONDS
    while not _listens(address):
        if time.monotonic() > deadline or not _listener_is_starting(pipe):
            return _listens(address)
        time.sleep(_RETRY_SECONDS)
    return True


def _listens(address: str) -> bool:
    with suppress(OSError, Refusal), protocol.connected(address):
        return True
    return False


def _listener_is_starting(pipe: int) -> bool:
    """Whether a filter that listens has this pipe as its stdin and is not asleep, as it is once it waits to read."""
    link = f"pipe:[{os.fstat(pipe).st_ino}]"
    for process in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError):
            if os.readlink(f"/proc/{process}/fd/0") == link:
                state = Path("/proc", process, "stat").read_bytes().rpartition(b")")[2].split()[0]
                if state in (b"R", b"D") and _LISTENING_FILTER.search(Path("/proc", process, "cmdline").read_bytes()):
                    return True
    return False
