"""The diagram as a LaTeX file that needs only TikZ. It compiles by itself, and its picture can be pasted in a paper."""

import logging
import re
import unicodedata

from rsttools.core.document import Document
from rsttools.render.diagrams.diagram import FONT_SIZES, LINE_HEIGHTS, Diagram, Line, Point, Text
from rsttools.render.figure import Figure

log = logging.getLogger(__name__)

_POINTS_IN_A_PIXEL = 72.27 / 96
_LARGEST_POINTS = 14_000  # Neither a PDF page nor a TeX dimension can be much longer.

# Braces keep apart what TeX would join into a ligature, read as an option, or give to babel as a shorthand.
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
    }
)
_LIGATURE = re.compile(r"([-,'–<>!?])(?=\1|[-‘])")
_BEYOND_PDFLATEX = re.compile(r"[^\x20-\x7e\xa0-\u017e–—‘’‚“”„†‡•…‰‹›€™]|[ĦħĸĿŀŉŦŧ]")
_CJK = re.compile(r"[\u3000-\u9fff\uac00-\ud7af]")
_ARABIC = re.compile(r"[\u0600-\u06ff]")
_FONTS = ["DejaVu Sans", "Arial"]
_CJK_FONTS = ["Noto Sans CJK SC", "WenQuanYi Micro Hei", "PingFang SC", "Microsoft YaHei", "FandolHei"]

_LATIN_FONTS = r"""\usepackage{iftex}
\iftutex\else\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}\fi"""
_CHECK_FONT = r"""% A character that the font lacks would leave a gap, so make it an error.
\AtBeginDocument{\normalfont \foreach \code in {CODES} {\iffontchar\font"\code\space\else
  \errmessage{\textfontname\space lacks the character U+\code; change \string\textfontname}\fi}}"""
_PAGE = r"""% The page is as large as the picture.
\newbox\picturebox
\AddToHook{env/tikzpicture/before}{\setbox\picturebox\hbox\bgroup}
\AddToHook{env/tikzpicture/after}{\egroup \hoffset=-1in \voffset=-1in
  \ifdefined\pagewidth \pagewidth=\wd\picturebox \pageheight=\ht\picturebox
  \else \pdfpagewidth=\wd\picturebox \pdfpageheight=\ht\picturebox \fi
  \shipout\box\picturebox}"""


def write(document: Document, figure: Figure | None = None) -> str:
    diagram = Diagram(document, figure or Figure())
    unit = _POINTS_IN_A_PIXEL * diagram.scale
    if max(diagram.width, diagram.height) * unit > _LARGEST_POINTS:
        raise document.error("its diagram is larger than TeX allows; draw a part with --span, or try --numbered")

    def at(point: Point) -> str:
        return f"({point[0] * unit:.1f},{point[1] * unit:.1f})"

    def path(line: Line) -> str:
        if len(line.points) == 2:
            return rf"\draw[rst {line.role}] {at(line.points[0])} -- {at(line.points[1])};"
        start, (x, y), end = line.points
        first, second = (at(((near[0] + 2 * x) / 3, (near[1] + 2 * y) / 3)) for near in (start, end))
        style = f"rst {line.role}, -latex" + (", dashed" if line.role == "secondary" else "")
        return rf"\draw[{style}] {at(start)} .. controls {first} and {second} .. {at(end)};"

    def node(text: Text) -> str:
        side = {"left": " west", "centre": "", "right": " east"}[text.align]
        style = f"rst {text.role}, anchor=base{side}" + (", fill=white, inner sep=.5pt" if text.covers_lines else "")
        if len(text.lines) > 1:
            style += f", align={text.align.replace('centre', 'center')}"
        lines = [_escaped(line) for line in text.lines]
        if right_to_left and text.role == "text":
            lines = [rf"\foreignlanguage{{{right_to_left}}}{{{line}}}" for line in lines]
        last_baseline = text.y + LINE_HEIGHTS[text.role] * (len(lines) - 1)
        content = r"\\ ".join(lines)
        return rf"\node[{style}] at {at((text.x, last_baseline))} {{{content}}};"

    shown = unicodedata.normalize("NFC", " ".join(line for text in diagram.texts for line in text.lines))
    right_to_left = ("persian" if _ARABIC.search(shown) else "hebrew") if diagram.mirrored else None
    styles = [
        rf"  rst {role}/.style={{color={_colour(diagram.colour(role))}, "
        rf"font=\fontsize{{{size * unit:.2f}}}{{{LINE_HEIGHTS[role] * unit:.2f}}}\selectfont}},"
        for role, size in FONT_SIZES.items()
    ]
    return "\n".join(
        [
            r"\documentclass{article}",
            r"\usepackage{tikz}",
            _fonts(document, shown, right_to_left),
            _PAGE,
            r"\begin{document}",
            r"\begin{tikzpicture}[x=1pt, y=-1pt, inner sep=0pt,",
            *styles,
            "]",
            rf"\useasboundingbox (0,0) rectangle {at((diagram.width, diagram.height))};",
            *map(path, diagram.lines),
            *map(node, diagram.texts),
            r"\end{tikzpicture}",
            "\\end{document}\n",
        ]
    )


def _escaped(text: str) -> str:
    return _LIGATURE.sub(r"\1\\kern0pt{}", unicodedata.normalize("NFC", text).translate(_ESCAPES))


def _colour(code: str) -> str:
    red, green, blue = bytes.fromhex(code)
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}" if red or green or blue else "black"


def _fonts(document: Document, shown: str, right_to_left: str | None) -> str:
    foreign = sorted(set(_BEYOND_PDFLATEX.findall(shown)))
    if not (foreign or right_to_left):
        return _LATIN_FONTS
    log.warning("%s: pdflatex lacks some of its characters; compile it with lualatex", document.id)
    choice = ""
    for font in reversed(_CJK_FONTS if _CJK.search(shown) else _FONTS):
        choice = rf"\IfFontExistsTF{{{font}}}{{\def\textfontname{{{font}}}}}{{{choice}}}"
    lines = [
        "% Compile with lualatex. The first of these fonts that is installed is used; any that has the script will do.",
        r"\usepackage{fontspec}",
        r"\def\textfontname{Latin Modern Sans}",
        choice,
    ]
    if right_to_left:
        lines += [r"\usepackage[english, bidi=basic]{babel}", rf"\babelprovide[import]{{{right_to_left}}}"]
    lines.append(r"\babelfont{rm}{\textfontname}" if right_to_left else r"\setmainfont{\textfontname}")
    codes = ", ".join(f"{ord(c):04X}" for c in foreign if unicodedata.category(c) not in ("Cf", "Mn"))
    return "\n".join([*lines, _CHECK_FONT.replace("CODES", codes)])
