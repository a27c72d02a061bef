"""Documents' tallies in groups: by metadata, by folder, and by what a document has several of, such as levels."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from rsttools.core.errors import DataError
from rsttools.query.edu_places import LEVELS
from rsttools.query.tallies import NO_VALUE, Kind, Label, Tallies, Tally

_SEPARATOR = " / "


@dataclass
class Member:
    """The part of a document's tally that is in one group."""

    tally: Tally
    counts: dict[Label, int] = field(default_factory=lambda: defaultdict(int))
    expected: dict[Label, float] = field(default_factory=lambda: defaultdict(float))


@dataclass
class Group:
    values: dict[str, str]
    """By key."""
    members: list[Member]
    facets: tuple[str, ...] = ()
    """Those of its values that choose among a document's items, and not among documents."""

    @property
    def name(self) -> str | None:
        return _SEPARATOR.join(self.values.values()) or None


def facet_keys(tallies: Tallies, keys: Sequence[str]) -> list[str]:
    """`level` and `relation` are a relation's own, unless they prove to be metadata keys."""
    kinds = {kind for tally in tallies.documents for kind in tally.counts}
    own = (key for key in keys if key in ("level", "relation") and not _is_metadata(tallies, key))
    return [key for key in own if any(getattr(kind, key) for kind in kinds) or not kinds]


def groups_of(tallies: Tallies, keys: Sequence[str]) -> Iterator[Group]:
    """A document whose value is a list, such as its tags, is in the group of each member."""
    facets = facet_keys(tallies, keys)
    document_keys = [key for key in keys if key not in facets]
    from_meta = {key for key in document_keys if key != "document" and _is_metadata(tallies, key)}
    if tallies.documents and (
        unknown := [key for key in document_keys if key not in {*from_meta, "document", "folder"}]
    ):
        names = sorted({name for tally in tallies.documents for name in tally.meta})
        known = (
            f"they have {', '.join(names)}" if names else "they have none; give --meta, or keep it in json or conllu"
        )
        raise DataError(f"no document has the metadata {unknown[0]!r}: {known}")
    documents = defaultdict(list)
    for tally in tallies.documents:
        for values in product(*(_values(tally, key, key in from_meta) for key in document_keys)):
            documents[values].append(tally)
    in_order = (
        documents if "document" in keys else sorted(documents, key=lambda names: list(map(_natural_order, names)))
    )
    kinds = {kind for tally in tallies.documents for kind in (*tally.counts, *tally.expected)}
    choices = [LEVELS if key == "level" else sorted({str(kind.relation) for kind in kinds}) for key in facets]
    for values, chosen in product(in_order, product(*choices)):
        named = dict(zip([*document_keys, *facets], values + chosen, strict=True))
        wanted = {kind for kind in kinds if tuple(getattr(kind, key) for key in facets) == chosen}
        yield Group({key: named[key] for key in keys}, [_member(tally, wanted) for tally in documents[values]], chosen)


def _member(tally: Tally, wanted: set[Kind]) -> Member:
    member = Member(tally)
    for kind in {**tally.counts, **tally.expected}:
        if kind in wanted:
            member.counts[kind.label] += tally.counts[kind]
            member.expected[kind.label] += tally.expected.get(kind, 0)
    return member


def _is_metadata(tallies: Tallies, key: str) -> bool:
    return any(key in tally.meta for tally in tallies.documents)


def _values(tally: Tally, key: str, from_meta: bool) -> list[str]:
    value = tally.meta.get(key) if from_meta else tally.id if key == "document" else tally.folder
    members = value if isinstance(value, list) and value else [None if value == [] else value]
    return list(dict.fromkeys(map(_group_name, members)))


def _group_name(value: object) -> str:
    if value is None or value == "":
        return NO_VALUE
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _natural_order(name: str) -> tuple[int, float, str]:
    """Numbers by their value, then names, then the documents that lack the key."""
    if name.removeprefix("-").replace(".", "", 1).isdecimal():
        return 0, float(name), name
    return 1 + (name == NO_VALUE), 0, name.casefold()
