"""Finding a Hugging Face encoder's files: in the cache, or by a download that is announced."""

import logging
import sys
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

from rsttools.core.errors import ModelError
from rsttools.neural.settings import EncoderSettings

log = logging.getLogger(__name__)

# Shown by default to Python callers too, though it is no warning.
_NOTICE = logging.WARNING + 1
_SMALL_FILES = ["config.json", "tokenizer*.json", "special_tokens_map.json", "vocab.*", "merges.txt", "*.model"]
_WEIGHTS = ["model.safetensors", "pytorch_model.bin"]


def snapshot(settings: EncoderSettings, offline: bool) -> Path:
    """The encoder's folder in the cache, which is named after its commit."""
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    disable_progress_bars()
    return _snapshot(settings, offline=True) if offline else _download(settings)


def _snapshot(settings: EncoderSettings, offline: bool) -> Path:
    for name in _WEIGHTS:
        patterns = [*_SMALL_FILES, name]
        folder = huggingface_hub.snapshot_download(
            settings.name, revision=settings.revision, allow_patterns=patterns, local_files_only=offline
        )
        if (Path(folder) / name).exists():
            return Path(folder)
    raise FileNotFoundError("it has no PyTorch weights")


def _download(settings: EncoderSettings) -> Path:
    try:
        # Asking first means that a machine with no network gets one message, not an announcement and an error.
        config = huggingface_hub.hf_hub_url(settings.name, "config.json", revision=settings.revision)
        huggingface_hub.get_hf_file_metadata(config)
        log.log(_NOTICE, "downloading the encoder %s from Hugging Face; later runs need no network", settings.name)
        if sys.stderr.isatty() and log.isEnabledFor(_NOTICE):
            enable_progress_bars()
        return _snapshot(settings, offline=False)
    except (HfHubHTTPError, HFValidationError) as error:
        raise ModelError(
            f"the encoder {settings.name} is no folder, and Hugging Face did not give it: {str(error).splitlines()[0]}"
        ) from error
    except Exception as error:  # The hub passes on whatever its HTTP client raises.
        raise ModelError(
            f"the encoder {settings.name} is not cached and could not be downloaded; run once with a network, "
            "or set HF_HOME to a copy of another machine's ~/.cache/huggingface"
        ) from error
    finally:
        disable_progress_bars()
