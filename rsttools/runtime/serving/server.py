"""The server: a thread for each request, so that a client that stalls holds up nobody."""

import json
import os
import socket
import socketserver
import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rsttools.core.errors import ConfigError, DataError
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.manifest import Manifest
from rsttools.runtime.serving import protocol

if TYPE_CHECKING:
    from rsttools.runtime.runner import Runner

# Several times what the longest document that a filter accepts takes.
_MOST_REQUEST_BYTES = 1 << 30
# How far `rst-seg` may run ahead of `rst-parse`, in documents, and still share its encoding.
_WAITING_DOCUMENTS = 64


class Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, path: Path, hardware: Hardware) -> None:
        self.path = path
        self.hardware = hardware
        self.code = protocol.code_identity()
        self._runners: dict[tuple[Path, Hardware], tuple[str, Runner]] = {}
        self._locks: dict[tuple[Path, Hardware], threading.Lock] = {}
        _remove_if_stale(path)
        super().__init__(str(path), _Handler, bind_and_activate=False)
        previous = os.umask(0o177)
        try:
            self.server_bind()
        except OSError as error:
            raise ConfigError(f"cannot listen here: {error.strerror or error}", str(path)) from error
        finally:
            os.umask(previous)
        self.server_activate()

    def server_close(self) -> None:
        super().server_close()
        self.path.unlink(missing_ok=True)

    def runner(self, folder: Path, manifest: Manifest, hardware: Hardware) -> "Runner":
        from rsttools.runtime.runner import Runner

        key, identity = (folder.resolve(), hardware), protocol.model_identity(manifest)
        with self._locks.setdefault(key, threading.Lock()):
            # A folder that has been trained into since holds another model.
            if key not in self._runners or self._runners[key][0] != identity:
                self._runners[key] = identity, Runner(folder, manifest, hardware, _WAITING_DOCUMENTS)
            return self._runners[key][1]

    def answer(self, line: bytes) -> dict[str, Any]:
        try:
            return {"result": self._result(json.loads(line))}
        except DataError:
            return {"result": None}
        except Exception as error:  # No request may end the server.
            return {"refused": str(error) or type(error).__name__}

    def _result(self, request: dict[str, Any]) -> Any:
        if request["code"] != self.code:
            raise ConfigError("it runs another version of rsttools; restart it")
        model = request["model"]
        manifest = Manifest.read(Path(model["folder"]))
        if protocol.model_identity(manifest) != model["identity"]:
            raise ConfigError("the model has changed since this command began")
        device, precision = (
            getattr(self.hardware, name) if model[name] == "auto" else model[name] for name in ("device", "precision")
        )
        runner = self.runner(Path(model["folder"]), manifest, Hardware(device, precision, self.hardware.threads))
        document = protocol.unpack_document(request["document"])
        if request["task"] == "segment":
            return runner.segment(document)
        return protocol.pack_tree(runner.parse(document, request["beam"]))


class _Handler(socketserver.StreamRequestHandler):
    server: Server
    timeout = protocol.PATIENCE_SECONDS

    def handle(self) -> None:
        with suppress(OSError):
            line = self.rfile.readline(_MOST_REQUEST_BYTES)
            reply: Future[dict[str, Any]] = Future()
            threading.Thread(target=lambda: reply.set_result(self.server.answer(line)), daemon=True).start()
            while wait([reply], protocol.HEARTBEAT_SECONDS).not_done:
                self.wfile.write(b"\n")
            self.wfile.write(json.dumps(reply.result()).encode() + b"\n")


def _remove_if_stale(path: Path) -> None:
    """A server that was killed leaves its socket behind."""
    if not path.is_socket():
        return
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(protocol.PATIENCE_SECONDS)
        try:
            probe.connect(str(path))
        except ConnectionRefusedError:
            path.unlink()
            return
        except OSError as error:
            raise ConfigError(f"cannot listen here: {error.strerror or error}", str(path)) from error
    raise ConfigError("a server is listening here already", str(path))
