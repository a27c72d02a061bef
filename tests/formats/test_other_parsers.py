import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsttools
from rsttools.core.errors import DataError
from rsttools.core.tree import relabel
from rsttools.formats.reading import ReadOptions, read_all
from tests.support import CASES, document, read_items, read_one, shape

FOLDER = CASES / "other-parsers"
WHOLE = {
    "snow.dplp": "dplp",
    "snow.stagedp": "stagedp",
    "snow.feng-hirst.tree": "feng-hirst",
    "snow.hilda": "hilda",
    "snow.hs2015": "rstfinder",
}
SNOW = document("(NS:evaluation (NS:explanation (EDU a) (EDU b)) (EDU c))").tree


@pytest.mark.parametrize("name", [*WHOLE, "snow.txt.merge", "snow.txt.brackets"])
def test_each_parsers_file(name):
    (read,) = rsttools.read(FOLDER / name)
    assert (read.id, read.edus[0], relabel(read.tree, str.lower)) == ("snow", "We left", SNOW)
    assert read.edus[1] == ("because it snowed ( again ) ." if "stagedp" in name else "because it snowed .")


@pytest.mark.parametrize("name", WHOLE)
def test_each_is_told_by_its_first_bytes(name, tmp_path):
    content = (FOLDER / name).read_text()
    expected = next(rsttools.read(FOLDER / name))
    shutil.copy(FOLDER / name, tmp_path / "snow.tree")
    for read in (read_one("\ufeff" + content.replace("\n", "\r\n")), *rsttools.read(tmp_path)):
        assert (read.edus, read.tree) == (expected.edus, expected.tree)


def test_rstfinder_in_a_json_file(tmp_path):
    record = (FOLDER / "snow.hs2015").read_text()
    (tmp_path / "batch.json").write_text(record.replace("{", '{"doc_id": "first", ', 1) + record)
    assert [(read.id, read.tree) for read in rsttools.read(tmp_path)] == [("first", SNOW), ("batch-2", SNOW)]


def test_dplps_two_files_are_one_document(tmp_path, caplog):
    paths = [shutil.copy(path, tmp_path) for path in sorted(FOLDER.glob("snow.txt.*"))]
    assert [read.tree for read in read_all(paths, ReadOptions())] == [SNOW]
    assert [read.tree for read in rsttools.read(tmp_path)] == [SNOW]
    assert not caplog.messages


def test_dplps_table_alone_has_edus():
    read = read_one((FOLDER / "snow.txt.merge").read_text())
    assert read.edus == ["We left", "because it snowed .", "Nobody minded ."]
    with pytest.raises(DataError, match=r"\.brackets file beside"):
        read.require_tree()


@pytest.mark.parametrize(
    "content",
    [
        "(NN-List (EDU _!<P>_<S>_a_.!_) (NN-List (EDU _!<S>_b_!!_) (EDU _!<P>_<S>_c!_)))",
        "(List[N][N] _!a . <s>!_ (List[N][N] _!b ! <P>!_ _!c <P>!_))",
    ],
)
def test_paragraph_marks_and_several_nuclei(content):
    read = read_one(content)
    assert (read.text, shape(read.tree), read.tree.nuclearity) == ("a . b !\n\nc", "(1 (2 3))", "NN")


def test_hildas_strings_are_unquoted():
    read = read_one(r"""ParseTree('Joint[N][N]', ['caf\xc3\xa9 \'x\'])', u"caf\xe9 \ud83d\ude00 \\n"])""")
    assert read.edus == ["café 'x'])", "café 😀 \\n"]


def test_a_very_deep_tree():
    read = read_one("(Joint[N][N] _!a!_ " * 5000 + "_!a!_" + ")" * 5000 + "\n")
    assert len(read.edus) == 5001


@pytest.mark.parametrize(
    "name, old, new, message",
    [
        ("snow.hilda", "'We left'", "print('run')", "expected a node or a leaf, found .*print"),
        ("snow.stagedp", "_.!_))\n  (EDU", "_.!_)\n  (EDU", "an N or S for each child"),
        ("snow.feng-hirst.tree", "Evaluation[N][S]", "Evaluation[S][S]", "no nucleus"),
        ("snow.feng-hirst.tree", "<P>!_)", "<P>!_", "cut short"),
        ("snow.hs2015", "(text 2)", "(text 3)", "must number the 3 EDUs"),
        ("snow.hs2015", '"tree"', '"trees"', "scored_rst_trees with a tree"),
        ("snow.dplp", "(VBD left)\t1", "(VBD left)\t3", ":2: the word is in EDU '3'"),
        ("snow.dplp", "['3']", "['4']", ":12: .*must number the table's 3 EDUs"),
    ],
)
def test_refusals(name, old, new, message):
    with pytest.raises(DataError, match=message):
        read_one((FOLDER / name).read_text().replace(old, new), WHOLE[name])


def test_dplps_brackets_must_fit_the_table(tmp_path):
    shutil.copy(FOLDER / "snow.txt.merge", tmp_path)
    (tmp_path / "snow.txt.brackets").write_text((FOLDER / "snow.txt.brackets").read_text().replace("3, 3", "4, 4"))
    with pytest.raises(DataError, match="snow.txt.brackets: these brackets are no tree over 3 EDUs"):
        list(rsttools.read(tmp_path))


@pytest.mark.parametrize("name", WHOLE)
@settings(max_examples=60)
@given(data=st.data())
def test_a_mangled_file_gives_a_tree_or_a_clear_error(name, data):
    content = (FOLDER / name).read_text()
    start = data.draw(st.integers(0, len(content)))
    junk = data.draw(st.text("()[]'\"\\_!0 \t\n", max_size=2))
    for item in read_items(content[:start] + junk + content[start + data.draw(st.integers(0, 9)) :], WHOLE[name]):
        if isinstance(item, DataError):
            assert str(item).startswith("input") and "\n" not in str(item)
        elif item.tree:
            assert read_one(rsttools.write(item, format="json")).tree == item.tree


def test_our_own_drawing_in_a_folder_is_no_input(tmp_path):
    assert rsttools.write(document("(NS:reason (EDU a) (EDU b))"), tmp_path / "x.tree").startswith("[1-2]\n")
    with pytest.raises(rsttools.DataError, match="has no documents"):
        list(rsttools.read(tmp_path))
