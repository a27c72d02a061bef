"""A query parses what has no tree, and never mixes in a model's trees or loses a text's layout unnoticed."""

import pytest

import rsttools
from rsttools.formats.catalog import FORMATS
from rsttools.formats.format import Layer
from tests.query.samples import game, json_lines, run
from tests.support import CASES, read_items

pytestmark = pytest.mark.slow

FAST = "--model", "en-fast", "--threads", "1"
CODE = CASES / "markup/code.md"
TEXT = "We stayed in because it rained."


@pytest.fixture(scope="module")
def parsed():
    return rsttools.load("en-fast", threads=1).parse(next(rsttools.read(CODE)))


@pytest.mark.parametrize("query", [["rst-chunk"], ["rst-grep", "*"], ["rst-prune", "--depth", "0", "--to", "text"]])
def test_one_command_gives_what_the_pipe_gives(query, parsed):
    direct = run(*query, *FAST, CODE).stdout
    assert direct and direct == run(*query, stdin=rsttools.write(parsed, format="json")).stdout


def test_python_parses_likewise(parsed):
    assert list(rsttools.chunk(CODE, model="en-fast")) == list(rsttools.chunk(parsed))
    text = rsttools.Document("a", TEXT)
    assert [match.satellite for match in rsttools.grep(text, model="en-fast")] == ["because it rained."]
    assert len(list(rsttools.prune([game(), text], depth=0, model="en-fast"))) == 2
    for documents in ([game(), text], [text, game()]):
        with pytest.raises(rsttools.DataError, match="document a: it has no tree"):
            list(rsttools.grep(documents, model="en-fast"))


def test_no_instruction_is_pruned_of_its_condition():
    parsed = rsttools.load("en-fast", threads=1).parse((CASES / "text/conditions.txt").read_text())
    for limits in ({"depth": 0}, *({"words": words} for words in range(1, 26))):
        text = rsttools.prune(parsed, **limits).text
        assert text.count(" if ") == text.count("apply") + text.count("Delete") > 0


@pytest.mark.parametrize("name", ["a.txt", "z.txt", "a.json"])
def test_where_only_some_have_trees_a_search_reports_the_others_in_every_shard(name, tmp_path):
    rsttools.write(game(), tmp_path / "m.dis")
    rsttools.write(rsttools.Document(name[0], TEXT), tmp_path / name)
    done = run("rst-grep", "-c", "*", tmp_path, status=1)
    assert done.stdout == "8\n" and f"document {name[0]}: it has no tree" in done.stderr
    shard = "1/2" if name < "m" else "2/2"
    assert "it has no tree" in run("rst-grep", "*", tmp_path, "--shard", shard, status=1).stderr


def test_a_rerun_reports_the_texts_once_a_tree_has_joined_them(tmp_path):
    rsttools.write(rsttools.Document("a", TEXT), tmp_path / "in/a.txt")
    command = "rst-grep", "*", *FAST, tmp_path / "in", "-o", tmp_path / "out", "--skip-existing"
    run(*command)
    rsttools.write(game(), tmp_path / "in/m.dis")
    assert "document a: it has no tree" in run(*command, status=1).stderr


def test_a_stream_is_searched_for_a_tree_before_any_of_it_is_parsed():
    texts = [rsttools.Document(id, TEXT) for id in "ab"]
    done = run("rst-grep", "-c", "*", stdin=rsttools.write([*texts, game()], format="json"), status=1)
    assert done.stdout == "8\n" and done.stderr.count("it has no tree") == 2
    assert run("rst-grep", "-c", "*", *FAST, stdin=rsttools.write(texts, format="json")).stdout == "2\n"


def test_chunking_parses_the_texts_among_trees_and_leaves_a_forest_alone(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    (forest,) = rsttools.read(CASES / "rs3/half-done.rs3")
    rsttools.write(forest, tmp_path / "b.json")
    assert len(json_lines(run("rst-chunk", *FAST, tmp_path).stdout)) == 2
    done = run("rst-prune", "--share", "1", "--to", "json", *FAST, tmp_path)
    assert read_items(done.stdout)[1].tree == forest.tree


@pytest.mark.parametrize("format", [f.name for f in FORMATS.values() if f.round_trips and Layer.EDUS in f.holds])
def test_no_chunk_comes_out_of_a_pipe_without_the_code_and_the_table(format, parsed):
    if format == "edus" or FORMATS[format].companions:
        pytest.skip("a pipe of it is not recognised")
    has_layout = format in ("json", "conllu")
    done = run("rst-chunk", *FAST, stdin=rsttools.write(parsed, format=format), status=0 if has_layout else 1)
    if has_layout:
        assert "make install" in done.stdout and "8080" in done.stdout and "code.md" in done.stdout
    else:
        assert not done.stdout and "parse with --to json" in done.stderr


def test_our_own_dis_of_a_text_is_chunked_only_with_from(tmp_path):
    run("rst-parse", *FAST, CODE, "-o", tmp_path)
    assert "--to json" in run("rst-chunk", tmp_path, status=1).stderr
    assert "Run this" in run("rst-chunk", "--from", "dis", tmp_path).stdout


def test_pruning_in_place_does_not_replace_a_text(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    run("rst-prune", *FAST, "--words", "3", "--to", "text", "--in-place", tmp_path / "a.txt", status=1)
    assert (tmp_path / "a.txt").read_text() == TEXT


def test_namesakes_in_two_folders_are_two_documents(tmp_path):
    for folder in ("pre", "post"):
        rsttools.write(game("s1"), tmp_path / folder / "s1.json")
    assert [chunk["id"] for chunk in json_lines(run("rst-chunk", tmp_path).stdout)] == ["post/s1-1", "pre/s1-1"]
    matches = run("rst-grep", "*concession", "--to", "json", tmp_path).stdout
    assert run("rst-grep", "-c", "*concession", stdin=matches).stdout == "2\n"
