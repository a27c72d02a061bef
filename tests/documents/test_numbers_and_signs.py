"""Numbers, signs and words that a file does not store as its page shows them."""

import io
import json
from datetime import timedelta
from itertools import count

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import PatternFill

from rsttools.formats.documents.office.number_formats import duration, number
from rsttools.formats.documents.pdf.hyphens import Spelling
from rsttools.formats.documents.pdf.layout import Font, Glyph
from rsttools.formats.documents.pdf.line_text import in_reading_order
from rsttools.formats.documents.pdf.right_to_left import with_first_brackets_turned
from rsttools.formats.documents.pdf.superiors import with_late_scripts_in_place, with_late_signs_in_place
from tests.documents import samples
from tests.documents.samples import srt
from tests.documents.test_guesses import numbered, tex
from tests.documents.test_pdf import between_paragraphs, leaves
from tests.documents.typesetting import pdf, rule, text
from tests.support import read_items, read_one


def styled(properties, words, after=" now."):
    style = f'<style:style style:family="text" style:name="S"><style:text-properties {properties}/></style:style>'
    return samples.odt(f'<text:p>Ask x<text:span text:style-name="S">{words}</text:span>{after}</text:p>', style)


def odt_list(format, items, start=1):
    levels = "".join(
        f'<text:list-level-style-number level="{n}" num-format="{format}" display-levels="{n}" start-value="{start}"/>'
        for n in (1, 2)
    )
    style = f'<text:list-style style:name="L">{levels}</text:list-style>'
    return samples.odt(f'<text:list text:style-name="L">{items}</text:list>', style)


def row(*cells):
    cells = (f"<table:table-cell {span}><text:p>{words}</text:p></table:table-cell>" for span, words in cells)
    return f"<table:table-row>{''.join(cells)}</table:table-row>"


def printed(*pieces):
    outputs = [{"name": "stdout", "text": piece} for piece in pieces]
    return json.dumps({"cells": [{"cell_type": "code", "source": "", "outputs": outputs}]})


def word_formula(kind, setting, parts):
    parts = "".join(f"<m:{name}><m:r><m:t>{words}</m:t></m:r></m:{name}>" for name, words in parts.items())
    construct = f"<m:{kind}><m:{kind}Pr><m:{setting}/></m:{kind}Pr>{parts}</m:{kind}>"
    return samples.docx(samples.paragraph(f"<m:oMath>{construct}<m:r><m:t>x</m:t></m:r></m:oMath>"))


def conditional(condition):
    variable = '<text:p>Ask.<text:variable-set text:name="n" text:display="none" office:value="1"/></text:p>'
    section = f'<text:section text:display="condition" text:condition="ooow:{condition}"><text:p>Key.</text:p>'
    return samples.odt(f"{variable}{section}</text:section>")


def raised(*parts):
    runs = (f'<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr>{part}</w:r>' for part in parts)
    return samples.docx(samples.paragraph("<w:r><w:t>10</w:t></w:r>", *runs))


def drop_down(chosen):
    settings = [("ListEntry", "mild"), ("ListEntry", "bad"), ("Selected", chosen)]
    field = "".join(f'<text:param name="Dropdown_{name}" value="{value}"/>' for name, value in settings)
    return samples.odt(f"<text:p>A <text:fieldmark>{field}</text:fieldmark> pain</text:p>")


STRUCK_BETWEEN = f"<w:r><w:t>the</w:t></w:r>{samples.run(' old', '<w:strike/>')}{samples.run('rule')}"
LINKED = "<link rel=stylesheet href=a.css>"
INLINE_LIST = r"\usepackage[inline]{enumitem}"
SHADOW = "<div><template shadowrootmode=open>Dear <slot name=n>NAME</slot>, <slot></slot>.</template>{}</div>"
ITEM = "<text:list-item><text:p>x</text:p></text:list-item>"
SPANNED = row(('number-rows-spanned="2"', "a"), ("", "b")) + row(("", "c"))
UNSTARTED = (
    '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>'
    '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
)
WORD_ITEM = samples.paragraph(samples.run("x"), properties='<w:numPr><w:numId w:val="1"/></w:numPr>')
WORD_NUMBER = WORD_ITEM.replace(samples.run("x"), "")
NUMBERED_ROW = f"<w:tbl><w:tr><w:tc>{WORD_NUMBER}</w:tc><w:tc>{WORD_ITEM}</w:tc></w:tr></w:tbl>"
TABLE = "<table><tr><th>Plan<th>Fax<tr><td>Pro<td>{}</table>"


@pytest.mark.parametrize(
    "format, content, shown, quoted",
    [
        ("odt", styled('text-position="super 58%"', "2"), "Ask x^2 now.", ""),
        ("odt", styled('text-position="4% 100%"', "2"), "Ask x2 now.", ""),
        ("odt", styled('text-position="30% 100%"', " or me"), "Ask x or me now.", ""),
        ("odt", styled('text-overline-style="solid"', "y"), "Ask xy\u0304 now.", ""),
        ("odt", styled('opacity="0%"', " Jo"), "Ask x now.", "Jo"),
        ("odt", samples.odt('<text:p>Do <text:hidden-text string-value="not"/> go.</text:p>'), "Do not go.", ""),
        ("odt", odt_list("a", ITEM * 3, start=26), "z x¶aa x¶ab x", ""),
        (
            "odt",
            odt_list("1", f"<text:list-item><text:list>{ITEM}</text:list></text:list-item>{ITEM}"),
            "1.1 x¶2 x",
            "",
        ),
        ("odt", samples.odt(f"<table:table>{SPANNED}</table:table>"), "a | b | c", ""),
        ("docx", samples.docx(WORD_ITEM * 2, numbering=UNSTARTED), "0. x¶1. x", ""),
        ("html", "<p>e<sup>2x</sup>", "e^(2x)", ""),
        ("html", "<math><mfrac><mn>1</mn><mrow><mi>a</mi><mi>b</mi></mrow></mfrac></math>", "1/(ab)", ""),
        ("html", "<p>Pay <sup>$</sup>19<sup>99</sup>, not $20<sup>3</sup>.", "Pay $19.99, not $20[3].", ""),
        ("html", TABLE.format('<i class="fa fa-check"></i>'), "Plan | Fax Pro | ✓", ""),
        ("html", TABLE.format('<svg><use href="#close"/></svg>'), "Plan | Fax Pro | ✗", ""),
        ("html", TABLE.format('<i class="icon-7"></i>'), "Plan | Fax Pro |", "icons with no name"),
        ("html", '<p>We <svg aria-label="love"></svg> bees.', "We bees.", "love"),
        ("markdown", '```{r, fig.cap="Bees"}\nplot()\n```', "plot()¶Bees", ""),
        ("markdown", '<FAQ question="Is it free?" />', "Is it free?", ""),
        ("markdown", 'It is <Badge text="beta" /> now.', "It is now.", "beta"),
        ("latex", tex("", r"\setkomavar{subject}{Our lease}Dear Jo"), "Our lease¶Dear Jo", ""),
        ("latex", tex(r"\documentclass{moderncv}\address{1 Elm St}{Leeds}", "CV"), "1 Elm St¶Leeds¶CV", ""),
        ("latex", tex("", r"Jo\corref{a}\cortext[a]{Write to her}"), "Jo¶Write to her", ""),
        ("latex", tex(r"\renewcommand\proofname{Why}", r"\begin{proof}So.\end{proof}"), "Why. So.", ""),
        ("latex", tex(r"\usepackage[french]{babel}", r"\begin{proof}Oui.\end{proof}"), "Proof. Oui.", "proof"),
        ("latex", tex(r"\usepackage[french,british]{babel}", r"\begin{proof}So.\end{proof}"), "Proof. So.", ""),
        ("latex", tex(r"\providecommand{\citep}[1]{\cite{#1}}", r"\citep[see][3]{lee}"), "[see lee, 3]", ""),
        ("latex", r"\def\n{Ann}\edef\first{\n}\def\n{Bob}\first{} met \n.", "Ann met Bob.", ""),
        ("latex", r"\newcommand\w[2][]{#2\ifx&#1&\else{} (#1)\fi}\w{cat}, \w[pl]{dogs}", "cat, dogs (pl)", ""),
        ("latex", r"$\langle$th$\rangle$", "⟨th⟩", ""),
        ("latex", r"\begin{tabular}{r<{\%}>{\$}r}1&2\end{tabular}", "1 | 2", r"{\%}"),
        ("markdown", "It is $ 2*3*4 $ here, or 5 $ a^2 and 6 $.", "It is 2*3*4 here, or 5 $ a^2 and 6 $.", ""),
        ("markdown", "---\nAnn: Hello.\nAnn: Fine.\n---\nSo.", "So.", "Ann: Hello."),
        ("html", "<p>Read<span style='clip-path:inset(50%)'> no</span> on.", "Read on.", ""),
        ("html", "<p>A morph<span popover>a unit</span> ends.", "A morph a unit ends.", "a unit"),
        ("html", SHADOW.format("<b slot=n>Ann</b>come<i slot=x>no</i>"), "Dear Ann, come.", "“no”"),
        ("html", "<p><q>“No”</q>, <q>yes</q>, <bdo dir=rtl>gro.x@oj</bdo>", "“No”, “yes”, jo@x.org", ""),
        ("html", "<p><sup>3</sup>He left. <sup>4</sup>He had <sup>3</sup>He gas", "[3]He left. [4]He had ^3He gas", ""),
        ("html", "<p>k<sup>w</sup>a, a<sup>m</sup>ba, x<sup>n</sup>dx", "kʷa, aᵐba, x^n dx", ""),
        ("html", "<epub:switch><epub:case>x=2</epub:case><epub:default>x is 2</epub:switch>", "x is 2", ""),
        ("docx", word_formula("f", 'type m:val="noBar"', {"num": "a", "den": "b"}), "(a; b)x", ""),
        ("docx", word_formula("borderBox", 'strikeH m:val="1"', {"e": "a"}), "x", "“a”"),
        ("ipynb", printed("The tok", "ens\n", "10%\r100%\n"), "The tokens 100%", ""),
        ("srt", srt("Take the plural.", "-s is added."), "Take the plural. -s is added.", ""),
        ("srt", srt(r"{\p1}m 0 0 l 9 9{\p0}", "{y:i}Hello."), "Hello.", ""),
        ("srt", srt("It was\n1984", "then.").replace("\n\n2\n", "\n"), "It was 1984 then.", ""),
        ("vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nOne.\nWEBVTT\nX-TIMESTAMP-MAP=LOCAL:0", "One.", ""),
        ("eml", "Subject: x\n\nSee it.\n\nbegin 644 a.gif\nM1TE&\n`\nend\n\nBye.", "See it.¶Bye.", "a.gif"),
        ("html", "<style>i+i::before{content:' / '}</style><p><i>12</i><i>34</i>", "12 34", ""),
        ("html", "<style>i::before{content:'['}</style><p>ma<i>n</i>", "man", ""),
        ("html", "<p>10<sup>−</sup><sup>3</sup>, Lee<sup>3</sup><sup>,</sup><sup>4</sup>", "10^−3, Lee[3,4]", ""),
        ("html", "<h2>Rules <a href=#r>§</a></h2><p>See <a href=#r>§</a> 3.", "Rules¶See § 3.", ""),
        ("html", "<p>Yes.<div style='mso-element:comment-list'><p>No.</div>", "Yes.", ""),
        ("csv", 'id,text\n1,"Say \\"hi\\",\nthen go"\n', 'Say "hi", then go', ""),
        ("srt", srt("I was just-\nyou know, <em>H<sub>2</sub>O</em>."), "I was just- you know, H2O.", ""),
        ("latex", r"\begin{minipage}{5cm}x\footnote{m}\end{minipage}y\footnote{n}", "x[a]¶y[1]¶a. m¶1. n", ""),
        ("latex", r"a\hbox to 2cm{}b$\quad$c", "a b c", ""),
        ("markdown", "On ~Monday~ Tuesday, ~5 or ~6.", "On ~Monday~ Tuesday, ~5 or ~6.", "~Monday~"),
        ("markdown", "> [!tip] Mind it\n> Trains stop.", "Tip¶Mind it¶Trains stop.", ""),
        ("odt", conditional("n == 1"), "Ask.", ""),
        ("odt", conditional("n != 1"), "Ask.¶Key.", ""),
        ("odt", conditional("n + m"), "Ask.¶Key.", "n + m"),
        ("odt", styled('color="#ffffff"', "Jo", after="y"), "Ask x y", "Jo"),
        ("docx", raised("<w:noBreakHyphen/>", "<w:t>8</w:t>"), "10^-8", ""),
        ("docx", raised('<w:sym w:font="Symbol" w:char="F02D"/>', "<w:t>8</w:t>"), "10^−8", ""),
        ("odt", drop_down(1), "A bad pain", ""),
        ("html", "<p>Ca<span style='position:relative;top:-.33em'>2+</span>", "Ca^(2+)", ""),
        ("html", "<p>Failure (HF)<sup>6</sup>, (SD)<sup>2</sup>", "Failure (HF)[6], (SD)^2", ""),
        ("html", "<style>p::before{content:attr(data-by)}</style><p data-by=Ann>No.", "No.", "“Ann”"),
        ("html", "<ol><li>Mix.<li style=display:flex>Care!<li>Bake.</ol>", "1. Mix.¶Care!¶2. Bake.", ""),
        ("html", "<p>We are <progress>unsupported</progress> on.", "We are on.", ""),
        ("markdown", "![[Pasted image 1.png]]\n\n![[a.png|Five vowels|300]]", "Five vowels", ""),
        ("csv", '"id","text"\n"1","Say \\"no\\", then go."\n', 'Say "no", then go.', ""),
        ("srt", srt("De in-\nen uitvoer."), "De in- en uitvoer.", ""),
        ("latex", tex(INLINE_LIST, numbered("").replace("ate}", "ate*}") + " too"), "1. x 2. y too", ""),
        ("latex", tex(INLINE_LIST, numbered("[itemjoin=or]").replace("ate}", "ate*}")), "1. x 2. y", "itemjoin"),
        ("latex", r"\numlist{1;2;3}, \qtylist{1;2}{\hertz}", "1, 2 and 3, 1 Hz and 2 Hz", ""),
        ("odt", styled('use-window-font-color="true" opacity="0%"', " not"), "Ask x not now.", ""),
        ("html", "<math><msubsup><mo>∫</mo><mi>C</mi><mrow></mrow></msubsup><mi>f</mi></math>", "∫_C f", ""),
        ("markdown", "10{sup}`6` of x{sub}`i` {cite:p}`lee,kim`", "10^6 of x_i [lee; kim]", ""),
        ("docx", samples.docx(NUMBERED_ROW, numbering=UNSTARTED), "0. | 1. x", ""),
        ("latex", r"Hot.\footnote<.->{Mind it.} Go.", "Hot.[1] Go.¶1. Mind it.", ""),
        ("html", f"{LINKED}<dl><dt>copy<span class=classifier>bool</span></dl>", "copy bool", ""),
        ("html", f"{LINKED}<p class=d-none>No.<p class='d-none d-md-block'>Yes.", "Yes.", "“No.”"),
        (
            "html",
            "<ul class=dropdown-menu><li><button>Dark</button></ul><div class=jp-InputPrompt>In</div>Tea",
            "Tea",
            "",
        ),
        ("csv", 'id,text\n1,The \\"best\\" tea.\n', r"The \"best\" tea.", "backslashes"),
        ("html", "<p>the<s> old </s>rule<span class=pagenum> [6] </span>is<s>h</s>", "the rule is", ""),
        ("odt", styled('text-line-through-style="solid"', " old ", after="y"), "Ask x y", ""),
        ("docx", samples.docx(samples.paragraph(STRUCK_BETWEEN)), "the rule", ""),
        ("latex", r"\def\sh{\v{s}}\def\me{Jo}ka\sh ka, \me is", "kaška, Jo is", ""),
        ("latex", r"b\rotatebox[origin=c]{180}{e}t", "bet", "rotatebox"),
        ("markdown", "(@good) Cats sleep.", "(@good) Cats sleep.", "(@good)"),
        ("html", "<p>Jo<font face='WP TypographicSymbols'>=</font>s", "Jo=s", "WP Typographic"),
    ],
    ids=count(),
)
def test_the_text_is_what_the_page_shows(format, content, shown, quoted, caplog):
    assert " ".join(read_one(content, format).text.replace("\n\n", "¶").split()) == shown
    assert quoted in caplog.text and bool(quoted) == bool(caplog.messages)


def test_an_accountants_dash_is_zero():
    assert number(0, '_("$"* #,##0_);_("$"* (#,##0);_("$"* "-"??_);_(@_)') == "$0"


def test_a_cell_that_is_blacked_out_is_quoted(caplog):
    book = openpyxl.load_workbook(io.BytesIO(samples.xlsx([["text", "name"], ["It leaks.", "Jo"]])))
    book.active["B2"].fill = PatternFill("solid", fgColor="FF000000")
    book.save(content := io.BytesIO())
    assert read_one(content.getvalue(), "xlsx").text == "It leaks." and "“Jo”" in caplog.text


def test_libreoffice_draws_its_own_hyphens_apart():
    lines = [text(72, 600, "Take the medi"), text(128.7, 600, "-"), text(72, 588, "cine a twice-")]
    lines += [text(72, 576, "daily, as an"), text(122, 576, "ex", font="italic"), text(130.9, 576, "-")]
    content = pdf([*lines, text(72, 564, "nurse says.")], producer="LibreOffice 7.4")
    assert read_one(content).text == "Take the medicine a twice-daily, as an ex-nurse says."


def test_a_sign_from_another_font_fills_the_gap_that_was_left_for_it():
    roman, other = Font("roman", False, False, False), Font("other", False, False, False)
    places = [
        ("f", 0, 7, roman),
        ("ix", 0, 12, roman),
        ("1", 15, 20, roman),
        ("4", 29, 34, roman),
        ("≥", 20, 29, other),
    ]
    glyphs = [Glyph(words, left, right, 0, 10, font, None, False) for words, left, right, font in places]
    assert [glyph.text for glyph in with_late_signs_in_place(glyphs)] == ["f", "ix", "1", "≥", "4"]


@pytest.mark.parametrize("after_space", [False, True])
def test_a_mark_that_is_printed_twice_is_read_once(after_space):
    font = Font("roman", False, False, False)
    places = [("Ulrich", 0, 26, 0, 10), ("1", 26, 29.5, -4, 7), ("They", 0, 20, 30, 10), ("1", 26, 29.5, -4, 7)]
    glyphs = [Glyph(*place, font, None, False) for place in places]
    glyphs[-1] = glyphs[-1]._replace(after_space=after_space)
    assert [glyph.text for glyph in with_late_scripts_in_place(glyphs)] == ["Ulrich", "1", "They"]


def test_a_short_line_above_rows_with_leaders_is_not_one_of_them():
    rows = [text(72, 588 - 12 * n, f"{dish} {'. ' * 40}{n + 4}") for n, dish in enumerate(["Soup", "Bread", "Tea"])]
    assert leaves(read_one(pdf([text(72, 600, "Starters"), *rows])))[0] == ("paragraph", "Starters")


def test_words_on_a_highlight_that_fits_them_tightly_are_left_out(caplog):
    drawn = "97.5 597.5 24 11.5 re f", text(72, 600, "Ask"), text(97.5, 600, "Maria"), text(125, 600, "now.")
    assert between_paragraphs(*drawn) == [("paragraph", "Ask now.")] and "“Maria”" in caplog.text


@pytest.mark.parametrize("font, rest", [("italic", "in all persons."), ("roman", "throughout the verb.")])
def test_an_affix_at_the_end_of_a_line_is_no_cut_word(font, rest):
    drawn = text(72, 600, "The causative takes"), text(153, 600, "ma-", font=font), text(72, 588, rest)
    assert between_paragraphs(*drawn) == [("paragraph", f"The causative takes ma- {rest}")]


@pytest.mark.parametrize(
    "format, shown", [("[h]:mm:ss.000", "0:01:23.450"), ("[ss].0", "83.4"), ("[mm]:ss.00", "1:23.45")]
)
def test_a_duration_keeps_its_fraction_of_a_second(format, shown):
    assert duration(timedelta(seconds=83.45 if "00" in format else 83.4), format) == shown


def test_an_arrow_stands_for_the_sign():
    assert number(-0.25, "▲0%;▼0%") == "▼25%"


def test_chrome_cuts_no_words_with_a_plain_hyphen():
    lines = ["We asked young non-", "native and old English-", "speaking learners for self-", "reports."]
    assert "English-speaking" in "".join(Spelling(lines, ["Skia/PDF"]).joined(lines))


def test_brackets_that_the_line_above_has_turned():
    glyphs = [Glyph(sign, 0, 1, 0, 10, None, None, False) for sign in (")", "1948", "(")]
    assert [glyph.text for glyph in with_first_brackets_turned(glyphs)] == ["(", "1948", ")"]


def test_a_long_number_gains_no_digits():
    assert number(1.23456789012346e18, "0") == "1234567890123460000"


def test_rs_row_names_have_no_header():
    first, second = read_items('"text","label"\n"1","It leaks.","a"\n"2","It is quiet.","b"\n', "csv")
    assert (first.text, second.text, second.meta["label"]) == ("It leaks.", "It is quiet.", "b")


def test_a_stray_comma_is_not_taken_for_rs_row_names():
    (item,) = read_items('"id","text"\n"1",Well, it works.\n', "csv")
    assert "the header has 2 cells and the row has 3" in str(item)


def test_an_underlined_sign_in_a_cell():
    cell = CellRichText("age ", TextBlock(InlineFont(u="single"), ">"), "65")
    assert read_one(samples.xlsx([["text"], [cell]]), "xlsx").text == "age ≥65"


def test_a_transcripts_line_numbers_go():
    turns = [f"{'QA'[n % 2]}. This is what was said in turn {'abcdefghijkl'[n] * 3}." for n in range(12)]
    drawn = [
        text(x, 730 - 24 * n, words, 12, "typed")
        for n, turn in enumerate(turns)
        for x, words in [(50, f"{n + 1:2}"), (120, turn)]
    ]
    assert read_one(pdf(drawn)).text.split() == " ".join(turns).split()


def test_a_narrow_space_is_known_by_the_others_of_its_line():
    font = Font("roman", False, False, False)
    places = [("on", 0, True), ("day", 11.3, True), ("1", 22.6, False), ("5", 32.6, False)]
    glyphs = [Glyph(words, left, left + 10, 0, 10, font, None, space) for words, left, space in places]
    assert [glyph.after_space for glyph in in_reading_order(glyphs, 0)] == [True, True, True, False]


def test_a_table_with_a_rule_around_each_cell_is_read_cell_by_cell():
    cells = ["Name", "What to do", "Order", "Move the clauses so that\nThe scope comes first.\nSee clause 6."]
    places = [(75, 628), (175, 628), (75, 608), (175, 608)]
    drawn = [
        text(x, y - 24 * n, line)
        for (x, y), cell in zip(places, cells, strict=True)
        for n, line in enumerate(cell.split("\n"))
    ]
    drawn += [f"{x} 550 0.5 90 re f" for x in (72, 172, 400)] + [rule(72, y, 328) for y in (550, 620, 640)]
    assert between_paragraphs(*drawn) == [("table", "Name | What to do\nOrder | " + cells[3].replace("\n", " "))]


def test_words_second_bullet_is_no_word():
    items = [
        text(x, 600 - 12 * n, *words) for n in (0, 1) for x, words in [(90, ("o", 10, "typed")), (108, ("Pears",))]
    ]
    assert between_paragraphs(*items) == [("paragraph", "• Pears")] * 2


def test_a_column_of_answers_is_read_with_its_labels():
    labels = [text(72, 600 - 30 * n, label) for n, label in enumerate(["Group", "Contact", "Treasurer"])]
    boxes = [f"200 {594 - 30 * n} 250 20 re S" for n in range(3)]
    found = between_paragraphs(*labels, *boxes, text(203, 600, "Mill Choir"), text(203, 540, "Ada Okafor"))
    assert [words for _, words in found] == ["Group Mill Choir", "Contact", "Treasurer Ada Okafor"]


def test_dots_between_labels_are_blanks():
    drawn = text(72, 600, f"Signed{'.' * 60}Date{'.' * 60}")
    assert between_paragraphs(drawn) == [("paragraph", "Signed ___ Date ___")]
