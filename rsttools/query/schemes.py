"""Whether documents are annotated in one scheme, so that their labels mean the same."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from rsttools.core.relation_classes import GUM_CLASSES, RSTDT_CLASSES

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
    """What a document shows of its scheme: the one that it stores, or else its labels."""

    stored: str | None
    labels: frozenset[str]


@cache
def plain_label(label: str) -> str:
    """In lower case, with no accents and no mark of nuclearity."""
    plain = "".join(c for c in unicodedata.normalize("NFD", label.lower()) if not unicodedata.combining(c))
    return re.sub(r"(-[ens]|-[mn]n|mult){1,3}$", "", plain)


def usage_of(scheme: str | None, labels: Collection[str]) -> Usage:
    return Usage(scheme, frozenset(() if scheme else map(plain_label, labels)))


def clashing_schemes(*groups: Collection[Usage]) -> list[str]:
    """Nothing if one scheme fits all the groups' documents, and otherwise the names of some that they are in."""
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

    schemes = [*sorted({usage.stored for usage in usages if usage.stored}), *inventories]
    left, names = list(usages), []
    while left:
        names.append(commonest := max(schemes, key=lambda scheme: sum(fits(usage, scheme) for usage in left)))
        left = [usage for usage in left if not fits(usage, commonest)]
    return names if len(names) > 1 else []


def _is_unknown(usage: Usage) -> bool:
    return not any(usage.labels <= inventory for inventory in INVENTORIES.values())


def _judged_together(group: Collection[Usage]) -> list[Usage]:
    """A group's labels may show what no one document's do."""
    stored = [usage for usage in group if usage.stored]
    labels = frozenset().union(*(usage.labels for usage in group))
    if any(map(_is_unknown, group)):
        # In a scheme of one's own, a short document may fit a known one by chance.
        return [*stored, Usage(None, labels)]
    if len(labels) >= _MANY_LABELS and labels <= INVENTORIES["pcc"]:
        # UMUC has all of PCC's labels, and more.
        return [*stored, usage_of("pcc", ())]
    return list(group)
