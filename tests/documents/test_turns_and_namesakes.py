"""Words that are easily given to the wrong speaker, or set aside in silence."""

import pytest

from tests.documents.samples import xlsx
from tests.documents.test_pdf import BOARD, between_paragraphs, prose_of
from tests.documents.typesetting import paragraph, rule, text
from tests.support import read_items, read_one

LONG = "The engineers who surveyed the pier in March could not agree about the cause of it at all."
ANSWERS = ["Did it sink?", "Yes, it did.", "Why?", LONG, "Will you pay?", "No."]


def hanging(turns, font="roman"):
    drawn, y = [], 630
    for label, words in turns:
        lines = paragraph(160, y, words, width=52)
        drawn += [text(72, y, label, font=font), *lines]
        y -= 12 * len(lines)
    return drawn


@pytest.mark.parametrize("font", ["roman", "bold"])
@pytest.mark.parametrize(
    "labels, words",
    [
        (["Interviewer:", "Jo:"] * 3, ANSWERS),
        (["Dr Ann Lee:", "Jo:"] * 2, ["did it sink", "yes it did", "and then", "we left"]),
        (["Premise 1", "Premise 2", "Conclusion"], ["All piers sink.", "This is a pier.", "This will sink."]),
    ],
)
def test_a_label_starts_its_own_paragraph(labels, words, font):
    turns = list(zip(labels, words, strict=True))
    assert between_paragraphs(*hanging(turns, font)) == [("paragraph", " ".join(turn)) for turn in turns]


def test_labels_between_rules_are_a_table():
    rows = hanging([("Oak", "It rots."), ("Iron", "It rusts."), ("Stone", "It lasts.")])
    assert [kind for kind, _ in between_paragraphs(rule(70, 642, 200), *rows, rule(70, 600, 200))] == ["table"]


@pytest.mark.parametrize(
    "words, kind",
    [("We should vote.", "paragraph"), ("git add --all .", "code"), ("Call open(path) or exit.", "code")],
)
def test_one_typed_line(words, kind):
    assert between_paragraphs(text(72, 600, words, font="typed")) == [(kind, words)]


def test_a_heading_above_a_line_that_is_centred_by_chance():
    first = "In writing this essay I learned that all the"
    rest = paragraph(72, 676, BOARD.lower(), width=48, font="typed")
    drawn = [text(198, 700, "Reflection", font="typed"), text(96, 688, first, font="typed"), *rest]
    assert prose_of(drawn) == ["Reflection", f"{first} {BOARD.lower()}"]


@pytest.mark.parametrize(
    "html, quoted",
    [
        ("<p>Turnout fell<span class=sr-only> by ten points</span> last year.", "by ten points"),
        ("<div><img src=w.png alt=W></div><p>HEN we left it rained.", "“W”"),
    ],
)
def test_what_a_page_loses_is_quoted(html, quoted, caplog):
    read_one(html, "html")
    assert quoted in caplog.text


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_two_text_columns(format, caplog):
    rows = [["text", "id", "Text"], ["Left.", "d1", "Right."]]
    document = read_one(xlsx(rows) if format == "xlsx" else "\n".join(map(",".join, rows)), format)
    assert (document.text, document.meta) == ("Left.", {"Text": "Right."})
    assert "columns 1 and 3 are both named 'text'" in caplog.text


def test_a_name_that_leaves_no_gap():
    full = "We could not agree about the cause of it at all."
    turns = [("Jo:", full), ("The Harbour Master:", "Why not?")] * 2
    assert between_paragraphs(*hanging(turns)) == [("paragraph", " ".join(turn)) for turn in turns]


@pytest.mark.parametrize("format", ["html", "pdf"])
def test_an_interview_in_a_table_is_prose(format):
    turns = list(zip(["Interviewer:", "Jo:"] * 3, ANSWERS, strict=True))
    if format == "html":
        prose = read_one("<table>" + "".join(f"<tr><td>{name}<td>{said}" for name, said in turns), "html").prose
    else:
        found = between_paragraphs(rule(70, 642, 330), *hanging(turns), rule(70, 550, 330))
        prose = " ".join(words for kind, words in found if kind == "paragraph")
    assert prose.split() == " ".join(map(" ".join, turns)).split()


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_second_table_has_its_own_header(format):
    rows = [["id", "kind", "text"], ["a", "text", "First."], ["Text", "ID", "place"], ["Second.", "b", "Hull"]]
    documents = read_items(xlsx(rows) if format == "xlsx" else "\n".join(map(",".join, rows)), format)
    found = [(document.id, document.text, document.meta) for document in documents]
    assert found == [("a", "First.", {"kind": "text"}), ("b", "Second.", {"place": "Hull"})]


def test_a_row_whose_values_are_names_of_columns_is_no_header():
    assert read_one("id,type,lang,text\n7,text,id,Halo dunia\n", "csv").text == "Halo dunia"


def test_a_key_that_comes_twice_is_quoted(caplog):
    assert read_one('{"text": "Left.", "id": 1, "id": 1, "text": "Right."}', "jsonl").text == "Right."
    assert len(caplog.messages) == 1 and "'text' comes twice" in caplog.text and "Left." in caplog.text


@pytest.mark.parametrize(
    "lines, wanted",
    [
        ("We lived in Lon-\nin Leeds.", "We lived in Lon- in Leeds."),
        ("She was my ex-\nwell, my wife.", "She was my ex- well, my wife."),
        ("It is in the built-\nin oven.", "It is in the built-in oven."),
    ],
)
def test_a_false_start_stays_apart(lines, wanted):
    assert read_one(f"1\n00:00:01,000 --> 00:00:03,000\n{lines}\n", "srt").text == wanted


def test_a_wrapped_sign_is_no_quote_mark():
    mail = "Subject: Counts\n\nThe number who stayed was\n> 20 in each office.\n\nJo wrote:\n> 20 is too few.\n"
    document = read_one(mail, "eml")
    quotes = [document.text[block.start : block.end] for block in document.blocks if block.kind == "quote"]
    assert "> 20 in each" in document.text and quotes == ["20 is too few."]


@pytest.mark.parametrize(
    "typed, shown",
    [
        (r"\enquote{He said \enquote{go} to \enquote{us}}, \enquote{so}.", "“He said ‘go’ to ‘us’”, “so”."),
        (r"\lettrine[lines=2,ante=``]{O}{nce} more,'' he said.", "“Once more,” he said."),
        (r"Mr B\rule[.5ex]{2em}{.4pt} came.", "Mr B— came."),
    ],
)
def test_a_storys_marks_in_latex(typed, shown):
    assert read_one(typed, "latex").text == shown
