"""What the signal head takes from a treebank besides weights: words, kinds of signal, and secondary relations."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from rsttools.core.document import Document, Signal
from rsttools.core.signals import CONNECTIVES, words_of
from rsttools.model_files.settings import Vocabularies
from rsttools.neural.heads.signals.inputs import word_form
from rsttools.neural.heads.signals.links import Links

_MOST_WORDS = 3000
_LEAST_COUNT = 2
# The share of a kind's signals that must have one shape for it to be the rule.
_USUAL = 0.8
GAP = " … "


def collect(documents: Sequence[Document]) -> Vocabularies:
    words: Counter[str] = Counter()
    features: Counter[str] = Counter()
    discontinuous: Counter[str] = Counter()
    shapes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    edges = set()
    for document in documents:
        words.update(word_form(document.text[token.start : token.end]) for token in document.tokens)
        links = Links(document.require_tree())
        secondary = list(filter(None, map(links.of_edge, document.secondary_edges)))
        edges |= {link.edge_label for link in secondary}
        for description in [*map(links.describe, links.at_gaps + secondary), *links.describe_edus()]:
            features.update(description)
        starts = [start for start, _ in document.edu_offsets]
        for signal in document.signals:
            text = word_form(words_of(signal, document))
            if signal.type not in CONNECTIVES:
                shapes[signal.type, signal.subtype].update(["all", *_shapes(signal, text, starts)])
            elif GAP in text and len(set(text.split(GAP))) > 1:
                discontinuous[text] += 1
    kinds = sorted(shapes)
    return {
        "words": [word for word, count in words.most_common(_MOST_WORDS) if count >= _LEAST_COUNT],
        "features": sorted(feature for feature, count in features.items() if count >= _LEAST_COUNT),
        "discontinuous": sorted(text for text, count in discontinuous.items() if count >= _LEAST_COUNT),
        "types": [kind for kind, _ in kinds],
        "subtypes": [subtype for _, subtype in kinds],
        "shapes": [_usual_shape(shapes[kind]) for kind in kinds],
        "edges": sorted(edges),
    }


def _shapes(signal: Signal, text: str, edu_starts: list[int]) -> list[str]:
    """No words, one word, one phrase, or a phrase in each part."""
    if not signal.tokens:
        return ["none"]
    if GAP not in text:
        return ["phrase", "word"] if len(signal.tokens) == 1 else ["phrase"]
    source_starts, source_ends = edu_starts[signal.source[0]], edu_starts[signal.source[1] + 1 :][:1]
    in_source = {source_starts <= start and all(start < end for end in source_ends) for start, _ in signal.tokens}
    return ["pair"] if len(in_source) == 2 else []


def _usual_shape(counts: Counter[str]) -> str:
    usual = (shape for shape in ("none", "word", "phrase", "pair") if counts[shape] >= _USUAL * counts["all"])
    return next(usual, "any")
