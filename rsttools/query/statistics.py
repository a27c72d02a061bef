"""Counts and rates over a corpus, in groups."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError, listed
from rsttools.core.relations import TABLES
from rsttools.core.tree import UNATTACHED, UNLABELLED, Node, parts_of, relation_nodes
from rsttools.query.checked_sample import CheckedSample, require_same_labels, weigh
from rsttools.query.comparison import ONE_SCHEME, compare_groups
from rsttools.query.conversion import Converter, labels_of
from rsttools.query.edu_places import LEVELS
from rsttools.query.groups import Group, Member, groups_of
from rsttools.query.intervals import Interval
from rsttools.query.relations import NO_SIGNALS, Patterns, optional_pattern
from rsttools.query.schemes import Usage, share_a_scheme, usage_of
from rsttools.query.search import RelationSearch
from rsttools.query.tallies import NUMERIC_SUBJECTS, SIGNAL_SUBJECTS, SUBJECTS, Label, Tallier, Tally
from rsttools.text.language import other_language

log = logging.getLogger(__name__)

Report = dict[str, Any]

_NOT_IN_A_CHECKED_TREE = {"signal", "unmarked", "min_probability", "max_probability", "min_label_probability"}
# A text of so many relations has some signal, if anybody has looked.
_MANY_RELATIONS = 30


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
        self.needs_signals = of in SIGNAL_SUBJECTS or search.signal is not None
        self._check_options(checked is not None, given)
        self.converter = Converter(labels=labels)
        self.has_own_labels = labels not in ("coarse", *TABLES)
        self.sample = None if checked is None else CheckedSample(checked)
        needs_satellite = bool(given & {"satellite", "satellite_has"})
        self.tallier = Tallier(of, "level" in self.keys, "relation" in self.keys, needs_satellite)
        self.tallies: dict[Tally, None] = {}
        self.masked: list[str] = []
        self.groups: list[Group] = []
        self._usages: dict[Usage, Usage] = {}

    def _check_options(self, is_checked: bool, conditions: set[str]) -> None:
        if self.of not in SUBJECTS:
            raise ConfigError(f"what is counted is one of {', '.join(SUBJECTS)}, not {self.of!r}")
        if self.of in NUMERIC_SUBJECTS and (self.only or conditions):
            raise ConfigError(f"patterns and conditions choose among relations, and the rows of {self.of} are numbers")
        if self.of in NUMERIC_SUBJECTS and self.compare:
            raise ConfigError(f"a comparison is of labels; without it, --of {self.of} gives each group's mean")
        if self.wide and (self.compare or self.keys or is_checked):
            raise ConfigError("a wide table has a row a document, so leave out --by, --compare and --checked")
        if self.compare and (not self.keys or "document" in self.keys):
            raise ConfigError("a comparison needs groups of documents, such as --by folder or --by a metadata key")
        if is_checked and "document" in self.keys:
            raise ConfigError("a checked sample corrects groups of documents, not each document")
        if is_checked and (self.of in SIGNAL_SUBJECTS or conditions & _NOT_IN_A_CHECKED_TREE):
            raise ConfigError("a checked sample corrects trees, so it goes with neither signals nor probabilities")

    def add(self, document: Document) -> None:
        if not document.prose.strip():
            return
        if "__" in document.prose and not any(map(str.isalnum, document.prose)):
            self.masked.append(document.id)
            return
        counted = self._relabelled(document)
        tally = self._tally(counted)
        self.tallies[tally] = None
        if self.sample and (checked := self.sample.partner(document)):
            tally.checked = self._tally(self._relabelled(checked))
        tally.format, tally.traits = document.origin.format, tally.traits | _traits(document)
        tally.model = document.model
        tally.language = tally.language or document.language
        if "language" in self.keys and not tally.language:
            tally.language = other_language(document.prose, "en") or "en"
        if not self.has_own_labels:
            usage = usage_of(document, labels_of(counted) if self._counts_labels else ())
            tally.usage = self._usages.setdefault(usage, usage)

    @property
    def _counts_labels(self) -> bool:
        return self.of == "relations" or "relation" in self.keys or self.search is not None

    def _relabelled(self, document: Document) -> Document:
        return self.converter.convert(document) if self._counts_labels else document

    def _tally(self, document: Document) -> Tally:
        spans = {match.node.span for match in self.search.matches(document)} if self.search else None
        return self.tallier.tally(document, spans)

    def report(self) -> Report:
        """What `rst-stats --to json` prints."""
        if self.tallier.excerpted and (self.compare or self.sample):
            raise DataError(self._why_matches_lack("comparison or correction"))
        if self.masked:
            log.warning("these are left out, as their words are masked: %s", listed(self.masked))
        tallies = _with_signals(list(self.tallies)) if self.needs_signals else list(self.tallies)
        if self.sample:
            self.sample.finish()
            if self.of == "relations":
                require_same_labels(tallies)
        weighted_by = weigh(tallies, self.keys) if self.sample else None
        has = Counter(trait for tally in tallies for trait in tally.traits)
        # The same trees give other figures with their probabilities than without, so all must have them.
        basis = "expected" if self.of == "relations" and has["probabilities"] and not has["bare labels"] else "count"
        groups = list(groups_of(tallies, self.keys, basis))
        self.groups = _with_enough_checked(groups) if self.sample else groups
        labels = self._labels()
        if tallies:
            self._warn(tallies, has)
        report: Report = {"of": self.of, "by": self.keys if len(self.keys) > 1 else next(iter(self.keys), None)}
        report |= {"basis": "checked" if self.sample else basis, "parsed": bool(has["a model's work"])}
        if self.sample:
            report["weighted_by"] = weighted_by
        report["groups"] = [self._summary(group, labels) for group in self.groups]
        if self.wide:
            report["documents"] = [self._wide_row(member, labels) for group in groups for member in group.members]
        if self.compare and groups:
            needs = {"signals": self.needs_signals, "paragraphs": self._needs_paragraphs()}
            report["comparisons"] = compare_groups(self.groups, labels, list(filter(needs.get, needs)))
        return report

    def _needs_paragraphs(self) -> bool:
        """Whether it matters that a relation is inter-paragraph rather than inter-sentence."""
        levels = set(LEVELS[1:])
        if self.search and len(self.search.levels & levels) == 1:
            return True
        return any(levels.intersection(group.facets) for group in self.groups)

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
            per_word: tuple[float | None, Interval] = (
                (rate.value, rate.share_interval()) if words else (None, (None, None))
            )
            return {
                "label": label,
                "count": group.count(label),
                "expected": _tidy(expected),
                **_estimate(
                    "percent", share.value if share.sample.size or share.value else None, share.share_interval(), 100
                ),
                **_estimate("per_1000_words", *per_word, 1000),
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

    def _warn(self, tallies: list[Tally], has: Counter[str]) -> None:
        self.converter.warn()
        if self.search:
            self.search.warn(self.converter)
        if self.of in SIGNAL_SUBJECTS and self.search and has["secondary edges"]:
            log.warning("conditions choose among the tree's relations, so the signals of secondary edges are left out")
        if self.of in SIGNAL_SUBJECTS and not has["signals"]:
            log.warning(NO_SIGNALS)
        elif self.search and not any(tally.counts for tally in tallies):
            log.warning("nothing meets the conditions")
        elif self.only and self.only.seen and (unmatched := self.only.unmatched()):
            self.only.warn_of_near_misses()
            known = listed(self.only.seen, 40)
            log.warning("--only matches nothing for %s; the labels are %s", listed(unmatched), known)
        empty = [str(group.name) for group in self.groups if not any(m.tally.counts for m in group.members)]
        if self.compare and self.search and self.search.expressions and 0 < len(empty) < len(self.groups):
            log.warning("nothing meets the conditions in %s; is its text tokenised differently?", listed(empty))
        if self._needs_paragraphs() and (has["paragraphs"] or not (self.search and self.search.levels)):
            with_breaks = {_batch(tally) for tally in tallies if "paragraphs" in tally.traits}
            if lacking := [tally.id for tally in tallies if _batch(tally) not in with_breaks]:
                message = "these have no paragraph breaks, or their format has lost them"
                log.warning(f"{message}, so no relation of theirs is inter-paragraph: %s", listed(lacking))
        if self.of == "relations" and has["probabilities"] and has["bare labels"]:
            log.warning("%d of the trees have no probabilities, so all are counted without them", has["bare labels"])
        unparsed = [str(group.name) for group in self.groups if "a model's work" not in group.traits]
        if self.compare and 0 < len(unparsed) < len(self.groups):
            message = "the trees of %s may be a person's, and others are a model's; a difference may be the parser's"
            log.warning(message, listed(unparsed))
        models = {frozenset(member.tally.model for member in group.members) - {None} for group in self.groups}
        if self.compare and len(models - {frozenset()}) > 1:
            names = sorted({str(model) for own in models for model in own})
            log.warning("the groups were parsed by different models (%s); a difference may be theirs", listed(names))
        if self.sample and (changed := self.sample.changed):
            same = [str(g.name) for g in self.groups if changed.isdisjoint(old.tally.id for old, _ in g.checked)]
            if same:
                log.warning("in %s, the checked trees are all the same as the corpus's", listed(same))
        if has["gaps"]:
            ids = [tally.id for tally in tallies if "gaps" in tally.traits]
            log.warning("these trees have loose parts or unlabelled relations, which lowers the rates: %s", listed(ids))
        if copies := dict.fromkeys(id for group in self.groups for id in group.copies()):
            log.warning("these repeat another text of their group, so the intervals are too narrow: %s", listed(copies))
        if self.tallier.excerpted:
            log.warning("%s", self._why_matches_lack("rates by words"))
        if not self.compare and not share_a_scheme(self._usages):
            log.warning("the trees are in different schemes; to compare them, %s", ONE_SCHEME)

    def _why_matches_lack(self, what: str) -> str:
        source = next(iter(self.tallier.excerpted))
        return (
            f"the input has matches of rst-grep (ids such as {source}_M-N), and parts of texts get no {what}; "
            "give rst-stats the whole documents, with --only and rst-grep's conditions, or rename it if it is whole"
        )


def _traits(document: Document) -> set[str]:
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
        "gaps": tree and _has_gaps(tree),
        "paragraphs": document.paragraphs,
        "signals": document.signals,
        "secondary edges": document.secondary_edges,
        "many relations": len(document.boundaries) > _MANY_RELATIONS,
    }
    return {name for name, holds in traits.items() if holds}


def _has_gaps(tree: Node) -> bool:
    """Many treebanks leave a title loose."""
    title, *rest = parts_of(tree)
    parts = rest if title.last == 0 and rest else [title, *rest]
    return len(parts) > 1 or any(node.label in (UNATTACHED, UNLABELLED) for node in parts[0].walk())


def _batch(tally: Tally) -> tuple[str | None, str | None]:
    """Documents of one folder and format were probably made in one way."""
    return tally.folder, tally.format


def _with_signals(tallies: list[Tally]) -> list[Tally]:
    """Leaves out the documents in which nobody has looked for signals, unless that is all of them."""
    batches = {_batch(tally) for tally in tallies if "signals" in tally.traits}

    def is_marked(tally: Tally) -> bool:
        return "signals" in tally.traits or _batch(tally) in batches and "many relations" not in tally.traits

    if not batches:
        return tallies
    if left_out := [tally.id for tally in tallies if not is_marked(tally)]:
        log.warning("these are left out, as their signals are not marked (see rst-signal): %s", listed(left_out))
    return list(filter(is_marked, tallies))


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
