"""Matching gold and predicted documents. Nothing is skipped unasked: any that doesn't match is an error."""

import logging
from collections.abc import Sequence

from rsttools.core.document import Document
from rsttools.core.errors import DataError, listed
from rsttools.core.tree import relation_nodes
from rsttools.core.work import why_unfinished

log = logging.getLogger(__name__)

Pair = tuple[Document, Document]

_REMEDY = "--common scores only the documents that both sides have"


class Unscorable(DataError):
    """Every reason that two sets of documents cannot be compared."""

    def __init__(self, errors: list[DataError]) -> None:
        super().__init__("\n".join(map(str, errors)))
        self.errors = errors

    def __str__(self) -> str:
        return self.cause  # A line for each reason.


def pair_documents(gold: Sequence[Document], predicted: Sequence[Document]) -> list[Pair]:
    errors: list[DataError] = []
    if len(gold) == len(predicted) == 1:
        pairs = [(gold[0], predicted[0])]
    else:
        in_gold, in_predicted = _by_id(gold, errors), _by_id(predicted, errors)
        errors += [d.error(f"it has no prediction; {_REMEDY}") for id, d in in_gold.items() if id not in in_predicted]
        errors += [d.error(f"it is not in gold; {_REMEDY}") for id, d in in_predicted.items() if id not in in_gold]
        pairs = [(document, in_predicted[id]) for id, document in in_gold.items() if id in in_predicted]
    trees_expected = all(any(d.has_relations for d in side) for side in (gold, predicted))
    for pair in pairs:
        try:
            pair[1].require_text_of(pair[0])
            _require_checked(pair[0])
            for document in pair:
                needs_tree = trees_expected and not document.relations.crossing
                document.require_tree() if needs_tree else document.require_edus()
        except DataError as error:
            errors.append(error)
    if errors or not pairs:
        raise Unscorable(errors or [DataError("there are no documents to score")])
    if unfinished := [document.id for pair in pairs for document in pair if _is_in_progress(document)]:
        log.warning(
            "these are unfinished in rst-edit, and are scored as they are: %s", listed(dict.fromkeys(unfinished))
        )
    return pairs


def _is_in_progress(document: Document) -> bool:
    return document.origin.saved_by_editor and document.has_relations and why_unfinished(document) is not None


def _require_checked(gold: Document) -> None:
    """The model's draft is no annotator's work, and would agree with the model all too well."""
    if gold.origin.saved_by_editor and gold.tree and any(node.author.is_model for node in relation_nodes(gold.tree)):
        raise gold.error("it has relations that nobody has checked; finish it, or leave it out with --common")


def in_common(sides: Sequence[list[Document]]) -> list[list[Document]]:
    """For work in progress: each side's documents that every side has, with a finished tree if any has one."""
    if all(len(side) == 1 for side in sides):
        return list(sides)
    with_edus, with_trees = (
        set.intersection(*({document.id for document in side if has(document)} for side in sides))
        for has in (lambda d: d.boundaries, lambda d: d.has_relations and not _is_in_progress(d))
    )
    kept = with_trees or with_edus
    if not kept:
        raise DataError("no annotated document has the same id on each side, so there is nothing to score")
    if left_out := sorted({document.id for side in sides for document in side} - kept):
        names = listed(left_out)
        total = len(kept) + len(left_out)
        log.warning("left out %d of %d documents, missing or not annotated on a side: %s", len(left_out), total, names)
    return [[d if with_trees else d.with_tree(None) for d in side if d.id in kept] for side in sides]


def _by_id(documents: Sequence[Document], errors: list[DataError]) -> dict[str, Document]:
    by_id: dict[str, Document] = {}
    for document in documents:
        if document.id in by_id:
            place = by_id[document.id].origin.read_from or "the same list"
            errors.append(document.error(f"another document in {place} has this id"))
        by_id.setdefault(document.id, document)
    return by_id
