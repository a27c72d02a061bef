"""The state of a run, which is all that it needs to go on after a kill."""

import io
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor, nn

from rsttools.core.errors import ConfigError
from rsttools.core.files import write_atomically
from rsttools.model_files.weight_file import as_stored
from rsttools.training.config import TrainingSettings


class Progress:
    def __init__(self, weights: dict[str, nn.Parameter], settings: TrainingSettings) -> None:
        self.weights = weights
        self.optimizer = _optimizer(self.weights, settings)
        self.averages = self._copy() if settings.averaging else {}
        self.start_share, self.storage = settings.start_share, settings.storage
        self.start = self._copy() if self.start_share else {}
        self.step = 0
        self.epochs_scored = 0
        self.best_score, self.best_epoch = -1.0, -1
        self.losses: list[float] = []
        """Of each step since the last scoring."""

    @torch.no_grad()
    def update_averages(self, decay: float) -> None:
        # The decay starts low, or the random initial weights would linger.
        share = 1 - min(decay, self.step / (self.step + 9))
        if self.averages:
            torch._foreach_lerp_(list(self.averages.values()), [self.weights[name] for name in self.averages], share)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Within this, the network has the weights that are scored and saved, rounded as saving rounds them."""
        trained = self._copy()
        # In place, since cuDNN keeps a GRU's weights in one block of memory.
        for name, weight in self.weights.items():
            weight.data.copy_(self.averages.get(name, trained[name]))
            if self.start:
                weight.data.lerp_(self.start[name], self.start_share)
            weight.data.copy_(torch.from_numpy(as_stored(weight.data.cpu().numpy(), self.storage)))
        yield
        for name, weight in self.weights.items():
            weight.data.copy_(trained[name])

    def _copy(self) -> dict[str, Tensor]:
        return {name: weight.detach().clone() for name, weight in self.weights.items()}

    def save(self, path: Path) -> None:
        state = {
            "weights": {name: weight.detach() for name, weight in self.weights.items()},
            "averages": self.averages,
            "optimizer": self.optimizer.state_dict(),
            "position": (self.step, self.epochs_scored, self.best_score, self.best_epoch),
            "losses": self.losses,
        }
        # Writing to a file, torch would turn a signal or a full disk into an error of its own.
        torch.save(state, content := io.BytesIO())
        write_atomically(path, content.getvalue())

    @torch.no_grad()
    def restore(self, path: Path) -> None:
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
            raise ConfigError("the checkpoint is damaged; delete it to start again", str(path)) from error
        for current, stored in ((self.weights, state["weights"]), (self.averages, state["averages"])):
            for name, weight in current.items():
                weight.copy_(stored[name])
        self.optimizer.load_state_dict(state["optimizer"])
        self.step, self.epochs_scored, self.best_score, self.best_epoch = state["position"]
        self.losses = state["losses"]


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
