"""Recurrent layers over sequences of any lengths."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

_MOST_CUDNN_STEPS = 65_535
# The switch is the whole process's, so one long document must not turn it back on under another.
_CUDNN_SWITCH = threading.Lock()


class Gru(nn.GRU):
    def run(self, sequences: Sequence[Tensor], initial: Tensor | None = None) -> list[Tensor]:
        """The top layer's states for each [steps, input] sequence. `initial` is as in `nn.GRU`."""
        with allowing_steps(max(map(len, sequences))):
            if len(sequences) == 1:
                return [self(sequences[0][:, None], initial)[0][:, 0]]
            # Sorted here, since torch's own sort makes a GPU wait for the indexes.
            order = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
            packed = pack_sequence([sequences[index] for index in order])
            states = pad_packed_sequence(self(packed, None if initial is None else initial[:, order])[0])[0]
        return [states[: len(sequence), order.index(index)] for index, sequence in enumerate(sequences)]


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
