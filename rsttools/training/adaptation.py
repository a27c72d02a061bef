"""Tuning a model on more trees of the kind that it knows, without losing what it has learnt."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rsttools.core.document import Document
from rsttools.core.tree import relation_nodes
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.settings import LANGUAGES, Vocabularies, labels_key
from rsttools.training.config import Config

# An annotator may add a label or two to the model's, and still follow its scheme.
_LEAST_KNOWN_SHARE = 0.9
# With this many training EDUs, the learning rates are half of the config's.
_EDUS_FOR_HALF_RATES = 2000


def languages_in_scheme(start: Manifest, documents: Sequence[Document]) -> set[str]:
    """Those of the documents' languages whose trees have the start model's labels."""
    nodes: Counter[str] = Counter()
    known: Counter[str] = Counter()
    for document in documents:
        language = str(document.language)
        names = {name for name, _ in start.relations(language)}
        labels = [node.label for node in relation_nodes(document.tree)] if document.tree else []
        nodes[language] += len(labels)
        known[language] += sum(label in names for label in labels)
    return {language for language, count in nodes.items() if known[language] >= _LEAST_KNOWN_SHARE * count > 0}


def with_inventory(vocabularies: Vocabularies, start: Manifest, languages: set[str]) -> Vocabularies:
    """A few trees have only some of a scheme's labels, and the model keeps the rest."""
    kept = dict(vocabularies)
    for language in languages:
        for key in ("labels", labels_key(language)) if LANGUAGES in kept else ("labels",):
            kept[key] = sorted({*kept[key], *start.labels(language)})
    return kept


def gently(config: Config, documents: Sequence[Document]) -> Config:
    """The less data, the lower the rates, and a few trees are not read over and over."""
    edus = sum(len(document.boundaries) for document in documents)
    share, given = edus / (edus + _EDUS_FOR_HALF_RATES), config.training
    rates = {"learning_rate": share * given.learning_rate, "encoder_learning_rate": share * given.encoder_learning_rate}
    return replace(config, training=replace(given, min_steps=0, **rates))  # type: ignore[arg-type]
