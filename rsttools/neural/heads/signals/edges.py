"""The label and the two ends of a secondary edge across a relation of the tree.

Treebanks have few such edges. So a first guess at the label comes from the text alone, and is learnt from the many
relations of the trees. An edge is likely where that guess is not what the tree says.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.model_files.settings import SignalSettings
from rsttools.neural.heads.signals.inputs import ROLES, Tokens
from rsttools.neural.heads.signals.layers import Dropout, TokenVectors, edu_summaries
from rsttools.neural.heads.signals.links import END_CHOICES, Link

_EDU_SIZE = 48
NO_CONNECTIVE = -1
# The tree's own label is seldom an edge's too.
_OWN_LABEL_PENALTY = 4.0


class Question(NamedTuple):
    gap: int
    """Of the tree's link that the edge would cross."""
    connective: int = NO_CONNECTIVE
    """Its first token."""


class EdgeScores(NamedTuple):
    guesses: Tensor  # [questions, labels + 1]; the last is for any other label
    labels: Tensor  # [questions, labels + 1]; the last is for no edge
    ends: Tensor  # [questions, 2, END_CHOICES]


class EdgeScorer(nn.Module):
    def __init__(self, settings: SignalSettings, labels: Sequence[str]) -> None:
        super().__init__()
        size = settings.hidden_size
        self.label_numbers = {label: number for number, label in enumerate(labels)}
        self.dropout = Dropout(settings.dropout)
        self.to_edu = nn.Linear(2 * size, _EDU_SIZE)
        self.from_edus = nn.Linear(ROLES * _EDU_SIZE, size)
        self.from_connective = nn.Linear(size + 1, size)
        self.guess = nn.Linear(size, len(labels) + 1)
        self.layer = nn.Linear(2 * size, size)
        self.output = nn.Linear(size, 2 * END_CHOICES + len(labels) + 1)
        self.connective_bias = nn.Parameter(torch.zeros(2, len(labels) + 1))

    def number(self, link: Link | None) -> int:
        return self.label_numbers.get(link.edge_label if link else "", len(self.label_numbers))

    def forward(
        self, tokens: Tokens, vectors: TokenVectors, links: Tensor, questions: Sequence[Question]
    ) -> EdgeScores:
        """`links` has a vector for each gap."""
        gaps, words = tokens.tensor(questions).unbind(1)  # [questions]
        crossed = [tokens.links.at_gaps[gap] for gap, _ in questions]
        edus = tokens.tensor([tokens.links.edus(link) for link in crossed])  # [questions, ROLES]
        text = self.dropout(functional.gelu(vectors.text))
        parts = self.to_edu(edu_summaries(text, tokens))[edus].flatten(1)
        is_right = (tokens.edu[words] > gaps)[:, None]
        has_connective = words != NO_CONNECTIVE
        connectives = self.from_connective(torch.cat([text[words], torch.where(is_right, 2.0, -2.0)], 1))
        connectives = connectives.masked_fill(~has_connective[:, None], 0)
        read = self.dropout(functional.gelu(self.from_edus(self.dropout(parts)) + connectives))
        guesses = self.guess(read)

        hidden = self.dropout(functional.gelu(self.layer(torch.cat([links[gaps], read], 1)) + connectives))
        ends, labels = self.output(hidden).split([2 * END_CHOICES, guesses.shape[1]], 1)
        is_own = functional.one_hot(tokens.tensor(list(map(self.number, crossed))), guesses.shape[1])
        prior = guesses.detach().log_softmax(1) - _OWN_LABEL_PENALTY * is_own
        labels = labels + functional.pad(prior[:, :-1], (0, 1)) + self.connective_bias[has_connective.long()]
        return EdgeScores(guesses, labels, ends.unflatten(1, (2, END_CHOICES)))
