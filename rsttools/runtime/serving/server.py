"""`rst-serve`'s server: a thread for each request, so that a client that stalls holds up nobody."""

import os
import socket
import socketserver
import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rsttools.core.errors import ConfigError
from rsttools.runtime.execution.hardware import Hardware
from rsttools.runtime.model_files.manifest import Manifest
from rsttools.runtime.serving import protocol, transport

if TYPE_CHECKING:
    from rsttools.runtime.execution.runner import Runner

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
            remedy = f"; set {transport.SOCKET_VARIABLE} to another path"
            raise ConfigError(f"cannot listen here: {error.strerror or error}{remedy}", str(path)) from error
        finally:
            os.umask(previous)
        self.server_activate()

    def server_close(self) -> None:
        super().server_close()
        self.path.unlink(missing_ok=True)

    def runner(self, folder: Path, manifest: Manifest, hardware: Hardware) -> "Runner":
        from rsttools.runtime.execution.runner import Runner

        key, identity = (folder.resolve(), hardware), protocol.model_identity(manifest)
        with self._locks.setdefault(key, threading.Lock()):
            # A folder that has been trained into since holds another model.
            if key not in self._runners or self._runners[key][0] != identity:
                self._runners[key] = identity, Runner(folder, manifest, hardware, _WAITING_DOCUMENTS)
            return self._runners[key][1]

    def answer(self, line: bytes) -> transport.Message:
        return transport.reply_to(line, self._result)

    def _result(self, request: transport.Message) -> Any:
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
        return protocol.perform(request, runner)


class _Handler(socketserver.StreamRequestHandler):
    server: Server
    timeout = transport.PATIENCE_SECONDS

    def handle(self) -> None:
        with suppress(OSError):
            line = self.rfile.readline(transport.MOST_REQUEST_BYTES)
            reply: Future[transport.Message] = Future()
            threading.Thread(target=lambda: reply.set_result(self.server.answer(line)), daemon=True).start()
            while wait([reply], transport.HEARTBEAT_SECONDS).not_done:
                self.wfile.write(b"\n")
            self.wfile.write(transport.encode(reply.result()))


def _remove_if_stale(path: Path) -> None:
    """A server that was killed leaves its socket behind."""
    if not path.is_socket():
        return
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(transport.PATIENCE_SECONDS)
        try:
            probe.connect(str(path))
        except ConnectionRefusedError:
            path.unlink()
            return
        except OSError as error:
            raise ConfigError(f"cannot listen here: {error.strerror or error}", str(path)) from error
    raise ConfigError("a server is listening here already", str(path))
