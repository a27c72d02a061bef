"""Tables with a row for each EDU, or for each relation that a search has found."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rsttools.core.dependencies import spine_positions, warn_of_lost_relations
from rsttools.core.document import Document, Signal
from rsttools.core.signals import CONNECTIVES, described, words_of
from rsttools.core.tree import with_one_nuclear_role
from rsttools.query.edu_places import EduPlaces
from rsttools.query.relations import edu_depths
from rsttools.render.spreadsheet import Rows, Table, tsv_line

if TYPE_CHECKING:
    from rsttools.query.match import Match

EDU_COLUMNS = (
    *("document", "edu", "start", "end", "text", "head", "relation", "depth", "role"),
    *("probability", "boundary_probability", "sentence", "paragraph", "words"),
    *("connective", "signals", "secondary_edges"),
)
MATCH_COLUMNS = (
    *("document", "first_edu", "last_edu", "start", "end", "label", "nuclearity", "level", "probability"),
    *("nucleus", "satellite", "second_nucleus", "connective", "signals", "label_probability"),
    *("nucleus_role", "satellite_role", "nucleus_head", "satellite_head"),
)


def edu_table_writer() -> Callable[[Document], str]:
    """For one stream or file, which has one header."""
    table = Table(EDU_COLUMNS)

    def write(document: Document) -> str:
        document.require_edus()
        if document.relations.fault:
            raise document.relations.fault
        return table(Rows(_edu_rows(document), document.meta))

    return write


def edu_table(document: Document) -> str:
    return edu_table_writer()(document)


def concordance(matches: Iterable["Match"], width: int, with_signals: bool) -> str:
    lines = []
    for match in matches:
        roles = zip(match.nuclearity, match.node.children, strict=True)
        sides = (f"{role}: {match.text_of(child, width)}" for role, child in roles)
        fields = [match.document.id, f"{match.node.first + 1}-{match.node.last + 1}", match.label, *sides]
        if with_signals:
            fields.append("; ".join(described(signal, match.document) for signal in match.signals))
        lines.append(tsv_line(fields))
    return "".join(lines)


def match_row(match: "Match", width: int) -> list[object]:
    """The cells of `MATCH_COLUMNS`. A second nucleus has its role and head where a satellite would."""
    nucleus, other = (match.text_of(side, width) for side in match.sides)
    place = [match.document.id, match.node.first + 1, match.node.last + 1, *match.offsets]
    relation = [match.label, match.nuclearity, match.level, _rounded(match.probability)]
    sides = [nucleus, None, other] if match.node.multinuclear else [nucleus, other, None]
    signals = _signal_cells(match.signals, match.document)
    return [*place, *relation, *sides, *signals, _rounded(match.label_probability), *match.roles, *match.heads]


def _rounded(probability: float | None) -> float | None:
    return None if probability is None else round(probability, 4)


def _edu_rows(document: Document) -> Iterator[list[object]]:
    layout = EduPlaces(document)
    boundaries = {boundary.offset: boundary.probability for boundary in reversed(document.boundaries)}
    attachments = _attachments(document) if document.tree else [[None] * 5] * len(layout.offsets)
    marks = _signals_and_edges(document)
    for edu, (start, end) in enumerate(layout.offsets):
        place = [layout.sentences[edu] + 1, layout.paragraphs[edu] + 1, layout.words[edu]]
        boundary = _rounded(boundaries[start])
        yield [document.id, edu + 1, start, end, layout.texts[edu], *attachments[edu], boundary, *place, *marks[edu]]


def _signal_cells(signals: Sequence[Signal], document: Document) -> list[str | None]:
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
        _, signals = _signal_cells(owned[edge[:2]], document)
        text = f"{edge.relation} → {positions[edge.target][0] + 1}"
        edges[positions[edge.source][0]].append(f"{text} ({signals})" if signals else text)
    for edu in range(len(document.boundaries)):
        cells[edu] = [*_signal_cells(owned[edu], document), "; ".join(edges[edu]) or None]
    return cells


def _attachments(document: Document) -> Sequence[Sequence[object]]:
    """Each EDU's head, relation, depth, role and probability. Heads are those of `.rsd`."""
    warn_of_lost_relations(document)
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
                rows[edu] = head + 1, child.relation, depths[edu], role, _rounded(node.probability)
    return rows
