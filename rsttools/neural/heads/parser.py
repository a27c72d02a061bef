"""The head that builds trees: the top-down parser of Shi, Liu and Chen, of the parts that its settings name."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.core.arrays import Array
from rsttools.core.document import XPOS
from rsttools.core.errors import ModelError
from rsttools.core.tree import Node, binarize
from rsttools.decoding.chart import joint_label
from rsttools.decoding.splits import Candidates, Splits
from rsttools.decoding.trees import decoding_order
from rsttools.engines.features import LabelChoice, classifier_outputs, paragraph_openings
from rsttools.model_files.settings import ParserSettings, Vocabularies
from rsttools.neural.baselines.word_features import require_features
from rsttools.neural.device import on_device
from rsttools.neural.heads.edu_encoder import EduEncoder, Edus, EncodedEdus
from rsttools.neural.heads.encoding import Encoding, Outputs
from rsttools.neural.heads.scorers import Biaffine, MlpSplitter, PointerSplitter, SplitMlp, SplitScorer
from rsttools.neural.heads.spans import log_softmax_by_span


def _has_known_split(node: Node) -> bool:
    return not (node.is_filler and any(child.is_filler for child in node.children))


class ParserHead(nn.Module):
    """Encodes the EDUs, splits each span in two from the top down, and labels each split."""

    def __init__(self, settings: ParserSettings, vocabularies: Vocabularies, size: int) -> None:
        super().__init__()
        if settings.decoder == "expected" and settings.splitter != "mlp":
            raise ModelError('only parser.splitter = "mlp" can find the expected tree; set parser.decoder = "beam"')
        self.settings, self.labels = settings, vocabularies["labels"]
        self.tags = {tag: index for index, tag in enumerate(vocabularies.get("tags", []), 1)}
        self.edu_encoder = EduEncoder(settings, size, len(self.tags) + 1)
        self.splitter = MlpSplitter(settings) if settings.splitter == "mlp" else PointerSplitter(settings)
        outputs = len(classifier_outputs(settings, vocabularies))
        is_mlp = settings.classifier == "mlp"
        self.classifier = SplitMlp(settings, outputs, settings.label_dropout) if is_mlp else Biaffine(settings, outputs)

    def edus(self, encoding: Encoding) -> Edus:
        document = encoding.document
        spans = encoding.subwords.edu_spans(document)
        opens = paragraph_openings(document) if self.settings.paragraphs else np.zeros(len(spans), np.int64)
        edus = Edus(encoding.vectors, spans, opens, [])
        if self.tags:
            require_features(document, ["ptb"])
            edus.tags = [(self.tags.get(a[XPOS], 0), self.tags.get(b[XPOS], 0)) for a, b in document.edu_end_words]
        if encoding.treebanks:
            treebank = encoding.treebanks.known.for_trees(document.language)
            edus.treebank_embedding = encoding.treebanks.embedding(treebank)
            edus.label_choice = encoding.treebanks.known.label_choices[treebank]
        return edus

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
        edus = self.edu_encoder(documents)
        nodes = [node for tree in trees for node in decoding_order(tree, self.settings.depth_first)]
        sizes = np.array([len(document.spans) for document in documents])
        owner = np.repeat(np.arange(len(documents)), sizes - 1)  # [nodes]
        ends = np.array([(node.first, node.children[0].last, node.last) for node in nodes]).T
        splits = Splits(*ends + (sizes.cumsum() - sizes)[owner])
        spans = Candidates(list(zip(splits.first, splits.last, strict=True)))
        split_scores = log_softmax_by_span(self.splitter(edus, spans), spans)  # [candidates]
        # A filler's split is known only where it has just the two parts.
        known = (spans.offsets + splits.after - splits.first)[list(map(_has_known_split, nodes))]
        choices = [document.label_choice for document in documents if document.label_choice]
        choice = LabelChoice(*(np.stack(part)[owner] for part in zip(*choices, strict=True))) if choices else None
        label_logits = self.labeller(edus, choice)(splits)  # [nodes, labels]
        gold_splits, targets = on_device(edus.vectors.device, [known, self._label_targets(nodes, choice)])
        loss = functional.cross_entropy(label_logits, targets, reduction="sum") - split_scores[gold_splits].sum()
        return loss, {"edus": edus.vectors, "splits": split_scores, "labels": label_logits}

    def _label_targets(self, nodes: list[Node], choice: LabelChoice | None) -> Array:  # [nodes, labels]
        """Smoothed over the labels of each node's treebank. A filler has no label to learn."""
        possible = np.exp(choice.mask) if choice else np.ones((len(nodes), len(self.labels)), np.float32)
        targets: Array = self.settings.label_smoothing * possible / possible.sum(1, keepdims=True)
        for target, node in zip(targets, nodes, strict=True):
            if node.is_filler:
                target.fill(0)
            else:
                target[self.labels.index(joint_label(node))] += 1 - self.settings.label_smoothing
        return targets

    def labeller(self, edus: EncodedEdus, choice: LabelChoice | None) -> SplitScorer:
        """`choice` is for all the splits, or has a row for each."""
        classify = self.classifier.bind(edus)
        if choice is None:
            return classify
        outputs, mask = on_device(edus.vectors.device, map(np.atleast_2d, choice))
        return lambda splits: classify(splits).take_along_dim(outputs, 1) + mask


class ParserScorer:
    """Answers a search about one document."""

    def __init__(self, parser: ParserHead, document: Edus) -> None:
        edus = parser.edu_encoder([document])
        self.initial_state = None if parser.settings.splitter == "mlp" else edus.documents[0]
        self._step, self._classify = parser.splitter.bind(edus), parser.labeller(edus, document.label_choice)

    @torch.no_grad()
    def split_logits(self, state: Any, candidates: Candidates) -> tuple[Any, Array]:
        state, logits = self._step(state, candidates)
        return state, logits.numpy(force=True)

    @torch.no_grad()
    def label_logits(self, splits: Splits) -> Array:
        return self._classify(splits).numpy(force=True)
