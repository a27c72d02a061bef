"""Dropping the feed-forward units of an encoder that matter least to its task (Kwon et al. 2022), and repairing it."""

import logging
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from statistics import fmean
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from rsttools.core.arrays import Array
from rsttools.core.document import Document
from rsttools.core.progress_bar import with_progress_bar
from rsttools.model_files.encoder_weights import DROPPED_OUTPUT, ENCODER, KEPT_UNITS, LORA_DOWN, LORA_UP
from rsttools.neural.encoders.bert import Bert
from rsttools.neural.encoders.reader import Reader
from rsttools.neural.transformer import Example, TransformerNetwork
from rsttools.training.config import ThinningSettings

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


def thin_once(
    weights: Weights,
    build: Callable[[Weights], TransformerNetwork],
    original: Reader,
    documents: Sequence[Document],
    settings: ThinningSettings,
    round_number: int,
    seed: int,
) -> Weights:
    """One round. `build` makes a network from weights, with every layer tuned."""
    drawing = random.Random(f"{seed} round {round_number}")
    torch.manual_seed(drawing.getrandbits(32))
    network = build(weights)

    def examples() -> Iterator[Example]:
        shuffled = drawing.sample(documents, len(documents))
        return (example for document in shuffled for example in network.examples(document))

    # The first units cost the least to drop, and the last need the most repair.
    share = settings.share * (round_number / settings.rounds) ** 0.5
    steps = 2 * settings.steps * round_number // (settings.rounds * (settings.rounds + 1))
    statistics = _measure_units(network, examples(), settings.sample)
    kept = choose_units(
        [units.importance() for units in statistics], network.encoder.config["intermediate_size"], share
    )
    for index, (units, own) in enumerate(zip(statistics, kept, strict=True)):
        weights = without_units(weights, f"{ENCODER}layers.{index}", own, units.output_without(own))
    network = build(weights)
    loss = _repair(network, original, _batches(network, examples(), steps, drawing), settings.learning_rate)
    widths = " ".join(str(len(own)) for own in kept)
    log.info("round %d/%d: repair loss %.3f; units kept in each layer: %s", round_number, settings.rounds, loss, widths)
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
        dropped, bias = self.down_projection(inputs.to(next(self.down_projection.parameters()).dtype)).float()
        return cast(Array, (dropped - bias).numpy(force=True))


def _measure_units(network: TransformerNetwork, examples: Iterator[Example], subwords: int) -> list[_UnitStatistics]:
    layers = cast(Bert, network.encoder.model).layers
    statistics = [_UnitStatistics(layer.get_submodule("down_projection")) for layer in layers]
    network.train()
    for example in examples:
        (network.loss([example]) * network.loss_terms([example])).backward()  # type: ignore[no-untyped-call]
        if statistics[0].subwords >= subwords:
            break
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
) -> list[list[list[int]]]:
    """For each step, a long window or several short ones. A document gives few, so that they come from many."""
    tokenizer = network.encoder.tokenizer
    batches: list[list[list[int]]] = [[]]
    for _, subwords in cycle(examples):
        windows = tokenizer.windows(subwords.ids)
        for window in drawing.sample(windows, (len(windows) + 1) // 2):
            if sum(map(len, batches[-1])) >= _SUBWORDS_A_STEP:
                batches.append([])
            batches[-1].append(tokenizer.row(subwords.ids, window))
        if len(batches) > steps:
            break
    return drawing.sample(batches[:steps], steps)


def _repair(network: TransformerNetwork, original: Reader, batches: list[list[list[int]]], rate: float) -> float:
    """Train the encoder to give the original's vectors. Returns the loss of the last steps."""

    def vectors(reader: Reader, rows: list[list[int]]) -> Tensor:  # [subwords, size]
        return torch.cat([hidden[: len(row)] for row, hidden in zip(rows, reader.run(rows), strict=True)]).float()

    if not batches:
        return float("nan")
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
