"""What a `.rels` row leaves to its label: whether the relation is multinuclear, and DISRPT's own name for it."""

import re
from unicodedata import normalize

from rsttools.core.relations import COMMON, is_multinuclear_name

SAME_UNIT = "same-unit"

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


def is_multinuclear(label: str, shared_label: str = "") -> bool:
    """DISRPT's `shared_label` also tells, but its `contrast` takes in some satellites."""
    is_satellite = english_label(label.lower()).removeprefix("adversative-").startswith(("antithesis", "unless"))
    return is_multinuclear_name(label) or not is_satellite and is_multinuclear_name(shared_label)


def is_same_unit(label: str) -> bool:
    return re.fullmatch(r"same(?:[-_ ]?unit)?", label, re.IGNORECASE) is not None


def english_label(label: str) -> str:
    """The English for a Spanish or Basque label; any other is unchanged."""
    return _IN_ENGLISH.get(label, label)


# The 17 labels of DISRPT 2025, each with the treebanks' labels that it stands for, less their nuclearity suffixes.
_DISRPT_2025 = {
    "alternation": "alternative disjunction joint-disjunction",
    "attribution": "attribution-negative attribution-positive",
    "causal": "causation effect causal-cause causal-result cause cause-effect cause-result consequence result "
    "nonvolitional-cause nonvolitional-result volitional-cause volitional-result",
    "comment": "comment-topic evaluation evaluation-comment interpretation interpretation-evaluation topic-comment",
    "concession": "adversative-concession comparison",
    "condition": "contingency contingency-condition hypothetical otherwise unconditional alderantzizko-baldintza",
    "conjunction": "joint joint-list joint-other list topic-change topic-drift topic-shift",
    "contrast": "adversative adversative-antithesis adversative-contrast antithesis unless",
    "elaboration": "definition example parenthetical elab-addition elab-aspect elab-definition elab-enumember "
    "elab-example elab-process_step",
    "explanation": "evidence exp-evidence exp-reason justify motivation reason",
    "frame": "background bg-compare bg-general bg-goal context context-background",
    "mode": "analogy manner manner-means means preference proportion",
    "organization": "preparation progression summary textual-organization textualorganization",
    "purpose": "enablement",
    "query": "problem-solution question-answer rhetorical-question solutionhood statement-response topic",
    "reformulation": "conclusion restatement",
    "temporal": "circumstance context-circumstance inverted-sequence joint-sequence sequence temporal-after "
    "temporal-before temporal-same-time",
}
_DISRPT_LABEL = {label: name for name, labels in _DISRPT_2025.items() for label in [name, *labels.split()]}


def disrpt_label(label: str) -> str:
    """One of the 17, by the label or else by its class. A label of no known scheme stays, in lower case."""
    plain = normalize("NFC", label.lower())
    bare = re.sub(r"(-[ensm]|-[mn]n|mult)+$", "", plain)
    candidates = (plain, english_label(plain), bare, COMMON(bare))
    return next((_DISRPT_LABEL[name] for name in candidates if name in _DISRPT_LABEL), plain)
