"""Writing DISRPT's `.rels`, in the columns of its 2024 and 2025 releases."""

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate

from rsttools.core import dependencies
from rsttools.core.document import FORM, Document
from rsttools.formats.trees.rels import GAP
from rsttools.formats.trees.rels_labels import disrpt_label, is_same_unit

_COLUMNS = (
    "doc unit1_toks unit2_toks unit1_txt unit2_txt u1_raw u2_raw s1_toks s2_toks unit1_sent unit2_sent "
    "dir rel_type orig_label label"
)
_HEADER = _COLUMNS.replace(" ", "\t") + "\n"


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
    links = dependencies.to_dependencies(document.require_tree())
    # The parts of a same-unit are one unit, and have no row between them.
    first_part: list[int] = []
    parts = defaultdict(list)
    for edu, link in enumerate(links):
        joins = link.head is not None and link.head < edu and is_same_unit(link.relation)
        first_part.append(first_part[link.head] if joins and link.head is not None else edu)
        parts[first_part[edu]].append(edu)
    words = _Words(document)
    rows = []
    for edu, link in enumerate(links):
        if link.head is not None and first_part[edu] == edu:
            first, second = (words.cells(parts.get(end, [end])) for end in sorted((edu, link.head)))
            units = [cell for pair in zip(first, second, strict=True) for cell in pair]
            direction = "1>2" if edu < link.head else "1<2"
            row = [document.id, *units, direction, "none", link.relation, disrpt_label(link.relation)]
            rows.append("\t".join(" ".join(cell.split()) for cell in row) + "\n")
    return "".join(rows)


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
