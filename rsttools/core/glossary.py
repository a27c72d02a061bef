"""What GUM's relations mean, in our own words. The scheme is Amir Zeldes's and his annotators'."""

from typing import NamedTuple


class Definition(NamedTuple):
    nucleus_role: str
    satellite_role: str
    """Or the second nucleus's."""
    meaning: str


GLOSSARY = {
    "adversative-antithesis": Definition(
        "preferred view",
        "rejected view",
        "The satellite is set aside, so that the reader believes the nucleus in its place.",
    ),
    "adversative-concession": Definition(
        "claim", "conceded point", "The writer grants the satellite, and holds the nucleus in spite of it."
    ),
    "adversative-contrast": Definition(
        "one side", "other side", "Two things of equal weight are set against each other."
    ),
    "attribution-negative": Definition(
        "content", "denied source", "The satellite names someone who does not say, think or know the nucleus."
    ),
    "attribution-positive": Definition(
        "content", "source", "The satellite names who says, thinks or knows the nucleus."
    ),
    "causal-cause": Definition("effect", "cause", "The satellite brings about the nucleus."),
    "causal-result": Definition("cause", "effect", "The satellite comes about through the nucleus."),
    "context-background": Definition(
        "main point", "background", "The satellite tells the reader what is needed to understand the nucleus."
    ),
    "context-circumstance": Definition(
        "event", "circumstance", "The satellite gives the time or situation in which the nucleus holds."
    ),
    "contingency-condition": Definition("consequence", "condition", "The nucleus holds only if the satellite does."),
    "elaboration-additional": Definition("topic", "detail", "The satellite says more about the whole of the nucleus."),
    "elaboration-attribute": Definition(
        "thing described", "description", "The satellite says more about one phrase in the nucleus."
    ),
    "evaluation-comment": Definition("thing judged", "judgement", "The satellite gives an opinion of the nucleus."),
    "explanation-evidence": Definition(
        "claim", "evidence", "The satellite gives the reader grounds to believe the nucleus."
    ),
    "explanation-justify": Definition(
        "statement", "justification", "The satellite shows the writer's right or reason to say the nucleus."
    ),
    "explanation-motivation": Definition(
        "request", "motivation", "The satellite makes the reader want to do what the nucleus asks."
    ),
    "joint-disjunction": Definition("alternative", "alternative", "The nuclei are alternatives."),
    "joint-list": Definition("item", "item", "The nuclei are parallel members of one set."),
    "joint-other": Definition(
        "part", "part", "The nuclei stand side by side, and no other relation holds between them."
    ),
    "joint-sequence": Definition("earlier event", "later event", "The nuclei follow each other in time."),
    "mode-manner": Definition("action", "manner", "The satellite says in what way the nucleus happens."),
    "mode-means": Definition("action", "means", "The satellite is the method by which the nucleus is done."),
    "organization-heading": Definition("section", "heading", "The satellite is a title, set apart, for the nucleus."),
    "organization-phatic": Definition("message", "filler", "The satellite keeps the talk going, and adds no content."),
    "organization-preparation": Definition("main part", "introduction", "The satellite announces the nucleus."),
    "purpose-attribute": Definition(
        "thing described", "its purpose", "The satellite gives the purpose of one phrase in the nucleus."
    ),
    "purpose-goal": Definition("action", "goal", "The nucleus is done in order to bring about the satellite."),
    "restatement-partial": Definition("statement", "restatement", "The satellite says part of the nucleus again."),
    "restatement-repetition": Definition("statement", "repetition", "The nuclei say the same thing."),
    "same-unit": Definition(
        "first part", "second part", "No relation: the nuclei are the pieces of one unit, which another interrupts."
    ),
    "topic-question": Definition("answer", "question", "The satellite asks what the nucleus answers."),
    "topic-solutionhood": Definition("solution", "problem", "The satellite states a problem that the nucleus solves."),
}
# The classic relations that mean the same, and have their nucleus on the same side.
_CLASSIC = "antithesis concession contrast background circumstance condition evidence justify motivation list sequence"
_SYNONYMS = {label.partition("-")[2]: label for label in GLOSSARY if label.partition("-")[2] in _CLASSIC.split()}
_SYNONYMS |= {"purpose": "purpose-goal", "means": "mode-means", "solutionhood": "topic-solutionhood"}


def definition_of(label: str) -> Definition | None:
    return GLOSSARY.get(_SYNONYMS.get(label.lower(), label.lower()))


def roles_of(label: str, multinuclear: bool) -> tuple[str, str]:
    """A label that is not known, or a class of several, has only the sides' own names."""
    if definition := definition_of(label):
        return definition.nucleus_role, definition.satellite_role
    return "nucleus", "nucleus" if multinuclear else "satellite"
