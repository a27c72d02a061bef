"""A spreadsheet of metadata, joined to documents by their ids."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from rsttools.core.document import Document
from rsttools.core.errors import DataError, listed, raised
from rsttools.core.excerpt_ids import excerpt_origin
from rsttools.core.files import file_identity
from rsttools.core.names import plain_name
from rsttools.formats.detect import document_id, format_by_first_bytes, format_by_name
from rsttools.formats.documents.binary import refuse_binary
from rsttools.formats.source import Source

log = logging.getLogger(__name__)


class MetadataTable:
    """A row's id may leave out a document's folders, unless it is another document's whole id."""

    def __init__(
        self,
        path: str,
        encoding: str | None = None,
        id_column: str | None = None,
        coming: Iterable[tuple[str, str]] = (),
    ) -> None:
        """`coming` are the run's files, each as its id and its path, which even a shard knows."""
        self.path, self.identity = path, file_identity(path)
        self.rows: dict[str, dict[str, str]] = {}
        try:
            with open(path, "rb") as stream:
                self._read(Source(path, "", stream, encoding=encoding), id_column or "id")
        except OSError as error:
            raise DataError(error.strerror or str(error), path) from error
        except DataError as error:
            raise DataError(error.cause.replace("--encoding", "--meta-encoding"), path, error.line) from error
        # People often type a file's name for its id.
        self.ids = {document_id(id): id for id in self.rows} | {id: id for id in self.rows}
        self.blank_row = dict.fromkeys(column for row in self.rows.values() for column in row)
        self.whole_ids: set[str] = set()
        rivals: dict[str, dict[str, None]] = defaultdict(dict)
        for id, file in coming:
            row, is_whole = self._row_for(_normalised(id), file)
            if row is not None and is_whole:
                self.whole_ids.add(row)
            elif row is not None:
                rivals[row][_normalised(id)] = None
        self.fitted = defaultdict(dict, {row: ids for row, ids in rivals.items() if len(ids) > 1})
        """By row, the documents that it fits."""
        self.lent: dict[str, list[tuple[dict[str, Any], dict[str, Any]]]] = defaultdict(list)
        """By row, the metadata of those that have it without their folders, and what that would be without the row."""
        self.lacking: list[str] = []

    def _read(self, source: Source, id_column: str) -> None:
        from rsttools.formats.documents import csv
        from rsttools.formats.documents.office import excel
        from rsttools.formats.documents.records import find_field

        is_excel = format_by_first_bytes(source.head(), format_by_name(source.name)) == "xlsx"
        if not is_excel:
            refuse_binary(source)
        rows = excel.rows if is_excel else csv.rows
        for row, line in map(raised, rows(source, id_column, "--meta-id")):
            id = _normalised(row.pop(str(find_field(id_column, row))))
            # A workbook's sheets may each add columns.
            known = self.rows.setdefault(id, {})
            if any(known.setdefault(column, cell) != cell for column, cell in row.items()):
                earlier = "row or sheet" if is_excel else "row"
                raise source.error(f"an earlier {earlier} has the id {id!r} too; give each document one row", line)

    def add_to(self, document: Document) -> None:
        origin = excerpt_origin(document)
        own = _normalised(document.id if not origin or document.id in self.ids else origin[0])
        without_row = document.meta | {key: None for key in self.blank_row if key not in document.meta}
        id, is_whole = self._row_for(own, document.source or document.origin.read_from or "")
        if id is not None:
            self.fitted[id][own] = None
            if is_whole:
                self.whole_ids.add(id)
            if is_whole or len(self.fitted[id]) > 1:
                self._take_back(id)
        if id is None or not is_whole and (id in self.whole_ids or len(self.fitted[id]) > 1):
            self.lacking.append(document.id)
            document.meta = without_row
            return
        row = {column: cell for column, cell in self.rows[id].items() if cell or document.meta.get(column) is None}
        document.meta = document.meta | row
        if not is_whole:
            self.lent[id].append((document.meta, without_row))

    def _row_for(self, id: str, file: str) -> tuple[str | None, bool]:
        """And whether it has all of the id. A row may also have more of the file's folders than the id does."""
        path = document_id(_normalised(file))
        parts = (path if path.endswith(f"/{id}") else id).split("/")
        end = next((end for at in range(len(parts)) if (end := "/".join(parts[at:])) in self.ids), None)
        return (None, False) if end is None else (self.ids[end], len(end) >= len(id))

    def _take_back(self, id: str) -> None:
        """A stream shows only late that a row was not an earlier document's."""
        if id in self.lent and id in self.whole_ids:
            first = next(iter(self.fitted[id]))
            log.warning("%s: the row %r is not for %s, which has it if it was written already", self.path, id, first)
        for meta, without_row in self.lent.pop(id, ()):
            meta.clear()
            meta.update(without_row)

    def joined(self, documents: Iterable[Document]) -> Iterator[Document]:
        for copy in map(replace, documents):
            self.add_to(copy)
            yield copy
        for error in self.finish():
            raise error

    def finish(self, has_seen_all: bool = True) -> Iterator[DataError]:
        """Warns of what has no partner, and yields an error for each row that fits several documents alike."""
        if self.lacking:
            log.warning("%s has no row for these documents: %s", self.path, listed(self.lacking))
        if has_seen_all and (unused := [id for id in self.rows if id not in self.fitted]):
            log.warning("%s has rows for these ids, which no document has: %s", self.path, listed(unused))
        for id, documents in self.fitted.items():
            if len(documents) > 1 and id not in self.whole_ids:
                yield DataError(f"the id {id!r} fits each of {listed(documents)}; give it their folders", self.path)


def _normalised(id: str) -> str:
    return plain_name(id).replace("\\", "/")
