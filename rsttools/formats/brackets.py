"""Trees as `nltk.Tree`, and back."""

from typing import TYPE_CHECKING

from rsttools.core.document import Document
from rsttools.core.errors import needing
from rsttools.formats.trees import brackets

if TYPE_CHECKING:
    from nltk import Tree


def to_nltk(document: Document) -> "Tree":
    with needing("nltk", "to_nltk"):
        from nltk import Tree

    return brackets.parse(brackets.write(document), Tree)


def from_nltk(tree: "Tree", id: str = "tree") -> Document:
    """The reverse of `to_nltk`. Raises ValueError for a tree of another kind."""
    return brackets.document_of(tree, id)
