"""Whether `rst-grep` and `rst-stats` parse their input: only if none of it has a tree."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain

import click

from rsttools.cli.input_output import Input, Output
from rsttools.cli.streams import Analyse, Files, Item
from rsttools.core.document import Document
from rsttools.formats.catalog import FORMATS
from rsttools.formats.detect import format_by_name
from rsttools.formats.folders import InputFile
from rsttools.formats.reading import ReadOptions, quietly, read_inputs
from rsttools.pipeline import Pipeline

# A pipe cannot be read twice, so this many of its documents wait while we look for a tree.
_LOOK_AHEAD = 1000


def parsing_if_none_has_a_tree(
    pipeline: Pipeline, source: Input, output: Output | None = None, files: Files | None = None
) -> Analyse:
    """So that a model's trees are never counted with the user's unnoticed."""

    def analyse(items: Iterator[Item]) -> Iterator[Item]:
        for item in items:
            if not isinstance(item, Document) or not item.prose.strip():
                yield item
                continue
            waiting: list[Item] = [item]
            if _has_tree(item) or is_a_tree_to_come(waiting, items):
                yield from chain(waiting, items)
            else:
                yield from pipeline.parse_missing(map(_without_tree, chain(waiting, items)), live=True)

    @cache
    def survey() -> tuple[list[InputFile], bool]:
        """All the files, and whether any holds a tree, so that every shard and every rerun decides alike."""
        with quietly():
            found = files or source.files(output.folder if output else None, output=output)
            inputs = [file for file in found if isinstance(file, InputFile)]
            return inputs, any(_holds_a_tree(file, source.options) for file in inputs if file.path.is_file())

    def is_a_tree_to_come(waiting: list[Item], items: Iterator[Item]) -> bool:
        inputs, has_trees = survey()
        if has_trees:
            return True
        if all(file.path.is_file() for file in inputs) or len(inputs) == 1 and _is_original(waiting[0]):
            return False
        for item in items:
            waiting.append(item)
            if _has_tree(item) or len(waiting) == _LOOK_AHEAD:
                break
        return _has_tree(waiting[-1])

    if output and output.folder:
        # It decides a text's result as an option does, so a result is out of date once it changes.
        click.get_current_context().params["has_trees"] = survey()[1]
    return analyse


def _holds_a_tree(file: InputFile, options: ReadOptions) -> bool:
    named = options.format or format_by_name(file.path.name)
    if named and FORMATS[named].is_original:
        return False
    # The copy has its own notes, so that those which are given only once are still to come.
    for _, item in read_inputs([file], replace(options, meta=())):
        if _has_tree(item) or _is_original(item):
            return _has_tree(item)
    return False


def _without_tree(item: Item) -> Item:
    if isinstance(item, Document) and item.has_relations:
        return item.error("it has a tree, but those before it had none and were parsed; run rst-parse on them first")
    return item


def _has_tree(item: Item) -> bool:
    return isinstance(item, Document) and item.has_relations


def _is_original(item: Item) -> bool:
    """Whether its file holds texts or records, as against what another command has made of them."""
    if not isinstance(item, Document):
        return False
    return FORMATS[item.origin.format or "text"].is_original or item.source == item.origin.read_from
