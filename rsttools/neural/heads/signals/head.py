"""Finds the connectives, attaches those that fit the tree, gives the rest an edge, and then adds the other signals."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

import torch
from torch import Tensor, nn

from rsttools.core.analysis import Analysis
from rsttools.core.document import SecondaryEdge, Signal
from rsttools.core.signals import MARKER, ORPHAN
from rsttools.core.tree import Node, Span
from rsttools.model_files.settings import SignalSettings, Vocabularies
from rsttools.neural.heads.encoding import Encoding
from rsttools.neural.heads.signals.connectives import Connective, Connectives
from rsttools.neural.heads.signals.edges import EdgeScorer, EdgeScores, Question
from rsttools.neural.heads.signals.inputs import Pairs, Tokens
from rsttools.neural.heads.signals.inventory import choose_words
from rsttools.neural.heads.signals.layers import LinkScores, SignalLayers, TokenVectors
from rsttools.neural.heads.signals.links import Link
from rsttools.neural.heads.signals.loss import Gold

_LINKS_A_BATCH = 1024


class SignalHead(nn.Module):
    """It is trained after the other heads, on their frozen encoder, so it cannot change EDUs or trees."""

    def __init__(self, settings: SignalSettings, vocabularies: Vocabularies, size: int) -> None:
        super().__init__()
        self.settings, self.vocabularies = settings, vocabularies
        self.layers = SignalLayers(settings, vocabularies, size)
        self.edges = EdgeScorer(settings, vocabularies["edges"])
        self.word_rows, self.feature_rows = (
            {name: row for row, name in enumerate(vocabularies[key], 1)} for key in ("words", "features")
        )

    def _tokens(self, encoding: Encoding) -> Tokens:
        document, subwords, vectors, _ = encoding
        return Tokens(document, subwords, self.word_rows, self.feature_rows, vectors.device)

    def loss(self, encoding: Encoding) -> Tensor:
        tokens = self._tokens(encoding)
        gold = Gold(encoding.document, tokens, self.vocabularies)
        return gold.loss(self.layers, self.edges, self.layers.read(encoding, tokens))

    def predict(self, encoding: Encoding) -> Analysis:
        tokens = self._tokens(encoding)
        links = tokens.links.at_gaps
        if not links:
            return Analysis()
        vectors = self.layers.read(encoding, tokens)
        connectives = Connectives(tokens, self.layers.tagger(vectors.tokens))
        others: list[Signal] = []
        link_vectors = []
        for pairs in _batches(tokens, links):
            scores = self.layers.score_links(vectors, pairs)
            connectives.consider(pairs, scores.attachments)
            others += self._other_signals(tokens, pairs, scores)
            link_vectors.append(scores.vectors)

        attached = list(connectives.attached(self.vocabularies["discontinuous"], bool(self.vocabularies["edges"])))
        markers = [connective for connective in attached if not connective.is_orphan]
        signals = [_signal(tokens, links[c.gap], MARKER, MARKER, c.words, c.probability) for c in markers]
        orphans = [connective for connective in attached if connective.is_orphan]
        edges: dict[tuple[Span, Span], tuple[Link, float]] = {}
        for words, edge, probability in self._edges(tokens, vectors, torch.cat(link_vectors), orphans):
            edge, _ = edges.setdefault((edge.left.span, edge.right.span), (edge, probability))
            if words:
                signals.append(_signal(tokens, edge, ORPHAN, ORPHAN, words, probability))
        for pairs in _batches(tokens, [edge for edge, _ in edges.values()]):
            others += self._other_signals(tokens, pairs, self.layers.score_links(vectors, pairs))

        signals = sorted(signals + others, key=lambda signal: (signal.source, signal.target or ()))
        # In eRST a secondary edge stands only where something signals it.
        signalled = {signal[:2] for signal in signals}
        found = [SecondaryEdge(e.source, e.target, e.relation, p) for e, p in edges.values() if e.target]
        return Analysis(signals=signals, secondary_edges=sorted(edge for edge in found if edge[:2] in signalled))

    def _edges(
        self, tokens: Tokens, vectors: TokenVectors, link_vectors: Tensor, orphans: list[Connective]
    ) -> Iterator[tuple[list[int], Link, float]]:
        """Each orphan's words with its edge, and then the edges that have no connective."""
        links, names = tokens.links.at_gaps, self.vocabularies["edges"]
        if not names:
            return
        questions = [Question(orphan.gap, orphan.words[0]) for orphan in orphans]
        scores: EdgeScores = self.edges(
            tokens, vectors, link_vectors, questions + list(map(Question, range(len(links))))
        )
        probabilities, labels = scores.labels.softmax(1)[:, :-1].max(1)
        for index, probability in enumerate(probabilities.tolist()):
            if index < len(orphans) or probability >= self.settings.edge_threshold:
                words, gap, _, prior = orphans[index] if index < len(orphans) else ([], index - len(orphans), True, 1)
                ends = scores.ends[index].softmax(1).tolist()
                (p_left, left), (p_right, right) = (_likeliest(ends[side], links[gap].ends(side)) for side in (0, 1))
                name = names[labels[index]]
                yield words, Link(left, right, name[:2], name[2:], None), prior * probability * p_left * p_right

    def _other_signals(self, tokens: Tokens, pairs: Pairs, scores: LinkScores) -> Iterator[Signal]:
        counts = scores.counts.sigmoid().cummin(2).values
        present = (counts[:, :, 0] >= self.settings.threshold).nonzero()  # [signals, 2]
        word_probabilities = scores.words.T.sigmoid().cpu().numpy()  # [kinds, pairs]
        sides = pairs.side.tolist()
        for (link, kind), probabilities in zip(present.tolist(), counts[present.unbind(1)].tolist(), strict=True):
            start, end = pairs.starts[link : link + 2]
            name, subtype, shape = (self.vocabularies[key][kind] for key in ("types", "subtypes", "shapes"))
            right_start = bisect_left(sides, 1, start, end) - start
            choices = choose_words(
                shape, pairs.token_list[start:end], word_probabilities[kind, start:end].tolist(), right_start
            )
            likely = sum(probability >= self.settings.threshold for probability in probabilities)
            for words, probability in zip(islice(choices, likely), probabilities, strict=False):
                yield _signal(tokens, pairs.links[link], name, subtype, words, probability)


def _likeliest(probabilities: list[float], nodes: list[Node | None]) -> tuple[float, Node]:
    return max(
        ((probability, node) for probability, node in zip(probabilities, nodes, strict=True) if node),
        key=lambda end: end[0],
    )


def _batches(tokens: Tokens, links: list[Link]) -> Iterator[Pairs]:
    return (Pairs(tokens, links[first : first + _LINKS_A_BATCH]) for first in range(0, len(links), _LINKS_A_BATCH))


def _signal(tokens: Tokens, link: Link, kind: str, subtype: str, words: list[int], probability: float) -> Signal:
    offsets = tuple(tokens.pieces[word] for word in words)
    return Signal(link.source, link.target, kind, subtype, offsets, probability=probability)
