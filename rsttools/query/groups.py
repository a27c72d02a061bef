"""Documents' tallies in groups: by metadata, by folder, and by what a document has several of, such as levels."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from operator import attrgetter
from unicodedata import normalize

from rsttools.core.errors import DataError, listed
from rsttools.query.edu_places import LEVELS
from rsttools.query.intervals import Ratio, Sample
from rsttools.query.schemes import Usage
from rsttools.query.tallies import NO_VALUE, Kind, Label, Tally

log = logging.getLogger(__name__)

_DOCUMENT_KEYS = {"document": "id", "folder": "folder", "language": "language"}
# A stray Chinese line does not keep a corpus of English from being counted in words.
_NEGLIGIBLE_SHARE = 0.01
_LONG_TEXT = 20


@dataclass(slots=True)
class Member:
    """The part of a document's tally that is in one group."""

    tally: Tally
    counts: Counter[Label] = field(default_factory=Counter)
    expected: dict[Label, float] = field(default_factory=dict)
    total: int = 0
    checked: "Member | None" = None

    @property
    def words(self) -> int:
        return self.tally.words

    @property
    def sum_of_values(self) -> int:
        """Where the labels are numbers, such as lengths."""
        return sum(int(label) * count for label, count in self.counts.items())


@dataclass
class Group:
    values: dict[str, str]
    """By key."""
    members: list[Member]
    facets: tuple[str, ...] = ()
    """Those of its values that choose among a document's items, and not among documents."""
    is_corrected: bool = False

    @property
    def name(self) -> str | None:
        return " / ".join(self.values.values()) or None

    @cached_property
    def checked(self) -> list[tuple[Member, Member]]:
        """Each checked document, before and after."""
        return [(member, member.checked) for member in self.members if member.checked]

    @cached_property
    def having(self) -> dict[Label, list[Member]]:
        having = defaultdict(list)
        for member in self.members:
            for label in member.expected:
                having[label].append(member)
        return {label: [] for _, checked in self.checked for label in checked.expected} | having

    @cached_property
    def usages(self) -> list[Usage]:
        return [member.tally.usage for member in self.members if member.tally.usage]

    @cached_property
    def traits(self) -> frozenset[str]:
        return frozenset().union(*(member.tally.traits for member in self.members))

    @cached_property
    def units(self) -> set[str]:
        sizes: Counter[str] = Counter()
        for member in self.members:
            sizes[member.tally.unit] += member.words
        return {unit for unit, size in sizes.items() if size > _NEGLIGIBLE_SHARE * sizes.total()}

    def copies(self) -> list[str]:
        """The documents whose text an earlier one has. Short texts may be the same by chance."""
        firsts: dict[int, Tally] = {}
        tallies = (member.tally for member in self.members if member.words >= _LONG_TEXT)
        return [tally.id for tally in tallies if firsts.setdefault(tally.text_hash, tally) is not tally]

    @cached_property
    def _samples(self) -> dict[str, Sample]:
        return {size: Sample([getattr(member, size) for member in self.members]) for size in ("words", "total")}

    def count(self, label: Label) -> int:
        return sum(member.counts[label] for member in self.having.get(label, ()))

    def has_found(self, label: Label) -> bool:
        return self.count(label) > 0 or any(checked.counts[label] for _, checked in self.checked)

    def rate(self, label: Label) -> Ratio:
        return self._ratio(self.having.get(label, ()), lambda member: member.expected.get(label, 0), "words")

    def share(self, label: Label) -> Ratio:
        share = self._ratio(self.having.get(label, ()), lambda member: member.expected.get(label, 0), "total")
        # A correction may overshoot.
        return replace(share, value=1.0) if share.value > 1 else share

    def mean(self) -> Ratio:
        return self._ratio(self.members, attrgetter("sum_of_values"), "total")

    def _ratio(self, members: Iterable[Member], count: Callable[[Member], float], size: str) -> Ratio:
        def observed(members: Iterable[Member]) -> list[tuple[float, float]]:
            return [(count(member), getattr(member, size)) for member in members]

        ratio = self._samples[size].ratio(observed(members))
        if not self.is_corrected:
            return ratio
        before, after = observed(old for old, _ in self.checked), observed(new for _, new in self.checked)
        return ratio.corrected(before, after, [old.tally.weight for old, _ in self.checked])


def groups_of(tallies: Sequence[Tally], keys: Sequence[str], basis: str) -> Iterator[Group]:
    """A document whose value is a list, such as its tags, is in the group of each member.

    The `basis` is `expected` or `count`. A metadata key wins over a built-in one.
    """
    metadata = {name for tally in tallies for name in tally.meta} - {"document"}
    whole = [own for tally in tallies for own in (tally, tally.checked) if own]
    kinds = {kind for tally in whole for kind in (*tally.counts, *tally.expected)}
    own_keys = (key for key in keys if key in ("level", "relation") and key not in metadata)
    facets = [key for key in own_keys if any(getattr(kind, key) for kind in kinds) or not kinds]
    document_keys = [key for key in keys if key not in facets]
    if tallies and (unknown := [key for key in document_keys if key not in {*metadata, *_DOCUMENT_KEYS}]):
        if unknown[0] == "level":
            raise DataError("only relations have a level, so --by level needs --of relations or nuclearity")
        if unknown[0] == "relation":
            raise DataError("--by relation needs --of nuclearity, signals, subtypes or connectives")
        names = ", ".join(sorted(metadata))
        known = f"they have {names}" if names else "they have none; give --meta, or keep it in json or conllu"
        raise DataError(f"no document has the metadata {unknown[0]!r}: {known}")
    documents = defaultdict(list)
    for tally in tallies:
        own = (tally.meta.get(key) if key in metadata else getattr(tally, _DOCUMENT_KEYS[key]) for key in document_keys)
        for values in product(*map(_group_names, own)):
            documents[values].append(tally)
    for index, key in enumerate(document_keys):
        if key in metadata:
            _warn_of_spellings(key, {values[index] for values in documents})
    in_order = list(documents)
    if "document" not in keys:
        in_order.sort(key=lambda names: list(map(_natural_order, names)))
    choices = [LEVELS if key == "level" else sorted({str(kind.relation) for kind in kinds}) for key in facets]
    is_corrected = len(whole) > len(tallies)
    for values, chosen in product(in_order, product(*choices)):
        named = dict(zip([*document_keys, *facets], values + chosen, strict=True))
        wanted = {kind for kind in kinds if tuple(getattr(kind, key) for key in facets) == chosen}
        members = [_member(tally, wanted, basis) for tally in documents[values]]
        yield Group({key: named[key] for key in keys}, members, chosen, is_corrected)


def _warn_of_spellings(key: str, names: set[str]) -> None:
    alike = defaultdict(list)
    for name in sorted(names):
        alike[" ".join(normalize("NFKC", name).casefold().split())].append(repr(name))
    if twins := [" and ".join(spellings) for spellings in alike.values() if len(spellings) > 1]:
        log.warning("these values of %r are groups of their own, though they look alike: %s", key, listed(twins))


def _member(tally: Tally, wanted: set[Kind], basis: str) -> Member:
    member = Member(tally, checked=_member(tally.checked, wanted, "count") if tally.checked else None)
    expected = tally.expected if basis == "expected" else tally.counts
    for kind in {**tally.counts, **expected}:
        if kind in wanted:
            member.counts[kind.label] += tally.counts[kind]
            member.expected[kind.label] = member.expected.get(kind.label, 0) + expected.get(kind, 0)
    member.total = member.counts.total()
    return member


def _group_names(value: object) -> list[str]:
    members = (value or [None]) if isinstance(value, list) else [value]
    return list(dict.fromkeys(map(_group_name, members)))


def _group_name(value: object) -> str:
    if value is None or value == "":
        return NO_VALUE
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _natural_order(name: str) -> tuple[int, float, str]:
    """Numbers by their value, then names, then the documents that lack the key."""
    if name.removeprefix("-").replace(".", "", 1).isdecimal():
        return 0, float(name), name
    return (2 if name == NO_VALUE else 1), 0, name.casefold()
