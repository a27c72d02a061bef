"""Asking another process to run the network. Whatever goes wrong, the answer is None, and the caller does the work."""

import logging
import os
import socket
import threading
from collections.abc import Sequence
from typing import Any, Protocol

from rsttools.core.analysis import Analysis, Request
from rsttools.core.document import Document
from rsttools.runtime.serving import protocol, transport
from rsttools.runtime.serving.transport import Message, NoAnswer

log = logging.getLogger(__name__)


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

    def analyse(self, document: Document, request: Request) -> Analysis | None:
        for link in self._links:
            if link.is_open():
                sender = {"code": protocol.code_identity(), "model": self._model}
                result = link.ask(sender | protocol.pack_request(document, request))
                # A bad document gets no result. A direct run then names its fault.
                if result is not None:
                    return protocol.unpack_analysis(result)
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
