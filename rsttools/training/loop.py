"""The one training loop, for every network."""

import logging
import random
import shutil
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from rsttools import shipped
from rsttools.document import Document
from rsttools.errors import ConfigError
from rsttools.manifest import MANIFEST, Manifest
from rsttools.metrics.counts import Counts, count
from rsttools.neural.device import pick_device
from rsttools.neural.network import Network
from rsttools.neural.storage import network_class, read_weights, save_network
from rsttools.progress_bar import with_progress_bar
from rsttools.training.config import Config, TrainingSettings, expand_path
from rsttools.training.corpus import load_corpus
from rsttools.training.progress import Progress

log = logging.getLogger(__name__)

WORK_FOLDER = ".training"
"""Inside the model folder, until the run ends."""
_LOGGED = {
    "segmentation": "segmentation",
    "segmentation_intra_sentential": "inside sentences",
    "parseval.span": "span",
    "parseval.nuclearity": "nuclearity",
    "parseval.full": "full",
}


def train_network(config: Config, output: Path, resume: bool = False, device: str = "auto") -> None:
    work = output / WORK_FOLDER
    checkpoint = work / "checkpoint.pt"
    if checkpoint.exists() and not resume:
        raise ConfigError(f"a run here is unfinished; go on with --resume, or delete {work}", str(output))
    if resume and not work.exists() and (output / MANIFEST).exists():
        log.info("%s: this run has finished already", output)
        return
    target = pick_device(device)
    # Weight decay drives idle weights to denormal numbers, which a CPU multiplies slowly.
    torch.set_flush_denormal(True)
    train, dev = load_corpus(config)
    network = _new_network(config, train, work).to(target)
    examples = [example for document in train for example in network.examples(document)]
    if not examples:
        raise ConfigError("there is nothing to learn: no training tree has more than one EDU")
    progress = Progress(network, config, len(examples))
    if checkpoint.exists():
        progress.restore(checkpoint)
        log.info("resuming at step %d", progress.step)
    work.mkdir(parents=True, exist_ok=True)
    weight_count = sum(weight.numel() for weight in progress.weights.values())
    log.info("training %s weights on %d documents; %d more are for dev", f"{weight_count:,}", len(train), len(dev))

    for epoch in range(progress.epochs_scored + 1, config.training.epochs + 1):
        started = time.monotonic()
        loss = _run_epoch(network, examples, config, progress, epoch, checkpoint)
        progress.swap_averages()
        scores = _dev_scores(network, dev)
        score = scores[_deciding_metric(config)]
        improved = score >= progress.best_score
        if improved:
            progress.best_score = score
            save_network(network, _manifest(config, scores, epoch), output)
        progress.swap_averages()
        progress.epochs_scored = epoch
        progress.save(checkpoint)
        shown = ", ".join(f"{name} {scores[key]:.1f}" for key, name in _LOGGED.items() if key in scores)
        summary = f"loss {loss:.3f}; dev {shown}; {time.monotonic() - started:.0f} s{'; saved' * improved}"
        log.info("epoch %d/%d: %s", epoch, config.training.epochs, summary)
    shutil.rmtree(work)


def _new_network(config: Config, train: list[Document], work: Path) -> Network:
    torch.manual_seed(config.seed)
    kind = network_class(config)
    network = kind(config, kind.collect_vocabularies(config, train))
    if "encoder" in config.sections:
        from rsttools.training.tuning import prepare_encoder

        cache = Path(expand_path(config.training.cache)) if config.training.cache else work / "cache"
        prepare_encoder(network.get_submodule("encoder"), cache)  # type: ignore[arg-type]
    if config.training.start_from:
        _start_from(network, shipped.model_folder(expand_path(config.training.start_from)))
    return network


@torch.no_grad()
def _start_from(network: Network, folder: Path) -> None:
    manifest = Manifest.read(folder)
    ours = network.trained_weights()
    for name, weight in read_weights(folder, manifest).items():
        if name.startswith("parser.classifier") and manifest.vocabularies != network.vocabularies:
            continue  # Other labels need a classifier of their own.
        if name not in ours or ours[name].shape != weight.shape:
            raise ConfigError(f"training.start_from needs the same settings as that model, and {name} differs")
        ours[name].copy_(weight)


def _run_epoch(
    network: Network, examples: list[Any], config: Config, progress: Progress, epoch: int, checkpoint: Path
) -> float:
    settings = config.training
    batches = network.batches(examples, settings.batch_size, random.Random(f"{config.seed} {epoch}"))
    done = progress.step - (epoch - 1) * len(batches)
    losses = []
    saved_at = time.monotonic()
    network.train()
    for batch in with_progress_bar(batches[done:], f"epoch {epoch}", "steps"):
        # Seeding each step makes a resumed run the same as an unbroken one.
        torch.manual_seed(random.Random(f"{config.seed} step {progress.step}").getrandbits(32))
        for group in progress.optimizer.param_groups:
            group["lr"] = group["peak"] * _rate(settings, progress.step, settings.epochs * len(batches))
        loss = network.loss(batch)
        if not loss.isfinite():
            raise ConfigError(f"the loss diverged at step {progress.step}; lower the learning rates")
        loss.backward()
        if settings.clip:
            torch.nn.utils.clip_grad_norm_(progress.weights.values(), settings.clip)
        progress.optimizer.step()
        progress.optimizer.zero_grad()
        progress.update_averages(settings.averaging)
        progress.step += 1
        losses.append(loss.item())
        if time.monotonic() - saved_at >= 60 * settings.checkpoint_minutes:
            progress.save(checkpoint)
            saved_at = time.monotonic()
    return sum(losses) / max(1, len(losses))


def _rate(settings: TrainingSettings, step: int, total: int) -> float:
    rising = (step + 1) / max(1, settings.warmup * total)
    falling = (total - step) / (total * (1 - settings.warmup)) if settings.schedule == "linear" else 1
    return min(1, rising, falling)


@torch.no_grad()
def _dev_scores(network: Network, dev: list[Document]) -> dict[str, float]:
    """End to end if the network segments, and on gold EDUs if not."""
    network.eval()
    all_counts = []
    for gold in dev:
        predicted = gold.with_tree(None)
        if network.settings.segments:
            predicted = gold.with_boundaries(network.segment(gold.with_boundaries([])))
        if network.settings.parses:
            predicted = predicted.with_tree(network.parse(predicted, beam=1))
        all_counts.append(count(gold, predicted).metrics)
    names = [name for name in all_counts[0] if network.settings.segments or not name.startswith("segmentation")]
    return {name: Counts.total(counts.get(name, Counts()) for counts in all_counts).f1 for name in names}


def _deciding_metric(config: Config) -> str:
    if config.parses:
        return "parseval.full"
    by_sentence = config.architecture == "bilstm" and config.bilstm.level == "sentence"
    return "segmentation_intra_sentential" if by_sentence else "segmentation"


def _manifest(config: Config, scores: dict[str, float], epoch: int) -> Manifest:
    # Paths are the trainer's own business, and a model is made to be shared.
    recipe = {key: value for key, value in asdict(config.training).items() if key not in ("cache", "start_from")}
    return Manifest(
        architecture=config.architecture,
        language=config.language,
        corpora=config.corpora,
        scores={name: round(score, 2) for name, score in scores.items()},
        training={**recipe, "seed": config.seed, "kept_epoch": epoch},
        sha256="",
    )
