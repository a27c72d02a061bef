"""Whether a command's model runs here or in another process, and for whom else it runs."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from rsttools.cli.ends import STDOUT, Input
from rsttools.core.analysis import HeadName
from rsttools.formats.folders import STDIN
from rsttools.runtime.hardware import Hardware

if TYPE_CHECKING:
    from rsttools.pipeline import Pipeline


@dataclass(frozen=True)
class ModelChoice:
    model: str | None
    language: str | None
    tokenizer: str | None


@contextmanager
def shared_pipeline(
    models: ModelChoice, hardware: Hardware, source: Input, asks_reader: bool, follows: Collection[HeadName] = ()
) -> Iterator["Pipeline"]:
    """It asks `rst-serve`, and with `asks_reader` the next filter. It runs the heads that it `follows` for others."""
    from rsttools.pipeline import Pipeline
    from rsttools.runtime.model import Model
    from rsttools.serving.answering import AnsweringAnalyser
    from rsttools.serving.client import Link, ServerLink, SharingAnalyser
    from rsttools.serving.pipe import PipeLink, address_of, answering_writers, work_for_writer

    links: list[Link] = [ServerLink(), PipeLink(STDOUT)] if asks_reader else [ServerLink()]
    analyser = SharingAnalyser(hardware, links)
    pipeline = partial(Pipeline, models.model, language=models.language, tokenizer=models.tokenizer)
    pipes = list(filter(address_of, (0 if path == STDIN else path for path in source.paths)))
    if not follows or not pipes:
        yield pipeline(analyser=analyser)
        return
    answering = AnsweringAnalyser(analyser, follows)
    with answering_writers(pipes, partial(work_for_writer, answering, Model(models.model) if models.model else None)):
        yield pipeline(analyser=answering)
