"""One network for several treebanks: their labels, and a vector for each."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rsttools.core.document import Document
from rsttools.core.tree import binarize, relation_nodes
from rsttools.decoding.chart import joint_label
from rsttools.engines.features import Treebanks
from rsttools.model_files.settings import LANGUAGES, Vocabularies, labels_key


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
    """For each treebank, a vector that the heads add to every subword's."""

    def __init__(self, vocabularies: Vocabularies, size: int) -> None:
        super().__init__()
        self.known = Treebanks(vocabularies)
        self.embeddings = nn.Parameter(torch.zeros(len(self.known.languages), size))

    def embedding(self, language: str | None) -> Tensor:  # [size]
        return self.embeddings[self.known.row(language)]
