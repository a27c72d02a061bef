"""A web service that parses the text that is posted to it.

pip install fastapi uvicorn
MODEL=en-fast uvicorn --app-dir examples --host 127.0.0.1 web_service:app
curl --data-binary @README.md 'http://127.0.0.1:8000/parse?format=markdown&to=dis'
"""

import io
import os
from typing import Literal

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

import rsttools

MAX_BYTES = 200_000
MEDIA_TYPES = {"json": "application/json", "dis": "text/plain", "conllu": "text/plain", "rs3": "application/xml"}

app = FastAPI()
# One pipeline serves every thread. Its first text loads the model, so a wrong name fails here and not in a request.
pipeline = rsttools.load(os.environ.get("MODEL"))
pipeline.parse("The service is ready.")


def parsed(text: str, format: str, to: str) -> str:
    document = next(rsttools.read(io.StringIO(text), format), None)
    if document is None or not document.prose.strip():
        raise rsttools.DataError("there is no prose to parse")
    return rsttools.write(pipeline.parse(document), format=to)


@app.post("/parse")
async def parse(
    request: Request,
    format: Literal["text", "markdown", "html"] = "text",
    to: Literal["json", "dis", "conllu", "rs3"] = "json",
) -> Response:
    if any(wrapping in request.headers.get("content-type", "").lower() for wrapping in ("json", "multipart/")):
        raise HTTPException(415, "post the text itself as the body, and not inside JSON or a form")
    # The body is counted as it arrives, since a client need not declare its length.
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > MAX_BYTES:
            raise HTTPException(413, f"a text may have at most {MAX_BYTES:,} bytes")
    try:
        return Response(await run_in_threadpool(parsed, body.decode(), format, to), media_type=MEDIA_TYPES[to])
    except (rsttools.DataError, UnicodeDecodeError) as error:
        raise HTTPException(422, str(error)) from error
