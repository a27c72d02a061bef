"""Low-rank adapters (Hu et al. 2022), over a linear layer in floats or in int8."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from rsttools.model_files.settings import LORA_SCALE

_DOWN, _UP = ".lora_down", ".lora_up"


class Adapted(nn.Module):
    """A frozen linear layer, plus a trained product of two thin matrices."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        bound = base.in_features**-0.5
        self.lora_down = nn.Parameter(torch.empty(rank, base.in_features).uniform_(-bound, bound))
        self.lora_up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        output: Tensor = self.base(rows)
        output.addmm_(rows @ self.lora_down.T, self.lora_up.T.to(output.dtype), alpha=LORA_SCALE)
        return output.view(*inputs.shape[:-1], -1)


def adapt(layer: nn.Module, rank: int) -> None:
    for name, part in list(layer.named_modules()):
        if isinstance(part, nn.Linear):
            layer.set_submodule(name, Adapted(part, rank))


def is_adapter(name: str) -> bool:
    return name.endswith((_DOWN, _UP))


@torch.no_grad()
def merge(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Add each adapter in `weights` into the layer that it adapts, so that it costs nothing to run."""
    for stem in (name.removesuffix(_DOWN) for name in weights if name.endswith(_DOWN)):
        network.get_parameter(stem + ".weight").addmm_(weights[stem + _UP], weights[stem + _DOWN], alpha=LORA_SCALE)
