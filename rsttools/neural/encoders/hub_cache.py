"""Where Hugging Face's cache keeps an encoder. Importing the hub's client to ask would take most of a second."""

import os
from pathlib import Path

from rsttools.neural.settings import EncoderSettings

CONFIG, TOKENIZER, WEIGHTS, PICKLED_WEIGHTS = "config.json", "tokenizer.json", "model.safetensors", "pytorch_model.bin"


def cache_folder() -> Path:
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    folder = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or Path(home, "hub")
    return Path(os.path.expandvars(os.path.expanduser(folder)))


def snapshots(settings: EncoderSettings) -> list[Path]:
    """The folders, each named after its commit, that may hold this encoder. The best comes first.

    A download by commit records no branch. So settings with no revision accept any commit, the latest download first.
    """
    repository = cache_folder() / f"models--{settings.name.replace('/', '--')}"
    revision = settings.revision or "main"
    reference = repository / "refs" / revision
    commit = reference.read_text("utf-8").strip() if os.path.isfile(reference) else revision
    found = [folder for folder in repository.glob("snapshots/*") if folder.name == commit or not settings.revision]
    # A link whose file has been deleted needs a download.
    whole = [folder for folder in found if folder.is_dir() and all(file.exists() for file in folder.iterdir())]
    return sorted(whole, key=lambda folder: (folder.name == commit, folder.stat().st_mtime), reverse=True)


def has_usual_files(folder: Path) -> bool:
    return all((folder / name).exists() for name in (CONFIG, TOKENIZER, WEIGHTS))
