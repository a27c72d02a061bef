"""What one reader handles, every reader does whose format can say it."""

import io
import json
from datetime import timedelta
from itertools import count

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font, PatternFill

from tests.documents.samples import SAMPLES, docx, epub, odt, paragraph, run
from tests.documents.test_guesses import tex, twins
from tests.support import read_one


def in_html(html):
    """In each format that can hold it."""
    message = f"Content-Type: text/html; charset=utf-8\n\n{html}"
    return {
        "html": html,
        "markdown": html,
        "epub": epub(html),
        "ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": html}]}),
        "rst": f".. raw:: html\n\n   {html}",
        "eml": message,
        "mbox": f"From a 10:00\n{message}",
    }


def word(middle):
    return docx(paragraph(run("Take"), middle, run(" now.")))


def writer(middle, properties=""):
    style = f'<style:style style:family="text" style:name="T2"><style:text-properties {properties}/></style:style>'
    return odt(f'<text:p>Take <text:span text:style-name="T2">{middle}</text:span> now.</text:p>', style)


def sheet(value, **looks):
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.active.append([value])
    for name, look in looks.items():
        setattr(book.active["A2"], name, look)
    book.save(content := io.BytesIO())
    return content.getvalue()


def everywhere(html, **others):
    return in_html(f"<p>Take {html} now.</p>") | others


def formula(mathml, omml):
    math = f"<math>{mathml}</math>"
    embedded = f"<draw:frame><draw:object>{math}</draw:object></draw:frame>"
    return everywhere(math, odt=writer(embedded), docx=word(f"<m:oMath>{omml}</m:oMath>"))


def parts(**texts):
    return "".join(f"<m:{name}><m:t>{text}</m:t></m:{name}>" for name, text in texts.items())


def font(name, text):
    return everywhere(
        f'<font face="{name}"><b>{text}</b></font>',
        docx=word(run(text, f'<w:rFonts w:ascii="{name}"/>')),
        odt=writer(text, f'style:font-name="{name}"'),
        xlsx=sheet(text, font=Font(name=name)),
    )


HALF = f"<m:oMath><m:f>{parts(num=1, den=2)}</m:f></m:oMath>"
WHITE = '<w:color w:val="FFFFFF"/>'
# A thing: the files that have it, what they show, and what the one warning says.
THINGS = {
    "sum": (
        formula(
            "<munderover><mo>∑</mo><mtext>i=1</mtext><mn>10</mn></munderover><mi>i</mi>",
            f'<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr>{parts(sub="i=1", sup="10", e="i")}</m:nary>',
        ),
        "∑_(i=1)^10 i",
        "",
    ),
    "limit": (
        formula(
            "<munder><mi>lim</mi><mtext>x→0</mtext></munder><mi>f</mi>",
            f"<m:func><m:fName><m:limLow>{parts(e='lim', lim='x→0')}</m:limLow></m:fName>{parts(e='f')}</m:func>",
        ),
        "lim_(x→0) f",
        "",
    ),
    "accent": (formula("<mover><mi>x</mi><mo>^</mo></mover>", f"<m:acc>{parts(e='x')}</m:acc>"), "x\u0302", ""),
    "mixed number": (
        formula("<mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac>", f"{parts(r=1)}<m:f>{parts(num=1, den=2)}</m:f>"),
        "1 1/2",
        "",
    ),
    "binomial": (
        formula(
            '<mfenced><mfrac linethickness="0"><mi>n</mi><mi>k</mi></mfrac></mfenced>',
            f'<m:d><m:e><m:f><m:fPr><m:type m:val="noBar"/></m:fPr>{parts(num="n", den="k")}</m:f></m:e></m:d>',
        ),
        "(n; k)",
        "",
    ),
    "isotope": (
        formula(
            "<mmultiscripts><mi>C</mi><mprescripts></mprescripts><mn>6</mn><mn>14</mn></mmultiscripts>",
            f"<m:sPre>{parts(sub=6, sup=14, e='C')}</m:sPre>",
        ),
        "_6^14C",
        "",
    ),
    "Symbol": (font("Symbol", "m"), "μ", ""),
    "Wingdings": (font("Wingdings", "J"), "☺", ""),
    "unknown symbol": (font("Webdings", "a"), "a", "“a” in the font Webdings"),
    "white": (
        everywhere(
            '<span style="color: #FFF">secret</span>',
            docx=word(run("secret", WHITE)),
            odt=writer("secret", 'style:color="#ffffff"'),
            latex=r"Take \textcolor{white}{secret} now.",
        ),
        "",
        "white on white is left out: “secret”",
    ),
    "white on black": (
        everywhere(
            '<span style="background:black"><font color="white">this</font></span>',
            docx=word(run("this", WHITE + '<w:shd w:fill="000000"/>')),
            odt=writer("this", 'style:color="#ffffff" style:background-color="#000000"'),
            latex=r"Take \colorbox{black}{\color{white}this} now.",
            xlsx=sheet("this", font=Font(color="FFFFFF"), fill=PatternFill("solid")),
        ),
        "this",
        "",
    ),
    "white on the unknown": (
        {
            "html": '<link rel="stylesheet" href="a.css">Take <font color="white">this</font> now.',
            "docx": word(run("this", WHITE) + '<w:r><w:anchor behindDoc="1"/></w:r>'),
            "odt": writer("this", 'style:color="#ffffff" style:run-through="background"'),
            "xlsx": sheet("this", font=Font(color="FFFFFF")),
        },
        "this",
        "the white text “this”",
    ),
    "image": (
        everywhere(
            '<a href="a"><img alt="Save"/></a>',
            markdown="Take ![Save](s.png) now.",
            rst=".. |s| image:: s.png\n   :alt: Save\n\nTake |s| now.",
            latex=r"Take \includegraphics[height=1em]{icons/Save} now.",
            docx=word(
                '<w:r><w:inline><w:docPr descr="Save"/><w:graphic><w:x><w:pic/></w:x></w:graphic></w:inline></w:r>'
            ),
            odt=writer('<draw:frame text:anchor-type="as-char"><draw:image/><svg:title>Save</svg:title></draw:frame>'),
        ),
        "",
        "the image “Save”",
    ),
    "power": (
        everywhere(
            "10<sup>6</sup>",
            docx=word("<w:r><w:t>10</w:t></w:r>" + run("6", '<w:vertAlign w:val="superscript"/>')),
            rst=r"Take 10\ :sup:`6` now.",
            latex=r"Take 10\textsuperscript{6} now.",
        ),
        "10^6",
        "",
    ),
    "unknown label": (
        {"latex": r"Take \ref{a} now.", "rst": "Take :ref:`a` now.", "markdown": "Take {ref}`a` now."},
        "[a]",
        "",
    ),
}
WITHOUT_LOOKS = {"text", "pdftext", "csv", "jsonl", "parquet", "srt", "vtt"}


@pytest.mark.parametrize("thing, format", [(thing, format) for thing in THINGS for format in THINGS[thing][0]])
def test_each_reader_handles_it_alike(thing, format, caplog):
    files, shown, warning = THINGS[thing]
    assert read_one(files[format], format).text.split() == (shown if format == "xlsx" else f"Take {shown} now.").split()
    assert len(caplog.messages) == bool(warning) and warning in caplog.text


def test_the_table_has_every_reader():
    """`SAMPLES` is held to the catalogue. A PDF's white text is among its samples."""
    assert set(THINGS["white on black"][0]) == set(SAMPLES) - WITHOUT_LOOKS - {"pdf"}


@pytest.mark.parametrize(
    "format, content, text, warning",
    [
        ("eml", twins("Total due:", "Total due: $1,250.00"), "Total due: $1,250.00", ""),
        ("eml", twins("It is 40.", "It is 45."), "It is 45.", "also says: “It is 40.”"),
        ("eml", twins("Thanks J", "Thanks <span style='font-family:Wingdings'>J</span>"), "Thanks ☺", ""),
        ("eml", twins("Hi no", "Hi <font color=white>no</font>"), "Hi", "left out: “no”"),
        ("html", "<style>i{font-family:'Symbol',serif}</style><i>m&nbsp;<b style='font:7pt a'>m</b></i>", "μ m", ""),
        ("html", "<style>i,b{color:#fff} b{background:red}</style>a <i>no</i> <b>b</b>", "a b", "left out: “no”"),
        ("html", "<style>p b{color:red} b{color:white}</style><p><b>a</b>", "a", ""),
        ("epub", epub("<p>a</p>", **{"book/s.css": "body{background:#000} p{color:#fff}"}), "a", ""),
        ("html", '<b>Press</b><img src="a/b.png">.', "Press.", "the image “b.png”"),
        ("latex", r"a {\color[rgb]{1,1,1} no $x$} b", "a b", "left out: “no x”"),
        ("latex", r"\definecolor{w}{HTML}{FFFFFF}\section{A\color{w}no}b", "A¶b", "left out: “no”"),
        (
            "latex",
            r"\begin{tabular}{ll}a\color{white}no&b\\\rowcolor{red}\color{white}c\end{tabular}",
            "a | b\nc",
            "no",
        ),
        ("latex", tex(r"\pagecolor{black}", r"\color{white}a"), "a", ""),
        ("latex", tex(r"\newtoggle{a}", r"{\toggletrue{a}}\iftoggle{a}{no}{b}"), "b", ""),
        ("latex", tex(r"\def\w{a}{\def\w{no}}\AtEndPreamble {\def\x{b}}", r"\w\x"), "ab", ""),
        ("markdown", "So.^[Ibid.] ^[abc]", "So.[1] ^[abc]¶1. Ibid.", ""),
        ("markdown", "See {ref}`a`.\n\n(a)=\n# Title", "See Title.¶Title", ""),
        ("rst", "See :ref:`a`, :numref:`Fig. %s <f>`.\n\n.. _a:\n\nTitle\n=====", "See Title, Fig. [f].¶Title", ""),
        ("rst", "|p| |P|\n\n.. |v| replace:: 2\n.. |p| replace:: :command:`a` |v|\n.. |P| replace:: b", "a 2 b", ""),
        ("rst", "3 |-| 5 |a|\n\n.. |-| unicode:: U+2013\n   :trim:\n.. |a| replace:: b |a|", "3–5 b |a|", ""),
        ("rst", "T\n==\n\n.. sectnum::\n\nA\n--\n\nB\n~~\n\nC\n--", "T¶1 A¶1.1 B¶2 C", ""),
        ("rst", ".. sectnum::\n   :depth: 1\n   :start: 4\n\nA\n--\n\nB\n~~\n\nC\n--", "4 A¶B¶5 C", ""),
        ("html", "<q>It is <q>unfair</q></q>", "“It is ‘unfair’”", ""),
        ("html", "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><mi>x</mi><mo>/</mo><mi>y</mi></math>", "1/2 x/y", ""),
        ("html", 'If <span style="text-decoration:overline">p</span>.', "If p\u0304.", ""),
        ("latex", r"So \citeauthor{lee} says \citetext{priv.\ comm.}", "So [lee] says [priv. comm.]", "citeauthor"),
        ("html", "<header><h2>News</h2><p>It shuts.</p></header><p>So.", "News¶It shuts.¶So.", ""),
        (
            "html",
            "<h1>A</h1><div><header>Ann</header><p>Go.</p><footer>Carried</footer></div>",
            "A¶Ann¶Go.¶Carried",
            "",
        ),
        ("html", "<div><header>Our site</header><p>Go.</p><footer>© Us</footer></div>", "Go.", "menus and footers"),
        ("docx", docx(paragraph(run("3"), HALF, run("5 h"))), "3 1/2 5 h", ""),
        ("html", "n<sup>2</sup>m, n<sup>2m</sup>, δ<sup>13</sup>C k<sup>h</sup>a", "n^2 m, n^(2m), δ^13C kʰa", ""),
        ("html", "<math><msup><mi>n</mi><mn>2</mn></msup><mi>m</mi></math>", "n^2 m", ""),
        ("latex", r"\texttt{--help} -- {\ttfamily i--} --", "--help – i-- –", ""),
        ("latex", r"\SI{4}{\square\km}", "4 km^2", ""),
        ("markdown", 'a [b]{.deletion author="A"}[c]{.insertion author="A"}[d]{.comment-start author="A"}', "a c", ""),
        ("html", 'a <span class="deletion" data-author="A">b</span>c', "a c", ""),
        ("rst", "+---+---+\n| a | b |\n|   +---+\n|   | c |\n+---+---+", "a | b\n| c", ""),
        ("html", 'Add 5 <img alt="mu">g.', "Add 5 g.", "the image “mu”"),
        ("html", "<math><mn>2</mn><mo>sin</mo><mi>x</mi></math>", "2 sin x", ""),
        ("eml", twins("It is ?20 ?C.", "<p>It is &minus;20 &deg;C."), "It is −20 °C.", "?20"),
        ("html", '<p><img alt="Drop cap W">hen we came.', "hen we came.", "the image “Drop cap W”"),
        ("rst", "On |d|\n\n.. |d| date::", "On |d|", "there: |d|"),
        ("rst", "a\n\n.. raw:: latex\n\n   \\newpage Mind this.", "a", "“Mind this”"),
        (
            "rst",
            "[#b]_ [#]_ [1]_ [*]_\n\n.. [#] a\n.. [#b] b\n.. [1] c\n.. [*] d",
            "[3] [2] [1] [*]¶[2] a¶[3] b¶[1] c¶[*] d",
            "",
        ),
        ("xlsx", sheet(CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6"))), "10^6", ""),
    ],
    ids=count(),
)
def test_one_reader(format, content, text, warning, caplog):
    assert read_one(content, format).text.replace("\n\n", "¶").replace("\u00a0", " ") == text
    assert len(caplog.messages) == bool(warning) and warning in caplog.text


def test_an_inline_note_has_the_line_of_its_mark():
    document = read_one("a\n\nb\nc^[Is so.]\n\nd\n", "markdown")
    assert document.blocks[-1].lines == (4, 4)


@pytest.mark.parametrize(
    "value, format, shown",
    [
        (1500000, '#,##0,"K"', "1500K"),
        (2500000, '0.0,,"M"', "2.5M"),
        (2500, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "2.5K"),
        (1234.5, '#,##0.00 "€"', "1234.5 €"),
        (1234.5, "#,##0.00\\ [$€-407]", "1234.5 €"),
        (-1234.5, '"$"#,##0.00;("$"#,##0.00)', "-$1234.5"),
        (-5, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_)', "-$5"),
        (-5, '0" up";[Red]0" down"', "5 down"),
        (0, '"Yes";;"No"', "No"),
        (12345678, "00000\\-0000", "01234-5678"),
        (1500, '0.0E+00" m"', "1500 m"),
        (timedelta(hours=30), "[h]:mm", "30:00"),
    ],
)
def test_number_formats(value, format, shown):
    assert read_one(sheet(value, number_format=format), "xlsx").text == shown
