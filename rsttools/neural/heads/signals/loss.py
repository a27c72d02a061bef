"""What the signal head's layers learn from a gold document."""

from collections import Counter

import torch
from torch import Tensor
from torch.nn import functional

from rsttools.core.document import Document, Signal
from rsttools.core.signals import CONNECTIVES, marked_relations
from rsttools.model_files.settings import Vocabularies
from rsttools.neural.heads.signals.edges import EdgeScorer, EdgeScores, Question
from rsttools.neural.heads.signals.inputs import Pairs, Tokens
from rsttools.neural.heads.signals.layers import (
    BEGINS,
    CONTINUES,
    MOST_OF_A_KIND,
    OUTSIDE,
    LinkScores,
    SignalLayers,
    TokenVectors,
)
from rsttools.neural.heads.signals.links import Link

_IGNORED = -100
# A signal's words are chosen once it is known to be there, so the words of absent ones matter less.
_WEIGHT_OF_ABSENT = 0.25
_WEIGHT_OF_WORDS = 0.5
_WEIGHT_OF_CONNECTIVES = 2.0
_EDGE_WEIGHTS = (0.3, 2.0, 1.0, 1.0)


class Gold:
    """A document's signals by link. The links are the tree's, and then its secondary edges."""

    def __init__(self, document: Document, tokens: Tokens, vocabularies: Vocabularies) -> None:
        self.tokens, self.vocabularies = tokens, vocabularies
        tree = tokens.links
        edges = list(filter(None, map(tree.of_edge, document.secondary_edges)))
        self.pairs = Pairs(tokens, tree.at_gaps + edges)
        self.crossed = {index: tree.crossed_by(edge) for index, edge in enumerate(edges, len(tree.at_gaps))}
        """The tree's link under each edge."""
        number = {(span, None): node.children[0].last for span, node in marked_relations(tree.binary).items()}
        of_edges = {(edge.source, edge.target): index for index, edge in enumerate(edges, len(tree.at_gaps))}
        self.connectives: list[tuple[int | None, list[int]]] = []
        self.others: list[tuple[int, Signal]] = []
        for signal in document.signals:
            link = of_edges.get(signal[:2]) if signal.target else number.get((signal.source, None))
            if signal.type in CONNECTIVES:
                if words := tokens.covering(signal.tokens):
                    self.connectives.append((link, words))
            elif link is not None:
                self.others.append((link, signal))

    def loss(self, layers: SignalLayers, edges: EdgeScorer, vectors: TokenVectors) -> Tensor:
        scores = layers.score_links(vectors, self.pairs)
        connectives = self._tagging(layers.tagger(vectors.tokens)) + self._attaching(scores.attachments)
        others = self._other_signals(scores) + self._edges(edges, vectors, scores.vectors)
        return _WEIGHT_OF_CONNECTIVES * connectives + others

    def _tagging(self, logits: Tensor) -> Tensor:
        tags = [OUTSIDE] * len(logits)
        for _, words in self.connectives:
            for word in words:
                tags[word] = CONTINUES if word - 1 in words else BEGINS
        return functional.cross_entropy(logits, self.tokens.tensor(tags), reduction="sum")

    def _attaching(self, logits: Tensor) -> Tensor:
        """Each connective chooses among the tree's links that have it in view."""
        starts, right = [], []
        for link, words in self.connectives:
            for word in (word for word in words if word - 1 not in words):
                if link is not None and (pair := self.pairs.find(self.crossed.get(link, link), word)) is not None:
                    starts.append(word)
                    right.append(2 * pair + 1 if link in self.crossed else 2 * pair)
        in_tree = self.pairs.starts[len(self.tokens.links.at_gaps)]
        rivals = self.pairs.token[:in_tree] == self.tokens.tensor(starts)[:, None]  # [connectives, pairs]
        choices = torch.where(rivals[:, :, None], logits[:in_tree], -torch.inf).flatten(1)
        return functional.cross_entropy(choices, self.tokens.tensor(right), reduction="sum")

    def _other_signals(self, scores: LinkScores) -> Tensor:
        names = zip(self.vocabularies["types"], self.vocabularies["subtypes"], strict=True)
        kinds = {name: index for index, name in enumerate(names)}
        counts, words = torch.zeros_like(scores.counts), torch.zeros_like(scores.words)
        seen: Counter[tuple[int, int]] = Counter()
        marked: list[tuple[int, int]] = []
        for link, signal in self.others:
            kind = kinds[signal.type, signal.subtype]
            seen[link, kind] += 1
            pairs = (self.pairs.find(link, word) for word in self.tokens.covering(signal.tokens))
            marked += ((pair, kind) for pair in pairs if pair is not None)
        present = [(*place, nth) for place, count in seen.items() for nth in range(min(count, MOST_OF_A_KIND))]
        counts[self.tokens.tensor(present).view(-1, 3).unbind(1)] = 1
        words[self.tokens.tensor(marked).view(-1, 2).unbind(1)] = 1
        weights = counts[self.pairs.link, :, 0].clamp(min=_WEIGHT_OF_ABSENT) * _WEIGHT_OF_WORDS
        loss = functional.binary_cross_entropy_with_logits
        return loss(scores.counts, counts, reduction="sum") + loss(scores.words, words, weights, reduction="sum")

    def _edges(self, scorer: EdgeScorer, vectors: TokenVectors, link_vectors: Tensor) -> Tensor:
        """Each orphan has an edge. Each of the tree's links is also asked if it has one that needs no orphan."""
        links, tensor = self.pairs.links, self.tokens.tensor
        prompted = [(link, words[0]) for link, words in self.connectives if link is not None]
        with_connective = {link for link, _ in prompted}
        unprompted = {gap: links[edge] for edge, gap in self.crossed.items() if edge not in with_connective}
        # For each question, the relation that the text should suggest, the edge's label, and its two ends.
        questions, answers = [], []
        for gap, link in enumerate(self.tokens.links.at_gaps):
            edge = unprompted.get(gap)
            questions.append(Question(gap))
            answers.append([scorer.number(edge or link), scorer.number(edge), *_ends(link, edge)])
        for index, word in prompted:
            gap, label = self.crossed.get(index, index), scorer.number(links[index])
            edge = links[index] if index in self.crossed else None
            questions.append(Question(gap, word))
            answers.append([label, label if edge else _IGNORED, *_ends(links[gap], edge)])
        scores: EdgeScores = scorer(self.tokens, vectors, link_vectors, questions)
        logits = [scores.guesses, scores.labels, *scores.ends.unbind(1)]
        losses = (
            functional.cross_entropy(a, b, reduction="sum") for a, b in zip(logits, tensor(answers).T, strict=True)
        )
        return sum(
            (weight * loss for weight, loss in zip(_EDGE_WEIGHTS, losses, strict=True)), link_vectors.new_zeros(())
        )


def _ends(crossed: Link, edge: Link | None) -> list[int]:
    return [
        next((index for index, node in enumerate(crossed.ends(side)) if edge and node is edge[side]), _IGNORED)
        for side in (0, 1)
    ]
