"""A spreadsheet of metadata, joined to documents on its `id` column."""

import logging
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from unicodedata import normalize

from rsttools.core.document import Document
from rsttools.core.errors import DataError, raised
from rsttools.core.excerpt_ids import excerpt_origin
from rsttools.core.files import file_identity
from rsttools.formats.detect import document_id
from rsttools.formats.documents import csv
from rsttools.formats.documents.binary import refuse_binary
from rsttools.formats.documents.records import find_field
from rsttools.formats.source import Source

log = logging.getLogger(__name__)

_NAMED = 5


class MetadataTable:
    def __init__(self, path: str, encoding: str | None) -> None:
        self.path, self.identity = path, file_identity(path)
        self.rows: dict[str, dict[str, str]] = {}
        try:
            with open(path, "rb") as stream:
                self._read(Source(path, "", stream, encoding=encoding))
        except OSError as error:
            raise DataError(error.strerror or str(error), path) from error
        # People often type a file's name for its id.
        self.ids = {document_id(id): id for id in self.rows} | {id: id for id in self.rows}
        self.columns = dict.fromkeys(column for row in self.rows.values() for column in row)
        self.used: dict[str, str] = {}
        self.lacking: list[str] = []

    def _read(self, source: Source) -> None:
        refuse_binary(source)
        for row, line in map(raised, csv.rows(source, "id", "")):
            id = normalize("NFC", row.pop(str(find_field("id", row)))).replace("\\", "/")
            if self.rows.setdefault(id, row) != row:
                raise source.error(f"an earlier row has the id {id!r} too; give each document one row", line)

    def add_to(self, document: Document) -> None:
        """A row may leave out the folders of an id. Raises DataError if two documents then fit it."""
        origin = excerpt_origin(document)
        own = normalize("NFC", document.id if not origin or document.id in self.ids else origin[0])
        parts = own.split("/")
        id = next((self.ids[end] for at in range(len(parts)) if (end := "/".join(parts[at:])) in self.ids), None)
        if id is None:
            self.lacking.append(document.id)
            document.meta = document.meta | {key: None for key in self.columns if key not in document.meta}
        elif self.used.setdefault(id, own) != own:
            raise DataError(f"the id {id!r} fits both {self.used[id]} and {own}; give it their folders", self.path)
        else:
            document.meta = document.meta | self.rows[id]

    def joined(self, documents: Iterable[Document]) -> Iterator[Document]:
        for copy in map(replace, documents):
            self.add_to(copy)
            yield copy
        self.warn_of_unmatched()

    def warn_of_unmatched(self) -> None:
        if self.lacking:
            log.warning("%s has no row for these documents: %s", self.path, _listed(self.lacking))
        if unused := [id for id in self.rows if id not in self.used]:
            log.warning("%s has rows for these ids, which no document has: %s", self.path, _listed(unused))


def _listed(ids: Collection[str]) -> str:
    more = f", and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else ""
    return ", ".join(list(ids)[:_NAMED]) + more
