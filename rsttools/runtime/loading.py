"""The one loader: it picks the device and the engine for a model."""

import ctypes
import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from rsttools.core.errors import needing
from rsttools.engines.engine import Engine
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.model import Model

if TYPE_CHECKING:
    from rsttools.neural.baselines.bilstm import BilstmNetwork

_ONNX_PRECISIONS = ("auto", "fp32", "int8")
# NVIDIA's on Linux and Windows, and AMD's.
_GPU_DRIVERS = ("libcuda.so.1", "nvcuda.dll")
_AMD_GPU = "/dev/kfd"


def load_engine(model: Model, hardware: Hardware) -> "Engine | BilstmNetwork":
    """ONNX Runtime on a CPU, if it has graphs for the model and the precision; and otherwise torch.

    A BiLSTM has no encoder, so it answers for itself.
    """
    if hardware.precision in _ONNX_PRECISIONS and _is_on_cpu(hardware.device):
        from rsttools.engines.int8 import runs_in_int8
        from rsttools.engines.onnx.loading import load_onnx_engine

        if engine := load_onnx_engine(model.folder, model.manifest, runs_in_int8(hardware.precision)):
            return engine
    with needing("torch", _what_needs_torch(model, hardware)):
        from rsttools.neural.baselines.bilstm import BilstmNetwork
        from rsttools.neural.device import inferring, pick_device
        from rsttools.neural.storage import load_network
        from rsttools.neural.transformer import TorchEngine, TransformerNetwork

    with inferring(one_core=True):
        network = load_network(model.folder, model.manifest, pick_device(hardware.device), hardware.precision)
    assert isinstance(network, TransformerNetwork | BilstmNetwork)
    return TorchEngine(network, one_core=True) if isinstance(network, TransformerNetwork) else network


def _what_needs_torch(model: Model, hardware: Hardware) -> str:
    if hardware.device not in ("auto", "cpu"):
        return f"the device {hardware.device}"
    if hardware.precision not in _ONNX_PRECISIONS:
        return f"the precision {hardware.precision}"
    return f"the design of the model in {model.folder}"


def _is_on_cpu(device: str) -> bool:
    if device != "auto" or not _may_have_gpu():
        return device in ("auto", "cpu")
    from rsttools.neural.device import pick_device

    return pick_device(device).type == "cpu"


def _may_have_gpu() -> bool:
    """Only torch can say for sure, and it takes seconds to import."""
    torch = find_spec("torch")
    if not torch or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    is_cpu_build = "+cpu" in Path(str(torch.origin)).with_name("version.py").read_text("utf-8")
    return not is_cpu_build and (os.path.exists(_AMD_GPU) or any(map(_is_installed, _GPU_DRIVERS)))


def _is_installed(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
