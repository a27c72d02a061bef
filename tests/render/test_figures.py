"""Diagrams for papers, in SVG and TeX, and for notebooks."""

import re
import shutil
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree, html

import rsttools
from rsttools import Document
from rsttools.core.document import SecondaryEdge
from rsttools.core.tree import Split, from_splits
from rsttools.render.diagrams.diagram import LINE_HEIGHTS, Diagram
from rsttools.render.diagrams.layout import label_width, lanes
from rsttools.render.figure import Figure
from tests.manual import run_page
from tests.render.test_pictures import HOSTILE, TREE
from tests.strategies import documents
from tests.support import ROOT, document, run, visible

BREAD = ROOT / "examples/experiment/gold/bread.dis"


def picture(source, **options):
    return etree.fromstring(rsttools.write(source, format="svg", **options))


def texts(root):
    return ["".join(text.itertext()) for text in root.iter("{*}text")]


def chain(length):
    splits = {(edu, length - 1): Split(edu, "NS", "reason") for edu in range(length - 1)}
    return Document.from_edus("chain", ["word"] * length).with_tree(from_splits(length, splits))


@pytest.mark.parametrize("width, pixels", [(400, 400), ("3in", 288), ("7.7 cm", 291), ("1500px", 1500)])
def test_a_diagram_fits_its_width_legibly_and_keeps_its_text(width, pixels, caplog):
    root = picture(BREAD, width=width)
    assert float(root.get("width")) == pytest.approx(pixels, abs=0.1)
    assert pixels / float(root.get("viewBox").split()[2]) > 0.7 and not caplog.text
    assert set(next(rsttools.read(BREAD)).edus) <= set(texts(root))


def test_text_that_shrinks_too_far_gets_a_warning(caplog):
    assert picture(chain(60), width=300).get("width") == "300"
    assert "--span" in caplog.text


def test_numbered_leaves_have_their_text_below_the_tree():
    root = picture(document(TREE), numbered=True)
    lowest_line = max(float(path.get("d").split()[-1]) for path in root.xpath("//*[@stroke]"))
    assert min(float(line.get("y")) for line in root.iter("{*}tspan")) > lowest_line
    assert texts(root)[-4:] == ["4", "as they must,", "5", "daily."]


@given(documents(texts=st.just("word")), st.sampled_from([None, 100, 300]))
def test_no_two_labels_or_numbers_overlap_or_leave_the_picture(original, width):
    diagram = Diagram(original, Figure(numbered=True, width=width))
    boxes = []
    for text in diagram.texts:
        if text.align == "centre":
            half, step = label_width(text.lines) / 2, LINE_HEIGHTS[text.role]
            boxes.append((text.x - half, text.x + half, text.y - 8, text.y + step * (len(text.lines) - 1)))
    assert all(left >= 0 and right <= diagram.width for left, right, _, _ in boxes)
    assert not any(a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3] for a, b in combinations(boxes, 2))


def test_a_span_keeps_its_numbers_and_its_own_relations(caplog):
    assert texts(picture(document(TREE), span="4-5")) == ["4–5", "detail", "4", "as they must,", "5", "daily."]
    assert not caplog.text
    assert texts(picture(document(TREE), span=(3, 5)))[:3] == ["3", "and sting,", "4–5"]
    assert "2 separate subtrees" in caplog.text and "--span 2-5" in caplog.text
    with pytest.raises(rsttools.DataError, match="past its last EDU, which is 5"):
        picture(document(TREE), span="4-10")


@pytest.mark.parametrize(
    "option", [{"span": "5-2"}, {"span": "0-2"}, {"width": "wide"}, {"width": 8}, {"width": "nan"}]
)
def test_a_bad_option_shows_a_good_one(option):
    with pytest.raises(rsttools.ConfigError, match="such as"):
        picture(document(TREE), **option)


def test_the_command_takes_the_options_for_diagrams_only():
    options = ["--span", "2-6", "--width", "8cm", "--numbered", "--black-and-white"]
    drawn = run("rst-convert", "--to", "svg", *options, BREAD).stdout
    assert drawn == rsttools.write(BREAD, format="svg", span=(2, 6), width="8cm", numbered=True, black_and_white=True)
    assert set(re.findall(r'(?:fill|stroke)="([^"]*)"', drawn)) == {"none", "white", "#000000"}
    assert "for svg and tex, not dis" in run("rst-convert", "--to", "dis", *options, BREAD, status=2).stderr


def test_a_secondary_edge_is_a_dashed_arrow_between_its_ends():
    original = document(TREE).with_relations(secondary_edges=[SecondaryEdge((4, 4), (0, 0), "echo")])
    root = picture(original)
    (arrow,) = root.xpath("//*[@stroke-dasharray]/@d")
    places = {line.text: line.get("x") for line in root.iter("{*}tspan")}
    assert arrow.startswith(f"M{places['daily.']} ") and arrow.split()[-2] == places["Bees"]
    assert "echo" in texts(root) and "echo" not in texts(picture(original, span="2-5"))


def test_overlapping_edges_get_lanes_of_their_own():
    assert lanes([(5, 9), (0, 6), (7, 8), (10, 11), (2, 7)]) == [2, 0, 0, 0, 1]


def compiled(engine, source, folder, **options):
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"needs {engine}, TikZ and pdftotext")
    rsttools.write(source, folder / "figure.tex", **options)
    run(engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "figure.tex", cwd=folder)
    return run("pdftotext", "-raw", folder / "figure.pdf", "-").stdout


@pytest.mark.slow
def test_tex_compiles_to_one_page_of_the_right_width_and_text_stays_text(tmp_path):
    edus = [r"\input{x} 50% $a_b^c$ #1 & ~", '[2] *a* <<b>> | "c" a--b --- ,,d', "cafe\u0301 “Zoë” – łódź"]
    original = Document.from_edus("%\n\\end", edus).with_tree(chain(3).tree)
    original.tree.children[1].relation = "a_b%{"
    original.secondary_edges = [SecondaryEdge((2, 2), (1, 1), "$")]
    shown = visible(compiled("pdflatex", original, tmp_path, width="3in", numbered=True))
    assert visible(edus[0]) in shown and visible(edus[1]) in shown and "café“Zoë”–łódź" in shown
    details = run("pdfinfo", tmp_path / "figure.pdf").stdout
    assert re.search(r"Pages:\s+1\n", details)
    assert float(re.search(r"Page size:\s+([\d.]+)", details)[1]) == pytest.approx(3 * 72, abs=0.1)


@pytest.mark.slow
def test_other_scripts_compile_with_lualatex(tmp_path, caplog):
    assert "шёлдождь" in visible(compiled("lualatex", document("(NS:a (EDU Мы дома,) (EDU шёл дождь))"), tmp_path))
    assert "compile it with lualatex" in caplog.text
    rsttools.write(document("(EDU \U0001f9a9)"), tmp_path / "gap.tex")
    failed = run("lualatex", "-interaction=nonstopmode", "-halt-on-error", "gap.tex", cwd=tmp_path, status=1)
    assert "lacks the character U+1F9A9" in failed.stdout


def test_a_tree_too_large_for_tex_is_refused():
    with pytest.raises(rsttools.DataError, match="larger than TeX allows.*--span"):
        rsttools.write(chain(400), format="tex")


def test_a_document_draws_whatever_it_has_in_a_notebook():
    tree = document(HOSTILE)
    text = Document("<i>", "One <b>.\n\nTwo.")
    assert etree.fromstring(tree._repr_svg_()).tag.endswith("svg") and tree._repr_svg_() in tree._repr_html_()
    assert [item.text for item in html.fromstring(tree.with_tree(None)._repr_html_()).iter("li")][0] == tree.edus[0]
    assert [part.text for part in html.fromstring(text._repr_html_()).iter("bdi", "p")] == ["<i>", "One <b>.", "Two."]
    assert text._repr_svg_() is None
    assert html.fromstring(chain(40)._repr_html_()).get("srcdoc") == rsttools.write(chain(40), format="html")


@pytest.mark.slow
@pytest.mark.skipif(not all(map(shutil.which, ["pdflatex", "rsvg-convert"])), reason="needs pdflatex and rsvg-convert")
def test_the_manuals_commands_make_its_figure(tmp_path):
    run_page(ROOT / "docs/pictures.md", tmp_path)
    assert (tmp_path / "figure.svg").read_bytes() == (ROOT / "docs/figure.svg").read_bytes()
    starts = [(tmp_path / name).read_bytes()[1:4] for name in ("figure.pdf", "figure.png", "bread.pdf")]
    assert starts == [b"PDF", b"PNG", b"PDF"]
