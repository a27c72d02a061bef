import pytest

import rsttools
from tests.support import CASES, outline, read_one

SURVEY = CASES / "documents/survey.pdftext"
BODIES = ["We came by boat.", "Nobody met us.", "So we walked.", "It was far."]


def paragraphs(text):
    return [" ".join(paragraph.split()) for paragraph in read_one(text, "pdftext").text.split("\n\n")]


def test_the_survey():
    head, title, body, thanks = paragraphs(SURVEY.read_bytes())
    assert (head, title) == ("Notes on River Birds", "Herons on the lower river")
    assert all(part in body for part in ("although", "shallow", "the long-standing roost", "long-standing volunteer"))
    assert thanks == "We thank the lock keeper, who lent us a boat."
    assert read_one(SURVEY.read_bytes(), "pdftext").blocks[2].lines == (4, 16)


def test_plain_text_changes_nothing_but_names_the_flag(caplog):
    (document,) = rsttools.read(SURVEY, "text")
    assert document.text == SURVEY.read_text() and "--from pdftext" in caplog.text


@pytest.mark.parametrize(
    "printed, joined",
    [
        ("an ex-\nample", "an example"),
        ("a soft\u00ad\nware ﬁle", "a software file"),
        ("a well-\nknown case", "a well-known case"),
        ("it is high-\nly rated", "it is highly rated"),
        ("the Anglo-\nSaxon 1990-\n1995", "the Anglo-Saxon 1990-1995"),
        ("a fast, fast-\nflowing, non-\ntidal river", "a fast, fast-flowing, non-tidal river"),
        ("an electron in cryo-\nelectron work", "an electron in cryo-electron work"),
        ("an organ, organ-\nism-focused", "an organ, organism-focused"),
        ("in a mother-in-\nlaw", "in a mother-in-law"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("re-\nsign or re-sign", "re-sign or re-sign"),
        ("self-\nless, selfless", "selfless, selfless"),
        ("a dash -\nthen more", "a dash - then more"),
    ],
)
def test_hyphens(printed, joined):
    assert paragraphs(printed) == [joined]


@pytest.mark.parametrize(
    "page",
    [
        lambda n, body: f"{body}\n\n- {n + 40} -\n",
        lambda n, body: f"Page {n} of 4\n\n{body}\n",
        lambda n, body: f"{body}\n\nAnnual Report 2020 | {n}\n",
        lambda n, body: f"{n + 6} A. Writer\n\n{body}\n" if n % 2 else f"{n + 6}\n\n{body}\n",
        lambda n, body: f"{body}\n\nAll rights reserved.\n{['i', 'ii', 'iii', 'iv'][(n - 1) % 4] if n < 5 else n}\n",
    ],
)
def test_running_heads_and_page_numbers_go(page):
    bodies = [*BODIES, "We slept.", "Then we left."]
    found = paragraphs("\f".join(page(n, body) for n, body in enumerate(bodies, 1)) + "\f")
    assert " ".join(found) == " ".join(bodies)


def test_numbers_and_headings_that_are_text_stay():
    text = "Chapter 1\n\nIt opened in\n1990\n\fChapter 2\n\nIt shut.\n\f7\n\nMethod\n\f"
    assert " ".join(paragraphs(text)).split() == text.split()


def test_lists_keep_their_lines():
    document = read_one("Bring:\n\n\n• a warm coat\n1\n\f• a map\n2\n\f", "pdftext")
    assert [line.strip() for line in outline(document)][1:] == [
        *("list", "item", "paragraph • a warm coat", "item", "paragraph • a map")
    ]
    assert document.blocks[1].lines == (4, 6)


def test_what_ends_a_paragraph():
    full = "The river was high all through the spring, said the"
    text = f"{full}\n\nKeeper, and so we could not cross it on any day.\n\f2 Summer\n•\n\nIt fell.\n"
    assert paragraphs(text) == [f"{full} Keeper, and so we could not cross it on any day.", "2 Summer", "• It fell."]


def test_an_address_over_three_lines_keeps_its_hyphens():
    printed = "See https://example.org/the-\nharbour-\nboard for more."
    assert paragraphs(printed) == ["See https://example.org/the-harbour-board for more."]
    printed = "See https://example.org/the-\nharbour/north-\npier for more."
    assert paragraphs(printed) == ["See https://example.org/the-harbour/north-pier for more."]
