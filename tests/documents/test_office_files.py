"""PDF, what pandoc reads, notebooks, mail, subtitles and Parquet."""

import json
import zipfile

import pytest

import rsttools
from rsttools.core.errors import DataError
from tests.documents.test_keeping_everything import with_any_tree
from tests.support import CASES, needs_pandoc, outline, read_items, read_one, run

REPORT = """---
title: Pumps
author: The works
---

# Faults

It lifts 10^6^ litres, because it is *large*.

1. Stop it.
2. Drain it.

| Sign | Remedy |
| --- | --- |
| Hum | Oil |
"""


def pdf_of(path, pages):
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with PdfPages(path, metadata={"Title": "Pumps"}) as pdf:
        for lines in pages:
            figure = Figure()
            for number, (text, size) in enumerate(lines):
                figure.text(0.1, 0.9 - 0.05 * number, text, size=size)
            pdf.savefig(figure)
    return path


def test_a_pdf_keeps_its_hyphens():
    (document,) = rsttools.read(CASES / "documents/hyphens.pdf")
    wanted = ["well-known", "COVID-19", "Anglo-Saxon", "1990-1995", "pre- and post-war"]
    assert [word for word in wanted if word not in document.text] == []


def test_a_pdf_has_headings_metadata_and_pages(tmp_path):
    pages = [[("Faults", 20), ("The pump hums when it is dry.", 10)], [], [("Oil it once a week.", 10)]]
    (document,) = rsttools.read(pdf_of(tmp_path / "a.pdf", pages))
    assert outline(document)[:2] == ["section", "  heading Faults"] and document.meta == {"title": "Pumps"}
    chunks = rsttools.chunk(with_any_tree(document), max_words=8)
    assert [(chunk.pages, chunk.lines) for chunk in chunks] == [((1, 1), None), ((3, 3), None)]
    with pytest.raises(DataError, match="no text, as in a scan"):
        list(rsttools.read(pdf_of(tmp_path / "scan.pdf", [[]])))
    assert "damaged" in str(read_items(b"%PDF-1.4\n")[0])


@pytest.mark.parametrize(
    "name, wanted", [("soft-hyphens", "harbour, because the old report"), ("chapters", "Chapter 2")]
)
def test_pdftext(name, wanted):
    assert wanted in next(rsttools.read(CASES / f"documents/{name}.pdftext")).text


@needs_pandoc
@pytest.mark.slow
@pytest.mark.parametrize("extension", ["docx", "odt", "epub", "tex", "rst"])
def test_pandocs_formats_give_blocks_and_facts(tmp_path, extension):
    run("pandoc", "--standalone", "-o", path := tmp_path / f"a.{extension}", stdin=REPORT)
    (document,) = rsttools.read(tmp_path)
    found = [line.strip() for line in outline(document)]
    assert {"heading Faults", "paragraph 2. Drain it.", "table Sign | Remedy Hum | Oil"} <= set(found)
    assert document.id == "a" and "It lifts 10^6 litres, because it is large." in document.text
    assert extension in ("odt", "rst") or document.meta["title"] == "Pumps"
    lines = next(block.lines for block in document.blocks if document.text.startswith("It lifts", block.start))
    assert "It lifts" in path.read_text().split("\n")[lines[0] - 1] if extension in ("tex", "rst") else lines is None


@pytest.mark.parametrize("format, include", [("latex", "\\input{%s}"), ("rst", ".. include:: %s")])
def test_a_file_that_a_document_names_is_not_read(tmp_path, format, include, caplog):
    (tmp_path / "own.tex").write_text("Private.")
    assert read_one("Public.\n\n" + include % (tmp_path / "own.tex") + "\n", format).text == "Public."
    assert "is not read" in caplog.text


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("rsttools.formats.documents.office.archive.MAX_ARCHIVE", 10_000)
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 20_000)
    with pytest.raises(DataError, match="expands to more than"):
        list(rsttools.read(tmp_path))


def test_a_notebook():
    outputs = [{"text": ["2\n"]}, {"data": {"image/png": "A" * 900}}]
    cells = [
        {"cell_type": "markdown", "source": ["Add *them*:"]},
        {"cell_type": "code", "source": "1 < 3", "outputs": outputs},
    ]
    assert outline(read_one(json.dumps({"cells": cells}, indent=1))) == ["paragraph Add them:", "code 1 < 3", "code 2"]


def test_mail_is_its_decoded_body():
    content = (CASES / "documents/mail.eml").read_bytes()
    message = read_one(content)
    assert message.text.startswith("We rolled back the café") and message.text.endswith(
        "third payment. It’s stable now."
    )
    assert message.meta["subject"] == "Rollback of the payment service"
    assert read_one(content.replace(b"\n", b"  \r"), "eml").text == message.text
    envelope = b"From a@example.org Tue Mar  3 10:00:00 2026\n"
    page = b"Content-Type: text/html\n\n<p>One</p>\n>From here\n"
    _, second = read_items(envelope + content + envelope + page)
    assert (second.id, second.text) == ("doc-2", "One\n\nFrom here")


def test_subtitles_are_running_text():
    (talk,) = rsttools.read(CASES / "documents/talk.srt")
    assert (talk.text, talk.blocks[0].lines) == ("We stopped the launch because the wind was too strong.", (3, 7))
    cues = "WEBVTT\n\nNOTE a\nb\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ann>Tea &amp; cake.\n\nend\n"
    assert read_one(cues + "00:09.000 --> 00:10.000\n42\n").text == "Ann: Tea & cake.\n\n42"


def test_a_parquet_row_is_a_record(tmp_path):
    import pyarrow
    from pyarrow import parquet

    parquet.write_table(pyarrow.table({"text": ["One.", None], "stars": [4, 5]}), tmp_path / "t.parquet")
    assert [(record.id, record.text, record.meta) for record in rsttools.read(tmp_path)] == [
        ("t-1", "One.", {"stars": 4})
    ]


def test_an_embedded_image_counts_towards_no_limit():
    assert read_one(f"See ![](data:image/png;base64,{'A' * 6_000_000}) it.", "markdown").text == "See it."


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        (r"\begin{proof}[Proof of Lemma 2]Count.\end{proof}", "Proof of Lemma 2. Count."),
        (r"\begin{proof}[of Lemma 2]Count.\end{proof}", "Proof (of Lemma 2). Count."),
        (r"\begin{lemma}[Zorn]Count.\end{lemma}", "Lemma (Zorn). Count."),
        (r"\encl{The lease}\cc{The agent}", "encl: The lease cc: The agent"),
    ],
)
def test_latex_labels_are_as_printed(typed, printed):
    assert read_one(typed, "latex").text.split() == printed.split()
