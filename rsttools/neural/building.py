"""The one place that builds a network, for training and for inference alike."""

from collections.abc import Sequence
from pathlib import Path

from rsttools.core.document import XPOS, Document
from rsttools.core.tree import binarize, relation_nodes
from rsttools.decoding.chart import joint_label
from rsttools.model_files.settings import LANGUAGES, NetworkSettings, Vocabularies, labels_key
from rsttools.neural.baselines import bilstm
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.pretrained import read_embedded_encoder
from rsttools.neural.network import Network
from rsttools.neural.transformer import Preparation, TransformerNetwork


def collect_vocabularies(settings: NetworkSettings, documents: Sequence[Document]) -> Vocabularies:
    if settings.architecture == "bilstm":
        return bilstm.collect_vocabularies(settings.bilstm, documents)
    found: dict[str, set[str]] = {}
    for document in documents:
        nodes = relation_nodes(binarize(document.tree)) if document.tree and settings.parses else []
        found.setdefault(str(document.language), set()).update(map(joint_label, nodes))
    vocabularies = {"labels": sorted(set().union(*found.values()))}
    if len(found) > 1:
        vocabularies[LANGUAGES] = list(found)
        vocabularies |= {labels_key(language): sorted(labels) for language, labels in found.items() if labels}
    if settings.parses and settings.parser.boundary == "pos":
        words = (word for document in documents for token in document.tokens for word in token.words)
        vocabularies["tags"] = sorted({word[XPOS] for word in words})
    return vocabularies


def build_network(
    settings: NetworkSettings, vocabularies: Vocabularies, prepare: Preparation, model_folder: Path | None = None
) -> Network:
    """The heads' weights are random. `model_folder` may hold the encoder, which then needs no download."""
    if settings.architecture == "bilstm":
        return bilstm.BilstmNetwork(settings, vocabularies)
    embedded = read_embedded_encoder(model_folder) if model_folder and settings.embeds_encoder else None
    return TransformerNetwork(settings, vocabularies, Encoder(settings.encoder, embedded), prepare)
