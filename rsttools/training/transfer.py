"""Starting a network from another model's weights, keeping what it knows of the labels that they share."""

from pathlib import Path

import torch
from torch import Tensor

from rsttools.core.errors import ConfigError
from rsttools.neural.network import Network
from rsttools.runtime.manifest import LANGUAGES, Manifest
from rsttools.runtime.weight_file import read_weights

# The weights that have a row, or for the bilinear one a slice, for each entry of a vocabulary.
_INDEXED = {
    "parser.classifier.output.": ("labels", 0),
    "parser.classifier.linear.": ("labels", 0),
    "parser.classifier.bilinear": ("labels", 1),
    "conventions.marks": (LANGUAGES, 0),
}


@torch.no_grad()
def start_from(network: Network, folder: Path) -> None:
    manifest = Manifest.read(folder)
    ours = network.trained_weights()
    for name, weight in read_weights(folder, manifest).items():
        key, axis = next((place for start, place in _INDEXED.items() if name.startswith(start)), ("", 0))
        if key == LANGUAGES and name not in ours:
            continue  # A network of one language needs no marks.
        if name in ours and key:
            weight = _reindexed(weight, manifest.vocabularies[key], ours[name], network.vocabularies[key], axis)
        if name not in ours or ours[name].shape != weight.shape:
            raise ConfigError(f"training.start_from needs the same settings as that model, and {name} differs")
        ours[name].copy_(weight)


def _reindexed(theirs: Tensor, their_names: list[str], ours: Tensor, our_names: list[str], axis: int) -> Tensor:
    if theirs.select(axis, 0).shape != ours.select(axis, 0).shape:
        return theirs
    known = dict(zip(their_names, theirs.unbind(axis), strict=True))
    return torch.stack([known.get(name, row) for name, row in zip(our_names, ours.unbind(axis), strict=True)], axis)
