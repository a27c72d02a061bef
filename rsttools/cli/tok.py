from typing import Any

from rsttools import api
from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.streams import run_filter


@command("rst-tok")
@options.filtering(["conllu", "tok", "json"], default="conllu")
@options.tokenizing
def main(language: str | None, tokenizer: str | None, **stream: Any) -> int:
    """Cut text into sentences and tokens.

    \b
        rst-tok doc.txt > doc.conllu
    """
    return run_filter(api.load(language=language, tokenizer=tokenizer).tokenize, **stream)
