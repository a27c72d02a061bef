"""cuDNN's recurrent layers refuse long sequences (pytorch#133751). torch's own are slower, and take any length."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_MOST_STEPS = 65_535
# The switch is the whole process's, so one long document must not turn it back on under another.
_switch = threading.Lock()


@contextmanager
def allowing_steps(count: int) -> Iterator[None]:
    if count <= _MOST_STEPS:
        yield
        return
    with _switch:
        was_enabled, torch.backends.cudnn.enabled = torch.backends.cudnn.enabled, False
        try:
            yield
        finally:
            torch.backends.cudnn.enabled = was_enabled
