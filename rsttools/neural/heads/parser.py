"""The head that builds trees: the top-down parser of Shi, Liu and Chen, of the parts that its settings name."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rsttools.core.document import XPOS, Document
from rsttools.core.errors import ModelError
from rsttools.core.tree import Node, binarize, relation_nodes
from rsttools.decoding.chart import joint_label
from rsttools.decoding.splits import Candidates, Splits
from rsttools.decoding.trees import decoding_order
from rsttools.engines.features import paragraph_openings
from rsttools.model_files.settings import NetworkSettings, Vocabularies
from rsttools.neural.baselines.word_features import require_features
from rsttools.neural.heads.edu_encoder import EduEncoder, Edus, EncodedEdus
from rsttools.neural.heads.head import Encoding, Head, Outputs
from rsttools.neural.heads.scorers import Biaffine, MlpSplitter, PointerSplitter, SplitMlp, SplitScorer
from rsttools.neural.heads.spans import log_softmax_by_span


def _has_known_split(node: Node) -> bool:
    return not (node.is_filler and any(child.is_filler for child in node.children))


class ParserHead(Head):
    """Encodes the EDUs, splits each span in two from the top down, and labels each split."""

    def __init__(self, settings: NetworkSettings, vocabularies: Vocabularies, size: int) -> None:
        super().__init__(settings, vocabularies, size)
        self.settings = own = settings.parser
        if own.decoder == "expected" and own.splitter != "mlp":
            raise ModelError('parser.decoder = "expected" needs parser.splitter = "mlp"')
        self.labels = vocabularies["labels"]
        self.tags = {tag: index for index, tag in enumerate(vocabularies.get("tags", []), 1)}
        self.edu_encoder = EduEncoder(own, size, len(self.tags) + 1)
        self.splitter = MlpSplitter(own) if own.splitter == "mlp" else PointerSplitter(own)
        self.classifier = (
            SplitMlp(own, len(self.labels), own.label_dropout)
            if own.classifier == "mlp"
            else Biaffine(own, len(self.labels))
        )

    @staticmethod
    def collect_vocabularies(settings: NetworkSettings, documents: Sequence[Document]) -> Vocabularies:
        if settings.parser.boundary != "pos":
            return {}
        words = (word for document in documents for token in document.tokens for word in token.words)
        return {"tags": sorted({word[XPOS] for word in words})}

    def edus(self, encoding: Encoding) -> Edus:
        document = encoding.document
        starts = [start for start, _ in document.edu_offsets]
        opens = paragraph_openings(document) if self.settings.paragraphs else np.zeros(len(starts), np.int64)
        edus = Edus(encoding.vectors, encoding.subwords.at(starts), opens, [])
        if self.tags:
            require_features(document, ["ptb"])
            edus.tags = [(self.tags.get(a[XPOS], 0), self.tags.get(b[XPOS], 0)) for a, b in document.edu_end_words]
        if encoding.treebanks:
            treebank = encoding.treebanks.known.for_trees(document.language)
            edus.treebank_embedding = encoding.treebanks.embedding(treebank)
            edus.label_mask = edus.treebank_embedding.new_tensor(encoding.treebanks.known.label_masks[treebank])
        return edus

    def learns_from(self, gold: Document) -> bool:
        return gold.tree is not None and any(relation_nodes(gold.tree))

    def loss_and_outputs(self, encodings: list[Encoding]) -> tuple[Tensor, Outputs]:
        documents = [self.edus(encoding) for encoding in encodings]
        trees = [binarize(encoding.document.require_tree()) for encoding in encodings]
        if not self.settings.paragraphs:
            return self.tree_loss(documents, trees)
        # Pasted text has lost its paragraph breaks, so each document is also learnt without them.
        unbroken = [replace(edus, opens_paragraph=np.zeros_like(edus.opens_paragraph)) for edus in documents]
        loss, outputs = self.tree_loss(documents + unbroken, trees * 2)
        return loss / 2, outputs

    def tree_loss(self, documents: list[Edus], trees: list[Node]) -> tuple[Tensor, Outputs]:
        """Equations 6 and 7, summed over binary trees of two or more EDUs."""
        encoded = self.edu_encoder(documents)
        device = documents[0].subwords.device
        golds = [decoding_order(tree, self.settings.depth_first) for tree in trees]
        candidates = [Candidates([node.span for node in nodes]) for nodes in golds]
        losses, all_splits, all_labels = [], [], []
        for edus, nodes, spans, split_logits in zip(
            encoded, golds, candidates, self.splitter(encoded, candidates), strict=True
        ):
            after = np.array([node.children[0].last for node in nodes])  # [nodes]
            # A filler has no label to learn. Its split is known only where it has just the two parts.
            related = torch.tensor([at for at, node in enumerate(nodes) if not node.is_filler], device=device).long()
            gold_splits = (spans.offsets + after - spans.first)[list(map(_has_known_split, nodes))]
            indexes = [0 if node.is_filler else self.labels.index(joint_label(node)) for node in nodes]
            labels = torch.tensor(indexes, device=device)
            label_logits = self.labeller(edus)(Splits(spans.first, after, spans.last))  # [nodes, labels]
            all_splits.append(log_softmax_by_span(split_logits, spans))  # [candidates]
            all_labels.append(label_logits)
            losses.append(-all_splits[-1][torch.as_tensor(gold_splits, device=device)].sum())
            possible = torch.ones_like(label_logits[0]) if edus.label_mask is None else edus.label_mask.exp()
            targets = torch.zeros_like(label_logits).scatter_(1, labels[:, None], 1)
            targets.lerp_(possible / possible.sum(), self.settings.label_smoothing)
            losses.append(functional.cross_entropy(label_logits[related], targets[related], reduction="sum"))
        outputs = {"edus": [edus.vectors for edus in encoded], "splits": all_splits, "labels": all_labels}
        return torch.stack(losses).sum(), {name: torch.cat(parts) for name, parts in outputs.items()}

    def labeller(self, edus: EncodedEdus) -> SplitScorer:
        classify, mask = self.classifier.bind(edus), edus.label_mask
        return classify if mask is None else lambda splits: classify(splits) + mask
