"""Running a recipe: a config's stages, in order. Each starts from the model that the one before it made."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from rsttools.core.errors import ConfigError
from rsttools.core.files import file_identity
from rsttools.formats.reading import quietly
from rsttools.model_files.manifest import MANIFEST, Manifest
from rsttools.neural.device import pick_device, reporting_memory_errors
from rsttools.runtime.hardware import AUTOMATIC, Hardware
from rsttools.training.config import Config
from rsttools.training.corpus import load_corpora
from rsttools.training.dev import describe_scores, score_as_run
from rsttools.training.loop import train_on_trees
from rsttools.training.output_folder import OutputFolder, delete_folder, run_identity
from rsttools.training.stage import Stage, local_encoder
from rsttools.training.start_model import require_same_encoder
from rsttools.training.thinning import thin

log = logging.getLogger(__name__)


@reporting_memory_errors()
def train_recipe(
    configs: Sequence[Config], output: Path, resume: bool = False, hardware: Hardware = AUTOMATIC, force: bool = False
) -> None:
    for config, key in ((config, key) for config in configs for key in ("start_from", "teacher")):
        if (model := config.model_folder(key)) and file_identity(model) == file_identity(output):
            raise ConfigError(f"this is the model in training.{key}; give --output another folder", str(output))
    folder = OutputFolder(output, resume, force)
    folder.check()
    device = pick_device(hardware.device)
    if hardware.threads:
        torch.set_num_threads(hardware.threads)
    # All the data is read first, so that a mistake in the last stage shows at once.
    stages: list[Stage] = []
    for number, (config, (train, dev)) in enumerate(zip(configs, load_corpora(configs), strict=True), 1):
        encoder, before = local_encoder(config), stages[-1] if stages else None
        fingerprint = f"{encoder.fingerprint.weights} {encoder.fingerprint.tokenizer}" if encoder else None
        identity = run_identity(config, [*train, *dev], fingerprint, before.identity if before else None)
        start = before.output if before else config.model_folder("start_from")
        own = folder.stage_folder(number, identity)
        stages.append(Stage(config, train, dev, encoder, identity, start, own, not before, device, hardware.precision))
    with folder.locked():
        if folder.begin([stage.output for stage in stages], stages[-1].identity, configs[-1].architecture):
            _run_stages(stages)
            if configs[-1].architecture != "signals":
                _record_final_scores(stages[-1], hardware)
            folder.finish(stages[-1].output)


def _record_final_scores(stage: Stage, hardware: Hardware) -> None:
    with quietly():  # The filters would advise options that only they have.
        scores = score_as_run(stage.output, stage.dev, hardware)
    replace(Manifest.read(stage.output), scores=scores).write(stage.output)
    log.info("the finished model: %s", describe_scores(scores))


def _run_stages(stages: Sequence[Stage]) -> None:
    # Weight decay drives idle weights to denormal numbers, which a CPU multiplies slowly.
    torch.set_flush_denormal(True)
    try:
        for number, stage in enumerate(stages, 1):
            if len(stages) > 1:
                log.info("stage %d/%d", number, len(stages))
            if (stage.output / MANIFEST).exists() and not stage.work.exists():
                log.info("this stage has finished already")
                continue
            if stage.start:
                require_same_encoder(stage.config, stage.start)
            stage.work.mkdir(parents=True, exist_ok=True)
            (thin if stage.config.thinning.share else train_on_trees)(stage)
            stage.list_seen_texts()
            delete_folder(stage.work)
    finally:
        torch.set_flush_denormal(False)
