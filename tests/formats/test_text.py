import textwrap

import pytest

import rsttools
from rsttools.formats.detect import document_id
from tests.support import CASES, document, needs_pandoc, read_one

PROSE = (CASES / "text/ferry.txt").read_text().split("\n\n", 1)[1].replace("\n\n", " ").strip()


def paragraphs(text, rule="auto"):
    return rsttools.write(read_one(text, "text", paragraphs=rule), format="text").rstrip("\n").split("\n\n")


@pytest.mark.parametrize("path", sorted(CASES.glob("text/ferry*.txt")), ids=lambda path: path.name)
def test_the_ferry_texts_have_the_same_three_paragraphs(path):
    assert rsttools.write(rsttools.read(path), format="text") == (CASES / "text/ferry.txt").read_text()


@pytest.mark.parametrize("width", [30, 50, 72, 100, 160])
def test_hard_wrapped_lines_are_not_paragraphs(width):
    assert paragraphs(textwrap.fill(PROSE, width) + "\n\n") == [PROSE]


def test_a_short_line_in_wrapped_text_ends_a_paragraph():
    assert paragraphs("Ferry news\n" + textwrap.fill(PROSE, 70)) == ["Ferry news", PROSE]


@pytest.mark.parametrize("lines", [["Harbour ferry returns to service", "It is running again."], PROSE.split(". ")])
def test_whole_lines_are_paragraphs(lines):
    assert paragraphs("\r".join(lines)) == lines


def test_a_short_line_in_wrapped_chinese_ends_a_paragraph():
    wrapped = textwrap.fill("因为风太大，渡轮今天停航，如果天气好转，明天就会恢复。" * 4, 36)
    assert paragraphs("渡轮消息\n" + wrapped) == ["渡轮消息", wrapped.replace("\n", "")]


def test_explicit_rules():
    assert paragraphs("a\nb\n\nc", "line") == ["a", "b", "c"]
    assert paragraphs("A.\r\nB.", "blank") == ["A. B."]


@pytest.mark.parametrize(
    "text", ["# Title\n\nText.", "(Root beer) is sweet.", "{braces} open it", "<b>Bold</b>", "1\tThing\n2\tOther\n"]
)
def test_text_that_starts_like_a_format_is_text(text):
    assert read_one(text).text == text


@pytest.mark.parametrize(
    "name, id",
    [("wsj_0600.out.dis", "wsj_0600"), ("a.b.TXT", "a.b"), ("file1", "file1"), ("x.txt.conllu", "x"), ("dis", "dis")],
)
def test_ids(name, id):
    assert document_id(name) == id


def test_a_folder_gives_the_richest_file_for_each_id(tmp_path):
    files = {
        "b.out": "Text.",
        "b.out.edus": "  Text.",
        "b.out.dis": "( Root (leaf 1) (text _!Text._!) )",
        "a.out": "One two",
        "a.out.edus": "  One\n  two\n",
        ".hidden.txt": "No.",
        "a.svg": "<svg/>",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "sub").mkdir()
    found = [(item.id, item.edus, bool(item.tree)) for item in rsttools.read(tmp_path)]
    assert found == [("a", ["One", "two"], False), ("b", ["Text."], True)]


@needs_pandoc
def test_a_tex_file_is_read_unless_we_drew_it(tmp_path):
    (tmp_path / "paper.tex").write_text("We \\emph{left}.")
    assert rsttools.write(document("(EDU Hello)"), tmp_path / "figure.tex").count("tikzpicture")
    for path in (tmp_path, tmp_path / "paper.tex"):
        assert [(read.id, read.text) for read in rsttools.read(path)] == [("paper", "We left.")]


def test_a_mistyped_paragraph_rule_is_refused():
    with pytest.raises(rsttools.ConfigError, match="auto, blank, line, not 'Blank'"):
        read_one("Hello.", paragraphs="Blank")
