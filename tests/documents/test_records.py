"""JSON and CSV records: a document each, and a bad one costs no other."""

import io
import json
from unicodedata import normalize

import pytest

import rsttools
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.metadata_table import MetadataTable
from rsttools.formats.reading import ReadOptions, read_stream
from rsttools.formats.source import Source
from tests.documents.samples import parquet
from tests.support import CASES, read_items, read_one, run

RECORDS = [{"id": "a", "n": [{"k": 1}], "text": 'Say "}, [" \\'}, {"id": "b", "n": None, "text": "Two."}]


def results(content, format=None, **options):
    items = read_items(content, format, **options)
    return [item.line if isinstance(item, DataError) else item.text for item in items]


@pytest.mark.parametrize("name", ["reviews.jsonl", "reviews.csv", "reviews-semicolons.csv"])
def test_the_reviews(name, caplog):
    first, second, fourth = rsttools.read(CASES / "documents" / name)
    assert (first.id, second.id, fourth.id) == ("r1", "r2", "r4")
    assert second.text == 'I bought it because my old one broke.\n\nThe box says "quiet", and it is.'
    assert second.paragraphs == [39]
    assert second.meta == {"stars": 5 if name.endswith("jsonl") else "5", "shop": "South; upstairs"}
    assert len(caplog.messages) == 1 and "record r3 is blank" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "\r\n\r\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps(RECORDS, indent=0),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        ",\n".join(map(json.dumps, RECORDS)),
        "\ufeff" + json.dumps(RECORDS[:1]) + "\n\ufeff" + json.dumps(RECORDS[1:]),
        "\n".join(map(json.dumps, RECORDS)).replace("null", "NaN"),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("format", [None, "json", "jsonl"])
def test_every_layout_of_json(content, format):
    assert [{"id": item.id, **item.meta, "text": item.text} for item in read_items(content, format)] == RECORDS


def test_an_array_on_one_long_line():
    records = [{"text": 'a\\"' * 997 + str(number)} for number in range(700)]
    assert results(json.dumps(records)) == [record["text"] for record in records]


@pytest.mark.parametrize(
    "bad",
    [b'{"text": "cut', b'{"text": ', b"{", b"oops", b"7", b'{"text": 7}', b'{"body": "x"}', b'{"text": "caf\xe9"}']
    + [b'{"text": "x", "n": ' + b"[" * 5000 + b"]" * 5000 + b"}"],
    ids=lambda bad: str(bad[:16]),
)
def test_a_bad_json_record_costs_no_other(bad):
    items = read_items(b'{"text": "One."}\n' + bad + b'\n{"text": "Three."}\n')
    assert (items[0].id, items[1].line, items[2].id) == ("doc-1", 2, "doc-3")


def test_a_bad_element_of_an_array_costs_no_other_and_a_cut_array_is_reported():
    assert results('[{"text": "a"},\n {"text": x},\n {"text": "c"}') == ["a", 2, "c", 3]


@pytest.mark.parametrize(
    "bad",
    [b'2,"open', b"2,one, two", b"2", b"2,caf\xe9", b"2,nul\0", b'2,"say "no" twice", ok'],
    ids=lambda bad: str(bad),
)
def test_a_bad_row_costs_no_other(bad):
    assert results(b"id,text\n1,a\n" + bad + b'\n3,"c"\n4,d', "csv") == ["a", 3, "c", "d"]


@pytest.mark.parametrize(
    "table",
    [
        'ID, Stars, Text\r\nr, 2, "a, b"\r\n,,\r\n',
        "id\tStars\ttext\nr\t2\ta, b",
        "sep=;\nid;Stars;text;\nr;2;a, b;\n",
        'Export of May\n\nid,Stars,text\nid,Stars,text\nr,2,"a, b" \n',
    ],
)
def test_tables_as_they_are_saved(table):
    document = read_one(table, "csv")
    assert (document.id, document.text, document.meta) == ("r", "a, b", {"Stars": "2"})


def test_quotes_that_are_text_and_a_table_of_one_column():
    assert results('id\ttext\n1\t"Good" it is\n2\t"open\n3\tc\n', "csv") == ['"Good" it is', '"open', "c"]
    assert results('text\na, b; c\n"d\ne"\n', "csv") == ["a, b; c", "d\ne"]


def test_columns_with_no_name_or_one_name_twice():
    assert read_one(",n,n,text\n0,1,2,a", "csv").meta == {"column_1": "0", "n": "1", "n_3": "2"}


@pytest.mark.parametrize("content, format", [("key;body\n1;a\n2;b\n", "csv"), ('{"key": 1, "body": "a"}\n' * 50, None)])
def test_a_missing_field_is_one_message_that_lists_the_others(content, format):
    errors = read_items(content, format)
    assert str(errors[0]) == "input:1: there is no field 'text'; give --text-field one of: key, body"
    assert len(errors) <= 2
    assert "give --id-field one of: key, body" in str(read_items(content, text_field="body", id_field="no")[0])
    first = read_items(content, text_field="body", id_field="key")[0]
    assert (first.id, first.text, first.meta) == ("1", "a", {})


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_names_and_ids_match_whatever_their_accents_and_spaces(format, tmp_path):
    def pasted(text):
        return normalize("NFD", text).replace(" ", "\u00a0")

    record = {pasted(name): pasted(value) for name, value in {"clé": "é 1", "le récit": "à b", "âge": "9"}.items()}
    content = json.dumps(record) if format == "jsonl" else f"{','.join(record)}\n{','.join(record.values())}"
    document = read_one(content, format, text_field="le récit", id_field="clé")
    assert (document.id, document.text, document.meta) == ("é 1", pasted("à b"), {"âge": "9"})
    (tmp_path / "meta.csv").write_text(pasted("clé,café\né 1,oui"), "utf-8")
    MetadataTable(str(tmp_path / "meta.csv"), id_column="clé").add_to(document)
    assert document.meta == {"âge": "9", "café": "oui"}


def test_what_pandas_keeps_outside_its_columns():
    import pyarrow

    index = {"kind": "range", "name": "id", "start": 10, "stop": 14, "step": 2}
    pandas = {"index_columns": [index], "columns": [{"field_name": "month", "numpy_type": "period[M]"}]}
    table = pyarrow.table({"text": ["a", "b"], "month": [648, None]}, metadata={"pandas": json.dumps(pandas)})
    documents = read_items(parquet(table, row_group_size=1))
    assert [(one.id, one.meta["month"]) for one in documents] == [("10", "2024-01"), ("12", None)]
    assert [one.id for one in read_items(parquet({"text": ["a", "b"], "id": [7.0, None]}))] == ["7", "doc-2"]


def test_a_damaged_group_of_rows_costs_no_other():
    options = {"row_group_size": 1, "compression": "none", "write_page_checksum": True, "write_statistics": False}
    first, error, last = read_items(parquet({"text": ["One.", "Two.", "Three."]}, **options).replace(b"Two", b"Toe"))
    assert (first.text, last.id) == ("One.", "doc-3") and "rows 2 to 2 are damaged" in str(error)


def test_a_nested_field():
    document = read_one('{"review": {"body": "a", "stars": 2}}', text_field="review.body")
    assert (document.text, document.meta) == ("a", {"review": {"stars": 2}})


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_record_past_the_limit_costs_no_other(format):
    row = "1,{}\n" if format == "csv" else '{{"text": "{}"}}\n'
    content = "id,text\n" * (format == "csv") + row.format("a" * 20_000_001) + row.format("b")
    error, document = read_items(content, format)
    assert "limit of 20,000,000" in str(error) and document.text == "b"


@pytest.mark.parametrize(
    "start, row", [(b"id,text\n", b"1,Go.\n"), (b"", b'{"text": "Go."}\n'), (b"[", b'{"text": "Go."},')]
)
def test_records_are_streamed(start, row):
    raw = io.BytesIO(start + row * 1_000_000)
    items = read_stream(Source("input", "doc", io.BufferedReader(raw)), None, ReadOptions(text_field="text"))
    assert next(items).text == "Go." and raw.tell() < len(row) * 100_000


def test_our_own_json_still_opens_as_jsonl(tmp_path):
    document = Document.from_edus("d", ["We left", "as it rained."])
    rsttools.write(document, tmp_path / "out.jsonl")
    assert (
        list(rsttools.read(tmp_path / "out.jsonl"))
        == list(rsttools.read(tmp_path / "out.jsonl", "jsonl"))
        == [document]
    )


def test_fields_travel_down_a_pipe():
    tokens = run("rst-tok", "--text-field", "body", stdin='{"stars": 2, "note": "a\\nb", "body": "Go."}').stdout
    assert read_one(tokens).meta == {"stars": 2, "note": "a\nb"}


def test_in_place_leaves_records_alone(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "Go."}\n')
    assert "-o DIR" in run("rst-convert", "--to", "json", "--in-place", path, status=1).stderr
    assert path.read_text() == '{"text": "Go."}\n'
