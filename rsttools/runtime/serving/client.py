"""Asking `rst-serve`. Whatever goes wrong, the answer is None, and the caller does the work itself."""

import json
import logging
import os
import socket
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from rsttools.core.document import Boundary, Document
from rsttools.core.tree import Node
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.manifest import Manifest
from rsttools.runtime.serving import protocol

log = logging.getLogger(__name__)

T = TypeVar("T")


class Client:
    def __init__(self, folder: Path, manifest: Manifest, hardware: Hardware) -> None:
        encoder = Path(str(manifest.settings.get("encoder", {}).get("name")))
        # The server has its own working folder, where a relative path would name another encoder.
        self._path = None if encoder.is_dir() and not encoder.is_absolute() else protocol.socket_path()
        self._giving_up = threading.Lock()
        self._model = {
            "folder": str(folder.resolve()),
            "identity": protocol.model_identity(manifest),
            "device": hardware.device,
            "precision": hardware.precision,
        }

    def segment(self, document: Document) -> list[Boundary] | None:
        return self._ask({"task": "segment"}, document, protocol.unpack_boundaries)

    def parse(self, document: Document, beam: int | None) -> Node | None:
        return self._ask({"task": "parse", "beam": beam}, document, protocol.unpack_tree)

    def _ask(self, task: dict[str, Any], document: Document, unpack: Callable[[Any], T]) -> T | None:
        path = self._path
        if path is None or not os.path.exists(path):
            return None
        request = {"code": protocol.code_identity(), "model": self._model, "document": protocol.pack_document(document)}
        try:
            if path.stat().st_uid != os.getuid():
                raise ValueError("it is another user's")
            reply = _exchange(path, request | task)
            if "refused" in reply:
                raise ValueError(reply["refused"])
            # A bad document gets no result. A direct run then names its fault.
            return None if reply["result"] is None else unpack(reply["result"])
        except (OSError, ValueError, LookupError, TypeError) as error:
            with self._giving_up:
                if self._path:
                    log.warning("running without the server at %s: %s", path, getattr(error, "strerror", 0) or error)
                self._path = None
            return None


def _exchange(path: Path, request: dict[str, Any]) -> Any:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(protocol.PATIENCE_SECONDS)
        connection.connect(str(path))
        connection.sendall(json.dumps(request).encode() + b"\n")
        with connection.makefile("rb") as lines:
            for line in lines:
                if line.strip():
                    return json.loads(line)
    raise ValueError("it hung up")
