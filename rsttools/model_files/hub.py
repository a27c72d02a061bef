"""Downloading an encoder from Hugging Face, with a notice before and, if it fails, the cause and its remedy."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import TypeVar

from rsttools.core.errors import ModelError
from rsttools.model_files.settings import EncoderSettings

log = logging.getLogger(__name__)

T = TypeVar("T")

CONFIG, TOKENIZER = "config.json", "tokenizer.json"
CHECKPOINT, PICKLED_CHECKPOINT = "model.safetensors", "pytorch_model.bin"

# Shown by default to Python callers too, though it is no warning.
_NOTICE = logging.WARNING + 1
_CONNECT_SECONDS = 3
_SILENT_SECONDS = 5
_RETRY_SECONDS = (1, 2, 4, 8)
_VOCABULARIES = ["tokenizer*.json", "special_tokens_map.json", "vocab.*", "merges.txt", "*.model"]
_COPY_A_CACHE = "or set HF_HOME to a copy of another machine's ~/.cache/huggingface"


def cached_snapshot(settings: EncoderSettings) -> Path | None:
    """The encoder's folder in Hugging Face's cache, if it is whole there."""
    _quieten()
    for revision, checkpoint in product(_cached_revisions(settings), (CHECKPOINT, PICKLED_CHECKPOINT)):
        with suppress(OSError, ValueError):
            if folder := _snapshot_with(checkpoint, settings.name, revision, offline=True):
                return folder
    return None


def snapshot(settings: EncoderSettings) -> Path:
    """The same, after a download if that is needed."""
    from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

    if folder := cached_snapshot(settings):
        return folder
    began = time.time()
    try:
        # One small file comes first, so that a download that cannot start gets one message, and no notice.
        commit = _download(settings, CONFIG).parent.name
        log.log(_NOTICE, "downloading the encoder %s from Hugging Face; later runs need no network", settings.name)
        if sys.stderr.isatty() and log.isEnabledFor(_NOTICE):
            enable_progress_bars()
        for checkpoint in (CHECKPOINT, PICKLED_CHECKPOINT):
            if folder := _started(partial(_snapshot_with, checkpoint, settings.name, commit, offline=False)).result():
                _delete_abandoned_downloads(folder, began)
                return folder
    except Exception as error:  # The hub passes on whatever its HTTP client raises.
        raise ModelError(f"the encoder {settings.name} {_explain(error, settings)}") from error
    finally:
        disable_progress_bars()
    raise ModelError(f"{settings.name} on Hugging Face has no weights in {CHECKPOINT} or {PICKLED_CHECKPOINT}")


def tokenizer_file(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    settings = EncoderSettings(name=name)
    _quieten()
    for revision in _cached_revisions(settings):
        with suppress(OSError, ValueError):
            return Path(hf_hub_download(name, TOKENIZER, revision=revision, local_files_only=True))
    try:
        return _download(settings, TOKENIZER)
    except Exception as error:  # The hub passes on whatever its HTTP client raises.
        raise ModelError(f"the tokenizer {name} {_explain(error, settings, TOKENIZER)}") from error


def _quieten() -> None:
    from huggingface_hub import constants
    from huggingface_hub.utils.logging import set_verbosity
    from huggingface_hub.utils.tqdm import disable_progress_bars

    constants.HF_HUB_DISABLE_TELEMETRY = True
    set_verbosity(logging.CRITICAL)
    disable_progress_bars()


def _cached_revisions(settings: EncoderSettings) -> list[str | None]:
    """A download by commit records no branch, so settings with no revision accept any commit."""
    from huggingface_hub import constants, errors, scan_cache_dir

    with suppress(errors.CacheNotFound, OSError, ValueError):
        repositories = () if settings.revision else scan_cache_dir(constants.HF_HUB_CACHE).repos
        commits = [commit for one in repositories if one.repo_id == settings.name for commit in one.revisions]
        return [settings.revision, *(one.commit_hash for one in sorted(commits, key=lambda one: -one.last_modified))]
    return [settings.revision]


def _download(settings: EncoderSettings, file: str) -> Path:
    from huggingface_hub import hf_hub_download, hf_hub_url

    _require_network(hf_hub_url(settings.name, file, revision=settings.revision))
    download = _started(lambda: hf_hub_download(settings.name, file, revision=settings.revision))
    if wait([download], _SILENT_SECONDS).not_done:
        log.log(_NOTICE, "waiting for Hugging Face, which is busy or slow; this may take several minutes")
    return Path(download.result())


def _started(download: Callable[[], T]) -> Future[T]:
    """In a thread of its own, as the hub's client would finish its download before it obeyed Ctrl-C."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(_retrying(download))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _retrying(download: Callable[[], T]) -> T:
    """The hub's client asks a busy server again about a file, but not for its content."""
    from huggingface_hub.errors import HfHubHTTPError

    for seconds in _RETRY_SECONDS:
        try:
            return download()
        except HfHubHTTPError as error:
            if error.response.status_code < 500 or error.response.request.method != "GET":
                raise
        time.sleep(seconds)
    return download()


def _delete_abandoned_downloads(snapshot: Path, began: float) -> None:
    """A killed run leaves its part behind. One that another run is still filling has changed since we began."""
    for part in (snapshot.parents[1] / "blobs").glob("*.incomplete"):
        with suppress(OSError):
            if part.stat().st_mtime < began:
                part.unlink()


def _require_network(url: str) -> None:
    """The hub's client retries for half a minute, which helps with a busy server but not with a missing network.

    The request has a thread of its own, as no timeout covers looking up a name or trying each of its addresses.
    """
    from huggingface_hub.errors import OfflineModeIsEnabled
    from huggingface_hub.utils import get_session, httpx  # type: ignore[attr-defined]

    events: list[str] = []
    errors: list[Exception] = []
    tracing = {"trace": lambda event, _: events.append(event)}

    def request() -> None:
        with suppress(Exception):  # Any other fault is the download's to meet, and to retry.
            try:
                get_session().head(url, timeout=2 * _CONNECT_SECONDS, extensions=tracing)
            except (httpx.ConnectError, httpx.ProxyError, OfflineModeIsEnabled) as error:
                errors.append(error)

    thread = threading.Thread(target=request, daemon=True)
    thread.start()
    thread.join(_CONNECT_SECONDS)
    if errors:
        raise errors[0]
    if events[-1:] == ["connection.connect_tcp.started"]:
        raise TimeoutError(f"no connection in {_CONNECT_SECONDS} seconds")


def _snapshot_with(checkpoint: str, name: str, revision: str | None, offline: bool) -> Path | None:
    from huggingface_hub import snapshot_download

    wanted = [CONFIG, *_VOCABULARIES, checkpoint]
    folder = Path(snapshot_download(name, revision=revision, allow_patterns=wanted, local_files_only=offline))
    # A link whose file has been deleted needs a download.
    return folder if all(file.exists() for file in (folder / checkpoint, *folder.iterdir())) else None


def _explain(error: BaseException, settings: EncoderSettings, file: str = CONFIG) -> str:
    from huggingface_hub import constants, errors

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
        case errors.RemoteEntryNotFoundError():
            return f"has no {file} on Hugging Face; name another"
        case errors.HfHubHTTPError():
            status = error.response.status_code
            remedy = "check HF_TOKEN and any proxy" if status in (401, 403, 407) else "try again later"
            return f"could not be downloaded, as Hugging Face answered {status}; {remedy}"
        case OSError(errno=int()) if not isinstance(error, ConnectionError | TimeoutError):
            return (
                f"could not be saved in {constants.HF_HUB_CACHE}: {error.strerror}; "
                "set HF_HUB_CACHE to a folder that can be written and has room"
            )
    cause = (str(error) or type(error).__name__).splitlines()[0]
    return f"is not cached and could not be downloaded ({cause}); run once with a network, {_COPY_A_CACHE}"
