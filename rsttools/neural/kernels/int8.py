"""The linear layers of `engines.int8` in torch, where gradients can pass through them."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.engines.int8 import quantised

# torch's row quantiser ends each row with its scale and minimum, as two floats.
_ROW_TAIL = 8


class Int8Linear(nn.Module):
    """A frozen linear layer with int8 weights."""

    codes: Tensor  # [outputs, inputs + tail]
    scales: Tensor  # [outputs]
    exact_inputs: Tensor
    exact_weights: Tensor

    def __init__(self, weight: Tensor, bias: Tensor | None, sample: Tensor) -> None:
        """`sample` is some rows of typical input."""
        super().__init__()
        weights = quantised(weight.numpy(force=True), None if bias is None else bias.numpy(force=True), sample.numpy())
        for name, array in weights._asdict().items():
            self.register_buffer(name, torch.from_numpy(array))
        self.codes = functional.pad(self.codes, (0, _ROW_TAIL))

    def forward(self, inputs: Tensor) -> Tensor:
        return _Product.apply(inputs, self) if inputs.requires_grad else self.multiply(inputs)

    def multiply(self, inputs: Tensor) -> Tensor:  # [rows, inputs]
        rows = torch.ops.quantized.embedding_bag_byte_prepack(inputs.index_fill(1, self.exact_inputs, 0))
        tails = rows[:, -_ROW_TAIL:].clone(memory_format=torch.contiguous_format)
        scale, minimum = tails.view(torch.float32).chunk(2, 1)
        packed, zero_points = self.packed
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            rows, 1.0, 0, packed, self.scales, zero_points, None, 1.0, 0, torch.float32, "none", [], ""
        )
        exact = torch.cat([inputs.index_select(1, self.exact_inputs), minimum, torch.ones_like(minimum)], 1)
        return product.mul_(scale).addmm_(exact, self.exact_weights)

    @cached_property
    def packed(self) -> tuple[Tensor, Tensor]:
        """The codes as laid out for this processor, and their zero points."""
        packed = torch.ops.onednn.qlinear_prepack(self.codes, [256, self.codes.shape[1]])
        return packed, torch.zeros(len(self.codes), dtype=torch.long)

    @cached_property
    def transposed(self) -> "Int8Linear":
        weight = self.codes[:, :-_ROW_TAIL] * self.scales[:, None]
        weight[:, self.exact_inputs] = self.exact_weights[:-2].T
        # Gradients average zero, and matter most where the weights are large.
        sizes = weight.abs().amax(1)
        return Int8Linear(weight.T.contiguous(), None, torch.stack([sizes, -sizes]))


class _Product(torch.autograd.Function):
    """Gradients pass through a frozen layer in int8 too, so an adapter trains at nearly twice the speed."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, linear: Int8Linear) -> Tensor:
        ctx.linear = linear
        return linear.multiply(inputs)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        # The row quantiser adds 1e-8 to each range, which would swamp a small gradient.
        return ctx.linear.transposed.multiply(gradients[0] * 2.0**20).mul_(2.0**-20), None


@torch.no_grad()
def kernel_fault() -> str | None:
    """Why int8 cannot run, if it can't. The operators that it calls are private, and any torch may change them."""
    weight = torch.linspace(-1, 1, 4 * 8).view(4, 8)
    inputs = weight[:2].flip(1)
    try:
        product = Int8Linear(weight, None, inputs)(inputs)
        return None if torch.allclose(product, inputs @ weight.T, atol=0.1) else "they give wrong products"
    except (AttributeError, RuntimeError, TypeError) as error:
        return str(error).partition("\n")[0] or type(error).__name__


@torch.no_grad()
def quantise(model: nn.Module, sample: Tensor) -> None:
    """Replace each frozen linear layer of `model`, which is run on `sample` to find the large inputs."""
    parts = model.named_modules()
    frozen = {part: name for name, part in parts if isinstance(part, nn.Linear) and not part.weight.requires_grad}
    converted = {}

    def convert(part: nn.Linear, arguments: tuple[Tensor, ...]) -> None:
        converted[frozen[part]] = Int8Linear(part.weight, part.bias, arguments[0])

    for part in frozen:
        part.register_forward_pre_hook(convert)
    model(sample)
    for name, linear in converted.items():
        model.set_submodule(name, linear)
