"""What is on a page: glyphs make lines, lines make blocks, and each block gets a role.

Places are in points. `left` and `top` are where reading starts, however the page is turned and whichever way its
script runs. An em is the size of the type.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import mode
from typing import Literal, NamedTuple, TypeVar

from rsttools.core.document import AsideKind

Role = Literal["paragraph", "heading", AsideKind]
_Item = TypeVar("_Item")

MOST_SHAPES = 300
"""That are compared with each other or with a text, so that a map takes no longer to read than to draw."""
_SIZE_TOLERANCE = 0.04
# In ems.
_ASCENT, _DESCENT = 0.75, 0.2
_FARTHEST_LED = 3


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def shared_width(self, other: "Box") -> float:
        """Negative if one is to the left of the other, by the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: "Box") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def is_near(self, other: "Box", distance: float) -> bool:
        return self.shared_height(other) > -distance and self.shared_width(other) > -distance

    def is_aligned(self, other: "Box") -> bool:
        """On the left, on the right or in the middle."""
        left, right = self.left - other.left, self.right - other.right
        return min(abs(left), abs(right), abs(left + right)) < 1

    def holds(self, other: "Box") -> bool:
        return (
            self.left <= other.left <= other.right <= self.right
            and self.top <= other.top <= other.bottom <= self.bottom
        )

    def is_mostly_in(self, outer: "Box") -> bool:
        return self.shared_width(outer) >= self.width / 2 and self.shared_height(outer) >= self.height / 2


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


class Font(NamedTuple):
    name: str
    is_bold: bool
    is_italic: bool
    is_monospaced: bool


LISTING = Font("listing", is_bold=False, is_italic=False, is_monospaced=True)
"""Stands for any font in which code is set in fixed columns."""


class Tag(NamedTuple):
    """What a tagged file says that some text is."""

    kind: str
    """A type of the PDF standard, such as `P`, `H2`, `LI` or `Table`."""
    element: int
    """The same for all the text of one paragraph or cell on a page."""
    table: int = 0
    row: int = 0
    began_earlier: bool = False
    """Whether the paragraph's start is on another page."""
    ends_later: bool = False


class Character(NamedTuple):
    """Or several letters that touch, in the page's own space."""

    text: str
    x: float
    y: float
    box: Box
    after_space: bool


def roughly_spelt(characters: list[Character]) -> str:
    """In the order of drawing, for text that is not laid out in lines."""
    parts = [character.text for character in characters[:1]]
    for previous, character in pairwise(characters):
        is_apart = character.after_space or not previous.box.is_near(character.box, 1)
        parts.append(f" {character.text}" if is_apart else character.text)
    return "".join(parts)


class Glyph(NamedTuple):
    """A character, or several letters that touch."""

    text: str
    """Empty if it is hidden or struck out. It still fills its place in the line."""
    left: float
    right: float
    baseline: float
    size: float
    font: Font
    tag: Tag | None
    after_space: bool


def text_box(left: float, right: float, baseline: float, size: float) -> Box:
    return Box(left, baseline - _ASCENT * size, right, baseline + _DESCENT * size)


@dataclass(slots=True, eq=False)
class Line:
    """A line of one column, or of one cell of a table."""

    text: str
    box: Box
    baseline: float
    size: float
    font: Font
    """Of most of its letters."""
    page: int
    fonts: frozenset[Font]
    lead_font: Font
    """Of its first letter."""
    run_in: str = ""
    """Its first words, if their font and a full stop or a wide space set them off as a heading."""
    tag: Tag | None = None
    drawn: int = 0
    """Its place in the order in which the page is drawn."""
    has_initial: bool = False
    """Whether a large letter or figure starts it, and so a paragraph."""
    has_label: bool = False
    """Whether a label at a hanging indent starts it, and so a paragraph."""
    ends_in_italics: bool = False
    ends_in_word: bool = False
    """Whether it stops in the middle of one, with no hyphen, as a Korean line may."""
    columns: Sequence[float] = ()
    """For a table's row, where each column but the first starts."""
    has_credit: bool = False
    """Whether words in brackets are pushed to its end, which is then that of a paragraph."""


@dataclass(slots=True, eq=False)
class Block:
    lines: list[Line]
    role: Role = "paragraph"
    column: Box = Box(0, 0, 0, 0)
    """Its sides are the margins that the lines were set between."""
    is_running_text: bool = False
    """Whether it has several lines that were filled with words, as a label, a list or a heading has not."""
    is_boxed: bool = False
    """Whether it stands in a frame or on a ground, as the rest of its page's prose does not."""
    box: Box = field(init=False)

    def __post_init__(self) -> None:
        self.box = around(line.box for line in self.lines)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def size(self) -> float:
        return self.lines[0].size

    @property
    def font(self) -> Font:
        """Of most of its lines."""
        return mode(line.font for line in self.lines)

    @property
    def fonts(self) -> set[Font]:
        return {font for line in self.lines for font in line.fonts}

    @property
    def page(self) -> int:
        return self.lines[0].page

    @property
    def drawn(self) -> int:
        return self.lines[0].drawn

    @property
    def tag(self) -> str:
        return self.lines[0].tag.kind if self.lines[0].tag else ""

    def leads(self, other: "Block") -> bool:
        """Whether the other starts close below it, in its column."""
        is_close = -self.size < other.box.top - self.box.bottom < _FARTHEST_LED * self.size
        return other.page == self.page and is_close and other.column.shared_width(self.box) > 0


class Omission(NamedTuple):
    """Text that is left out by a guess, which a warning lets the user check."""

    kind: str
    text: str


@dataclass
class Page:
    """The text of a page that runs in one direction. A page with a sideways table is two of these."""

    number: int
    box: Box
    lines: list[Line]
    rules: list[Box]
    """Horizontal ones."""
    pictures: list[Box]
    panels: list[Box]
    """Rectangles: the bars of a chart, or the ground of a box or a cell."""
    stamps: list[str]
    """Scraps of text that run in other directions, such as a watermark or the name of an axis."""
    is_pictured: bool
    """Whether pictures fill much of it, as in a scan."""
    omissions: list[Omission]
    printed: str
    """The visible characters that PDFium gave, before any step could lose one."""
    bends: list[str]
    """The words around each place where a line turns askew, so that one part is in `lines` and the other a stamp."""


class Body(NamedTuple):
    """How most of a document's prose is set."""

    font: Font
    size: float
    width: float
    leadings: dict[float, float]
    """For each size of type, the usual distance between baselines."""

    def leading(self, size: float) -> float:
        return self.leadings.get(size) or self.leadings[self.size] * size / self.size


def split(items: Iterable[_Item], are_apart: Callable[[_Item, _Item], bool]) -> list[list[_Item]]:
    parts: list[list[_Item]] = []
    for item in items:
        if not parts or are_apart(parts[-1][-1], item):
            parts.append([])
        parts[-1].append(item)
    return parts


def in_rows(lines: Iterable[Line]) -> list[list[Line]]:
    """From the top down, and each from the left."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if not rows or line.baseline - rows[-1][0].baseline > line.size / 2:
            rows.append([])
        rows[-1].append(line)
    return [sorted(row, key=lambda line: line.box.left) for row in rows]


def same_size(size: float, other: float) -> bool:
    return abs(size - other) <= _SIZE_TOLERANCE * max(size, other)


def is_smaller(size: float, other: float) -> bool:
    return size < other and not same_size(size, other)
