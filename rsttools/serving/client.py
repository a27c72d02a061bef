"""Asking another process to run the network. Whatever goes wrong, the answer is None, and the caller does the work."""

import logging
import os
import socket
import threading
from collections.abc import Sequence
from typing import Any, Protocol

from rsttools.core.analysis import Analysis, Question
from rsttools.runtime.analyser import LocalAnalyser
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.kept_vectors import KeptVectors
from rsttools.runtime.model import Model
from rsttools.serving import protocol, transport
from rsttools.serving.transport import Message, NoAnswer

log = logging.getLogger(__name__)


class Link(Protocol):
    """A way to a process that may hold the model."""

    def is_open(self) -> bool: ...

    def ask(self, request: Message) -> Any:
        """The result, or None. A link that fails closes for good."""


class SharingAnalyser:
    """Tries each link in order, and then works in this process."""

    def __init__(self, hardware: Hardware, links: Sequence[Link]) -> None:
        self.hardware, self._links = hardware, links
        self._local = LocalAnalyser(hardware)

    def analyse(self, model: Model, questions: Sequence[Question], kept: KeptVectors) -> list[Analysis]:
        for link in self._links:
            if link.is_open():
                described = protocol.describe_model(model.folder, model.manifest, self.hardware)
                sender = {"code": protocol.code_identity(), "model": described, "threads": self.hardware.thread_count}
                # A bad document gets no result. A direct run then names its fault.
                if results := link.ask(sender | {"questions": protocol.pack_questions(questions)}):
                    return list(map(protocol.unpack_analysis, results))
        return self._local.analyse(model, questions, kept)


class ServerLink:
    """To `rst-serve`. The user started it on purpose, so its failure is worth one warning."""

    def __init__(self) -> None:
        self._path = transport.socket_path()
        self._failed = False
        self._giving_up = threading.Lock()

    def is_open(self) -> bool:
        return self._path is not None and not self._failed and os.path.exists(self._path)

    def ask(self, request: Message) -> Any:
        if request["model"]["relative_encoder"]:
            return None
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
