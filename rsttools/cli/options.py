"""Options that several commands take."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

import click

from rsttools.cli.input_output import Input, Output
from rsttools.cli.sharing import served_pipeline
from rsttools.core.errors import ConfigError
from rsttools.core.paragraphs import PARAGRAPH_RULES
from rsttools.formats.catalog import INPUT_FORMATS
from rsttools.render.figure import Figure
from rsttools.runtime.hardware import PRECISIONS, Hardware

Decorator = Callable[[Any], Any]


def _together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def grouped(name: str, make: Callable[..., object], *options: Decorator) -> Decorator:
    """Adds options, and hands the command what `make` makes of them, as one argument."""

    def decorate(function: Callable[..., Any]) -> Any:
        @wraps(function)
        def with_group(**given: Any) -> Any:
            own = {key: given.pop(key) for key in signature(make).parameters if key in given}
            with usage_errors():
                group = make(**own)
            return function(**given, **{name: group})

        return _together(*options)(with_group)

    return decorate


@contextmanager
def usage_errors() -> Iterator[None]:
    """Makes bad usage of what the library finds wrong with a command's options, unless the fault is in a file."""
    try:
        yield
    except ConfigError as error:
        if error.source:
            raise
        raise click.UsageError(error.cause) from error


def is_default(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.DEFAULT


def _check_encoding(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode("utf-8" if name is None else name)
    except (LookupError, UnicodeError) as error:
        raise click.BadParameter(f"{name!r} is no text encoding; try cp1252 or utf-16") from error
    return name


def _check_device(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        return Hardware(device=name).device
    except ConfigError as error:
        raise click.BadParameter(error.cause) from error


def _check_shard(context: click.Context, parameter: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter(f"{text!r} is not K/N with K from 1 to N, such as 2/8")
    return int(match[1]), int(match[2])


def _check_language(context: click.Context, parameter: click.Parameter, code: str | None) -> str | None:
    if code is not None and not re.fullmatch(r"[\w-]+", code):
        raise click.BadParameter(f"{code!r} is no language code, such as en")
    return code and code.lower()


reading = _together(
    click.option(
        "--from", "from_format", type=click.Choice(INPUT_FORMATS), help="Default: by extension or by the first bytes."
    ),
    click.option("--encoding", metavar="NAME", callback=_check_encoding, help="Of the input. Default: UTF-8."),
    click.option("--text-field", metavar="NAME", help="The field of a JSON or CSV record to read. Default: text."),
    click.option("--id-field", metavar="NAME", help="The field that names it. Default: id, or else its number."),
)


_inputs = _together(
    click.argument("inputs", metavar="[FILE|DIR|-]...", nargs=-1, type=click.Path(allow_dash=True, readable=False)),
    reading,
    click.option(
        "--exclude",
        metavar="PATTERN",
        multiple=True,
        help="Pass over the files whose path below a folder matches this shell pattern.",
    ),
    click.option(
        "--meta",
        metavar="FILE",
        multiple=True,
        type=click.Path(readable=False),
        help="A CSV, TSV or Excel table of metadata, joined on its id column.",
    ),
    click.option("--meta-id", metavar="NAME", help="The name of that column. Default: id."),
    click.option("--meta-encoding", metavar="NAME", callback=_check_encoding, help="Of that table. Default: UTF-8."),
)
inputs = grouped("source", Input.from_options, _inputs)

force = click.option("--force", is_flag=True, help="Replace what may be someone's work.")


def output_folder(help: str) -> Decorator:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("-o", "--output", "folder", metavar="DIR", type=folder, help=help)


_in_place = click.option(
    "--in-place",
    is_flag=True,
    help="Replace each input file with its result; with -o, let the files written there replace inputs.",
)
_drawing = _together(
    click.option("--span", metavar="FIRST-LAST", help="In svg and tex, draw only these EDUs."),
    click.option("--width", metavar="LENGTH", help="In svg and tex, fit this width: pixels, or such as 7.7cm."),
    click.option("--numbered", is_flag=True, help="In svg and tex, number the leaves and list their text below."),
    click.option("--black-and-white", "--bw", is_flag=True, help="In svg and tex, use no colour."),
)


def filtering(
    formats: Sequence[str], default: str | None, in_place: bool = True, draws: bool = False, shown: str | bool = True
) -> Decorator:
    """Hands the command its `source` and its `output`."""
    choice: dict[str, Any] = {"default": default, "show_default": shown} if default else {"required": True}
    source = [
        _inputs,
        click.option(
            "--paragraphs",
            type=click.Choice(PARAGRAPH_RULES),
            default="auto",
            show_default=True,
            help="What parts the paragraphs of plain text: blank lines, or every line.",
        ),
        click.option(
            "--shard", metavar="K/N", default="1/1", callback=_check_shard, help="Do every Nth document, from the Kth."
        ),
    ]
    output = [
        click.option("--to", "to_format", type=click.Choice(formats), **choice),
        output_folder("Write one <id>.<format> file a document here."),
        click.option(
            "--per",
            type=click.Choice(["document", "file"]),
            default="document",
            show_default=True,
            help="With -o, write a file for each document, or for each input file.",
        ),
        click.option("--delete-stale", is_flag=True, help="With -o, delete our results whose source is gone."),
        click.option("--skip-existing", is_flag=True, help="With -o, leave out documents whose result is up to date."),
        force,
    ]
    if in_place:
        output.append(_in_place)
    groups = [grouped("source", Input.from_options, *source), grouped("output", Output.from_options, *output)]
    return _together(*groups[:1], *([grouped("figure", Figure.from_options, _drawing)] if draws else []), *groups[1:])


tokenizing = _together(
    click.option(
        "--lang",
        "language",
        metavar="CODE",
        callback=_check_language,
        help="Or auto, to detect it even in a short text. Default: the stream's, or en unless it is clearly another.",
    ),
    click.option(
        "--tokenizer",
        type=click.Path(readable=False),
        help="A UDPipe model of your own, which adds tags and parses if it can; or a shipped one's language.",
    ),
)

hardware = grouped(
    "hardware",
    Hardware,
    click.option(
        "--device", metavar="auto|cpu|cuda[:N]|mps", default="auto", callback=_check_device, help="Default: auto."
    ),
    click.option(
        "--precision",
        type=click.Choice(PRECISIONS),
        default="auto",
        help="Of the encoder. Default: the fastest here; fp32 is exact.",
    ),
    click.option("--threads", metavar="N", type=click.IntRange(1, 1024), help="CPU cores to use. Default: all, to 16."),
)

modelling = _together(
    hardware,
    grouped(
        "pipeline",
        served_pipeline,
        tokenizing,
        click.option(
            "--scheme",
            type=click.Choice(["native", "gum"]),
            help="Whose EDUs and labels: the language's own treebank's, or GUM's. Default: the stream's, or native.",
        ),
        click.option("--model", metavar="NAME|DIR", help="Default: the stream's, or the language's."),
    ),
)

labels = click.option(
    "--labels",
    metavar="fine|coarse|gum|rstdt|common|lowercase|FILE",
    default="fine",
    help="Map relations to coarse classes, or by a file of 'label class' lines. Default: fine, as they are.",
)
