"""Dropping the feed-forward units of an encoder that matter least to its task (Kwon et al. 2022), and repairing it."""

import logging
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from statistics import fmean
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from rsttools.core.arrays import Array
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.core.files import write_atomically
from rsttools.core.progress_bar import with_progress_bar
from rsttools.engines.windows import Row, window_rows
from rsttools.model_files.encoder_weights import DROPPED_OUTPUT, ENCODER, KEPT_UNITS, LORA_DOWN, LORA_UP
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.weight_file import as_stored, pack_weights, read_weights, unpack_weights
from rsttools.neural.building import collect_vocabularies
from rsttools.neural.encoders.bert import Bert
from rsttools.neural.encoders.reader import Reader
from rsttools.neural.network import Example
from rsttools.neural.storage import load_network, save_network
from rsttools.neural.transformer import TransformerNetwork
from rsttools.runtime.model import Model
from rsttools.training.dev import describe_scores, score_and_calibrate
from rsttools.training.schedule import read_in
from rsttools.training.stage import Stage
from rsttools.training.start_model import kept_calibration, known_shares, languages_in_scheme, unknown_labels

log = logging.getLogger(__name__)

Weights = dict[str, Array]

# The int8 kernels are fastest on a multiple of this.
_UNITS_A_BLOCK = 64
_SUBWORDS_A_STEP = 256
_WARMUP_STEPS = 10
# Each weight that has a row or a column for every unit, and the axis of those.
_BY_UNIT = {
    ".up_projection.weight": 0,
    ".up_projection.bias": 0,
    f".up_projection{LORA_UP}": 0,
    ".down_projection.weight": 1,
    f".down_projection{LORA_DOWN}": 1,
}


def thin(stage: Stage) -> None:
    """Each round drops more units, and then trains every layer to give the start model's vectors again."""
    config = stage.config
    start = Manifest.read(stage.start) if stage.start else None
    if not stage.start or not start or "encoder" not in start.settings or "encoder" not in config.sections:
        raise ConfigError("thinning needs a model with an encoder: training.start_from, or a stage before this one")
    if config.architecture != start.architecture:
        raise ConfigError(f'the model to be thinned has architecture = "{start.architecture}"; leave that key out')
    # The config may name the place that the start model's encoder has moved to.
    encoder = start.settings["encoder"] | {"name": config.encoder.name}
    moved = replace(start, settings=start.settings | {"encoder": encoder}, local_encoder=None)
    start_network = cast(TransformerNetwork, load_network(stage.start, moved, stage.device, stage.precision))
    original = start_network.reader
    if not original.encoder.is_bert:
        raise ConfigError("thinning needs a BERT, RoBERTa or XLM-R encoder")
    if len(start.languages) > 1 and config.language not in start.languages:
        raise ConfigError(f"the model to be thinned has no treebank {config.language}; first train it on these trees")
    weights, schemes = read_weights(stage.start, start), Model(stage.start).schemes
    stage = replace(stage, train=_in_labels_of(start, stage))
    layers = config.encoder.layers or original.encoder.config["num_hidden_layers"]
    all_tuned = replace(config, encoder=replace(config.encoder, tuned_layers=layers))

    def build(weights: Weights) -> TransformerNetwork:
        return cast(TransformerNetwork, stage.network(all_tuned, start.vocabularies, weights))

    kept = [len(units) for index in range(layers) if (units := weights.get(_layer(index) + KEPT_UNITS)) is not None]
    gone = 1 - fmean(kept) / original.encoder.config["intermediate_size"] if kept else 0
    if config.thinning.share <= round(gone, 2):
        raise ConfigError(f"the start model is already thinned by {gone:.2f}, so thinning.share must be more")
    if stage.is_first:
        log.info("the start model: %s", describe_scores(score_and_calibrate(start_network, stage.dev)[0]))
    if 0 < config.training.max_steps < config.thinning.steps:
        log.info("max_steps ends the repair after %d of its %d steps", config.training.max_steps, config.thinning.steps)
    for number in range(1, config.thinning.rounds + 1):
        # The first units cost the least to drop.
        share = gone + (config.thinning.share - gone) * (number / config.thinning.rounds) ** 0.5
        if not (saved := stage.work / f"round-{number}").exists():
            write_atomically(saved, pack_weights(_thin_once(weights, build, original, stage, number, share), "fp16"))
        weights = unpack_weights(saved)
    weights = {name: as_stored(weight, config.training.storage) for name, weight in weights.items()}
    network = stage.network(config, start.vocabularies, weights)
    scores, _ = score_and_calibrate(network, stage.dev)
    network.calibration |= kept_calibration(config, start, stage.train, stage.dev)
    manifest = stage.manifest(config, scores)
    manifest.training["schemes"] = schemes
    save_network(network, manifest, stage.output, config.training.storage)
    log.info("thinned: %s; saved", describe_scores(scores))


def _in_labels_of(start: Manifest, stage: Stage) -> list[Document]:
    """Those that can rank the units. Of a tree with a label that the model lacks, only the boundaries can."""
    config = stage.config
    if not (unknown := unknown_labels(start, collect_vocabularies(config, stage.train), config.treebanks)):
        return stage.train
    usable = []
    for document in stage.train:
        if not unknown_labels(start, collect_vocabularies(config, [document]), [str(document.language)]):
            usable.append(document)
        elif config.segments:
            usable.append(document.with_tree(None))
    in_scheme = known_shares(start, stage.train).keys() == languages_in_scheme(start, stage.train)
    if not usable or stage.is_first and not in_scheme:
        remedy = "first train it on these trees, with protect_start = false if no epoch beats the start model"
        raise ConfigError(f"the model to be thinned lacks the labels {unknown}; {remedy}")
    log.warning("the model to be thinned lacks the labels %s, so trees with them are left out of this stage", unknown)
    return usable


def _layer(index: int) -> str:
    return f"{ENCODER}layers.{index}"


def _thin_once(
    weights: Weights,
    build: Callable[[Weights], TransformerNetwork],
    original: Reader,
    stage: Stage,
    number: int,
    share: float,
) -> Weights:
    config, settings = stage.config, stage.config.thinning
    drawing = random.Random(f"{config.seed} round {number}")
    torch.manual_seed(drawing.getrandbits(32))
    network = build(weights)
    documents = [stage.train[index] for index in read_in(number - 1, stage.train, config)]

    def examples() -> Iterator[Example]:
        shuffled = drawing.sample(documents, len(documents))
        return (example for document in shuffled for example in network.examples(document))

    # The last round needs the most repair.
    all_steps = min(settings.steps, config.training.max_steps or settings.steps)
    steps = math.ceil(all_steps * number / sum(range(settings.rounds + 1)))
    statistics = _measure_units(network, examples(), settings.sample)
    full_width = network.encoder.config["intermediate_size"]
    kept = choose_units([units.importance() for units in statistics], full_width, share)
    for index, (units, own) in enumerate(zip(statistics, kept, strict=True)):
        with network.reader.in_precision():
            weights = without_units(weights, _layer(index), own, units.output_without(own))
    network = build(weights)
    rate = settings.learning_rate if config.encoder.tuning == "lora" else config.training.encoder_learning_rate
    loss = _repair(network, original, _batches(network, examples(), steps, drawing), rate)
    widths = " ".join(str(len(own)) for own in kept)
    log.info("round %d/%d: repair loss %.3f; units kept in each layer: %s", number, settings.rounds, loss, widths)
    return network.stored_weights()


class _UnitStatistics:
    """Sums over subwords of one layer's activations, and of the loss's squared gradient by them."""

    def __init__(self, down_projection: nn.Module) -> None:
        self.down_projection = down_projection
        self.subwords = 0
        self.activations = self.moments = torch.zeros(())
        self.hook = down_projection.register_forward_pre_hook(self._watch)

    def _watch(self, _: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        values = arguments[0].detach().float()  # [subwords, units]

        def add(gradient: Tensor) -> None:
            squared = gradient.float().square()
            self.moments = self.moments + torch.stack([(squared * values**power).sum(0) for power in range(3)])
            self.activations = self.activations + values.sum(0)
            self.subwords += len(values)

        arguments[0].register_hook(add)  # type: ignore[no-untyped-call]

    def importance(self) -> Array:  # [units]
        """The sum of (gradient * (activation - mean)) ** 2, multiplied out so that one pass is enough."""
        mean = self.activations / self.subwords
        return (self.moments[2] - 2 * mean * self.moments[1] + mean**2 * self.moments[0]).numpy(force=True)

    @torch.no_grad()
    def output_without(self, kept: Array) -> Array:  # [size]
        """What the units that are not kept add to the layer's output, on average."""
        inputs = torch.stack([self.activations / self.subwords, torch.zeros_like(self.activations)])
        inputs[0, kept] = 0
        dropped, bias = self.down_projection(inputs).float()
        return cast(Array, (dropped - bias).numpy(force=True))


def _measure_units(network: TransformerNetwork, examples: Iterator[Example], subwords: int) -> list[_UnitStatistics]:
    layers = cast(Bert, network.encoder.model).layers
    statistics = [_UnitStatistics(layer.get_submodule("down_projection")) for layer in layers]
    network.train()
    for example in examples:
        (network.loss([example]) * network.loss_terms([example])).backward()  # type: ignore[no-untyped-call]
        if statistics[0].subwords >= subwords:
            break
    if not statistics[0].subwords:
        raise ConfigError("there is nothing to learn: no training tree has more than one EDU")
    for units in statistics:
        units.hook.remove()
    return statistics


def choose_units(importances: Sequence[Array], full_width: int, share: float) -> list[Array]:
    """The units that each layer keeps, once `share` of the pretrained units of all layers together have gone."""
    size = max(1, min(_UNITS_A_BLOCK, full_width // 16))
    rankings = [np.argsort(-importance, kind="stable") for importance in importances]
    blocks = [
        (float(importance[ranking[start : start + size]].sum()), layer)
        for layer, (importance, ranking) in enumerate(zip(importances, rankings, strict=True))
        for start in range(size, len(ranking), size)
    ]
    # Every layer keeps its first block.
    count = max(0, round((1 - share) * full_width * len(rankings) / size) - len(rankings))
    chosen = [layer for _, layer in sorted(blocks, reverse=True)[:count]]
    return [np.sort(ranking[: size * (1 + chosen.count(layer))]) for layer, ranking in enumerate(rankings)]


def without_units(weights: Mapping[str, Array], layer: str, kept: Array, dropped_output: Array) -> Weights:
    """`kept` indexes the units that the layer has now."""
    thinner = dict(weights)
    for suffix, axis in _BY_UNIT.items():
        if layer + suffix in weights:
            thinner[layer + suffix] = weights[layer + suffix].take(kept, axis)
    thinner[layer + KEPT_UNITS] = weights[layer + KEPT_UNITS][kept] if layer + KEPT_UNITS in weights else kept
    thinner[layer + DROPPED_OUTPUT] = weights.get(layer + DROPPED_OUTPUT, 0) + dropped_output
    if (bias := f"{layer}.down_projection.bias") in weights:
        thinner[bias] = weights[bias] + dropped_output
    return thinner


def _batches(
    network: TransformerNetwork, examples: Iterator[Example], steps: int, drawing: random.Random
) -> list[list[Row]]:
    """For each step, a long window or several short ones of like length. A document gives half of its windows."""
    rows: list[Row] = []
    wanted = steps * _SUBWORDS_A_STEP
    for _, subwords in cycle(examples):
        windows = window_rows(network.encoder.tokenizer, subwords.ids)
        for _, row in drawing.sample(windows, math.ceil(len(windows) / 2)):
            rows.append(row)
            wanted -= min(len(row), _SUBWORDS_A_STEP)
        if wanted <= 0:
            break
    batches: list[list[Row]] = []
    for row in sorted(rows, key=len):
        if not batches or (len(batches[-1]) + 1) * len(row) > _SUBWORDS_A_STEP:
            batches.append([])
        batches[-1].append(row)
    return drawing.sample(batches, min(steps, len(batches)))


def _repair(network: TransformerNetwork, original: Reader, batches: list[list[Row]], rate: float) -> float:
    """Train the encoder to give the original's vectors. Returns the loss of the last steps."""

    def vectors(reader: Reader, rows: list[Row]) -> Tensor:  # [subwords, size]
        return torch.cat([hidden[: len(row)] for row, hidden in zip(rows, reader.run(rows), strict=True)]).float()

    # A transformer's few very large dimensions would otherwise be all that is learnt.
    scale = torch.cat([vectors(original, rows) for rows in islice(batches, 8)]).std(0) + 1e-3
    weights = [weight for weight in network.encoder.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, weight_decay=0, fused=True)
    losses = []
    for step, rows in enumerate(with_progress_bar(batches, "repair", "steps")):
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / _WARMUP_STEPS, 1.05 - step / len(batches))
        loss = ((vectors(network.reader, rows) - vectors(original, rows)) / scale).square().mean()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    return fmean(losses[-20:])
