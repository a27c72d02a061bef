"""torch's devices, and the precision that each does fast."""

import logging
import os
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch import Tensor

from rsttools.core.arrays import Array
from rsttools.core.errors import ModelError
from rsttools.engines.int8 import runs_in_int8
from rsttools.neural.kernels import int8

log = logging.getLogger(__name__)

_SETTING_THREADS = threading.Lock()
# Out of memory, Apple's GPU, cuBLAS, cuDNN and the CPU raise a plain RuntimeError.
_GPU_MESSAGES = ("out of memory", "_STATUS_ALLOC_FAILED")
_CPU_MESSAGES = ("can't allocate memory", "not enough memory")


def pick_device(name: str) -> torch.device:
    # oneDNN compiles kernels for each length of window. The 1,024 that it would keep take hundreds of megabytes.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "96")
    if name == "auto":
        return _automatic_device()
    kind, _, number = name.partition(":")
    device = torch.device(kind, int(number)) if number else torch.device(kind)
    missing_gpu = kind == "cuda" and int(number or 0) >= torch.cuda.device_count()
    if missing_gpu or kind == "mps" and not torch.backends.mps.is_available():
        raise ModelError(f"this torch finds no {name} device; use --device cpu or auto")
    if kind == "cuda" and (fault := _cuda_fault(device)):
        raise ModelError(f"this torch cannot run on {name} ({fault}); use --device cpu")
    return device


@cache
def _automatic_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    if fault := _cuda_fault(torch.device("cuda")):
        log.warning("running on the CPU, as this torch cannot run on the GPU: %s", fault)
        return torch.device("cpu")
    return torch.device("cuda")


def _cuda_fault(device: torch.device) -> str | None:
    """`is_available` is also true of old cards, such as the GTX 10 series, that torch has no kernels for."""
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


def on_device(device: torch.device, arrays: Iterable[Array]) -> list[Tensor]:
    """A plain copy would wait until CUDA had done all its earlier work."""
    return [torch.as_tensor(array).to(device, non_blocking=device.type == "cuda") for array in arrays]


def pick_precision(name: str, device: torch.device, is_bert: bool, training: bool = False) -> str:
    """`auto` is what the hardware has. Emulated, bf16 is a hundred times slower than fp32."""
    processor = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    in_int8 = runs_in_int8(name, is_bert and bool(processor.get("avx2")) and torch.backends.mkldnn.is_available())
    if name == "fp16" and training:
        raise ModelError("gradients underflow in fp16; train with --precision bf16 or fp32")
    if name == "auto" and training and processor.get("amx_bf16"):
        return "bf16"  # With AMX, quantising each row and each gradient costs more than int8 saves.
    if in_int8:
        return "int8" if _int8_works() else "fp32"
    if name != "auto":
        return name
    if device.type == "cuda":
        # fp16 is the more exact of the two, but too narrow for gradients.
        return "fp16" if not training else "bf16" if torch.cuda.get_device_capability(device)[0] >= 8 else "fp32"
    return "bf16" if is_bf16_cpu(device) else "fp32"


@cache
def _int8_works() -> bool:
    if fault := int8.kernel_fault():
        log.warning("running in fp32, which is slower, as this torch's int8 operators fail: %s", fault)
    return not fault


def is_bf16_cpu(device: torch.device) -> bool:
    return device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


@contextmanager
def inferring(one_core: bool) -> Iterator[None]:
    """On one core a thread, windows scale better than products split across cores, and give the same on any number."""
    with _SETTING_THREADS:
        if one_core and (usual := torch.get_num_threads()) > 1:
            torch.set_num_threads(1)
            # That is also what new threads would start with, the caller's too, so another thread puts it back.
            restoring = threading.Thread(target=torch.set_num_threads, args=[usual])
            restoring.start()
            restoring.join()
    with torch.no_grad(), reporting_memory_errors():
        yield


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
