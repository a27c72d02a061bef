"""Starting from another model: whether its weights fit a config, and keeping what it knows of the data's labels."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from rsttools.core.arrays import Array
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.core.files import file_identity
from rsttools.core.relations import LabelMap, label_map
from rsttools.core.tree import relation_nodes
from rsttools.decoding.calibration import Curve
from rsttools.engines.features import Treebanks, classifier_outputs
from rsttools.formats.trees.rels_labels import english_label
from rsttools.model_files.checkpoint import encoder_at_hand, encoder_folder
from rsttools.model_files.local_encoder import check_local_encoder, fingerprint
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.settings import LANGUAGES, NetworkSettings, Vocabularies, labels_key
from rsttools.query.conversion import with_labels
from rsttools.training.config import Config

log = logging.getLogger(__name__)

# The settings that decide which weights a model has, and their shapes.
_SHAPING = {
    "encoder": "name layers mixed_layer tuned_layers tuning vocabulary shapes lora_rank",
    "segmenter": "hidden_size",
    "parser": "edu_encoder document_encoder document_layers document_size boundary boundary_position layer_norm "
    "paragraphs splitter classifier hidden_size",
    "bilstm": "features word_size tag_size supertag_size layers hidden_size mlp_size",
}
_CLASSIFIER_OUTPUTS = ("parser.classifier.output.", "parser.classifier.linear.", "parser.classifier.bilinear")
_ENCODER_LAYER = re.compile(r"encoder\.model\.layers\.(\d+)\.")
# An annotator may add a label or two to the model's, and still follow its scheme.
_LEAST_KNOWN_SHARE = 0.9
_LEAST_SUSPECT_SHARE = 0.5
_EDUS_FOR_HALF_RATES = 2000
_FEWEST_EDUS_TO_CALIBRATE = 1000


def differences(config: NetworkSettings, model: NetworkSettings) -> list[str]:
    """Each setting that keeps the model's weights from fitting the config, as a sentence."""
    found = []
    for section in (name for name in model.sections if name in _SHAPING):
        if section not in config.sections:
            return [f"architecture is {config.architecture!r} here and {model.architecture!r} there"]
        here, there = (asdict(getattr(settings, section)) for settings in (config, model))
        found += [
            f"{section}.{key} is {here[key]!r} here and {there[key]!r} there"
            for key in _SHAPING[section].split()
            if here[key] != there[key] and not (section == "encoder" and _still_fits(key, here, there))
        ]
    return found


def _still_fits(key: str, here: dict[str, Any], there: dict[str, Any]) -> bool:
    """A config may spell the encoder's folder in another way, and tune more of the encoder than the model did."""
    if key == "name":
        return Path(here[key]).is_dir() and file_identity(here[key]) == file_identity(there[key])
    if key == "tuned_layers":
        return here[key] > there[key] or there["tuning"] == "whole"
    if key in ("tuning", "lora_rank"):
        was_frozen = not there["tuned_layers"] and there["tuning"] != "whole"
        return was_frozen or there["tuning"] != "lora" and (key == "lora_rank" or here[key] == "whole")
    return key == "mixed_layer" and not there[key]


def require_same_encoder(config: Config, folder: Path) -> None:
    """The weights of the model in `folder` mean nothing on another encoder, even on one of the same shape."""
    start = Manifest.read(folder)
    then = start.network_settings()
    if "encoder" not in config.sections or "encoder" not in then.sections:
        return
    here, there = config.encoder, then.encoder
    for key in ("layers", "vocabulary") if then.embeds_encoder else ():
        if getattr(here, key) not in (0, getattr(there, key)):
            raise ConfigError(f"the start model holds its whole encoder, so encoder.{key} cannot change; leave it out")
    if then.embeds_encoder and here.tuning == "whole" and here.tuned_layers != there.tuned_layers:
        log.warning('encoder.tuned_layers has no effect, since tuning = "whole" trains every layer')
    if here.name == there.name and here.revision in (None, there.revision):
        check_local_encoder(folder, start)
        return
    refusal = ConfigError(
        f"the encoder {here.name} has other weights or another tokenizer than the start model's, {there.name}; "
        "leave out encoder.name and encoder.revision, or name a copy of that encoder"
    )
    # This needs no download. Some encoders also have a name without their owner's.
    if there.revision and not Path(here.name).is_dir() and Path(here.name).name != Path(there.name).name:
        raise refusal
    own = fingerprint(encoder_folder(here), here)
    theirs = start.local_encoder.fingerprint if start.local_encoder else None
    if not theirs and (original := encoder_at_hand(there)):
        theirs = fingerprint(original, there)
    parts = [(own.weights, theirs.weights), (own.tokenizer, theirs.tokenizer)] if theirs else []
    if any(a != b and a.partition(":")[0] == b.partition(":")[0] for a, b in parts):
        raise refusal
    if own != theirs:
        log.warning("cannot check that %s is a copy of the start model's encoder, %s", here.name, there.name)


def starting_weights(
    config: Config, vocabularies: Vocabularies, fresh: Mapping[str, Array], start: Manifest, stored: Mapping[str, Array]
) -> dict[str, Array]:
    """The `stored` weights of the `start` model, fitted to a new network that has these `fresh` ones."""
    fitted, then = {}, start.network_settings()
    for name, weight in stored.items():
        layer = _ENCODER_LAYER.match(name)
        is_top_layer = layer and 0 < config.encoder.layers <= int(layer[1])
        is_other_head = (head := name.partition(".")[0]) in ("parser", "segmenter") and head not in config.sections
        if name not in fresh and (is_top_layer or is_other_head):  # A network may leave these out.
            continue
        if name in fresh and name.startswith("treebanks."):
            weight = weight[list(map(Treebanks(then.parser, start.vocabularies).row, vocabularies[LANGUAGES]))]
        elif name in fresh and name.startswith(_CLASSIFIER_OUTPUTS):
            outputs = classifier_outputs(config.parser, vocabularies)
            rows = _known_outputs(outputs, classifier_outputs(then.parser, start.vocabularies), config.language)
            weight = _reordered(weight, rows, fresh[name], 1 if name.endswith("bilinear") else 0)
        if name not in fresh or fresh[name].shape != weight.shape:
            causes = "; ".join(differences(config, then))
            remedy = f"{causes}. Leave these keys out" if causes else "the words or tags in data.train differ"
            raise ConfigError(f"the model in training.start_from does not fit this config: {remedy}")
        fitted[name] = weight
    return fitted


def _known_outputs(new: list[tuple[str, str]], old: list[tuple[str, str]], language: str) -> list[int | None]:
    """For each new output, the old one of its treebank and label, or else of its label, or else of that in English."""
    by_treebank = {output: row for row, output in enumerate(old)}
    by_label = {label: row for row, (_, label) in reversed(list(enumerate(old)))}
    rows = []
    for treebank, label in new:
        nuclearity, _, relation = label.partition(" ")
        shared = by_label.get(label, by_label.get(f"{nuclearity} {english_label(relation)}"))
        rows.append(by_treebank.get((treebank or language, label), shared))
    return rows


def _reordered(stored: Array, rows: list[int | None], fresh: Array, axis: int) -> Array:
    """A row that is None keeps its fresh values."""
    if stored.take(0, axis).shape != fresh.take(0, axis).shape:
        return stored
    parts = [fresh.take(at, axis) if row is None else stored.take(row, axis) for at, row in enumerate(rows)]
    return np.stack(parts, axis)


def known_shares(start: Manifest, documents: Sequence[Document]) -> dict[str, float]:
    """For each language with trees, the share of its relations whose label the start model has, in any case."""
    nodes: Counter[str] = Counter()
    known: Counter[str] = Counter()
    for document in documents:
        language = str(document.language)
        names = {name.lower() for name, _ in start.relations(language)}
        labels = [str(node.label).lower() for node in relation_nodes(document.tree)] if document.tree else []
        nodes[language] += len(labels)
        known[language] += sum(label in names for label in labels)
    return {language: known[language] / count for language, count in nodes.items() if count}


def languages_in_scheme(start: Manifest, documents: Sequence[Document]) -> set[str]:
    """Those of the documents' languages whose trees have the start model's labels."""
    return {language for language, share in known_shares(start, documents).items() if share >= _LEAST_KNOWN_SHARE}


def in_spelling_of(start: Manifest, language: str, documents: list[Document]) -> list[Document]:
    """Trees of one language. If they have the model's labels, those get its capitals."""
    if not languages_in_scheme(start, documents):
        return documents
    names = [name for name, _ in start.relations(language)]
    labels = LabelMap("fine", label_map("fine").lookup, {name.lower(): name for name in names})
    return [with_labels(document, labels) for document in documents]


def report_new_schemes(start: Manifest, vocabularies: Vocabularies, documents: Sequence[Document]) -> None:
    for language, share in known_shares(start, documents).items():
        if share < _LEAST_KNOWN_SHARE:
            cause = f"{1 - share:.0%} of the relations in {language} have labels that the start model lacks"
            effect = f"{cause}, so it learns a new set of labels, at full rates"
            if share > _LEAST_SUSPECT_SHARE:
                log.warning("%s; check the spelling of %s", effect, unknown_labels(start, vocabularies, [language]))
            else:
                log.info("%s", effect)


def knows_the_scheme(start: Manifest, config: Config, documents: Sequence[Document]) -> bool:
    """Whether the start model has the data's labels, or for a segmenter alone, its language."""
    known = languages_in_scheme(start, documents) if config.parses else set(start.languages)
    has_its_parts = set(config.sections) <= set(start.network_settings().sections)
    return has_its_parts and {str(document.language) for document in documents} <= known


def with_treebank_embedding(vocabularies: Vocabularies, start: Manifest, language: str) -> Vocabularies:
    """A single treebank needs one too, if the start model's heads have learnt to expect it."""
    if LANGUAGES in vocabularies or LANGUAGES not in start.vocabularies:
        return vocabularies
    labels = {labels_key(language): vocabularies["labels"]} if vocabularies["labels"] else {}
    return vocabularies | {LANGUAGES: [language]} | labels


def with_inventory(vocabularies: Vocabularies, start: Manifest, documents: Sequence[Document]) -> Vocabularies:
    """A few trees have only some of a scheme's labels, and the model keeps the rest."""
    kept = dict(vocabularies)
    for language in languages_in_scheme(start, documents):
        for key in ("labels", labels_key(language)) if LANGUAGES in kept else ("labels",):
            kept[key] = sorted({*kept[key], *start.labels(language)})
    return kept


def unknown_labels(model: Manifest, vocabularies: Vocabularies, languages: Iterable[str]) -> str:
    """Those that a network with these vocabularies has for one of the languages, and the model lacks for it."""
    unknown = set()
    for language in languages:
        own = vocabularies.get(labels_key(language) if LANGUAGES in vocabularies else "labels", [])
        unknown |= set(own) - set(model.labels(language))
    return ", ".join(sorted(unknown))


def kept_calibration(
    config: Config, before: Manifest | None, train: Sequence[Document], dev: Sequence[Document]
) -> dict[str, Curve]:
    """That of the model which the recipe began from, if the stage `before` kept it and dev is too small to fit one."""
    folder = config.model_folder("start_from")
    is_small = sum(len(document.boundaries) for document in dev) < _FEWEST_EDUS_TO_CALIBRATE
    if folder and before and is_small and config.training.protect_start:
        start = Manifest.read(folder)
        is_unbroken = start.curves.items() <= before.curves.items()
        return start.curves if is_unbroken and knows_the_scheme(start, config, train) else {}
    return {}


def with_rates_for_size(config: Config, documents: Sequence[Document]) -> Config:
    """The less data, the lower the rates, and a few trees are not read over and over."""
    edus = sum(len(document.boundaries) for document in documents)
    share, given = edus / (edus + _EDUS_FOR_HALF_RATES), config.training
    rates = {"learning_rate": share * given.learning_rate, "encoder_learning_rate": share * given.encoder_learning_rate}
    return replace(config, training=replace(given, min_steps=0, **rates))  # type: ignore[arg-type]
