"""The top-down parser of Shi, Liu and Chen, put together from the parts that its settings name."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.core.errors import ModelError
from rsttools.core.tree import Node, Span, Split, from_splits
from rsttools.decoding.beam_search import Expand, Option, depth_first_search, layerwise_beam_search
from rsttools.decoding.expected_tree import expected_tree
from rsttools.neural.heads.edu_encoder import EduEncoder, Edus, EncodedEdus
from rsttools.neural.heads.scorers import Biaffine, MlpSplitter, PointerSplitter, SplitMlp, SplitScorer
from rsttools.neural.heads.spans import Candidates, Splits
from rsttools.neural.network import Outputs
from rsttools.neural.settings import ParserSettings

# Lower floors cost time, and change no score on GUM dev.
_SPLIT_FLOOR, _SPAN_FLOOR = 0.01, 0.02
_SPLITS_A_BATCH = 4096


def joint_label(node: Node) -> str:
    return f"{node.nuclearity} {node.label}"


class Parser(nn.Module):
    def __init__(self, settings: ParserSettings, subword_size: int, labels: list[str], tag_count: int) -> None:
        super().__init__()
        if not settings.beam and settings.splitter != "mlp":
            raise ModelError('parser.beam = 0 needs parser.splitter = "mlp"')
        self.labels = labels
        self.depth_first = settings.splitter == "depth-first-pointer"
        self.edu_encoder = EduEncoder(settings, subword_size, tag_count)
        self.splitter = MlpSplitter(settings) if settings.splitter == "mlp" else PointerSplitter(settings)
        self.classifier = (
            SplitMlp(settings, len(labels), settings.label_dropout)
            if settings.classifier == "mlp"
            else Biaffine(settings, len(labels))
        )
        self.smoothing = settings.label_smoothing

    def loss_and_outputs(self, documents: list[Edus], trees: list[Node]) -> tuple[Tensor, Outputs]:
        """Equations 6 and 7, summed over binary trees of two or more EDUs."""
        encoded = self.edu_encoder(documents)
        device = documents[0].subwords.device
        golds = [self._decoding_order(tree) for tree in trees]
        candidates = [Candidates([node.span for node in nodes], device) for nodes in golds]
        losses, all_splits, all_labels = [], [], []
        for edus, nodes, spans, scores in zip(
            encoded, golds, candidates, self.splitter(encoded, candidates), strict=True
        ):
            after = torch.tensor([node.children[0].last for node in nodes], device=device)
            labels = torch.tensor([self.labels.index(joint_label(node)) for node in nodes], device=device)
            label_scores = self._labeller(edus)(Splits(spans.first, after, spans.last))
            all_splits.append(spans.log_softmax(scores))
            all_labels.append(label_scores)
            losses.append(-all_splits[-1][spans.offsets + after - spans.first].sum())
            possible = torch.ones_like(label_scores[0]) if edus.label_mask is None else edus.label_mask.exp()
            targets = torch.zeros_like(label_scores).scatter_(1, labels[:, None], 1)
            targets.lerp_(possible / possible.sum(), self.smoothing)
            losses.append(functional.cross_entropy(label_scores, targets, reduction="sum"))
        outputs = {"edus": [edus.vectors for edus in encoded], "splits": all_splits, "labels": all_labels}
        return torch.stack(losses).sum(), {name: torch.cat(parts) for name, parts in outputs.items()}

    def _labeller(self, edus: EncodedEdus) -> SplitScorer:
        classify, mask = self.classifier.bind(edus), edus.label_mask
        return classify if mask is None else lambda splits: classify(splits) + mask

    def _decoding_order(self, tree: Node) -> list[Node]:
        inner = [(node, depth) for node, depth in tree.walk_with_depth() if node.children]
        return [node for node, _ in (inner if self.depth_first else sorted(inner, key=lambda entry: entry[1]))]

    def parse(self, edus: Edus, beam: int) -> Node:
        count = len(edus.starts)
        (encoded,) = self.edu_encoder([edus])
        if not beam:
            return from_splits(count, self._expected_splits(encoded))
        expand = self.expander(encoded)
        if not self.depth_first:
            return from_splits(count, layerwise_beam_search(count, expand, encoded.document, beam))
        if beam > 1:
            raise ModelError("this model decodes depth-first, which has no layers to search; use --beam 1")
        return from_splits(count, depth_first_search(count, expand, encoded.document))

    def _expected_splits(self, edus: EncodedEdus) -> dict[Span, Split]:
        step, classify, device = self.splitter.bind(edus), self._labeller(edus), edus.vectors.device

        def split_odds(spans: list[Span]) -> list[list[tuple[int, float]]]:
            candidates = Candidates(spans, device)
            odds = candidates.log_softmax(step(edus.document, candidates)[1]).exp()
            likely = (odds > _SPLIT_FLOOR).index_fill_(0, candidates.best(odds, 1), True)
            options: list[list[tuple[int, float]]] = [[] for _ in spans]
            columns = (column[likely].tolist() for column in (candidates.owner, candidates.splits.after, odds))
            for owner, after, probability in zip(*columns, strict=True):
                options[owner].append((after, probability))
            return options

        def label_odds(splits: list[tuple[int, int, int]]) -> Tensor:
            parts = torch.tensor(splits, device=device).split(_SPLITS_A_BATCH)
            return torch.cat([classify(Splits(*part.T)).softmax(-1) for part in parts])

        choices = expected_tree(len(edus.vectors), split_odds, label_odds, _SPAN_FLOOR)
        return {span: self._split(*choice) for span, choice in choices.items()}

    def _split(self, after: int, label: int, probability: float) -> Split:
        nuclearity, _, relation = self.labels[label].partition(" ")
        return Split(after, nuclearity, relation, probability)

    def expander(self, edus: EncodedEdus) -> Expand:
        step, classify = self.splitter.bind(edus), self._labeller(edus)

        def expand(state: Any, spans: list[Span], width: int) -> tuple[Any, list[list[Option]]]:
            candidates = Candidates(spans, edus.vectors.device)
            state, scores = step(state, candidates)
            return state, self._options(candidates, candidates.log_softmax(scores), classify, width)

        if not isinstance(self.splitter, MlpSplitter):
            return expand
        known: dict[tuple[Span, int], list[Option]] = {}

        def expand_new_spans(state: Any, spans: list[Span], width: int) -> tuple[Any, list[list[Option]]]:
            """With no decoder state, a span scores the same in every hypothesis."""
            if new := [span for span in spans if (span, width) not in known]:
                known.update(zip(((span, width) for span in new), expand(state, new, width)[1], strict=True))
            return state, [known[span, width] for span in spans]

        return expand_new_spans

    def _options(self, candidates: Candidates, scores: Tensor, classify: SplitScorer, width: int) -> list[list[Option]]:
        """Each span's best splits: by split and label together, or for greedy search by split alone."""
        chosen = candidates.best(scores, width)
        label_scores, labels = classify(candidates.splits.select(chosen)).log_softmax(-1).max(-1)
        if width > 1:
            # A label only lowers a score, so a split below the worst of these totals cannot be among the best.
            floor = scores.new_zeros(len(candidates.first)).scatter_reduce(
                0, candidates.owner[chosen], scores[chosen] + label_scores, "amin"
            )
            chosen = (scores >= floor[candidates.owner]).nonzero()[:, 0]
            label_scores, labels = classify(candidates.splits.select(chosen)).log_softmax(-1).max(-1)
        options: list[list[Option]] = [[] for _ in range(len(candidates.first))]
        columns = candidates.owner[chosen], candidates.splits.after[chosen], scores[chosen] + label_scores, labels
        rows = zip(*(column.tolist() for column in (*columns, label_scores.exp())), strict=True)
        for owner, after, score, label, probability in sorted(rows, key=lambda row: -row[2]):
            if len(options[owner]) < width:
                options[owner].append(Option(score, self._split(after, label, probability)))
        return options
