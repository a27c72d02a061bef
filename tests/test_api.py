import csv
import gzip
import io

import pytest

import rsttools
from tests.support import CASES, document, read_one, run, shape

LIST = "(NN:joint-list (EDU a) (NN:joint-list (EDU b) (EDU c)))"


def test_convert_gives_one_document_for_one_and_an_iterator_for_many():
    merged = rsttools.convert(document(LIST), nary=True, labels="coarse")
    assert (shape(merged.tree), merged.tree.label) == ("(1 2 3)", "joint")
    assert shape(next(rsttools.convert([merged, None], binarize=True)).tree) == "(1 (2 3))"
    with pytest.raises(rsttools.ConfigError, match="undo each other"):
        rsttools.convert(merged, nary=True, binarize=True)


def test_convert_gives_what_the_command_gives():
    path = CASES / "dis/other-delimiter.dis"
    printed = run("rst-convert", "--to", "rsd", "--binarize", "--labels", "rstdt", path).stdout
    assert rsttools.write(rsttools.convert(path, binarize=True, labels="rstdt"), format="rsd") == printed


def test_a_list_of_relations_replaces_the_declarations_and_keeps_the_labels_in_use(tmp_path):
    (tmp_path / "menu.txt").write_text("reason rst\ncontrast multinuc\n")
    original = document(LIST).with_relations(declared=[("unused", "rst")])
    arguments = "rst-convert", "--to", "rs3", "--relations", tmp_path / "menu.txt"
    done = run(*arguments, stdin=rsttools.write(original, format="rs3"))
    declared = set(read_one(done.stdout).relations.declared)
    assert declared == {("reason", "rst"), ("contrast", "multinuc"), ("joint-list", "multinuc")}
    assert done.stderr.endswith("declared too: joint-list\n")
    assert rsttools.write(rsttools.convert(original, relations=tmp_path / "menu.txt"), format="rs3") == done.stdout


def test_evaluate_compares_two_predictions():
    report = rsttools.evaluate(document(LIST), document(LIST.replace("list", "other")), document(LIST))
    assert report["comparison"]["parseval"]["full"]["difference"] == 100


@pytest.mark.parametrize("wrong", [None, float("nan"), 3, b"a.dis", ["a.dis"], [None], {"text": "a"}, io.StringIO()])
def test_a_wrong_type_says_what_is_accepted(wrong):
    good = document(LIST)
    calls = {
        "documents must be a Document": lambda: rsttools.write(wrong),
        "documents must be a Document,": lambda: list(rsttools.convert(wrong)),
        "gold must be a Document": lambda: rsttools.evaluate(wrong, good),
        "predicted must be a Document": lambda: rsttools.evaluate(good, wrong),
        "path must be a str or a Path": lambda: rsttools.read(wrong),
        "labels must be a str": lambda: rsttools.evaluate(good, good, labels=wrong),
    }
    if isinstance(wrong, io.StringIO):
        del calls["path must be a str or a Path"]
    for message, call in calls.items():
        with pytest.raises(TypeError, match=message):
            call()


def test_swapped_arguments_write_nothing():
    with pytest.raises(TypeError, match="path must be a str or a Path, not Document"):
        rsttools.write("out.dis", document(LIST))


def test_documents_that_share_an_id_are_numbered_with_a_warning(caplog):
    given = [document(LIST) for _ in range(3)]
    first = given[0].id
    ids = [first, f"{first}-2", f"{first}-3"]
    assert [chunk.document for chunk in rsttools.chunk(given)] == ids
    assert caplog.text.count("an earlier document has this id") == 2
    assert [group["group"] for group in rsttools.stats(given, by="document")["groups"]] == ids
    assert sorted({match.document.id for match in rsttools.grep(given)}) == ids
    assert [each.id for each in rsttools.prune(given, depth=0)] == [each.id for each in rsttools.convert(given)] == ids
    assert [row["document"] for row in csv.DictReader(io.StringIO(rsttools.write(given, format="csv")))][::3] == ids
    assert {each.id for each in given} == {first}
    with pytest.raises(rsttools.DataError, match="another document in the same list"):
        rsttools.evaluate([given[0].with_origin(read_from=None)] * 2, given)


def test_a_written_file_is_what_its_extension_says(tmp_path):
    tree = document('(NN:joint-list (EDU a, "b") (EDU c))')
    rsttools.write(tree, tmp_path / "x.tsv")
    with (tmp_path / "x.tsv").open(newline="") as table:
        assert [row["text"] for row in csv.DictReader(table, delimiter="\t")] == tree.edus
    text = rsttools.write(tree, tmp_path / "x.json.gz")
    assert gzip.decompress((tmp_path / "x.json.gz").read_bytes()).decode() == text and text.startswith("{")
    assert rsttools.write(tree, tmp_path / "x.out").startswith("( Root")
    for name in ("x.png", "x.xml", "x.pdf"):
        with pytest.raises(rsttools.ConfigError, match="unknown format"):
            rsttools.write(tree, tmp_path / name)
        assert not (tmp_path / name).exists()


@pytest.mark.parametrize("format", ["csv", "dis", "conllu", "rs3"])
def test_a_blank_document_is_left_out_with_a_warning(format, caplog):
    assert "joint-list" in rsttools.write([rsttools.Document("blank", ""), document(LIST)], format=format)
    assert "document blank: it has no prose" in caplog.text


def test_several_documents_for_a_format_of_one_name_no_option_of_a_command():
    with pytest.raises(rsttools.ConfigError, match="each to a file of its own"):
        rsttools.write([document(LIST)] * 2, format="rs3")


def test_a_whole_table_is_not_taken_for_its_column_names():
    class Table(list):
        columns = ("id", "text")

    with pytest.raises(TypeError, match="one column"):
        rsttools.load("en-fast").parse_many(Table(Table.columns))
