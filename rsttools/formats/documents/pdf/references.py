"""Finding the list of works cited, by its title or by the look of its entries."""

import re

from rsttools.formats.documents.pdf.layout import Block, Body, is_smaller, same_size

_TITLE = re.compile(
    r"(?:[\dIVX]{1,4}\.? ?)?(?:(?:selected|list of|cited|notes and|supplementa\w+|additional) )?"
    r"(?:references?(?: and notes| cited| list)?|bibliogra\w+|(?:literature|works)(?: cited)?|sources"
    r"|literatur(?:verzeichnis)?|quellen(?:verzeichnis)?|r[eé]f[eé]r[eêé]n[cz]\w+(?: bibliogr\w+)?|literatuur(?:lijst)?"
    r"|erreferentziak|(?:список )?литератур[аы]|参考文献|參考文獻|참고 ?문헌|منابع|المراجع)\W?",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?<![\d.])(?:1[6-9]|20)\d\d(?!\d)")
_AUTHORS = re.compile(
    r"(?:\[\w+\]|\(?\d{1,3}[.)]?)? ?"
    r"(?:(?:[a-z]{1,3} ){0,2}[A-ZÀ-Þ][\w'’-]+(?: [A-ZÀ-Þ][\w'’-]+)?,? "
    r"(?:[A-Z]\.|[A-Z]{1,3}[,.:(]|[A-Z]{1,3} \()|(?:[A-Z]\.[ -]?){1,3}[A-Z]\w)"
)
_FEWEST_UNTITLED = 5
_LONGEST_WITHOUT_YEAR = 1000
"""In characters."""
_MOST_LOWER_CASE = 0.6
"""The share of an entry's words. Prose has more."""


def mark_references(blocks: list[Block], body: Body) -> None:
    blocks = [block for block in blocks if block.role != "caption"]
    for index, block in enumerate(blocks):
        is_title = block.role == "paragraph" and len(block.lines) == 1 and _TITLE.fullmatch(block.text)
        if is_title and (entries := _entries(blocks[index + 1 :], body)):
            block.role = "heading"
            _mark(entries)
    paragraphs = [block for block in blocks if block.role == "paragraph"]
    for index, block in enumerate(paragraphs):
        if block.role == "paragraph" and _is_entry(block):
            first = paragraphs[index : index + 2 * _FEWEST_UNTITLED]
            if sum(map(_is_entry, first)) >= _FEWEST_UNTITLED:
                _mark(_entries(paragraphs[index:], body))


def _mark(entries: list[Block]) -> None:
    for entry in entries:
        entry.role = "references"


def _is_entry(block: Block) -> bool:
    text = block.text
    return bool(_AUTHORS.match(text) and _YEAR.search(text)) and not _is_prose(text)


def _is_prose(text: str) -> bool:
    words = text.split()
    return sum(word.isalpha() and word.islower() for word in words) > _MOST_LOWER_CASE * len(words)


def _entries(blocks: list[Block], body: Body) -> list[Block]:
    """Those at the start of the blocks, up to the last that has a year."""
    entries: list[Block] = []
    undated: list[Block] = []
    size = next((block.size for block in blocks[:5] if _YEAR.search(block.text)), None)
    for index, block in enumerate(blocks):
        if (
            size is None
            or is_smaller(size, block.size)
            and block.role == "paragraph"
            and (block.is_running_text or not _resumes(blocks[index + 1 : index + 6], size))
        ):
            break
        if not same_size(block.size, size) or block.role == "note":
            continue
        text = block.text
        is_entry = _YEAR.search(text) or _AUTHORS.match(text) or text[0] == "[" or "http" in text
        if not is_entry and _is_title(block, entries, blocks[index + 1 : index + 2]):
            break
        if is_entry and not (len(text) > 300 and _is_prose(text) and not _AUTHORS.match(text)):
            entries += [*undated, block]
            undated = []
        elif entries and not undated and not entries[-1].text.endswith(".") and len(text) < 200:
            entries.append(block)
        else:
            undated.append(block)
            if sum(len(other.text) for other in undated) > _LONGEST_WITHOUT_YEAR:
                break
    return entries if entries and not _is_prose(" ".join(entry.text for entry in entries)) else []


def _resumes(blocks: list[Block], size: float) -> bool:
    return any(same_size(block.size, size) and _is_entry(block) for block in blocks)


def _is_title(block: Block, entries: list[Block], following: list[Block]) -> bool:
    """Whether it opens the next section, though its type is no larger."""
    if not entries or not following or len(block.lines) > 1 or block.text[-1] in ".,":
        return False
    is_set_off = entries[0].lines[0].lead_font not in block.lines[0].fonts or block.text.isupper()
    return is_set_off and block.box.left < block.column.left + 2 and _is_prose(following[0].text)
