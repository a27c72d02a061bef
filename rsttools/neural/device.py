"""The one place that picks the device, and the precision that it does fast."""

import re

import torch

from rsttools.errors import ModelError


def pick_device(name: str = "auto") -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    if not re.fullmatch(r"cpu|mps|cuda(:\d{1,2})?", name):
        raise ModelError(f"unknown device {name!r}; use auto, cpu, cuda, cuda:N or mps")
    device = torch.device(name)
    missing_gpu = device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count()
    if missing_gpu or device.type == "mps" and not torch.backends.mps.is_available():
        raise ModelError(f"this torch finds no {name} device; use --device cpu or auto")
    return device


def fast_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the hardware has it. Emulated, it is a hundred times slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8
    else:
        capabilities = torch.cpu.get_capabilities()
        native = device.type == "cpu" and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32
