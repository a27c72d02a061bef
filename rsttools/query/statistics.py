"""Counts and rates over a corpus, by document or by a metadata key."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError
from rsttools.core.signals import CONNECTIVES, words_of
from rsttools.core.tree import relation_nodes
from rsttools.query.conversion import Converter
from rsttools.query.edu_places import LEVELS, EduPlaces, count_words
from rsttools.query.intervals import Interval, Ratio, Sums
from rsttools.query.relations import NO_SIGNALS, LabelPattern, binary_tree, edu_depths

log = logging.getLogger(__name__)

SUBJECTS = ("relations", "nuclearity", "depth", "edus", "signals", "subtypes", "connectives")
SIGNAL_SUBJECTS = SUBJECTS[-3:]
NUMERIC_SUBJECTS = ("depth", "edus")
NO_VALUE = "(none)"

Label = str | int
Report = dict[str, Any]


class _Group:
    def __init__(self) -> None:
        self.documents = 0
        self.items, self.words, self.values = Sums(), Sums(), Sums()
        self.by_items: dict[Label, Sums] = defaultdict(Sums)
        self.by_words: dict[Label, Sums] = defaultdict(Sums)

    def add(self, counts: Counter[Label], words: int) -> None:
        items = counts.total()
        self.documents += 1
        self.items.add(items)
        self.words.add(words)
        self.values.add(sum(label * count for label, count in counts.items() if isinstance(label, int)), items)
        for label, count in counts.items():
            self.by_items[label].add(count, items)
            self.by_words[label].add(count, words)

    def summary(self, with_mean: bool) -> Report:
        summary: Report = {"documents": self.documents, "words": self.words.total, "total": self.items.total}
        mean = Ratio(self.values, self.items, self.documents)
        return summary | (_estimate("mean", mean.value, mean.mean_interval(), 1) if with_mean else {})

    def row(self, label: Label) -> Report:
        share = Ratio(self.by_items.get(label, Sums()), self.items, self.documents)
        rate = Ratio(self.by_words.get(label, Sums()), self.words, self.documents)
        return {
            "label": label,
            "count": share.counts.total,
            **_estimate("percent", share.value, share.share_interval(), 100),
            **_estimate("per_1000_words", rate.value, rate.share_interval(), 1000),
        }


def _estimate(name: str, value: float, interval: Interval, scale: int) -> Report:
    low, high = (None if bound is None else round(scale * bound, 4) for bound in interval)
    return {name: round(scale * value, 4), f"{name}_low": low, f"{name}_high": high}


class Statistics:
    """Takes documents one at a time, and keeps only sums."""

    def __init__(
        self, of: str = "relations", by: str | None = None, *, only: str | None = None, labels: str = "fine"
    ) -> None:
        if of not in SUBJECTS:
            raise ConfigError(f"what is counted is one of {', '.join(SUBJECTS)}, not {of!r}")
        if only is not None and of in NUMERIC_SUBJECTS:
            raise ConfigError(f"a pattern chooses among labels, and the rows of {of} are numbers")
        self.of, self.by = of, by
        self.only = None if only is None else LabelPattern(only)
        self.converter = Converter(labels=labels)
        self.groups: dict[str | None, _Group] = defaultdict(_Group)
        # `level` means a relation's level unless it proves to be a metadata key, so both are counted.
        self.levels: dict[str | None, _Group] = defaultdict(_Group)
        self.keys: set[str] = set()
        self.has_paragraphs = False

    def add(self, document: Document) -> None:
        if self.converter.labels != "fine" and self.of == "relations":
            document = self.converter.convert(document)
        counts, words = Counter(self._labels(document)), count_words(document.text)
        for name in self._group_names(document):
            self.groups[name].add(counts, words)
        self.keys.update(document.meta)
        self.has_paragraphs |= bool(document.paragraphs)
        if self.by == "level" and self.of in ("relations", "nuclearity"):
            layout = EduPlaces(document)
            levels = list(
                zip(map(layout.level, relation_nodes(binary_tree(document))), self._labels(document), strict=True)
            )
            for level in LEVELS:
                self.levels[level].add(Counter(label for at, label in levels if at == level), words)

    def _labels(self, document: Document) -> list[Label]:
        if self.of == "edus":
            return [count_words(edu) for edu in document.require_edus()]
        if self.of == "depth":
            return [*edu_depths(document.require_tree())]
        if self.of in SIGNAL_SUBJECTS:
            document.require_tree()
            if self.of == "connectives":
                return [words_of(s, document).lower() for s in document.signals if s.type in CONNECTIVES and s.tokens]
            return [signal.type if self.of == "signals" else signal.subtype for signal in document.signals]
        nodes = relation_nodes(binary_tree(document))
        return [node.label if self.of == "relations" else node.nuclearity for node in nodes]

    def _group_names(self, document: Document) -> list[str | None]:
        """A document whose value is a list, such as its tags, is in the group of each member."""
        if self.by in (None, "document"):
            return [self.by and document.id]
        value = document.meta.get(str(self.by))
        members = value if isinstance(value, list) and value else [None if value == [] else value]
        return list(dict.fromkeys(map(_group_name, members)))

    def report(self) -> Report:
        """What `rst-stats --to json` prints."""
        groups = dict(self._ordered_groups())
        totals: Counter[Label] = Counter()
        for group in groups.values():
            totals.update({label: sums.total for label, sums in group.by_items.items()})
        labels = sorted(totals, key=lambda label: (-totals[label], label))
        labels = [label for label in labels if self.only is None or self.only.matches(str(label))]
        numeric = self.of in NUMERIC_SUBJECTS
        self._warn(found=bool(totals))
        return {
            "of": self.of,
            "by": self.by,
            "groups": [
                {
                    "group": name,
                    **group.summary(with_mean=numeric),
                    "labels": [group.row(label) for label in (sorted(group.by_items) if numeric else labels)],
                }
                for name, group in groups.items()
            ],
        }

    def _ordered_groups(self) -> Iterator[tuple[str | None, _Group]]:
        if self.by in (None, "document") or not self.groups:
            return iter(self.groups.items())
        if self.by in self.keys:
            return iter(sorted(self.groups.items(), key=lambda group: _natural_order(str(group[0]))))
        if self.levels:
            if not self.has_paragraphs:
                log.warning("no document has a paragraph break, so no relation is inter-paragraph; json keeps them")
            return iter(self.levels.items())
        known = f"they have {', '.join(sorted(self.keys))}" if self.keys else "they have none; json and conllu keep it"
        raise DataError(f"no document has the metadata {self.by!r}: {known}")

    def _warn(self, found: bool) -> None:
        self.converter.warn()
        if self.only:
            self.only.warn_of_near_misses()
        if self.of in SIGNAL_SUBJECTS and self.groups and not found:
            log.warning(NO_SIGNALS)


def _group_name(value: object) -> str:
    if value is None or value == "":
        return NO_VALUE
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _natural_order(name: str) -> tuple[int, float, str]:
    """Numbers by their value, then names, then the documents that lack the key."""
    if name.removeprefix("-").replace(".", "", 1).isdecimal():
        return 0, float(name), name
    return 1 + (name == NO_VALUE), 0, name.casefold()
