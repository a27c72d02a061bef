"""One run of `rst-eval`: pair the documents, choose the labels, and report on one prediction or compare two."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError
from rsttools.metrics.counts import DocumentCounts
from rsttools.metrics.differences import differences
from rsttools.metrics.pairing import Pair, Unscorable, in_common, pair_documents
from rsttools.metrics.report import Method, Report, compare, evaluate_pairs, gold_label_map, overall
from rsttools.query.conversion import labels_of

log = logging.getLogger(__name__)

BREAKDOWNS = ("relation", "document", "length", "confusion", "signal")
"""The tables that every report has the figures for."""
_NO_VALUE = "(none)"


class UnknownBreakdown(ConfigError):
    """`by` names neither a table nor a metadata key."""


class Evaluation:
    def __init__(
        self, sides: Sequence[Iterable[Document | DataError]], labels: str, method: Method, common: bool = False
    ) -> None:
        """`sides` is gold and then each prediction, with the reason in the place of each unreadable document."""
        items = [list(side) for side in sides]
        if errors := [item for side in items for item in side if isinstance(item, DataError)]:
            raise Unscorable(errors)
        documents = [[item for item in side if isinstance(item, Document)] for side in items]
        gold, *predictions = in_common(documents) if common else documents
        self.pairings = [pair_documents(gold, predicted) for predicted in predictions]
        self.labels = gold_label_map(labels, [pair for pairs in self.pairings for pair in pairs])
        self.method = method
        # Every pairing is in gold's order, so each of these is one text: gold's document, and then the predictions.
        self.versions = [
            [pairs[0][0], *(predicted for _, predicted in pairs)] for pairs in zip(*self.pairings, strict=True)
        ]
        self._warn_of_labels({label for versions in self.versions for d in versions for label in labels_of(d)})

    def _warn_of_labels(self, labels: set[str]) -> None:
        if unmapped := ", ".join(self.labels.unknown(labels)):
            log.warning(
                "%s has no class for these labels, which are scored as they are: %s", self.labels.name, unmapped
            )

    def report(self, paths: Sequence[str | None], by: Sequence[str] = (), diff: bool = False) -> Report:
        """`paths` says where each prediction was read from, if it was."""
        groups = {key: self._groups(key) for key in by if key not in BREAKDOWNS}
        (first, first_counts), *others = (self._scored(pairs, groups) for pairs in self.pairings)
        if diff:
            first["differences"] = [found for pair in self.pairings[0] for found in differences(*pair, self.labels)]
        if not others:
            return first
        ((second, second_counts),) = others
        return {
            "signature": first["signature"],
            "documents": first["documents"],
            "systems": [{"path": paths[0], **first}, {"path": paths[1], **second}],
            "comparison": compare(first_counts, second_counts, self.method),
        }

    def _scored(
        self, pairs: list[Pair], groups: dict[str, dict[str, list[int]]]
    ) -> tuple[Report, list[DocumentCounts]]:
        report, counts = evaluate_pairs(pairs, self.labels, self.method)
        for key, members in groups.items():
            report.setdefault("by_meta", {})[key] = {
                value: overall([counts[index] for index in indexes], self.method) for value, indexes in members.items()
            }
        return report, counts

    def _groups(self, key: str) -> dict[str, list[int]]:
        """For each value of a metadata key, the texts that have it: in gold, or failing that in a prediction."""
        known = {name for versions in self.versions for document in versions for name in document.meta}
        if key not in known:
            found = (
                f"the keys are {', '.join(sorted(known))}" if known else "there is no metadata; json and conllu hold it"
            )
            raise UnknownBreakdown(
                f"--by takes {', '.join(BREAKDOWNS)} or a metadata key; no document has {key!r} ({found})"
            )
        groups = defaultdict(list)
        for index, versions in enumerate(self.versions):
            value = next((d.meta[key] for d in versions if d.meta.get(key) not in (None, "")), _NO_VALUE)
            groups[value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)].append(index)
        return dict(sorted(groups.items()))
