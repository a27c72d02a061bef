"""Learning from another model's vectors and probabilities, which say more of a document than its tree does."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.core import schema
from rsttools.core.errors import ConfigError
from rsttools.neural.network import Network, Outputs
from rsttools.neural.settings import NetworkSettings
from rsttools.neural.transformer import Example, TransformerNetwork
from rsttools.runtime.manifest import Manifest
from rsttools.training.transfer import start_from
from rsttools.training.tuning import prepare_encoder

# Of the mean squared errors, beside a loss of about 4 for the tree.
_VECTOR_WEIGHTS = {"tokens": 8.0, "edus": 4.0}


class Student(nn.Module):
    """A network, with the linear maps from its vectors to the teacher's. Only the network is saved."""

    def __init__(self, network: Network, folder: Path, cache: Path) -> None:
        super().__init__()
        manifest = Manifest.read(folder)
        theirs = schema.build(NetworkSettings, {**manifest.settings, "architecture": manifest.architecture})
        ours = network.settings
        if not (isinstance(network, TransformerNetwork) and ours.architecture == theirs.architecture == "joint"):
            raise ConfigError('training.teacher needs architecture = "joint" in both models')
        same_trees = (ours.parser.splitter, ours.parser.paragraphs) == (
            theirs.parser.splitter,
            theirs.parser.paragraphs,
        )
        if not same_trees or manifest.vocabularies != network.vocabularies:
            raise ConfigError(
                "training.teacher needs a model with the same labels, parser.splitter and parser.paragraphs"
            )
        self.network = network
        device = next(network.parameters()).device
        # Set up as for training, the teacher finds its frozen layers' output in the cache that its own run left.
        self.teacher = TransformerNetwork(theirs, manifest.vocabularies)
        self.teacher.encoder.set_precision(network.encoder.precision, device)
        prepare_encoder(self.teacher.encoder, cache)
        start_from(self.teacher, folder)
        self.teacher.requires_grad_(False).eval()
        self.maps = nn.ModuleDict(
            {
                "tokens": nn.Linear(network.encoder.size, self.teacher.encoder.size),
                "edus": nn.Linear(2 * ours.parser.document_size, 2 * theirs.parser.document_size),
            }
        )
        # From zero, the maps are learnt before they pull on the network.
        for weight in self.maps.parameters():
            nn.init.zeros_(weight)
        self._lessons: dict[int, Outputs] = {}
        self.to(device)

    def trained_weights(self) -> dict[str, nn.Parameter]:
        return self.network.trained_weights() | dict(self.maps.named_parameters("maps"))

    def loss(self, examples: list[Example]) -> Tensor:
        return torch.stack([self._loss(example) for example in examples]).mean()

    def _loss(self, example: Example) -> Tensor:
        loss, ours = self.network.loss_and_outputs([example])
        theirs = {name: tensor.to(loss.device, torch.float32) for name, tensor in self._lesson(example).items()}
        soft = self.network.settings.segmenter.loss_weight * functional.binary_cross_entropy_with_logits(
            ours["boundaries"], theirs["boundaries"].sigmoid(), reduction="sum"
        )
        loss = loss + soft / len(example.document.boundaries)
        if "splits" in ours:
            soft = functional.cross_entropy(ours["labels"], theirs["labels"].softmax(-1), reduction="sum")
            loss = loss + (soft - theirs["splits"].exp() @ ours["splits"]) / len(ours["edus"])
        for name in sorted(_VECTOR_WEIGHTS.keys() & ours.keys()):
            mapped = self.maps[name](functional.layer_norm(ours[name], ours[name].shape[1:]))
            loss = loss + _VECTOR_WEIGHTS[name] * functional.mse_loss(mapped, _standardised(theirs[name]))
        return loss

    @torch.no_grad()
    def _lesson(self, example: Example) -> Outputs:
        """The teacher reads each document once."""
        key = id(example.document)
        if key not in self._lessons:
            _, outputs = self.teacher.loss_and_outputs(self.teacher.examples(example.document))
            self._lessons[key] = {name: tensor.half().cpu() for name, tensor in outputs.items()}
        return self._lessons[key]


def _standardised(vectors: Tensor) -> Tensor:
    """A transformer's few very large dimensions would otherwise be all that is learnt."""
    return (vectors - vectors.mean(0)) / (vectors.std(0, correction=0) + 1e-3)
