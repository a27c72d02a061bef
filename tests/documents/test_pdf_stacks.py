"""Fractions, roots, bars and stacked scripts in a PDF's prose, placed as TeX places them."""

import pytest

from tests.documents.test_pdf import between_paragraphs, prose_of
from tests.documents.typesetting import pdf, rule, stream, text
from tests.support import read_one

Y = 600


def typed(x, words, rise=0.0, size=10):
    """Each character is 0.6 em wide."""
    return text(x, Y + rise, words, size, "typed")


def fraction(x, above, below):
    width = 4.2 * max(len(above), len(below))
    upper, lower = (x + 1.2 + (width - 4.2 * len(part)) / 2 for part in (above, below))
    return [typed(upper, above, 3.9, 7), rule(x + 1.2, Y + 2.3, width), typed(lower, below, -3.4, 7)]


def read(*drawn):
    """`@` is a root sign."""
    codes = "begincmap 1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <40> <221a> endbfchar endcmap"
    font = "/Resources<</Font<</typed<</Type/Font/Subtype/Type1/BaseFont/Courier/ToUnicode 3 0 R>>>>>>"
    return read_one(pdf(list(drawn), page_keys=font, objects=[stream(codes)])).text


@pytest.mark.parametrize(
    "drawn, end, expected",
    [
        ([typed(120, "2"), *fraction(126, "1", "2")], 133, "2 1/2"),
        (fraction(120, "a+b", "2"), 135, "(a+b)/2"),
        (fraction(120, "1", "2x"), 131, "1/(2x)"),
        ([*fraction(120, "1", "2"), typed(126.6, "x")], 133, "1/2 x"),
        ([typed(120, "@", 8), rule(126, Y + 8, 18), typed(126, "n+1")], 144, "√(n+1)"),
        ([typed(120, "@", 8), rule(126, Y + 8, 6), typed(126, "n+1")], 144, "√n+1"),
        ([typed(120, "@", 8), rule(126, Y + 8, 6), typed(126, "2"), typed(132, "3")], 138, "√2 3"),
        ([typed(120, "0."), rule(132, Y + 7.5, 6), typed(132, "3")], 138, "0.3\u0304"),
        ([rule(120, Y + 8, 6), typed(120, "A")], 126, "Ā"),
        ([typed(120, "SO"), typed(132, "2-", 4.3, 7), typed(132, "4", -2.7, 7)], 140.4, "SO4^(2-)"),
        ([typed(120, "e"), typed(126, "-x", 3.6, 7), typed(134.4, "2", 6.6, 5)], 137.4, "e^(-x^2)"),
    ],
)
def test_a_formula_keeps_its_value_and_its_place(drawn, end, expected):
    assert read(typed(72, "We used"), *drawn, typed(end + 5, "and no more.")) == f"We used {expected} and no more."


def test_a_fraction_may_start_a_line():
    first = typed(72, "The board was told that the tank had lost", 12)
    found = read(first, *fraction(72, "a+b", "2"), typed(92, "litres by then."))
    assert found == "The board was told that the tank had lost (a+b)/2 litres by then."


def test_a_fraction_may_stand_alone():
    assert "3/4" in read(typed(72, "The size of the pipe is", 14), *fraction(100, "3", "4"))


def test_the_rule_over_a_total_is_no_bar():
    drawn = [typed(114, "230", 12), rule(114, Y + 8, 18), typed(78, "Total"), typed(114, "350")]
    found = " ".join(words for _, words in between_paragraphs(*drawn))
    assert {"230", "350"} <= set(found.split())


@pytest.mark.parametrize(
    "end, start, expected",
    [
        ("10-", "to 20-mg doses", "10- to 20-mg"),
        ("short-", "to long-term plans", "short- to long-term"),
        ("pho-", "to of it", "photo of"),
        ("5-", "to-1 odds", "5-to-1"),
    ],
)
def test_a_suspended_hyphen_keeps_its_space(end, start, expected):
    lines = [text(72, Y, f"The board met on Monday and was shown the {end}"), text(72, Y - 12, f"{start} at last.")]
    assert expected in prose_of(lines)[0]


@pytest.mark.parametrize(
    "drop, lines",
    [
        (18, ["Dear Bo,", "We end the lease on the first of May.", "Please return the keys.", "Regards"]),
        (24, ["Dear Bo,", "We end the lease now.", "Regards", "Encl: Lease", "cc: Board"]),
    ],
)
def test_paragraphs_of_one_line_stay_apart(drop, lines):
    assert prose_of([text(72, Y - drop * n, line) for n, line in enumerate(lines)]) == lines


def test_an_equations_number_at_a_far_margin_is_part_of_it():
    assert between_paragraphs(text(150, Y, "c = a + b"), text(540, Y, "(1)")) == [("formula", "c = a + b (1)")]
