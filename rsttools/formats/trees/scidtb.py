"""SciDTB's `.dep`: a JSON object for each EDU, with its head and its relation."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from rsttools.core import json_values, schema
from rsttools.core.dependencies import with_dependencies
from rsttools.core.document import Document
from rsttools.core.tree import SPAN, Dependency
from rsttools.formats.source import Source
from rsttools.formats.trees.rels_labels import is_multinuclear, is_same_unit

_SENTENCE_END = "<S>"


@dataclass
class _Edu:
    id: int
    parent: int
    text: str
    relation: str


def read(source: Source) -> Iterator[Document]:
    content = source.text()
    if not content.strip():
        return
    try:
        yield _document(source.id, json_values.loads(content))
    except json.JSONDecodeError as error:
        raise source.error(f"this is not JSON: {error.msg}", error.lineno) from None
    except ValueError as error:
        raise source.error(str(error)) from None


def _document(id: str, value: object) -> Document:
    if not isinstance(value, dict) or not isinstance(entries := value.get("root"), list):
        raise ValueError('a .dep file is a JSON object with a list of EDUs under "root"')
    own = ({key: e[key] for key in _Edu.__annotations__ if key in e} if isinstance(e, dict) else e for e in entries)
    # Id 0 is an artificial root.
    edus = [edu for edu in (schema.build(_Edu, entry) for entry in own) if edu.id]
    places = {edu.id: place for place, edu in enumerate(edus)}
    texts = [edu.text.replace(_SENTENCE_END, " ") for edu in edus]
    if not edus or len(places) < len(edus) or not all(map(str.strip, texts)):
        raise ValueError("each EDU needs some text and an id of its own")
    links = []
    for place, edu in enumerate(edus):
        if edu.parent > 0 and edu.parent not in places:
            raise ValueError(f"EDU {edu.id} depends on {edu.parent}, which is not there")
        head, relation = places.get(edu.parent), " ".join(edu.relation.split())
        multinuclear = head is not None and head < place and (is_multinuclear(relation) or is_same_unit(relation))
        links.append(Dependency(head, SPAN if head is None else relation, multinuclear, None))
    return with_dependencies(Document.from_edus(id, texts), links)
