"""Whose work it is. Each boundary, relation, signal and secondary edge has an `author`, which all else asks."""

from typing import NamedTuple


class Author(NamedTuple):
    """A model, or a person. What a person has changed or accepted is theirs, and has no probabilities."""

    is_model: bool = False
    checked_by: str | None = None
    comment: str | None = None


MODEL = Author(is_model=True)
PERSON = Author()
"""Also stands for work whose author we don't know."""
