"""Quantised encoders in the user's cache folder, so that only a model's first run pays for making them."""

import logging
import os
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from rsttools.core.files import replacing
from rsttools.version import __version__

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("RSTTOOLS_CACHE") or Path(root, "rsttools"))


def quantised_weights(identity: object, quantise: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
    """Processes that start together may each quantise them. They write the same file, and write it atomically."""
    path = cache_folder() / f"{sha256(repr((__version__, identity)).encode()).hexdigest()[:32]}.safetensors"
    try:
        return load_file(path)
    except (OSError, SafetensorError):
        weights = quantise()
    try:
        with replacing(path) as temporary:
            save_file(weights, temporary)
    except (OSError, SafetensorError) as error:
        log.debug("the quantised weights are not kept: %s", error)
    return weights
