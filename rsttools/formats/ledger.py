"""The hidden record of what `-o` wrote, which tells our own untouched results from a person's work.

Each result has a record file of its own, so shards that run at once never write the same one.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import file_digest, sha256
from itertools import islice
from pathlib import Path
from typing import Any

from rsttools.core.document import Document
from rsttools.core.files import write_atomically
from rsttools.core.work import LAYERS, as_models_work
from rsttools.formats.detect import is_original_name

NO_FILE = "stdin"
EDITS = "edits"
"""Stands among the layers that are a person's for changes to a file that no layer may show."""
REPORT = "report"
"""Stands for the command of a table or picture of many documents."""

_FOLDER, _SUFFIX = ".rsttools", ".record"
_FORMAT_VERSION = 2
_HISTORY = 20
"""How many contents of a file are remembered, since git may bring an older one back."""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """How one content of a result was made. Paths are absolute, and most other fields are digests."""

    sources: tuple[str, ...] = (NO_FILE,)
    """The file that was read, and those that it came from in turn."""
    read_from: str = NO_FILE
    file: str = ""
    """Of the file that was read, so that a rerun can skip it unread."""
    source_checksum: str = ""
    """Of that file alone, with no options."""
    input: str = ""
    """Of the document that was read."""
    text: str = ""
    """Of that document's words alone."""
    content: str = ""
    """Of its exact text and its metadata."""
    layout: str = ""
    command: str = ""
    recipe: str = ""
    """Of the options, the models, and all else that decides the result."""
    persons: tuple[str, ...] = ()
    """The layers that are a person's work."""
    given: tuple[str, ...] = ()
    """Those that were a person's in the input."""


def digest(*parts: object) -> str:
    # Stored digests were made before signals had authors, and tables headers.
    return sha256(ascii(parts).replace(", author=None", "").replace(", header_rows=None)", ")").encode()).hexdigest()[
        :32
    ]


def checksum_of(path: str | Path) -> str | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as stream:
        return file_digest(stream, "sha256").hexdigest()


def input_digest(document: Document) -> str:
    """What a correction depends on. The probabilities of EDUs and trees, which differ between machines, are no part."""
    nodes = [(node.span, node.nuclear, node.relation) for node in document.tree.walk()] if document.tree else []
    words = [word[:-1] for token in document.tokens for word in token.words]
    nobody: Any = None
    signals = [signal._replace(author=nobody) for signal in document.signals]
    edges = [edge._replace(author=nobody) for edge in document.secondary_edges]
    layers = [boundary[:2] for boundary in document.boundaries], nodes, signals, edges, words
    blocks = [block._replace(header_rows=None) for block in document.blocks]
    content = document.text, document.paragraphs, blocks, document.meta, document.relations.crossing
    return digest(content, layers, document.language)


def text_digest(document: Document) -> str:
    return digest("".join(document.prose.split()))


def content_digest(document: Document) -> str:
    return digest(document.text, sorted(document.meta.items()))


def layout_digest(document: Document) -> str:
    return digest(document.paragraphs, document.blocks)


def absolute(names: Iterable[str | None]) -> tuple[str, ...]:
    # A pipe, as from `<(command)`, has another name on each run.
    files = {os.path.abspath(name) for name in names if name and name not in ("-", NO_FILE) and "\0" not in name}
    return tuple(sorted(file for file in files if not file.startswith(("/dev/fd/", "/dev/stdin", "/proc/")))) or (
        NO_FILE,
    )


def recorded_files(folder: Path) -> Iterator[Path]:
    """Every result in a folder or below it that has a record, though the result itself may be gone."""
    for name, _, records in os.walk(folder):
        if os.path.basename(name) == _FOLDER:
            results = (record.removesuffix(_SUFFIX) for record in sorted(records) if record.endswith(_SUFFIX))
            yield from (Path(name).parent / result for result in results)


class Record:
    """What is known of one file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._own_path = path.parent / _FOLDER / f"{path.name}{_SUFFIX}"
        self._folder = os.path.abspath(path.parent)
        self.is_up_to_date = False
        """Whether it is in today's format, and has not moved since it was written."""
        self.entries: dict[str, Entry] = {}
        """By the checksum of what was written, the latest first."""
        with suppress(OSError, ValueError, TypeError, AttributeError, KeyError):
            self.entries = self._entries_in(json.loads(self._own_path.read_bytes()))

    @cached_property
    def checksum(self) -> str | None:
        """An empty file holds nothing, and counts as none. Git may change its line ends, which is no edit."""
        exact = checksum_of(self.path)
        if exact is None or exact in self.entries:
            return exact
        if not self.path.stat().st_size:
            return None
        plain = sha256(self.path.read_bytes().replace(b"\r\n", b"\n")).hexdigest() if self.entries else exact
        return plain if plain in self.entries else exact

    @property
    def untouched(self) -> Entry | None:
        """How the file was made, if it is as we wrote it."""
        return self.entries.get(str(self.checksum)) if self.entries else None

    @property
    def entry(self) -> Entry | None:
        """How the file was made, before any changes by hand."""
        return self.untouched or next(iter(self.entries.values()), None)

    @property
    def written(self) -> float:
        """When we last wrote the file, whoever has changed it since."""
        return self._own_path.stat().st_mtime

    def other_sources(self) -> list[str]:
        own = NO_FILE, os.path.abspath(self.path)
        return [source for source in self.entry.sources if source not in own] if self.entry else []

    def add(self, checksum: str, entry: Entry) -> None:
        if self.is_up_to_date and next(iter(self.entries.items())) == (checksum, entry):
            return
        # The file's present content is never forgotten, in case a kill leaves it there.
        earlier = sorted(self.entries.items(), key=lambda pair: pair[0] != self.checksum)
        self.entries = dict(islice(({checksum: entry} | dict(earlier) | {checksum: entry}).items(), _HISTORY))
        entries = {key: asdict(entry) for key, entry in self.entries.items()}
        stored = {"format_version": _FORMAT_VERSION, "folder": self._folder, "entries": entries}
        write_atomically(self._own_path, json.dumps(stored))

    def delete_with_file(self, top: Path) -> None:
        """And the folders below `top` that this leaves empty."""
        self.path.unlink(missing_ok=True)
        self._own_path.unlink(missing_ok=True)
        with suppress(OSError):
            for folder in self._own_path.parents:
                if folder == top:
                    break
                folder.rmdir()

    def _entries_in(self, stored: dict[str, Any]) -> dict[str, Entry]:
        if "format_version" not in stored:
            return {key: self._from_version_1(**fields) for key, fields in stored.items()}
        self.is_up_to_date = stored["folder"] == self._folder
        entries = {}
        for key, fields in stored["entries"].items():
            read_from, *sources = (
                self._now(path, stored["folder"]) for path in (fields["read_from"], *fields["sources"])
            )
            layers = {name: tuple(fields[name]) for name in ("persons", "given")}
            entries[key] = Entry(**fields | layers | {"read_from": read_from, "sources": tuple(sources)})
        return entries

    def _now(self, source: str, old_folder: str) -> str:
        """Where a source is since the results have moved or been copied: with them, unless it has stayed behind."""
        if source == NO_FILE or old_folder == self._folder:
            return source
        way = Path(os.path.relpath(source, old_folder))
        moved = os.path.normpath(self._folder / way)
        # The source's subfolder may be gone from the copy, so it is the highest of its folders that tells.
        top = Path(*way.parts[: min(way.parts.count(os.pardir) + 1, len(way.parts) - 1)])
        was_copied = os.path.exists(old_folder) and os.path.exists(os.path.normpath(self._folder / top))
        has_stayed = os.path.exists(os.path.dirname(source)) and not os.path.exists(moved) and not was_copied
        return source if has_stayed else moved

    def _from_version_1(self, sources: list[str], input: str, recipe: str) -> Entry:
        """It did not say whose work a result was, but what was made of a text alone is the model's."""
        sources = [self._found_nearby(source) for source in sources]
        analyses = [source for source in sources if source == NO_FILE or not is_original_name(source)]
        persons = LAYERS if analyses else ()
        return Entry(sources=tuple(sources), read_from=(analyses or sources)[0], input=input, persons=persons)

    def _found_nearby(self, source: str) -> str:
        """Nor where the results were. A source whose folder is gone has moved with them if its path's end is near."""
        if source == NO_FILE or os.path.exists(os.path.dirname(source)):
            return source
        parts, folder = Path(source).parts, Path(self._folder)
        ends = [Path(*parts[start:]) for start in range(1, len(parts))]
        places = [(top / end, end) for end in ends for top in (folder, *folder.parents)]
        found = [place for place, _ in places if place.is_file()]
        emptied = [place for place, end in places if len(end.parts) > 1 and place.parent.is_dir()]
        return str([*found, *emptied, source][0])


def with_recorded_authors(document: Document, record: Record) -> Document:
    """A format that cannot say whose work it is holds a person's, unless the record shows it to be the model's."""
    if not (entry := record.entry):
        return document
    if record.untouched and document.origin.format != "json":
        document = as_models_work(document, but=entry.persons)
    is_edited = not record.untouched or EDITS in entry.persons
    # In a JSON file of many documents, only each one's own authors say which of them has been changed.
    is_one_of_many = document.origin.format == "json" and entry.command and not entry.text
    sources = tuple(record.other_sources())
    return document.with_origin(
        recorded="untouched" if not is_edited else None if is_one_of_many else "edited",
        made_from=sources,
        made_from_text=any(map(is_original_name, sources)),
    )
