import csv
import io
import json
from dataclasses import replace

import pytest

import rsttools
from rsttools import DataError, Document
from tests.query.samples import EDUS, game
from tests.support import document


def rows_of(documents):
    return list(csv.DictReader(io.StringIO(rsttools.write(documents, format="csv"), newline="")))


def column(rows, name):
    return " ".join(row[name] or "." for row in rows)


def test_a_row_an_edu():
    source = game(stars=4)
    source.tree.probability = 0.123456
    source.boundaries[1] = source.boundaries[1]._replace(probability=0.75)
    rows = rows_of(source)
    assert list(rows[0])[:8] == ["document", "edu", "start", "end", "text", "head", "relation", "depth"]
    assert [source.text[int(row["start"]) : int(row["end"])] for row in rows] == [row["text"] for row in rows] == EDUS
    assert column(rows, "head") == "2 0 2 2 2 5 5 9 2"
    assert column(rows, "head").split() == [
        line.split("\t")[6] for line in rsttools.write(source, format="rsd").splitlines()
    ]
    assert column(rows[:4], "relation") == "adversative-concession ROOT elaboration-attribute same-unit"
    assert column(rows[:4], "role") == "satellite root satellite nucleus"
    assert column(rows, "depth") == "1 0 1 0 1 1 1 2 1"
    assert column(rows, "probability") == ". . . . . . . . 0.1235"
    assert column(rows[:3], "boundary_probability") == ". 0.75 ."
    assert (column(rows, "sentence"), column(rows, "paragraph")) == ("1 1 1 1 2 2 2 3 3", "1 1 1 1 1 1 1 2 2")
    assert {row["stars"] for row in rows} == {"4"}


def test_no_metadata_is_lost_under_one_header():
    first, second = rows_of([game(text="mine", tags=["a"]), game("b", tags=None, late="x\ny")])[8:10]
    assert (first["text"], first["meta_text"], first["tags"], first["other_meta"]) == (EDUS[8], "mine", '["a"]', "")
    assert (second["meta_text"], json.loads(second["other_meta"])) == ("", {"late": "x\ny"})


def test_no_cell_is_a_formula():
    source = replace(document('(NS:@x (EDU =1+1) (EDU - a, "b"))'), id="+id", meta={"=key": "=value"})
    second = rows_of(source)[1]
    assert [second[name] for name in ("document", "text", "relation", "'=key")] == [
        "'+id",
        '\'- a, "b"',
        "'@x",
        "'=value",
    ]


def test_edus_without_a_tree_have_rows_and_plain_text_has_none():
    assert column(rows_of(Document.from_edus("d", ["a", "b"])), "head") == ". ."
    with pytest.raises(DataError, match="run rst-seg first"):
        rows_of(Document("d", "Some text."))
