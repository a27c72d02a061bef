"""Reading DISRPT's `.rels`: a discourse dependency a row, over the words of the `.conllu` or `.tok` beside it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rsttools.core.document import FORM, Boundary, Document
from rsttools.core.errors import DataError
from rsttools.formats.source import Source
from rsttools.formats.tokens import conllu, tok
from rsttools.formats.trees.rels_labels import is_multinuclear
from rsttools.formats.trees.rels_tree import Relation, Unit, with_relations

GAP = "<*>"
"""Stands in a unit's text for what interrupts it."""

_REQUIRED_COLUMNS = ("doc", "unit1_toks", "unit2_toks", "dir", "label")
_RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")

Row = tuple[int, dict[str, str]]
"""A line's number, and its cells by column."""


def read(source: Source) -> Iterator[Document | DataError]:
    rows = _rows_by_document(source)
    if rows is None:
        return
    path = source.file_beside("conllu", "tok")
    if path is None:
        raise source.error(
            "a .rels file only points at words: give it by name, with the .conllu or .tok of that name beside it"
        )
    with path.open("rb") as stream:
        words_source = Source(str(path), source.id, stream, source.encoding)
        for item in (tok if path.suffix == ".tok" else conllu).read(words_source):
            try:
                yield item if isinstance(item, DataError) else _annotated(source, path, item, rows.pop(item.id, []))
            except DataError as error:
                yield error
    for id, ((number, _), *_) in rows.items():
        yield source.error(f"document {id} is not in {path.name}", number)


def _rows_by_document(source: Source) -> dict[str, list[Row]] | None:
    """None if the file is blank."""
    header: list[str] = []
    rows = defaultdict(list)
    for number, line in source.lines():
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if not line.strip() or cells == header:
            continue
        if header:
            # A short row is kept, and reported with its document.
            rows[cells[0]].append((number, dict(zip(header, cells, strict=False)) if len(cells) == len(header) else {}))
        elif cells[0] == "doc" and set(_REQUIRED_COLUMNS) <= set(cells):
            header = cells
        else:
            raise source.error(f"a .rels file starts with a header that names {', '.join(_REQUIRED_COLUMNS)}", number)
    return rows if header else None


def _annotated(source: Source, path: Path, document: Document, rows: list[Row]) -> Document:
    words = [(token.start, index, word) for token in document.tokens for index, word in enumerate(token.words)]
    forms = [word[FORM] for _, _, word in words]
    relations = [_relation(source, path, row, forms) for row in rows]
    cuts = {0, *(edge for relation in relations for part in (*relation.dependent, *relation.head) for edge in part)}
    boundaries = {words[cut][:2]: Boundary(*words[cut][:2]) for cut in cuts - {len(words)}}
    boundaries |= {boundary[:2]: boundary for boundary in document.boundaries}
    document = document.with_boundaries([boundaries[key] for key in sorted(boundaries)]).with_origin(
        read_from=source.name
    )

    # A boundary inside a multiword token moves to the token's start.
    edu_at = {start: edu for edu, (start, _) in enumerate(document.edu_offsets)}
    edu_of = {cut: edu_at[words[cut][0]] if cut < len(words) else len(edu_at) for cut in cuts}

    def in_edus(unit: Unit) -> Unit:
        return [(edu_of[start], edu_of[end]) for start, end in unit if edu_of[start] < edu_of[end]]

    relations = [r._replace(dependent=in_edus(r.dependent), head=in_edus(r.head)) for r in relations]
    if not rows and len(edu_at) > 1:
        return document.with_relations(fault=document.error("it has no rows"))
    kept_rows = [{column: cell for column, cell in cells.items() if column != "doc"} for _, cells in rows]
    document = document.with_relations(rels_rows=kept_rows)
    try:
        return with_relations(document, relations)
    except ValueError as error:
        return document.with_relations(fault=document.error(f"its relations give no tree: {error}"))


def _relation(source: Source, path: Path, row: Row, forms: list[str]) -> Relation:
    number, cells = row
    if not cells:
        raise source.error("the row does not have the header's number of tab-separated columns", number)
    if cells["dir"] not in ("1>2", "1<2"):
        raise source.error(f"dir must be 1>2 or 1<2, not {cells['dir']!r}", number)
    units = []
    for name in ("unit1", "unit2"):
        written = cells[f"{name}_toks"]
        ranges = [_RANGE.fullmatch(part.strip()) for part in written.split(",")]
        unit = [(int(found[1]) - 1, int(found[2] or found[1])) for found in ranges if found]
        if len(unit) < len(ranges) or not all(0 <= start < end <= len(forms) for start, end in unit):
            raise source.error(f"{written!r} is no range of the {len(forms)} words in {path.name}", number)
        spelled = GAP.join("".join(forms[start:end]) for start, end in unit)
        if "".join(cells.get(f"{name}_txt", spelled).split()) != "".join(spelled.split()):
            raise source.error(f"{name}_txt is not what words {written} are in {path.name}", number)
        units.append(unit)
    label = cells.get("orig_label") or cells["label"]
    dependent, head = units if cells["dir"] == "1>2" else reversed(units)
    multinuclear = dependent > head and is_multinuclear(label, cells["label"])
    return Relation(dependent, head, label, multinuclear, cells.get("rel_type") == "explicit")
