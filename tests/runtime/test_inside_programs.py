"""As an engineer's program uses a pipeline: forked, pickled, over a column, and inside other libraries."""

import copy
import io
import pickle
import sys

import pytest

import rsttools
from rsttools.core.tree import Node, join
from tests.support import run

TEXT = "We stayed in because it rained. The next day, we walked to the coast."


@pytest.fixture(scope="module")
def fast():
    return rsttools.load("en-fast")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_pipeline_that_has_run_survives_a_fork_and_a_pickle():
    script = f"""
import multiprocessing, rsttools
pipeline = rsttools.load("en-fast", threads=2)
first = pipeline.parse({TEXT!r})
def inherited(text):
    return pipeline.parse(text)
with multiprocessing.get_context("fork").Pool(2) as pool:
    for work in (inherited, pipeline.parse):
        assert pool.map_async(work, [{TEXT!r}] * 3).get(120) == [first] * 3
"""
    run(sys.executable, "-c", script)


def test_a_deep_tree_pickles_and_copies():
    tree = Node(999, 999)
    for edu in reversed(range(999)):
        tree = join(Node(edu, edu), tree, "NS", "elaboration")
    document = rsttools.Document.from_edus("deep", ["word"] * 1000).with_tree(tree)
    assert pickle.loads(pickle.dumps(document)) == document == copy.deepcopy(document)


@pytest.mark.slow
def test_a_column_with_blank_cells_gives_a_result_a_row(fast):
    parsed = list(fast.parse_many([TEXT, "", None, float("nan"), " \n", "Closed."]))
    assert [(document.id, len(document.edus)) for document in parsed][1:] == [*((n, 0) for n in "2345"), ("6", 1)]


@pytest.mark.parametrize("file", [io.StringIO("# Café\n\nA *b*."), io.BytesIO("# Café\n\nA *b*.".encode())])
def test_an_open_file_is_read(file):
    assert [document.text for document in rsttools.read(file, "markdown")] == ["Café\n\nA b."]


def test_a_page_in_a_string_is_not_decoded_again():
    assert next(rsttools.read(io.StringIO('<meta charset="latin1"><p>Café'), "html")).text == "Café"


@pytest.mark.parametrize("name", ["parse", "seg", "train", "stats", "chunk"])
def test_a_command_starts_without_the_large_libraries(name):
    run(
        sys.executable, "-c", f"import sys, rsttools.cli.{name}; assert not {{'torch', 'turbohtml'}} & set(sys.modules)"
    )
