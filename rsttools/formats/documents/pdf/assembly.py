"""Writing the blocks out as a document, in which no aside cuts a paragraph."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from rsttools.core.document import Document, Origin
from rsttools.formats.documents.markup.builder import DocumentBuilder
from rsttools.formats.documents.pdf.headings import levels
from rsttools.formats.documents.pdf.hyphens import Spelling
from rsttools.formats.documents.pdf.layout import Block, same_size
from rsttools.formats.documents.pdf.paragraphs import ITEM, indents_paragraphs, is_finished, runs_on

_CODE_CHARACTER = 0.6
"""Its width, in ems."""
_DEEPEST_LIST = 10


def assembled(id: str, blocks: list[Block], spelling: Spelling) -> Document:
    builder = DocumentBuilder()
    heading_levels = levels([block for block in blocks if block.role == "heading"])
    indents: list[float] = []
    for role, group in groupby(_whole_paragraphs(blocks), key=lambda parts: parts[0].role):
        if role in ("heading", "paragraph"):
            for parts in group:
                _open_item(builder, indents, parts[0])
                builder.heading_level = heading_levels.get(parts[0])
                lines = [line for part in parts for line in part.lines]
                for text, line in zip(spelling.joined([line.text for line in lines]), lines, strict=True):
                    builder.add(text, line.page)
                builder.end_paragraph()
        else:
            asides = [parts[0] for parts in group]
            if role != "code":
                builder.close_to(0)
                indents.clear()
            for _, own in groupby(asides, _aside_key):
                builder.add_aside(role, list(_aside_lines(list(own), spelling)))
    # The builder was given pages in the place of lines.
    document = builder.document(id)
    unlined = [block._replace(lines=None) for block in document.blocks]
    return replace(document, blocks=unlined, origin=Origin(page_starts=document.origin.line_starts))


def _aside_key(block: Block) -> object:
    """The same for neighbours that make one aside."""
    return {"references": None, "code": None, "note": block.page}.get(block.role, block)


def _whole_paragraphs(blocks: list[Block]) -> list[list[Block]]:
    """Each block alone, but for the parts of a paragraph, which come together, before the asides between them."""
    indents = indents_paragraphs(blocks)
    whole: list[list[Block]] = []
    paragraph: list[Block] | None = None
    over_aside = False
    cut: list[list[Block]] = []
    """Paragraphs that stand side by side where a page ends. Each goes on in its own column of the next."""
    for block in blocks:
        is_prose = block.role == "paragraph"
        cut = [parts for parts in cut if parts[-1].page >= block.page - 1 and not _is_prose_below(block, parts[-1])]
        if is_prose and (above := _cut_above(cut, block)):
            paragraph = above
            paragraph.append(block)
        elif is_prose and paragraph and _is_beside(paragraph[-1], block):
            whole.append([block])
            cut += [paragraph, whole[-1]]
            paragraph = whole[-1]
        elif is_prose and paragraph and runs_on(paragraph[-1], block, over_aside=over_aside, indents=indents):
            paragraph.append(block)
        else:
            whole.append([block])
            if block.role == "heading" and paragraph and _stands_right_of(block, paragraph[-1]):
                cut.append(paragraph)
            if block.role in ("paragraph", "heading"):
                paragraph = whole[-1] if block.role == "paragraph" else None
            elif block.role == "code" and paragraph and paragraph[-1].text.endswith(":"):
                paragraph = None  # An example that is announced is no float.
        over_aside = block.role != "paragraph"
    return whole


def _is_beside(block: Block, following: Block) -> bool:
    """Whether the tags say that they are two paragraphs, though the first breaks off, as at the end of a column."""
    tag, other = block.lines[-1].tag, following.lines[0].tag
    are_two = tag and other and tag != other and "Artifact" not in (tag.kind, other.kind)
    is_left_open = _is_cut(block) and not following.text[0].islower()
    return bool(are_two and is_left_open and _stands_right_of(following, block))


def _stands_right_of(block: Block, other: Block) -> bool:
    return block.page == other.page and block.box.shared_height(other.box) > 0 and other.box.right < block.box.left


def _is_prose_below(block: Block, other: Block) -> bool:
    is_below = block.page == other.page and block.box.top > other.box.bottom
    return block.role == "paragraph" and is_below and (block.tag == "Table" or block.box.shared_width(other.box) > 0)


def _is_cut(block: Block) -> bool:
    return (block.is_running_text or block.tag == "Table" and " " in block.text) and not is_finished(block.text)


def _cut_above(cut: list[list[Block]], block: Block) -> list[Block] | None:
    for parts in cut:
        last = parts[-1]
        if last.page == block.page - 1 and last.box.shared_width(block.box) > 0 and _is_cut(last):
            # A page with only one row has no grid to show its table.
            is_alike = block.lines[0].tag and last.tag == block.tag or {last.tag, block.tag} == {"Table", ""}
            return parts if same_size(last.size, block.size) and is_alike else None
    return None


def _open_item(builder: DocumentBuilder, indents: list[float], block: Block) -> None:
    """Close and open lists and items for the next paragraph. `indents` has that of each open list."""
    if block.role != "paragraph" or not (ITEM.match(block.text) or block.tag == "LI"):
        builder.close_to(0)
        indents.clear()
        return
    indent = block.lines[0].box.left - block.column.left
    while len(indents) > 1 and indent < indents[-1] - block.size / 2:
        indents.pop()
    if not indents or indent > indents[-1] + block.size / 2 and len(indents) < _DEEPEST_LIST:
        builder.close_to(2 * len(indents))
        builder.open("list")
        indents.append(indent)
    builder.close_to(2 * len(indents) - 1)
    builder.open("item")


def _aside_lines(blocks: list[Block], spelling: Spelling) -> Iterator[tuple[str, int]]:
    """Each with its page. Code and tables keep their lines, and any other block is one line."""
    margin = min(block.box.left - block.column.left for block in blocks)
    for block in blocks:
        if block.role == "code":
            for line in block.lines:
                indent = (line.box.left - block.column.left - margin) / (_CODE_CHARACTER * line.size)
                yield " " * round(indent) + line.text, line.page
        elif block.role == "table":
            yield from ((line.text, line.page) for line in block.lines)
        else:
            yield "".join(spelling.joined([line.text for line in block.lines])), block.page
