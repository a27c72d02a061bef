"""Whether a command's model runs here or in another process, and for whom else it runs."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module

import click

from rsttools.cli.input_output import STDOUT, Input
from rsttools.core.analysis import HeadName
from rsttools.formats.folders import STDIN
from rsttools.pipeline import Pipeline
from rsttools.runtime.choices import SchemeOption
from rsttools.runtime.hardware import Hardware
from rsttools.serving.pipe import answering_writers, asking_reader
from rsttools.serving.server import asking_server, hardware_at_server, standing_socket


def served_pipeline(
    model: str | None, language: str | None, scheme: SchemeOption | None, tokenizer: str | None, hardware: Hardware
) -> Pipeline:
    """It asks `rst-serve`, if that is running."""
    context = click.get_current_context(silent=True)
    if context and "skip_existing" in context.params and context.params["folder"]:
        # The record of -o must name the precision that is used, so the server's becomes this command's own.
        if not (served := hardware_at_server(hardware)):
            return Pipeline(model, language, scheme, tokenizer, hardware)
        hardware = served
        context.params.update(device=hardware.device, precision=hardware.precision)
    pipeline = Pipeline(model, language, scheme, tokenizer, hardware)
    pipeline.analyse = asking_server(hardware, pipeline.runner.analyse)
    return pipeline


def ask_next_filter(pipeline: Pipeline) -> None:
    """From now on the filter that reads stdout may run the model, unless `rst-serve` does."""
    hardware = pipeline.runner.hardware
    pipeline.analyse = asking_server(hardware, asking_reader(STDOUT, hardware, pipeline.runner.analyse))


@contextmanager
def working_for_earlier_filters(pipeline: Pipeline, source: Input, heads: Collection[HeadName]) -> Iterator[None]:
    """The vectors from those `heads` wait here until their text comes through the pipe."""
    with answering_writers((0 if path == STDIN else path for path in source.paths), pipeline, heads):
        # The filter before this one is still reading its first text, so there is time for what any model needs.
        if STDIN in source.paths and not standing_socket():
            threading.Thread(target=import_module, args=["numpy"], daemon=True).start()
        yield
