"""`--to csv`: a row for each EDU, with its place in the tree as a dependency."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rsttools.core.dependencies import spine_positions
from rsttools.core.document import Document, Signal
from rsttools.core.signals import CONNECTIVES, described, words_of
from rsttools.core.tree import with_one_nuclear_role
from rsttools.query.edu_places import EduPlaces
from rsttools.query.relations import edu_depths
from rsttools.render.spreadsheet import csv_text, distinct_names

COLUMNS = (
    *("document", "edu", "start", "end", "text", "head", "relation", "depth", "role"),
    *("probability", "boundary_probability", "sentence", "paragraph", "words"),
    *("connective", "signals", "secondary_edges"),
)
OTHER_META = "other_meta"


class Table:
    """CSV for a stream of documents: its own columns, and one for each metadata key of the first document.

    A stream cannot go back to add a column, so keys that only later documents have go into a last one, as JSON.
    """

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = columns
        self.keys: dict[str, None] | None = None

    def lines(self, rows: Iterable[Sequence[object]], meta: Mapping[str, Any]) -> Iterator[str]:
        """One document's rows, after the header if it is the first."""
        if self.keys is None:
            self.keys = dict.fromkeys(meta)
            yield csv_text([[*self.columns, *distinct_names(meta, [*self.columns, OTHER_META]), OTHER_META]])
        others = {key: value for key, value in meta.items() if key not in self.keys}
        meta_cells = csv_text([["", *(meta.get(key) for key in self.keys), others or None]])
        for row in rows:
            yield csv_text([row]).removesuffix("\n") + meta_cells


class EduTable:
    def __init__(self) -> None:
        self.table = Table(COLUMNS)

    def __call__(self, document: Document) -> str:
        document.require_edus()
        if document.relations.fault:
            raise document.relations.fault
        return "".join(self.table.lines(_rows(document), document.meta))


def write(document: Document) -> str:
    return EduTable()(document)


def rounded(probability: float | None) -> float | None:
    return None if probability is None else round(probability, 4)


def _rows(document: Document) -> Iterator[list[object]]:
    layout = EduPlaces(document)
    boundaries = {boundary.offset: boundary.probability for boundary in reversed(document.boundaries)}
    attachments = _attachments(document) if document.tree else [[None] * 5] * len(layout.offsets)
    marks = _signals_and_edges(document)
    for edu, (start, end) in enumerate(layout.offsets):
        place = [layout.sentences[edu] + 1, layout.paragraphs[edu] + 1, layout.words[edu]]
        boundary = rounded(boundaries[start])
        yield [document.id, edu + 1, start, end, layout.texts[edu], *attachments[edu], boundary, *place, *marks[edu]]


def signal_cells(signals: Sequence[Signal], document: Document) -> list[str | None]:
    """A relation's connectives, and all its signals."""
    connectives = (words_of(signal, document) for signal in signals if signal.type in CONNECTIVES)
    return ["; ".join(items) or None for items in (connectives, (described(signal, document) for signal in signals))]


def _signals_and_edges(document: Document) -> dict[int, list[str | None]]:
    """For each EDU, the signals of its `relation`, and the secondary edges that start at a node that it heads."""
    cells: dict[int, list[str | None]] = defaultdict(lambda: [None] * 3)
    if not document.signals and not document.secondary_edges:
        return cells
    positions = spine_positions(with_one_nuclear_role(document.require_tree()))
    owned: dict[object, list[Signal]] = defaultdict(list)
    for signal in document.signals:
        owned[signal[:2] if signal.target else positions[signal.source][0]].append(signal)
    edges = defaultdict(list)
    for edge in document.secondary_edges:
        _, signals = signal_cells(owned[edge[:2]], document)
        text = f"{edge.relation} → {positions[edge.target][0] + 1}"
        edges[positions[edge.source][0]].append(f"{text} ({signals})" if signals else text)
    for edu in range(len(document.boundaries)):
        cells[edu] = [*signal_cells(owned[edu], document), "; ".join(edges[edu]) or None]
    return cells


def _attachments(document: Document) -> Sequence[Sequence[object]]:
    """Each EDU's head, relation, depth, role and probability. Heads are those of `.rsd`."""
    tree = with_one_nuclear_role(document.require_tree())
    positions, depths = spine_positions(tree), edu_depths(tree)
    rows: list[Sequence[object]] = [(0, "ROOT", 0, "root", None)] * len(depths)
    for node in tree.walk():
        head = positions[node.span][0]
        for child in node.children:
            if node.is_filler:
                continue  # Each part of a forest has a root of its own.
            if (edu := positions[child.span][0]) != head:
                role = "nucleus" if child.nuclear else "satellite"
                rows[edu] = head + 1, child.relation, depths[edu], role, rounded(node.probability)
    return rows
