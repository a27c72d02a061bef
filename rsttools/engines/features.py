"""What the parser's heads are told besides vectors: paragraphs, the shape of a split, and the treebank."""

from typing import NamedTuple

import numpy as np

from rsttools.core.arrays import Array
from rsttools.core.document import Document
from rsttools.decoding.splits import Splits
from rsttools.model_files.settings import LANGUAGES, ParserSettings, Vocabularies, labels_key

_LENGTH_BUCKETS = 12
_PARAGRAPH_LAYOUTS = 32
SPLIT_SHAPES = 2 * _LENGTH_BUCKETS + _PARAGRAPH_LAYOUTS
EDU_LAYOUTS = 5
RULED_OUT = -1e4


def paragraph_openings(document: Document) -> Array:  # [EDUs]
    """1 for each EDU that opens a paragraph, or all 0 if the text has no breaks."""
    paragraphs = set(document.paragraphs)
    opens = [start in paragraphs for start, _ in document.edu_offsets[1:]]
    return np.array([any(opens), *opens], np.int64)


def edu_layouts(opens: Array) -> Array:  # [..., EDUs]
    """No breaks in the text; or whether the EDU opens and closes a paragraph."""
    return opens[..., :1] + opens + 2 * np.roll(opens, -1, -1)


class SplitShapes:
    """Gives three rows of an embedding for a split: the lengths of its parts, and how they lie in paragraphs."""

    def __init__(self, documents: list[Array]) -> None:
        """`documents` have their `paragraph_openings`, and are numbered end to end."""
        self.opens = np.concatenate(documents)
        self.closes = np.concatenate([part for opens in documents for part in (opens[1:], opens[:1])])
        self.paragraph = self.opens.cumsum()
        lengths = np.arange(1, len(self.opens) + 1)
        self.buckets = (1.5 * np.log2(lengths) + 0.01).astype(np.int64).clip(max=_LENGTH_BUCKETS - 1)

    def __call__(self, splits: Splits) -> Array:  # [splits, 3]
        first, after, last = splits
        left_has_break = self.paragraph[after] > self.paragraph[first]
        right_has_break = self.paragraph[last] > self.paragraph[after + 1]
        bits = self.opens[first], self.closes[after], self.closes[last], left_has_break, right_has_break
        layout = sum(bit << place for place, bit in enumerate(bits))
        left, right = self.buckets[after - first], self.buckets[last - after - 1]
        return np.stack([left, _LENGTH_BUCKETS + right, 2 * _LENGTH_BUCKETS + layout], 1)


def classifier_outputs(settings: ParserSettings, vocabularies: Vocabularies) -> list[tuple[str, str]]:
    """The treebank and the label that each one scores. The treebank is "" if all share the output."""
    if LANGUAGES not in vocabularies or not settings.classifier_per_treebank:
        return [("", label) for label in vocabularies["labels"]]
    return [(code, label) for code in vocabularies[LANGUAGES] for label in vocabularies.get(labels_key(code), [])]


class LabelChoice(NamedTuple):
    """One treebank's logits for all the network's labels are the classifier's `outputs`, plus `mask`."""

    outputs: Array  # [labels]
    mask: Array  # [labels]: rules out the labels of other treebanks


class Treebanks:
    """A network may learn several, each with its own idea of an EDU and its own labels. A language code names one."""

    def __init__(self, settings: ParserSettings, vocabularies: Vocabularies) -> None:
        self.languages, labels = vocabularies[LANGUAGES], vocabularies["labels"]
        rows = {output: row for row, output in enumerate(classifier_outputs(settings, vocabularies))}
        self.label_choices = {
            code: LabelChoice(
                np.array([rows.get((code, label), rows.get(("", label), 0)) for label in labels]),
                np.array([0 if label in own else RULED_OUT for label in labels], np.float32),
            )
            for code in self.languages
            if (own := set(vocabularies.get(labels_key(code), [])))
        }

    def row(self, language: str | None) -> int:
        """Of its embedding. A language that was not trained on borrows the first treebank's."""
        return self.languages.index(language) if language in self.languages else 0

    def for_trees(self, language: str | None) -> str:
        """A language that was trained with no trees borrows the conventions of the first that had them."""
        return str(language) if language in self.label_choices else next(iter(self.label_choices))
