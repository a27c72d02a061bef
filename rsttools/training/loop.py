"""The one training loop, for every network."""

import logging
import math
import random
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import fmean

import torch

from rsttools.core.errors import ConfigError
from rsttools.core.progress_bar import with_progress_bar
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.settings import labels_key
from rsttools.model_files.weight_file import read_weights
from rsttools.neural.building import collect_vocabularies
from rsttools.neural.device import OutOfMemory, reporting_memory_errors
from rsttools.neural.network import Network
from rsttools.neural.storage import save_network
from rsttools.training.config import Config
from rsttools.training.dev import describe_scores, score_and_calibrate
from rsttools.training.distillation import Student
from rsttools.training.output_folder import CHECKPOINT
from rsttools.training.progress import Progress
from rsttools.training.schedule import Batch, cut_short, learning_rate_share, plan_epochs
from rsttools.training.signals import SignalNetwork
from rsttools.training.stage import Stage
from rsttools.training.start_model import (
    kept_calibration,
    knows_the_scheme,
    languages_in_scheme,
    report_new_schemes,
    unknown_labels,
    with_inventory,
    with_rates_for_size,
    with_treebank_embedding,
)

log = logging.getLogger(__name__)

_UNPROTECTED = "some of the data is new to the start model, so training is at full rates, and may make it worse on %s"


def train_on_trees(stage: Stage) -> None:
    config, train, dev, checkpoint = stage.config, stage.train, stage.dev, stage.work / CHECKPOINT
    start = Manifest.read(stage.start) if stage.start else None
    if config.training.start_share and not start:
        raise ConfigError("training.start_share needs training.start_from, or a stage before this one")
    is_protected = stage.is_first and config.training.protect_start and start and knows_the_scheme(start, config, train)
    config = with_rates_for_size(config, train) if is_protected else config
    calibration = kept_calibration(config, start, train, dev)
    settings = config.training
    network, learner = _new_learner(stage)
    origin = "the start model"
    if start and (dropped := _dropped_treebanks(start, config)):
        log.warning("the new model loses the start model's treebanks %s; to keep one, give it in more_data", dropped)
        origin = "what is left of the start model"
    if start and config.parses:
        report_new_schemes(start, network.vocabularies, train)
    new_labels = ""
    if start and stage.is_first and config.parses:
        known = languages_in_scheme(start, train)
        new_labels = unknown_labels(start, network.vocabularies, known)
        if known and settings.protect_start and not is_protected:
            log.warning(_UNPROTECTED, ", ".join(sorted(known)))
    if new_labels:
        log.warning("the start model lacks these labels, so check their spelling and nuclearity: %s", new_labels)
    plan = plan_epochs(network, train, config)
    progress = Progress(learner.trained_weights(), settings)
    if checkpoint.exists():
        progress.restore(checkpoint)
        log.info("resuming at step %d", progress.step)
    weight_count = sum(weight.numel() for weight in progress.weights.values())
    log.info("training %s weights on %d documents; %d more are for dev", f"{weight_count:,}", len(train), len(dev))

    def score_and_save(epoch: int, network: Network) -> str:
        if isinstance(network, SignalNetwork):
            evaluate, save = network.score_and_calibrate, network.save
        else:
            evaluate, save = partial(score_and_calibrate, network), partial(save_network, network)
        with progress.averaged():
            scores, score = evaluate(dev)
            network.calibration |= start.curves if start and epoch == 0 else calibration
            # The start model wins a tie, and otherwise the later epoch.
            improved = score > progress.best_score or score == progress.best_score and progress.best_epoch != 0
            if improved:
                progress.best_score, progress.best_epoch = score, epoch
                save(stage.manifest(config, scores, epoch), stage.output, settings.storage)
        progress.epochs_scored, progress.losses = epoch, []
        progress.save(checkpoint)
        return f"{describe_scores(scores)}; saved" if improved else describe_scores(scores)

    if is_protected and not checkpoint.exists():
        # The output for a new label is random until it is trained, so the start model is scored and saved without it.
        outcome = score_and_save(0, _new_network(stage, with_new_labels=False) if new_labels else network)
        log.info("epoch 0, %s: %s", origin, outcome)
    epochs, planned_steps = cut_short(plan, settings.max_steps), sum(map(len, plan))
    for epoch in range(progress.epochs_scored + 1, len(epochs) + 1):
        started = time.monotonic()
        network.train()
        done = progress.step - sum(map(len, epochs[: epoch - 1]))
        batches = with_progress_bar(epochs[epoch - 1][done:], f"epoch {epoch}", "steps")
        _run_steps(learner, batches, planned_steps, config, progress, checkpoint)
        loss, seconds = fmean(progress.losses or [0]), time.monotonic() - started
        log.info("epoch %d/%d: loss %.3f; %.0f s; %s", epoch, len(plan), loss, seconds, score_and_save(epoch, network))
    if progress.step < planned_steps:
        log.info("max_steps ended the training after %d of its %d steps", progress.step, planned_steps)
    if progress.best_epoch == 0:
        log.info("no epoch beat epoch 0 on dev, so %s is kept", origin)


def _dropped_treebanks(start: Manifest, config: Config) -> str:
    """Tuning moves the encoder and the heads that all treebanks share, so one with no data here cannot be kept."""
    if len(start.languages) == 1 or config.architecture == "signals":
        return ""
    return ", ".join(code for code in start.languages if code not in config.treebanks)


def _new_learner(stage: Stage) -> tuple[Network, Network | Student]:
    """The network that will be saved, and what computes its loss."""
    config = stage.config
    if config.architecture == "signals":
        head = SignalNetwork(stage)
        return head, head
    network, teacher = _new_network(stage), config.model_folder("teacher")
    return network, Student(network, teacher, config.language, stage.device, stage.precision) if teacher else network


def _new_network(stage: Stage, with_new_labels: bool = True) -> Network:
    config = stage.config
    torch.manual_seed(config.seed)
    vocabularies, weights = collect_vocabularies(config, stage.train), {}
    if stage.start:
        start = Manifest.read(stage.start)
        weights = read_weights(stage.start, start)
        vocabularies = with_treebank_embedding(vocabularies, start, config.language)
        if not with_new_labels:
            vocabularies |= {key: [] for key in ("labels", *map(labels_key, config.treebanks)) if key in vocabularies}
        vocabularies = with_inventory(vocabularies, start, stage.train) if config.parses else vocabularies
    return stage.network(config, vocabularies, weights)


def _run_steps(
    learner: Network | Student,
    batches: Iterable[Batch],
    planned_steps: int,
    config: Config,
    progress: Progress,
    checkpoint: Path,
) -> None:
    settings = config.training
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
        progress.losses.append(loss)
        if time.monotonic() - saved_at >= 60 * settings.checkpoint_minutes:
            progress.save(checkpoint)
            saved_at = time.monotonic()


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
