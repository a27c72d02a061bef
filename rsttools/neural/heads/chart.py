"""One document's probabilities of splits and labels, in the forms that the searches in `decoding` ask for."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from rsttools.core.tree import Span, Split
from rsttools.decoding.beam_search import Option
from rsttools.neural.heads.edu_encoder import EncodedEdus
from rsttools.neural.heads.scorers import SplitScorer, Step
from rsttools.neural.heads.spans import Candidates, SplitMask, Splits

# A lower floor costs time, and changes no score on GUM dev.
_SPLIT_FLOOR = 0.01
_SPLITS_A_BATCH = 4096
_CANDIDATES_A_BATCH = 2**17


class Chart:
    """Scores spans only when a search asks for them."""

    def __init__(
        self,
        edus: EncodedEdus,
        step: Step,
        classify: SplitScorer,
        labels: list[str],
        mask: SplitMask | None,
        stateless: bool,
    ) -> None:
        """`stateless` says that a span's splits don't depend on the spans that were split before it."""
        self.edu_count = len(edus.vectors)
        self.device = edus.vectors.device
        self.initial_state = edus.document
        self.labels = labels
        self.stateless = stateless
        self._step, self._classify, self._mask = step, classify, mask
        self._known: dict[tuple[Span, int], list[Option]] = {}

    def split_log_probabilities(self, state: Tensor, candidates: Candidates) -> tuple[Tensor, Tensor]:
        """The decoder's next state, and a figure for each candidate. One that the mask rules out has -inf."""
        state, logits = self._step(state, candidates)
        if self._mask:
            logits = logits.masked_fill(self._mask.crosses(candidates.splits), -torch.inf)
        return state, candidates.log_softmax(logits)

    def split_probabilities(self, candidates: Candidates) -> Tensor:  # [candidates]
        return self.split_log_probabilities(self.initial_state, candidates)[1].exp()

    def likely_splits(self, spans: list[Span]) -> list[list[tuple[int, float]]]:
        """For each span, the EDUs that it may well split after, with their probabilities."""
        options: list[list[tuple[int, float]]] = []
        for batch in _in_batches(spans):
            candidates = Candidates(batch, self.device)
            probabilities = self.split_probabilities(candidates)
            likely = (probabilities > _SPLIT_FLOOR).index_fill_(0, candidates.best(probabilities, 1), True)
            columns = (candidates.owner + len(options), candidates.splits.after, probabilities)
            options += ([] for _ in batch)
            for owner, after, probability in zip(*(column[likely].tolist() for column in columns), strict=True):
                options[owner].append((after, probability))
        return options

    def label_probabilities(self, splits: list[tuple[int, int, int]]) -> Tensor:  # [splits, labels]
        batches = torch.tensor(splits, device=self.device).split(_SPLITS_A_BATCH)
        return torch.cat([self._classify(Splits(*batch.T)).softmax(-1) for batch in batches])

    def labelled(self, after: int, label: int, probability: float) -> Split:
        nuclearity, _, relation = self.labels[label].partition(" ")
        return Split(after, nuclearity, relation, probability)

    def expand(self, state: Any, spans: list[Span], width: int) -> tuple[Any, list[list[Option]]]:
        if not self.stateless:
            return self._expand(state, spans, width)
        # With no state, a span scores the same in every hypothesis.
        for batch in _in_batches([span for span in spans if (span, width) not in self._known]):
            options = self._expand(state, batch, width)[1]
            self._known.update(zip(((span, width) for span in batch), options, strict=True))
        return state, [self._known[span, width] for span in spans]

    def _expand(self, state: Tensor, spans: list[Span], width: int) -> tuple[Tensor, list[list[Option]]]:
        """Each span's best splits: by split and label together, or for greedy search by split alone."""
        candidates = Candidates(spans, self.device)
        state, scores = self.split_log_probabilities(state, candidates)
        allowed = scores > -torch.inf
        chosen = candidates.best(scores, width)
        chosen = chosen[allowed[chosen]]
        label_scores, labels = self._classify(candidates.splits.select(chosen)).log_softmax(-1).max(-1)
        if width > 1:
            # A label only lowers a score, so a split below the worst of these totals cannot be among the best.
            floor = scores.new_zeros(len(spans)).scatter_reduce(
                0, candidates.owner[chosen], scores[chosen] + label_scores, "amin"
            )
            chosen = (scores >= floor[candidates.owner]).nonzero()[:, 0]
            label_scores, labels = self._classify(candidates.splits.select(chosen)).log_softmax(-1).max(-1)
        options: list[list[Option]] = [[] for _ in spans]
        columns = candidates.owner[chosen], candidates.splits.after[chosen], scores[chosen] + label_scores, labels
        rows = zip(*(column.tolist() for column in (*columns, label_scores.exp())), strict=True)
        for owner, after, score, label, probability in sorted(rows, key=lambda row: -row[2]):
            if len(options[owner]) < width:
                options[owner].append(Option(score, self.labelled(after, label, probability)))
        return state, options


def _in_batches(spans: list[Span]) -> Iterator[list[Span]]:
    """A level of a long document's chart can have millions of candidates."""
    start = size = 0
    for end, (first, last) in enumerate(spans, 1):
        size += last - first
        if size >= _CANDIDATES_A_BATCH or end == len(spans):
            yield spans[start:end]
            start, size = end, 0
