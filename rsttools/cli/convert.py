import click

from rsttools.cli import options, tree_options
from rsttools.cli.command import command
from rsttools.cli.input_output import Input, Output
from rsttools.cli.streams import run_filter
from rsttools.formats.catalog import OUTPUT_FORMATS
from rsttools.query.conversion import Converter
from rsttools.runtime.tokens_for_formats import token_adder


@command("rst-convert")
@options.filtering(OUTPUT_FORMATS, default=None, draws=True)
@click.option("--binarize", is_flag=True, help="Give every node two children.")
@tree_options.nary
@options.labels
@tree_options.relations
@options.tokenizing
def main(
    source: Input,
    output: Output,
    binarize: bool,
    nary: bool,
    labels: str,
    relations: list[tuple[str, str]] | None,
    language: str | None,
    tokenizer: str | None,
) -> int:
    """Convert between formats, or draw trees.

    \b
        rst-convert --to dis --binarize -o trees/ corpus/
        rst-convert --to svg out.dis > out.svg
        rst-convert --to tex --span 4-10 --width 7.7cm --bw out.dis > figure.tex
    """
    if binarize and nary:
        raise click.UsageError("--binarize and --nary undo each other, so give only one")
    converter = Converter(binarize=binarize, nary=nary, labels=labels, relations=relations)
    with_tokens = token_adder(output.format, language, tokenizer)
    status = run_filter(source, output, lambda document: with_tokens(converter.convert(document)))
    converter.warn()
    return status
