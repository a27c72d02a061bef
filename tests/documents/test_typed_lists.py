import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rsttools.core.blocks import marker_end, nested, with_typed_lists
from rsttools.core.document import Document
from tests.support import CASES, outline


def typed(text):
    return with_typed_lists(Document("d", text))


def test_a_recipe():
    recipe = typed((CASES / "text/recipe.txt").read_text())
    assert outline(recipe) == [
        "list",
        *(f"  item - {item}" for item in ("200 g flour", "2 eggs", "1 1/2 cups milk", "1 tsp. salt")),
        "list",
        "  item 1. Whisk the flour and eggs until smooth.",
        "  item 2. Add the milk slowly to avoid lumps.",
        "  item 3. Fry for 2 min. on each side, then serve.",
    ]
    assert [block.lines for block in recipe.blocks[:3]] == [(4, 7), (4, 4), (5, 5)]
    assert {block.start for block in recipe.blocks} <= set(recipe.paragraphs)


def test_clauses_nest_by_their_numbers():
    found = outline(typed((CASES / "text/clauses.txt").read_text()))
    assert [line[: line.index("item") + 8] for line in found if "item" in line] == [
        "  item 7. ",
        "      item 7.1",
        *(f"          item ({letter})" for letter in "abc"),
        "      item 7.2",
    ]


@pytest.mark.parametrize(
    "text, expected",
    [
        (
            "- a\n  - b\n  - c\n- d",
            ["list", "  item - a", "    list", "      item - b", "      item - c", "  item - d"],
        ),
        ("Bring:\n• boots\n  and socks\n•maps\nThen go.", ["list", "  item • boots and socks", "  item •maps"]),
        ("1. One\n\n2. Two\n\n   More.\n\nAfter.", ["list", "  item 1. One", "  item 2. Two More."]),
        ("(h) x\n(i) y\n(j) z", ["list", "  item (h) x", "  item (i) y", "  item (j) z"]),
        (
            "a) x\ni) y\nii) z\nb) w",
            ["list", "  item a) x", "    list", "      item i) y", "      item ii) z", "  item b) w"],
        ),
        ("1.4 End\n2. Next", ["list", "  item 1.4 End", "list", "  item 2. Next"]),
        ("- a\n\n  Prose that\nruns on.", ["list", "  item - a"]),
        ("A. Tea\r\nB. Milk", ["list", "  item A. Tea", "  item B. Milk"]),
        ("Note\n\n- only one", ["list", "  item - only one"]),
    ],
)
def test_kinds_of_list(text, expected):
    assert outline(typed(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "J. Smith wrote it.\n\nA. Jones did not.",
        "3.5 million came.",
        "One.\n\n* * *\n\nTwo.",
        "-5 is cold.",
        "1990. A year.",
    ],
)
def test_prose_that_starts_like_an_item(text):
    assert typed(text).blocks == []


@pytest.mark.parametrize("width", range(30, 100))
def test_hard_wrapping_makes_no_items(width):
    prose = (
        "The mill on the lower river was closed for good in 1990. Its owner - a man who was then aged 84. He sold "
        "the wheel for 3.5 Million crowns to a Mr J. Smith, as told on page 12. Nobody in the town had thought that "
        "it would ever go, and some of them (3) still say that the water has sounded wrong since the day it went."
    )
    assert typed(textwrap.fill(prose, width)).blocks == []


def test_a_wrapped_item_keeps_its_lines():
    item = "- Carry the kettle down to the river before anyone else is up, and fill it above the weir, by the Old Mill"
    assert outline(typed("\n".join([textwrap.fill(item, 50)] * 3))) == ["list", *[f"  item {item}"] * 3]


@pytest.mark.parametrize("text, rest", [("- a", "a"), ("7.1  Either", "Either"), ("1. (a) b", "b"), ("Plain", "Plain")])
def test_marker_end(text, rest):
    assert f"x {text}"[marker_end(f"x {text}", 2) :] == rest


@given(st.lists(st.sampled_from(["- a", "  * b", "1. C", "2. D", "(i) e", "(a) f", "1.1 G", "", "text", "   more"])))
def test_blocks_always_nest_and_start_paragraphs(lines):
    document = typed("\n".join(lines))
    assert nested(document.blocks) == document.blocks
    assert {block.start for block in document.blocks} <= {start for start, _ in document.paragraph_offsets}
