"""Stacking a page's lines into blocks, and measuring how the body of the document is set."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median_low

from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.formats.documents.pdf.figures import LEADER, ends_caption, starts_caption
from rsttools.formats.documents.pdf.layout import LISTING, Block, Body, Font, Line, Page, same_size
from rsttools.formats.documents.pdf.paragraphs import breaks_off, is_finished
from rsttools.formats.documents.pdf.rules import Rules

# In ems.
_FARTHEST_LINE = 3
_USUAL_LEADING = 1.25
_NARROWEST_COLUMN, _NARROWEST_TALL_COLUMN = 11, 7
_RAGGED_EDGE = 1
_DEEPEST_INDENT = 4
_CODE_APART = 1.6

_EVEN = 0.2
"""In points."""
_LEADING_TOLERANCE, _WIDEST_LEADING = 1.17, 1.5
_WORDS = re.compile(r"[^\W\d_]{4}|[^\0-\u2fff]|^(?:[a-z]{2,3} )*[a-z]{2,3}\.$")
_FEWEST_WORDS, _FEWEST_TALL_LINES = 5, 5
_SMALLEST_TYPED = 0.79
_SHORT_CODE = 0.7
"""Of a line of the body."""
_WRAPPED_TITLE = 0.7
"""Of the width of a line with a leader."""


def body_of(pages: list[Page]) -> Body:
    lines = [line for page in pages for line in page.lines]
    lines = [line for line in lines if line.font != LISTING] or lines
    # Tables and references may fill more lines than the body does, but they are full of numbers.
    prose = [line for line in lines if line.text.count(" ") >= _FEWEST_WORDS and not any(map(str.isdigit, line.text))]
    prose = prose if 10 * len(prose) > len(lines) else lines
    sizes: Counter[float] = Counter()
    fonts: Counter[Font] = Counter()
    for line in prose:
        sizes[line.size] += len(line.text)
    size = max(sizes, key=lambda size: sizes[size])
    # Footnotes may fill more lines too, but it is the body that starts a page.
    tops = Counter(min(own, key=lambda line: line.baseline).size for _, own in groupby(prose, lambda line: line.page))
    ((top_size, count),) = tops.most_common(1)
    if top_size > size and 3 * count > 2 * tops.total() > 2 and 3 * sizes[top_size] > sizes[size]:
        size = top_size
    prose = [line for line in prose if same_size(line.size, size)]
    for line in prose:
        fonts[line.font] += len(line.text)
    # A long table's cells may outnumber the lines of prose.
    widths = sorted(line.box.width for line in prose if line.box.width > _NARROWEST_TALL_COLUMN * size)
    width = widths[len(widths) * 2 // 3] if widths else pages[0].box.width / 2
    if not (leadings := _leadings(pages)):  # No line runs on, as in a short letter, so none shows the margin.
        width = max(width, pages[0].box.width / 2)
    return Body(fonts.most_common(1)[0][0], size, width, {size: _USUAL_LEADING * size} | leadings)


def _leadings(pages: list[Page]) -> dict[float, float]:
    """Measured from a long line to one that starts with no capital, and so is seldom the first of a paragraph."""
    drops = defaultdict(list)
    for page in pages:
        for line, below in _neighbours(page.lines):
            is_wide = line.box.width > _NARROWEST_TALL_COLUMN * line.size
            if is_wide and line.size == below.size and below.text[0].isalpha() and not below.text[0].isupper():
                drops[line.size].append(below.baseline - line.baseline)
    return {size: median_low(own) for size, own in drops.items()}


def _neighbours(lines: list[Line]) -> Iterator[tuple[Line, Line]]:
    """Each line with the one right below it, where neither has another such neighbour."""
    lines = sorted(lines, key=lambda line: line.baseline)
    pairs = []
    for index, line in enumerate(lines):
        reach = line.baseline + _FARTHEST_LINE * line.size
        for other in (lines[at] for at in range(index + 1, len(lines))):
            if other.baseline > reach:
                break
            if other.baseline > line.baseline + line.size / 2 and _is_under(other, line):
                pairs.append((line, other))
                reach = min(reach, other.baseline + other.size / 2)
    nearest: dict[Line, float] = {below: line.baseline for line, below in pairs}
    pairs = [(line, below) for line, below in pairs if nearest[below] - line.baseline < line.size / 2]
    uppers, lowers = Counter(line for line, _ in pairs), Counter(below for _, below in pairs)
    return ((line, below) for line, below in pairs if uppers[line] == lowers[below] == 1)


def _is_under(below: Line, line: Line) -> bool:
    """A paragraph's last word may be shorter than the indent of its first line."""
    if line.box.shared_width(below.box) > 0:
        return True
    is_in_indent = 0 < line.box.left - below.box.left < _DEEPEST_INDENT * line.size < line.box.width / 2
    return is_in_indent and below.text[0].isalpha() and is_finished(below.text) and not is_finished(line.text)


def stacked(page: Page, rules: Rules, body: Body) -> list[Block]:
    """Blocks of lines of one size, with no more than the usual space between them."""
    stacks: dict[Line, list[Line]] = {line: [line] for line in page.lines}
    pairs = [
        (line, below)
        for line, below in _neighbours(page.lines)
        if _are_alike(line, below) and not rules.part_rows(line, below)
    ]
    drops = {line: below.baseline - line.baseline for line, below in pairs}
    for line, below in pairs:
        stack, drop = stacks[line], drops[line]
        nearby = [drops[other] for other in (*stack[-2:-1], below) if other in drops]
        usual = min([body.leading(line.size), *(other for other in nearby if other > line.size)])
        # Some text may be set more loosely than the rest, and a tall formula pushes two lines apart.
        wide = [other for other in (*stack[-2:], below) if other.box.width > _NARROWEST_COLUMN * line.size]
        is_wrapped = line in wide and not all(is_finished(o.text) or o.font.is_bold > line.font.is_bold for o in wide)
        # After a sentence, the gap below the next line may be another paragraph's.
        compared = nearby[:1] if is_finished(line.text) else nearby
        is_even = is_wrapped and any(abs(other - drop) < _EVEN for other in compared)
        is_open = breaks_off(line.text) or all(map(UNSPACED_SCRIPT.match, (line.text[-1], below.text)))
        goes_on = below.text[0].islower() or line in wide and line.font == below.font and is_open
        runs_on = goes_on and not is_finished(line.text) and drop < _WIDEST_LEADING * usual
        may_end = is_finished(line.text) or line.font.is_bold and 2 * line.box.width < below.box.width
        is_apart = ends_caption(stack, below, body) or may_end and starts_caption(below, line)
        is_apart = is_apart or drop > _CODE_APART * line.size and _is_code_beside_prose(line, below, body)
        if not is_apart and (drop <= _LEADING_TOLERANCE * usual or is_even or runs_on):
            stacks[below] = stacks.pop(line)
            stack.append(below)
    blocks = [Block(lines, "code" if lines[0].font == LISTING else "paragraph") for lines in stacks.values()]
    for block in blocks:
        block.is_running_text = _is_running_text(block)
    columns = [block.box for block in blocks if block.is_running_text and len(block.lines) > 2]
    for block in blocks:
        box = block.box
        holders = [column for column in columns if column.shared_width(box) > box.width - _RAGGED_EDGE * block.size]
        nearest = min(holders, key=lambda column: (-column.shared_height(box), column.width), default=None)
        if nearest and nearest.width < 1.5 * max(box.width, body.width):
            block.column = box._replace(left=min(box.left, nearest.left), right=max(box.right, nearest.right))
        else:
            block.column = box if block.is_running_text else box._replace(right=max(box.right, box.left + body.width))
    return blocks


def _is_code_beside_prose(line: Line, below: Line, body: Body) -> bool:
    typed = [one for one in (line, below) if all(font.is_monospaced for font in one.fonts)]
    return len(typed) == 1 and typed[0].box.width < _SHORT_CODE * body.width and not is_finished(typed[0].text)


def _are_alike(line: Line, below: Line) -> bool:
    if LISTING in (line.font, below.font):
        return line.font == below.font
    if line.tag and below.tag and line.tag.kind != below.tag.kind and not below.text[0].islower():
        return False
    if line.tag != below.tag and "Table" in (getattr(one.tag, "kind", "") for one in (line, below)):
        return False
    # Prose may stand right above and below rows with leaders, but an entry's title may also wrap.
    leaders = [bool(LEADER.search(each.text)) for each in (line, below)]
    is_wrapped = not is_finished(line.text) and (
        below.text[0].islower() or line.box.width > below.box.width * _WRAPPED_TITLE
    )
    if leaders == [True, False] or leaders == [False, True] and not is_wrapped:
        return False
    narrow, wide = sorted((line, below), key=lambda line: line.box.width)
    is_displayed = narrow.box.left - wide.box.left > _DEEPEST_INDENT * line.size and not _WORDS.search(narrow.text)
    # A line of a sentence may be all in a typewriter's font, which is often scaled down.
    small, large = sorted((line, below), key=lambda line: line.size)
    is_cut = line.text.endswith("-") and (below.text[0].islower() or (line.text[-3:] + below.text[:2]).isupper())
    may_be_scaled = small.font.is_monospaced or is_cut or small.font != large.font and large.font in small.fonts
    is_typed = may_be_scaled and small.size > _SMALLEST_TYPED * large.size and not is_finished(line.text)
    is_in_sentence = is_typed and abs(line.box.left - below.box.left) < 1 and not large.font.is_bold
    return (same_size(line.size, below.size) or is_in_sentence) and not is_displayed


def _is_running_text(block: Block) -> bool:
    count = len(block.lines)
    running_on = sum(line.text[0].islower() and line.text.count(" ") > 1 for line in block.lines)
    is_tall = count >= _FEWEST_TALL_LINES and 2 * running_on > count
    if count < 2 or block.box.width < (_NARROWEST_TALL_COLUMN if is_tall else _NARROWEST_COLUMN) * block.size:
        return False
    if count > 2 and all(is_finished(line.text) for line in block.lines):
        return False
    filled = sum(
        line.box.right > block.box.right - _RAGGED_EDGE * line.size
        or below.text[0].islower()
        and line.box.width > block.box.width * 0.7
        for line, below in pairwise(block.lines)
    )
    return 2 * filled >= count - 1
