"""What a run may do to its output folder: a finished model there is someone's work.

Every stage trains inside the work folder. The output gets a model only when the last one has finished.
"""

import logging
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, ModelError
from rsttools.core.files import replacing
from rsttools.formats.ledger import digest, input_digest
from rsttools.model_files.checkpoint import ENCODER_FILE, read_embedded_bert
from rsttools.model_files.manifest import MANIFEST, SIGNAL_WEIGHTS, WEIGHTS, Manifest, SignalManifest, moved_manifest
from rsttools.model_files.weight_file import check_weight_file
from rsttools.text.tokenizer import UDPIPE
from rsttools.training.config import Config
from rsttools.training.held_out import SeenTexts

log = logging.getLogger(__name__)

WORK_FOLDER = ".training"
"""Inside a model's folder, until that model is finished."""
CHECKPOINT = "checkpoint.pt"
_OTHER_RUN = "another config or other data, or from another start model"
_PROGRESS = (f"**/{CHECKPOINT}", "**/round-*", f"stage-*/{MANIFEST}")
_NETWORK_FILES = (WEIGHTS, ENCODER_FILE, SIGNAL_WEIGHTS, SignalManifest.FILE, SeenTexts.FILE)


def run_identity(
    config: Config, documents: Iterable[Document], encoder: str | None = None, stage_before: str | None = None
) -> str:
    """The settings, and the data and models by their content. `encoder` is the fingerprint of a local one."""
    data = digest([input_digest(document) for document in documents])
    models = [folder and Manifest.read(folder).sha256 for folder in map(config.model_folder, ("start_from", "teacher"))]
    treebanks = {code: replace(own, train=(), dev=(), text=()) for code, own in config.treebanks.items()}
    training = replace(config.training, start_from=None, teacher=None, cache=None, checkpoint_minutes=0)
    config = replace(config, encoder=replace(config.encoder, revision=encoder or config.encoder.revision))
    return digest(
        asdict(config) | {"data": treebanks, "more_data": None, "training": training}, data, models, stage_before
    )


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    resume: bool
    force: bool

    @property
    def work(self) -> Path:
        return self.path / WORK_FOLDER

    def stage_folder(self, number: int, identity: str) -> Path:
        """Its name keeps a stage from going on with the work of another config or other data."""
        return self.work / f"stage-{number}-{identity}"

    def check(self) -> None:
        """What can be refused before the data is read."""
        if self.resume or self.force:
            return
        if self._stages_with_progress():
            raise self._refusal("a run here is unfinished; go on with --resume, or start again with --force")
        if (self.path / MANIFEST).exists():
            raise self._refusal("a model is here already; give --output another folder, or replace it with --force")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against other runs, where the system can lock a folder. The lock ends with its process."""
        self.path.mkdir(parents=True, exist_ok=True)
        with ExitStack() as held:
            if sys.platform != "win32":
                import fcntl

                held.callback(os.close, descriptor := os.open(self.path, os.O_RDONLY))
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except OSError as error:
                    if isinstance(error, BlockingIOError):
                        raise self._refusal("another run is training here; give --output another folder") from error
            self.check()  # Another run may have ended while the data was read.
            yield

    def begin(self, stages: Sequence[Path], identity: str, architecture: str) -> bool:
        """Make way for the run that has these stage folders. False if it has finished already."""
        if not self.resume:
            delete_folder(self.work)
            return True
        begun = self._stages_with_progress()
        if (self.path / MANIFEST).exists():
            is_own = self._finished_run(architecture) == identity
            if is_own and begun.isdisjoint(stages):
                log.info("%s: this run has finished already", self.path)
                with suppress(OSError):
                    (self.path / MANIFEST).touch()  # Or make would ask again every time.
                return False
            if not is_own and not self.force:
                remedy = "give --output another folder, or add --force to replace it"
                raise self._refusal(f"the model here is damaged, or was made by {_OTHER_RUN}; {remedy}")
        if begun.difference(stages):
            fault = f"the unfinished run here began with {_OTHER_RUN}"
            if not self.force:
                raise self._refusal(f"{fault}; restore them, or add --force to train the changed stages again")
            log.warning("%s: %s, so the changed stages start again", self.path, fault)
            for stale in begun.difference(stages):
                delete_folder(stale)
        return True

    def finish(self, stage: Path) -> None:
        """Take the last stage's model. It is copied, so that a run that is killed here can still resume."""
        names = {name for name in (*_NETWORK_FILES, UDPIPE) if (stage / name).exists()}
        with ExitStack() as copies:
            # The copies get their names once all are made, in reverse order, so the manifest comes last.
            copies.enter_context(replacing(self.path / MANIFEST)).write_bytes(moved_manifest(stage, self.path))
            for name in names:
                shutil.copyfile(stage / name, copies.enter_context(replacing(self.path / name)))
            for name in self._files_of_model() - names:
                (self.path / name).unlink(missing_ok=True)
        delete_folder(self.work)

    def _stages_with_progress(self) -> set[Path]:
        files = (file for pattern in _PROGRESS for file in self.work.glob(pattern))
        return {self.work / file.relative_to(self.work).parts[0] for file in files}

    def _finished_run(self, architecture: str) -> str | None:
        """None unless its model is whole."""
        with suppress(ModelError):
            model = Manifest.read(self.path)
            check_weight_file(self.path / (UDPIPE if model.architecture == "udpipe" else WEIGHTS), model.sha256)
            if model.network_settings().embeds_encoder:
                read_embedded_bert(self.path)
            if architecture != "signals":
                return model.training.get("run")
            head = SignalManifest.read(self.path, model)
            check_weight_file(self.path / SIGNAL_WEIGHTS, head.sha256)
            return head.training.get("run")
        return None

    def _files_of_model(self) -> set[str]:
        """Of the one that is here. A tokenizer beside a network is the user's own."""
        if not (self.path / MANIFEST).exists():
            return set()
        with suppress(ModelError):
            if Manifest.read(self.path).architecture == "udpipe":
                return {UDPIPE}
        return set(_NETWORK_FILES)

    def _refusal(self, cause: str) -> ConfigError:
        return ConfigError(cause, str(self.path))


def delete_folder(folder: Path) -> None:
    """It is renamed first, so that a run that is killed meanwhile leaves no part of it to resume from."""
    doomed = folder.with_name(f"{folder.name}.deleted")
    shutil.rmtree(doomed, ignore_errors=True)
    if folder.exists():
        shutil.rmtree(folder.rename(doomed))
