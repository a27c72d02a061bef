"""One network for several treebanks, each with its own idea of an EDU and its own labels.

A document's language code names the treebank whose conventions apply to it.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rsttools.core.document import Document
from rsttools.core.tree import Node, binarize, relation_nodes
from rsttools.neural.settings import LANGUAGES, Vocabularies, labels_key

_RULED_OUT = -1e4


def joint_label(node: Node) -> str:
    """Nuclearity and relation, which the parser predicts as one class."""
    return f"{node.nuclearity} {node.label}"


def collect_labels(documents: Sequence[Document]) -> Vocabularies:
    """The labels of all the trees; and if there are several languages, their names and each one's labels."""
    found: dict[str, set[str]] = {}
    for document in documents:
        nodes = relation_nodes(binarize(document.tree)) if document.tree else []
        found.setdefault(str(document.language), set()).update(joint_label(node) for node in nodes)
    vocabularies = {"labels": sorted(set().union(*found.values()))}
    if len(found) > 1:
        vocabularies[LANGUAGES] = list(found)
        vocabularies |= {labels_key(language): sorted(labels) for language, labels in found.items() if labels}
    return vocabularies


class TreebankEmbeddings(nn.Module):
    """For each treebank, a vector that the heads add to every subword's, and a mask of the others' labels."""

    def __init__(self, vocabularies: Vocabularies, size: int) -> None:
        super().__init__()
        self.languages = vocabularies[LANGUAGES]
        self.embeddings = nn.Parameter(torch.zeros(len(self.languages), size))
        self.masks = {
            language: [0.0 if label in own else _RULED_OUT for label in vocabularies["labels"]]
            for language in self.languages
            if (own := vocabularies.get(labels_key(language)))
        }

    def embedding(self, language: str) -> Tensor:  # [size]
        """A language that was not trained on borrows the first treebank's."""
        return self.embeddings[self.languages.index(language) if language in self.languages else 0]

    def for_trees(self, language: str) -> str:
        """A language that was trained with no trees borrows the conventions of the first that had them."""
        return language if language in self.masks else next(iter(self.masks))

    def label_mask(self, language: str) -> Tensor:  # [labels]
        return self.embeddings.new_tensor(self.masks[language])
