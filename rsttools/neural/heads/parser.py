"""The head that builds trees: the top-down parser of Shi, Liu and Chen, of the parts that its settings name."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from rsttools.core.analysis import Analysis, Request
from rsttools.core.document import XPOS, Document
from rsttools.core.errors import ModelError
from rsttools.core.tree import Node, binarize, from_splits, relation_nodes
from rsttools.decoding.beam_search import depth_first_search, layerwise_beam_search
from rsttools.decoding.expected_tree import expected_tree
from rsttools.neural.baselines.word_features import require_features
from rsttools.neural.heads.chart import Chart
from rsttools.neural.heads.edu_encoder import EduEncoder, Edus, EncodedEdus
from rsttools.neural.heads.head import Encoding, Head, Outputs
from rsttools.neural.heads.runners_up import runners_up
from rsttools.neural.heads.scorers import Biaffine, MlpSplitter, PointerSplitter, SplitMlp, SplitScorer
from rsttools.neural.heads.spans import Candidates, SplitMask, Splits
from rsttools.neural.heads.treebank_embeddings import joint_label
from rsttools.neural.settings import NetworkSettings, Vocabularies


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
        self.depth_first = own.splitter == "depth-first-pointer"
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
        paragraphs = set(document.paragraphs)
        edus = Edus(encoding.vectors, encoding.subwords.at(starts), [start in paragraphs for start in starts], [])
        if self.tags:
            require_features(document, ["ptb"])
            edus.tags = [(self.tags.get(a[XPOS], 0), self.tags.get(b[XPOS], 0)) for a, b in document.edu_end_words]
        if encoding.treebanks:
            treebank = encoding.treebanks.for_trees(str(document.language))
            edus.treebank_embedding = encoding.treebanks.embedding(treebank)
            edus.label_mask = encoding.treebanks.label_mask(treebank)
        return edus

    def learns_from(self, gold: Document) -> bool:
        return gold.tree is not None and any(relation_nodes(gold.tree))

    def loss_and_outputs(self, encodings: list[Encoding]) -> tuple[Tensor, Outputs]:
        documents = [self.edus(encoding) for encoding in encodings]
        trees = [binarize(encoding.document.require_tree()) for encoding in encodings]
        if not self.settings.paragraphs:
            return self.tree_loss(documents, trees)
        # Pasted text has lost its paragraph breaks, so each document is also learnt without them.
        unbroken = [replace(edus, opens_paragraph=[False] * len(edus.starts)) for edus in documents]
        loss, outputs = self.tree_loss(documents + unbroken, trees * 2)
        return loss / 2, outputs

    def tree_loss(self, documents: list[Edus], trees: list[Node]) -> tuple[Tensor, Outputs]:
        """Equations 6 and 7, summed over binary trees of two or more EDUs."""
        encoded = self.edu_encoder(documents)
        device = documents[0].subwords.device
        golds = [self._decoding_order(tree) for tree in trees]
        candidates = [Candidates([node.span for node in nodes], device) for nodes in golds]
        losses, all_splits, all_labels = [], [], []
        for edus, nodes, spans, split_logits in zip(
            encoded, golds, candidates, self.splitter(encoded, candidates), strict=True
        ):
            after = torch.tensor([node.children[0].last for node in nodes], device=device)  # [nodes]
            # A filler has no label to learn. Its split is known only where it has just the two parts.
            related = torch.tensor([not node.is_filler for node in nodes], device=device)
            known = torch.tensor([_has_known_split(node) for node in nodes], device=device)
            indexes = [0 if node.is_filler else self.labels.index(joint_label(node)) for node in nodes]
            labels = torch.tensor(indexes, device=device)
            label_logits = self._labeller(edus)(Splits(spans.first, after, spans.last))  # [nodes, labels]
            all_splits.append(spans.log_softmax(split_logits))  # [candidates]
            all_labels.append(label_logits)
            losses.append(-all_splits[-1][spans.offsets + after - spans.first][known].sum())
            possible = torch.ones_like(label_logits[0]) if edus.label_mask is None else edus.label_mask.exp()
            targets = torch.zeros_like(label_logits).scatter_(1, labels[:, None], 1)
            targets.lerp_(possible / possible.sum(), self.settings.label_smoothing)
            losses.append(functional.cross_entropy(label_logits[related], targets[related], reduction="sum"))
        outputs = {"edus": [edus.vectors for edus in encoded], "splits": all_splits, "labels": all_labels}
        return torch.stack(losses).sum(), {name: torch.cat(parts) for name, parts in outputs.items()}

    def _labeller(self, edus: EncodedEdus) -> SplitScorer:
        classify, mask = self.classifier.bind(edus), edus.label_mask
        return classify if mask is None else lambda splits: classify(splits) + mask

    def _decoding_order(self, tree: Node) -> list[Node]:
        inner = [(node, depth) for node, depth in tree.walk_with_depth() if node.children]
        return [node for node, _ in (inner if self.depth_first else sorted(inner, key=lambda entry: entry[1]))]

    def predict(self, encoding: Encoding, request: Request) -> Analysis:
        if len(encoding.document.edu_offsets) == 1:
            return Analysis(tree=from_splits(1, {}))
        chart = self.chart(self.edus(encoding), request)
        tree = self.search(chart, request)
        alternatives = runners_up(chart, self._decoding_order(tree)) if request.alternatives else []
        return Analysis(tree=tree, alternatives=alternatives)

    def chart(self, edus: Edus, request: Request) -> Chart:
        (encoded,) = self.edu_encoder([edus])
        mask = SplitMask(len(edus.starts), request.subtrees, encoded.vectors.device) if request.subtrees else None
        stateless = self.settings.splitter == "mlp"
        return Chart(encoded, self.splitter.bind(encoded), self._labeller(encoded), self.labels, mask, stateless)

    def search(self, chart: Chart, request: Request) -> Node:
        count, (decoder, beam) = chart.edu_count, request.search
        if decoder == "expected":
            if not chart.stateless:
                raise ModelError("this model's splitter keeps a state, so it has no expected tree; use --decoder beam")
            choices = expected_tree(count, chart.likely_splits, chart.label_probabilities)
            return from_splits(count, {span: chart.labelled(*choice) for span, choice in choices.items()})
        if not self.depth_first:
            return from_splits(count, layerwise_beam_search(count, chart.expand, chart.initial_state, beam))
        if beam > 1:
            raise ModelError("this model decodes depth-first, which has no layers to search; use --beam 1")
        return from_splits(count, depth_first_search(count, chart.expand, chart.initial_state))
