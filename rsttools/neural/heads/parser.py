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
from rsttools.engines.features import classifier_outputs, paragraph_openings
from rsttools.model_files.settings import ParserSettings, Vocabularies
from rsttools.neural.baselines.word_features import require_features
from rsttools.neural.heads.edu_encoder import EduEncoder, Edus, EncodedEdus
from rsttools.neural.heads.encoding import Encoding, Outputs
from rsttools.neural.heads.scorers import Biaffine, MlpSplitter, PointerSplitter, SplitMlp, SplitScorer
from rsttools.neural.heads.spans import log_softmax_by_span, on_device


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
        edus = Edus(encoding.vectors, torch.as_tensor(spans, device=encoding.vectors.device), opens, [])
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
            possible = label_logits.new_tensor(
                np.exp(edus.label_choice.mask) if edus.label_choice else [1] * len(self.labels)
            )
            targets = torch.zeros_like(label_logits).scatter_(1, labels[:, None], 1)
            targets.lerp_(possible / possible.sum(), self.settings.label_smoothing)
            losses.append(functional.cross_entropy(label_logits[related], targets[related], reduction="sum"))
        outputs = {"edus": [edus.vectors for edus in encoded], "splits": all_splits, "labels": all_labels}
        return torch.stack(losses).sum(), {name: torch.cat(parts) for name, parts in outputs.items()}

    def labeller(self, edus: EncodedEdus) -> SplitScorer:
        classify = self.classifier.bind(edus)
        if edus.label_choice is None:
            return classify
        outputs, mask = on_device(edus.vectors.device, edus.label_choice)
        return lambda splits: classify(splits)[:, outputs] + mask


class ParserScorer:
    """Answers a search about one document."""

    def __init__(self, parser: ParserHead, document: Edus) -> None:
        (edus,) = parser.edu_encoder([document])
        self.initial_state = None if parser.settings.splitter == "mlp" else edus.document
        self._step, self._classify = parser.splitter.bind(edus), parser.labeller(edus)

    @torch.no_grad()
    def split_logits(self, state: Any, candidates: Candidates) -> tuple[Any, Array]:
        state, logits = self._step(state, candidates)
        return state, logits.numpy(force=True)

    @torch.no_grad()
    def label_logits(self, splits: Splits) -> Array:
        return self._classify(splits).numpy(force=True)
