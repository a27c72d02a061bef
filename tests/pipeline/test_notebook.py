"""The pipeline takes what a notebook has."""

import itertools
import json
import re
import sys
from pathlib import Path

import numpy
import pytest

import rsttools
from rsttools.runtime.scheduler import BATCH_CHARACTERS
from tests.support import CASES, ROOT, run

pytestmark = pytest.mark.slow

TEXTS = ["We left because it rained. " * 40, "Closed today.", "If you can, call me."]
GERMAN = "Der Zug kam zu spät, weil es schneite. Wir haben deshalb den ganzen Abend auf dem Bahnsteig gewartet."


def test_parse_many_gives_what_parse_gives_in_order(fast):
    documents = [*TEXTS, rsttools.Document("mine", TEXTS[1])]
    parsed = list(fast.parse_many(iter(documents), decoder="greedy"))
    assert [document.id for document in parsed] == ["1", "2", "3", "mine"]
    assert [document.tree for document in parsed] == [fast.parse(d, decoder="greedy").tree for d in documents]


@pytest.mark.parametrize("text", ["Closed today. " * 400, "Closed today."], ids=["long", "short"])
def test_parse_many_reads_only_a_little_ahead(fast, text):
    taken = itertools.count()
    results = fast.parse_many(text for _ in taken)
    assert next(taken) == 0
    assert (
        next(results).text == text
        and next(taken) * len(text) <= (fast.runner.hardware.thread_count + 2) * 2 * BATCH_CHARACTERS
    )


def test_the_documents_before_a_bad_one_come_out(fast):
    results = fast.parse_many([TEXTS[2], "\u200b", TEXTS[1]])
    assert next(results).id == "1"
    with pytest.raises(rsttools.DataError, match="document 2: it has no text"):
        next(results)


def test_on_request_a_bad_documents_error_takes_its_place(fast):
    unread = rsttools.DataError("it is damaged", "a.pdf")
    given = [TEXTS[2], "\u200b", TEXTS[1], unread, 42, "\ud83d", TEXTS[2]]
    results = list(fast.parse_many(given, on_error="return"))
    assert [isinstance(result, rsttools.DataError) for result in results] == [0, 1, 0, 1, 1, 1, 0]
    assert results[3] is unread and "document 5: " in str(results[4]) and results[6].tree == results[0].tree


def test_only_what_has_no_relations_is_parsed_in_passing(fast):
    gold, raw = next(rsttools.read(ROOT / "examples/experiment/gold")), rsttools.Document("raw", TEXTS[2])
    kept, parsed = fast.parse_missing([gold, raw])
    assert kept is gold and parsed == fast.parse(raw)


def test_an_open_document_is_encoded_once_for_any_boundaries(fast):
    segmented, kept = fast.segment(TEXTS[2]), {}
    vectors = fast.encode(segmented, kept)[2].vectors
    assert fast.encode(segmented.with_boundaries(segmented.boundaries[:1]), kept)[2].vectors is vectors
    assert fast.encode(fast.segment(TEXTS[1]), kept)[2].vectors is not vectors and len(kept) == 1


def test_an_id_and_a_data_frames_row_reach_the_output(fast):
    row = {"stars": numpy.int64(4), "price": numpy.float64("nan"), "tags": ("a", "b"), "file": Path("x")}
    record = json.loads(rsttools.write(fast.parse(TEXTS[2], id=7, meta=row), format="json"))
    assert (record["id"], record["meta"]) == ("7", {"stars": 4, "price": None, "tags": ["a", "b"], "file": "x"})


def test_a_document_made_from_text_finds_its_paragraphs(fast):
    assert fast.segment(rsttools.Document("d", "A title\n\nand its text")).edus == ["A title", "and its text"]


@pytest.mark.parametrize(
    "given, advice",
    [(TEXTS, "use parse_many"), (None, "not None"), (float("nan"), "not NaN"), (Path("a.txt"), "rsttools.read")],
)
def test_anything_else_is_a_type_error_that_says_what_is_taken(fast, given, advice):
    for stage in (fast.tokenize, fast.segment, fast.parse):
        with pytest.raises(TypeError, match=f"must be a str or a Document, .*{advice}"):
            stage(given)
    with pytest.raises(TypeError, match="iterable of str or Documents, not str"):
        fast.parse_many(TEXTS[1])
    with pytest.raises(TypeError, match="text must be a str"):
        rsttools.Document("a", given)


def test_text_in_another_language_gets_one_warning_that_names_the_flag(caplog):
    pipeline = rsttools.load("en-fast")
    pipeline.parse(next(rsttools.read(CASES / "text/ferry.txt")))
    assert not caplog.messages
    list(pipeline.parse_many([GERMAN, GERMAN]))
    (warning,) = caplog.messages
    assert "--lang de" in warning


def test_a_model_that_lacks_the_language_says_so(caplog):
    rsttools.load("en-fast", language="de").parse(GERMAN)
    (warning,) = caplog.messages
    assert "knows only English" in warning


def test_auto_picks_each_documents_language():
    pipeline = rsttools.load(language="auto")
    assert [pipeline.tokenize(text).language for text in (GERMAN, TEXTS[0], "42")] == ["de", "en", "en"]


def test_the_manuals_example_runs(tmp_path):
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL))
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    printed = run(sys.executable, "-c", code, cwd=tmp_path).stdout
    assert printed.startswith("['We stayed in', 'because it rained.'] NS causal-cause\n1 [(0, 8), (9, 25)]\n")
