"""Counts and rates over a corpus, in groups."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.query.conversion import Converter
from rsttools.query.groups import Group, Member, facet_keys, groups_of
from rsttools.query.intervals import Interval, Ratio, Sums
from rsttools.query.relations import NO_SIGNALS, Patterns, optional_pattern
from rsttools.query.tallies import NUMERIC_SUBJECTS, SIGNAL_SUBJECTS, SUBJECTS, Label, Tallies

log = logging.getLogger(__name__)

Report = dict[str, Any]


class Statistics:
    """Takes documents one at a time, and keeps only each one's counts."""

    def __init__(
        self,
        of: str = "relations",
        by: str | Iterable[str] | None = None,
        *,
        only: Patterns | None = None,
        labels: str = "fine",
        compare: bool = False,
        wide: bool = False,
        seed: int = 1,
    ) -> None:
        self.of, self.only = of, optional_pattern(only)
        self.keys = list(dict.fromkeys([by] if isinstance(by, str) else by or ()))
        self.compare, self.wide, self.seed = compare, wide, seed
        if of not in SUBJECTS:
            raise ConfigError(f"what is counted is one of {', '.join(SUBJECTS)}, not {of!r}")
        if self.only and of in NUMERIC_SUBJECTS:
            raise ConfigError(f"a pattern chooses among labels, and the rows of {of} are numbers")
        if wide and (compare or self.keys):
            raise ConfigError("a wide table has a row a document, with all its metadata, so it has no groups")
        if compare and (not self.keys or "document" in self.keys):
            raise ConfigError("a comparison needs groups of documents, such as --by folder or --by a metadata key")
        self.converter = Converter(labels=labels)
        self.tallies = Tallies(of, "level" in self.keys, "relation" in self.keys)
        self.has_paragraphs = self.has_signals = False

    def add(self, document: Document) -> None:
        if document.prose.strip():
            is_labelled = self.of == "relations" or "relation" in self.keys
            self.tallies.add(self.converter.convert(document) if is_labelled else document)
            self.has_paragraphs |= bool(document.paragraphs)
            self.has_signals |= bool(document.signals)

    def report(self) -> Report:
        """What `rst-stats --to json` prints."""
        groups = list(groups_of(self.tallies, self.keys))
        labels = self._labels()
        self._warn()
        by = self.keys if len(self.keys) > 1 else next(iter(self.keys), None)
        report: Report = {"of": self.of, "by": by, "basis": "expected" if self.tallies.has_probabilities else "count"}
        report["groups"] = [self._summary(group, labels) for group in groups]
        if self.wide:
            report["documents"] = [_wide_row(member, labels) for group in groups for member in group.members]
        if self.compare and groups:
            from rsttools.query.comparison import compare_groups

            report["comparisons"] = compare_groups(groups, labels, self.seed)
        return report

    def _labels(self) -> list[Label]:
        totals: dict[Label, float] = defaultdict(float)
        for tally in self.tallies.documents:
            for kind in {**tally.counts, **tally.expected}:
                totals[kind.label] += tally.expected.get(kind, 0)
        if self.of in NUMERIC_SUBJECTS:
            return sorted(totals)
        labels = sorted(totals, key=lambda label: (-round(totals[label], 6), label))
        return [label for label in labels if self.only is None or self.only.matches(str(label))]

    def _summary(self, group: Group, labels: Sequence[Label]) -> Report:
        items, words, values, documents = Sums(), Sums(), Sums(), len(group.members)
        by_items, by_words = defaultdict[Label, Sums](Sums), defaultdict[Label, Sums](Sums)
        counts: dict[Label, int] = defaultdict(int)
        for member in group.members:
            total = sum(member.counts.values())
            items.add(total)
            words.add(member.tally.words)
            values.add(sum(label * count for label, count in member.counts.items() if isinstance(label, int)), total)
            for label, expected in member.expected.items():
                counts[label] += member.counts[label]
                by_items[label].add(expected, total)
                by_words[label].add(expected, member.tally.words)

        def row(label: Label) -> Report:
            share, rate = Ratio(by_items[label], items, documents), Ratio(by_words[label], words, documents)
            return {
                "label": label,
                "count": counts[label],
                "expected": _tidy(share.counts.total),
                **_estimate("percent", share.value, share.share_interval(), 100),
                **_estimate("per_1000_words", rate.value, rate.share_interval(), 1000),
            }

        summary: Report = {"group": group.name, "keys": group.values}
        summary |= {"documents": documents, "words": words.total, "total": items.total}
        if self.of in NUMERIC_SUBJECTS:
            mean = Ratio(values, items, documents)
            summary |= _estimate("mean", mean.value, mean.mean_interval(), 1)
            labels = sorted(counts)
        elif "relation" in self.keys:
            # Most connectives never mark most relations.
            labels = sorted(filter(counts.get, labels), key=lambda label: -counts[label])
        return summary | {"labels": list(map(row, labels))}

    def _warn(self) -> None:
        self.converter.warn()
        if self.only:
            self.only.warn_of_near_misses()
        if self.of in SIGNAL_SUBJECTS and self.tallies.documents and not self.has_signals:
            log.warning(NO_SIGNALS)
        if self.tallies.documents and not self.has_paragraphs and "level" in facet_keys(self.tallies, self.keys):
            log.warning("no document has a paragraph break, so no relation is inter-paragraph; json keeps them")


def _wide_row(member: Member, labels: Sequence[Label]) -> Report:
    tally = member.tally
    row = {"document": tally.id, "folder": tally.folder, "words": tally.words, "meta": tally.meta}
    return row | {"labels": {label: _tidy(member.expected.get(label, 0)) for label in labels}}


def _tidy(count: float) -> float:
    return round(count) if abs(count - round(count)) < 1e-6 else round(count, 3)


def _estimate(name: str, value: float, interval: Interval, scale: int) -> Report:
    low, high = (None if bound is None else round(scale * bound, 4) for bound in interval)
    return {name: round(scale * value, 4), f"{name}_low": low, f"{name}_high": high}
