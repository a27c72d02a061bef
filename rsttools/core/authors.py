"""Whose work it is. Each boundary, relation, signal and secondary edge has an `author`, which all else asks."""

from typing import NamedTuple


class Author(NamedTuple):
    """A model, or a person. What a person has changed or accepted is theirs, and has no probabilities."""

    is_model: bool = False
    checked_by: str | None = None
    comment: str | None = None
    is_disputed: bool = False
    """Whether two annotators differ about it, and nobody has settled that yet."""

    @property
    def is_settled(self) -> bool:
        return not self.is_model and not self.is_disputed


MODEL = Author(is_model=True)
PERSON = Author()
"""Also stands for work whose author we don't know."""
