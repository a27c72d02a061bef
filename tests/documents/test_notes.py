"""Input that is not what it was taken for, or not whole, gets a word."""

import io
import os
import re
import textwrap
import zipfile

import pytest

import rsttools
from rsttools.core.errors import DataError
from tests.support import CASES, document, read_items, read_one, run, shell

TWEETS = """just missed the last ferry again and now i live on this bench #commute
why does the kettle only leak when guests are over
new boots arrived and they are two left feet, thanks a lot @shoeshop
cannot believe how early it gets dark now, send soup and blankets please
three herons on the weir this morning
"""
PROSE = " ".join((CASES / "text/ferry.txt").read_text().split())
CONLLU = "# newdoc id = d\n# text = We left early\n" + "".join(
    f"{id}\t{form}" + "\t_" * 8 + "\n" for id, form in enumerate(["We", "left", "early"], 1)
)


def zipped(name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(name, "x")
    return content.getvalue()


@pytest.mark.parametrize(
    "text, note",
    [
        (TWEETS, "close call: it joined lines .* --paragraphs line"),
        (TWEETS * 3 + "\n" + TWEETS, "close call: it joined lines"),
        (textwrap.fill(PROSE.upper(), 60), "close call: it took each line .* --paragraphs blank"),
        ("( (S (NP (PRP We)) (VP (VBD left))))\n", "Penn Treebank"),
        ("We\nleft\nearly\n.\n", "one token a line"),
        ("id,text\n1,We left.\n", "--from csv"),
        ("# Title\n\nSee **this**.", "--from markdown"),
    ],
    ids=range(7),
)
def test_text_that_may_be_something_else(text, note, caplog):
    assert read_one(text).text == text
    assert len(caplog.messages) == 1 and re.search(note, caplog.text)


def test_ordinary_text_and_a_chosen_rule_get_no_note(caplog):
    for name in ("ferry*", "recipe*", "clauses*", "awkward*"):
        for path in CASES.glob(f"text/{name}"):
            read_one(path.read_bytes())
    for width in range(40, 101, 10):
        read_one(textwrap.fill(PROSE, width))
    assert len(read_one(TWEETS, paragraphs="line").paragraphs) == 4
    assert caplog.messages == []


@pytest.mark.parametrize(
    "name, content, command",
    [
        ("a.ods", zipped("x"), "--convert-to xlsx"),
        ("a.rtf", rb"{\rtf1 Hi}", "pandoc -f rtf"),
        ("a.bin", b"\x7fELF\x00\xff", "it is binary"),
    ],
    ids=range(3),
)
def test_a_binary_file_names_its_converter(name, content, command, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=command.replace("|", r"\|")):
        list(rsttools.read(tmp_path / name))


@pytest.mark.parametrize(
    "content, warning",
    [
        (CONLLU, "input:5: the input may have been cut off: document d lacks its closing blank line"),
        (CONLLU + "\n# sent_id = 2\n", "cut off"),
        (CONLLU + "\n# newdoc id = e\n", "cut off"),
        (
            re.sub("2\tleft.*\n", "", CONLLU) + "\n",
            "input:3: document d: this sentence lacks a row: there is no word 2",
        ),
        (re.sub("1\tWe.*\n", "", CONLLU) + "\n", "there is no word 1"),
        (re.sub("3\tearly.*\n", "", CONLLU) + "\n", "its rows stop at 'left'"),
        (CONLLU.replace("left\t_\t_\t_\t_\t_", "left\t_\t_\t_\t_\t4") + "\n", "there is no word 4"),
    ],
    ids=range(7),
)
def test_conllu_that_is_not_whole(content, warning, caplog):
    read_items(CONLLU + "\n")
    assert caplog.messages == []
    assert read_one(content).id == "d"
    assert len(caplog.messages) == 1 and warning in caplog.text


def test_a_folder_says_what_it_skips_but_for_our_own_pictures(tmp_path, caplog):
    for name in ("q.txt", "q.edus", "page.html"):
        (tmp_path / name).write_text("Go.")
    rsttools.write(document("(NN:list (EDU a) (EDU b))"), tmp_path / "picture.html")
    assert [item.id for item in rsttools.read(tmp_path)] == ["page", "q"]
    assert len(caplog.messages) == 1 and "q.txt is skipped for q.edus" in caplog.text
    caplog.clear()
    assert len(list(rsttools.read(tmp_path, "text"))) == 2 and caplog.messages == []


def test_two_files_of_one_name_repeat_no_sentence_id():
    written = rsttools.write([read_one("Go.\n\nNow.")] * 3, format="conllu")
    ids = re.findall("# sent_id = (.*)", written)
    assert len(set(ids)) == 6 and ids[:3] == ["doc-1", "doc-2", "doc-2-1"]
    assert rsttools.write(read_items(written), format="conllu") == written


def test_a_page_is_never_replaced_by_its_picture(tmp_path):
    (page := tmp_path / "a.html").write_text("<p>Go.")
    assert "-o DIR" in run("rst-convert", "--to", "html", "--in-place", page, status=1).stderr
    assert "this is an input" in run("rst-convert", "--to", "html", "-o", tmp_path, tmp_path, status=1).stderr
    assert page.read_text() == "<p>Go."


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_that_cannot_be_written(option):
    assert shell(f"rst-tok {option} > /dev/full", status=1).stderr == "rst-tok: stdout: No space left on device\n"
