"""Text that stands beside, around or inside something else, and markup whose reach is limited."""

import io
import re
import zipfile

import pytest
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

import rsttools
from tests.documents.samples import docx, mail, parquet, srt, xlsx, zipped
from tests.documents.test_pdf import BOARD, REPAIRS, between_paragraphs, leaves
from tests.documents.test_theses_and_archives import grid
from tests.documents.typesetting import paragraph, pdf, rule, text
from tests.support import read_items, read_one, run


def typed(x, y, *lines):
    """Lines of one length end flush."""
    return [text(x, y - 12 * n, line, font="typed") for n, line in enumerate(lines)]


def test_a_line_that_juts_into_the_next_column_stays_in_its_own():
    left = ["The board met in the hall and", "spoke of the walls at length,"]
    left += ["as told in the minutes-of-the-board", "which the clerk keeps for all"]
    left += ["who wish to read them at ease", "in the library."]
    right = ["Repairs will start in the new", "year if the weather allows it"]
    right += ["and if the money can be found", "among the owners of the boats"]
    right += ["that lie in the inner harbour", "all winter."]
    document = read_one(pdf([*typed(72, 700, *left), *typed(262, 700, *right)]))
    assert document.text.split() == " ".join(left + right).split()


def test_a_paragraph_goes_on_beside_a_picture():
    full = "and so they all went down to the quay to see what the sea had"
    lines = ["The storm broke the wall at", "Northfield and flooded all of", "Harbour Street in the night,", full]
    drawn = [*typed(72, 700, *lines, full, full, full, "left behind."), "270 672 170 40 re f"]
    assert [kind for kind, _ in leaves(read_one(pdf(drawn)))] == ["paragraph"]


def test_a_framed_sidebar_is_read_whole():
    drawn = [*paragraph(72, 700, BOARD, 50), text(72, 615, "Repairs", 14, "bold"), *paragraph(72, 585, REPAIRS, 110)]
    drawn += ["340 605 170 110 re S", *paragraph(350, 700, REPAIRS, 35), text(350, 615, "All are welcome.")]
    found = [words for _, words in leaves(read_one(pdf(drawn)))]
    assert found == [BOARD, REPAIRS, "All are welcome.", "Repairs", REPAIRS]


def test_a_box_cuts_no_sentence_that_runs_around_it():
    full = "and so they all went down to the quay to see what the sea had"
    lines = [
        full,
        "left when the storm broke the",
        "wall and flooded the whole of",
        "the street in the night there",
        full,
        "left.",
    ]
    box = ["The board met in the hall", "and spoke of the walls at", "length."]
    assert [words for _, words in leaves(read_one(pdf([*typed(72, 700, *lines), *typed(280, 688, *box)])))] == [
        " ".join(lines),
        " ".join(box),
    ]


def test_a_tight_table_of_prose_is_read_by_rows():
    cells = [f"{name} {BOARD}" for name in "ABCD"]
    drawn = [
        part for n, cell in enumerate(cells) for part in paragraph(75 + 150 * (n % 2), 700 - 120 * (n // 2), cell, 30)
    ]
    assert len(drawn) == 40
    drawn += [rule(72, 709.5 - 120 * n, 300) for n in range(3)] + [f"{x} 469.5 0.5 240 re f" for x in (72, 222, 372)]
    assert read_one(pdf(drawn)).text.split() == " ".join(cells).split()


def test_numbered_equations_make_no_table_of_the_words_between_them():
    drawn = [text(x, 630 - 40 * n, part) for n in range(3) for x, part in ((180, "a = b"), (340, f"({n + 1})"))]
    found = between_paragraphs(*drawn, text(72, 610, "where a is the cost, and"), text(72, 570, "and therefore"))
    assert {kind for kind, _ in found} == {"formula", "paragraph"}


def test_authors_side_by_side_come_before_both_columns():
    drawn = [text(200, 730, "Ann Smith", 12), text(340, 730, "Bob Jones", 12)]
    drawn += [*paragraph(72, 705, BOARD, 55), *paragraph(320, 705, REPAIRS, 55)]
    assert read_one(pdf(drawn)).text.split() == f"Ann Smith Bob Jones {BOARD} {REPAIRS}".split()


def test_a_bold_line_that_leads_only_a_table_is_a_heading():
    drawn = [*paragraph(72, 720, BOARD), text(72, 610, "Costs", font="bold"), *grid(600, ("Wall", "9"), ("Quay", "4"))]
    assert leaves(read_one(pdf(drawn)))[1] == ("heading", "Costs")


def test_the_lines_that_lead_two_tables_stay_apart():
    leads = [f"The costs that the board expects for the repair of the {name} harbour this year" for name in "AB"]
    drawn = [text(72, 630, leads[0]), *grid(622, ("Wall", "9"), ("Quay", "4"))]
    drawn += [text(72, 560, leads[1]), *grid(552, ("Wall", "2"), ("Quay", "1"))]
    assert [words for kind, words in between_paragraphs(*drawn) if kind == "paragraph"] == leads


def test_footnotes_in_the_bodys_size_are_known_by_their_rule():
    note = "So the clerk says in the minutes of that meeting."
    drawn = [*paragraph(72, 720, BOARD), rule(72, 112, 120)]
    drawn += [part for n in (1, 2) for part in (text(72, 114 - 14 * n, str(n), 6), text(79, 110 - 14 * n, note))]
    assert leaves(read_one(pdf(drawn)))[1:] == [("note", f"[1] {note}\n[2] {note}")]


def test_such_a_footnote_may_run_on_to_the_next_page():
    first = [*paragraph(72, 720, BOARD), rule(72, 142, 120), text(72, 134, "1", 6), *paragraph(76, 130, BOARD[:-1])]
    second = [*paragraph(72, 720, REPAIRS), rule(72, 112, 120), text(72, 100, "and was opened to readers.")]
    assert [kind for kind, _ in leaves(read_one(pdf(first, second)))] == ["paragraph", "note", "paragraph"]


def test_a_power_after_an_index_may_end_a_line():
    drawn = text(72, 600, "So R"), text(92, 598.5, "p", 6), text(95, 604.5, "2", 6), text(72, 588, "is small.")
    assert "So R_p^2" in between_paragraphs(*drawn)[0][1]


def test_a_sentence_right_below_a_table_with_no_rules_is_prose():
    rows = ["Group RT", "Native 450", "Learner 520"]
    drawn = [text(72 + 150 * x, 620 - 12 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row.split())]
    assert between_paragraphs(*drawn, text(72, 584, "So it is with all."))[1:] == [("paragraph", "So it is with all.")]


def test_two_turns_with_no_stops_are_read_in_turn():
    drawn = text(72, 600, "A:"), text(130, 600, "well I mean"), text(72, 588, "B:"), text(130, 588, "yeah right")
    assert between_paragraphs(*drawn) == [("paragraph", "A: well I mean"), ("paragraph", "B: yeah right")]


def test_cues_that_go_back_in_time_get_a_warning(caplog):
    assert read_one(srt("One.", "Two.", "Three.") + srt("Four."), "srt").text.split() == [
        "One.",
        "Two.",
        "Three.",
        "Four.",
    ]
    assert "its times go back" in caplog.text


def test_a_raised_letter_after_a_lone_number():
    assert between_paragraphs(text(72, 600, "12.5"), text(89.5, 604, "a", 6))[0][1] == "12.5^a"


def test_a_page_number_beside_a_line_is_not_in_its_sentence():
    drawn = paragraph(72, 750, BOARD, 40)
    drawn.insert(1, text(255, 750, "2", font="bold"))
    assert BOARD in read_one(pdf(paragraph(72, 700, REPAIRS), drawn)).text


def test_a_gloss_that_tabs_align_is_read_line_by_line():
    rows = [["(4)", "Taro-ga", "hon-o", "age-ta"], ["", "Taro-NOM", "book-ACC", "give-PST"]]
    drawn = [
        text(x, 600 - 12 * n, word)
        for n, row in enumerate(rows)
        for x, word in zip((72, 100, 170, 240), row, strict=True)
    ]
    assert between_paragraphs(*drawn) == [("paragraph", " ".join(row).strip()) for row in rows]


def shadow(css, inside, slotted=""):
    return f"<x-a><template shadowrootmode=open><style>{css}</style>{inside}</template>{slotted}</x-a>"


def field(*parts):
    """All of it is instruction, as in a button's label."""
    kinds = {"{": "begin", "|": "separate", "}": "end"}
    marks = (
        f'<w:fldChar w:fldCharType="{kinds[part]}"/>' if part in kinds else f"<w:instrText>{part}</w:instrText>"
        for part in parts
    )
    return f"<w:r>{''.join(marks)}</w:r>"


NUMBER = field("{", r"MACROBUTTON MTPlaceRef \* MERGEFORMAT (", "{", r"SEQ MTEqn \c", "|", "1", "}", ")", "}")
SECTION = field("{", "MACROBUTTON MTEdit ") + field("Chapter 1", "}").replace(
    "<w:r>", "<w:r><w:rPr><w:vanish/></w:rPr>"
)
MATHTYPE = f"<w:p><w:r><w:t>See </w:t></w:r>{NUMBER}{SECTION}</w:p>"
DELETED_FRACTION = "<m:f><m:fPr><m:ctrlPr><w:del/></m:ctrlPr></m:fPr><m:num><w:del><m:t>1</m:t></w:del></m:num></m:f>"
TAB = '<Tabs>\n  <TabItem label="Pear">\n{}\n  </TabItem>\n</Tabs>\n'


@pytest.mark.parametrize(
    "format, content, shown",
    [
        ("html", "<p>Out." + shadow("p {display: none}", "<p>In."), "Out."),
        ("html", "<style>b {display: none}</style><p>A<b>B</b></p>" + shadow("", "<b>In.</b>"), "A¶In."),
        ("html", "<p>Out.</p>" + shadow(":host {display: none}", "<p>In."), "Out."),
        ("html", shadow("::slotted(.b) {display: none}", "<slot></slot>", "<p>A<p class=b>B</p>"), "A"),
        ("html", "<p>Text.<div class='modal fade' tabindex=-1><p>Are you sure?</div>", "Text."),
        ("html", "<p>It <span class=modal>can</span> fly.", "It can fly."),
        ("html", "<table class=hlist><tr><td><ul><li>ash</ul><td><ul><li>elm</ul></table>", "ash¶elm"),
        *(
            ("html", f"<p>Now <i class='{wide}'>click</i><i class='{narrow}'>tap</i>.", "Now click.")
            for wide, narrow in [
                ("d-none d-md-inline", "d-md-none"),
                ("hidden-xs", "visible-xs"),
                ("lg:inline md:hidden", "md:hidden md:flex-col"),
            ]
        ),
        (
            "html",
            "<p>b<sup>e</sup>rît, [t<sup>s</sup>a], a<sup>ʔ</sup>, XIX<sup>e</sup> s.",
            "bᵉrît, [tˢa], aˀ, XIXe s.",
        ),
        ("html", "<p>R<sub>adj</sub><sup>2</sup> = .4", "R_adj^2 = .4"),
        ("markdown", TAB.format("\n    It is **ripe**.\n\n    - so\n") + "\n    code", "Pear¶It is ripe.¶so¶code"),
        ("markdown", TAB.format("    It is **ripe**."), "Pear¶It is ripe."),
        ("markdown", "Type {% raw %}{% if x %}{% endraw %} here.", "Type {% if x %} here."),
        ("markdown", "---\ntitle: A[^1]\n---\nB[^2]\n\n[^1]: C\n\n[^2]: D", "B[2]¶1. C¶2. D"),
        ("markdown", "```{card}\nHead\n^^^\nBody\n+++\nFoot\n```", "Head¶Body¶Foot"),
        ("rst", ".. card::\n\n   Head :fas:`gear`\n   ^^^\n   Body\n   +++\n   Foot", "Head¶Body¶Foot"),
        (
            "html",
            "<style>p {white-space: pre-wrap}</style><p>Hours\n\nWe <b>open</b>\n\nWe shut",
            "Hours¶We open¶We shut",
        ),
        ("markdown", "!!! info inline end\n    Body.", "Info¶Body."),
        ("rst", "Type :samp:`cd {dir}`.\n\n:orphan: since 1944", "Type cd dir.¶orphan¶since 1944"),
        ("eml", "Content-Type: text/plain; charset=unicode-1-1-utf-7\n\nEmpf+AOQ-nger", "Empfänger"),
        ("latex", r"t\raisebox{.8ex}{\scriptsize h}op, John\raisebox{-.5ex}{\small i}", "tʰop, John_i"),
        ("latex", r"un{\small real}ly \raisebox{1ex}{high}", "unreally high"),
        ("html", "<p>[t<sup>h</sup>], /n<sup>j</sup>/, k<sup>w</sup>, x<sup>j</sup>/2", "[tʰ], /nʲ/, kʷ, x^j/2"),
        ("html", "<p><math><mover><mi>RT</mi><mo>‾</mo></mover></math>", "R\u0304T\u0304"),
        ("html", "<div title=header><p>Head</div><p>We pay.</p><div title=footer><p>Foot</div>", "We pay."),
        ("html", "<p>We <span class=annotation_style_by_filter><br>[ANNOTATION]</span>pay.", "We pay."),
        ("html", "<p><span style='mso-list:Ignore'>o </span>A<p><span style='mso-list: Ignore'>1. </span>B", "A¶1. B"),
        ("html", "<p>the lea, <span class=ln style='float:right'>5</span>the man", "the lea, the man"),
        ("html", "<p><span><img alt=T src=t.png></span>here was a king.", "There was a king."),
        ("markdown", "Close it with </style> at the end.", "Close it with </style> at the end."),
        ("srt", srt("Les pré-\net post-tests."), "Les pré- et post-tests."),
        ("latex", r"\newcounter{ex}\def\ex{\stepcounter{ex}(\theex)}\ex{} A \ex{} B \alph{ex}", "(1) A (2) B b"),
        ("latex", r"\textlangle th\textrangle", "⟨th⟩"),
        ("html", "<p>Lee et al<sup>8</sup> say so.", "Lee et al[8] say so."),
        ("markdown", 'See <a href="x">Ann</a> and ask <a colleague> now.', "See Ann and ask <a colleague> now."),
        ("latex", r"\SI{e5}{\pascal}, \num{1.2e-4}", "10^5 Pa, 1.2 × 10^−4"),
        ("docx", docx(MATHTYPE), "See (1)"),
        ("docx", docx(f"<w:p><m:oMath>{DELETED_FRACTION}<m:r><m:t>p</m:t></m:r></m:oMath></w:p>"), "p"),
        ("latex", r"\begin{enumerate}[H1:]\item A\item B\end{enumerate}", "H1: A¶H2: B"),
        ("latex", r"\begin{enumerate}[{A}1]\item A\item B\end{enumerate}", "A1 A¶A2 B"),
        ("latex", r"\renewcommand{\footnote}[1]{}So.\footnote{No.}", "So."),
        ("latex", r"\makeatletter\let\footnote\@gobble So.\footnote{No.}", "So."),
        ("latex", r"\let\proof\comment So. \begin{proof}No.\end{proof}", "So."),
        ("latex", "%\\let\\proof\\comment\n\\begin{proof}So.\\end{proof}", "Proof. So."),
        ("latex", r"\def\abstractname{Summary}\begin{abstract}So \unskip.\end{abstract}", "Summary¶So."),
        ("latex", r"\def\etal{et al\onedot}Lee \etal say so, as Kim \etal.", "Lee et al. say so, as Kim et al."),
        ("docx", docx("<w:p><m:oMath><m:bar><m:e><m:t>x</m:t></m:e></m:bar></m:oMath></w:p>"), "x\u0332"),
        ("markdown", ":::note[Use **only** `main`]\nSo.\n:::", "Use only main¶So."),
        (
            "html",
            "<link rel=stylesheet href=a.css><p><b class=block>Ann</b><b>Chair</b><b class=ms-2>New",
            "Ann Chair New",
        ),
        ("srt", srt("Die Bundes-\nregierung, und nicht er."), "Die Bundesregierung, und nicht er."),
        (
            "srt",
            srt("The London-\nbased govern-\nment.", "A government."),
            "The London-based government. A government.",
        ),
        ("markdown", "Read.\n\n[license]: LICENSE\n[//]: (secret)\n[comment]: <not yet>", "Read."),
        ("rst", ":og:description: Some words.\n\nRead :doc:`../start`.", "Read [../start]."),
        ("markdown", "Pay $5 (CA$) or $7 (AU$).", "Pay $5 (CA$) or $7 (AU$)."),
        ("html", "<main><ol class=breadcrumb><li><a href=/>Home</a><li>Fees will rise</ol><p>So.", "So."),
        ("latex", r"trust \sep risk\hfill\break \figurename~1: \SI{5 +- 1}{m.s}", "trust, risk Figure 1: 5 ± 1 m s"),
        ("html", "<nav><ul class=nav><li><a href=#a data-toggle=tab>Staff</a></ul></nav><p id=a>Pay.", "Staff¶Pay."),
        ("markdown", "<sub>Made by Ann and friends.</sub>", "Made by Ann and friends."),
        ("srt", srt("Die U-\nBahn &amp; a&copy=2."), "Die U-Bahn & a&copy=2."),
        ("latex", r"\fbox{yes}\fbox{no}, un\fbox{do}", "yes no, undo"),
        ("latex", r"\chapter{A}a\footnote{x}\chapter{B}b\footnote{y}", "A¶a[1]¶B¶b[1]¶1. x¶1. y"),
        ("latex", r"\documentclass{article}\part{A}\part*{B}\end{document}", "Part I A¶B"),
        ("latex", r"\newcounter{r}[section]" + r"\section{A}\stepcounter{r}\thesection.\ther" * 2, "A¶1.1¶A¶2.1"),
        ("eml", mail(["\nSee", "Content-Disposition: attachment; filename=ATT00001.txt\n\nthis."]), "See¶this."),
        ("rst", r":class:`.Mail`, :any:`a\<b>`", "Mail, a<b>"),
        ("html", "<link rel=stylesheet href=a.css><p>Ann<b class='d-none d-md-block'>Chair</b>", "Ann Chair"),
        ("html", "<p><span style='float:left'>L’</span>homme<p><b style='float:left'>IJ</b>sland", "L’homme¶IJsland"),
        ("html", "<p>See page <span class=pageno>12</span> now.", "See page 12 now."),
        ("rst", "Run :bash:`clone <url>`, see :term:`it <word>`.", "Run clone <url>, see it."),
        ("srt", srt("Weder Ein-\nnoch Ausgang, und nicht er."), "Weder Ein- noch Ausgang, und nicht er."),
        ("srt", srt("<v Ann>We should</v>", "No, never."), "Ann: We should¶No, never."),
        (
            "html",
            "<p>(Table 1)<sup>11</sup>, (p = 0.03)<sup>4</sup>, (x + 1)<sup>4</sup>",
            "(Table 1)[11], (p = 0.03)[4], (x + 1)^4",
        ),
        ("html", "<p>Press <input type=submit value=Send> now.</p><input type=reset value=Clear>", "Press Send now."),
        ("rst", "See :ref:`the flags <FLAGS_<CONFIG>>` here.", "See the flags here."),
        ("latex", r"\newcommand{\bad}{\llap{*}}\bad Who left?", "*Who left?"),
        (
            "srt",
            srt("Jag trodde att-", "-han kom -", "- och mötte-", "-Anna."),
            "Jag trodde att han kom och mötte Anna.",
        ),
        ("srt", srt("I was about to-", "-No, you weren't."), "I was about to-¶No, you weren't."),
    ],
)
def test_the_text(format, content, shown):
    assert read_one(content, format).text.replace("\n\n", "¶") == shown


@pytest.mark.parametrize(
    "tex, name", [(r"\sisetup{round-mode=places}\num{0.876}", "round-mode"), (r"\citetalias{a}", "alias")]
)
def test_what_only_latex_could_print_gets_a_warning(tex, name, caplog):
    read_one(tex, "latex")
    assert name in caplog.text


def test_excels_escapes_are_undone_once():
    with zipfile.ZipFile(io.BytesIO(xlsx([["text"], ["x"]]))) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    sheet, types = "xl/worksheets/sheet1.xml", "[Content_Types].xml"
    parts[sheet] = parts[sheet].replace('"inlineStr"><is><t>x</t></is>', '"s"><v>0</v>')
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>a_x005F_x000D_b</t></si></sst>'
    shared = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    parts[types] = parts[types].replace("</Types>", shared)
    assert read_one(zipped(parts), "xlsx").text == "a_x000D_b"


def test_a_partitions_folders_are_columns(tmp_path):
    (folder := tmp_path / "lang=de" / "town=Bad%20Ems").mkdir(parents=True)
    (folder / "part-0.parquet").write_bytes(parquet({"text": ["Gut."]}))
    (document,) = rsttools.read(folder / "part-0.parquet")
    assert document.meta == {"lang": "de", "town": "Bad Ems"}


def test_a_closed_stderr_stops_nothing():
    assert (
        run("sh", "-c", "rst-convert --from html --to text 2>&-", stdin="<nav>Home</nav><p>Text.").stdout.strip()
        == "Text."
    )


@pytest.mark.parametrize(
    "first",
    [
        r"\begin{table}\caption{A}\end{table}\begin{table}\ContinuedFloat\caption{A}\end{table}",
        r"\begin{longtable}{l}x\end{longtable}",
        r"\begin{longtable}{l}\caption{A}\\\endfirsthead\caption[]{A}\\\endhead x\end{longtable}",
    ],
)
def test_one_table_counts_once(first):
    assert "See 2." in read_one(first + r"\begin{table}\caption{B}\label{b}\end{table} See \ref{b}.", "latex").text


@pytest.mark.parametrize(
    "plain",
    [
        "Hi Ann,Our long-term plan is good 👍",
        "Hi Ann, Our long-term plan is *good* 👍",
        "Hi Ann, <br> Our long-term plan is good 👍",
        "Hi Ann, Our long-\nterm plan is good 👍",
        "Hi Ann, Our long-term plan is good ??",
        "[Firm logo] Hi Ann, Our long-term plan is good 👍",
    ],
)
def test_a_plain_version_that_a_program_mangled_is_not_read(plain):
    versions = {"plain": plain, "html": "<img alt='Firm logo'>Hi Ann,<br>Our long-term plan is <b>good</b> 👍"}
    parts = "".join(f"--B\nContent-Type: text/{kind}; charset=utf-8\n\n{body}\n" for kind, body in versions.items())
    message = f"Content-Type: multipart/alternative; boundary=B\n\n{parts}--B--\n"
    assert read_one(message, "eml").text == "Hi Ann, Our long-term plan is good 👍"


def test_a_quoted_cell_may_start_with_a_quote_and_a_tab():
    content = 'id\ttext\tm\na\t"""\t""""b\nc"\tz\nd\t"e\nf"\tz\n'
    assert [document.text for document in read_items(content, "csv")] == ['"\t""b\nc', "e\nf"]


def test_tabbed_lines_that_may_be_one_row_get_a_warning(caplog):
    assert len(list(read_items('id\ttext\tm\na\t"b\tc\nd\te"\tz\n', "csv"))) == 2
    assert "could make one row" in caplog.text


def test_the_tails_of_letters_that_a_page_cut_off_are_no_words():
    sliver = text(300, 601.5, "y g", state="0 0 612 600 re W n")
    assert between_paragraphs(sliver) == []


def test_a_caption_needs_no_space_above_it():
    drawn = [*paragraph(72, 720, BOARD), text(72, 660, "Table 1. Costs"), *grid(650, ("Wall", "9"), ("Quay", "4"))]
    assert leaves(read_one(pdf(drawn)))[:2] == [("paragraph", BOARD), ("caption", "Table 1. Costs")]


@pytest.mark.parametrize("last", ["to.", "Thus far."])
def test_a_captions_short_last_line_stays_in_it(last):
    first = "Figure 1: The harbour, and the walls that the owners of the boats may add"
    drawn = text(72, 600, first + "." * last[0].isupper()), text(120, 588, last)
    assert [kind for kind, _ in between_paragraphs(*drawn)] == ["caption"]


def test_a_last_word_that_tops_a_column_ends_its_sentence():
    words, _, last = REPAIRS.rpartition(" ")
    drawn = [*paragraph(72, 720, BOARD, 55), *paragraph(72, 560, words, 55), text(330, 720, last)]
    assert read_one(pdf(drawn)).text.split() == f"{BOARD} {REPAIRS}".split()


def test_a_row_that_the_end_of_a_page_cuts_is_whole():
    first = [*paragraph(72, 720, BOARD), *grid(130, ("Advice", "Answer"), ("Raise the tax on", "We do not agree"))]
    second = grid(720, ("sugar next year.", "with this advice."), ("End the ban.", "We agree."))
    rows = leaves(read_one(pdf(first, second)))[1][1].split("\n")
    assert rows[1:] == [
        "Raise the tax on sugar next year. | We do not agree with this advice.",
        "End the ban. | We agree.",
    ]


def test_mysts_comments_are_quoted(caplog):
    assert read_one("(top)=\n# A\n\n% of staff", "markdown").text == "A" and "“% of staff”" in caplog.text


def test_a_note_in_the_left_margin_cuts_no_sentence():
    words, rest = BOARD[:-1], f"and {REPAIRS}"
    second = [text(72, 720, "Key point"), *paragraph(160, 720, rest)]
    assert leaves(read_one(pdf(paragraph(160, 720, words), second))) == [
        ("paragraph", f"{words} {rest}"),
        ("note", "Key point"),
    ]


def test_a_quote_that_only_the_html_marks():
    parts = "--B\n\nShall we?\n\nYes.\n--B\nContent-Type: text/html\n\n<blockquote>Shall we?</blockquote>Yes.\n--B--\n"
    document = read_one(f"Content-Type: multipart/alternative; boundary=B\n\n{parts}", "eml")
    assert [document.text[block.start : block.end] for block in document.blocks if block.kind == "quote"] == [
        "Shall we?"
    ]


def test_a_formula_that_was_never_worked_out_is_no_zero(caplog):
    with zipfile.ZipFile(io.BytesIO(xlsx([["text"], ["=A3"], ["So."]]))) as book:
        parts = {
            name: re.sub("</f><v ?(?:/>|></v>)", "</f><v>0</v>", book.read(name).decode()) for name in book.namelist()
        }
    assert "<v>0</v>" in parts["xl/worksheets/sheet1.xml"]
    assert read_one(zipped(parts), "xlsx").text == "So." and "no saved value" in caplog.text
