"""Captions, footnotes and quotations that only their habits set apart from the prose."""

import pytest

import rsttools
from tests.documents.samples import srt
from tests.documents.test_guesses import twins
from tests.documents.test_pdf import BOARD, REPAIRS, between_paragraphs, leaves
from tests.documents.typesetting import paragraph, pdf, rule, text
from tests.support import read_items, read_one


def test_a_caption_ends_though_no_space_follows_it():
    drawn = [*paragraph(72, 720, BOARD), text(72, 600, "Figure 1: The harbour"), *paragraph(72, 588, REPAIRS)]
    found = leaves(read_one(pdf(drawn)))
    assert found == [("paragraph", BOARD), ("caption", "Figure 1: The harbour"), ("paragraph", REPAIRS)]


def grid(top, *rows):
    drawn = [text(75 + 100 * x, top - 11 - 16 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    drawn += [rule(72, top - 16 * y, 200) for y in range(len(rows) + 1)]
    return drawn + [f"{x} {top - 16 * len(rows)} 0.5 {16 * len(rows)} re f" for x in (72, 172, 272)]


def test_a_table_in_apas_style():
    drawn = [text(72, 630, "Table 1", font="bold"), text(72, 610, "Mean Scores", font="italic")]
    drawn += [*grid(600, ("Group", "Score"), ("Young", "3.1")), text(72, 556, "Note. Scores range from 1 to 5.")]
    assert between_paragraphs(*drawn) == [
        ("caption", "Table 1 Mean Scores"),
        ("table", "Group | Score\nYoung | 3.1"),
        ("note", "Note. Scores range from 1 to 5."),
    ]


def test_a_tables_notice_that_it_goes_on_is_quoted(caplog):
    assert between_paragraphs(text(72, 600, "Continued on next page")) == [] and "Continued" in caplog.text


def test_short_footnotes_keep_their_numbers():
    notes = ["Smith, Language, 14.", "Ibid., 15.", "Jones, Schools, 3."]
    drawn = [
        text(x, 90 - 10 * n, part, 8) for n, note in enumerate(notes) for x, part in [(72, f"{n + 1}"), (89, note)]
    ]
    kind, words = leaves(read_one(pdf([*paragraph(72, 720, BOARD), rule(72, 102, 120), *drawn])))[-1]
    assert (kind, " ".join(words.split())) == ("note", "1 Smith, Language, 14. 2 Ibid., 15. 3 Jones, Schools, 3.")


REPLY = "<pre>Bob wrote:\n&gt; Is there a free corpus\n&gt; of spoken Dutch?\n\nTry the big one, which is free.</pre>"


@pytest.mark.parametrize(
    "format, content, shown",
    [
        ("srt", srt("我不想\n去上", "海水太冷了"), "我不想去上 海水太冷了"),
        ("srt", srt("-你去吗 -不去"), "你去吗¶不去"),
        ("srt", srt("\u200f- Coming?\n\u200f- No."), "Coming?¶No."),
        ("srt", srt("I was going to-\nnever mind my to-\ndo list."), "I was going to- never mind my to-do list."),
        ("html", REPLY, "Bob wrote:¶Is there a free corpus of spoken Dutch?¶Try the big one, which is free."),
        ("latex", r"\newglossaryentry{p}{name=parser}\gls{p}['s] tree", "parser’s tree"),
        ("rst", ":cite:p:`{see}lee{p. 3},kim`", "[see lee, p. 3; kim]"),
    ],
)
def test_the_text(format, content, shown):
    assert read_one(content, format).text.replace("\n\n", "¶") == shown


def test_a_short_quote_from_thunderbird_is_prose():
    assert leaves(read_one("<pre class=moz-quote-pre>Is it free?</pre>", "html")) == [("paragraph", "Is it free?")]


def test_pandocs_simple_table_gets_a_warning(caplog):
    read_one("Text.\n\nModel Score\n----- -----\nAlpha 1.5", "markdown")
    assert "“----- -----” on line 4" in caplog.text


def test_qualtrics_header_rows_are_no_answers():
    content = 'id,text\nID,Why?\n"{""ImportId"":""a""}","{""ImportId"":""b""}"\nr1,Too far.\n'
    assert [document.text for document in read_items(content, "csv")] == ["Too far."]


def table(*rows):
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"


LINKS = "".join(f"<a href={name}>{name}</a> " for name in ("annabel", "parent", "previous", "next"))
POST = "It will not start.<br><br>What is wrong? Please help."


@pytest.mark.parametrize(
    "html, prose",
    [
        *(
            (table((mark, "keep the records safe,")), f"{mark} keep the records safe,")
            for mark in ("—", "(aa)", "‘(c)")
        ),
        (table(("(a)", "keep all of these: " + table(("—", "the names of buyers")))), "— the names of buyers"),
        (table(("Issue:", "The pump failed twice last week."), ("By:", "Jo")), "The pump failed twice last week."),
        (f"<table><tr><th>Author<th>Message<tr><td>Jo<td>{table([POST])}</table>", "It will not start."),
        (table([f"{LINKS}<div class=comment>Why</div>"]), "Why"),
        ("<p>5<span hidden>+</span><span class=tion><i class=num>1</i><i class=den>3</i></span> cups", "5 1/3 cups"),
    ],
)
def test_prose_that_a_table_or_a_style_arranges(html, prose):
    assert ("paragraph", prose) in leaves(read_one(html, "html"))


def test_two_typed_spaces_after_a_stop_part_no_columns():
    lines = [
        "There is a desk and a scale.  The doctor is sitting in the",
        "chair by the big old window.  My mother sighs.",
    ]
    drawn = [text(72, 700 - 12 * n, line, font="typed") for n, line in enumerate(lines)]
    assert read_one(pdf(drawn)).text.split() == " ".join(lines).split()


def test_a_title_between_a_word_count_and_a_byline():
    drawn = [
        text(440, 740, "About 80,000 words"),
        text(260, 700, "THE RIVER", font="bold"),
        text(262, 680, "by Jo Lee"),
    ]
    assert ("heading", "THE RIVER") in leaves(read_one(pdf([*drawn, *paragraph(72, 640, BOARD, 110)])))


@pytest.mark.parametrize(
    "html, kind, words",
    [
        ("<p>$$a_1 = b$$</p>", "formula", "a_1 = b"),
        ("<div class=arithmatex>\\[\na = b\n\\]</div>", "formula", "a = b"),
        ("<p>$$ is the sign, as is $$</p>", "paragraph", "$$ is the sign, as is $$"),
        ("<div class=figure><p class=caption>A plot.</div>", "caption", "A plot."),
        (table(["Score"], ["12.5"], ["13.1"]), "table", "Score\n12.5\n13.1"),
    ],
)
def test_asides_that_no_tag_marks(html, kind, words):
    assert leaves(read_one(html, "html")) == [(kind, words)]


def test_a_mails_table_is_an_aside_though_it_has_a_plain_twin():
    html = "<p>It rose.</p><table><tr><th>site<th>n<tr><td>Oslo<td>12</table>"
    assert leaves(read_one(twins("It rose.\n\nsite n\nOslo 12", html), "eml"))[-1] == ("table", "site | n\nOslo | 12")


def test_wrapped_chinese_is_written_with_no_space():
    assert rsttools.write(read_one("搬到了上\n海。\n\n学校。", "text"), format="text") == "搬到了上海。\n\n学校。\n"


def test_a_paragraphs_last_words_above_a_figure_stay_in_it():
    second = [text(72, 720, "being used."), "72 600 200 105 re f", text(72, 585, "Figure 1: Journeys.")]
    first = paragraph(72, 720, f"{BOARD} The last word was left to the chair, who asked which timetable is")
    assert "timetable is being used." in read_one(pdf(first, [*second, *paragraph(72, 540, REPAIRS)])).text


def test_an_appendix_ends_the_references():
    works = [f"{name}, J. (2001). Local Services. Public Policy, 3(2), 11-29." for name in ("Adams", "Clark", "Evans")]
    parts = [BOARD, "References", *works, "Appendix A. The survey", "It was posted to every household in May 2020."]
    drawn = [line for n, part in enumerate(parts) for line in paragraph(72, 720 - 60 * n, part)]
    assert leaves(read_one(pdf(drawn)))[-1] == ("paragraph", parts[-1])
