"""Running a recipe: a config's stages, in order. Each starts from the model that the one before it made."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import torch

from rsttools.core.errors import ConfigError
from rsttools.core.files import file_identity
from rsttools.neural.device import pick_device, reporting_memory_errors
from rsttools.runtime.hardware import AUTOMATIC, Hardware
from rsttools.training.config import Config
from rsttools.training.corpus import load_corpus
from rsttools.training.loop import train_on_trees
from rsttools.training.output_folder import WORK_FOLDER, check_output, data_identity, has_finished, run_identity
from rsttools.training.stage import Stage
from rsttools.training.thinning import thin

log = logging.getLogger(__name__)


@reporting_memory_errors()
def train_recipe(
    configs: Sequence[Config], output: Path, resume: bool = False, hardware: Hardware = AUTOMATIC, force: bool = False
) -> None:
    for config, key in ((config, key) for config in configs for key in ("start_from", "teacher")):
        if (model := config.model_folder(key)) and file_identity(model) == file_identity(output):
            raise ConfigError(f"this is the model in training.{key}; give --output another folder", str(output))
    check_output(output, resume, force)
    device = pick_device(hardware.device)
    if hardware.threads:
        torch.set_num_threads(hardware.threads)
    # All the data is read first, so that a mistake in the last stage shows at once.
    stages: list[Stage] = []
    for number, config in enumerate(configs, 1):
        train, dev = load_corpus(config)
        data = data_identity([*train, *dev])
        identity = run_identity(config, data, stages[-1].identity if stages else None)
        start = stages[-1].output if stages else config.model_folder("start_from")
        folder = output if number == len(configs) else output / WORK_FOLDER / f"stage-{number}"
        is_first = number == 1
        stages.append(Stage(config, train, dev, data, identity, start, folder, is_first, device, hardware.precision))
    if resume and has_finished(output, configs[-1], stages[-1].identity, force):
        return
    # Weight decay drives idle weights to denormal numbers, which a CPU multiplies slowly.
    torch.set_flush_denormal(True)
    try:
        for number, stage in enumerate(stages, 1):
            if len(stages) > 1:
                log.info("stage %d/%d", number, len(stages))
            if stage is stages[-1] or not has_finished(stage.output, stage.config, stage.identity, force=True):
                stage.work.mkdir(parents=True, exist_ok=True)
                (thin if stage.config.thinning.share else train_on_trees)(stage)
                shutil.rmtree(stage.work)
    finally:
        torch.set_flush_denormal(False)
