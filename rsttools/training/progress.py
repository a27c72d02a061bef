"""The state of a run, which is all that it needs to go on after a kill."""

import pickle
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor, nn

from rsttools.core.errors import ConfigError
from rsttools.core.files import replacing
from rsttools.model_files.settings import Vocabularies
from rsttools.training.config import Config, TrainingSettings


class Progress:
    def __init__(self, weights: dict[str, nn.Parameter], vocabularies: Vocabularies, config: Config, data: str) -> None:
        self.weights = weights
        self.identity = {**asdict(config), "vocabularies": vocabularies, "data content": data}
        self.optimizer = _optimizer(self.weights, config.training)
        self.averages = {name: w.detach().clone() for name, w in self.weights.items() if config.training.averaging}
        self.step = 0
        self.epochs_scored = 0
        self.best_score, self.best_epoch = -1.0, -1

    @torch.no_grad()
    def update_averages(self, decay: float) -> None:
        # The decay starts low, or the random initial weights would linger.
        share = 1 - min(decay, self.step / (self.step + 9))
        if self.averages:
            torch._foreach_lerp_(list(self.averages.values()), [self.weights[name] for name in self.averages], share)

    @torch.no_grad()
    def swap_averages(self) -> None:
        # In place, since cuDNN keeps a GRU's weights in one block of memory.
        for name, average in self.averages.items():
            self.averages[name] = self.weights[name].detach().clone()
            self.weights[name].copy_(average)

    def save(self, path: Path) -> None:
        state = {
            "identity": self.identity,
            "weights": {name: weight.detach() for name, weight in self.weights.items()},
            "averages": self.averages,
            "optimizer": self.optimizer.state_dict(),
            "position": (self.step, self.epochs_scored, self.best_score, self.best_epoch),
        }
        with replacing(path) as temporary, temporary.open("wb") as file:
            torch.save(state, file)

    @torch.no_grad()
    def restore(self, path: Path) -> None:
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
            raise ConfigError("the checkpoint is damaged; delete it to start again", str(path)) from error
        if changed := [key for key, value in self.identity.items() if state["identity"].get(key) != value]:
            raise ConfigError(
                f"the run began with other {', '.join(changed)}; restore them, or give --force in place of --resume",
                str(path),
            )
        for current, stored in ((self.weights, state["weights"]), (self.averages, state["averages"])):
            for name, weight in current.items():
                weight.copy_(stored[name])
        self.optimizer.load_state_dict(state["optimizer"])
        self.step, self.epochs_scored, self.best_score, self.best_epoch = state["position"]


def _optimizer(weights: dict[str, nn.Parameter], settings: TrainingSettings) -> torch.optim.Optimizer:
    encoder: list[Tensor] = [weight for name, weight in weights.items() if name.startswith("encoder.")]
    heads: list[Tensor] = [weight for name, weight in weights.items() if not name.startswith("encoder.")]
    groups = [
        {"params": heads, "peak": settings.learning_rate},
        {"params": encoder, "peak": settings.encoder_learning_rate},
    ]
    # Adam's weight decay is the L2 term of a loss; AdamW's is apart from the gradient.
    kind = torch.optim.Adam if settings.optimizer == "adam" else torch.optim.AdamW
    return kind(groups, weight_decay=settings.weight_decay, fused=True)
