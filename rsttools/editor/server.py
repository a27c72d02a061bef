"""The web app, and the guard that keeps it to the one person who has its address."""

import json
import logging
import secrets
import socket
import threading
from collections.abc import Callable
from importlib.resources import files
from pathlib import PurePath
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.types import Message, Receive, Scope, Send

from rsttools.core.errors import ConfigError, RstError
from rsttools.editing.forest import ImpossibleEdit
from rsttools.editor.saved_file import ChangedElsewhere
from rsttools.editor.view import Values
from rsttools.editor.workbench import Workbench

log = logging.getLogger(__name__)

HOST = "127.0.0.1"
_LARGEST_REQUEST = 1 << 20
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}


def _json(values: Values, status: int = 200) -> Response:
    return Response(json.dumps(values, separators=(",", ":")), status, media_type="application/json")


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    if isinstance(error, OSError):
        log.error("%s: %s", error.filename or "saving", error.strerror)
        return _json({"error": f"The edit could not be saved, so it was not made: {error.strerror}."}, 507)
    status = 409 if isinstance(error, ChangedElsewhere) else 422 if isinstance(error, ImpossibleEdit) else 500
    return _json({"error": str(error)}, status)


async def _body(request: Request) -> Values:
    content = b""
    async for piece in request.stream():
        content += piece
        if len(content) > _LARGEST_REQUEST:
            raise HTTPException(413, "This is more than any edit needs.")
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict) or not isinstance(body.get("version"), str):
        raise HTTPException(400, "A change needs the version of the document that it is made to.")
    return body


def _routes(workbench: Workbench) -> list[Route]:
    page = {file.name: file.read_bytes() for file in files(__package__).joinpath("page").iterdir()}

    def number_in(request: Request) -> int:
        if (number := request.path_params["number"]) >= len(workbench):
            raise HTTPException(404, "There is no such document.")
        return int(number)

    async def page_file(request: Request) -> Response:
        if (name := request.path_params.get("name", "index.html")) not in page:
            raise HTTPException(404)
        return Response(page[name], media_type=_MEDIA_TYPES.get(PurePath(name).suffix))

    def whole(request: Request) -> Response:
        with workbench.using(number_in(request)) as document:
            return _json(document.whole())

    def version(request: Request) -> Response:
        with workbench.using(number_in(request)) as document:
            return _json({"version": document.file.version})

    def choices(request: Request) -> Response:
        try:
            span = int(request.query_params["first"]), int(request.query_params["last"])
        except (KeyError, ValueError) as error:
            raise HTTPException(400, "Choices need a first and a last EDU.") from error
        return _json(workbench.choices(number_in(request), span))

    def change(number: int, action: str, body: Values) -> Response:
        with workbench.using(number, body["version"]) as document:
            answer = (
                document.edit(str(body.get("edit")), body.get("values")) if action == "edits" else document.step(action)
            )
            workbench.note_progress(number, answer["state"])
            return _json(answer)

    def changing(action: str) -> Route:
        async def endpoint(request: Request) -> Response:
            return await run_in_threadpool(change, number_in(request), action, await _body(request))

        return Route(f"/api/documents/{{number:int}}/{action}", endpoint, methods=["POST"])

    return [
        Route("/", page_file),
        Route("/{name}", page_file),
        Route("/api/documents", lambda request: _json(workbench.listing())),
        Route("/api/documents/{number:int}", whole),
        Route("/api/documents/{number:int}/version", version),
        Route("/api/documents/{number:int}/choices", choices),
        *map(changing, ("edits", "undo", "redo")),
    ]


class Editor:
    """Listens from the moment that it is made. As an app, it passes on only the requests that have the secret."""

    def __init__(self, workbench: Workbench, port: int) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            raise ConfigError(f"port {port} cannot be used; name another, or leave out --port") from error
        # Otherwise each answer's body waits 40 ms for its headers to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = self._socket.getsockname()[1]
        self._workbench = workbench
        self._hosts = {f"{HOST}:{port}", f"localhost:{port}"}
        self._secret = secrets.token_urlsafe(24)
        self._ticket: str | None = secrets.token_urlsafe(24)
        self.address = f"http://{HOST}:{port}/{self._secret}/"
        self.ticket_address = f"http://{HOST}:{port}/{self._ticket}/"
        """Leads to the page once. Other users can see a browser's command line, so the secret is not put there."""
        handlers: dict[Any, Callable[..., Response]] = dict.fromkeys((HTTPException, RstError, OSError), _refusal)
        self._app = Starlette(
            routes=[Mount(f"/{self._secret}", routes=_routes(workbench))], exception_handlers=handlers
        )
        config = uvicorn.Config(
            self,
            http="h11",
            ws="none",
            workers=1,
            lifespan="off",
            log_config=None,
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        self._server = uvicorn.Server(config)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] += [(name.encode(), value.encode()) for name, value in _HEADERS.items()]
            await send(message)

        headers = Headers(scope=scope)
        host, key = headers.get("host"), scope["path"].partition("/")[2].partition("/")[0].encode(errors="replace")
        is_own = host in self._hosts and headers.get("origin", f"http://{host}") == f"http://{host}"
        answer: Starlette | Response = PlainTextResponse("Open the address that rst-edit printed.\n", 403)
        if is_own and secrets.compare_digest(key, self._secret.encode()):
            answer = self._app
        elif is_own and self._ticket and secrets.compare_digest(key, self._ticket.encode()):
            answer, self._ticket = RedirectResponse(self.address), None
        await answer(scope, receive, send_with_headers)

    def run(self) -> None:
        """Until it is stopped. Meanwhile the documents are drafted."""
        stopped = threading.Event()
        threading.Thread(target=self._workbench.prepare_all, args=[stopped], daemon=True).start()
        try:
            self._server.run([self._socket])
        finally:
            stopped.set()

    def stop(self) -> None:
        self._server.should_exit = True
