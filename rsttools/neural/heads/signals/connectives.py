"""Finding connectives, and the link that each one marks."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations
from math import exp
from typing import NamedTuple

import torch
from torch import Tensor

from rsttools.neural.heads.signals.inputs import Pairs, Tokens
from rsttools.neural.heads.signals.inventory import GAP
from rsttools.neural.heads.signals.layers import BEGINS, CONTINUES, OUTSIDE


class Connective(NamedTuple):
    words: list[int]
    gap: int
    """Of the tree's link that it marks, or that its secondary edge crosses."""
    is_orphan: bool
    probability: float


class Connectives:
    def __init__(self, tokens: Tokens, tag_logits: Tensor) -> None:
        self.tokens = tokens
        probabilities = tag_logits.softmax(1)  # [tokens, 3]
        self.is_inside = probabilities[:, OUTSIDE] < 0.5
        self.found: list[tuple[list[int], float]] = []
        inside = self.is_inside.nonzero()[:, 0]
        for word, tags in zip(inside.tolist(), probabilities[inside].tolist(), strict=True):
            if self.found and self.found[-1][0][-1] == word - 1 and tags[CONTINUES] > tags[BEGINS]:
                self.found[-1][0].append(word)
            else:
                self.found.append(([word], 1 - tags[OUTSIDE]))
        self.choices: dict[int, list[tuple[float, int, bool]]] = defaultdict(list)

    def consider(self, pairs: Pairs, logits: Tensor) -> None:
        """Take in some of the tree's links, with the attachment logits of their pairs."""
        near = self.is_inside[pairs.token]
        places = torch.stack([pairs.token[near], pairs.link[near]], 1).tolist()
        for (word, link), (marker, orphan) in zip(places, logits[near].tolist(), strict=True):
            gap = pairs.links[link].left.last
            self.choices[word] += [(marker, gap, False), (orphan, gap, True)]

    def attached(self, discontinuous: Collection[str], with_orphans: bool) -> Iterator[Connective]:
        """`discontinuous` has the forms, such as `if … then`, whose parts are joined if they mark the same link."""
        by_link = defaultdict(list)
        for words, probability in self.found:
            # An EDU with no word of its own has no pairs.
            if choices := [choice for choice in self.choices[words[0]] if with_orphans or not choice[2]]:
                best, gap, is_orphan = max(choices)
                share = 1 / sum(exp(logit - best) for logit, *_ in choices)
                by_link[gap, is_orphan].append(Connective(words, gap, is_orphan, probability * share))
        for group in by_link.values():
            yield from self._joined(group, discontinuous)

    def _joined(self, group: list[Connective], discontinuous: Collection[str]) -> list[Connective]:
        for size in (3, 2):
            for parts in combinations(group[:6], size):
                words = [word for part in parts for word in part.words]
                if self._text(words) in discontinuous:
                    whole = parts[0]._replace(words=words, probability=min(part.probability for part in parts))
                    return [whole, *(other for other in group if other not in parts)]
        return group

    def _text(self, words: list[int]) -> str:
        forms = self.tokens.forms
        return forms[words[0]] + "".join((" " if word - 1 in words else GAP) + forms[word] for word in words[1:])
