"""Which files of a folder are read, and their ids."""

import gzip
import io

import pytest

import rsttools
from rsttools.core.errors import DataError
from rsttools.formats.reading import ReadOptions, read_strictly


def ids(tmp_path, files, *named):
    for name in files.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("(EDU Text.)" if name.endswith("brackets") else "Text.")
    paths = [tmp_path / name for name in named] or [tmp_path]
    return [document.id for document in read_strictly(paths, ReadOptions())]


@pytest.mark.parametrize(
    "files, named, expected",
    [
        ("b.txt legal/a.txt .git/c.txt", (), "b legal/a"),
        ("api/index.txt guide/index.txt guide/x.txt", ("api", "guide"), "api/index guide/index x"),
        ("a/d/x.txt b/d/x.txt", ("a/d/x.txt", "b/d/x.txt"), "a/d/x b/d/x"),
        ("report.md report.txt", (), "report.md report.txt"),
        ("report.md report.txt report.md.brackets", (), "report.md report.txt"),
        ("a.txt a.edus a.brackets", (), "a"),
        ("a.txt a.md", ("a.txt", "a.md", "a.md"), "a.txt a.md a.md-2"),
    ],
)
def test_ids(tmp_path, files, named, expected):
    assert ids(tmp_path, files, *named) == expected.split()


def test_links_that_loop_do_no_harm(tmp_path):
    (tmp_path / "z").mkdir()
    (tmp_path / "z/up").symlink_to(tmp_path)
    (tmp_path / "alias").symlink_to(tmp_path / "z")
    assert ids(tmp_path, "z/a.txt") == ["z/a"]


def test_files_with_no_text_are_passed_over_with_one_note_but_a_folder_needs_a_document(tmp_path, caplog):
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\r\n")
    (tmp_path / "font.bin").write_bytes(bytes(range(256)))
    with pytest.raises(DataError, match="has no documents"):
        list(rsttools.read(tmp_path))
    caplog.clear()
    assert ids(tmp_path, "a.txt") == ["a"] and len(caplog.messages) == 1


@pytest.mark.parametrize("format", ["json", "conllu"])
def test_the_source_travels(tmp_path, format):
    (path := tmp_path / "a b.txt").write_text("One.\n\nTwo.")
    rsttools.write(rsttools.read(path), tmp_path / f"out.{format}")
    (document,) = rsttools.read(tmp_path / f"out.{format}")
    assert (document.source, document.origin.line_starts) == (str(path), [(0, 1), (6, 3)])


def test_conllu_that_passes_through_gains_no_source(tmp_path):
    content = rsttools.write(rsttools.read(io.StringIO("One.")), tmp_path / "a.conllu")
    assert "rst_source" not in content and rsttools.write(rsttools.read(tmp_path), format="conllu") == content


def test_gzip_goes_around_any_format_up_to_a_limit(tmp_path, monkeypatch):
    (path := tmp_path / "a.md.gz").write_bytes(gzip.compress(b"# Title\n" + b" " * 100_000))
    assert [(document.id, document.text) for document in rsttools.read(tmp_path)] == [("a", "Title")]
    monkeypatch.setattr("rsttools.formats.reading.MAX_EXPANDED", 50_000)
    with pytest.raises(DataError, match="expands to more than"):
        list(rsttools.read(path))
    path.write_bytes(path.read_bytes()[:20])
    with pytest.raises(DataError, match="cut short"):
        list(rsttools.read(path))


def test_stored_ids_are_unique_in_a_run(tmp_path):
    for name, ids in {"pre/s1": ["s1"], "post/s1": ["s1"], "more": ["x", "x", "x-2"]}.items():
        rsttools.write([rsttools.Document(id, "Text.") for id in ids], tmp_path / f"{name}.json")
    assert [document.id for document in rsttools.read(tmp_path)] == ["x", "x-2", "x-2-2", "post/s1", "pre/s1"]


@pytest.mark.parametrize("pattern, left", [("*.md", "a old/a"), ("old", "a b"), ("old/*", "a b"), ("a.txt", "b old/a")])
def test_exclude(tmp_path, pattern, left):
    ids(tmp_path, "a.txt b.md old/a.txt")
    assert [document.id for document in rsttools.read(tmp_path, exclude=pattern)] == left.split()
