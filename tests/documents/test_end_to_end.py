"""The readers with a real model behind them."""

import csv
import json

import pytest

import rsttools
from rsttools.core.blocks import prose_blocks
from tests.manual import run_page
from tests.support import CASES, ROOT, read_one, shell

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def pipeline():
    return rsttools.load("en-fast", device="cpu", threads=1)


def assert_blocks_are_subtrees(document):
    starts = [start for start, _ in document.edu_offsets]
    spans = {node.span for node in document.tree.walk()}
    assert document.blocks
    for block in prose_blocks(document):
        assert block.start in starts
        inside = [edu for edu, start in enumerate(starts) if block.start <= start < block.end]
        assert block.kind not in ("section", "list", "item") or (inside[0], inside[-1]) in spans


def test_one_text_in_every_format(pipeline, tmp_path):
    text = (CASES / "text/ferry.txt").read_text()
    (tmp_path / "a.txt").write_text(text)
    (tmp_path / "b.jsonl").write_text(json.dumps({"text": text}))
    with open(tmp_path / "c.csv", "w", newline="") as table:
        csv.writer(table).writerows([["id", "text"], ["c", text]])
    (tmp_path / "d.md").write_text(f"# {text}")
    (tmp_path / "e.html").write_text("<h1>" + text.replace("\n\n", "</h1><p>", 1).replace("\n\n", "<p>"))
    plain, record, row, markdown, html = map(pipeline.parse, rsttools.read(tmp_path))
    assert plain.edus == record.edus == row.edus == markdown.edus == html.edus
    assert plain.tree == record.tree == row.tree
    assert markdown.tree == html.tree


def test_the_kiln_through_a_pipe(pipeline):
    (page,) = map(pipeline.parse, rsttools.read(CASES / "documents/kiln.html"))
    command = f"rst-tok {CASES}/documents/kiln.md | rst-seg --model en-fast | rst-parse --to json"
    piped = read_one(shell(command).stdout)
    assert (piped.edus, piped.meta) == (page.edus, {"author": "Pottery club", "year": 2024})
    assert piped.blocks == next(rsttools.read(CASES / "documents/kiln.md")).blocks
    assert_blocks_are_subtrees(page)
    assert_blocks_are_subtrees(piped)


@pytest.mark.parametrize("name", ["recipe.txt", "clauses.txt"])
def test_typed_items_start_edus_and_keep_their_markers(name, pipeline):
    (document,) = map(pipeline.parse, rsttools.read(CASES / "text" / name))
    assert_blocks_are_subtrees(document)
    assert not {"-", "1.", "2.", "3.", "7.", "7.1", "7.2", "(a)", "(b)", "(c)"} & set(document.edus)


def test_the_manuals_page(tmp_path):
    assert len(run_page(ROOT / "docs/documents.md", tmp_path)) > 4
