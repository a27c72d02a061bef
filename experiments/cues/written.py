"""Short texts written to a given tree: a frame with a cue, filled with the clauses of a situation."""

import random
import re
from collections.abc import Iterator
from itertools import accumulate

from experiments.cues.sections import read_sections
from experiments.teacher.records import tree_from
from rsttools.core.document import Boundary, Document

_CHOICE = re.compile(r"<([^<>]*)>")
_SLOT = re.compile(r"\{(\w+)(?:\.(\w+))?\}")
_SENTENCE_START = re.compile(r'(?:^"?|(?<!i\.e|e\.g| al)[.!?] \|?|\.\S*\] \|?|\n\|)[a-z]')
_AFTER_SEMICOLON = re.compile(r"; \|[A-Z](?=[a-z])")
_SENTENCE_END = re.compile(r"(?<=[a-z]{3})\.(?= \|[A-Z]|$)")
_SHARE_WITH_NOTE_MARKS = 0.06
_PRONOUNS = {
    "he": ("Tomas", "the thief", "the boy", "my uncle", "the runner"),
    "she": ("Leila", "my aunt", "the nurse", "the author", "the patient"),
    "it": ("the dog",),
}
_SPEAKERS = "he/she/the minister/my brother/the report/our doctor/Ms Okafor/the author/the spokesman/Daniel/her boss"
_SURNAMES = "Abbott/Chen/Dubois/Ferreira/Haddad/Ito/Kowalski/Lindgren/Mbeki/Novak/Patel/Quinn/Rossi/Singh/Weber"


def written_texts(count: int, drawing: random.Random) -> Iterator[Document]:
    """A frame with more cues to choose from is used more often."""
    situations = {}
    for heading, lines in read_sections("situations.txt").items():
        kind, parts = heading.split(": ")
        situations[kind] = [dict(zip(parts.split(" | "), line.split(" | "), strict=True)) for line in lines]
    frames = [(kind, *line.split(": ", 1)) for kind, lines in read_sections("frames.txt").items() for line in lines]
    weights = [(3 + frame.count("/")) ** 0.7 for _, _, frame in frames]
    for number, (kind, nodes, frame) in enumerate(drawing.choices(frames, weights, k=count)):
        text = _filled(frame, drawing.choice(situations[kind]), drawing)
        if drawing.random() < _SHARE_WITH_NOTE_MARKS:
            text = _SENTENCE_END.sub(lambda _: f".{_note_mark(drawing)}", text)
        edus = text.split("|")
        sized = (node if node[0].isdigit() else f"1 {node}" for node in nodes.split(", ") if node)
        starts = accumulate(map(len, edus[:-1]), initial=0)
        document = Document(f"written-{number}", "".join(edus), boundaries=list(map(Boundary, starts)))
        yield document.with_tree(tree_from(",".join(sized), len(edus)))


def _filled(frame: str, situation: dict[str, str], drawing: random.Random) -> str:
    def slot(found: re.Match[str]) -> str:
        name, form = found.groups()
        if name not in situation:
            return _stock_phrase(name, drawing)
        return _pronoun(situation[name]) if form == "pronoun" else _inflected(situation[name], form)

    text = _CHOICE.sub(lambda found: drawing.choice(found[1].split("/")), frame.replace("\\n", "\n")).replace("| ", "|")
    text = _AFTER_SEMICOLON.sub(lambda found: found[0].lower(), text)
    return _SENTENCE_START.sub(lambda found: found[0].upper(), _SLOT.sub(slot, text))


def _note_mark(drawing: random.Random) -> str:
    """A raised number as plain text has it, which belongs to the EDU before it."""
    first = drawing.randint(1, 60)
    second = first + drawing.randint(1, 4)
    return drawing.choice([f"{first}", f"{first}", f"{first}", f"{first},{second}", f"{first}–{second}", ""])


def _stock_phrase(name: str, drawing: random.Random) -> str:
    first, second = drawing.sample(_SURNAMES.split("/"), 2)
    number = str(drawing.randint(1, 40))
    return drawing.choice(
        {
            "speaker": _SPEAKERS.split("/"),
            "author": [first, f"{first} et al.", f"{first} et al.", f"{first} and {second}"],
            "year": [str(drawing.randint(1950, 2025))],
            "number": [number],
            "note": [number, number, "citation needed", "clarification needed", f"note {number}", "a", "who?"],
        }[name]
    )


def _pronoun(who: str) -> str:
    return next((pronoun for pronoun, names in _PRONOUNS.items() if who in names), "they" if " " in who else who)


def _inflected(phrase: str, form: str | None) -> str:
    verb, space, rest = phrase.partition(" ")
    if verb.endswith("+"):
        stem = verb[:-1].removesuffix("e")
        verb = f"{verb[:-1]}/{stem}ed/{stem}ing"
    return verb.split("/")[[None, "past", "ing"].index(form)] + space + rest
