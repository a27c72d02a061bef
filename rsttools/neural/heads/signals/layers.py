"""The signal head's layers: vectors for tokens, for links, and for each token beside each link."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.model_files.settings import SignalSettings, Vocabularies
from rsttools.neural.heads.encoding import Encoding
from rsttools.neural.heads.signals.inputs import PAIR_CATEGORIES, ROLES, TOKEN_CATEGORIES, Pairs, Tokens

OUTSIDE, BEGINS, CONTINUES = range(3)
"""A token's place in a connective."""
MOST_OF_A_KIND = 3
_TOKENS_A_BATCH = 8192
_WORD_SIZE = 64
_EDU_SIZE = 64
# Nearly every answer is no, and a network that starts from even odds spends its first epoch learning that.
_PRIOR_LOGIT = -4.0


class TokenVectors(NamedTuple):
    tokens: Tensor  # [tokens, size]
    for_pairs: Tensor  # [tokens, pair size]
    edus: Tensor  # [EDUs, _EDU_SIZE]
    text: Tensor  # [tokens, size], which know nothing of the tree's labels


class LinkScores(NamedTuple):
    vectors: Tensor  # [links, size]
    counts: Tensor  # [links, kinds, MOST_OF_A_KIND]: that it has at least one signal of a kind, at least two…
    words: Tensor  # [pairs, kinds]: that the token is in such a signal
    attachments: Tensor  # [pairs, 2]: that a connective here marks the link, or a secondary edge across it


def _table(rows: int, size: int) -> nn.EmbeddingBag:
    table = nn.EmbeddingBag(rows, size, mode="sum")
    nn.init.normal_(table.weight, std=0.2)
    return table


class Dropout(nn.Dropout):
    """On a CPU this is several times as fast as torch's own."""

    def forward(self, input: Tensor) -> Tensor:
        return input * torch.rand_like(input).ge_(self.p).div_(1 - self.p) if self.training else input


def edu_summaries(vectors: Tensor, tokens: Tokens) -> Tensor:  # [EDUs, 2 * size]
    """The mean of each EDU's tokens, and its first."""
    sums = vectors.new_zeros(len(tokens.edu_lengths), vectors.shape[1]).index_add(0, tokens.edu, vectors)
    firsts = vectors[tokens.edu_starts[:-1].clamp(max=len(vectors) - 1)]
    return torch.cat([sums / tokens.edu_lengths.clamp(min=1)[:, None], firsts], 1)


class SignalLayers(nn.Module):
    def __init__(self, settings: SignalSettings, vocabularies: Vocabularies, encoder_size: int) -> None:
        super().__init__()
        self.settings = settings
        size, pair_size, self.kinds = settings.hidden_size, settings.pair_size, len(vocabularies["types"])
        self.dropout = Dropout(settings.dropout)
        self.features = _table(1 + len(vocabularies["features"]), size)
        self.words = _table(1 + len(vocabularies["words"]), _WORD_SIZE)
        self.places = _table(sum(TOKEN_CATEGORIES), size)
        self.from_encoder = nn.Linear(encoder_size, size)
        self.from_word = nn.Linear(_WORD_SIZE, size, bias=False)
        self.neighbours = nn.Linear(3 * size, size)
        self.token_norm = nn.LayerNorm(size)
        self.tagger = nn.Linear(size, 3)

        self.to_edu = nn.Linear(2 * size, _EDU_SIZE)
        self.from_edus = nn.Linear(ROLES * _EDU_SIZE, size)
        self.categories = _table(sum(PAIR_CATEGORIES), pair_size)
        self.token_to_pair = nn.Linear(size, pair_size)
        self.link_to_pair = nn.Linear(size, 2 * pair_size)
        self.pair_layer = nn.Linear(pair_size, pair_size)
        self.pair_output = nn.Linear(pair_size, self.kinds + 2)
        self.link_layer = nn.Linear(size + 2 * pair_size, size)
        self.count_output = nn.Linear(size + self.kinds, self.kinds * MOST_OF_A_KIND)
        nn.init.constant_(self.pair_output.bias, _PRIOR_LOGIT)
        nn.init.constant_(self.count_output.bias, _PRIOR_LOGIT)

    def _partly_hidden(self, rows: Tensor) -> Tensor:
        """Training hides some words and labels, so that unknown ones do no harm later."""
        if not self.training:
            return rows
        return rows.masked_fill(torch.rand(rows.shape, device=rows.device) < self.settings.unknown_rate, 0)

    def read(self, encoding: Encoding, tokens: Tokens) -> TokenVectors:
        parts = []
        for subwords in tokens.subwords.split(_TOKENS_A_BATCH):
            first = encoding.vectors[subwords].float()  # [tokens, encoder size]
            parts.append(self.from_encoder(self.dropout(functional.layer_norm(first, first.shape[1:]))))
        own = torch.cat(parts) + self.from_word(self.words(self._partly_hidden(tokens.words[:, None])))
        in_tree = self.features(self._partly_hidden(tokens.edu_features)).index_select(0, tokens.edu)
        text, own = own, own + self.places(tokens.places) + in_tree
        padded = functional.pad(self.dropout(functional.gelu(own)), (0, 0, 1, 1))
        around = self.neighbours(torch.cat([padded[:-2], padded[1:-1], padded[2:]], 1))
        vectors = self.dropout(self.token_norm(own + functional.gelu(around)))
        return TokenVectors(vectors, self.token_to_pair(vectors), self.to_edu(edu_summaries(vectors, tokens)), text)

    def score_links(self, vectors: TokenVectors, pairs: Pairs) -> LinkScores:
        described = self.features(self._partly_hidden(pairs.features))
        links = functional.gelu(described + self.from_edus(self.dropout(vectors.edus[pairs.edus].flatten(1))))
        part = 2 * pairs.link + pairs.side  # [pairs]
        hidden = vectors.for_pairs.index_select(0, pairs.token) + self.categories(pairs.categories)
        hidden = functional.relu(hidden + self.link_to_pair(links).view(2 * len(links), -1).index_select(0, part))
        hidden = functional.relu(self.pair_layer(hidden)) + hidden  # [pairs, pair size]
        logits = self.pair_output(hidden)
        words, attachments = logits.split([self.kinds, 2], 1)
        by_part = _maxima(hidden, part, 2 * len(links)).view(len(links), -1)
        links = self.dropout(functional.gelu(self.link_layer(self.dropout(torch.cat([links, by_part], 1))) + described))
        likeliest_words = _maxima(words, pairs.link, len(links)).sigmoid()  # [links, kinds]
        counts = self.count_output(torch.cat([links, likeliest_words], 1))
        return LinkScores(links, counts.view(len(links), self.kinds, MOST_OF_A_KIND), words, attachments)


def _maxima(rows: Tensor, groups: Tensor, count: int) -> Tensor:  # [count, size]
    """Of each group of rows."""
    index = groups[:, None].expand_as(rows)
    return rows.new_zeros(count, rows.shape[1]).scatter_reduce(0, index, rows, "amax", include_self=False)
