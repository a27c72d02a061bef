"""Writing DISRPT's `.rels`, in the columns of its 2024 and 2025 releases."""

import re
from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate

from rsttools.core import dependencies
from rsttools.core.document import FORM, Document
from rsttools.core.tree import UNLABELLED
from rsttools.formats.trees.rels import GAP
from rsttools.formats.trees.rels_labels import disrpt_label, is_same_unit

_COLUMNS = [
    *("doc", "unit1_toks", "unit2_toks", "unit1_txt", "unit2_txt", "u1_raw", "u2_raw", "s1_toks", "s2_toks"),
    *("unit1_sent", "unit2_sent", "dir", "rel_type", "orig_label", "label"),
]
_HEADER = "\t".join(_COLUMNS) + "\n"


def write(document: Document) -> str:
    return _HEADER + _rows(document)


class RelsStream:
    """Writes many documents under one header."""

    def __init__(self) -> None:
        self.started = False

    def __call__(self, document: Document) -> str:
        content = _rows(document) if self.started else write(document)
        self.started = True
        return content


def _rows(document: Document) -> str:
    rows = document.relations.rels_rows or _new_rows(document)
    words = _Words(document) if any(not row.keys() >= set(_COLUMNS[1:]) for row in rows) else None
    return "".join(_line({"doc": document.id, **(words.completed(row) if words else row)}) for row in rows)


def _line(row: dict[str, str]) -> str:
    return "\t".join(re.sub(r"[\t\r\n]", " ", row.get(column, "_")) for column in _COLUMNS) + "\n"


def _new_rows(document: Document) -> list[dict[str, str]]:
    links = dependencies.dependencies_of(document)
    if document.tree:
        dependencies.warn_of_lost_relations(document)
    # The parts of a same-unit are one unit, and have no row between them.
    first_part: list[int] = []
    parts = defaultdict(list)
    for edu, link in enumerate(links):
        joins = link.head is not None and link.head < edu and is_same_unit(link.relation)
        first_part.append(first_part[link.head] if joins and link.head is not None else edu)
        parts[first_part[edu]].append(edu)
    words = _Words(document)
    arcs = [(edu, link.head, link.relation) for edu, link in enumerate(links) if first_part[edu] == edu]
    if document.secondary_edges:
        heads = dependencies.spine_positions(document.require_tree())
        arcs += [(first_part[heads[a][0]], heads[b][0], relation) for a, b, relation, *_ in document.secondary_edges]
    rows = []
    for edu, head, relation in arcs:
        if head is not None and relation != UNLABELLED:
            first, second = (words.cells(parts.get(end, [end])) for end in sorted((edu, head)))
            units = [" ".join(cell.split()) for pair in zip(first, second, strict=True) for cell in pair]
            cells = [*units, "1>2" if edu < head else "1<2", "none", relation, disrpt_label(relation)]
            rows.append(dict(zip(_COLUMNS[1:], cells, strict=True)))
    return rows


class _Words:
    """A document's syntactic words, counted through it as its CoNLL-U has them."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.edu_offsets = document.edu_offsets
        tokens = document.tokens
        self.forms = [word[FORM] for token in tokens for word in token.words]
        token_starts = [token.start for token in tokens]
        first_words = list(accumulate((len(token.words) for token in tokens), initial=0))
        word_in_token = {boundary.offset: boundary.word for boundary in reversed(document.boundaries)}
        self.edu_starts = [
            *(
                first_words[bisect_right(token_starts, start) - 1] + word_in_token[start]
                for start, _ in self.edu_offsets
            ),
            len(self.forms),
        ]
        lengths = (sum(len(token.words) for token in sentence.tokens) for sentence in document.sentences)
        self.sentence_starts = list(accumulate(lengths, initial=0)) if document.has_sentence_breaks else self.edu_starts

    def completed(self, row: dict[str, str]) -> dict[str, str]:
        """A row of an earlier release, with the columns that it lacks."""
        units = []
        for column in ("unit1_toks", "unit2_toks"):
            stretches = (stretch.split("-") for stretch in row.get(column, "1").split(","))
            ends = [
                [bisect_right(self.edu_starts[:-1], int(word) - 1) - 1 for word in stretch] for stretch in stretches
            ]
            units.append(self.cells([edu for end in ends for edu in range(max(0, end[0]), end[-1] + 1)] or [0]))
        cells = [" ".join(cell.split()) for pair in zip(*units, strict=True) for cell in pair]
        return (
            dict(zip(_COLUMNS[1:], cells, strict=False))
            | {"rel_type": "none", "orig_label": row.get("label", "_")}
            | row
        )

    def cells(self, edus: list[int]) -> tuple[str, str, str, str, str]:
        """A unit's word numbers, words and raw text, and its sentence's word numbers and words."""
        runs: list[list[int]] = []
        for edu in edus:
            if runs and runs[-1][1] == edu - 1:
                runs[-1][1] = edu
            else:
                runs.append([edu, edu])
        stretches = [(self.edu_starts[first], self.edu_starts[last + 1]) for first, last in runs]
        raw = (self.document.text[self.edu_offsets[first][0] : self.edu_offsets[last][1]] for first, last in runs)
        starts = self.sentence_starts
        sentence = (
            starts[bisect_right(starts, stretches[0][0]) - 1],
            starts[bisect_right(starts, stretches[-1][1] - 1)],
        )
        return (
            _numbers(stretches),
            self._spelled(stretches),
            f" {GAP} ".join(raw),
            _numbers([sentence]),
            self._spelled([sentence]),
        )

    def _spelled(self, stretches: list[tuple[int, int]]) -> str:
        return f" {GAP} ".join(" ".join(self.forms[start:end]) for start, end in stretches)


def _numbers(stretches: list[tuple[int, int]]) -> str:
    return ",".join(f"{start + 1}-{end}" if end > start + 1 else str(end) for start, end in stretches)
