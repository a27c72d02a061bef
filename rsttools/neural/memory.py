"""Running out of memory, which each of torch's devices reports in its own way."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from rsttools.core.errors import ModelError

# Apple's GPU, cuBLAS, cuDNN and the CPU raise a plain RuntimeError.
_GPU_MESSAGES = ("out of memory", "_STATUS_ALLOC_FAILED")
_CPU_MESSAGES = ("can't allocate memory", "not enough memory")


class OutOfMemory(ModelError):
    """A caller may try again with a smaller batch."""


@contextmanager
def reporting_memory_errors() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, MemoryError) or any(message in str(error) for message in _CPU_MESSAGES):
            raise OutOfMemory("the machine is out of memory; use fewer --threads, or shorter documents") from error
        if isinstance(error, torch.OutOfMemoryError) or any(message in str(error) for message in _GPU_MESSAGES):
            raise OutOfMemory("the GPU is out of memory; free some, or use --device cpu") from error
        raise
