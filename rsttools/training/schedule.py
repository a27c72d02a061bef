"""Which examples each step of a run reads, and at what learning rate."""

import math
import random
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.neural.network import Network
from rsttools.training.config import Config, TrainingSettings

Batch = list[Any]


def plan_epochs(network: Network, documents: Sequence[Document], config: Config) -> list[list[Batch]]:
    examples = [network.examples(document) for document in documents]
    if not any(examples):
        raise ConfigError("there is nothing to learn: no training tree has more than one EDU")
    settings = config.training
    plan: list[list[Batch]] = []
    while (epoch := len(plan)) < settings.epochs or sum(map(len, plan)) < settings.min_steps:
        shuffler = random.Random(f"{config.seed} {epoch + 1}")
        chosen = [index for index in read_in(epoch, documents, config) if examples[index]]
        if settings.batch_edus:
            sized = [(len(documents[index].boundaries), examples[index]) for index in chosen]
            plan.append(_filled(shuffler.sample(sized, len(sized)), settings.batch_edus))
        else:
            plan.append(network.batches([item for i in chosen for item in examples[i]], settings.batch_size, shuffler))
    return plan


def cut_short(plan: list[list[Batch]], max_steps: int) -> list[list[Batch]]:
    if not max_steps:
        return plan
    starts = accumulate(map(len, plan), initial=0)
    return [epoch[: max_steps - start] for epoch, start in zip(plan, starts, strict=False) if start < max_steps]


def read_in(epoch: int, documents: Sequence[Document], config: Config) -> list[int]:
    """Each treebank's share of its documents, going on from where the last epoch stopped."""
    chosen = []
    for language, data in config.treebanks.items():
        own = [index for index, document in enumerate(documents) if document.language == language]
        random.Random(config.seed).shuffle(own)
        count = math.ceil(len(own) * data.percent / 100)
        chosen += [own[position % len(own)] for position in range(epoch * count, (epoch + 1) * count)]
    return sorted(chosen)


def _filled(sized: list[tuple[int, Batch]], least: int) -> list[Batch]:
    batches: list[Batch] = []
    room = 0
    for size, examples in sized:
        if room <= 0:
            batches.append([])
            room = least
        batches[-1] += examples
        room -= size
    return batches


def learning_rate_share(settings: TrainingSettings, step: int, total: int) -> float:
    rising = (step + 1) / max(1, settings.warmup * total)
    falling = (total - step) / (total * (1 - settings.warmup)) if settings.schedule == "linear" else 1
    return min(1, rising, settings.final_share + (1 - settings.final_share) * falling)
