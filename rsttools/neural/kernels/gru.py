"""A GRU over sequences of different lengths, with a backward pass that is fast on a CPU.

Autograd builds and adds a full-size weight gradient at every step, which is most of the cost of training.
Here that gradient is one matrix product over all steps.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence, pad_sequence

_WEIGHT_KINDS = ("weight_ih", "bias_ih", "weight_hh", "bias_hh")
_MOST_CUDNN_STEPS = 65_535
# The switch is the whole process's, so one long document must not turn it back on under another.
_CUDNN_SWITCH = threading.Lock()


class Gru(nn.GRU):
    """torch's GRU and weights, run on a list of sequences."""

    def run(self, sequences: list[Tensor], initial: Tensor | None = None) -> list[Tensor]:
        """The top layer's states for each [steps, input] sequence. `initial` is as in `nn.GRU`."""
        learning = torch.is_grad_enabled() and self.weight_hh_l0.requires_grad
        if sequences[0].device.type != "cpu" or not learning:
            with allowing_steps(max(map(len, sequences))):
                if len(sequences) == 1:
                    return [self(sequences[0][:, None], initial)[0][:, 0]]
                return self._run_packed(sequences, initial)
        directions = 2 if self.bidirectional else 1
        if initial is None:
            initial = sequences[0].new_zeros(self.num_layers * directions, len(sequences), self.hidden_size)
        for layer, state in enumerate(initial.split(directions)):
            if layer:
                sequences = [functional.dropout(sequence, self.dropout, self.training) for sequence in sequences]
            sequences = self._run_layer(sequences, state, [f"l{layer}", f"l{layer}_reverse"][:directions])
        return sequences

    def _run_packed(self, sequences: list[Tensor], initial: Tensor | None) -> list[Tensor]:
        # Sorted here, since torch's own sort makes a GPU wait for the indexes.
        order = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
        packed = pack_sequence([sequences[index] for index in order])
        states = pad_packed_sequence(self(packed, None if initial is None else initial[:, order])[0])[0]
        return [states[: len(sequence), order.index(index)] for index, sequence in enumerate(sequences)]

    def _run_layer(self, sequences: list[Tensor], initial: Tensor, directions: list[str]) -> list[Tensor]:
        lengths = [len(sequence) for sequence in sequences]
        inputs = torch.cat(sequences)
        outputs = []
        for backward, name in enumerate(directions):
            weight_in, bias_in, weight, bias = (getattr(self, f"{kind}_{name}") for kind in _WEIGHT_KINDS)
            projected = functional.linear(inputs, weight_in, bias_in).split(lengths)
            padded = pad_sequence([steps.flip(0) if backward else steps for steps in projected])
            states = _Recurrence.apply(padded, initial[backward], weight, bias).unbind(1)
            trimmed = [steps[:length] for steps, length in zip(states, lengths, strict=True)]
            outputs.append([steps.flip(0) if backward else steps for steps in trimmed])
        return [torch.cat(parts, -1) for parts in zip(*outputs, strict=True)]


def _repeated_linear(weight: Tensor, bias: Tensor | None, rows: int) -> Callable[[Tensor], Tensor]:
    """For a few rows at a time, a weight that oneDNN has laid out once is twice as fast as a plain product."""
    kernels = torch.ops.mkldnn
    if weight.dtype != torch.float32 or not hasattr(kernels, "_reorder_linear_weight"):
        return lambda inputs: functional.linear(inputs, weight, bias)
    packed = kernels._reorder_linear_weight(weight.contiguous(), rows)
    return lambda inputs: kernels._linear_pointwise(inputs, packed, bias, "none", [], "")


class _Recurrence(torch.autograd.Function):
    """One layer and direction, over inputs that are already projected: [steps, batch, 3 * size]."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, state: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        size = state.shape[-1]
        recurrent = torch.empty_like(inputs)  # [steps, batch, 3 * size]: reset, update, new
        states = [state]
        project = _repeated_linear(weight, bias, len(state))
        for step_input, step in zip(inputs, recurrent, strict=True):
            step.copy_(project(states[-1]))
            reset, update = torch.sigmoid(step_input[:, : 2 * size] + step[:, : 2 * size]).chunk(2, -1)
            new = torch.addcmul(step_input[:, 2 * size :], reset, step[:, 2 * size :]).tanh_()
            states.append(torch.lerp(new, states[-1], update))
        stacked = torch.stack(states)
        ctx.save_for_backward(inputs, recurrent, stacked[:-1], weight)
        return stacked[1:].clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        inputs, recurrent, previous, weight = ctx.saved_tensors
        size = previous.shape[-1]
        reset, update = torch.sigmoid(inputs[..., : 2 * size] + recurrent[..., : 2 * size]).chunk(2, -1)
        new = torch.addcmul(inputs[..., 2 * size :], reset, recurrent[..., 2 * size :]).tanh_()
        # How each gate's input moves the next state: [steps, batch, size]
        by_new = (1 - update) * (1 - new * new)
        by_reset = by_new * recurrent[..., 2 * size :] * reset * (1 - reset)
        by_update = (previous - new) * update * (1 - update)
        by_recurrent = torch.stack([by_reset, by_update, by_new * reset], 2)

        to_state = gradients[0].clone()
        carried = torch.zeros_like(previous[0])
        project_back = _repeated_linear(weight.T, None, len(carried))
        for step in reversed(range(len(previous))):
            total = to_state[step].add_(carried)
            carried = project_back((by_recurrent[step] * total[:, None]).flatten(1)).addcmul_(total, update[step])
        to_inputs = (torch.stack([by_reset, by_update, by_new], 2) * to_state[:, :, None]).flatten(2)
        to_recurrent = (by_recurrent * to_state[:, :, None]).flatten(2).flatten(0, 1)
        return to_inputs, carried, to_recurrent.T @ previous.flatten(0, 1), to_recurrent.sum(0)


@contextmanager
def allowing_steps(count: int) -> Iterator[None]:
    """cuDNN refuses long sequences (pytorch#133751). torch's own layers are slower, and take any length."""
    if count <= _MOST_CUDNN_STEPS:
        yield
        return
    with _CUDNN_SWITCH:
        was_enabled, torch.backends.cudnn.enabled = torch.backends.cudnn.enabled, False
        try:
            yield
        finally:
            torch.backends.cudnn.enabled = was_enabled
