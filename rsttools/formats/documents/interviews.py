"""Telling an interview that is set as a table from a table of data."""

from collections.abc import Sequence

from rsttools.core.paragraphs import SENTENCE_END

_LONGEST_NAME, _FEWEST_WORDS = 40, 5
_MOST_CELLS = 3
"""A time or a number may stand before the name."""


def are_turns(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a few names keep coming back, each with sentences beside it."""
    turns = [cells[-2:] for cells in rows if 1 < len(cells) <= _MOST_CELLS]
    names = [name for name, said in turns if len(name) < _LONGEST_NAME and _is_speech(said.strip())]
    return 2 * len(names) > len(rows) and len(names) >= 2 * max(2, len(set(names)))


def _is_speech(said: str) -> bool:
    """Linguists transcribe it with no capitals or stops."""
    return bool(SENTENCE_END.search(said)) or said[:1].islower() and len(said.split()) >= _FEWEST_WORDS
