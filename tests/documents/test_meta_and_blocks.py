"""Metadata and blocks travel down a pipe."""

import json
from dataclasses import replace

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rsttools
from rsttools.core.blocks import with_typed_lists
from rsttools.core.document import Block, Document
from rsttools.core.errors import DataError
from tests.support import CASES, outline, read_one

GO = "1\tGo" + "\t_" * 8 + "\n\n"
GUM = "# newdoc id = d\n# meta::genre = whow\n#meta::count=0\n" + "".join(
    (f"# newpar\n# newpar_block = {blocks}\n" if blocks else "") + GO.replace("Go", word)
    for word, blocks in [
        ("Title", 'head rend:::"bold" (1 s)'),
        ("Steps", "head (1 s)"),
        ("One", 'figure rend:::"a | p (9 s)" (0 s) | list type:::"ordered" (3 s) | item n:::"1" (2 s)'),
        ("more", ""),
        ("Two", "item (1 s)"),
        ("Tips", "head (1 s)"),
        ("Rest", "p (4 s)"),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.text(), values, max_size=3),
    max_leaves=4,
)


def again(document, format):
    return read_one(rsttools.write(document, format=format), format)


@given(st.dictionaries(st.text() | st.text('a= "\\'), VALUES | st.sampled_from(["2", "true", '"a"']), max_size=4))
def test_any_metadata_survives_conllu(meta):
    assert json.dumps(again(replace(read_one(GO), meta=meta), "conllu").meta) == json.dumps(meta)


def test_metadata_is_written_as_gum_has_it():
    written = rsttools.write(replace(read_one(GO), meta={"shop": "North", "stars": 2}), format="conllu")
    assert written.startswith(
        '# newdoc id = doc\n# meta::shop = North\n# meta::stars = 2\n# rst_meta_json = ["stars"]\n'
    )


def test_gums_comments_give_metadata_and_blocks_and_stay_as_they_are():
    document = read_one(GUM)
    assert document.meta == {"genre": "whow", "count": "0"}
    assert outline(document) == [
        *("section", "  heading Title"),
        *("  section", "    heading Steps", "    list", "      item One more", "      item Two"),
        *("  section", "    heading Tips", "    paragraph Rest"),
    ]
    assert rsttools.write(document, format="conllu") == GUM


@pytest.mark.parametrize("format", ["json", "conllu"])
def test_metadata_from_a_data_frame(format):
    meta = {"n": numpy.int64(2), "missing": float("nan"), "day": numpy.datetime64("2024-05-01"), 7: "x"}
    written = rsttools.write(replace(read_one(GO), meta=meta), format=format)
    assert "NaN" not in written
    assert read_one(written).meta == {"n": 2, "missing": None, "day": "2024-05-01", "7": "x"}


def test_changed_metadata_replaces_the_old():
    assert again(replace(read_one(GUM), meta={"genre": "news"}), "conllu").meta == {"genre": "news"}


@pytest.mark.parametrize("format", ["conllu", "tok"])
def test_blocks_keep_their_places_and_lines(format):
    document = with_typed_lists(Document("d", (CASES / "text/clauses.txt").read_text()))
    document.blocks.append(Block("quote", document.text.index("Supplier"), document.text.index(" unless")))
    assert again(again(document, format), format).blocks == document.blocks


def test_json_keeps_metadata_and_blocks():
    document = replace(with_typed_lists(Document("d", "- a\n- b")), meta={"stars": 2, "tags": ["x", None]})
    record = json.loads(rsttools.write(document, format="json"))
    assert record["meta"] == {"stars": 2, "tags": ["x", None]}
    assert record["blocks"][2] == {"kind": "item", "start": 4, "end": 7, "lines": [2, 2]}
    assert again(document, "json") == document


def test_json_of_version_1_gets_metadata_and_blocks_from_its_comments():
    record = json.loads(rsttools.write(read_one(GUM), format="json")) | {"format_version": 1}
    del record["meta"], record["blocks"]
    migrated = read_one(json.dumps(record))
    assert migrated == read_one(GUM)
    assert rsttools.write(migrated, format="conllu") == GUM


@pytest.mark.parametrize(
    "places, message", [([(0, 99)], "outside the text"), ([(0, 5), (4, 7)], "do not nest"), ([(4, 7), (0, 3)], "order")]
)
def test_bad_blocks_in_json(places, message):
    blocks = [{"kind": "item", "start": start, "end": end} for start, end in places]
    with pytest.raises(DataError, match=message):
        read_one(json.dumps({"format_version": 2, "id": "d", "text": "- a\n- b", "blocks": blocks}))
