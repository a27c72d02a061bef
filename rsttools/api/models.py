"""Loading a pipeline."""

from pathlib import Path
from typing import TYPE_CHECKING

from rsttools.runtime.hardware import Hardware

if TYPE_CHECKING:
    from rsttools.pipeline import Pipeline


def load(
    model: str | Path | None = None,
    *,
    language: str | None = None,
    tokenizer: str | Path | None = None,
    device: str = "auto",
    precision: str = "auto",
    threads: int | None = None,
) -> "Pipeline":
    """A pipeline on a shipped model or a model folder, with `tokenize`, `segment`, `parse` and `signal`."""
    from rsttools.pipeline import Pipeline
    from rsttools.runtime.analyser import LocalAnalyser

    analyser = LocalAnalyser(Hardware(device, precision, threads))
    return Pipeline(model, language=language, tokenizer=tokenizer, analyser=analyser)
