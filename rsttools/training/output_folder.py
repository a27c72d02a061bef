"""What a run may do to its output folder: a finished model there is someone's work."""

import logging
import shutil
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, ModelError
from rsttools.formats.ledger import digest, input_digest
from rsttools.model_files.manifest import MANIFEST, Manifest, SignalManifest
from rsttools.training.config import Config

log = logging.getLogger(__name__)

WORK_FOLDER = ".training"
"""Inside the model folder, until the run ends."""
CHECKPOINT = "checkpoint.pt"
_PROGRESS = (f"**/{CHECKPOINT}", "**/round-*", f"stage-*/{MANIFEST}")


def data_identity(documents: Iterable[Document]) -> str:
    return digest([input_digest(document) for document in documents])


def run_identity(config: Config, data: str, stage_before: str | None = None) -> str:
    """The settings, and the data and models by their content, wherever those lie."""
    models = [folder and Manifest.read(folder).sha256 for folder in map(config.model_folder, ("start_from", "teacher"))]
    treebanks = {code: replace(own, train=(), dev=(), text=()) for code, own in config.treebanks.items()}
    training = replace(config.training, start_from=None, teacher=None, cache=None, checkpoint_minutes=0)
    return digest(
        asdict(config) | {"data": treebanks, "more_data": None, "training": training}, data, models, stage_before
    )


def check_output(output: Path, resume: bool, force: bool) -> None:
    """What can be refused before the data is read."""
    is_unfinished = any(any((output / WORK_FOLDER).glob(pattern)) for pattern in _PROGRESS)
    if is_unfinished and not resume:
        if not force:
            raise ConfigError("a run here is unfinished; go on with --resume, or start again with --force", str(output))
        shutil.rmtree(output / WORK_FOLDER)
    if (output / MANIFEST).exists() and not resume and not force:
        raise ConfigError(
            "a model is here already; give --output another folder, or replace it with --force", str(output)
        )


def has_finished(output: Path, config: Config, identity: str, force: bool) -> bool:
    """Whether this very run has. The model of any other is refused, without `force`."""
    if not (output / MANIFEST).exists() or (output / WORK_FOLDER).exists():
        return False
    try:
        model = Manifest.read(output)
        recipe = (SignalManifest.read(output, model) if config.architecture == "signals" else model).training
    except ModelError:
        recipe = {}
    if recipe.get("run") == identity:
        log.info("%s: this run has finished already", output)
        return True
    if not force:
        remedy = "give --output another folder, or replace it with --force"
        raise ConfigError(f"the model here was made by another config or other data; {remedy}", str(output))
    return False
