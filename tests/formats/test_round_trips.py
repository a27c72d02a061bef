import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rsttools
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.tree import Split, from_splits
from rsttools.formats.catalog import FORMATS, OUTPUT_FORMATS
from rsttools.formats.format import Layer
from tests.strategies import documents
from tests.support import CASES, document, read_items, read_one, visible

ROUND_TRIP_FORMATS = [name for name, format in FORMATS.items() if format.round_trips and not format.companions]
TREE_FORMATS = [name for name in ROUND_TRIP_FORMATS if Layer.TREE in FORMATS[name].holds]
# Only the parser has doubts to write.
CONVERTED_FORMATS = [name for name in OUTPUT_FORMATS if name != "doubts"]
NOT_XML = r"[\x00-\x08\x0e-\x1b\ufffe\uffff]"
MAY_REFUSE = {"dis": r"<P>|\0|(_!|!_)\s*\)", "rs3": NOT_XML, "rs4": NOT_XML, "json": "(?!)"}


@pytest.mark.parametrize("format", ROUND_TRIP_FORMATS)
@given(documents())
def test_any_tree_survives_or_is_refused_for_a_true_reason(format, original):
    try:
        written = rsttools.write(original, format=format)
    except DataError as error:
        assert f"{format} cannot hold" in str(error)
        assert re.search(MAY_REFUSE.get(format, r"\0|\ufeff"), original.text)
        return
    again = read_one(written, format)
    assert visible(again.text) == visible(original.text)
    if Layer.EDUS in FORMATS[format].holds:
        assert again.edus == original.edus
    if format in TREE_FORMATS:
        assert again.tree == original.tree
        assert read_one(written).tree == original.tree, "told by its first bytes"


@pytest.mark.parametrize("format", ROUND_TRIP_FORMATS)
def test_awkward_text_survives(format):
    text = (CASES / "text/awkward.txt").read_text("utf-8")
    edus = [paragraph for paragraph in text.split("\n") if paragraph]
    tree = from_splits(3, {(0, 2): Split(0, "NS", "reason"), (1, 2): Split(1, "NN", "list")})
    written = rsttools.write(Document.from_edus("awkward", edus).with_tree(tree), format=format)
    assert visible(read_one(written, format).text) == visible(text)


@pytest.mark.slow
@pytest.mark.parametrize("format", ROUND_TRIP_FORMATS)
@given(data=st.data())
def test_a_mangled_file_gives_documents_that_convert_or_clear_errors(format, data):
    original = next(rsttools.read(CASES / "rs4/signals.rs4"))
    content = bytearray(rsttools.write(original, format=format).encode())
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        digit = re.search(rb"\d", content[start:])
        start += digit.start() if digit and data.draw(st.booleans()) else 0
        junk = st.binary(max_size=2) | st.sampled_from([b"0", b"1", b"3", b"9", b"-1", b"\n", b"\t", b"(", b")", b'"'])
        content[start : start + data.draw(st.sampled_from([0, 1, 1, 1, 7, 60]))] = data.draw(junk)
    for item in read_items(bytes(content), format):
        if isinstance(item, DataError):
            assert str(item).startswith("input") and "\n" not in str(item)
            continue
        for target in CONVERTED_FORMATS:
            try:
                assert rsttools.write(item, format=target)
            except DataError as error:
                assert "cannot hold" in str(error) or "no tree" in str(error) or "no EDUs" in str(error)


def chain(depth, nuclearity, left):
    splits = {
        ((0, depth - i) if left else (i, depth)): Split(depth - i - 1 if left else i, nuclearity, "list")
        for i in range(depth)
    }
    return Document.from_edus("deep", ["Go on."] * (depth + 1)).with_tree(from_splits(depth + 1, splits))


@pytest.mark.parametrize("format", TREE_FORMATS)
@pytest.mark.parametrize("nuclearity, left", [("NS", True), ("NN", False)])
def test_a_tree_5000_levels_deep(format, nuclearity, left):
    deep = chain(5000, nuclearity, left)
    written = rsttools.write(deep, format=format)
    assert read_one(written, format).tree == deep.tree
    assert len(written) < 12 * len(rsttools.write(chain(500, nuclearity, left), format=format))


@pytest.mark.parametrize("format", ["tree", "svg", "html"])
def test_a_deep_tree_is_drawn_in_linear_size(format):
    large, small = (rsttools.write(chain(depth, "SN", False), format=format) for depth in (5000, 500))
    assert len(large) < 12 * len(small)


@pytest.mark.parametrize("format", CONVERTED_FORMATS)
def test_one_edu(format):
    written = rsttools.write(document("(EDU Closed today.)"), format=format)
    assert written.count("\n") == 1 if format == "rels" else "Closed" in written
    if format in TREE_FORMATS:
        again = read_one(written)
        assert (again.edus, again.tree.span) == (["Closed today."], (0, 0))


@pytest.mark.parametrize("format", [name for name in ROUND_TRIP_FORMATS if FORMATS[name].stream])
def test_a_stream_keeps_ids_and_order(format):
    originals = [document(f"(NS:reason (EDU {word} one) (EDU two))") for word in ("b", "a")]
    originals[0].id, originals[1].id = "z doc", "a/doc"
    again = read_items(rsttools.write(originals, format=format))
    assert [(item.id, item.edus) for item in again] == [(item.id, item.edus) for item in originals]


@pytest.mark.parametrize("format", ["dis", "rsd", "brackets"])
def test_trees_joined_by_cat(format):
    written = rsttools.write(document("(NS:reason (EDU one) (EDU two))"), format=format)
    assert [item.id for item in read_items(written + "\ufeff" + written)] == ["doc", "doc-2"]


@pytest.mark.parametrize("format", ROUND_TRIP_FORMATS)
def test_windows_spellings_give_the_same_document(format):
    written = rsttools.write(document("(NS:reason (EDU Zoë left) (EDU as it rained))"), format=format)
    windows = "\ufeff" + written.replace("\n", "\r\n") + "\r\n"
    for item in (read_one(windows, format), read_one(windows.encode("utf-16-le"), format, encoding="utf-16")):
        assert rsttools.write(item, format="text") == "Zoë left as it rained\n"
        assert item.tree == read_one(written, format).tree
    assert "--encoding" in str(read_items(written.encode("cp1252"), format)[0])
