"""One run of `rst-eval`: pair the documents, choose the labels, and report on one prediction or compare two."""

import logging
from collections.abc import Iterable, Sequence

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.conversion import labels_of
from rsttools.metrics.pairing import Unscorable, pair_documents
from rsttools.metrics.report import Method, Report, compare, evaluate_pairs, gold_label_map

log = logging.getLogger(__name__)


class Evaluation:
    def __init__(self, sides: Sequence[Iterable[Document | DataError]], labels: str, method: Method) -> None:
        """`sides` is gold and then each prediction, with the reason in the place of each unreadable document."""
        items = [list(side) for side in sides]
        if errors := [item for side in items for item in side if isinstance(item, DataError)]:
            raise Unscorable(errors)
        gold, *predictions = ([item for item in side if isinstance(item, Document)] for side in items)
        self.pairings = [pair_documents(gold, documents) for documents in predictions]
        self.labels = gold_label_map(labels, self.pairings[0])
        self.method = method
        self._warn_of_unmapped_labels()

    def _warn_of_unmapped_labels(self) -> None:
        documents = (document for pairs in self.pairings for pair in pairs for document in pair)
        if unmapped := self.labels.unknown({label for document in documents for label in labels_of(document)}):
            log.warning(
                "%s has no class for these labels, which are scored as they are: %s",
                *(self.labels.name, ", ".join(unmapped)),
            )

    def report(self, paths: Sequence[str | None]) -> Report:
        """`paths` says where each prediction was read from, if it was."""
        reports, counts = zip(
            *(evaluate_pairs(pairs, self.labels, self.method) for pairs in self.pairings), strict=True
        )
        first: Report = reports[0]
        if len(reports) == 1:
            return first
        return {
            "signature": first["signature"],
            "documents": first["documents"],
            "systems": [{"path": path, **report} for path, report in zip(paths, reports, strict=True)],
            "comparison": compare(counts[0], counts[1], self.method),
        }
