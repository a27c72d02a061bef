"""Low-rank adapters (Hu et al. 2022), over a linear layer in floats or in int8."""

import torch
from torch import Tensor, nn

from rsttools.model_files.encoder_weights import LORA_SCALE


class Adapted(nn.Module):
    """A frozen linear layer, plus a trained product of two thin matrices."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        outputs, inputs = base.weight.shape
        bound = inputs**-0.5
        self.lora_down = nn.Parameter(torch.empty(rank, inputs).uniform_(-bound, bound))
        self.lora_up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        output: Tensor = self.base(rows)
        output.addmm_(rows @ self.lora_down.T, self.lora_up.T.to(output.dtype), alpha=LORA_SCALE)
        return output.view(*inputs.shape[:-1], -1)


def adapt(layer: nn.Module, rank: int) -> None:
    for name, part in list(layer.named_modules()):
        if isinstance(part, nn.Linear):
            layer.set_submodule(name, Adapted(part, rank))
