"""Things on a PDF's page that look like others: marks and powers, labels and bylines, initials and words."""

import textwrap

import pytest

from tests.documents.test_pdf import BOARD, REPAIRS, between_paragraphs, leaves, tagged
from tests.documents.typesetting import paragraph, pdf, rule, text
from tests.support import read_one


def raised(y, line, size=10):
    """What stands in braces is raised."""
    up, down = f") Tj /roman {0.7 * size} Tf {0.4 * size} Ts (", f") Tj /roman {size} Tf 0 Ts ("
    line = line.replace("(", r"\(").replace(")", r"\)")
    return f"BT /roman {size} Tf 72 {y} Td ({line.replace('{', up).replace('}', down)}) Tj ET"


def noted(line, *notes):
    foot = [raised(180 - 10 * at, f"{note}As the clerk has said.", 8) for at, note in enumerate(notes)]
    return [*paragraph(72, 720, BOARD), raised(640, line), *paragraph(72, 600, REPAIRS), rule(72, 192, 100), *foot]


@pytest.mark.parametrize(
    "line, notes, expected",
    [
        ("It sank in the UK{7} at last.", ["{7}"], "UK[7] at"),
        ("It sank in the UK{7}.", ["7. "], "UK[7]."),
        ("They were 48{3} in the EU{4} then.", ["{3}", "{4} "], "48[3] in the EU[4] then"),
        ("It sank (at last){3} in May.", ["{3}"], "last)[3] in"),
        ("It sank in the UK{3,4} at last.", ["{3}", "{4}"], "UK[3,4] at"),
        ("It sank in the UK{3)} at last.", ["3) "], "UK[3] at"),
        ("It has 9 m{2} in the UK{2} alone.", ["{2}"], "m^2 in the UK[2] alone"),
        ("It sank in the UK{3} as Lee [3] says.", ["{3}"], "UK[3] as"),
        ("It has 10{3} piles, says Lund{3} now.", ["{3}"], "10^3 piles"),
        ("It has 12{3} piles, says Lund{2-4} now.", ["{3}"], "12^3 piles"),
        ("It has 9 m{2} of deck, says Lund{2,a} now.", ["{2}"], "m^2 of"),
        ("It has 9 m{2} of deck and 8 m{2} of sail.", ["{2}"], "m^2 of deck and 8 m^2 of"),
        ("It has 9 m{2} of deck.", ["2 "], "m^2 of"),
        ("It has R{2} in Python 3.8{2} now.", ["{2}"], "R^2 in Python 3.8[2] now"),
        ("It takes n{2}m or n{2}2 steps.", [], "n^2 m or n^2 2 steps"),
        ("It has 10{3} piles.", ["{4}"], "10^3 piles"),
        ("It has 10{3.5} piles.", ["{3}"], "10^3.5 piles"),
    ],
)
def test_a_note_that_nothing_else_calls_shows_its_mark(line, notes, expected):
    assert expected in read_one(pdf(noted(line, *notes))).text


def test_a_note_may_be_called_on_the_page_before():
    assert "9 m^2 of" in read_one(pdf(noted("So says Lund{2} now."), noted("It has 9 m{2} of deck.", "{2}"))).text


def in_two_fonts(y, label, rest, fonts=("bold", "roman")):
    return f"BT /{fonts[0]} 10 Tf 72 {y} Td ({label} ) Tj /{fonts[1]} 10 Tf ({rest}) Tj ET"


@pytest.mark.parametrize(
    "line, expected",
    [
        (in_two_fonts(620, "Thesis.", "No more.", ("bold", "italic")), ["Thesis. No more."]),
        (text(72, 620, "Safety first", font="bold"), ["Safety first"]),
    ],
)
def test_no_byline_stands_in_the_body_of_the_first_page(line, expected):
    first = [text(72, 750, "On Piers", 18), *paragraph(72, 720, BOARD), line, text(72, 600, "Oak or steel")]
    found = leaves(read_one(pdf(first, [text(72, 740, "Repairs", 14), *paragraph(72, 720, REPAIRS)])))
    assert [words for kind, words in found[2:-3] if kind != "note"] == expected


@pytest.mark.parametrize(
    "font, lines, count",
    [
        (
            "bold",
            [("First printed:", "12 August, in the Gazette"), ("First listed:", "29 January, in the Register")],
            2,
        ),
        ("roman", [("Received by post:", "12 September 2014"), ("Accepted by all:", "29 November 2015")], 2),
        ("roman", [("Note:", "the clerk wrote just one word to"), ("Mayor Lund:", "sell it, and do so soon.")], 1),
    ],
)
def test_labelled_lines_of_one_width_stay_apart(font, lines, count):
    filler = "at the office of the harbour board, "
    drawn = [
        in_two_fonts(600 - 12 * at, label, filler + rest, (font, "roman")) for at, (label, rest) in enumerate(lines)
    ]
    assert len(between_paragraphs(*drawn)) == count


@pytest.mark.parametrize(
    "initial, left, rest, elsewhere, expected",
    [
        ("A ", 99.3, "long", "", "A long"),
        ("A ", 93, "long", "", "Along"),
        ("A", 99.3, "long", "", "Along"),
        ("A", 93, "long", "It was long.", "A long"),
        ("A", 93, "long", "It was long, all along.", "Along"),
        ("A", 93, "ll", "So we'll see.", "All"),
    ],
)
def test_a_drawn_space_or_another_page_shows_that_a_drop_capital_is_a_word(initial, left, rest, elsewhere, expected):
    lines = text(left, 600, f"{rest} pier was built by the county in the year"), text(left, 588, "after the flood.")
    pages = [text(72, 588, initial, 28), *lines], paragraph(72, 600, f"{REPAIRS} {elsewhere}")
    assert read_one(pdf(*pages)).text.startswith(f"{expected} pier")


@pytest.mark.parametrize("is_last", [False, True])
def test_a_quotation_in_tiny_type_is_prose(is_last):
    quotation = "The pier is sound, and will stand for a hundred years if only the harbour is left as it is today."
    below = [] if is_last else paragraph(72, 620, REPAIRS)
    page = [*paragraph(72, 720, BOARD), *paragraph(92, 660, quotation, 80, size=7.5), *below]
    assert ("paragraph", quotation) in leaves(read_one(pdf(page)))


ENTRIES = [text(72, 520, "[1] Lee, A. 1990. Piers. Leeds: Dock."), text(72, 504, "[2] Kim, B. 1991. Oak. Hull: Quay.")]


def test_a_section_on_the_literature_is_prose_though_a_list_follows():
    section = [*paragraph(72, 720, BOARD), text(72, 620, "Literature", 14, "bold"), text(72, 600, "Little is known.")]
    found = leaves(read_one(pdf([*section, text(72, 540, "References", 14, "bold"), *ENTRIES])))
    assert [kind for kind, _ in found] == ["paragraph", "heading", "paragraph", "heading", "references"]


def test_a_sentence_with_a_year_is_no_entry_of_a_numbered_list():
    sentence = "The fees should be raised, as they were in 1909, since nobody else will pay for the pier."
    page = [*paragraph(72, 720, BOARD), text(72, 540, "References", 14, "bold"), *ENTRIES]
    found = leaves(read_one(pdf([*page, *paragraph(72, 470, sentence)])))
    assert found[-2][0] == "references" and found[-1] == ("paragraph", sentence)


def square(x, mark=""):
    marks = {"": "", "tick": f"{x + 2} 604 m {x + 4} 601 l {x + 8} 607 l S", "dot": f"{x + 3} 602 4 4 re f"}
    return f"{x} 599 10 10 re S {marks[mark]}"


@pytest.mark.parametrize(
    "marks, expected",
    [
        (("", "tick"), "Do you agree? [ ] Yes [x] No"),
        (("dot", ""), "Do you agree? [x] Yes [ ] No"),
        (("tick", "tick"), "Do you agree? [x] Yes [x] No"),
    ],
)
def test_drawn_check_boxes_keep_the_answer(marks, expected):
    words = text(72, 600, "Do you agree?"), text(150, 600, "Yes"), text(186, 600, "No")
    assert between_paragraphs(*words, *map(square, (136, 172), marks)) == [("paragraph", expected)]


@pytest.mark.parametrize("mark", ["", "dot"])
def test_a_lone_shape_before_a_line_is_no_check_box(mark):
    assert between_paragraphs(square(72, mark), text(86, 600, "Mind the gap.")) == [("paragraph", "Mind the gap.")]


def test_a_high_stroke_strikes_out_and_is_no_overline():
    line = text(72, 600, "They do not pay.", font="typed"), rule(120, 603.7, 18)
    assert "They do pay." in read_one(pdf([*line])).text


def test_an_ordinal_may_be_a_paragraphs_last_line():
    cut = "The board will meet again, if all of its members can come, on Friday the"
    assert between_paragraphs(text(72, 600, cut), raised(588, "18{th}.")) == [("paragraph", f"{cut} 18th.")]


def test_a_running_head_is_apart_from_a_quotation_that_tops_the_page():
    body = [text(72, 700 - 18 * at, line, 12) for at, line in enumerate(textwrap.wrap(f"{BOARD} {REPAIRS}", 70))]
    head = text(72, 766, "Harbour report", 8)
    pages = [[head, *body], [head, *paragraph(72, 751.5, BOARD), *body], [head, *body]]
    assert read_one(pdf(*pages)).text.count("Harbour report") <= 1


def test_a_quotation_in_a_sentence_is_no_interruption():
    lead = [
        text(72, 720 - 12 * at, "It is said by all who have worked in the harbour, and by the clerk,")
        for at in range(3)
    ]
    quotation = "The pier is sound, and will stand for a hundred years if only the harbour is left as it is today."
    page = [*lead, *paragraph(92, 676, quotation, 60, size=9), *paragraph(72, 644, f"and {REPAIRS}")]
    assert [kind for kind, _ in leaves(read_one(pdf(page)))] == ["paragraph"] * 3


def test_a_power_may_stand_in_the_middle_of_a_power():
    parts = [(10, 0, "It grows as e"), (7, 4, "x"), (5, 7, "2"), (7, 4, "+1"), (10, 0, " in time.")]
    drawn = " ".join(f"/roman {size} Tf {rise} Ts ({words}) Tj" for size, rise, words in parts)
    assert between_paragraphs(f"BT 72 600 Td {drawn} ET") == [("paragraph", "It grows as e^(x^2+1) in time.")]


def test_tagged_paragraphs_side_by_side_each_go_on_over_the_page():
    left, right = (textwrap.wrap(words, 40) for words in (BOARD, REPAIRS))

    def side_by_side(y, lines):
        return [("P", [text(x, y - 12 * at, line) for at, line in enumerate(own[lines])]) for x, own in sides]

    sides = (72, left), (320, right)
    pages = side_by_side(120, slice(3)), side_by_side(720, slice(3, None))
    assert leaves(read_one(tagged(*pages))) == [("paragraph", BOARD), ("paragraph", REPAIRS)]


def test_a_tagged_table_of_prose_is_read_row_by_row():
    cells = [f"{name} {words} {words}" for name, words in zip("ABCD", [BOARD, REPAIRS] * 2, strict=True)]
    cells = ["You said", "Our reply", *cells]
    places = [(x, y) for y in (738, 720, 555) for x in (72, 320)]
    page = [("Table", paragraph(*place, cell, 44)) for place, cell in zip(places, cells, strict=True)]
    assert [words for _, words in leaves(read_one(tagged(page)))] == cells
