"""A table of a model's choices, the least sure first in each document, with tabs between its columns."""

from rsttools.core.document import Document, Doubt
from rsttools.query.doubts import edu_range
from rsttools.render.spreadsheet import safe_cell

COLUMNS = "document", "probability", "doubt", "edus", "choice", "runner_up", "left", "right"
_WORDS_A_SIDE = 16
# No word is this long, but for a run of data.
_CHARACTERS_A_SIDE = 400


class Table:
    """Writes the header once."""

    def __init__(self) -> None:
        self._header = "\t".join(COLUMNS) + "\n"

    def __call__(self, document: Document) -> str:
        if document.doubts is None:
            raise document.error("only the parser knows its doubts; use rst-parse --to doubts, or parse(doubts=True)")
        header, self._header = self._header, ""
        return header + "".join("\t".join(map(_cell, _row(document, doubt))) + "\n" for doubt in document.doubts)


def write(document: Document) -> str:
    return Table()(document)


def _row(document: Document, doubt: Doubt) -> list[str]:
    (left_start, left_end), (right_start, right_end) = doubt.left, doubt.right
    left = document.text[max(left_start, left_end - _CHARACTERS_A_SIDE) : left_end].split()
    right = document.text[right_start : min(right_end, right_start + _CHARACTERS_A_SIDE)].split()
    if len(left) > _WORDS_A_SIDE:
        left = ["…", *left[-_WORDS_A_SIDE:]]
    if len(right) > _WORDS_A_SIDE:
        right = [*right[:_WORDS_A_SIDE], "…"]
    return [
        document.id,
        f"{doubt.probability:.3f}",
        doubt.kind,
        edu_range(*doubt.edus),
        doubt.choice,
        doubt.runner_up,
        " ".join(left),
        " ".join(right),
    ]


def _cell(text: str) -> str:
    """Quoted as CSV is if it has a quote mark, or pandas and R would run it into the next rows."""
    cell = safe_cell(" ".join(text.split()))
    return '"' + cell.replace('"', '""') + '"' if '"' in cell else cell
