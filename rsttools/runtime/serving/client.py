"""Asking another process to run the network. Whatever goes wrong, the answer is None, and the caller does the work."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from rsttools.core.document import Boundary, Document
from rsttools.core.tree import Node
from rsttools.runtime.serving import protocol, transport
from rsttools.runtime.serving.transport import Message, NoAnswer

log = logging.getLogger(__name__)

T = TypeVar("T")


class Link(Protocol):
    """A way to a process that may hold the model."""

    def is_open(self) -> bool: ...

    def ask(self, request: Message) -> Any:
        """The result, or None. A link that fails closes for good."""


class Client:
    def __init__(self, model: Message, links: Sequence[Link]) -> None:
        """`model` comes from `protocol.describe_model`. The links are tried in order."""
        self._model = model
        self._links = links

    def segment(self, document: Document) -> list[Boundary] | None:
        return self._ask({"task": "segment"}, document, protocol.unpack_boundaries)

    def parse(self, document: Document, beam: int | None) -> Node | None:
        return self._ask({"task": "parse", "beam": beam}, document, protocol.unpack_tree)

    def _ask(self, task: Message, document: Document, unpack: Callable[[Any], T]) -> T | None:
        for link in self._links:
            if link.is_open():
                request = task | {"document": protocol.pack_document(document)}
                result = link.ask(request | {"code": protocol.code_identity(), "model": self._model})
                # A bad document gets no result. A direct run then names its fault.
                if result is not None:
                    return unpack(result)
        return None


class ServerLink:
    """To `rst-serve`. The user started it on purpose, so its failure is worth one warning."""

    def __init__(self) -> None:
        self._path = transport.socket_path()
        self._failed = False
        self._giving_up = threading.Lock()

    def is_open(self) -> bool:
        return self._path is not None and not self._failed and os.path.exists(self._path)

    def ask(self, request: Message) -> Any:
        try:
            if os.stat(str(self._path)).st_uid != os.getuid():
                raise NoAnswer("it is another user's")
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(transport.PATIENCE_SECONDS)
                connection.connect(str(self._path))
                return transport.ask(connection, request)
        except (OSError, NoAnswer) as error:
            with self._giving_up:
                if not self._failed:
                    cause = getattr(error, "strerror", None) or error
                    log.warning("running without the server at %s: %s", self._path, cause)
                self._failed = True
            return None
