"""What a layout puts between words, such as a line's end or a number in the margin, neither parts nor joins them."""

import textwrap

import pytest

from rsttools.formats.documents.pdf.hyphens import Spelling
from tests.documents.samples import cues, odt
from tests.documents.test_pdf import BOARD, between_paragraphs, leaves
from tests.documents.typesetting import paragraph, pdf, text
from tests.support import read_one

OPENING = [
    (15, "The board met on the pier in the morning, and the members walked to the"),
    (0, "end of it and back again before they had agreed on anything that the clerk"),
    (0, "could write down."),
]
FULL = "The clerk has the paper downstairs, and he is probably reading it all now"


@pytest.mark.parametrize(
    "lines, count",
    [
        ([(15, f"{FULL}."), (15, "Then we had better go.")], 3),
        ([(15, f"{FULL}?"), (15, "and so?")], 3),
        ([(15, f"{FULL}."), (15, f"{FULL}."), *OPENING], 4),
        ([(15, f"{FULL}."), (0, "Then we had better go.")], 2),
        ([(15, f"{FULL}."), (15, FULL), (15, "to the others.")], 2),
    ],
)
def test_a_full_line_is_a_paragraph_if_the_next_is_a_first_line_too(lines, count):
    page = [text(72 + x, 700 - 12 * n, words) for n, (x, words) in enumerate(OPENING + lines)]
    assert len(read_one(pdf(page)).text.split("\n\n")) == count


@pytest.mark.parametrize("style", ["position:absolute;left:92%", "float:right;margin-left:1em"])
@pytest.mark.parametrize(
    "content, expected",
    [
        ('strik<span class="m pagenum"><a id="p5">[Pg 5]</a></span>ing', "striking"),
        ('strik<span class="m" role="doc-pagebreak">v</span>ing', "striking"),
        ('strik<a class="m" id="p5"></a>ing', "striking"),
        ('The fruit<span class="m linenum">5</span><br>Of it', "The fruit Of it"),
        ('See line <span class="linenum">5</span>.', "See line 5."),
        ('He<span class="m pagenum">at last</span>fell', "He at last fell"),
    ],
)
def test_a_number_in_the_margin_leaves_no_trace(style, content, expected):
    assert read_one(f"<style>.m{{{style}}}</style><p>{content}</p>", "html").text == expected


@pytest.mark.parametrize(
    "content, expected",
    [
        (r"\chapter[Toc][Head]{Road} We left.", "Road¶We left."),
        (r"\documentclass{article}\begin{document}\section[T][H]{Road}[sic]\end{document}", "1 Road¶[sic]"),
        (r"At dawn.\sidepar{It was late.} We left.", "At dawn. We left.¶It was late."),
        ("\\begin{verse}Full\\\\!\nUpon\\\\>it\\end{verse} a\\\\> b", "Full¶Upon it¶a > b"),
        (
            r"\def\n#1#2{{\def\thefootnote{\protect\label{x} \protect\hyperlink{y}{#1}}\footnotetext{#2}}}"
            r"So\hyperref[x]{\textsuperscript{7}}\n{7}{Own.} on\footnote{Plain.}",
            "So[7] on[1]¶7. Own.¶1. Plain.",
        ),
        (r"\renewcommand{\thefootnote}{\fnsymbol{footnote}}So\footnote{A.}", "So[*]¶* A."),
        (r"\renewcommand{\thefootnote}{\alph{footnote}}So\footnote{A.}", "So[a]¶a. A."),
        (r"So{\let\thefootnote\relax\footnotetext{Funded.}}", "So¶Funded."),
    ],
)
def test_latex_headings_stanzas_and_notes(content, expected, caplog):
    assert (read_one(content, "latex").text.replace("\n\n", "¶"), caplog.messages) == (expected, [])


def test_an_unknown_command_that_is_attached_like_a_note_is_named(caplog):
    read_one(r"At dawn.\aside{It was late.} We \stress{all left}.", "latex")
    assert "\\aside" in caplog.text and "\\stress" not in caplog.text


@pytest.mark.parametrize(
    "captions, expected",
    [
        (["It is anti-", "democratic. I was go-", "No."], "It is anti-democratic. I was go- No."),
        (["It is n\n- 1 now.", "Run gcc\n-Wall now.", "Or\n--help."], "It is n - 1 now. Run gcc -Wall now. Or --help."),
        ([r"{\an8}{\c&H00FF00&}Type {\bf this} {\pos(1,2)\i1}or {\pi i}{\r}."], r"Type {\bf this} or {\pi i}."),
        (["I just-\nI can't. But you-", "you left in mid-\nMay."], "I just- I can't. But you- you left in mid-May."),
        (["-How many?\n-20.", "It was\n-20 there."], "How many?¶20. It was -20 there."),
        (["He was-", "no, she was."], "He was- no, she was."),
        (["Sam: No.", "ann ng (she/her): Why?", "Sam: So."], "Sam: No.¶ann ng (she/her): Why?¶Sam: So."),
        (["It was th-\nthe end."], "It was th- the end."),
        (["A well-\nknown Anglo-\nSaxon, pre-\nand post-war."], "A well-known Anglo-Saxon, pre- and post-war."),
        (["I was-", "Go--\nnow-\n- No."], "I was- Go-- now-¶No."),
        ([">> Thanks >> Welcome.", "Sit. >> No, x >> 2."], "Thanks¶Welcome. Sit.¶No, x >> 2."),
        (["- Coming? - No - never."], "Coming?¶No - never."),
        (["It was cold\n- very cold - all night."], "It was cold - very cold - all night."),
        (["So", "- are you\n- no"], "So¶are you¶no"),
        (["are you\n- no"], "are you¶no"),
    ],
)
def test_hyphens_dashes_and_turns_in_subtitles(captions, expected):
    assert read_one(cues(captions, numbered=True), "srt").text.replace("\n\n", "¶") == expected


@pytest.mark.parametrize("stray, is_quoted", [("Ann Lee", False), ("Bo Chen", True)])
def test_text_outside_any_paragraph_is_not_shown(stray, is_quoted, caplog):
    assert read_one(odt(f"<text:p>Ann Lee</text:p>{stray}"), "odt").text == "Ann Lee"
    assert (stray in caplog.text) == is_quoted


@pytest.mark.parametrize("style", ["TableCaption", "P1", "rststyle-table-title"])
def test_a_style_that_is_not_defined_is_known_by_its_name(style):
    styles = '<style:style style:family="paragraph" style:name="P1" style:parent-style-name="TableCaption"/>'
    document = read_one(odt(f'<text:p text:style-name="{style}">Counts</text:p>', styles), "odt")
    assert [block.kind for block in document.asides] == ["caption"]


@pytest.mark.parametrize(
    "lines, wanted",
    [
        (["a twelve-year-", "old boy"], "a twelve-year-old boy"),
        (["the fifty-", "ninth time"], "the fifty-ninth time"),
        (["quite sure--", "and then"], "quite sure--and then"),
        (["it sank—or so", "—we heard"], "it sank—or so—we heard"),
        (["sí —dijo—, ya voy", "—y se fue"], "sí —dijo—, ya voy —y se fue"),
    ],
)
def test_hyphens_and_dashes_at_a_lines_end(lines, wanted):
    assert "".join(Spelling(lines).joined(lines)) == wanted


def test_a_pull_quote_that_touches_the_text_stays_out_of_it():
    lines = textwrap.wrap(BOARD, 24)
    beside = [text(72, 630 - 12 * n, line.ljust(24, "x"), font="typed") for n, line in enumerate(lines)]
    quote = paragraph(219, 624, "Nobody knows why the old pier has begun to sink", width=16, size=14, font="italic")
    found = " ".join(words for _, words in between_paragraphs(*quote, *beside)).replace("\n", " ")
    assert " ".join(line.ljust(24, "x") for line in lines) in found
    assert "Nobody knows why the old pier has begun to sink" in found


def test_a_printed_comment_is_left_out_and_quoted(caplog):
    balloon = paragraph(470, 710, "Commented [JL1]: Who says so?", width=20, size=7)
    assert read_one(pdf([*paragraph(72, 720, BOARD), *balloon])).text == BOARD
    assert "Who says so?" in caplog.text


def test_a_section_about_sources_is_prose_under_its_heading():
    about = "My main source is Adams (2019), who blames the dredging. "
    about += "However, Brown (2001) found no effect, and Ng (2015) doubts both of them."
    above = textwrap.wrap(BOARD, 70)[:-1]
    below = paragraph(72, 708 - 12 * len(above), about)
    drawn = [*paragraph(72, 720, " ".join(above)), text(72, 720 - 12 * len(above), "Sources", font="bold"), *below]
    assert leaves(read_one(pdf(drawn)))[1:] == [("heading", "Sources"), ("paragraph", about)]


def test_a_pull_quote_in_the_middle_of_a_sentence_follows_its_paragraph():
    lines = textwrap.wrap(BOARD, 70)
    quote = text(72, 684, "Nobody knows why the pier sank", size=14, font="italic")
    drawn = [*paragraph(72, 720, " ".join(lines[:2])), quote, *paragraph(72, 666, " ".join(lines[2:]))]
    assert leaves(read_one(pdf(drawn))) == [("paragraph", BOARD), ("note", "Nobody knows why the pier sank")]


@pytest.mark.parametrize(
    "typed, shown",
    [
        (r"It was full,\sidenote[][-2cm]{Or not.} so we left.", "It was full,[1] so we left.\n\n1. Or not."),
        (r"So \censor{Jo Roe} said \textelp{} it is self\hyp{}made.", "So ___ said […] it is self-made."),
    ],
)
def test_an_essays_notes_and_omissions_in_latex(typed, shown):
    assert read_one(typed, "latex").text == shown
