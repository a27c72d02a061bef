"""Quantised encoders in the user's cache folder, so that only a model's first run pays for making them."""

import logging
from collections.abc import Callable

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from rsttools.core.files import replacing
from rsttools.model_files.cache import cache_path
from rsttools.version import __version__

log = logging.getLogger(__name__)


def quantised_weights(identity: object, quantise: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
    """Processes that start together may each quantise them. They write the same file, and write it atomically."""
    path = cache_path("int8", (__version__, identity))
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
