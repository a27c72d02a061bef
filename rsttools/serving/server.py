"""`rst-serve`'s server: a thread for each request, so that a client that stalls holds up nobody."""

import os
import socket
import socketserver
import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rsttools.core.errors import ConfigError
from rsttools.runtime.analyser import LocalAnalyser
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.model import Model
from rsttools.serving import protocol, transport
from rsttools.serving.answering import AnsweringAnalyser

# How far `rst-seg` may run ahead of `rst-parse`, and still share its encoding.
_WAITING_BATCHES = 16


class Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, path: Path, hardware: Hardware) -> None:
        self.path = path
        self.hardware = hardware
        self.code = protocol.code_identity()
        self._analysers: dict[Hardware, tuple[LocalAnalyser, AnsweringAnalyser]] = {}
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

    def load(self, model: Model) -> None:
        self._analysers_on(self.hardware)[0].load(model)

    def _analysers_on(self, hardware: Hardware) -> tuple[LocalAnalyser, AnsweringAnalyser]:
        local = LocalAnalyser(hardware)
        return self._analysers.setdefault(hardware, (local, AnsweringAnalyser(local, ["segmenter"], _WAITING_BATCHES)))

    def answer(self, line: bytes) -> transport.Message:
        return transport.reply_to(line, self._result)

    def _result(self, request: transport.Message) -> Any:
        if request["code"] != self.code:
            raise ConfigError("it runs another version of rsttools; restart it")
        asked = request["model"]
        model = Model(Path(asked["folder"]))
        if protocol.model_identity(model.manifest) != asked["identity"]:
            raise ConfigError("the model has changed since this command began")
        chosen = {name: asked[name] for name in ("device", "precision") if asked[name] != "auto"}
        return self._analysers_on(replace(self.hardware, **chosen))[1].answer(model, request)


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
