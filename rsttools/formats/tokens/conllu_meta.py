"""Metadata in CoNLL-U: `# meta::key = value`, as GUM has it, and the source with its lines or pages.

A value that is no plain one-line string is written as JSON, and `# rst_meta_json` lists the keys of those.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rsttools.core.document import Document, Origin
from rsttools.core.json_values import loads, writable
from rsttools.formats.source import Source

_META = re.compile(r'#\s*meta::(?P<key>"(?:[^"\\]|\\.)*"(?=\s*=)|[^=]*)\s*=(?P<value>.*)')
_JSON_KEYS = re.compile(r"#\s*rst_meta_json\s*=(?P<keys>.*)")
SOURCE = re.compile(r"#\s*rst_(?P<key>source|lines|pages)\s*=(?P<value>.*)")
_START = re.compile(r"([0-9]{1,12}):([0-9]{1,12})")
_OWN_EXTENSIONS = (".conllu", ".conll", ".tok")
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def read(comments: list[str]) -> dict[str, Any]:
    meta: dict[str, Any] = {}
    for match in filter(None, map(_META.match, comments)):
        key = match["key"].strip()
        meta[str(_decoded(key)) if key.startswith('"') else key] = match["value"].strip()
    for match in filter(None, map(_JSON_KEYS.match, comments)):
        keys = _decoded(match["keys"])
        meta = {
            key: _decoded(value) if isinstance(keys, list) and key in keys else value for key, value in meta.items()
        }
    return meta


def _decoded(text: Any) -> Any:
    """A value that was edited and is JSON no longer stays a string."""
    with suppress(ValueError, TypeError):
        return loads(text)
    return text


def rewritten(comments: list[str], meta: dict[str, Any], position: int) -> list[str]:
    """The comments, untouched if they say `meta` already, or else with new ones at `position`."""
    meta = writable(meta)
    if as_json(read(comments)) == as_json(meta):
        return comments

    def others(part: list[str]) -> list[str]:
        return [comment for comment in part if not _META.match(comment) and not _JSON_KEYS.match(comment)]

    return [*others(comments[:position]), *_comments(meta), *others(comments[position:])]


def _comments(meta: dict[str, Any]) -> Iterator[str]:
    for key, value in meta.items():
        plain_key = _is_plain(key) and "=" not in key and not key.startswith('"')
        yield f"# meta::{key if plain_key else as_json(key)} = {value if _is_plain(value) else as_json(value)}"
    if keys := [key for key, value in meta.items() if not _is_plain(value)]:
        yield f"# rst_meta_json = {as_json(keys)}"


def _is_plain(value: Any) -> bool:
    return isinstance(value, str) and value == value.strip() != "" and not _UNSAFE.search(value)


def as_json(value: Any) -> str:
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def read_origin(document: Document, source: Source) -> None:
    matches = filter(None, map(SOURCE.match, document.sentences[0].comments))
    values = {match["key"]: match["value"].strip() for match in matches}
    path = values.get("source") or (source.path if _is_conllu(source.path) else None)
    with suppress(ValueError):
        path = loads(path) if path and path.startswith('"') else path
    document.origin = Origin(path, source.name, _starts(values.get("lines", "")), _starts(values.get("pages", "")))


def _starts(pairs: str) -> list[tuple[int, int]]:
    return sorted((int(offset), int(number)) for offset, number in _START.findall(pairs))


def source_comments(document: Document) -> list[str]:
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
