"""Loading a pipeline."""

from pathlib import Path

from rsttools.pipeline import Pipeline
from rsttools.runtime.choices import SchemeOption
from rsttools.runtime.hardware import Hardware


def load(
    model: str | Path | None = None,
    *,
    language: str | None = None,
    scheme: SchemeOption | None = None,
    tokenizer: str | Path | None = None,
    device: str = "auto",
    precision: str = "auto",
    threads: int | None = None,
) -> Pipeline:
    """A pipeline on a shipped model or a model folder, with `tokenize`, `segment`, `parse` and `signal`."""
    return Pipeline(model, language, scheme, tokenizer, Hardware(device, precision, threads))
