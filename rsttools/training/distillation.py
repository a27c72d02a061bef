"""Learning from another model's vectors and probabilities, which say more of a document than its tree does."""

from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.core.errors import ConfigError
from rsttools.engines.features import RULED_OUT
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.settings import LANGUAGES
from rsttools.neural.device import on_device
from rsttools.neural.heads.encoding import Outputs
from rsttools.neural.network import Example, Network
from rsttools.neural.storage import load_network
from rsttools.neural.transformer import TransformerNetwork
from rsttools.training.start_model import unknown_labels

# Of the mean squared errors, beside a loss of about 4 for the tree.
_VECTOR_WEIGHTS = {"tokens": 8.0, "edus": 4.0}


class Student(nn.Module):
    """A network, with linear projections from its vectors to the teacher's. Only the network is saved."""

    def __init__(self, network: Network, folder: Path, language: str, device: torch.device, precision: str) -> None:
        super().__init__()
        manifest = Manifest.read(folder)
        own, teachers = network.settings, manifest.network_settings()
        if not own.architecture == teachers.architecture == "joint":
            raise ConfigError('training.teacher needs architecture = "joint" in both models')
        for key in ("splitter", "paragraphs"):
            if getattr(own.parser, key) != (theirs := getattr(teachers.parser, key)):
                raise ConfigError(f"parser.{key} must be as in training.teacher, where it is {str(theirs).lower()}")
        treebanks = network.vocabularies.get(LANGUAGES, [language])
        if len(treebanks) > 1 and (lacking := ", ".join(code for code in treebanks if code not in manifest.languages)):
            raise ConfigError(f"the model in training.teacher lacks the treebanks {lacking}")
        if lacking := unknown_labels(manifest, network.vocabularies, treebanks):
            raise ConfigError(f"the model in training.teacher lacks the labels {lacking}")
        self.label_columns = list(map(manifest.vocabularies["labels"].index, network.vocabularies["labels"]))
        self.network = cast(TransformerNetwork, network)
        self.teacher = cast(TransformerNetwork, load_network(folder, manifest, device, precision))
        self.projections = nn.ModuleDict(
            {
                "tokens": nn.Linear(self.network.encoder.size, self.teacher.encoder.size),
                "edus": nn.Linear(2 * own.parser.document_size, 2 * teachers.parser.document_size),
            }
        ).to(device)
        # From zero, the projections are learnt before they pull on the network.
        for weight in self.projections.parameters():
            nn.init.zeros_(weight)

    def trained_weights(self) -> dict[str, nn.Parameter]:
        return self.network.trained_weights() | dict(self.projections.named_parameters("projections"))

    def loss(self, examples: list[Example]) -> Tensor:
        loss, outputs = _loss_and_outputs(self.network, examples)
        with torch.no_grad():
            _, targets = _loss_and_outputs(self.teacher, [self.teacher.examples(own.document)[0] for own in examples])
        soft = self.network.settings.segmenter.loss_weight * functional.binary_cross_entropy_with_logits(
            outputs["boundaries"], targets["boundaries"].sigmoid(), reduction="sum"
        )
        loss = (loss + soft) / self.loss_terms(examples)
        if "splits" in outputs:
            # The teacher chooses among the labels that the student has for each node's treebank.
            logits = targets["labels"][:, self.label_columns].masked_fill(outputs["labels"] < RULED_OUT / 2, RULED_OUT)
            soft = functional.cross_entropy(outputs["labels"], logits.softmax(-1), reduction="sum")
            loss = loss + (soft - targets["splits"].exp() @ outputs["splits"]) / len(outputs["edus"])
        for name in sorted(_VECTOR_WEIGHTS.keys() & outputs.keys()):
            projected = self.projections[name](functional.layer_norm(outputs[name], outputs[name].shape[1:]))
            loss = loss + _VECTOR_WEIGHTS[name] * functional.mse_loss(projected, _standardised(targets[name]))
        return loss

    def loss_terms(self, examples: list[Example]) -> int:
        return self.network.loss_terms(examples)


def _loss_and_outputs(network: TransformerNetwork, examples: list[Example]) -> tuple[Tensor, Outputs]:
    """Two encoders cut a token into other subwords, so its first one stands for it."""
    encodings = network.encode_together(examples)
    loss, outputs = network.loss_and_outputs(encodings)
    firsts = on_device(loss.device, [np.array(encoding.subwords.starts[:-1]) for encoding in encodings])
    tokens = [encoding.vectors[own] for encoding, own in zip(encodings, firsts, strict=True)]
    return loss, outputs | {"tokens": torch.cat(tokens).float()}


def _standardised(vectors: Tensor) -> Tensor:
    """A transformer's few very large dimensions would otherwise be all that is learnt."""
    return (vectors - vectors.mean(0)) / (vectors.std(0, correction=0) + 1e-3)
