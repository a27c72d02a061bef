"""The files that pass between rsttools and an annotator's editor."""

import pytest
from lxml import etree

import rsttools
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.tree import parts_of
from rsttools.formats.trees.relation_lists import read_relations
from tests.formats.test_rs3 import rs3
from tests.support import CASES, document, read_one, shape


def declared_in(written):
    return [(rel.get("name"), rel.get("type")) for rel in etree.fromstring(written.encode()).iter("rel")]


def test_the_header_has_the_declared_relations_and_those_used():
    declared = [("means", "rst"), ("list", "multinuc")]
    written = rsttools.write(document("(NS:reason (EDU a) (EDU b))").with_relations(declared=declared), format="rs3")
    assert declared_in(written) == [("list", "multinuc"), ("means", "rst"), ("reason", "rst")]


@pytest.mark.parametrize("tree", ["(EDU a)", "(NN:elaboration (EDU a) (EDU b))", "(NS:joint (EDU a) (EDU b))"])
def test_the_header_has_a_relation_of_each_type(tree):
    written = rsttools.write(document(tree), format="rs3")
    assert {type for _, type in declared_in(written)} == {"rst", "multinuc"}
    assert read_one(written).tree == document(tree).tree


@pytest.mark.parametrize("format", ["rs3", "rs4"])
def test_edus_with_no_tree_come_back_so(format, caplog):
    again = read_one(rsttools.write(Document.from_edus("d", ["We left", "as it snowed."]), format=format))
    assert (again.edus, again.tree, again.relations.fragments) == (["We left", "as it snowed."], None, [])
    assert not caplog.messages


def test_a_half_done_file_is_a_forest(caplog):
    (read,) = rsttools.read(CASES / "rs3/half-done.rs3")
    assert [shape(part) for part in parts_of(read.tree)] == ["1", "2", "(3 4 5 6)", "7", "8"]
    assert read_one(rsttools.write(read, format="dis")).tree == read.tree
    assert "unattached" not in rsttools.write(read, format="rs3") + rsttools.write(read, format="json")
    assert "forest of 5" in caplog.messages[0] and "rst-parse --keep-structure" in caplog.messages[0]


@pytest.mark.parametrize(
    "nodes, fragments",
    [
        (["1 a", "2 b 1 reason", "3 c"], ["(1 2) NS reason", "3"]),
        (["1 a 2 reason", "2 b", "3 c 2 reason", "4 d 0 reason"], ["(1 2 3) SNS reason", "4"]),
        (["1 a", "2 b", "3 c 1 reason", "4 d"], ["(1 3) NS reason", "2", "4"]),
        (["1 a 9 list", "2 b", "3 c 2 reason", "4 d 9 list", "9 multinuc"], ["(1 4) NN list", "(2 3) NS reason"]),
    ],
)
def test_work_in_progress_is_kept_in_silence_when_asked(nodes, fragments, caplog):
    read = read_one(rs3(*nodes), keep_structure=True)
    assert [
        f"{shape(part)} {part.nuclearity} {part.label}".strip()
        for part in read.relations.fragments or parts_of(read.tree)
    ] == fragments
    assert not caplog.messages
    if not read.tree:
        assert (
            read_one(rsttools.write(read, format="rs3"), keep_structure=True).relations.fragments
            == read.relations.fragments
        )


def test_a_group_with_one_child_is_reported_even_then(caplog):
    read = read_one(rs3("1 a 9 list", "2 b", "3 c 2 reason", "9 multinuc"), keep_structure=True)
    assert [shape(part) for part in parts_of(read.tree)] == ["1", "(2 3)"]
    assert caplog.messages == ["input: repaired: removed a group with one child (node 9)"]


def test_a_relation_that_skips_a_loose_edu_names_the_flag():
    with pytest.raises(DataError, match="node 1 has a gap .* segment 2, .*--keep-structure"):
        read_one(rs3("1 a", "2 b", "3 c 1 reason"))


@pytest.mark.parametrize(
    "nodes",
    [["1 a", "2 b", "3 c 1 reason", "4 d 2 reason"], ["1 a", "2 b 4 reason", "3 c 1 reason", "4 d 1 reason", "5 e"]],
)
def test_crossing_relations_are_never_kept(nodes):
    with pytest.raises(DataError, match="has a gap .* but not that segment$"):
        read_one(rs3(*nodes), keep_structure=True)


def test_text_after_the_document_is_ignored_with_a_warning(caplog):
    (read,) = rsttools.read(CASES / "rs3/trailing-line.rs3")
    assert read.edus == ["Ducks swim.", "Hens scratch."]
    (warning,) = caplog.messages
    assert warning.endswith("trailing-line.rs3:13: ignored the text after </rst>")
    assert read_one(f"<!-- </rst> -->{rs3('1 a')}\n<!-- saved -->\n", "rs3").edus == ["a"]
    assert len(caplog.messages) == 1


def test_a_second_document_is_not_dropped():
    with pytest.raises(DataError, match="holds one document"):
        read_one(rs3("1 a") + "\n" + rs3("1 b"))


@pytest.mark.parametrize(
    "content",
    [
        '<rst><header><rel name="reason" type="rst"/><rel name="list" type="multinuc"/></header></rst>',
        '\ufeff<relations>\n<rel name="reason" type="rst"/>\n<rel name="list" type="multinuc"/>\n</relations>',
        "reason\trst\r\nlist\tmultinuc\r\n",
        "\ufeff# ours\nreason, RST\n\nlist multinuc\nspan",
        "reason_r\nlist_m\n",
    ],
)
def test_relations_from_a_file(content, tmp_path):
    (tmp_path / "relations").write_text(content, "utf-8")
    assert read_relations(tmp_path / "relations") == [("reason", "rst"), ("list", "multinuc")]


def test_a_relation_with_no_type_is_offered_as_both(tmp_path):
    (tmp_path / "list").write_text("same unit\n")
    assert read_relations(tmp_path / "list") == [("same unit", "rst"), ("same unit", "multinuc")]


@pytest.mark.parametrize(
    "content, message", [("", "no relations"), ("<rst/>", "no relations"), ("a\nreason\tmono", ":2: expected one")]
)
def test_a_bad_list_of_relations(content, message, tmp_path):
    (tmp_path / "list").write_text(content)
    with pytest.raises(DataError, match=message):
        read_relations(tmp_path / "list")
