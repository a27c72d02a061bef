import re

import click
import pytest
from lxml import etree, html
from selenium.webdriver.common.keys import Keys

import rsttools
from rsttools.core.document import SecondaryEdge, Signal
from rsttools.render import terminal
from rsttools.render.text import columns
from tests.support import document, run, visible

TREE = (
    "(SN:heading (EDU Bees) (NS:reason (NN:list (EDU They fly) (EDU and sting,)) "
    "(NS:detail (EDU as they must,) (EDU daily.))))"
)
HOSTILE = '(NS:<i>&" (EDU <script>alert-LRB-1-RRB-</script> R&D) (EDU </style>\x1b[31m <b>x</b>))'


def with_signals():
    made = document(TREE)
    made.secondary_edges = [SecondaryEdge((4, 4), (1, 2), "echo")]
    for source, target, kind, word in [((3, 4), None, "dm", "as"), ((4, 4), (1, 2), "orphan", "daily")]:
        start = made.text.index(word)
        made.signals.append(Signal(source, target, kind, kind, ((start, start + len(word)),)))
    return made


def test_the_terminal_names_signals_and_underlines_their_words():
    plain, coloured = (terminal.draw(with_signals(), 60, colour) for colour in (False, True))
    assert "S reason [4-5]\n    │ signals: dm “as”\n" in plain
    assert plain.endswith(" secondary: echo → [2-3], orphan “daily”\n")
    assert re.findall(r"\x1b\[4m(.*?)\x1b", coloured) == ["as", "daily"]
    assert click.unstyle(coloured) == plain


def test_the_terminal_tree():
    assert rsttools.write(document("(NS:reason (NN:list (EDU a) (EDU b)) (EDU c))"), format="tree") == (
        "[1-3]\n├─N [1-2]\n│ ├─N list [1] a\n│ └─N list [2] b\n└─S reason [3] c\n"
    )


@pytest.mark.parametrize("width", [20, 37, 80])
def test_the_terminal_tree_wraps_and_loses_no_text(width):
    brackets = f"(EDU {'城市里的蜜蜂，' * 9})"
    for _ in range(30):
        brackets = f"(NS:elaboration-additional (EDU Some words that run on for a while) {brackets})"
    drawn = terminal.draw(document(brackets), width, colour=False)
    assert max(map(columns, drawn.splitlines())) <= width
    assert (drawn.count("蜂"), drawn.count("while")) == (9, 30)


def test_users_text_stays_text():
    hostile = document(HOSTILE)
    hostile.id = "</title><b>"
    picture = etree.fromstring(rsttools.write(hostile, format="svg"))
    page = html.fromstring(rsttools.write(hostile, format="html"))
    assert not picture.xpath("//*[local-name()='script' or local-name()='b' or local-name()='i']")
    assert not page.xpath("//b | //i") and len(page.xpath("//script")) == 1
    for root in (picture, page):
        assert "<script>alert(1)</script>R&D" in visible("".join(root.itertext()))
    assert not page.xpath("//*[@src or @href]")
    assert "\x1b" not in rsttools.write(hostile, format="tree")


@pytest.mark.parametrize("first, second, rightward", [("one", "two", False), ("یک", "دو", True)])
def test_an_arc_runs_from_satellite_to_nucleus_in_reading_order(first, second, rightward):
    picture = etree.fromstring(rsttools.write(document(f"(NS:reason (EDU {first}) (EDU {second}))"), format="svg"))
    nucleus, satellite = (span.get("x") for span in picture.iter("{*}tspan"))
    (arc,) = picture.xpath("//*[@marker-end]/@d")
    assert arc.startswith(f"M{satellite} ") and arc.split()[-2] == nucleus
    assert (float(satellite) < float(nucleus)) == rightward


def test_the_comparison_marks_each_kind_of_difference(tmp_path):
    rsttools.write(document(TREE), tmp_path / "gold.dis")
    predicted = (
        "(SN:title (EDU Bees) (NS:reason (EDU They fly and sting,) (NS:detail (EDU as they must,) (EDU daily.))))"
    )
    run("rst-eval", "--html", tmp_path / "page.html", tmp_path / "gold.dis", "-", stdin=predicted)
    gold, predicted = html.parse(tmp_path / "page.html").xpath("//section")

    def marked(side, kind):
        return [row.xpath("string(button[@class='span'])") for row in side.find_class(kind)]

    assert (marked(gold, "other-span"), marked(gold, "other-label")) == (["2–3", "2", "3"], ["1–5"])
    assert (marked(predicted, "other-span"), marked(predicted, "other-label")) == ([], ["1–4"])
    assert "gold.dis: SN heading" in predicted.text_content()
    assert [side.findtext("h2") for side in (gold, predicted)] == ["gold.dis", "stdin"]


def test_clicking_through_the_page(browser, tmp_path):
    original = with_signals()
    original.tree.probability = 0.83
    rsttools.write(original, tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())

    def find(selector):
        return browser.find_element("css selector", selector)

    def shown():
        return [edu.text for edu in browser.find_elements("css selector", ".edu") if edu.is_displayed()]

    assert find(".confidence").text == "83%"
    span = '[data-first="3"][data-last="4"]'
    find(f"{span} .fold").click()
    assert (shown(), find(f"{span} .preview").text) == (["Bees", "They fly", "and sting,"], "as they must,")
    find(f"{span} .span").click()
    assert find("#reader p").text == "as they must, daily."
    find("#close").click()
    find("#fold-all").click()
    assert shown() == ["Bees"]
    find("#unfold-all").click()
    assert shown() == original.edus
    find(f"{span} .span").click()
    assert [mark.text for mark in browser.find_elements("css selector", ".lit")] == ["as"]
    edge, source, target = (
        find(s).rect for s in (".edge.upward", '[data-first="4"]', '[data-first="1"][data-last="2"]')
    )
    assert 0 < edge["y"] - target["y"] < target["height"]
    assert 0 < edge["y"] + edge["height"] - source["y"] < source["height"]
    find(".secondary").click()
    assert find("#reader p").text == "They fly and sting,"
    find("#detail").send_keys(Keys.HOME)
    assert (find("#summary").text, find("#kept").text) == ("They fly and sting,", "2 of 5 EDUs")
    find("#detail").send_keys(Keys.RIGHT)
    assert find("#summary").text == "Bees They fly and sting, as they must,"
    assert not browser.get_log("browser")
