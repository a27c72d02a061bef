"""The one training loop, for every network."""

import logging
import math
import random
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.core.files import file_identity
from rsttools.core.progress_bar import with_progress_bar
from rsttools.model_files.checkpoint import ENCODER_FILE
from rsttools.model_files.manifest import Manifest
from rsttools.neural.building import build_network, collect_vocabularies
from rsttools.neural.device import pick_device
from rsttools.neural.memory import OutOfMemory, reporting_memory_errors
from rsttools.neural.network import Network
from rsttools.neural.storage import save_network
from rsttools.runtime.hardware import AUTOMATIC, Hardware
from rsttools.training.adaptation import gently, languages_in_scheme, with_inventory
from rsttools.training.config import Config, expand_path
from rsttools.training.corpus import load_corpus
from rsttools.training.dev import score_and_calibrate
from rsttools.training.distillation import Student
from rsttools.training.output_folder import (
    CHECKPOINT,
    WORK_FOLDER,
    check_output,
    data_identity,
    has_finished,
    run_identity,
)
from rsttools.training.progress import Progress
from rsttools.training.schedule import Batch, cut_short, learning_rate_share, plan_epochs
from rsttools.training.signals import SignalNetwork
from rsttools.training.transfer import start_from
from rsttools.training.tuning import prepare_for_training

log = logging.getLogger(__name__)

_PATHS = ("cache", "start_from", "teacher")
_LOGGED = {
    "segmentation": "segmentation",
    "segmentation_intra_sentential": "inside sentences",
    "parseval.span": "span",
    "parseval.nuclearity": "nuclearity",
    "parseval.full": "full",
    "signals.connectives": "connectives",
    "signals.markers": "markers",
    "signals.type": "signals",
    "signals.tokens": "with words",
    "secondary_edges.full": "secondary edges",
}


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Weight decay drives idle weights to denormal numbers, which a CPU multiplies slowly."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_flushing_denormals()
@reporting_memory_errors()
def train_network(
    config: Config, output: Path, resume: bool = False, hardware: Hardware = AUTOMATIC, force: bool = False
) -> None:
    for key in ("start_from", "teacher"):
        if (model := config.model_folder(key)) and file_identity(model) == file_identity(output):
            raise ConfigError(f"this is the model in training.{key}; give --output another folder", str(output))
    check_output(output, resume, force)
    work = output / WORK_FOLDER
    checkpoint = work / CHECKPOINT
    device = pick_device(hardware.device)
    if hardware.threads:
        torch.set_num_threads(hardware.threads)
    train, dev = load_corpus(config)
    data = data_identity([*train, *dev])
    identity = run_identity(config, data)
    if resume and has_finished(output, config, identity, force):
        return
    is_protected = config.training.protect_start and _knows_the_scheme(config, train)
    config = gently(config, train) if is_protected else config
    settings = config.training
    cache = Path(expand_path(settings.cache)) if settings.cache else work / "cache"
    network, learner = _new_learner(config, train, cache, hardware.precision, device)
    if isinstance(network, SignalNetwork):
        evaluate, save = network.score_and_calibrate, network.save
    else:
        evaluate, save = partial(score_and_calibrate, network), partial(save_network, network)
    plan = plan_epochs(network, train, config)
    progress = Progress(learner.trained_weights(), network.vocabularies, config, data)
    if checkpoint.exists():
        progress.restore(checkpoint)
        log.info("resuming at step %d", progress.step)
    work.mkdir(parents=True, exist_ok=True)
    weight_count = sum(weight.numel() for weight in progress.weights.values())
    log.info("training %s weights on %d documents; %d more are for dev", f"{weight_count:,}", len(train), len(dev))

    def score_and_save(epoch: int) -> str:
        progress.swap_averages()
        scores, score = evaluate(dev)
        # The start model wins a tie, and otherwise the later epoch.
        improved = score > progress.best_score or score == progress.best_score and progress.best_epoch != 0
        if improved:
            progress.best_score, progress.best_epoch = score, epoch
            save(_manifest(config, scores, epoch, identity), output, settings.storage)
        progress.swap_averages()
        progress.epochs_scored = epoch
        progress.save(checkpoint)
        shown = ", ".join(f"{name} {scores[key]:.1f}" for key, name in _LOGGED.items() if key in scores)
        return f"dev {shown}; saved" if improved else f"dev {shown}"

    if is_protected and not checkpoint.exists():
        log.info("epoch 0, the start model: %s", score_and_save(0))
    epochs, planned_steps = cut_short(plan, settings.max_steps), sum(map(len, plan))
    for epoch in range(progress.epochs_scored + 1, len(epochs) + 1):
        started = time.monotonic()
        network.train()
        done = progress.step - sum(map(len, epochs[: epoch - 1]))
        batches = with_progress_bar(epochs[epoch - 1][done:], f"epoch {epoch}", "steps")
        loss = _run_steps(learner, batches, planned_steps, config, progress, checkpoint)
        seconds = time.monotonic() - started
        log.info("epoch %d/%d: loss %.3f; %.0f s; %s", epoch, len(plan), loss, seconds, score_and_save(epoch))
    if progress.best_epoch == 0:
        log.info("no epoch beat the start model on dev, so %s holds the start model", output)
    shutil.rmtree(work)


def _knows_the_scheme(config: Config, train: list[Document]) -> bool:
    """Whether the start model has the data's labels, or for a segmenter alone, its language."""
    if config.architecture == "signals" or not (folder := config.model_folder("start_from")):
        return False
    start, languages = Manifest.read(folder), {str(document.language) for document in train}
    if start.architecture != config.architecture:
        return False
    return languages <= (languages_in_scheme(start, train) if config.parses else set(start.languages))


def _new_learner(
    config: Config, train: list[Document], cache: Path, precision: str, device: torch.device
) -> tuple[Network, Network | Student]:
    """The network that will be saved, and what computes its loss."""
    if config.architecture == "signals":
        head = SignalNetwork(config, train, cache, precision, device)
        return head, head
    torch.manual_seed(config.seed)
    prepare = partial(prepare_for_training, cache=cache, precision=precision, device=device)
    start, teacher = (config.model_folder(key) for key in ("start_from", "teacher"))
    embedding = start if start and (start / ENCODER_FILE).exists() else None
    vocabularies = collect_vocabularies(config, train)
    if start and config.parses:
        manifest = Manifest.read(start)
        vocabularies = with_inventory(vocabularies, manifest, languages_in_scheme(manifest, train))
    network = build_network(config, vocabularies, prepare, embedding)
    if start:
        start_from(network, start)
    return network, (Student(network, teacher, prepare) if teacher else network).to(device)


def _run_steps(
    learner: Network | Student,
    batches: Iterable[Batch],
    planned_steps: int,
    config: Config,
    progress: Progress,
    checkpoint: Path,
) -> float:
    settings = config.training
    losses = []
    saved_at = time.monotonic()
    for batch in batches:
        # Seeding each step makes a resumed run the same as an unbroken one.
        torch.manual_seed(random.Random(f"{config.seed} step {progress.step}").getrandbits(32))
        for group in progress.optimizer.param_groups:
            group["lr"] = group["peak"] * learning_rate_share(settings, progress.step, planned_steps)
        loss = set_gradients(learner, batch)
        if not math.isfinite(loss):
            raise ConfigError(f"the loss diverged at step {progress.step}; lower the learning rates")
        if settings.clip:
            torch.nn.utils.clip_grad_norm_(progress.weights.values(), settings.clip)
        progress.optimizer.step()
        progress.optimizer.zero_grad()
        progress.update_averages(settings.averaging)
        progress.step += 1
        losses.append(loss)
        if time.monotonic() - saved_at >= 60 * settings.checkpoint_minutes:
            progress.save(checkpoint)
            saved_at = time.monotonic()
    return sum(losses) / max(1, len(losses))


def set_gradients(learner: Network | Student, batch: Batch) -> float:
    """Set the gradients and return the loss. A batch that the GPU has no room for is taken in ever smaller parts."""
    size, terms = len(batch), learner.loss_terms(batch)
    while size:
        try:
            with reporting_memory_errors():
                return sum(_backward(learner, batch[at : at + size], terms) for at in range(0, len(batch), size))
        except OutOfMemory:
            learner.zero_grad()
            size //= 2
    raise ConfigError("one document is too much for the device's memory; tune fewer layers, or use --device cpu")


def _backward(learner: Network | Student, part: Batch, batch_terms: int) -> float:
    loss = learner.loss(part) * (learner.loss_terms(part) / batch_terms)
    loss.backward()
    return loss.item()


def _manifest(config: Config, scores: dict[str, float], epoch: int, identity: str) -> Manifest:
    # Paths are the trainer's own business, and a model is made to be shared.
    recipe = {key: value for key, value in asdict(config.training).items() if key not in _PATHS}
    start = config.model_folder("start_from")
    # Its weights live on in these, and so do the terms of what it learnt from.
    inherited = Manifest.read(start).corpora if start and config.architecture != "signals" else ()
    return Manifest(
        architecture=config.architecture,
        language=config.language,
        corpora=tuple(dict.fromkeys(inherited + config.corpora)),
        scores={name: round(score, 2) for name, score in scores.items()},
        training={**recipe, "seed": config.seed, "kept_epoch": epoch, "run": identity},
        sha256="",
    )
