"""What a `.rels` row leaves to its label: whether the relation is multinuclear, and DISRPT's own name for it."""

import re
from unicodedata import normalize

from rsttools.core.relations import GUM

SAME_UNIT = "same-unit"

_MULTINUCLEAR = re.compile(
    r"list|(?:inverted-)?sequence|(?:adversative-)?contrast|joint(?:-\w+)?|conjunction|disjunction"
    r"|restatement-repetition|textual-?organization|.+(?:-mn|-nn|mult)"
)
# DISRPT gives the Spanish and Basque treebanks' labels in English.
_TRANSLATIONS = {
    "alternative": "alternativa",
    "antithesis": "antítesis antitesia",
    "background": "fondo testuingurua",
    "cause": "causa kausa",
    "circumstance": "circunstancia zirkunstantzia",
    "concession": "concesión kontzesioa",
    "condition": "condición baldintza",
    "conjunction": "conjunción konjuntzioa",
    "contrast": "contraste kontrastea",
    "disjunction": "disyunción disjuntzioa",
    "elaboration": "elaboración elaborazioa",
    "enablement": "capacitación ahalbideratzea",
    "evaluation": "evaluación ebaluazioa",
    "evidence": "evidencia ebidentzia",
    "interpretation": "interpretación interpretazioa",
    "joint": "unión bateratzea",
    "justify": "justificación justifikazioa",
    "list": "lista",
    "means": "medio metodoa",
    "motivation": "motivación motibazioa",
    "otherwise": "aukera",
    "preparation": "preparación prestatzea",
    "purpose": "propósito helburua",
    "restatement": "reformulación birformulazioa birformulazioa-nn",
    "result": "resultado ondorioa",
    "sequence": "secuencia sekuentzia",
    "solutionhood": "solución arazo-soluzioa",
    "summary": "resumen laburpena",
    "unconditional": "ez-baldintzatzailea",
    "unless": "alderantzizko-baldintza",
}
_IN_ENGLISH = {label: english for english, labels in _TRANSLATIONS.items() for label in labels.split()}


def is_multinuclear(label: str) -> bool:
    return _MULTINUCLEAR.fullmatch(label.lower()) is not None


def is_same_unit(label: str) -> bool:
    return re.fullmatch(r"same(?:[-_ ]?unit)?", label, re.IGNORECASE) is not None


def english_label(label: str) -> str:
    """The English for a Spanish or Basque label; any other is unchanged."""
    return _IN_ENGLISH.get(label, label)


def disrpt_label(label: str) -> str:
    """GUM's class, the English for a Spanish or Basque label, or else the label in lower case."""
    plain = normalize("NFC", label.lower())
    return _IN_ENGLISH.get(plain) or GUM(plain)
