from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.input_output import Input, Output
from rsttools.cli.streams import run_filter
from rsttools.pipeline import Pipeline


@command("rst-tok")
@options.filtering(["conllu", "tok", "json"], default="conllu")
@options.tokenizing
def main(source: Input, output: Output, language: str | None, tokenizer: str | None) -> int:
    """Cut text into sentences and tokens.

    \b
        rst-tok doc.txt > doc.conllu
    """
    return run_filter(source, output, Pipeline(language=language, tokenizer=tokenizer).tokenize)
