"""Starting a network from another model's weights, keeping what it knows of the labels that they share."""

import re
from collections.abc import Mapping

import torch
from torch import Tensor

from rsttools.core.arrays import Array
from rsttools.core.errors import ConfigError
from rsttools.formats.trees.rels_labels import english_label
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.settings import LANGUAGES, Vocabularies
from rsttools.neural.network import Network
from rsttools.neural.storage import as_tensors
from rsttools.training.recipes import differences

# The weights that have a row, or for the bilinear one a slice, for each entry of a vocabulary.
_INDEXED = {
    "parser.classifier.output.": ("labels", 0),
    "parser.classifier.linear.": ("labels", 0),
    "parser.classifier.bilinear": ("labels", 1),
    "treebanks.embeddings": (LANGUAGES, 0),
}
_ENCODER_LAYER = re.compile(r"encoder\.model\.layers\.(\d+)\.")


@torch.no_grad()
def start_from(network: Network, manifest: Manifest, weights: Mapping[str, Array]) -> None:
    fresh = network.trained_weights()
    absorbed = network.stored_weights().keys() - fresh.keys()
    for name, weight in as_tensors(weights).items():
        if name.startswith("treebanks.") and name not in fresh:
            continue  # A network of one language has no treebank embeddings.
        if name in absorbed or _is_above(name, network.settings.encoder.layers):
            continue
        if name in fresh:
            weight = aligned(name, weight, manifest.vocabularies, fresh[name], network.vocabularies)
        if name not in fresh or fresh[name].shape != weight.shape:
            causes = "; ".join(differences(network.settings, manifest.network_settings()))
            remedy = f"{causes}. Leave these keys out" if causes else "the words or tags in data.train differ"
            raise ConfigError(f"the model in training.start_from does not fit this config: {remedy}")
        fresh[name].copy_(weight)


def _is_above(weight_name: str, layers: int) -> bool:
    """A network may leave out the model's top layers, for speed."""
    found = _ENCODER_LAYER.match(weight_name)
    return found is not None and 0 < layers <= int(found[1])


def aligned(name: str, stored: Tensor, stored_names: Vocabularies, fresh: Tensor, names: Vocabularies) -> Tensor:
    """A stored weight in the order of other vocabularies. Entries that are new take the values of `fresh`."""
    key, axis = next((place for start, place in _INDEXED.items() if name.startswith(start)), ("", 0))
    if not key or stored.select(axis, 0).shape != fresh.select(axis, 0).shape:
        return stored
    known = dict(zip(stored_names[key], stored.unbind(axis), strict=True))
    rows = zip(names[key], fresh.unbind(axis), strict=True)
    return torch.stack([known.get(entry, known.get(_in_english(entry), row)) for entry, row in rows], axis)


def _in_english(name: str) -> str:
    """So that a new `NS propósito` starts from what is known of `NS purpose`."""
    nuclearity, _, relation = name.partition(" ")
    return f"{nuclearity} {english_label(relation)}"
