"""The linear layers of `engines.int8` in torch, where gradients can pass through them."""

from collections.abc import Mapping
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

    def __init__(self, state: Mapping[str, Tensor]) -> None:
        super().__init__()
        for name, tensor in state.items():
            self.register_buffer(name, tensor)
        self.out_features, self.in_features = len(self.codes), self.codes.shape[1] - _ROW_TAIL
        self._packed: tuple[Tensor, Tensor] | None = None

    @classmethod
    def of(cls, weight: Tensor, bias: Tensor | None, sample: Tensor) -> "Int8Linear":
        """`sample` is some rows of typical input."""
        weights = quantised(weight.numpy(force=True), None if bias is None else bias.numpy(force=True), sample.numpy())
        state = {name: torch.from_numpy(array) for name, array in weights._asdict().items()}
        return cls(state | {"codes": functional.pad(state["codes"], (0, _ROW_TAIL))})

    def forward(self, inputs: Tensor) -> Tensor:
        return _Product.apply(inputs, self) if inputs.requires_grad else self.multiply(inputs)

    def multiply(self, inputs: Tensor) -> Tensor:  # [rows, inputs]
        rows = torch.ops.quantized.embedding_bag_byte_prepack(inputs.index_fill(1, self.exact_inputs, 0))
        tails = rows[:, -_ROW_TAIL:].clone(memory_format=torch.contiguous_format)
        scale, minimum = tails.view(torch.float32).chunk(2, 1)
        packed, zero_points = self._packed or self.pack()
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            rows, 1.0, 0, packed, self.scales, zero_points, None, 1.0, 0, torch.float32, "none", [], ""
        )
        exact = torch.cat([inputs.index_select(1, self.exact_inputs), minimum, torch.ones_like(minimum)], 1)
        return product.mul_(scale).addmm_(exact, self.exact_weights)

    def pack(self) -> tuple[Tensor, Tensor]:
        """Lay the codes out for this processor. oneDNN's layout cannot be saved."""
        packed = torch.ops.onednn.qlinear_prepack(self.codes, [256, self.codes.shape[1]])
        self._packed = packed, torch.zeros(self.out_features, dtype=torch.long)
        return self._packed

    @cached_property
    def transposed(self) -> "Int8Linear":
        weight = self.codes[:, :-_ROW_TAIL] * self.scales[:, None]
        weight[:, self.exact_inputs] = self.exact_weights[:-2].T
        # Gradients average zero, and matter most where the weights are large.
        sizes = weight.abs().amax(1)
        return Int8Linear.of(weight.T.contiguous(), None, torch.stack([sizes, -sizes]))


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
        product = Int8Linear.of(weight, None, inputs)(inputs)
        return None if torch.allclose(product, inputs @ weight.T, atol=0.1) else "they give wrong products"
    except (AttributeError, RuntimeError, TypeError) as error:
        return str(error).partition("\n")[0] or type(error).__name__


@torch.no_grad()
def quantise(model: nn.Module, sample: Tensor) -> dict[str, Tensor]:
    """Replace each frozen linear layer of `model`, which is run on `sample` to find the large inputs.

    Returns what `install` needs to do the same again.
    """
    frozen = {
        part: name
        for name, part in model.named_modules()
        if isinstance(part, nn.Linear) and not part.weight.requires_grad
    }
    state = {}

    def convert(part: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        assert isinstance(part, nn.Linear)
        converted = Int8Linear.of(part.weight, part.bias, arguments[0])
        state.update(converted.state_dict(prefix=frozen[part] + "."))

    hooks = [part.register_forward_pre_hook(convert) for part in frozen]
    model(sample)
    for hook in hooks:
        hook.remove()
    install(model, state)
    return state


def install(model: nn.Module, state: Mapping[str, Tensor]) -> None:
    by_module: dict[str, dict[str, Tensor]] = {}
    for key, tensor in state.items():
        module, _, name = key.rpartition(".")
        by_module.setdefault(module, {})[name] = tensor
    for module, tensors in by_module.items():
        model.set_submodule(module, Int8Linear(tensors))
