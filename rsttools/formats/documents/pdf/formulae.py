"""Finding displayed formulae, whose parts stand at many heights."""

import re

from rsttools.formats.documents.markup.scripts import NOTE_SIGNS
from rsttools.formats.documents.pdf.layout import Block, Line, around
from rsttools.formats.documents.pdf.paragraphs import ITEM

_OPERATOR = re.compile("[=<>±×÷¼þ\u2200-\u22ff\u27e8\u27e9]")
"""With two letters that some publishers' fonts give for `=` and `+`."""
_NO_OPERATOR = re.compile(rf"<[\w.+-]+@[\w.-]+>|\^\([\w,{NOTE_SIGNS}§¶]+\)|(?<=\S)[∗⋆]+|[∗⋆]+(?=\S)")
"""A mail address, or the star with which TeX marks a note on a title or a name. An operator has spaces around it."""
_WORD = re.compile(r"(?<![\w^])[^\W\d_]{3,}|[\u3040-\u9fff\uac00-\ud7af]+")
_SENTENCE_START = re.compile(r"[A-Z][a-z]+(?: [a-z]{2,}){2}[ ,]")
_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d[\d.]*[a-z]?\)")
# The share of a formula's characters that may be in words.
_MOST_WORDS, _MOST_WORDS_IF_DISPLAYED = 0.25, 0.6
# In ems.
_LEAST_INDENT = 2
_FARTHEST_PART = 0.6


def with_formulae(blocks: list[Block]) -> list[Block]:
    """The blocks, with the parts of each formula, and its number, made into one."""
    parts = [block for block in blocks if block.role == "paragraph" and not block.is_running_text and _is_part(block)]
    taken: set[Block] = set()
    formulae = []
    for seed in filter(_is_formula, parts):
        if seed in taken:
            continue
        own, box = [], seed.box
        while near := [
            part
            for part in parts
            if part not in taken
            and part.box.shared_height(box) > -_FARTHEST_PART * seed.size
            and (part.box.shared_width(around([seed.column, box])) > 0 or _is_number_of(part, seed))
        ]:
            own += near
            taken.update(near)
            box = around(part.box for part in own)
        lines = sorted((line for part in own for line in part.lines), key=lambda line: line.drawn)
        formulae.append(Block(lines, "formula", seed.column))
    return [block for block in blocks if block not in taken] + formulae


def is_numbered_formula(row: list[Line]) -> bool:
    return bool(_NUMBER.fullmatch(row[-1].text)) and any("=" in line.text for line in row)


def _is_number_of(part: Block, formula: Block) -> bool:
    """It stands at the margin, which may be beyond the column that was guessed."""
    return part.drawn == formula.lines[-1].drawn + 1 and bool(_NUMBER.fullmatch(part.text))


def _word_share(text: str) -> float:
    return sum(map(len, _WORD.findall(text))) / len(text.replace(" ", ""))


def _is_displayed(block: Block) -> bool:
    return block.box.left > block.column.left + _LEAST_INDENT * block.size


def _is_part(block: Block) -> bool:
    starts_as_prose = ITEM.match(block.text) or _SENTENCE_START.match(block.text)
    if starts_as_prose and not _is_displayed(block) or all(font.is_monospaced for font in block.fonts):
        return False
    return _word_share(block.text) < (_MOST_WORDS_IF_DISPLAYED if _is_displayed(block) else _MOST_WORDS)


def _is_formula(block: Block) -> bool:
    return bool(
        _OPERATOR.search(_NO_OPERATOR.sub("", block.text)) or _NUMBER.fullmatch(block.text) and _is_displayed(block)
    )
