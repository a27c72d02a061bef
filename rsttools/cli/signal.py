from typing import Any

from rsttools import api
from rsttools.cli import options, tree_options
from rsttools.cli.command import command
from rsttools.cli.streams import input_descriptors, run_filter
from rsttools.serving.pipe import answering_writers


@command("rst-signal")
@options.filtering(tree_options.SIGNAL_FORMATS, default="rs4", shown_default="rs4, or json for a stream")
@options.modelling
@tree_options.nary
@tree_options.relations
@tree_options.drawing
def main(
    model: str | None,
    language: str | None,
    tokenizer: str | None,
    device: str,
    precision: str,
    threads: int | None,
    nary: bool,
    relations: str | None,
    **stream: Any,
) -> int:
    """Find the words that signal each relation, and secondary edges. Trees are kept; old signals are replaced.

    \b
        rst-signal doc.txt > doc.rs4
        rst-seg doc.txt | rst-parse --to json | rst-signal --to tree
        rst-signal annotated/*.rs3 -o signalled/
    """
    converter = api.Converter(nary=nary, relations=relations)
    pipeline = api.load(
        model, language=language, tokenizer=tokenizer, device=device, precision=precision, threads=threads
    )
    stream |= tree_options.signal_output(stream["to_format"])
    with answering_writers(input_descriptors(stream["inputs"]), pipeline.answer_writer_of_trees):
        status = run_filter(lambda document: converter.convert(pipeline.signal(document)), pipeline.at_once, **stream)
    converter.warn()
    return status
