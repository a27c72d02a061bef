"""Matching gold and predicted documents. Nothing is skipped: any that doesn't match is an error."""

from collections.abc import Sequence

from rsttools.core.document import Document
from rsttools.core.errors import DataError

Pair = tuple[Document, Document]


class Unscorable(DataError):
    """Every reason that two sets of documents cannot be compared."""

    def __init__(self, errors: list[DataError]) -> None:
        super().__init__("\n".join(map(str, errors)))
        self.errors = errors


def pair_documents(gold: Sequence[Document], predicted: Sequence[Document]) -> list[Pair]:
    errors: list[DataError] = []
    if len(gold) == len(predicted) == 1:
        pairs = [(gold[0], predicted[0])]
    else:
        ours, theirs = _by_id(gold, errors), _by_id(predicted, errors)
        errors += [document.error("it has no prediction") for id, document in ours.items() if id not in theirs]
        errors += [document.error("it is not in gold") for id, document in theirs.items() if id not in ours]
        pairs = [(document, theirs[id]) for id, document in ours.items() if id in theirs]
    trees_expected = all(any(d.tree or d.tree_fault for d in side) for side in (gold, predicted))
    for pair in pairs:
        try:
            pair[1].require_text_of(pair[0])
            for document in pair:
                document.require_tree() if trees_expected else document.require_edus()
        except DataError as error:
            errors.append(error)
    if errors or not pairs:
        raise Unscorable(errors or [DataError("there are no documents to score")])
    return pairs


def _by_id(documents: Sequence[Document], errors: list[DataError]) -> dict[str, Document]:
    by_id: dict[str, Document] = {}
    for document in documents:
        if document.id in by_id:
            errors.append(document.error(f"another document in {by_id[document.id].source} has this id"))
        by_id.setdefault(document.id, document)
    return by_id
