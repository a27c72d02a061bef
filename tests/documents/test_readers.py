"""What each reader makes of its format's constructs. test_every_word.py checks that none loses a word."""

import io
import json
import zipfile
from datetime import datetime
from itertools import count

import pytest

import rsttools
from rsttools.core.errors import DataError
from tests.documents.samples import cues, docx, epub, field, odt, paragraph, parquet, run, xlsx, zipped
from tests.support import CASES, outline, read_items, read_one

FORWARDED = "Content-Type: message/rfc822\nContent-Transfer-Encoding: "


@pytest.mark.parametrize(
    "name, text",
    [
        ("office/fields.docx", "See Table 3 for the dose of 20 mg.¶In Paris and Rome at 5 μg.¶As (Lee 2020) says."),
        ("office/tracked.docx", "It is dear.[1]¶Stays. Moved sentence.¶Shown.¶1. A note on it."),
        ("office/page-break.epub", "The engineers could not agree about the cause."),
        ("markup/macros.tex", "The drug does not work. It is unsafe. We use system here."),
        ("markup/deep.tex", "x"),
        ("markup/wrapped-chinese.md", "因为码头正在下沉，所以我们关闭了港口。"),
        ("markup/template.html", "Before.¶After the template."),
        ("mail/date.eml", "Hello there."),
        ("mail/foldspace.eml", "The body is fine."),
        ("mail/message-id.eml", "The body is fine."),
        ("mail/latin1.eml", "It’s “fine”… and costs €20."),
        ("mail/gb2312.eml", "朱镕基说，因为下雨——我们没去。"),
        (
            "mail/flowed-delsp.eml",
            "We stopped the launch because the wind was extraordinarily strong, and we went home.",
        ),
        ("subtitles/last-number.srt", "If x <y and y> z, use {braces} in C:\\new\\home. He died in 1999"),
        ("subtitles/year.vtt", "The war ended in 1945 and they went home. The answer is 42 as you know."),
        ("subtitles/rolling.srt", "the pier is sinking because the piles have rotted so we closed it"),
        ("subtitles/speakers.vtt", "Ann: Shall we go¶Bob: No, because it rains."),
    ],
)
def test_cases(name, text):
    (document,) = rsttools.read(CASES / name)
    assert document.text.replace("\n\n", "¶") == text


@pytest.mark.parametrize(
    "format, content, text",
    [
        ("markdown", "$5 or 5$, $HOME/bin:$PATH, $x^2$ and $a+b$", "$5 or 5$, $HOME/bin:$PATH, x^2 and a+b"),
        ("markdown", "한국\n어", "한국 어"),
        ("html", "<font>a " * 600 + "<script>b</script>", " ".join("a" * 600)),
        ("html", "<main>In.</main><div>Out, too.</div><div>Ad</div>", "In.¶Out, too."),
        ("latex", r"caf\'e na\"\i ve Stra\ss e ``5\%'' -- \SI{5}{\milli\gram}", "café naïve Straße “5%” – 5 mg"),
        ("latex", r"a \vskip 2mm \parindent=0pt b \citep[see][p.~3]{x,y}", "a b [see x; y, p. 3]"),
        ("latex", r"\ref{b} \ref{c}\section{A}\subsection{B}\label{b}", "1.1 [c]¶A¶B"),
        ("latex", r"It \begin{figure}\caption{Cap.}\end{figure} goes on.", "It goes on.¶Cap."),
        ("latex", r"\def\be{\begin{equation}}\def\ee{\end{equation}}\def\R{r}a \be \R^2\label{x} \ee b", "a¶r^2¶b"),
        (
            "rst",
            ".. deprecated:: 2.0\n   Use |x|.\n\nIt [#]_\n\n.. [#] So.",
            "(deprecated since version 2.0)¶Use |x|.¶It [1]¶[1] So.",
        ),
        ("srt", "1\n0:00:01,0 --> 0:00:02,0\nNo.\n2\n0:00:02,0 --> 0:00:03,0\nNo.", "No. No."),
        ("eml", "To: a\nMIME-Version: 1.0\nDear Ann,\nNote: go.\n\nBob", "Dear Ann,\nNote: go.¶Bob"),
        ("eml", "Content-Transfer-Encoding: base64\n\nYQ==\nYg==\n-- \nA list", "ab\n--\nA list"),
        ("html", b'<?xml encoding="latin1"?><p>\xe9, 5 miles<sup>2</sup>', "é, 5 miles^2"),
        ("eml", b"Content-Type: text/plain; charset=ks_c_5601-1987\n\n\x8c\x63", "똠"),
        ("markdown", "a[^y] b[^x]\n\n[^x]: X\n[^y]: Y\n[^z]: Z", "a[1] b[2]¶2. X¶1. Y¶3. Z"),
        ("markdown", "When?\n\n1999.\n\n% of them", "When?¶1999.¶% of them"),
        ("markdown", "---\n\nChapter one: he woke.\n\n---\n\nb", "Chapter one: he woke.¶b"),
        ("markdown", "---\n\ntitle: a\n---\nb", "b"),
        ("html", "<p>a<video src=b /><p>c<select><p>d", "a¶c¶d"),
        ("html", "<table><tr><th>a<td><ol><li>b<li>c</ol></table>", "a | 1. b 2. c"),
        ("rst", "II.\n\na\n\n=== ===\n+   12.\n=== ===", "II.¶a¶+ | 12."),
        ("rst", "On |d|.\n\n.. |d| date::\n\n.. code::\n   :number-lines:\n\n   x", "On |d|.¶x"),
        ("latex", r"\begin{center}[Table 1]\end{center}", "[Table 1]"),
        ("srt", cues(["Note: be kind.", "Note: be quick."], numbered=True), "Note: be kind.¶Note: be quick."),
        ("srt", cues(["Ann: Go.", "Ann: Now."], numbered=True), "Ann: Go. Now."),
        ("eml", "To: a\n\n>50% agreed.\n\n>From then on.", ">50% agreed.¶From then on."),
        ("eml", "To: a\n\n>:( No.\n>_< No.", ">:( No.\n>_< No."),
        ("eml", "To: a\n\n<10% left,\n>50% agreed.", "<10% left,\n>50% agreed."),
        ("eml", "Content-Transfer-Encoding: quoted-printable\n\nun= \ncut", "uncut"),
        ("mbox", "From a 10:00\rTo: b\r\rHi.\r", "Hi."),
        ("eml", FORWARDED + "base64\n\nVG86IGEKCkhpLg==", "Hi."),
        ("eml", FORWARDED + "quoted-printable\n\nTo: a\n\na=3Db=\nc", "a=bc"),
    ],
    ids=count(),
)
def test_constructs(format, content, text):
    assert read_one(content, format).text.replace("\n\n", "¶") == text


def test_headings_and_numbered_items_in_word_and_opendocument():
    (document,) = rsttools.read(CASES / "office/outline-level.docx")
    assert [block.kind for block in document.blocks].count("heading") == 2
    levels = '<w:lvl w:ilvl="0"><w:start w:val="3"/><w:lvlText w:val="%1."/></w:lvl>'
    levels += '<w:lvl w:ilvl="1"><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1(%2)"/></w:lvl>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    items = (f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>' for level in (0, 1, 1, 0, 1))
    word = read_one(docx("".join(paragraph(run("x"), properties=item) for item in items), numbering=numbering), "docx")
    assert word.text.split()[::2] == ["3.", "3(a)", "3(b)", "4.", "4(a)"] and outline(word).count("    list") == 2
    style = '<text:list-style style:name="L"><text:level text:level="1" style:num-format="i" style:num-suffix=")"/>'
    items = "<text:list-item><text:p>x</text:p></text:list-item>" * 2
    text = odt(f'<text:list text:style-name="L">{items}</text:list>', f"{style}</text:list-style>")
    assert read_one(text, "odt").text == "i) x\n\nii) x"


def test_quoted_lines_are_a_block_with_its_lines():
    (document,) = rsttools.read(CASES / "mail/flowed.eml")
    assert outline(document)[2:] == [
        "quote",
        "  paragraph We should repair the old pump before the winter comes, because a new one costs too much.",
        "  paragraph Ann",
    ]
    assert document.blocks[2].lines == (10, 13)


@pytest.mark.parametrize(
    "format, content, warning",
    [
        (
            "docx",
            docx(paragraph(run("a")), footnotes=f"<w:footnote>{paragraph(run('Not cited'))}</w:footnote>"),
            "“Not cited”",
        ),
        ("docx", docx(paragraph(run("a"), field("TOC", run("The rest")).replace('"end"', '""'))), "“The rest”"),
        ("latex", r"\motto{These words are in the preamble}\begin{document}a", "“These words are in the preamble”"),
        ("latex", "a\n\nb $c\n\nd", ":3: this formula is never closed"),
        ("latex", "a\n\\label{b c", ":2: the brace after \\label is never closed"),
        ("rst", "a\n\n.. csv-table::\n   :file: x.csv", ":3: a file that it includes is not read: csv-table x.csv"),
        ("markdown", "a\n\n{{#include b.md}}", ":3: a file that it includes is not read: {{#include b.md}}"),
        ("markdown", "a | b\n--- | ---\n1 | 2 | lost", "“lost”"),
        ("markdown", 'a\n\n<video src="b">\n\nc', ":3: <video> is never closed"),
        *(("html", f"a\n<{tag}>lost", "left out from here: “lost”") for tag in ("nav", "del", "div hidden")),
        (
            "odt",
            odt('<text:p>a</text:p><text:section><text:section-source href="b.odt"/></text:section>'),
            "is not read: b.odt",
        ),
    ],
    ids=count(),
)
def test_what_is_not_read_gets_a_warning(format, content, warning, caplog):
    assert read_one(content, format).text and warning in caplog.text


@pytest.mark.parametrize("format, content", [("csv", "id,text"), ("xlsx", xlsx([["text"]])), ("mbox", "")], ids=count())
def test_a_file_with_no_records_says_so(format, content, caplog):
    assert read_items(content, format) == [] and "it has no " in caplog.text


def test_a_symbol_font_is_no_loss(caplog):
    assert read_one(docx(paragraph(run("5 m", '<w:rFonts w:ascii="Symbol"/>'))), "docx").text == "5 μ"
    assert not caplog.text


@pytest.mark.parametrize("tag", ["div hidden", "video", "del", "table", "!--"])
def test_a_tag_left_open_ends_with_its_cell(tag):
    cells = [{"cell_type": "markdown", "source": text} for text in (f'<{tag} id="a">', "Two.")]
    assert outline(read_one(json.dumps({"cells": cells}), "ipynb"))[-1] == "paragraph Two."


def edited_workbook(old, new):
    book = zipfile.ZipFile(io.BytesIO(xlsx([["text", "n"], ["One.", 1], ["Two.", 2]])))
    parts = {name: book.read(name).decode() for name in book.namelist()}
    assert any(old in part for part in parts.values())
    return zipped({name: part.replace(old, new) for name, part in parts.items()})


@pytest.mark.parametrize(
    "old, new",
    [
        ("schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"),
        ("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument"),
        ('<row r="3"', '<row r="2"'),
        ('<family val="2"', '<family val="34"'),
        ('<pageMargins left="0.75"', '<pageMargins left="wide"'),
        ("<v>1</v>", "<v>NaN</v>"),
        ("<t>One.</t>", "<r><t>On</t></r><r><rPr><b/><strike/></rPr><t>HID</t></r><r><rPr><b/></rPr><t>e.</t></r>"),
    ],
    ids=count(),
)
def test_a_workbook_as_other_programs_save_it(old, new):
    assert [record.text for record in read_items(edited_workbook(old, new), "xlsx")] == ["One.", "Two."]


def test_a_missing_sheet_is_named(caplog):
    assert read_items(edited_workbook("sheet1.xml", "gone.xml"), "xlsx") == []
    assert "lacks its sheet 'Sheet'" in caplog.text


def with_stated_size(archive, size):
    """As if the first part were this large once unpacked."""
    at = archive.index(b"PK\x01\x02") + 24
    return archive[:at] + size.to_bytes(4, "little") + archive[at + 4 :]


@pytest.mark.parametrize(
    "format, content, message",
    [
        *(
            (format, with_stated_size(zipped({"a": ""}), 10**9), "expands to more")
            for format in ("docx", "epub", "xlsx")
        ),
        ("odt", with_stated_size(odt(" " * 10**6), 100), "cannot be unpacked"),
        ("odt", odt("<a/>" * 6_000_000), "limit of 6,000,000 tags"),
        (
            "epub",
            epub("a", **{"META-INF/encryption.xml": '<CipherReference URI="book/a%20b.xhtml"/>'.join(("<a>", "</a>"))}),
            "DRM",
        ),
        ("latex", "\\def\\a{\\b\\b}\\def\\b{\\a " + "x" * 999 + "}\n\\a", "input:2: .* expands without end"),
        ("rst", "".join(" " * depth + ".. x::\n\n" for depth in range(50)), "deeper than the limit of 40"),
        ("parquet", (CASES / "records/dictionary.parquet").read_bytes(), "expands to more than"),
    ],
    ids=range(9),
)
def test_limits_and_locks(format, content, message):
    with pytest.raises(DataError, match=message):
        read_one(content, format)


def test_parquet_with_binary_text_and_times_that_python_cannot_hold():
    read = {name: list(rsttools.read(CASES / f"records/{name}.parquet")) for name in ("binary", "nanos", "bigdate")}
    assert read["binary"][0].text == "It leaks." and len(read["bigdate"]) == 2
    assert read["nanos"][0].meta == {"t": "2023-11-14 22:13:20.123456789"}
    bad, good = read_items(parquet({"text": [b"\xff", b"a"], "at": [None, [{"t": datetime(2024, 5, 1, 9)}]]}))
    assert "--encoding" in str(bad) and (good.id, good.meta) == ("doc-2", {"at": [{"t": "2024-05-01 09:00:00"}]})


def test_a_sheet_gives_records_and_metadata_as_its_csv_would(tmp_path):
    rows = [["Reviews"], [], ["id", "Text", "stars", "day"], [7, "It leaks.", 2.0, datetime(2024, 5, 1)]]
    (tmp_path / "t.xlsx").write_bytes(xlsx(rows))
    (record,) = rsttools.read(tmp_path / "t.xlsx")
    assert (record.id, record.text, record.meta) == ("7", "It leaks.", {"stars": "2", "day": "2024-05-01"})
    (tmp_path / "7.txt").write_text("Go.")
    assert next(rsttools.read(tmp_path / "7.txt", meta=tmp_path / "t.xlsx")).meta["stars"] == "2"
    assert str(read_items(xlsx(rows), "xlsx", text_field="body")[0]).endswith("id, Text, stars, day")
