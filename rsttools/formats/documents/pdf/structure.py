"""From the lines of a document's pages to its blocks, in reading order, each with its role."""

from collections import defaultdict

from rsttools.formats.documents.pdf import asides
from rsttools.formats.documents.pdf.blocks import stacked
from rsttools.formats.documents.pdf.figures import with_captions, with_figures
from rsttools.formats.documents.pdf.formulae import with_formulae
from rsttools.formats.documents.pdf.headings import mark_headings, with_run_in_headings
from rsttools.formats.documents.pdf.hyphens import Spelling
from rsttools.formats.documents.pdf.layout import Block, Body, Line, Page
from rsttools.formats.documents.pdf.order import in_order
from rsttools.formats.documents.pdf.paragraphs import paragraphs_of
from rsttools.formats.documents.pdf.references import mark_references
from rsttools.formats.documents.pdf.tables import with_tables


def blocks_of(pages: list[Page], body: Body, spelling: Spelling) -> list[Block]:
    blocks: list[Block] = []
    by_number = defaultdict(list)
    stamped: set[str] = set()
    for page in pages:
        by_number[page.number].append(page)
        blocks += _page_blocks(page, body, spelling)
        for stamp in page.stamps:
            if stamp not in stamped:
                line = Line(stamp, page.box, 0, body.size, body.font, frozenset(), "", body.font, None, page.number, 0)
                blocks.append(Block([line], "note"))
        stamped.update(page.stamps)
    mark_references(blocks, body)
    mark_headings(blocks, body)
    asides.mark_small_print(blocks, by_number, body)
    asides.mark_interruptions(blocks, body)
    return list(with_run_in_headings(blocks, body))


def _page_blocks(page: Page, body: Body, spelling: Spelling) -> list[Block]:
    stacks = with_captions(stacked(page, body), page, body)
    stacks = with_figures(stacks, page, body)
    stacks = with_tables(stacks, page, body, spelling)
    stacks = with_formulae(stacks)
    asides.mark_margin_notes(stacks, body)
    blocks = [
        block
        for stack in in_order(stacks)
        for block in (paragraphs_of(stack) if stack.role == "paragraph" else [stack])
    ]
    asides.mark_code(blocks, body)
    return blocks
