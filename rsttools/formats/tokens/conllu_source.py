"""A document's source in CoNLL-U: its path, and the offset at which each of its lines or pages starts."""

import re
from contextlib import suppress

from rsttools.core.document import Document, Origin
from rsttools.formats.json_values import loads
from rsttools.formats.source import Source
from rsttools.formats.tokens.conllu_meta import as_json

COMMENT = re.compile(r"#\s*rst_(?P<key>source|lines|pages)\s*=(?P<value>.*)")
_START = re.compile(r"([0-9]{1,12}):([0-9]{1,12})")
_OWN_EXTENSIONS = (".conllu", ".conll", ".tok")


def read(document: Document, source: Source) -> None:
    matches = filter(None, map(COMMENT.match, document.sentences[0].comments))
    values = {match["key"]: match["value"].strip() for match in matches}
    path = values.get("source") or (source.path if _is_conllu(source.path) else None)
    with suppress(ValueError):
        path = loads(path) if path and path.startswith('"') else path
    document.origin = Origin(path, source.name, _starts(values.get("lines", "")), _starts(values.get("pages", "")))


def _starts(pairs: str) -> list[tuple[int, int]]:
    return sorted((int(offset), int(number)) for offset, number in _START.findall(pairs))


def comments(document: Document) -> list[str]:
    """CoNLL-U that only passes through gains none."""
    path = document.source
    if not path or path == document.origin.read_from and _is_conllu(path):
        return []
    is_plain = path.isprintable() and path == path.strip(' "')
    starts = {"lines": document.origin.line_starts, "pages": document.origin.page_starts}
    return [
        f"# rst_source = {path if is_plain else as_json(path)}",
        *(f"# rst_{key} = {' '.join(f'{at}:{n}' for at, n in own)}" for key, own in starts.items() if own),
    ]


def _is_conllu(path: str | None) -> bool:
    return path is not None and path.lower().removesuffix(".gz").endswith(_OWN_EXTENSIONS)
