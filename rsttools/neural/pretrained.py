"""Finding a Hugging Face encoder: in a folder, in the cache, or by a download that is announced."""

import logging
import sys
from pathlib import Path
from typing import NamedTuple

import huggingface_hub
import transformers
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from rsttools.errors import ModelError
from rsttools.neural.settings import EncoderSettings

log = logging.getLogger(__name__)

# Shown by default to Python callers too, though it is no warning.
_NOTICE = logging.WARNING + 1
_SMALL_FILES = ["config.json", "tokenizer*.json", "special_tokens_map.json", "vocab.*", "merges.txt", "*.model"]
_WEIGHTS = ["model.safetensors", "pytorch_model.bin"]


class Pretrained(NamedTuple):
    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase
    revision: str | None
    """The commit that was loaded, so that a model trained on it can name it; None for a folder."""


def load_pretrained(settings: EncoderSettings) -> Pretrained:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    folder = Path(settings.name)
    try:
        if folder.is_dir():
            return _load(folder)._replace(revision=None)
        try:
            return _load(_snapshot(settings, _WEIGHTS, offline=True))
        except (OSError, ValueError):
            return _load(_download(settings))
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot load the encoder {settings.name}: {str(error).splitlines()[0]}") from error


def _snapshot(settings: EncoderSettings, weights: list[str], offline: bool) -> Path:
    for name in weights:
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
            transformers.logging.enable_progress_bar()
        return _snapshot(settings, _WEIGHTS, offline=False)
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
        transformers.logging.disable_progress_bar()


def _load(folder: Path) -> Pretrained:
    """The cache names each snapshot's folder after its commit."""
    model = AutoModel.from_pretrained(folder, dtype="float32")
    return Pretrained(model, AutoTokenizer.from_pretrained(folder), folder.name)
