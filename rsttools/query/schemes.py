"""Whether documents are annotated in one scheme, so that their labels mean the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from functools import cache
from itertools import product
from typing import NamedTuple

from rsttools.core.document import Document
from rsttools.core.errors import listed
from rsttools.core.relation_classes import GUM_CLASSES, RSTDT_CLASSES
from rsttools.query.conversion import labels_of

_CLASSICAL = (
    "antithesis background circumstance concession condition contrast elaboration enablement evaluation evidence "
    "interpretation joint justify list means motivation otherwise purpose restatement sequence solutionhood summary"
)
_POTSDAM = f"{_CLASSICAL} cause conjunction disjunction e-elaboration preparation reason result unless"
_VOLITIONAL = f"{_CLASSICAL} nonvolitional-cause nonvolitional-result volitional-cause volitional-result"
_EXTENDED = f"{_VOLITIONAL} conjunction disjunction preparation unconditional unless"
_LISTS = {
    "pcc": _POTSDAM,
    "umuc": f"{_POTSDAM} attribution sameunit textual-organization topic-comment",
    "rstmulti": f"{_POTSDAM} attribution sameunit",
    "nldt": f"{_EXTENDED} same-unit",
    "oll": _EXTENDED,
    "cstnews": f"{_VOLITIONAL} attribution comparison conclusion explanation parenthetical same-unit",
    "prstc": "attribution background cause comparison condition contrast elaboration enablement evaluation explanation "
    "joint manner-means same summary temporal topichange topicomment topidrift",
    "rststb": "alternativa antitesis capacitacion causa circunstancia concesion condicion conjuncion contraste "
    "disyuncion elaboracion evaluacion evidencia fondo interpretacion justificacion lista medio motivacion preparacion "
    "proposito reformulacion resultado resumen same-unit secuencia solucion union unless",
    "ert": "ahalbideratzea alderantzizko-baldintza antitesia arazo-soluzioa aukera baldintza bateratzea birformulazioa "
    "definitu-gabeko-elaborazioa disjuntzioa ebaluazioa ebidentzia elaborazioa ez-baldintzatzailea helburua "
    "interpretazioa justifikazioa kausa konjuntzioa kontrastea kontzesioa laburpena lista metodoa motibazioa ondorioa "
    "prestatzea same-unit sekuentzia testuingurua zirkunstantzia",
}
INVENTORIES = {
    **dict.fromkeys(("gum", "gcdt", "rrg", "annodis"), frozenset(GUM_CLASSES)),
    "rstdt": frozenset(RSTDT_CLASSES),
    **{scheme: frozenset(labels.split()) for scheme, labels in _LISTS.items()},
}
"""Each scheme's labels, as `plain_label` spells them."""
_MANY_LABELS = 20
_UNKNOWN = "an unknown scheme"


class Usage(NamedTuple):
    """What a document shows of its scheme."""

    stored: str | None
    labels: frozenset[str]
    """As `plain_label` spells them."""
    offered: frozenset[str] = frozenset()
    """Those of its header, if that has more than the tree uses, and so lists what the annotator could choose."""
    counted: frozenset[str] = frozenset()
    """The labels under which its relations are counted, in lower case."""


@cache
def plain_label(label: str) -> str:
    """In lower case, with no accents and no mark of nuclearity."""
    return re.sub(r"(-[ens]|-[mn]n|mult){1,3}$", "", _unaccented(label.lower()))


def _unaccented(label: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", label) if not unicodedata.combining(c))


def usage_of(document: Document, counted: Collection[str] = ()) -> Usage:
    labels = frozenset(map(plain_label, labels_of(document)))
    declared = frozenset(plain_label(name) for name, _ in document.relations.declared)
    # Our own writer declares two labels that a tree may not use.
    offered = declared | labels if len(declared - labels) > 2 else frozenset()
    return Usage(document.scheme, labels, offered, frozenset(map(str.casefold, counted)))


def why_incomparable(a: Collection[Usage], b: Collection[Usage]) -> str | None:
    """Of two groups, each with a usage for each document."""
    if not share_a_scheme(set(a), set(b)):
        if not share_a_scheme(set(a)) or not share_a_scheme(set(b)):
            return "one of them mixes schemes"
        return f"their trees are in different schemes ({_described(a, b)} against {_described(b, a)})"
    for own, other in ((a, b), (b, a)):
        unoffered = _only_in([usage.labels for usage in own], [usage.offered for usage in other], least=2)
        if unoffered and all(usage.offered for usage in other):
            return f"one has labels that the other's headers do not declare ({listed(unoffered, 3)})"
    first, second = ([usage.counted for usage in group] for group in (a, b))
    return renamed(_only_in(first, second, least=2), _only_in(second, first, least=2))


def renamed(labels: Collection[str], others: Collection[str]) -> str | None:
    """Says so, if one of the labels is a longer or a shorter form of one of the others."""
    for label, name in product(labels, others):
        short, long = sorted((re.sub(r"[\W_]", "", _unaccented(one)) for one in (label, name)), key=len)
        if long.startswith(short):
            return f"their labels are named or divided differently ({label} against {name})"
    return None


def _only_in(own: Collection[frozenset[str]], other: Collection[frozenset[str]], least: int = 1) -> list[str]:
    """The labels of at least so many documents, which the other documents lack. The commonest come first."""
    documents, shared = Counter(label for labels in own for label in sorted(labels)), frozenset().union(*other)
    return [label for label, count in documents.most_common() if count >= least and label not in shared]


def _described(own: Collection[Usage], other: Collection[Usage]) -> str:
    """Several known schemes may fit the same labels, so only one that is stored is named."""
    if stored := next((usage.stored for usage in own if usage.stored), None):
        return stored
    labels = _only_in([usage.labels for usage in own], [usage.labels for usage in other])
    return f"one with {', '.join(labels[:2])}" if labels else "one with fewer labels"


def share_a_scheme(*groups: Collection[Usage]) -> bool:
    usages = {usage for group in groups for usage in _judged_together(group)}
    own_labels = frozenset().union(*(usage.labels for usage in usages if _is_unknown(usage)))
    inventories = INVENTORIES | {_UNKNOWN: own_labels}

    def fits(usage: Usage, scheme: str) -> bool:
        if usage.stored:
            return scheme == usage.stored
        shared = len(usage.labels & inventories.get(scheme, frozenset()))
        if shared == len(usage.labels):
            return True
        # A project may add a few labels to a known scheme's.
        return (scheme == _UNKNOWN or _is_unknown(usage)) and shared > len(usage.labels) / 2

    schemes = {usage.stored for usage in usages if usage.stored} or inventories
    return any(all(fits(usage, scheme) for usage in usages) for scheme in schemes)


def _is_unknown(usage: Usage) -> bool:
    return not usage.stored and not any(usage.labels <= inventory for inventory in INVENTORIES.values())


def _judged_together(group: Collection[Usage]) -> list[Usage]:
    """A group's labels may show what no one document's do."""
    stored = [usage for usage in group if usage.stored]
    labels = frozenset().union(*(usage.labels for usage in group if not usage.stored))
    if any(map(_is_unknown, group)):
        # In a scheme of one's own, a short document may fit a known one by chance.
        return [*stored, Usage(None, labels)]
    if len(labels) >= _MANY_LABELS and labels <= INVENTORIES["pcc"]:
        # UMUC has all of PCC's labels, and more.
        return [*stored, Usage("pcc", labels)]
    return list(group)
