"""Counts and rates over a corpus, in groups."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError, listed
from rsttools.core.relations import TABLES
from rsttools.core.tree import UNLABELLED, parts_of, relation_nodes
from rsttools.query.checked_sample import CheckedSample
from rsttools.query.comparison import ONE_SCHEME, compare_groups
from rsttools.query.conversion import Converter, labels_of
from rsttools.query.groups import Group, Member, groups_of
from rsttools.query.intervals import Interval
from rsttools.query.relations import NO_SIGNALS, Patterns, optional_pattern
from rsttools.query.schemes import Usage, clashing_schemes, usage_of
from rsttools.query.search import RelationSearch
from rsttools.query.tallies import NUMERIC_SUBJECTS, SIGNAL_SUBJECTS, SUBJECTS, Label, Tallier, Tally
from rsttools.text.language import other_language

log = logging.getLogger(__name__)

Report = dict[str, Any]

_NOT_IN_A_CHECKED_TREE = {"signal", "unmarked", "min_probability", "max_probability", "min_label_probability"}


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
        checked: Iterable[Document] | None = None,
        **conditions: Any,
    ) -> None:
        """The `conditions` are those of `RelationSearch`."""
        self.of, self.only, self.compare, self.wide = of, optional_pattern(only), compare, wide
        self.keys = list(dict.fromkeys([by] if isinstance(by, str) else by or ()))
        given = {name for name, value in conditions.items() if value is not False and value not in (None, (), [])}
        search = RelationSearch(**conditions)
        self.search = search if given else None
        self._check_options(checked is not None, given)
        self.converter = Converter(labels=labels)
        self.has_own_labels = labels not in ("coarse", *TABLES)
        self.sample = None if checked is None else CheckedSample(checked)
        self.tallier = Tallier(of, "level" in self.keys, "relation" in self.keys)
        self.tallies: dict[Tally, None] = {}
        self.groups: list[Group] = []
        self._usages: dict[Usage, Usage] = {}
        self._documents_with: Counter[str] = Counter()

    def _check_options(self, is_checked: bool, conditions: set[str]) -> None:
        if self.of not in SUBJECTS:
            raise ConfigError(f"what is counted is one of {', '.join(SUBJECTS)}, not {self.of!r}")
        if self.of in NUMERIC_SUBJECTS and (self.only or conditions):
            raise ConfigError(f"patterns and conditions choose among relations, and the rows of {self.of} are numbers")
        if self.of in NUMERIC_SUBJECTS and self.compare:
            raise ConfigError(f"a comparison is of labels; without it, --of {self.of} gives each group's mean")
        if self.wide and (self.compare or self.keys or is_checked):
            raise ConfigError("a wide table has a row a document, so it has no groups to compare or to correct")
        if self.compare and (not self.keys or "document" in self.keys):
            raise ConfigError("a comparison needs groups of documents, such as --by folder or --by a metadata key")
        if is_checked and "document" in self.keys:
            raise ConfigError("a checked sample corrects groups of documents, not each document")
        if is_checked and (self.of in SIGNAL_SUBJECTS or conditions & _NOT_IN_A_CHECKED_TREE):
            raise ConfigError("a checked sample corrects trees, so it goes with neither signals nor probabilities")

    def add(self, document: Document) -> None:
        if not document.prose.strip():
            return
        tally = self._tally(document)
        self.tallies[tally] = None
        if self.sample and (checked := self.sample.partner(document)):
            tally.checked = self._tally(checked)
        if "language" in self.keys and not tally.language:
            tally.language = document.language or other_language(document.prose, "en") or "en"
        if not self.has_own_labels:
            usage = usage_of(document.scheme, labels_of(document))
            tally.usage = self._usages.setdefault(usage, usage)
        self._documents_with.update(_traits(document))

    def _tally(self, document: Document) -> Tally:
        if self.of == "relations" or "relation" in self.keys or self.search:
            document = self.converter.convert(document)
        spans = {match.node.span for match in self.search.matches(document)} if self.search else None
        return self.tallier.tally(document, spans)

    def report(self) -> Report:
        """What `rst-stats --to json` prints."""
        if self.tallier.excerpted and (self.compare or self.sample):
            raise DataError(self._why_matches_lack("comparison or correction"))
        if self.sample:
            self.sample.finish()
        has = self._documents_with
        # The same trees give other figures with their probabilities than without, so all must have them.
        basis = "expected" if self.of == "relations" and has["probabilities"] and not has["bare labels"] else "count"
        groups = list(groups_of(list(self.tallies), self.keys, basis))
        self.groups = _with_enough_checked(groups) if self.sample else groups
        labels = self._labels()
        self._warn(labels)
        report: Report = {"of": self.of, "by": self.keys if len(self.keys) > 1 else next(iter(self.keys), None)}
        report |= {"basis": "checked" if self.sample else basis, "parsed": bool(has["a model's work"])}
        report["groups"] = [self._summary(group, labels) for group in self.groups]
        if self.wide:
            report["documents"] = [self._wide_row(member, labels) for group in groups for member in group.members]
        if self.compare and groups:
            report["comparisons"] = compare_groups(self.groups, labels)
        return report

    def _labels(self) -> list[Label]:
        totals: dict[Label, float] = defaultdict(float)
        for group in self.groups:
            for label, members in group.having.items():
                totals[label] += sum(member.expected[label] for member in members)
        if self.of in NUMERIC_SUBJECTS:
            return sorted(totals)
        labels = sorted(totals, key=lambda label: (-round(totals[label], 6), label))
        return [label for label in labels if self.only is None or self.only.matches(str(label))]

    def _summary(self, group: Group, labels: Sequence[Label]) -> Report:
        words = None if self.tallier.excerpted else sum(member.words for member in group.members)

        def row(label: Label) -> Report:
            share, rate = group.share(label), group.rate(label)
            expected = share.value * share.sample.size if words is None else rate.value * words
            return {
                "label": label,
                "count": group.count(label),
                "expected": _tidy(expected),
                **_estimate("percent", share.value, share.share_interval(), 100),
                **_estimate("per_1000_words", rate.value if words else None, rate.share_interval(), 1000),
            }

        summary: Report = {"group": group.name, "keys": group.values, "documents": len(group.members), "words": words}
        summary["unit"] = " or ".join(sorted(group.units, reverse=True)) or "words"
        summary["total"] = sum(member.total for member in group.members)
        if self.sample:
            summary["checked"] = len(group.checked)
        if self.of in NUMERIC_SUBJECTS:
            mean = group.mean()
            summary |= _estimate("mean", mean.value, mean.mean_interval(), 1)
            labels = sorted(group.having)
        elif "relation" in self.keys:
            # Most connectives never mark most relations.
            labels = sorted(filter(group.having.__contains__, labels), key=lambda label: -group.count(label))
        return summary | {"labels": list(map(row, labels))}

    def _wide_row(self, member: Member, labels: Sequence[Label]) -> Report:
        tally = member.tally
        words = None if self.tallier.excerpted else tally.words
        row = {"document": tally.id, "folder": tally.folder, "words": words, "meta": tally.meta, "unit": tally.unit}
        return row | {"labels": {label: _tidy(member.expected.get(label, 0)) for label in labels}}

    def _warn(self, labels: Sequence[Label]) -> None:
        has = self._documents_with
        self.converter.warn()
        if self.search:
            self.search.warn()
        if not self.tallies:
            return
        if self.only:
            self.only.warn_of_near_misses()
        if self.of in SIGNAL_SUBJECTS and not has["signals"]:
            log.warning(NO_SIGNALS)
        elif not labels and self.only and self.only.seen:
            log.warning("--only matches nothing; the labels are %s", listed(self.only.seen, 40))
        elif not labels and self.search:
            log.warning("nothing meets the conditions")
        if not has["paragraphs"] and any(group.facets and "level" in group.values for group in self.groups):
            log.warning("no document has a paragraph break, so no relation is inter-paragraph; json keeps them")
        if self.of == "relations" and has["probabilities"] and has["bare labels"]:
            log.warning("%d of the trees have no probabilities, so all are counted without them", has["bare labels"])
        if has["gaps"]:
            log.warning("%d of the trees have loose parts or unlabelled relations, which lowers the rates", has["gaps"])
        if copies := dict.fromkeys(id for group in self.groups for id in group.copies()):
            log.warning("these repeat another text of their group, so the intervals are too narrow: %s", listed(copies))
        if self.tallier.excerpted:
            log.warning("%s", self._why_matches_lack("rates by words"))
        if not self.compare and (schemes := clashing_schemes(self._usages)):
            log.warning("the trees are in different schemes (%s); to compare them, %s", ", ".join(schemes), ONE_SCHEME)

    def _why_matches_lack(self, what: str) -> str:
        source = next(iter(self.tallier.excerpted))
        return (
            f"the input has matches of rst-grep (ids such as {source}_M-N), and parts of texts get no {what}; "
            "give rst-stats the whole documents, with --only and rst-grep's conditions"
        )


def _traits(document: Document) -> list[str]:
    tree = document.tree
    nodes = list(relation_nodes(tree)) if tree else []
    has_probabilities = any(node.label_probabilities for node in nodes)
    has_models_edus = any(boundary.author.is_model for boundary in document.boundaries)
    # A person's relation counts as 1, but a format that names no author may hold the model's best guesses.
    is_reviewed = all(not node.author.is_model and (node.author.checked_by or has_models_edus) for node in nodes)
    traits = {
        "probabilities": has_probabilities,
        "bare labels": not has_probabilities and not is_reviewed,
        "a model's work": has_models_edus or any(node.author.is_model for node in nodes),
        # Many treebanks leave a title loose.
        "gaps": tree and (len(parts_of(tree)) > 2 or any(node.label == UNLABELLED for node in tree.walk())),
        "paragraphs": document.paragraphs,
        "signals": document.signals,
    }
    return [name for name, holds in traits.items() if holds]


def _with_enough_checked(groups: list[Group]) -> list[Group]:
    kept = [group for group in groups if len(group.checked) > 1]
    if not kept:
        raise DataError("no group has two checked documents, which a correction needs")
    if left_out := [str(group.name) for group in groups if len(group.checked) < 2]:
        log.warning("these groups are left out, as they lack two checked documents: %s", listed(left_out))
    return kept


def _tidy(count: float) -> float:
    return round(count) if abs(count - round(count)) < 1e-6 else round(count, 3)


def _estimate(name: str, value: float | None, interval: Interval, scale: int) -> Report:
    figures = (None if figure is None else round(scale * figure, 4) for figure in (value, *interval))
    return dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))
