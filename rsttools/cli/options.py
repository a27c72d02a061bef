"""Options that several commands take."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from rsttools.core.errors import ConfigError
from rsttools.core.paragraphs import PARAGRAPH_RULES
from rsttools.formats.registry import INPUT_FORMATS
from rsttools.runtime.hardware import PRECISIONS, Hardware

Decorator = Callable[[Any], Any]


def _together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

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


inputs = _together(
    click.argument("inputs", metavar="[FILE|DIR|-]...", nargs=-1, type=click.Path(allow_dash=True, readable=False)),
    reading,
)

_in_place = click.option(
    "--in-place",
    is_flag=True,
    help="Replace each input file with its result; with -o, let the files written there replace inputs.",
)


def filtering(
    output_formats: Sequence[str], default: str | None, in_place: bool = True, shown_default: str | bool = True
) -> Decorator:
    """The arguments of `streams.run_filter`."""
    choice: dict[str, Any] = {"default": default, "show_default": shown_default} if default else {"required": True}
    return _together(
        inputs,
        click.option("--to", "to_format", type=click.Choice(output_formats), **choice),
        click.option(
            "-o",
            "--output",
            metavar="DIR",
            type=click.Path(file_okay=False, path_type=Path),
            help="Write one <id>.<format> file a document here.",
        ),
        *[_in_place] * in_place,
        click.option("--skip-existing", is_flag=True, help="With -o, leave out documents whose file is there."),
        click.option(
            "--shard", metavar="K/N", default="1/1", callback=_check_shard, help="Do every Nth document, from the Kth."
        ),
        click.option(
            "--paragraphs",
            type=click.Choice(PARAGRAPH_RULES),
            default="auto",
            show_default=True,
            help="What parts the paragraphs of plain text: blank lines, or every line.",
        ),
    )


tokenizing = _together(
    click.option(
        "--lang",
        "language",
        metavar="CODE",
        callback=_check_language,
        help="Or auto, to detect it. Default: the stream's, or en.",
    ),
    click.option(
        "--tokenizer",
        type=click.Path(readable=False),
        help="A UDPipe model of your own, which adds tags and parses if it can; or a shipped one's language.",
    ),
)

hardware = _together(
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
    tokenizing,
    click.option("--model", metavar="NAME|DIR", help="Default: the stream's, or the language's."),
    hardware,
)

labels = click.option(
    "--labels",
    metavar="fine|coarse|gum|rstdt|common|lowercase|FILE",
    default="fine",
    help="Map relations to coarse classes, or by a file of 'label class' lines. Default: fine, as they are.",
)
