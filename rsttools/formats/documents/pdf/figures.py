"""Finding captions, and the text inside the figures that they name."""

import re

from rsttools.core.list_markers import BULLETS
from rsttools.formats.documents.pdf.layout import Block, Body, Box, Line, Page, around, is_smaller, same_size
from rsttools.formats.documents.pdf.paragraphs import is_finished

CAPTION_LABEL = re.compile(
    r"[\[<〈]?(?:(?:supplementa\w+|extended data|appendix|online) )?"
    r"(?:(?P<figure>fig(?:ure|ura|uur)?|f ?i ?g ?u ?r ?e|scheme|chart|plate|graph|map|photo|illustration|abb(?:ildung)?"
    r"|gráfico|irudia|рис(?:унок)?|[图圖図]|그림|شکل)"
    r"|t ?a ?b ?l ?e|tab(?:elle|la|ela|leau|el|ella)?|exhibit|listing|algorithm|cuadro|quadro|taula|таблица|表|표|جدول)"
    r"\.? ?(?:[A-Z]?[.-]?\d+(?:[.\-–]\d+)*[a-z]?|(?-i:[IVX]+|(?<= )[A-Z]))(?!\w)"
    r"(?:\([a-z](?:[,–-] ?[a-z])*\))?"
    r"(?P<stop> ?[.:|—–\]>〉])?(?P<rest>.?.?)",
    re.IGNORECASE,
)
LEADER = re.compile(r"(?: ?[.·…]){5,200} ?(?=(?:\w{0,5}|[$£€(]{0,2}\d[\d,.]{0,14}[%)]?)$)")
"""The dots before a page's number, in a table of contents."""

# In ems.
_FARTHEST_CAPTION = 4
_FARTHEST_LABEL = 2.5
_LOWEST_FIGURE = 4
_DEEPEST_INDENT = 4
_SHORT_LINE = 0.75
"""Of the line below."""
_LONGEST_LABEL = 30
"""In characters, if it is in the type of the body."""


def starts_caption(line: Line, above: Line) -> bool:
    """Though no space sets it off."""
    label = CAPTION_LABEL.match(line.text)
    is_set_off = line.lead_font.is_bold and line.lead_font not in above.fonts
    return bool(label and (label["stop"] or is_set_off and not label["rest"]))


def ends_caption(lines: list[Line], below: Line, body: Body) -> bool:
    """Whether a table's cell or the body follows, with no more space than the caption has between its lines."""
    is_apart = is_finished(lines[0].text) and not below.box.is_aligned(lines[-1].box)
    is_later = below.drawn > lines[-1].drawn + 2 and not below.text[0].islower()
    share = below.box.width / (lines[-1].box.width or 1)
    is_cell = not is_finished(below.text) and (is_apart and 3 * share < 1 or is_later and 2 * share < 1)
    if is_cell and len(lines) == 1 and CAPTION_LABEL.match(lines[0].text):
        return True
    is_short = lines[-1].box.width < _SHORT_LINE * below.box.width and below.box.width > body.width / 2
    is_short |= lines[-1].box.width < _SHORT_LINE * body.width and not below.box.is_aligned(lines[-1].box)
    is_indented = 1 < (below.box.left - lines[-1].box.left) / below.size < _DEEPEST_INDENT
    is_short |= is_indented and is_finished(lines[-1].text) and below.box.width > _SHORT_LINE * body.width
    is_body = same_size(below.size, body.size) and not below.text[0].islower()
    is_bold = all(font.is_bold for font in below.fonts) and not lines[-1].font.is_bold
    is_heading = is_bold and is_finished(lines[-1].text) and not is_finished(below.text)
    is_next = is_short and below.font == body.font or is_heading
    label = CAPTION_LABEL.match(lines[0].text) if is_next and is_body else None
    return bool(label and label["stop"] and (label["rest"] or lines[1:]))


def with_captions(blocks: list[Block], page: Page, body: Body) -> list[Block]:
    """Marks them, and joins the halves of one that is set in two columns."""
    drawn = [*page.pictures, *page.rules, *page.panels]
    for caption in [block for block in blocks if _is_caption(block, blocks, drawn, body)]:
        caption.role = "caption"
        for other in blocks:
            is_level = abs(other.box.top - caption.box.top) < 1 and same_size(other.size, caption.size)
            is_next = 0 < other.box.left - caption.box.right < _FARTHEST_CAPTION * caption.size
            is_half = len(caption.lines) >= len(other.lines) and other.box.width > caption.box.width / 2
            is_rest = is_level and is_next and is_half and is_smaller(other.size, body.size)
            # In APA's style, a title in italics stands below the number.
            is_title = other.font.is_italic and len(other.lines) < 3 and caption.leads(other) and _is_bare(caption)
            if (is_rest or is_title and other.tag != "Table") and not CAPTION_LABEL.match(other.text):
                joined = Block(caption.lines + other.lines, "caption")
                blocks = [block for block in blocks if block not in (caption, other)] + [joined]
                break
    return blocks


def _is_bare(caption: Block) -> bool:
    return bool((label := CAPTION_LABEL.match(caption.text)) and not label["rest"])


def _is_caption(block: Block, blocks: list[Block], drawn: list[Box], body: Body) -> bool:
    """As a sentence that only starts with a figure's name is not."""
    first = block.lines[0]
    if block.tag == "Caption":
        return True
    if not (label := CAPTION_LABEL.match(first.text)) or LEADER.search(block.text):
        return False
    is_set_off = not same_size(block.size, body.size) or first.lead_font != body.font
    rest = label["rest"].strip()
    if not label["stop"] and (rest[:1].islower() or rest[:1] in (",", ")", ";")):
        return is_set_off and body.font not in block.fonts
    is_by_float = any(box.is_near(block.box, _FARTHEST_CAPTION * block.size) for box in drawn)
    is_sentences = not label["stop"] and len(block.lines) > 1 and is_finished(block.text)
    # At the top of a column, `Figure 1.` may end a sentence.
    follows_sentence = label["stop"] == "." and any(other.leads(block) and is_finished(other.text) for other in blocks)
    return is_set_off or is_by_float or bool(rest) and (follows_sentence or label["stop"] != "." and not is_sentences)


def with_figures(blocks: list[Block], page: Page, body: Body) -> list[Block]:
    """The blocks, with the text inside each figure made into one note."""
    captions = [block for block in blocks if block.role == "caption"]
    prose = [block for block in blocks if block.role != "caption" and _is_prose(block, body)]
    for _ in ("a heading", "the one above it"):
        prose += [block for block in blocks if block not in prose and _heads(block, prose, body)]
    for caption in captions:
        label = CAPTION_LABEL.match(caption.text)
        if label and label["figure"] and (found := _figure_of(caption, prose + captions, page)):
            figure, space = found
            reach = _FARTHEST_LABEL * body.size
            inside = [
                block for block in blocks if block.box.is_near(figure, reach) and block.box.shared_height(space) > 0
            ]
            # A line of the next column may be within reach too.
            own = [block for block in inside if block.box.shared_width(figure) >= 0 or _is_small_print(block, body)]
            blocks = _gathered(blocks, [block for block in own if block not in prose])
    for picture in page.pictures:
        if picture.height > _LOWEST_FIGURE * body.size and not any(block.box.is_mostly_in(picture) for block in prose):
            blocks = _gathered(
                blocks, [block for block in blocks if block not in prose and _is_label(block, picture, body)]
            )
    return blocks


def _is_small_print(block: Block, body: Body) -> bool:
    """As code is not, though its type is small."""
    return is_smaller(block.size, body.size) and not block.font.is_monospaced


def _is_prose(block: Block, body: Body) -> bool:
    if block.tag.startswith(("H", "LI", "Title")):
        return True
    if is_smaller(block.size, body.size):
        return block.is_running_text and len(block.lines) > 2 and block.box.width > 0.9 * body.width
    if block.font == body.font and block.text[0].islower() and is_finished(block.text):
        return True  # A paragraph's last words may top a column.
    if block.font == body.font and (block.text[0] in BULLETS or is_finished(block.text) and block.text.count(" ") > 2):
        return True  # As on a slide.
    is_plain = any(body.font in line.fonts for line in block.lines) and len(block.text) > _LONGEST_LABEL
    return block.is_running_text and block.box.width > body.width / 2 or is_plain and block.box.width > body.width / 2


def _heads(block: Block, prose: list[Block], body: Body) -> bool:
    if block.role != "paragraph" or block.size < 0.85 * body.size or len(block.text) < 4:
        return False
    return any(block.leads(other) and abs(block.box.left - other.box.left) < 1 for other in prose)


def _figure_of(caption: Block, prose: list[Block], page: Page) -> tuple[Box, Box] | None:
    """All that is drawn between the caption and the prose above it, or else below it; and that space."""
    sides = caption.column if len(caption.lines) == 1 else caption.box
    column = [block.box for block in prose if block.box.shared_width(sides) > 0]
    top = max((box.bottom for box in column if box.top < caption.box.top), default=page.box.top)
    bottom = min((box.top for box in column if box.top > caption.box.top), default=page.box.bottom)
    above, below = (
        sides._replace(top=top, bottom=caption.box.top),
        sides._replace(top=caption.box.bottom, bottom=bottom),
    )
    for space in (above, below):
        drawn = [
            box
            for box in (*page.pictures, *page.panels)
            if box.shared_width(space) > 0 and box.shared_height(space) > box.height / 2
        ]
        if drawn:
            figure = around([*drawn, caption.box])
            return figure._replace(top=max(figure.top, space.top), bottom=min(figure.bottom, space.bottom)), space
    return None


def _is_label(block: Block, picture: Box, body: Body) -> bool:
    is_code = len(block.lines) > 1 and all(font.is_monospaced for font in block.fonts)
    if is_code or block.tag == "Table" or block.is_running_text and len(block.lines) > 3:
        return False
    if is_smaller(block.size, body.size) and len(block.text) < _LONGEST_LABEL and not block.lines[0].font.is_bold:
        return picture.is_near(block.box, body.size)
    return block.box.is_mostly_in(picture) and block.size < 1.5 * body.size


def _gathered(blocks: list[Block], labels: list[Block]) -> list[Block]:
    if not (taken := {label for label in labels if label.role == "paragraph"}):
        return blocks
    lines = sorted((line for label in taken for line in label.lines), key=lambda line: line.drawn)
    return [block for block in blocks if block not in taken] + [Block(lines, "note")]
