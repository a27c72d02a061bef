"""The finished trees of a random sample, paired with the parser's trees of the same documents."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from rsttools.core.document import Document
from rsttools.core.errors import DataError, listed
from rsttools.core.work import why_unfinished
from rsttools.query.schemes import plain_label, renamed, share_a_scheme, usage_of
from rsttools.query.tallies import NO_VALUE, Tally

log = logging.getLogger(__name__)

_UNLIKELY = 0.01
_NEARLY_ALL = 0.9
# In EDUs.
_TOO_LONG_TO_BE_RIGHT = 20


class CheckedSample:
    def __init__(self, documents: Iterable[Document]) -> None:
        self.waiting: dict[str, list[Document]] = defaultdict(list)
        """By the last part of the id, since the sample's folders need not be the corpus's."""
        self.left_out: dict[str, list[str]] = defaultdict(list)
        """By the reason."""
        self.paired = 0
        self.changed: set[str] = set()
        self.untouched: list[str] = []
        self.names_met: set[str] = set()
        for document in documents:
            if reason := why_unfinished(document):
                self.left_out[f"it is not finished ({reason})"].append(document.id)
            else:
                self.waiting[_name(document)].append(document)

    def partner(self, parsed: Document) -> Document | None:
        """The checked tree of a document, laid over the document's own text, sentences and paragraphs."""
        candidates = self.waiting.get(_name(parsed), [])
        if candidates:
            self.names_met.add(_name(parsed))
        for checked in sorted(candidates, key=lambda candidate: candidate.id != parsed.id):
            if "".join(checked.prose.split()) == "".join(parsed.prose.split()):
                candidates.remove(checked)
                if reason := _why_no_measure(checked, parsed):
                    self.left_out[reason].append(checked.id)
                    return None
                self.paired += 1
                if checked.tree != parsed.tree:
                    self.changed.add(parsed.id)
                elif len(checked.boundaries) > _TOO_LONG_TO_BE_RIGHT:
                    self.untouched.append(checked.id)
                return parsed.with_analysis_of(checked)
        return None

    def finish(self) -> None:
        """Says what was left out, and raises DataError if all was."""
        for name, documents in self.waiting.items():
            reason = "no document has its id"
            if name in self.names_met:
                reason = "its text is not that of the document with its id, or it is there twice"
            self.left_out[reason] += (document.id for document in documents)
        for reason, ids in self.left_out.items():
            if ids:
                log.warning("left out of the checked sample, as %s: %s", reason, listed(ids))
        if any("nobody has checked" in reason for reason in self.left_out):
            log.warning("if those drafts were right, accept them in rst-edit; to leave them out overstates the errors")
        if not self.paired:
            raise DataError("the checked sample has no finished tree of any of these documents")
        if not self.changed:
            log.warning("the checked trees are all the same as the corpus's; the corpus must hold the parser's own")
        elif self.untouched:
            log.warning(
                "these long trees are the same as the corpus's, so they are unchecked or it is corrected: %s",
                listed(self.untouched),
            )


def require_same_labels(tallies: Sequence[Tally]) -> None:
    """A sample in classes, or with other names for the labels, would seem to show that the parser is always wrong."""
    parsed = {plain_label(str(kind.label)) for tally in tallies for kind in (*tally.counts, *tally.expected)}
    checked = Counter(
        label
        for tally in tallies
        if tally.checked
        for label in {plain_label(str(kind.label)) for kind in tally.checked.counts}
    )
    if cause := renamed(sorted(label for label in checked.keys() - parsed if checked[label] > 1), sorted(parsed)):
        raise DataError(f"the checked trees cannot correct the others, as {cause}; map them with --labels")


def weigh(tallies: Sequence[Tally], grouping: Sequence[str]) -> str | None:
    """Weights a sample that was drawn from each folder, or each value of a key, and returns that key.

    Nothing says how it was drawn, so this is the key whose values are checked the most unevenly.
    """
    checked = [tally for tally in tallies if tally.checked]
    share = len(checked) / len(tallies)
    names = dict.fromkeys(["folder", "language", *(name for tally in tallies for name in tally.meta)])
    chosen, most_uneven, has_warned = None, 0.0, False
    for keys in dict.fromkeys([*((name,) for name in names), tuple(name for name in grouping if name in names)]):
        sizes, drawn = (Counter(_stratum(tally, keys) for tally in some) for some in (tallies, checked))
        missed = _missed(sizes, drawn)
        if missed and not has_warned and not set(keys) <= set(grouping):
            has_warned = True
            message = "no checked document has the %s %s, so the sample is not random, and the figures may be far off"
            log.warning(message, " / ".join(keys), listed(missed))
        if len(drawn) < 2 or share == 1 or sum(n for n in drawn.values() if n > 1) < _NEARLY_ALL * len(checked):
            continue
        chi_squared = sum((n - share * sizes[v]) ** 2 / (share * (1 - share) * sizes[v]) for v, n in drawn.items())
        if (unevenness := (chi_squared - (len(drawn) - 1)) / math.sqrt(len(drawn) - 1)) > most_uneven:
            chosen, most_uneven = keys, unevenness
            for tally in checked:
                tally.weight = sizes[_stratum(tally, keys)] / drawn[_stratum(tally, keys)]
    # Within a group of the same key, all weights are equal.
    return None if chosen is None or set(chosen) <= set(grouping) else " / ".join(chosen)


def _missed(sizes: Counter[str], drawn: Counter[str]) -> list[str]:
    """The values that the sample lacks, if a random one would hardly lack so much."""
    lacking = [value for value in sizes if not drawn[value]]

    def log_chance(values: list[str]) -> float:
        return drawn.total() * math.log(1 - sum(map(sizes.__getitem__, values)) / sizes.total())

    # The sample might have kept to any other set of as many values.
    if math.log(math.comb(len(sizes), len(drawn))) + log_chance(lacking) < math.log(_UNLIKELY):
        return lacking
    return [value for value in lacking if log_chance([value]) < math.log(_UNLIKELY)]


def _stratum(tally: Tally, keys: Sequence[str]) -> str:
    return " / ".join(NO_VALUE if value is None else str(value) for value in map(tally.value_of, keys))


def _name(document: Document) -> str:
    return document.id.rpartition("/")[2]


def _why_no_measure(checked: Document, parsed: Document) -> str | None:
    """Of the parser's errors."""
    if not share_a_scheme(*([usage_of(document)._replace(stored=None)] for document in (checked, parsed))):
        return "its labels are of another scheme than the corpus's"
    return "the corpus no longer has the parser's own tree of it" if _is_partly_corrected(parsed) else None


def _is_partly_corrected(document: Document) -> bool:
    """A tree that is all a person's may be the parser's in a format that cannot say so."""
    authors = [node.author for node in document.tree.walk() if node.children] if document.tree else []
    is_draft = any(item.is_model or item.checked_by for item in [*authors, *(b.author for b in document.boundaries)])
    return is_draft and not all(author.is_model for author in authors)
