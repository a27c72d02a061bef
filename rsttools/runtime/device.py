"""The one place that picks the device, and the precision that it does fast."""

import os

import torch

from rsttools.core.errors import ModelError
from rsttools.runtime.hardware import Hardware


def pick_device(hardware: Hardware) -> torch.device:
    # oneDNN compiles kernels for each length of window. The 1,024 that it would keep take hundreds of megabytes.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    name = hardware.device
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    device = torch.device(name)
    missing_gpu = device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count()
    if missing_gpu or device.type == "mps" and not torch.backends.mps.is_available():
        raise ModelError(f"this torch finds no {name} device; use --device cpu or auto")
    return device


def pick_precision(name: str, device: torch.device, is_bert: bool, training: bool = False) -> str:
    """`auto` is what the hardware has. Emulated, bf16 is a hundred times slower than fp32."""
    processor = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    has_int8 = is_bert and bool(processor.get("avx2")) and torch.backends.mkldnn.is_available()
    if name == "int8" and not has_int8:
        raise ModelError("int8 needs an x86 CPU with AVX2 and a BERT or RoBERTa encoder; use --precision auto")
    if name == "fp16" and training:
        raise ModelError("gradients underflow in fp16; train with --precision bf16 or fp32")
    if name != "auto":
        return name
    if device.type == "cuda":
        # fp16 is the more exact of the two, but too narrow for gradients.
        return "fp16" if not training else "bf16" if torch.cuda.get_device_capability(device)[0] >= 8 else "fp32"
    return "int8" if has_int8 else "bf16" if is_bf16_cpu(device) else "fp32"


def is_bf16_cpu(device: torch.device) -> bool:
    return device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
