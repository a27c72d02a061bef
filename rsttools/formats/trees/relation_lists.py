"""The relations that an annotator's editor should offer, from the files in which projects keep them."""

import re
from collections.abc import Sequence
from pathlib import Path

from rsttools.core.errors import DataError
from rsttools.core.tree import SPAN
from rsttools.formats.source import Source

TYPES = ("rst", "multinuc")
"""A satellite's relation, and a relation between nuclei."""

_ENTRY = re.compile(r"(?P<name>.+?)(?:[\s,;]+(?P<type>rst|multinuc)|_(?P<suffix>[rm]))?[\s,;]*", re.IGNORECASE)


def read_relations(path: str | Path, encoding: str | None = None) -> list[tuple[str, str]]:
    """Names and types, as `Document.relations.declared` has them, from an `.rs3` header, a `.rel` file or a list.

    A list has a name a line, then optionally `rst` or `multinuc`. A name with no type is offered as both.
    """
    from rsttools.formats.trees.rs3 import declarations_in, parse_xml

    try:
        with open(path, "rb") as stream:
            source = Source(str(path), "", stream, encoding)
            if stream.peek().decode(source.codec, "ignore").lstrip("\ufeff \t\r\n").startswith("<"):
                root = parse_xml(source)
                found = declarations_in(root) if root is not None else []
            else:
                found = [entry for line in source.lines() for entry in _entries(source, line.text.strip(), line.number)]
    except OSError as error:
        raise DataError(error.strerror or str(error), str(path)) from error
    relations = [(name, type) for name, type in dict.fromkeys(found) if name != SPAN]
    if not any(type in TYPES for _, type in relations):
        raise source.error("it lists no relations; give an .rs3 file, a .rel file, or a list with a name a line")
    return relations


def _entries(source: Source, line: str, number: int) -> list[tuple[str, str]]:
    entry = _ENTRY.fullmatch(line)
    if not entry or line.startswith("#"):
        return []
    if re.search(r"[\t,;]", entry["name"]):
        raise source.error(f"expected one relation's name, then rst, multinuc or nothing, not {line[:60]!r}", number)
    name = " ".join(entry["name"].split())
    if written := entry["type"] or entry["suffix"]:
        return [(name, "rst" if written.lower().startswith("r") else "multinuc")]
    return [(name, type) for type in TYPES]


def read_relation_lists(files: Sequence[str]) -> list[tuple[str, str]] | None:
    """The relations of them all, or None if there is no file."""
    return list(dict.fromkeys(relation for file in files for relation in read_relations(file))) if files else None
