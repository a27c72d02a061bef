"""A document's tokens and links as index tensors."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor

from rsttools.core.document import Document, Offsets
from rsttools.core.signals import word_offsets
from rsttools.engines.subwords import Subwords
from rsttools.neural.heads.signals.links import Link, Links

ROLES = 6
_STEM_LENGTH = 5
_FARTHEST = 7
# The sizes of the categories that describe a token, and a token beside a link.
TOKEN_CATEGORIES = (_FARTHEST + 1, _FARTHEST + 1)
PAIR_CATEGORIES = (2**ROLES, 2 * (_FARTHEST + 1), 2**3)


def word_form(text: str) -> str:
    return text.lower().replace("’", "'")


def _numbered(items: Iterable[str]) -> list[int]:
    numbers: dict[str, int] = {}
    return [numbers.setdefault(item, len(numbers)) for item in items]


def _categories(columns: Sequence[Tensor], sizes: Sequence[int]) -> Tensor:
    """As rows of one embedding table."""
    return torch.stack([column + sum(sizes[:index]) for index, column in enumerate(columns)], 1)


def _words(document: Document, subwords: Subwords) -> tuple[list[Offsets], list[int]]:
    """The pieces, each with its first subword. `I'm` is two, as in a treebank, since a signal may be `I` alone."""
    multiword = {token[:2]: word_offsets(token, document.text) for token in document.tokens if len(token.words) > 1}
    words, firsts = [], []
    for piece, first, following in zip(subwords.pieces, subwords.starts, subwords.starts[1:], strict=False):
        own = list(dict.fromkeys(multiword[piece])) if piece in multiword else [piece]
        words += own
        firsts += [first, *[following - 1] * (len(own) - 1)]
    return words, firsts


class Tokens:
    def __init__(
        self,
        document: Document,
        subwords: Subwords,
        words: Mapping[str, int],
        features: Mapping[str, int],
        device: torch.device,
    ) -> None:
        """`words` and `features` give embedding rows. What they lack has row 0."""
        self.features, self.device = features, device
        pieces, firsts = _words(document, subwords)
        self.pieces, self.subwords = pieces, self.tensor(firsts)  # [tokens]
        self.links = Links(document.require_tree())
        self.forms = [word_form(document.text[start:end]) for start, end in pieces]
        self.words = self.tensor([words.get(form, 0) for form in self.forms])  # [tokens]
        self.same_form = self.tensor(_numbered(self.forms))
        self.same_stem = self.tensor(_numbered(form.removesuffix("s")[:_STEM_LENGTH] for form in self.forms))
        starts = [0, *(bisect_left(pieces, (start,)) for start, _ in document.edu_offsets[1:]), len(pieces)]
        self.edu_starts = self.tensor(starts)  # [EDUs + 1]
        self.edu_lengths = self.edu_starts.diff()
        self.edu = torch.repeat_interleave(self.edu_lengths, output_size=len(pieces))  # [tokens]
        self.edu_features = self.rows(self.links.describe_edus())  # [EDUs, features]
        from_start = torch.arange(len(pieces), device=device) - self.edu_starts[self.edu]
        to_end = self.edu_lengths[self.edu] - 1 - from_start
        self.places = _categories([from_start.clamp(max=_FARTHEST), to_end.clamp(max=_FARTHEST)], TOKEN_CATEGORIES)

    def tensor(self, values: Sequence[object]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.device)

    def rows(self, descriptions: Iterable[list[str]]) -> Tensor:
        row = self.features.get
        return self.tensor([[row(feature, 0) for feature in description] for description in descriptions])

    def covering(self, stretches: Iterable[Offsets]) -> list[int]:
        """The tokens that start inside any of these."""
        found = (range(bisect_left(self.pieces, (a,)), bisect_left(self.pieces, (b,))) for a, b in stretches)
        return sorted({token for tokens in found for token in tokens})


class Pairs:
    """Each link beside each token that may signal it, in one flat list: link by link, and then in text order."""

    def __init__(self, tokens: Tokens, links: Sequence[Link]) -> None:
        self.links = links
        self.features = tokens.rows(map(tokens.links.describe, links))  # [links, features]
        self.edus = tokens.tensor([tokens.links.edus(link) for link in links])  # [links, ROLES]
        ordered = self.edus.sort(1).values
        is_new = torch.cat([torch.ones_like(ordered[:, :1]), ordered.diff(dim=1)], 1) > 0
        link, edu = is_new.nonzero()[:, 0], ordered[is_new]  # [each link's different EDUs]
        roles = torch.where(self.edus[link] == edu[:, None], 2 ** torch.arange(ROLES, device=tokens.device), 0).sum(1)
        lengths = tokens.edu_lengths[edu]
        owner = torch.repeat_interleave(lengths)  # [pairs], as all below
        shift = tokens.edu_starts[edu] - (lengths.cumsum(0) - lengths)
        self.token = torch.arange(len(owner), device=tokens.device) + shift[owner]
        self.link, roles = link[owner], roles[owner]
        self.side = (roles >= 2 ** (ROLES // 2)).long()
        after_gap = self.token - tokens.edu_starts[self.edus[self.link, 4]]
        from_gap = torch.where(after_gap < 0, -1 - after_gap, after_gap).clamp(max=_FARTHEST)
        in_head = roles & (1 | 2 ** (ROLES // 2)) > 0
        anywhere = torch.ones_like(in_head)
        echoes = (
            self._recurs(tokens.same_form, in_head)
            + 2 * self._recurs(tokens.same_form, anywhere)
            + 4 * self._recurs(tokens.same_stem, anywhere)
        )
        self.categories = _categories([roles, 2 * from_gap + self.side, echoes], PAIR_CATEGORIES)
        self.starts: list[int] = [0, *torch.bincount(self.link, minlength=len(links)).cumsum(0).tolist()]
        """Each link's first pair, and then the number of pairs."""
        self.token_list: list[int] = self.token.tolist()

    def _recurs(self, numbers: Tensor, among: Tensor) -> Tensor:
        """Whether the link's other part has the same word."""
        keys, places = (self.link * len(numbers) + numbers[self.token]).unique(return_inverse=True)
        seen = numbers.new_zeros(len(keys), 2)
        seen[places[among], self.side[among]] = 1
        return seen[places, 1 - self.side]

    def find(self, link: int, token: int) -> int | None:
        end = self.starts[link + 1]
        pair = bisect_left(self.token_list, token, self.starts[link], end)
        return pair if pair < end and self.token_list[pair] == token else None
