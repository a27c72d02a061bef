import io
from itertools import permutations

import pytest

import rsttools
from rsttools import DataError, Document
from tests.support import document, run


def joined(ids, table):
    stream = rsttools.write([Document(id, "Some text.") for id in ids], format="json")
    return {each.id: each.meta["age"] for each in list(rsttools.read(io.StringIO(stream), meta=table))}


@pytest.mark.parametrize("ids", list(permutations(["s1", "a/s1", "b/s1"])))
def test_a_row_goes_to_the_document_that_it_fits_exactly(ids, tmp_path):
    (tmp_path / "ages.csv").write_text("id,age\ns1,30\ns2.txt,40\n")
    assert joined([*ids, "a/s2"], tmp_path / "ages.csv") == {"s1": "30", "a/s1": None, "b/s1": None, "a/s2": "40"}


def test_a_row_that_fits_two_documents_loosely_is_an_error_after_all_have_come_out(tmp_path):
    (tmp_path / "ages.csv").write_text("id,age\ns1,30\n")
    for name in ("a/s1", "b/s1", "b/s2"):
        rsttools.write(document("(EDU Yes.)"), tmp_path / f"trees/{name}.dis")
    documents = []
    with pytest.raises(DataError, match="fits each of a/s1, b/s1"):
        for each in rsttools.read(tmp_path / "trees", meta=tmp_path / "ages.csv"):
            documents.append(each)
    assert [each.meta for each in documents] == [{"age": None}] * 3
    (tmp_path / "ages.csv").write_text("id,age\na/s1,30\nb/s1,40\n")
    assert next(rsttools.read(tmp_path / "trees/b", meta=tmp_path / "ages.csv")).meta == {"age": "40"}


def test_the_table_has_its_own_id_column_and_encoding(tmp_path):
    (tmp_path / "a.dis").write_text(rsttools.write(document("(EDU Grüße)")), "utf-8")
    (tmp_path / "t.csv").write_text("file;town\na;Köln\n", "cp1252")
    command = "rst-convert", "a.dis", "--to", "csv", "--meta", "t.csv", "--meta-id", "file"
    assert "--meta-encoding" in run(*command, cwd=tmp_path, status=1).stderr
    table = run(*command, "--meta-encoding", "cp1252", cwd=tmp_path).stdout
    assert "Grüße" in table and "Köln" in table
    with pytest.raises(DataError, match="--meta-id one of: file, town"):
        list(rsttools.read(tmp_path / "a.dis", meta=tmp_path / "t.csv", meta_encoding="cp1252"))


def test_a_blank_cell_erases_no_field(tmp_path):
    (tmp_path / "more.csv").write_text("id,stars,town\na,,\nb,4,Oslo\n")
    (tmp_path / "reviews.csv").write_text("id,text,stars\na,Good.,5\nb,Bad.,1\n")
    found = [each.meta for each in rsttools.read(tmp_path / "reviews.csv", meta=tmp_path / "more.csv")]
    assert found == [{"stars": "5", "town": ""}, {"stars": "4", "town": "Oslo"}]
