import csv
import io
import random
from dataclasses import replace
from functools import reduce
from hashlib import sha256
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsttools
from rsttools import Document
from rsttools.core.document import Block, Boundary
from rsttools.query.chunking import cuts as chunking
from rsttools.query.chunking.chunks import headings_at
from rsttools.query.edu_places import count_words
from tests.documents import samples
from tests.query.samples import game, json_lines, run
from tests.strategies import documents
from tests.support import document, read_one


def texts(source, limit):
    return [chunk.text.strip() for chunk in rsttools.chunk(source, limit)]


def test_the_tree_decides_the_cut():
    a, b, c = (f"(EDU {name} went home early.)" for name in ("Ann", "Bob", "Cy"))
    assert texts(document(f"(NN:x (NS:y {a} {b}) {c})"), 8)[1] == "Cy went home early."
    assert texts(document(f"(NN:x {a} (NS:y {b} {c}))"), 8)[0] == "Ann went home early."


def test_sentences_and_paragraphs_stay_whole_if_they_fit():
    assert [text.split()[0] for text in texts(game(), 20)] == ["Although", "Fans"]
    assert [text.split()[0] for text in texts(game(), 10)] == ["Although", "They", "Fans"]


def test_an_edu_over_the_limit_is_cut_after_punctuation_and_no_word_is_cut():
    assert texts(document("(EDU one two three, four five six seven)"), 5) == ["one two three,", "four five six seven"]
    tree = document("(NS:x (EDU a) (EDU b))").tree
    assert texts(Document("d", "a b—c d", boundaries=[Boundary(0), Boundary(4)]).with_tree(tree), 1) == [
        "a",
        "b—c",
        "d",
    ]
    assert texts(document("(EDU 我们走了，因为下雨)"), 5) == ["我们走了，", "因为下雨"]


def manual():
    edus = ["Guide", "Read this first, please.", "Fire", "Keep the door shut.", "Call for help now.", "End", "Bye."]
    one, two, three, four, five, six, seven = (f"(EDU {edu})" for edu in edus)
    tree = f"(SN:h {one} (NNN:list {two} (SN:h {three} (NN:list {four} {five})) (SN:h {six} {seven})))"
    source = Document.from_edus("manual", edus, {1, 2, 3, 5, 6}).with_tree(document(tree).tree)
    at = source.edu_offsets
    for heading, last in ((0, 6), (2, 4), (5, 6)):
        source.blocks += Block("section", at[heading][0], at[last][1]), Block("heading", *at[heading])
    return source


def test_chunks_follow_sections_and_name_them():
    found = [(chunk.text.split()[0], chunk.headings) for chunk in rsttools.chunk(manual(), 6)]
    assert found == [
        ("Guide", ["Guide"]),
        ("Fire", ["Guide", "Fire"]),
        ("Call", ["Guide", "Fire"]),
        ("End", ["Guide", "End"]),
    ]
    # The last section is a scrap now, and joins its neighbour.
    assert [text.split()[0] for text in texts(manual(), 16)] == ["Guide", "Fire"]


@settings(max_examples=100)
@given(documents(), st.integers(1, 12), st.sampled_from(["", "\n "]))
def test_chunks_cover_the_text_and_none_could_join_another(source, limit, margin):
    boundaries = [Boundary(boundary.offset + len(margin)) for boundary in source.boundaries]
    source = replace(source, text=margin + source.text + margin, boundaries=boundaries)
    chunks = list(rsttools.chunk(source, limit))
    assert "".join(chunk.text for chunk in chunks) == source.text
    assert all(source.text[chunk.start : chunk.end] == chunk.text for chunk in chunks)
    assert all(0 < len(chunk.text.split()) <= count_words(chunk.text) <= limit for chunk in chunks)
    assert all(count_words(first.text + second.text) > limit for first, second in pairwise(chunks))


def sentences(lengths):
    """Each has two EDUs."""
    halves = (
        f"(NS:x (EDU Go{' on' * (length // 2 - 1)}) (EDU {'and ' * (length - length // 2 - 1)}stop.))"
        for length in lengths
    )
    return document(reduce(lambda left, right: f"(NN:list {left} {right})", halves))


@given(st.lists(st.integers(2, 25), min_size=1, max_size=12), st.integers(1, 24))
def test_an_overlap_is_shortened_before_it_causes_a_needless_cut(lengths, overlap):
    source = sentences(lengths)
    chunks = list(rsttools.chunk(source, 25, overlap=overlap))
    assert all(chunk.text.strip().endswith("stop.") and count_words(chunk.text) <= 25 for chunk in chunks)
    assert (chunks[0].start, chunks[-1].end) == (0, len(source.text))
    for first, second in pairwise(chunks):
        assert second.start <= first.end and count_words(source.text[second.start : first.end]) <= overlap
        assert count_words(source.text[first.start : second.end]) > 25


def test_where_sentences_allow_it_every_chunk_has_its_whole_overlap():
    source = sentences([9] * 9)
    chunks = list(rsttools.chunk(source, 40, overlap=18))
    assert [count_words(source.text[second.start : first.end]) for first, second in pairwise(chunks)] == [18] * 3


def table(columns, rows):
    cells = [[f"col {n}" for n in range(columns)], ["-"] * columns, *([str(row)] * columns for row in range(rows))]
    return read_one("".join(f"|{'|'.join(row)}|\n" for row in cells), "markdown")


@given(st.integers(2, 20), st.integers(1, 12), st.integers(10, 120), st.integers(40, 500))
def test_two_limits_both_hold_and_leave_no_neighbours_that_would_fit_together(columns, rows, words, characters):
    def fits(text):
        return count_words(text) <= words and len(text) <= characters

    source = table(columns, rows)
    chunks = list(rsttools.chunk(source, words, max_characters=characters))
    assert "".join(chunk.text for chunk in chunks) == source.text
    assert all(fits(chunk.context + chunk.text) and fits(2 * chunk.context) for chunk in chunks)
    assert not any(fits(first.context + first.text + second.text) for first, second in pairwise(chunks))
    assert len({chunk.digest for chunk in chunks}) == len({chunk.context + chunk.text for chunk in chunks})


def test_only_a_table_gives_a_context():
    source = document("(NS:evidence (NS:detail (EDU It works.) (EDU It is old and red.)) (EDU We tried it.))")
    assert [chunk.context for chunk in rsttools.chunk(source, max_words=7)] == ["", ""]
    assert [chunk.context for chunk in rsttools.chunk(table(2, 3), max_words=11)] == ["", "col 0 | col 1\n"]


ROWS = "".join(f"<tr><td>Drug {n}<td>{n} mg" for n in range(9))
RST_ROWS = "".join(f"   * - Drug {n}\n     - {n} mg\n" for n in range(9))


@pytest.mark.parametrize(
    "format, text, header",
    [
        ("html", f"<table>{ROWS}", ""),
        ("html", f"<table>{ROWS.replace('<tr><td>', '<tr><th>')}", ""),
        ("html", f"<table><thead><tr><td><td>2023<tr><th>Name<th>Dose<tbody>{ROWS}", "| 2023\nName | Dose\n"),
        ("html", f"<table><tr><td><b>Name</b><td><b>Dose</b>{ROWS}", "Name | Dose\n"),
        ("html", f"<table><tr><th>Name<th>Dose<tr><th>Pills{ROWS}", "Name | Dose\n"),
        ("markdown", "| | |\n|-|-|\n" + "| Drug | 5 mg |\n" * 9, ""),
        ("rst", f".. list-table::\n\n{RST_ROWS}", ""),
        ("rst", f".. list-table::\n   :header-rows: 1\n\n{RST_ROWS}", "Drug 0 | 0 mg\n"),
        ("latex", r"\begin{tabular}{ll} Name & Dose" + r" \\ Drug & 5 mg" * 9 + r"\end{tabular}", "Name | Dose\n"),
    ],
)
def test_the_context_is_the_header_that_the_file_shows(format, text, header):
    source = read_one(text, format)
    assert list(rsttools.chunk(source, 16))[-1].context == header
    source = rsttools.load().tokenize(read_one(f"{text}\n\n{'</table>' * (format == 'html')}End.", format))
    for stored in ("json", "conllu"):
        assert read_one(rsttools.write(source, format=stored), stored).asides == source.asides


@pytest.mark.parametrize(
    "format, text, headings",
    [
        ("latex", r"\section{One} Rain.\footnote{A storm.} \section{Two} Sun.", []),
        ("markdown", "# One\n\nRain.[^1]\n\n# Two\n\nSun.\n\n[^1]: A storm.", []),
        ("markdown", "# One\n\nRain.[^1]\n\n[^1]: A storm.\n\nSun.", ["One"]),
        ("rst", "One\n===\n\nRain. [1]_\n\nTwo\n===\n\nSun.\n\n.. [1] A storm.", []),
        ("html", "<h1>Two</h1><p>Sun.<section class=footnotes><ol><li>A storm.</ol></section>", []),
    ],
)
def test_the_notes_at_the_end_are_in_no_section(format, text, headings):
    source = read_one(text, format)
    note, sun = source.text.index("A storm"), source.text.index("Sun")
    found = headings_at(source, [note, sun])
    assert found[note] == headings and found[sun]


def test_the_search_finds_the_cheapest_cuts():
    draw = random.Random(1)
    for _ in range(50):
        costs = {place: draw.uniform(-0.02, 0.1) for place in [8, 16, *draw.sample(range(1, 24), 6)]}

        def total(cuts, costs=costs):
            sizes = [end - start for start, end in pairwise([0, *cuts, 24])]
            scraps = sum(size < chunking.SCRAP_SHARE * 12 for size in sizes)
            return sum(map(costs.get, cuts)) + chunking.SCRAP_COST * scraps + 99 * (max(sizes) > 12)

        best = min(total(cuts) for count in range(9) for cuts in combinations(sorted(costs), count))
        places = [0, *sorted(costs), 24]
        parts = [chunking._Part(start, costs.get(start, 0), [end - start], [0]) for start, end in pairwise(places)]
        found = chunking._cheapest_cuts(parts, [12], range(len(parts)))
        assert total([places[index] for index in found]) == pytest.approx(best)


def test_the_command_writes_json_lines_csv_and_files(tmp_path):
    source = game(stars=4)
    source.text = source.text.replace("the team", "the\u2028team")
    stream = rsttools.write([source, manual()], format="json")
    records = json_lines(run("rst-chunk", "--max-words", "20", stdin=stream).stdout)
    assert records[0] == {
        **{"id": "game-1", "document": "game", "start": 0, "end": source.paragraphs[0]},
        **{"text": source.text[: source.paragraphs[0]], "headings": [], "meta": {"stars": 4}},
        **{"source": None, "lines": None, "pages": None, "context": "", "parent": None},
        "digest": sha256(source.text[: source.paragraphs[0]].encode()).hexdigest(),
    }
    table = run("rst-chunk", "--max-words", "20", "--to", "csv", stdin=stream).stdout
    assert [row["text"] for row in csv.DictReader(io.StringIO(table))] == [record["text"] for record in records]
    run("rst-chunk", "--max-words", "20", "-o", tmp_path, stdin=stream)
    assert json_lines((tmp_path / "game.jsonl").read_text("utf-8")) == records[:2]


def test_an_input_is_not_replaced_by_its_chunks(tmp_path):
    content = rsttools.write(game(), tmp_path / "game.jsonl", "json")
    assert "is an input" in run("rst-chunk", "-o", tmp_path, tmp_path, status=1).stderr
    assert (tmp_path / "game.jsonl").read_text() == content


@pytest.mark.parametrize(
    "name, command",
    [
        ("old.jsonl", ["rst-chunk"]),
        ("old.csv", ["rst-chunk", "--to", "csv"]),
        ("old.csv", ["rst-grep", "*", "--to", "csv"]),
        ("old.tsv", ["rst-grep", "*"]),
    ],
)
def test_earlier_answers_in_a_folder_are_no_documents(name, command, tmp_path):
    rsttools.write(game(), tmp_path / "game.json")
    (tmp_path / name).write_text(run(*command, tmp_path).stdout)
    assert [item.id for item in rsttools.read(tmp_path)] == ["game"]


@pytest.mark.parametrize("style, bold, expected", [("plain", "", 0), ("plain", "<w:b/>", 1), ("banded", "", 1)])
def test_words_header_is_the_row_that_looks_like_one(style, bold, expected, tmp_path):
    cells = (f"<w:tc>{samples.paragraph(samples.run('Dose', look))}</w:tc>" * 2 for look in (bold, ""))
    rows = "".join(f"<w:tr>{row}</w:tr>" for row in cells)
    body = f'<w:tbl><w:tblPr><w:tblStyle w:val="{style}"/></w:tblPr>{rows}</w:tbl>'
    styles = '<w:style w:styleId="banded"><w:tblStylePr w:type="firstRow"/></w:style>'
    (tmp_path / "a.docx").write_bytes(samples.docx(body, styles=styles))
    assert [table.header_rows for table in next(rsttools.read(tmp_path)).asides] == [expected]
