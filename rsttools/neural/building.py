"""The one place that builds a network, for training and for inference alike."""

from collections.abc import Sequence
from pathlib import Path

from rsttools.core.document import Document
from rsttools.model_files.settings import NetworkSettings, Vocabularies
from rsttools.neural.baselines import bilstm
from rsttools.neural.encoders.embedded import read_embedded_encoder
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.heads import HEADS
from rsttools.neural.heads.treebank_embeddings import collect_labels
from rsttools.neural.network import Network
from rsttools.neural.transformer import Preparation, TransformerNetwork


def collect_vocabularies(settings: NetworkSettings, documents: Sequence[Document]) -> Vocabularies:
    if settings.architecture == "bilstm":
        return bilstm.collect_vocabularies(settings.bilstm, documents)
    vocabularies = collect_labels(documents if settings.parses else [d.with_tree(None) for d in documents])
    for name in HEADS.keys() & settings.sections:
        vocabularies |= HEADS[name].collect_vocabularies(settings, documents)
    return vocabularies


def build_network(
    settings: NetworkSettings, vocabularies: Vocabularies, prepare: Preparation, model_folder: Path | None = None
) -> Network:
    """The heads' weights are random. `model_folder` may hold the encoder, which then needs no download."""
    if settings.architecture == "bilstm":
        return bilstm.BilstmNetwork(settings, vocabularies)
    embedded = read_embedded_encoder(model_folder) if model_folder and settings.embeds_encoder else None
    return TransformerNetwork(settings, vocabularies, Encoder(settings.encoder, embedded), prepare)
