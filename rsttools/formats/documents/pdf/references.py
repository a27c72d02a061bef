"""Finding the list of works cited, by its title or by the look of its entries."""

import re

from rsttools.formats.documents.pdf.layout import Block, is_smaller, same_size
from rsttools.formats.documents.pdf.paragraphs import ITEM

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
_APPENDIX = re.compile(r"(?=[A-Z])(?i:appendix|annex|anhang)(?: [A-Z\d]{1,3}\b|$)")
_FEWEST_UNTITLED = 5
_LOOKAHEAD = 5
"""In blocks."""
# In characters.
_LONGEST_ENTRY_END, _LONGEST_WORDY_ENTRY, _LONGEST_ODD_ENTRY, _LONGEST_WITHOUT_YEAR = 200, 300, 700, 1000
_MOST_LOWER_CASE = 0.6
"""The share of an entry's words. Prose has more."""


def mark_references(blocks: list[Block]) -> None:
    blocks = [block for block in blocks if block.role != "caption"]
    for index, block in enumerate(blocks):
        if _titles_list(block) and _mark_entries(blocks, index + 1):
            block.role = "heading"
    paragraphs = [block for block in blocks if block.role == "paragraph"]
    are_entries = list(map(_is_typical_entry, paragraphs))
    for index, block in enumerate(paragraphs):
        is_run = are_entries[index] and sum(are_entries[index : index + 2 * _FEWEST_UNTITLED]) >= _FEWEST_UNTITLED
        if is_run and block.role == "paragraph":
            _mark_entries(paragraphs, index)


def _titles_list(block: Block) -> bool:
    return block.role == "paragraph" and len(block.lines) == 1 and bool(_TITLE.fullmatch(block.text))


def _mark_entries(blocks: list[Block], start: int) -> bool:
    """Whether there were any."""
    entries = _entries(blocks, start)
    text = " ".join(entry.text for entry in entries)
    if not any(_hangs(entry) or _AUTHORS.match(entry.text) or ITEM.match(entry.text) for entry in entries):
        text = re.sub(r"\(\d{4}\)|[.,;]", "", text)  # Sentences about sources are full of these too.
    if not entries or is_prose(text):
        return False
    for entry in entries:
        entry.role = "references"
    return True


def _entries(blocks: list[Block], start: int) -> list[Block]:
    """Up to the last one before larger type, another section or a stretch of prose."""
    dated = next((block for block in blocks[start : start + _LOOKAHEAD] if _YEAR.search(block.text)), None)
    if dated is None:
        return []
    entries: list[Block] = []
    doubtful: list[Block] = []
    for index in range(start, len(blocks)):
        block, following = blocks[index], blocks[index + 1 : index + 1 + _LOOKAHEAD]
        if _titles_list(block) and not block.text.islower() or len(block.lines) == 1 and _APPENDIX.match(block.text):
            break
        if block.role == "paragraph" and is_smaller(dated.size, block.size):
            resumes = any(same_size(other.size, dated.size) and _is_typical_entry(other) for other in following)
            if block.is_running_text or not resumes:
                break
        if block.role == "note" or not same_size(block.size, dated.size):
            continue
        if _may_be_entry(block.text) and not (entries and _is_prose_after(entries, block)):
            entries += [*doubtful, block]
            doubtful = []
        elif entries and following and _is_title(block, entries[0], following[0]):
            break
        elif entries and not doubtful and entries[-1].text[-1] != "." and len(block.text) < _LONGEST_ENTRY_END:
            entries.append(block)
        else:
            doubtful.append(block)
            if sum(len(other.text) for other in doubtful) > _LONGEST_WITHOUT_YEAR:
                break
    return entries


def _is_typical_entry(block: Block) -> bool:
    text = block.text
    return bool(_AUTHORS.match(text) and _YEAR.search(text)) and not is_prose(text)


def _may_be_entry(text: str) -> bool:
    if _AUTHORS.match(text):
        return True
    if len(text) > _LONGEST_WORDY_ENTRY and is_prose(text):
        return False
    if len(text) > _LONGEST_ODD_ENTRY and not ITEM.match(text) and len(_YEAR.findall(text)) < 3:
        return False
    return bool(_YEAR.search(text)) or text[0] == "[" or "http" in text


def _is_prose_after(entries: list[Block], block: Block) -> bool:
    """A sentence may have a year too, but it lacks the number or the hanging indent that the entries have."""
    text, first = block.text, entries[0]
    if entries[-1].text[-1] != "." or not text[0].isupper() or _AUTHORS.match(text) or not is_prose(text):
        return False
    is_numbered = first.text[0] == "[" or first.text[0].isdigit()
    return is_numbered or len(block.lines) > 1 and not _hangs(block) and any(map(_hangs, entries[-_LOOKAHEAD:]))


def _hangs(block: Block) -> bool:
    return len(block.lines) > 1 and block.lines[1].box.left - block.lines[0].box.left > block.size / 2


def is_prose(text: str) -> bool:
    words = text.split()
    return sum(word.isalpha() and word.islower() for word in words) > _MOST_LOWER_CASE * len(words)


def _is_title(block: Block, entry: Block, following: Block) -> bool:
    """Whether it opens the next section, though its type is no larger than an entry's."""
    if len(block.lines) > 1 or block.text[-1] in ".," or block.box.left > block.column.left + block.size / 2:
        return False
    return (entry.lines[0].lead_font not in block.fonts or block.text.isupper()) and is_prose(following.text)
