"""Results to a stream."""

import logging
from collections.abc import Callable
from typing import IO, Any

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.core.work import why_unfinished
from rsttools.formats.format import Format, Layer
from rsttools.formats.newdoc import header
from rsttools.render.text import showable

log = logging.getLogger(__name__)


def serialize(document: Document, format: Format) -> str:
    assert format.write
    return _checked(format.write(document), document, format)


def _checked(content: str, document: Document, format: Format) -> str:
    # Readers take these for signs of an encoding, so the text would not come back.
    if format.round_trips and ("\0" in content or content.startswith("\ufeff") or "\n\ufeff" in content):
        raise document.error(f"{format.name} cannot hold a NUL, or a byte order mark that starts a line; use --to json")
    try:
        content.encode()
    except UnicodeEncodeError:
        raise document.error("it has half a surrogate pair, which is no character; decode its source again") from None
    return content


def has_room_for(document: Document, format: Format) -> bool:
    """Only our JSON can hold a document with no prose. For any other format, this warns that it is left out."""
    if Layer.AUTHORS in format.holds or document.prose.strip():
        return True
    log.warning("%s", document.error(f"it has no prose, so it is left out of {format.name}; json keeps it"))
    return False


def _hides_authors(format: Format) -> bool:
    """Whether it gives EDUs or relations, as a table or picture does too, without saying what is unchecked."""
    return (Layer.EDUS in format.holds or not format.holds) and Layer.AUTHORS not in format.holds


def _warn_if_unfinished(document: Document, format: Format) -> None:
    if reason := why_unfinished(document):
        log.warning("%s", document.error(f"it is not finished, which {format.name} cannot say: {reason}"))
        return
    count = sum(signal.author.is_model for signal in document.signals if Layer.SIGNALS in format.holds)
    count += sum(edge.author.is_model for edge in document.secondary_edges if Layer.EDGES in format.holds)
    if count:
        cause = f"nobody has checked {count} of the model's signals and secondary edges, which {format.name} cannot say"
        log.warning("%s", document.error(cause))


class StreamWriter:
    """Writes each document as it comes. A lone one is plain, so the first waits until we know if it is alone."""

    def __init__(self, stream: IO[bytes], format: Format) -> None:
        self.stream = stream
        self.format = format
        self.held: tuple[str, str] | None = None
        self.seen = 0
        assert format.write
        self.writer = format.stream_writer() if format.stream_writer else format.write

    def write(self, document: Document) -> None:
        content = _checked(self.writer(document), document, self.format)
        if document.origin.saved_by_editor and _hides_authors(self.format):
            _warn_if_unfinished(document, self.format)
        if self.format.stream == "native":
            self._emit(content)
        elif self.format.stream and self.seen > 1:
            self._emit(f"{self._header(document.id)}\n{content}")
        elif self.held:
            raise ConfigError(f"{self.format.name} holds one document, and there are more; write them with -o DIR")
        else:
            self.held = document.id, content

    def expect_another(self, needs_id: bool = False) -> None:
        """Call as each document arrives, good or bad. If it `needs_id`, it has a header even if it is alone."""
        self.seen = max(self.seen + 1, 2 if needs_id else 1)
        if self.held and self.format.stream:
            (id, content), self.held = self.held, None
            self._emit(f"{self._header(id)}\n{content}")

    def close(self) -> None:
        if self.held:
            self._emit(self.held[1])

    def _header(self, id: str) -> str:
        """A view is for a terminal, which an id must not steer."""
        return header(id if self.format.round_trips else showable(id))

    def _emit(self, content: str) -> None:
        self.stream.write(content.encode())
        self.stream.flush()


class TextWriter:
    """Writes what a command makes of each document, such as its chunks, as `show` gives it."""

    def __init__(self, stream: IO[bytes], show: Callable[[Any], str]) -> None:
        self.stream, self.show, self.seen = stream, show, 0

    def expect_another(self, needs_id: bool = False) -> None:
        self.seen += 1

    def write(self, result: Any) -> None:
        self.stream.write(self.show(result).encode())
        self.stream.flush()

    def close(self) -> None:
        pass
