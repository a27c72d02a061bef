"""One request and its reply over a Unix socket: how a filter asks, and how the process with the model answers."""

import os
import pickle
import socket
import struct
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from typing import IO, Any

from rsttools.core import analysis, authors, document, tree
from rsttools.core.analysis import Analysis, HeadName, Question
from rsttools.core.errors import DataError
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.model import Model
from rsttools.runtime.runner import Analyse, Runner, Vectors

Message = dict[str, Any]
Answer = Callable[[Message], object]

HEARTBEAT_SECONDS = 0.5
PATIENCE_SECONDS = 10
"""`rst-serve` and a filter give up on each other after this much silence."""
WAITING_SUBWORDS = 2**18
"""The size of the cache in which vectors wait for the next filter: about 200,000 words."""

_OTHER_VERSION = "it runs another version or installation of rsttools; restart it"
_DATA_TYPES = {
    (module.__name__, name): value
    for module in (analysis, authors, document, tree)
    for name, value in vars(module).items()
    if isinstance(value, type) and value.__module__ == module.__name__ or value is tree.unflattened
}


class Refusal(Exception):
    """The other process will not do the work. The message says why."""


class _DataUnpickler(pickle.Unpickler):
    """A message can make the parts of documents and analyses, and can call nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        return _DATA_TYPES[module, name]


def _receive(stream: IO[bytes]) -> Message:
    try:
        return dict(_DataUnpickler(stream).load())
    except EOFError as error:
        raise ConnectionError("it hung up") from error
    except OSError:
        raise
    except Exception as error:  # Bytes of another kind may raise anything.
        raise Refusal(_OTHER_VERSION) from error


@cache
def code_identity() -> tuple[str, int]:
    """A server that has outlived an upgrade may have the same version number and other code."""
    package = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    sources = (f"{folder}/{name}" for folder, _, names in os.walk(package) for name in names if name.endswith(".py"))
    return package, max((os.stat(source).st_mtime_ns for source in sources), default=0)


def model_identity(model: Model) -> str:
    # In another working folder, a relative path would name another encoder.
    encoder = model.settings.encoder.name
    place = os.path.realpath(encoder) if os.path.isdir(encoder) else None
    return sha256(repr((model.manifest, place)).encode()).hexdigest()


def is_same_user(connection: socket.socket) -> bool:
    """Where the kernel can say who is at the other end. Elsewhere, the socket file's permissions decide."""
    if not hasattr(socket, "SO_PEERCRED"):
        return True
    credentials = struct.Struct("iII")
    _, user, _ = credentials.unpack(connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, credentials.size))
    return bool(user == os.getuid())


@contextmanager
def connected(address: str) -> Iterator[socket.socket]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(PATIENCE_SECONDS)
        connection.connect(address)
        if not is_same_user(connection):
            raise Refusal("it is another user's")
        yield connection


def ask(connection: socket.socket, request: Message) -> Any:
    """The answer, or None if one of the documents is bad."""
    connection.sendall(pickle.dumps(request))
    with connection.makefile("rb") as stream:
        reply = next(filter(None, iter(lambda: _receive(stream), None)))
    if "refused" in reply:
        raise Refusal(reply["refused"])
    return reply["analyses"]


def delegating(
    send: Callable[[Message], list[Analysis] | None],
    on_failure: Callable[[Exception], None],
    hardware: Hardware,
    otherwise: Analyse,
) -> Analyse:
    """Has another process do the work, until the first time that it fails."""
    has_failed, failing = threading.Event(), threading.Lock()

    def analyse(model: Model, questions: Sequence[Question], kept: Vectors) -> list[Analysis]:
        if has_failed.is_set():
            return otherwise(model, questions, kept)
        request = {
            "code": code_identity(),
            "folder": str(model.folder.resolve()),
            "model": model_identity(model),
            "hardware": {"device": hardware.device, "precision": hardware.precision},
            "questions": questions,
        }
        analyses = None
        try:
            analyses = send(request)
        except (OSError, Refusal) as error:
            if isinstance(error, Refusal):
                # If this fails too, as with a missing encoder, the fault is not the other process's.
                analyses = otherwise(model, questions, kept)
            with failing:
                if not has_failed.is_set():
                    on_failure(error)
                    has_failed.set()
        # For a bad document too, since a run of our own names its fault.
        return analyses or otherwise(model, questions, kept)

    return analyse


def analyse_for_filter(
    request: Message, model: Model, analyse: Analyse, runner: Runner, followed: Collection[HeadName]
) -> list[Analysis]:
    """After the `followed` heads, the vectors wait with the runner until the next filter asks about the same text."""
    if request["model"] != model_identity(model):
        raise Refusal("it finds another model in that folder")
    kept: Vectors = {}
    analyses = analyse(model, request["questions"], kept)
    if any(asked.followed or asked.head in followed for _, asked in request["questions"]):
        runner.waiting.update(kept)
        drop_oldest(runner.waiting)
    return analyses


def drop_oldest(waiting: Vectors) -> None:
    """Until the rest fit the cache. The newest stays, however long it is."""
    room = WAITING_SUBWORDS
    for key, vectors in reversed(list(waiting.items())):
        if room <= 0:
            waiting.pop(key, None)
        room -= len(vectors)


@contextmanager
def answering(address: str, answer: Answer) -> Iterator[threading.Thread]:
    """Each request gets a thread, so that a filter that stalls holds up no other. Yields the thread that listens."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
        listening = threading.Thread(target=_accept_all, args=(listener, answer), daemon=True)
        listening.start()
        try:
            yield listening
        finally:
            with suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)


def _accept_all(listener: socket.socket, answer: Answer) -> None:
    # However this ends, closing the socket frees the filters that are waiting on it.
    with suppress(OSError), listener:
        while True:
            threading.Thread(target=_serve, args=(listener.accept()[0], answer), daemon=True).start()


def _serve(connection: socket.socket, answer: Answer) -> None:
    """Sends empty messages while the work goes on, to show that this process is alive."""
    with suppress(OSError), connection, connection.makefile("rb") as stream:
        if is_same_user(connection):
            connection.settimeout(PATIENCE_SECONDS)
            reply: Future[Message] = Future()
            threading.Thread(target=lambda: reply.set_result(_reply(stream, answer)), daemon=True).start()
            while wait([reply], HEARTBEAT_SECONDS).not_done:
                connection.sendall(pickle.dumps({}))
            connection.sendall(pickle.dumps(reply.result()))


def _reply(stream: IO[bytes], answer: Answer) -> Message:
    try:
        request = _receive(stream)
        if request.get("code") != code_identity():
            raise Refusal(_OTHER_VERSION)
        return {"analyses": answer(request)}
    except DataError:
        return {"analyses": None}
    except Exception as error:  # No request may end the process that answers.
        return {"refused": str(error) or type(error).__name__}
