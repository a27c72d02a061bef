"""Downloading an encoder from Hugging Face, with a notice before and, if it fails, the cause and its remedy."""

import logging
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

from rsttools.core.errors import ModelError
from rsttools.neural.encoders.hub_cache import CONFIG, PICKLED_WEIGHTS, WEIGHTS, cache_folder
from rsttools.neural.settings import EncoderSettings

log = logging.getLogger(__name__)

# Shown by default to Python callers too, though it is no warning.
_NOTICE = logging.WARNING + 1
_SMALL_FILES = [CONFIG, "tokenizer*.json", "special_tokens_map.json", "vocab.*", "merges.txt", "*.model"]
_COPY_A_CACHE = "or set HF_HOME to a copy of another machine's ~/.cache/huggingface"


def is_complete(name: str, folder: Path) -> bool:
    """Whether a cached snapshot has every file that a download would fetch. This needs no network."""
    _quieten()
    with suppress(OSError, ValueError):
        return any(
            (_snapshot(name, folder.name, weights, offline=True) / weights).exists()
            for weights in (WEIGHTS, PICKLED_WEIGHTS)
        )
    return False


def download(settings: EncoderSettings) -> Path:
    """The encoder's folder in the cache, which is named after its commit."""
    _quieten()
    try:
        # Checking first means that a download that cannot start gets one message, not a notice and an error.
        weights = _weights_on_offer(settings)
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
        log.log(_NOTICE, "downloading the encoder %s from Hugging Face; later runs need no network", settings.name)
        if sys.stderr.isatty() and log.isEnabledFor(_NOTICE):
            enable_progress_bars()
        folder = _snapshot(settings.name, settings.revision, weights, offline=False)
        if not (folder / weights).exists():
            raise ConnectionError("the download broke off")
        return folder
    except ModelError:
        raise
    except Exception as error:  # The hub passes on whatever its HTTP client raises.
        raise ModelError(f"the encoder {settings.name} {_explain(error, settings)}") from error
    finally:
        disable_progress_bars()


def _quieten() -> None:
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    disable_progress_bars()


def _endpoint() -> str | None:
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None


def _snapshot(name: str, revision: str | None, weights: str, offline: bool) -> Path:
    folder = huggingface_hub.snapshot_download(
        name,
        revision=revision,
        allow_patterns=[*_SMALL_FILES, weights],
        local_files_only=offline,
        cache_dir=cache_folder(),
        endpoint=_endpoint(),
    )
    return Path(folder)


def _weights_on_offer(settings: EncoderSettings) -> str:
    if not _is_on_offer(settings, CONFIG):
        raise ModelError(f"{settings.name} on Hugging Face has no {CONFIG}, so it is no encoder; name another")
    for weights in (WEIGHTS, PICKLED_WEIGHTS):
        if _is_on_offer(settings, weights):
            return weights
    raise ModelError(
        f"{settings.name} on Hugging Face has no weights in {WEIGHTS} or {PICKLED_WEIGHTS}; name another encoder"
    )


def _is_on_offer(settings: EncoderSettings, file: str) -> bool:
    url = huggingface_hub.hf_hub_url(settings.name, file, revision=settings.revision, endpoint=_endpoint())
    try:
        huggingface_hub.get_hf_file_metadata(url)
    except errors.EntryNotFoundError:
        return False
    return True


def _explain(error: BaseException, settings: EncoderSettings) -> str:
    # The hub reports most failures in mid-download as a file that is missing from the cache.
    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    match error:
        case errors.OfflineModeIsEnabled():
            variable = "HF_HUB_OFFLINE" if os.environ.get("HF_HUB_OFFLINE") else "TRANSFORMERS_OFFLINE"
            return f"is not cached, and {variable} forbids a download; unset it for one run, {_COPY_A_CACHE}"
        case errors.HFValidationError():
            return "is no folder, and no Hugging Face name such as FacebookAI/roberta-base"
        case errors.GatedRepoError():
            return "is gated; accept its terms on Hugging Face, and set HF_TOKEN"
        case errors.RepositoryNotFoundError():
            return "is no folder, and Hugging Face has no such model; check the name, or set HF_TOKEN if it is private"
        case errors.RevisionNotFoundError():
            return f"has no revision {settings.revision} on Hugging Face; check encoder.revision"
        case errors.HfHubHTTPError():
            status = error.response.status_code
            remedy = "check HF_TOKEN and any proxy" if status in (401, 403, 407) else "try again later"
            return f"could not be downloaded, as Hugging Face answered {status}; {remedy}"
        case OSError(errno=int()) if not isinstance(error, ConnectionError | TimeoutError):
            return (
                f"could not be saved in {cache_folder()}: {error.strerror}; "
                "set HF_HUB_CACHE to a folder that can be written and has room"
            )
    cause = (str(error) or type(error).__name__).splitlines()[0]
    return f"is not cached and could not be downloaded ({cause}); run once with a network, {_COPY_A_CACHE}"
