"""Which coarse class each treebank's relation labels belong to."""

_GUM_LABELS = {
    "adversative": "antithesis concession contrast",
    "attribution": "negative positive",
    "causal": "cause result",
    "context": "background circumstance",
    "contingency": "condition",
    "elaboration": "additional attribute",
    "evaluation": "comment",
    "explanation": "evidence justify motivation",
    "joint": "disjunction list other sequence",
    "mode": "manner means",
    "organization": "heading phatic preparation",
    "purpose": "attribute goal",
    "restatement": "partial repetition",
    "topic": "question solutionhood",
}
GUM_CLASSES = {
    "same-unit": "same-unit",
    **{name: name for name in _GUM_LABELS},
    **{f"{name}-{kind}": name for name, kinds in _GUM_LABELS.items() for kind in kinds.split()},
}

_RSTDT_LABELS = {
    "Attribution": "attribution-negative",
    "Background": "circumstance",
    "Cause": "result cause-result consequence",
    "Comparison": "preference analogy proportion",
    "Condition": "hypothetical contingency otherwise",
    "Contrast": "concession antithesis",
    "Elaboration": "elaboration-additional elaboration-general-specific elaboration-part-whole "
    "elaboration-process-step elaboration-object-attribute elaboration-set-member example definition",
    "Enablement": "purpose",
    "Evaluation": "interpretation conclusion comment",
    "Explanation": "evidence explanation-argumentative reason",
    "Joint": "list disjunction",
    "Manner-Means": "manner means",
    "Topic-Comment": "problem-solution question-answer statement-response comment-topic rhetorical-question",
    "Summary": "restatement",
    "Temporal": "temporal-before temporal-after temporal-same-time sequence inverted-sequence",
    "Topic-Change": "topic-shift topic-drift",
    "Textual-Organization": "textualorganization",
    "Same-Unit": "",
}
RSTDT_CLASSES = {label: name for name, labels in _RSTDT_LABELS.items() for label in [name.lower(), *labels.split()]}

# Liu and Zeldes (2023), "Why Can't Discourse Parsing Generalize?". A label that is not listed goes with its class.
GUM_IN_RSTDT = {
    "adversative": "Contrast",
    "attribution": "Attribution",
    "causal": "Cause",
    "context": "Background",
    "contingency": "Condition",
    "elaboration": "Elaboration",
    "evaluation": "Evaluation",
    "explanation": "Explanation",
    "joint": "Joint",
    "joint-other": "Topic-Change",
    "joint-sequence": "Temporal",
    "mode": "Manner-Means",
    "organization": "Textual-Organization",
    "organization-phatic": "Topic-Comment",
    "purpose": "Enablement",
    "purpose-attribute": "Elaboration",
    "restatement": "Summary",
    "same-unit": "Same-Unit",
    "topic": "Topic-Comment",
}

# Other treebanks' labels under GUM's classes, in lower case and without accents or nuclearity suffixes.
# Mann and Thompson's, with what the German, Dutch and Portuguese treebanks and some English ones add.
_CLASSICAL = {
    "adversative": "antithesis concession contrast comparison",
    "causal": "cause result volitional-cause volitional-result nonvolitional-cause nonvolitional-result "
    "non-volitional-cause non-volitional-result",
    "context": "background circumstance",
    "contingency": "condition otherwise alternative unless unconditional",
    "elaboration": "e-elaboration parenthetical",
    "evaluation": "interpretation conclusion",
    "explanation": "evidence justify motivation reason",
    "joint": "conjunction disjunction list sequence unstated-relation",
    "mode": "means",
    "organization": "preparation",
    "purpose": "enablement",
    "restatement": "summary",
    "same-unit": "sameunit",
    "topic": "solutionhood",
}
# Those that are not above. The Persian treebank has RST-DT's classes for labels, some of them respelled.
_RSTDT_AND_PERSIAN = {
    "adversative": "preference",
    "attribution": "attribution-negative",
    "causal": "cause-result consequence",
    "contingency": "hypothetical",
    "elaboration": _RSTDT_LABELS["Elaboration"],
    "evaluation": "comment",
    "explanation": "explanation-argumentative",
    "joint": _RSTDT_LABELS["Temporal"] + " temporal topic-change topic-shift topic-drift topichange topidrift",
    "mode": "manner manner-means analogy proportion",
    "organization": "textual-organization textualorganization",
    "same-unit": "same",
    "topic": _RSTDT_LABELS["Topic-Comment"] + " topic-comment topicomment",
}
_SCIDTB = {
    "causal": "cause-effect",
    "context": "bg-compare bg-general bg-goal",
    "elaboration": "elab-addition elab-aspect elab-definition elab-enumember elab-example elab-process-step "
    "progression",
    "explanation": "exp-evidence exp-reason",
}
_SPANISH = {
    "adversative": "antitesis concesion contraste",
    "causal": "causa resultado",
    "context": "circunstancia fondo",
    "contingency": "alternativa condicion",
    "elaboration": "elaboracion",
    "evaluation": "evaluacion interpretacion",
    "explanation": "evidencia justificacion motivacion",
    "joint": "conjuncion disyuncion lista secuencia union",
    "mode": "medio",
    "organization": "preparacion",
    "purpose": "capacitacion proposito",
    "restatement": "reformulacion resumen",
    "topic": "solucion",
}
_BASQUE = {
    "adversative": "antitesia kontrastea kontzesioa",
    "causal": "kausa ondorioa",
    "context": "testuingurua zirkunstantzia",
    "contingency": "alderantzizko-baldintza aukera baldintza ez-baldintzatzailea",
    "elaboration": "elaborazioa definitu-gabeko-elaborazioa",
    "evaluation": "ebaluazioa interpretazioa",
    "explanation": "ebidentzia justifikazioa motibazioa",
    "joint": "bateratzea disjuntzioa konjuntzioa lista sekuentzia",
    "mode": "metodoa",
    "organization": "prestatzea",
    "purpose": "ahalbideratzea helburua",
    "restatement": "birformulazioa laburpena",
    "topic": "arazo-soluzioa",
}
COMMON_CLASSES = GUM_CLASSES | {
    label: name
    for table in (_CLASSICAL, _RSTDT_AND_PERSIAN, _SCIDTB, _SPANISH, _BASQUE)
    for name, labels in table.items()
    for label in labels.split()
}
