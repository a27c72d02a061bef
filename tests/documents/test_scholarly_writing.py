"""What theses and papers have: wide spacing, long quotations, sidenotes, citations, theorems and isotopes."""

import textwrap

import pytest

import rsttools
from rsttools.formats.documents.pdf.hyphens import Spelling
from tests.documents.test_pdf import BOARD, REPAIRS, between_paragraphs, leaves
from tests.documents.typesetting import paragraph, pdf, rule, text
from tests.support import read_one


@pytest.fixture
def read(tmp_path):
    def read(extension, content):
        (path := tmp_path / f"a.{extension}").write_text(content)
        (document,) = rsttools.read(path)
        return document.text.replace("\n\n", " ¶ ")

    return read


@pytest.mark.parametrize(
    "leading, gap, top, number",
    [(23, 30, 250, "{}"), (29, 30, 260, "{}"), (29, 30, 260, "- {} -"), (14, 28, 440, "{}")],
)
def test_a_page_number_close_under_wide_spacing_or_on_a_large_sheet(leading, gap, top, number):
    lines = textwrap.wrap(f"{BOARD} {REPAIRS}", 60)
    pages = [
        [
            *(text(72, top - leading * at, line, 12) for at, line in enumerate(own)),
            text(220, top - leading * 4 - gap, number.format(page), 12),
        ]
        for page, own in enumerate([lines[:5], lines[5:]], 1)
    ]
    assert read_one(pdf(*pages)).text == f"{BOARD} {REPAIRS}"


@pytest.mark.parametrize("lines_at_foot", [1, 2])
@pytest.mark.parametrize("gap", [18, 26])
@pytest.mark.parametrize("footnote", [[], [rule(72, 90, 100), text(72, 78, "1 The minutes are lost.", 8)]])
def test_a_small_quotation_that_starts_at_the_foot_of_a_page(lines_at_foot, gap, footnote):
    lines = textwrap.wrap(REPAIRS, 68)
    quoted = [text(92, 152 - gap - 11 * at, line, 9) for at, line in enumerate(lines[:lines_at_foot])]
    rest = paragraph(92, 720, " ".join(lines[lines_at_foot:]), 68, 9)
    first = [*paragraph(72, 270, BOARD), *paragraph(72, 200, BOARD), *quoted, *footnote]
    found = leaves(read_one(pdf(first, [*rest, *paragraph(72, 660, BOARD)])))
    assert ("paragraph", REPAIRS) in found
    assert [words for kind, words in found if kind == "note"] == ["1 The minutes are lost."][: len(footnote)]


def test_a_small_line_at_the_margin_is_still_a_note():
    credit = "Printed for the harbour board by the county press, and sold at its office"
    assert leaves(read_one(pdf([*paragraph(72, 200, BOARD), text(72, 134, credit, 9)])))[-1] == ("note", credit)


MARK = '<sup class="ltx_note_mark">7</sup>'
SWITCH = '<label for="s" class="margin-toggle {}">{}</label><input type="checkbox" id="s" class="margin-toggle">'


@pytest.mark.parametrize(
    "note, expected",
    [
        (
            f'<span class="ltx_note">{MARK}<span>{MARK}<span class="ltx_tag_note">7</span>From Oslo.</span></span>',
            "We used mice[7] as they sleep. ¶ 7. From Oslo.",
        ),
        (
            SWITCH.format("sidenote-number", "") + '<span class="sidenote">From Oslo.</span>',
            "We used mice[1] as they sleep. ¶ 1. From Oslo.",
        ),
        (
            SWITCH.format("", "⊕") + '<span class="marginnote">From Oslo.</span>',
            "We used mice as they sleep. ¶ From Oslo.",
        ),
        ("<em><d-footnote>From Oslo.</d-footnote></em>", "We used mice[1] as they sleep. ¶ 1. From Oslo."),
        ('<span class="footnote">[12]</span>', "We used mice[12] as they sleep."),
        ('<span hidden><span class="sidenote">From Oslo.</span></span>', "We used mice as they sleep."),
        ('<span class="sidenote" style="display:none">From Oslo.</span>', "We used mice as they sleep."),
        ('<del><span class="sidenote">From Oslo.</span></del>', "We used mice as they sleep."),
        ('<span class="sr-only"><span class="sidenote">From Oslo.</span></span>', "We used mice as they sleep."),
    ],
)
def test_a_note_that_is_typed_in_its_sentence(read, note, expected):
    assert read("html", f"<p>We used mice{note} as they sleep.</p><p>It worked.</p>") == f"{expected} ¶ It worked."


@pytest.mark.parametrize(
    "typed, expected",
    [
        ("by <sup>14</sup>C and <sup>1</sup>H NMR.<sup>14</sup>", "by ^14C and ^1H NMR.[14]"),
        ("<sup>87</sup>Sr/<sup>86</sup><i>Sr</i> in NaH<sup>14</sup>CO", "^87Sr/^86Sr in NaH^14CO"),
        ("wept. <sup>14</sup>He left. <sup>15</sup>I stayed.", "wept. [14]He left. [15]I stayed."),
        ("<sup>1</sup>H. Lee, <sup>2</sup>MIT", "[1]H. Lee, [2]MIT"),
        ("as shown.<sup>14</sup> C is next", "as shown.[14] C is next"),
        ("5 <u>+</u> 2, <u>&gt; </u>18, <u>&lt;</u> 3, <u>a + b</u>", "5 ± 2, ≥ 18, ≤ 3, a + b"),
    ],
)
def test_isotopes_and_underlined_signs(read, typed, expected):
    assert read("html", f"<p>{typed}</p>") == expected


@pytest.mark.parametrize(
    "typed, expected",
    [
        (r"\cite<e.g.,>{lee} \citeA<see>[p. 3]{kim} \shortciteNP{wu}", "[e.g., lee] [see kim, p. 3] [wu]"),
        (r"\cites{lee}{kim} {\em and} \Textcites[3]{a}[cf.][]{b}.", "[lee; kim] and [a, 3; cf. b]."),
        (r"\parencites(see)(and more){a}{b}", "[see a; b, and more]"),
        (r"\leavevmode\vadjust pre{\hypertarget{ref-kim}{}}Kim, Bo.", "Kim, Bo."),
        (r"\affil*[1]{Oslo}", "Oslo"),
        (r"5 \underline{+} 2 by \textsuperscript{14}C", "5 ± 2 by ^14C"),
    ],
)
def test_latex_of_journals(read, typed, expected):
    assert read("tex", typed) == expected


THEOREMS = r"\newtheorem{thm}{Theorem}[section]\newtheorem{lem}[thm]{Lemma}\newtheorem*{rem}{Remark}"


@pytest.mark.parametrize(
    "kind, preamble, body, expected",
    [
        (
            "article",
            r"\newtheorem{hyp}{Hypothesis}",
            r"\begin{hyp}A\end{hyp}\begin{hyp}[Naps]\label{h}B\end{hyp} See \ref{h}.",
            "Hypothesis 1. A ¶ Hypothesis 2 (Naps). B ¶ See 2.",
        ),
        (
            "amsart",
            THEOREMS + r"\numberwithin{equation}{section}",
            r"\section{A}\begin{thm}B\end{thm}\begin{rem}C\end{rem}\begin{lem}D\end{lem}\section{E}\begin{lem}F\end{lem}",
            "1 A ¶ Theorem 1.1. B ¶ Remark. C ¶ Lemma 1.2. D ¶ 2 E ¶ Lemma 2.1. F",
        ),
        ("article", THEOREMS, r"\input{a}\section{A}\begin{thm}B\end{thm}", "A ¶ Theorem. B"),
        ("article", THEOREMS + r"\renewcommand{\thethm}{\Alph{thm}}", r"\begin{lem}B\end{lem}", "Lemma. B"),
        ("article", "", r"\section*{A}\section[b]{B}\subsection{C}\appendix\section{D}", "A ¶ 1 B ¶ 1.1 C ¶ A D"),
        ("article", r"\setcounter{secnumdepth}{1}", r"\section{A}\subsection{B}", "1 A ¶ B"),
        ("article", r"\setcounter{secnumdepth}{-\maxdimen}", r"\section{A}", "A"),
        ("book", "", r"\frontmatter\chapter{A}\mainmatter\chapter{B}\subsubsection{C}", "A ¶ 1 B ¶ C"),
        ("report", "", r"\section{A}", "A"),
        ("apa7", "", r"\section{A}", "A"),
        ("aa", "", "\\abstract{Aims.}{}\n% Then\n {Methods.}{Results.} We", "Aims. ¶ Methods. ¶ Results. ¶ We"),
    ],
)
def test_latex_by_its_class(read, kind, preamble, body, expected):
    assert read("tex", rf"\documentclass{{{kind}}}{preamble}\begin{{document}}{body}\end{{document}}") == expected


@pytest.mark.parametrize("formula", ["a = b\n   :label: e", "a =\n   b\n   :nowrap:", "\n   :label: e\n\n   a = b"])
def test_a_formula_with_options(formula):
    document = read_one(f"We have\n\n.. math:: {formula}\n", format="rst")
    assert leaves(document) == [("paragraph", "We have"), ("formula", "a = b")]


@pytest.mark.parametrize("citation", ["[see @kim, p. 4]", "[@kim; @wu]", "[-@kim]", "[e.g., @kim]", "[@wu2001]"])
def test_a_citation_in_markdown_gets_a_warning(read, caplog, citation):
    read("md", f"Sleep helps {citation}.")
    assert citation in caplog.text


@pytest.mark.parametrize("said", ["I did not like it.", "My parents spoke Polish and I answered them in English."])
def test_an_informants_words_are_no_heading(said):
    drawn = paragraph(100, 620, f"{said} (Student 9)", width=50, font="italic")
    assert between_paragraphs(*drawn) == [("paragraph", f"{said} (Student 9)")]


def test_a_gloss_is_read_line_by_line():
    columns = [(100, "Jean", "John"), (128, "ne", "NEG"), (150, "mange", "eats"), (184, "pas.", "not")]
    drawn = [text(x, y, words, font="typed") for x, *pair in columns for y, words in zip((620, 608), pair, strict=True)]
    assert " ".join(words for _, words in between_paragraphs(*drawn)).split() == [
        *("Jean", "ne", "mange", "pas."),
        *("John", "NEG", "eats", "not"),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["a pre-", "vs. post-test"],
        ["intra-", "rather than inter-speaker"],
        ["since un- attaches to verbs, un-", "attaches here"],
    ],
)
def test_a_prefix_that_stands_alone_keeps_its_space(lines):
    assert "".join(Spelling(lines).joined(lines)) == " ".join(lines)


def test_the_signs_of_texs_phonetic_font():
    content = pdf([text(72, 720, "The word is"), text(122, 720, '@"baUt', font="typed")])
    assert read_one(content.replace(b"/BaseFont/Courier", b"/BaseFont/TeX-tipa10")).text.endswith("əˈbaʊt")


def test_a_label_and_stacked_scripts():
    html = "<p>[<sub>NP</sub>John] and η<sub>p</sub><sup>2</sup>"
    assert read_one(html, "html").text == "[_NP John] and η_p^2"
