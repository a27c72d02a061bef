from functools import cache
from typing import Any

import click

from rsttools import api
from rsttools.cli import options
from rsttools.cli.command import command, log
from rsttools.cli.streams import run_filter
from rsttools.core import tree
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.relations import LabelMap, label_map
from rsttools.formats import conversion
from rsttools.formats.registry import FORMATS, OUTPUT_FORMATS


@command("rst-convert")
@options.filtering(OUTPUT_FORMATS, default=None)
@click.option("--binarize", is_flag=True, help="Give every node two children.")
@click.option("--nary", is_flag=True, help="Merge right-branching chains of one multinuclear relation.")
@options.labels
@options.tokenizing
def main(binarize: bool, nary: bool, labels: str, language: str | None, tokenizer: str | None, **stream: Any) -> int:
    """Convert between formats, or draw trees.

    \b
        rst-convert --to dis --binarize -o trees/ corpus/
        rst-convert --to svg out.dis > out.svg
    """
    if binarize and nary:
        raise click.UsageError("--binarize and --nary undo each other, so give only one")
    format = FORMATS[stream["to_format"]]
    fixed_labels = None if labels == "coarse" else label_map(labels)
    pipeline = cache(lambda: api.load(language=language, tokenizer=tokenizer))
    tables_used: list[LabelMap] = []
    lost: set[str] = set()
    unmapped: set[str] = set()

    def convert(original: Document) -> Document:
        document = original
        if binarize or nary:
            document = conversion.with_shape(
                document, (tree.to_nary if nary else tree.binarize)(document.require_tree())
            )
        if labels != "fine":
            try:
                table = fixed_labels or label_map(labels, conversion.labels_of(document), *tables_used[-1:])
            except DataError as error:
                raise document.error(error.cause) from error
            tables_used.extend({table} - set(tables_used))
            unmapped.update(table.unknown(conversion.labels_of(document)))
            document = conversion.with_labels(document, table)
        lost.update(conversion.losses(original, document, format))
        return api.with_tokens_for(format, document, pipeline)

    status = run_filter(convert, **stream)
    if lost:
        log.warning("converting to %s dropped the input's %s", format.name, ", ".join(sorted(lost)))
    if len(tables_used) > 1:
        log.warning("some documents got GUM's classes and some RST-DT's; --labels gum or rstdt gives all the same")
    if unmapped:
        log.warning("%s has no class for these labels, which stay as they are: %s", labels, ", ".join(sorted(unmapped)))
    return status
