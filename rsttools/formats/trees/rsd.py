"""GUM's `.rsd`: one EDU a row, as a dependency, with eRST's secondary edges and signals."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rsttools.core import dependencies
from rsttools.core.dependencies import NoTree
from rsttools.core.document import Document, SecondaryEdge, Signal
from rsttools.core.errors import DataError
from rsttools.core.signals import signals_by_dependency
from rsttools.core.tree import Dependency, Span, with_one_nuclear_role
from rsttools.formats.newdoc import split_at_starts
from rsttools.formats.source import Line, Source
from rsttools.formats.word_numbers import WordNumbers

ID, TEXT, HEIGHT, HEAD, RELATION, EDGES, SIGNALS = 0, 1, 2, 6, 7, 8, 9

_FIRST_ROW = re.compile("1\t")
_EDGE = re.compile(r"(?P<head>\d+):(?P<relation>[^:]+):(?P<source>\d+):(?P<target>\d+)(?::(?P<signals>.*))?")


def read(source: Source) -> Iterator[Document | DataError]:
    count = 0
    header_id = None
    for id, lines in split_at_starts(source, _FIRST_ROW):
        header_id = id or header_id
        if rows := [line for line in lines if line.text.strip() and not line.text.startswith("#")]:
            count += 1
            try:
                yield _document(source, header_id or source.numbered_id(count), rows)
            except DataError as error:
                yield error
            header_id = None


def _document(source: Source, id: str, lines: list[Line]) -> Document:
    rows = [[column.strip() for column in line.text.rstrip().split("\t")] for line in lines]
    # Some tools write eight columns throughout, so only a row that is shorter than the others is suspect.
    if len(rows) > 1 and 8 <= len(rows[-1]) < min(map(len, rows[:-1])):
        source.warn(f"the last row of document {id} is short, so the input may have been cut off", lines[-1].number)
    index_of: dict[str, int] = {}
    for row, line in zip(rows, lines, strict=True):
        if not 8 <= len(row) <= 10:
            hint = "; the input may have been cut off" if line is lines[-1] and len(lines) > 1 and len(row) < 8 else ""
            raise source.error(
                f"an .rsd row needs 10 tab-separated columns, and this has {len(row)}{hint}", line.number
            )
        if not row[TEXT] or not row[RELATION]:
            raise source.error("the EDU has no text or no relation", line.number)
        if row[ID] in index_of:
            raise source.error(f"two EDUs have the id {row[ID]}", line.number)
        index_of[row[ID]] = len(index_of)
        row += ["_"] * (10 - len(row))
    document = Document.from_edus(id, [row[TEXT] for row in rows])
    try:
        document.tree = dependencies.from_dependencies([_dependency(row, index_of) for row in rows])
    except NoTree as error:
        raise source.error(str(error), lines[error.edu].number) from error

    spans = {position: span for span, position in dependencies.spine_positions(document.tree).items()}
    tops = {head: spans[head, level] for head, level in sorted(spans)}
    words = WordNumbers(document)
    for edu, (row, line) in enumerate(zip(rows, lines, strict=True)):
        try:
            document.signals += _signals(row[SIGNALS], tops[edu], None, words)
            for text in _items(row[EDGES], r"\|(?=\d+:)"):
                if not (match := _EDGE.fullmatch(text)):
                    raise ValueError(text)
                ends = spans[edu, int(match["source"])], spans[index_of[match["head"]], int(match["target"])]
                document.secondary_edges.append(SecondaryEdge(*ends, match["relation"]))
                document.signals += _signals(match["signals"] or "_", *ends, words)
        except (ValueError, KeyError) as error:
            raise source.error(
                f"a secondary edge or signal is malformed or points at nothing: {error}", line.number
            ) from error
    return document


def _dependency(row: list[str], index_of: dict[str, int]) -> Dependency:
    if row[HEAD] == "0":
        return Dependency(None)
    height = int(row[HEIGHT]) if re.fullmatch(r"[0-9]{1,9}", row[HEIGHT]) else None
    relation = re.sub(r"(?<=.)_[rm]$", "", row[RELATION])
    return Dependency(index_of.get(row[HEAD], -1), relation, row[RELATION].endswith("_m"), height)


def _items(column: str, separator: str) -> list[str]:
    return [] if column in ("_", "") else re.split(separator, column)


def _signals(column: str, source: Span, target: Span | None, words: WordNumbers) -> Iterator[Signal]:
    return (words.read(text, source, target) for text in _items(column, r";(?=\w+-)"))


def write(document: Document) -> str:
    tree = with_one_nuclear_role(document.require_tree())
    dependencies.warn_of_lost_relations(document)
    positions = dependencies.spine_positions(tree)
    words = WordNumbers(document)
    owned = signals_by_dependency(document.signals, tree)
    signals = {owner: ";".join(words.write(signal, "rsd", ";|") for signal in own) for owner, own in owned.items()}
    edges = defaultdict(list)
    for source, target, relation, *_ in document.secondary_edges:
        if re.search(r"[:|]", relation):
            raise document.error(f"rsd cannot hold the secondary relation {relation!r}; use --to json")
        (edu, source_level), (head, target_level) = positions[source], positions[target]
        marks = signals.pop((source, target), "_")
        edges[edu].append(f"{head + 1}:{relation}:{source_level}:{target_level}:{marks}")

    lines = []
    for edu, (text, link) in enumerate(zip(words.edus(), dependencies.to_dependencies(tree), strict=True)):
        attachment = ("0", "ROOT")
        if link.head is not None:
            attachment = str(link.head + 1), link.relation + ("_m" if link.multinuclear else "_r")
        extras = "|".join(edges[edu]) or "_", signals.get(edu, "_")
        lines.append("\t".join([str(edu + 1), text, str(link.height), *"___", *attachment, *extras]) + "\n")
    return "".join(lines)
