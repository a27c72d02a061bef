import html
import random
import re
import shutil
import subprocess
import textwrap
import unicodedata
import zlib
from collections import Counter

import pytest

import rsttools
from rsttools.formats.documents.pdf import reader
from tests.documents.typesetting import paragraph, pdf, rule, stream, text
from tests.support import CASES, CORPORA, needs_corpora, outline, read_items, read_one

BOARD = (
    "The harbour board met on Tuesday because the north pier had begun to sink, and the engineers who had surveyed it "
    "in March could not agree about the cause. Some of them blamed the dredging, while others thought that the old oak "
    "piles had simply rotted away below the water line."
)
REPAIRS = (
    "Repairs will start in the autumn, although the money has not yet been found. If the county refuses to pay, the "
    "board will raise the mooring fees, which have stayed the same for eleven years, and it will also sell the unused "
    "boat shed behind the customs house."
)
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")


def leaves(document):
    containers = ("section", "list", "item")
    return [(b.kind, document.text[b.start : b.end]) for b in document.blocks if b.kind not in containers]


def case(name):
    return read_one((CASES / f"pdf/{name}.pdf").read_bytes())


def between_paragraphs(*drawn):
    """What is read of things that are drawn between the heights of 640 and 500."""
    found = leaves(read_one(pdf([*paragraph(72, 720, BOARD), *drawn, *paragraph(72, 460, REPAIRS)])))
    assert (found[0], found[-1]) == (("paragraph", BOARD), ("paragraph", REPAIRS))
    return found[1:-1]


@pytest.mark.parametrize("name", ["drop-cap", "line-numbers", "columns-row-by-row"])
def test_two_plain_paragraphs(name):
    assert leaves(case(name)) == [("paragraph", BOARD), ("paragraph", REPAIRS)]


@pytest.mark.parametrize(
    "name, kinds, parts",
    [
        ("bold-headings", "heading paragraph heading paragraph", ["What happens next"]),
        ("numbered-heading-and-list", "heading" + " paragraph" * 4, ["1. Safety\n", "\n• Call the coastguard."]),
        ("footnote-at-page-end", "paragraph paragraph note paragraph", [BOARD, REPAIRS]),
        ("indented-paragraphs", "paragraph paragraph paragraph", ["trouble.\n\nRepairs", "share.\n\nFishermen"]),
        ("landscape", "paragraph paragraph", ["confirmed.\n\nThe firm"]),
        ("cut-title", "paragraph paragraph", ["The pump was fitted"]),
        ("superscripts", "paragraph", ["1890.[12] It", "10^5 passengers", "Lund[3], who", "900 m^2 of"]),
        ("u2011-hyphen", "paragraph", ["dredging", "foundations"]),
        ("accents", "paragraph", ["The café in Zürich was shut."]),
        ("persian", "paragraph", ["کشتی امروز حرکت", "طوفان بسیار شدید است. اطلاعات لازم را در سال 1402 اعلام"]),
    ],
)
def test_cases(name, kinds, parts):
    document = case(name)
    assert [kind for kind, _ in leaves(document)] == kinds.split()
    assert [part for part in parts if part not in document.text] == []


def test_items_are_a_list_under_their_heading():
    kinds = Counter(block.kind for block in case("numbered-heading-and-list").blocks)
    assert (kinds["section"], kinds["list"], kinds["item"]) == (1, 1, 3)


def test_an_answer_that_ends_two_pages_is_no_running_foot():
    assert case("repeated-answer").text.count("Not recommended") == 2
    printed = "It leaks.\nNot recommended\n\n\fIt broke.\nNot recommended\n\n\fIt is quiet.\nRecommended\n\n\f"
    assert read_one(printed, "pdftext").text.count("Not recommended") == 2


def typeset_book(chance):
    """Pages of paragraphs in columns, with all that printing adds; and the blocks that were printed."""
    words = re.findall("[a-z]+", f"{BOARD} {REPAIRS}".lower())
    columns, has_line_numbers = chance.choice([(1, True), (1, False), (2, False), (3, False)])
    width, rows = {1: 70, 2: 38, 3: 24}[columns], chance.randint(30, 44)
    blocks, lines = [], []
    for number in range(chance.randint(12, 20)):
        if number % 5 == 0:
            lines += [("", "typed")] * (rows - len(lines) % rows if len(lines) % rows > rows - 5 else 1)
            blocks.append(("heading", f"Matter {'ABCD'[number // 5]}"))
            lines.append((blocks[-1][1], "bold"))
        sentences = (" ".join(chance.choices(words, k=chance.randint(6, 20))) for _ in range(chance.randint(3, 5)))
        blocks.append(("paragraph", " ".join(f"{sentence.capitalize()}." for sentence in sentences)))
        lines += [(line, "typed") for line in textwrap.wrap(blocks[-1][1], width, initial_indent="   ")]
    pages = []
    for start in range(0, len(lines), rows * columns):
        page = [text(72, 760, "Minutes of the Board, 1998", 8), text(300, 40, str(len(pages) + 1))]
        page += [rule(72, 102, 100), text(72, 90, f"* A remark about {words[len(pages) + 1]}.", 7)]
        for index, (line, font) in enumerate(lines[start : start + rows * columns]):
            x, y = 72 + index // rows * (width + 3) * 6, 720 - index % rows * 12
            page.append(text(x + 6 * (len(line) - len(line.lstrip())), y, line.strip(), font=font))
            if has_line_numbers:
                page.append(text(40, y, str(start + index + 1), 7))
        pages.append(chance.sample(page, len(page)) if chance.random() < 0.5 else page)
    return pages, blocks


@pytest.mark.parametrize("seed", range(12))
def test_a_book_gives_back_what_was_printed_however_it_was_drawn(seed):
    pages, blocks = typeset_book(random.Random(seed))
    found = leaves(read_one(pdf(*pages)))
    assert [leaf for leaf in found if leaf[0] != "note"] == blocks
    assert sum(text.count("A remark") for kind, text in found if kind == "note") == len(pages)


def words_of(text):
    return re.findall(r"[^\W\d_]+", unicodedata.normalize("NFKC", text).lower())


def poppler_text(content):
    return subprocess.run(["pdftotext", "-", "-"], input=content, capture_output=True, check=True).stdout


@needs_poppler
@pytest.mark.parametrize("seed", range(4))
def test_pdftext_has_each_word_of_a_book_once(seed):
    pages, blocks = typeset_book(random.Random(seed))
    found = Counter(words_of(read_one(poppler_text(pdf(*pages)), "pdftext").text))
    printed = Counter(words_of(" ".join(text for _, text in blocks)))
    assert not printed - found and (found - printed)["minutes"] <= 1


def poppler_words(path):
    """Those of the whole of each page, and those that are not near its top or bottom."""
    places = subprocess.run(["pdftotext", "-bbox", path, "-"], capture_output=True, check=True).stdout.decode()
    everywhere, inside = [], []
    for page in places.split("<page ")[1:]:
        height = float(re.search(r'height="([\d.]+)', page)[1])
        for top, word in re.findall(r'yMin="([-\d.]+)[^>]*>([^<]*)', page):
            everywhere += words_of(html.unescape(word))
            if 0.14 < float(top) / height < 0.88:
                inside += words_of(html.unescape(word))
    return everywhere, inside


@needs_corpora
@needs_poppler
@pytest.mark.parametrize("format", ["pdf", "pdftext"])
def test_real_files_have_the_words_that_poppler_finds_once(format, caplog):
    for path in sorted(CORPORA.glob("documents/*/*.pdf")):
        caplog.clear()
        printed = subprocess.run(["pdftotext", path, "-"], capture_output=True, check=True)
        if b"Missing language pack" in printed.stderr:
            continue
        content = path.read_bytes() if format == "pdf" else re.sub(rb"[\0-\10\16-\37]", b" ", printed.stdout)
        found = "".join(words_of(read_one(content, format).text))
        if "gibberish" in caplog.text or re.search("[\u0600-\u06ff]", found):  # Poppler turns ligatures round.
            continue
        everywhere, inside = poppler_words(path)
        # Poppler doubles a letter in one figure's `DyNet` and `Tensorflow`, and takes one `©` for `ß`.
        missing = {word for word in inside if word not in found} - {"dyy", "tensorfr", "ß"}
        assert not missing or "no reader sees" in caplog.text, (path, missing)
        assert "missing" not in caplog.text and "damaged" not in caplog.text
        assert 0.99 * len("".join(inside)) <= len(found) <= 1.01 * len("".join(everywhere)) + 20, path


def test_a_table_is_read_by_rows_and_its_caption_is_apart():
    rows = [["Boat", "Fee", "Remark"], ["Dinghy", "10", "paid"], ["Ferry", "300", "late"]]
    cells = [text(72 + 90 * x, 600 - 16 * y, rows[y][x]) for x in range(3) for y in range(3)]
    assert between_paragraphs(text(72, 625, "Table 1: Fees"), *cells) == [
        ("caption", "Table 1: Fees"),
        ("table", "Boat | Fee | Remark\nDinghy | 10 | paid\nFerry | 300 | late"),
    ]


def test_a_plots_labels_are_no_headings():
    plot = ["100 540 m 150 640 200 560 300 620 c S", text(120, 625, "Depth by month", 13, "bold")]
    found = between_paragraphs(*plot, text(180, 528, "Month"), text(72, 505, "Figure 2. How it sank.", 9))
    assert found == [("note", "Depth by month Month"), ("caption", "Figure 2. How it sank.")]


def test_a_sentence_may_start_with_a_figures_name():
    assert between_paragraphs(text(72, 600, "Figure 2 shows how it sank."))[0][0] == "paragraph"


def test_code_formulae_and_small_quotations():
    code = [text(90, 640, "if wet:", font="typed"), text(102, 628, "pump()", font="typed")]
    found = between_paragraphs(*code, text(170, 600, "y = 2x + 1"), *paragraph(90, 560, BOARD, size=9))
    assert found == [("code", "if wet:\n  pump()"), ("formula", "y = 2x + 1"), ("paragraph", BOARD)]


@pytest.mark.parametrize("title", [[text(72, 640, "References", font="bold")], []])
def test_references_end_at_the_next_section(title):
    entries = [f"[{n}] Marsh, A. and Lund, B. (199{n}). Sinking Piers. Harbour Letters 4, 1-9." for n in range(1, 7)]
    drawn = [text(72, 635 - 15 * n, entry) for n, entry in enumerate(entries, 1)]
    found = between_paragraphs(*title, *drawn, text(72, 478, "Appendix", font="bold"))
    assert found[len(title) :] == [("references", "\n".join(entries)), ("heading", "Appendix")]


def test_a_section_about_references_is_prose():
    found = between_paragraphs(text(72, 640, "References", font="bold"), *paragraph(72, 620, f"{BOARD} It was 1998."))
    assert [kind for kind, _ in found] == ["heading", "paragraph"]


def test_headings_nest_by_their_type_and_may_run_in():
    page = [text(72, 740, "Harbour", 16, "bold"), text(72, 716, "The pier", font="italic"), *paragraph(72, 700, BOARD)]
    page += [text(72, 630, "Money.", font="bold"), text(108, 630, "There is none, so the board must wait.")]
    page += [text(72, 600, "Town", 16, "bold"), *paragraph(72, 580, REPAIRS)]
    headings = [line for line in outline(read_one(pdf(page))) if "heading" in line]
    assert headings == ["  heading Harbour", "    heading The pier", "      heading Money.", "  heading Town"]


@pytest.mark.parametrize(
    "drawn",
    [
        [text(72, 600, "Secret", state="1 g")],
        [text(72, 600, "Secret", state="3 Tr")],
        [text(72, 600, "Secret", 0.5)],
        [text(700, 600, "Secret")],
        [text(72, 600, "Secret"), "70 595 60 15 re f"],
        ["70 595 60 15 re f", text(72, 600, "Secret")],
        [text(72, 600, "Secret", state="7 Tr")],
        [text(72, 600, "Secret", state="0 0 10 10 re W n")],
        [text(72, 600, "Secret"), "70 595 60 15 re 70 520 60 15 re f"],
        [text(72, 600, "Secret"), "q 16 w 70 603 m 130 603 l S Q"],
    ],
)
def test_hidden_text_goes_with_a_warning(drawn, caplog):
    assert between_paragraphs(*drawn) == [] and "no reader sees on page 1: “Secret”" in caplog.text


def test_white_on_black_stays_and_struck_out_words_go():
    assert between_paragraphs("70 595 60 15 re f", text(72, 600, "Seen.", state="1 g")) == [("paragraph", "Seen.")]
    sentence = text(72, 600, "We do never not like it.", font="typed")
    assert between_paragraphs(sentence, rule(108, 603, 30), rule(144, 598, 18))[0][1] == "We do not like it."


def test_a_hyphen_inside_a_frame_is_seen():
    hyphen = f"/Span<</ActualText(-)>>BDC {text(90, 600, '-', font='typed')} EMC"
    words = [text(72, 600, "end", font="typed"), hyphen, text(96, 600, "users", font="typed")]
    assert between_paragraphs(*words, "60 590 100 25 re S")[0][1] == "end-users"


def test_a_watermark_is_one_note():
    mark = text(150, 300, "DRAFT COPY", 60, state="0.8 g", turn="0.7 0.7 -0.7 0.7")
    document = read_one(pdf([mark, *paragraph(72, 720, BOARD)], [*paragraph(72, 720, REPAIRS), mark]))
    assert leaves(document) == [("paragraph", BOARD), ("note", "DRAFT COPY"), ("paragraph", REPAIRS)]


def test_letters_that_are_each_turned_stay_in_their_line():
    turns = ["0.99 0.14 -0.14 0.99", "1 0 0 1", "0.98 -0.2 0.2 0.98"]
    words = "The board met on Monday."
    page = [text(72 + 6 * n, 700 + n % 2 / 2, one, font="typed", turn=turns[n % 3]) for n, one in enumerate(words)]
    assert read_one(pdf(page)).text == words


def test_tags_are_believed():
    kinds = {"H2": "Plain title", "P": BOARD[:68], "Note": "Said in passing."}
    page = [f"/P <</MCID {n}>> BDC {text(72, 700 - 12 * n, words)} EMC" for n, words in enumerate(kinds.values())]
    elements = [f"<</Type/StructElem/S/{kind}/P 3 0 R/Pg 7 0 R/K {n}>>" for n, kind in enumerate(kinds)]
    root = "<</Type/StructTreeRoot/K[4 0 R 5 0 R 6 0 R]/ParentTree<</Nums[0[4 0 R 5 0 R 6 0 R]]>>>>"
    catalogue = "/MarkInfo<</Marked true>>/StructTreeRoot 3 0 R"
    content = pdf(page, catalogue=catalogue, page_keys="/StructParents 0", objects=[root, *elements])
    assert leaves(read_one(content)) == list(zip(["heading", "paragraph", "note"], kinds.values(), strict=True))


def annotated(page, *annotations, catalogue=""):
    """Object 3 is an appearance that says `It leaks.`, and the annotations are numbered from 4."""
    font = "/Resources<</Font<</roman<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>>>>>"
    appearance = stream(text(0, 3, "It leaks."), f"/Subtype/Form/BBox[0 0 200 14]{font}")
    listed = " ".join(f"{4 + n} 0 R" for n in range(len(annotations)))
    objects = [appearance, *(f"<</Type/Annot{keys}>>" for keys in annotations)]
    return read_one(pdf(page, catalogue=catalogue, page_keys=f"/Annots[{listed}]", objects=objects))


@pytest.mark.parametrize(
    "keys, answer",
    [
        ("/Subtype/Widget/FT/Tx/V(It leaks.)/F 4/AP<</N 3 0 R>>", "It leaks."),
        ("/Subtype/Widget/FT/Tx/V(Not drawn.)", "Not drawn."),
        ("/Subtype/Widget/FT/Ch/Ff 131072/V(SE)/Opt[[(SE)(Sweden)]]", "Sweden"),
        ("/Subtype/Widget/FT/Tx/V(Secret)/F 2", ""),
        ("/Subtype/FreeText/IT/FreeTextTypeWriter/AP<</N 3 0 R>>", "It leaks."),
    ],
)
def test_a_forms_answers_are_read(keys, answer):
    field = f"{keys}/T(answer)/DA(/Helv 10 Tf 0 g)/Rect[72 600 272 614]"
    document = annotated(paragraph(72, 720, BOARD), field, catalogue="/AcroForm<</Fields[4 0 R]>>")
    assert document.text == f"{BOARD}\n\n{answer}".strip()


def test_a_text_box_is_a_comment_and_is_quoted(caplog):
    box = "/Subtype/FreeText/Contents(It leaks.)/Rect[72 600 272 614]/AP<</N 3 0 R>>"
    assert annotated(paragraph(72, 720, BOARD), box).text == BOARD and "“It leaks.”" in caplog.text


@pytest.mark.parametrize(
    "keys, kept",
    [
        ("/Subtype/Square/IC[0 0 0]/C[0 0 0]", "We paid today."),
        ("/Subtype/Highlight/C[0 0 0]", "We paid today."),
        ("/Subtype/Highlight/C[1 1 0]", "We paid Marsh today."),
        ("/Subtype/Square/C[1 0 0]", "We paid Marsh today."),
        ("/Subtype/StrikeOut/C[1 0 0]", "We paid Marsh today."),
    ],
)
def test_an_annotation_hides_only_what_it_blacks_out(keys, kept):
    place = "/Rect[117 594 153 612]/QuadPoints[117 612 153 612 117 594 153 594]"
    assert annotated([text(72, 600, "We paid Marsh today.", font="typed")], keys + place).text == kept


def with_unicode_map(words, **names):
    pairs = " ".join(f"<{ord(code):02x}><{name.encode('utf-16-be').hex()}>" for code, name in names.items())
    content = pdf([text(72, 700, words)], objects=[stream(f"begincmap {len(names)} beginbfchar {pairs} endbfchar")])
    return read_one(
        content.replace(b"/Times-Roman/Encoding/WinAnsiEncoding", b"/Times-Roman/ToUnicode 3 0 R".ljust(37))
    )


def test_characters_beyond_the_basic_plane():
    assert with_unicode_map("Ms Qa is X at ZZ.", Q="𠮷", X="😀", Z="𝑥").text == "Ms 𠮷a is 😀 at 𝑥𝑥."


def test_characters_without_a_name_are_quoted(caplog):
    assert with_unicode_map("It is X now.", X="\x01").text == "It is \ufffd now."
    assert "what 1 of its characters are" in caplog.text


@pytest.mark.parametrize("name", "52.,¼")
def test_a_sign_that_its_font_misnames_joins_no_number(name, caplog):
    assert with_unicode_map("m m", m=name).text == "\ufffd \ufffd"
    assert "what 2 of its characters are" in caplog.text


def test_wide_digits_of_a_font_that_spells_words_are_kept():
    assert with_unicode_map("Take m now.", m="5").text == "Take 5 now."


def test_a_latin_word_is_apart_from_the_arabic_one_after_it():
    assert with_unicode_map("XZPython QXZ", Q="ة", X="ن", Z="م").text == "منة Python من"


@pytest.mark.parametrize("is_ruled", [True, False])
@pytest.mark.parametrize("scores", [[0, 2, 4, 1, 3] * 4, range(0, 100, 5)])
def test_a_table_that_fills_its_page_keeps_its_rows_and_numbers(is_ruled, scores):
    start = "the" if is_ruled else "The"
    rows = [[f"No{n}", f"{start} staff were kind and the room was clean", str(score)] for n, score in enumerate(scores)]
    page = [
        text(x, 700 - 12 * y, cell) for y, row in enumerate(rows) for x, cell in zip((72, 110, 300), row, strict=True)
    ]
    page += [rule(70, 709 - 12 * y, 250) for y in range(len(rows) + 1) if is_ruled]
    assert leaves(read_one(pdf(page))) == [("table", "\n".join(map(" | ".join, rows)))]


def test_the_numbers_of_ruled_rows_are_no_line_numbers():
    rows = [(text(72, 700 - 12 * n, str(n + 1)), text(100, 700 - 12 * n, BOARD[4:50])) for n in range(9)]
    page = [*(cell for row in rows for cell in row), *(rule(70, 709 - 12 * n, 300) for n in range(10))]
    assert re.findall(r"(\d) \|", read_one(pdf(page)).text) == list("123456789")


def test_raised_marks_are_no_line_numbers():
    page = [
        part for n in range(4) for part in (text(62, 404 - 12 * n, str(n + 1), 6), text(74, 400 - 12 * n, BOARD[:50]))
    ]
    assert re.findall(r"\d", read_one(pdf(page)).text) == list("1234")


def justified(x, y, words, width):
    """In the typewriter's font, of which `width` characters fill a line."""
    *lines, last = textwrap.wrap(words, width)
    for n, line in enumerate(lines):
        yield text(x, y - 12 * n, line, font="typed", state=f"{6 * (width - len(line)) / line.count(' ')} Tw")
    yield text(x, y - 12 * len(lines), last, font="typed")


@pytest.mark.parametrize("width", range(21, 30))
def test_wide_spaces_in_narrow_columns_are_no_gutters(width):
    page = [*justified(72, 700, BOARD, width), *justified(90 + 6 * width, 700, REPAIRS, width)]
    assert read_one(pdf(page)).text.split() == f"{BOARD} {REPAIRS}".split()


def test_a_heading_under_columns_follows_them_all():
    page = [*paragraph(72, 700, BOARD, 45), *paragraph(300, 700, REPAIRS, 45), text(72, 595, "Next story", 16, "bold")]
    found = leaves(read_one(pdf([*page, *paragraph(72, 570, BOARD, 110)])))
    assert found[-2:] == [("heading", "Next story"), ("paragraph", BOARD)]


def test_small_typewriter_type_stays_in_its_sentence():
    lines = [text(72, 624, "The engineers who wish to see the depths should give the option"), text(72, 612, "named")]
    lines += [text(102, 612, "--show-every-depth=north-pier,south-pier,shed", 8.5, "typed"), text(72, 600, "and wait.")]
    ((kind, words),) = between_paragraphs(*lines)
    assert kind == "paragraph" and words.endswith(
        "option named --show-every-depth=north-pier,south-pier,shed and wait."
    )


def test_a_transcript_in_a_typewriters_font_is_prose():
    page = [*paragraph(72, 720, f"{BOARD} {REPAIRS}"), *paragraph(72, 560, BOARD, 50, font="typed")]
    assert leaves(read_one(pdf(page)))[1] == ("paragraph", BOARD)


def test_notes_that_outweigh_the_body_or_stand_in_its_margin():
    pages = [
        [*paragraph(190, 720, body), rule(190, 302, 100), *paragraph(190, 290, f"{note} {note}", 90, 8)]
        for body, note in ((BOARD, REPAIRS), (REPAIRS, BOARD))
    ]
    pages[1] += paragraph(500, 720, "A remark in the margin.", 12)
    found = leaves(read_one(pdf(*pages)))
    assert [leaf for leaf in found if leaf[0] != "note"] == [("paragraph", BOARD), ("paragraph", REPAIRS)]


def test_a_running_head_may_name_each_pages_section():
    titles = ["The pier", "The money", "The shed"]
    pages = [[text(72, 700, title, 14, "bold"), *paragraph(72, 680, BOARD)] for title in titles]
    for page, title in zip(pages[1:], titles[1:], strict=True):
        page.append(text(280, 760, title, font="italic"))
    assert read_one(pdf(*pages)).text == "\n\n".join(f"{title}\n\n{BOARD}" for title in titles)


def test_a_slides_steps_are_read_once(caplog):
    points = [text(72, 300, "Sales rose."), text(72, 270, "Costs fell.")]
    slides = [points[:1], points, [text(72, 300, "Sales rose."), text(72, 270, "We rest.")]]
    document = read_one(pdf(*slides, page_keys="/MediaBox[0 0 600 400]"))
    assert " ".join(document.text.split()) == "Sales rose. Costs fell. Sales rose. We rest."
    assert "slides that the next one repeats on page 1" in caplog.text


def test_text_that_is_printed_twice_is_read_once(caplog):
    again = paragraph(73, 718.5, BOARD.replace("pier", "pler"), size=10.1, font="italic")
    assert read_one(pdf([*paragraph(72, 720, BOARD), *again])).text == BOARD and "printed twice" in caplog.text


def test_what_a_step_loses_is_quoted(monkeypatch, caplog):
    content = pdf([*paragraph(72, 720, BOARD), text(72, 600, "Quay 7")])
    assert "Quay 7" in read_one(content).text and not caplog.text
    monkeypatch.setattr("rsttools.formats.documents.pdf.structure.in_order", lambda blocks: blocks[:1])
    assert read_one(content).text == BOARD and "missing from the document: “Quay 7”" in caplog.text


def test_damage_is_named(caplog):
    packed = zlib.compress(BOARD.encode())
    for data, is_damaged in ((packed, False), (packed[:40] + bytes(20) + packed[60:], True)):
        content = pdf(paragraph(72, 720, BOARD), objects=[stream("?" * len(data), "/Filter/FlateDecode")])
        assert read_one(content.replace(b"?" * len(data), data)).text == BOARD
        assert ("damaged" in caplog.text) == is_damaged
    caplog.clear()
    content = pdf(paragraph(72, 720, BOARD), [])
    assert read_one(content).text == BOARD and not caplog.text
    assert read_one(content.replace(b"/Contents 6", b"/Contents 9")).text == BOARD and "damaged" in caplog.text


def test_attachments_and_dynamic_forms_are_named(caplog):
    page, objects = [text(72, 700, "Please wait.")], [stream("Inside")]
    names = "/Names<</EmbeddedFiles<</Names[(a)<</Type/Filespec/F(a.pdf)/EF<</F 3 0 R>>>>]>>>>"
    read_one(pdf(page, catalogue=names, objects=objects))
    assert "is not read: “a.pdf”" in caplog.text
    form = "/NeedsRendering true/AcroForm<</Fields[]/XFA 3 0 R>>"
    assert "XFA form" in str(read_items(pdf(page, catalogue=form, objects=objects))[0])


@pytest.mark.parametrize("shift", [-29, 3, 94])
def test_gibberish_is_named(shift):
    garbled = "".join(chr(ord(letter) + shift) if letter.islower() else letter for letter in f"{BOARD} {REPAIRS}")
    (error,) = read_items(pdf(paragraph(72, 720, garbled)))
    assert "fonts map their letters to gibberish" in str(error)


def test_scans_are_named_even_if_they_are_stamped(caplog):
    scans = [["q 600 0 0 780 0 0 cm BI /W 1/H 1/BPC 8/CS/G ID z EI Q", text(300, 30, f"Page {n}")] for n in (2, 3)]
    assert "no text, as in a scan" in str(read_items(pdf(*scans))[0])
    assert read_one(pdf(paragraph(72, 720, BOARD), *scans)).text == BOARD
    assert "2 of its pages have no text, such as page 2" in caplog.text
    read_one(pdf(paragraph(72, 720, BOARD), [scans[0][0], *paragraph(72, 40, REPAIRS, 140, 8)]))
    assert "1 of its pages have no text, such as page 2" in caplog.text


@pytest.mark.parametrize("limit, value", [("MAX_PAGES", 2), ("MAX_PDF_TEXT", 500), ("MAX_PDF", 500)])
def test_limits_are_refused_before_any_page_is_laid_out(limit, value, monkeypatch):
    monkeypatch.setattr(reader, limit, value)
    monkeypatch.setattr("rsttools.formats.documents.pdf.pages.read_pages", None)
    assert f"limit of {value}" in str(read_items(pdf(*[paragraph(72, 720, BOARD)] * 3))[0])


@needs_corpora
def test_articles_against_their_publishers_xml():
    from experiments.pdf_scores import judge, percentages, read_article

    paths = sorted(CORPORA.glob("documents/papers/*.pdf"))
    scores = percentages(
        verdict
        for path in paths
        for verdict in judge(read_article(path.with_suffix(".xml")), next(rsttools.read(path)))
    )
    least = {"sentences": 99, "break precision": 92, "break recall": 92, "heading precision": 80, "heading recall": 85}
    assert [
        name for name, figure in (least | {"references": 90, "captions": 80}).items() if scores[name] < figure
    ] == []


def prose_of(*pages, **keys):
    return [words for _, words in leaves(read_one(pdf(*pages, **keys)))]


def tagged(*pages):
    """A PDF whose pages are lists of (tag, what is drawn)."""
    first_page = 4 + sum(map(len, pages))
    elements, parents = [], []
    for number, page in enumerate(pages):
        parents.append(f"{number} [{' '.join(f'{4 + len(elements) + n} 0 R' for n in range(len(page)))}]")
        elements += [f"<</S/{tag}/P 3 0 R/Pg {first_page + 2 * number} 0 R/K {n}>>" for n, (tag, _) in enumerate(page)]
    kids = " ".join(f"{4 + n} 0 R" for n in range(len(elements)))
    root = f"<</Type/StructTreeRoot/K[{kids}]/ParentTree<</Nums[{' '.join(parents)}]>>>>"
    drawn = [[f"/{tag}<</MCID {n}>>BDC {' '.join(own)} EMC" for n, (tag, own) in enumerate(page)] for page in pages]
    catalogue = "/MarkInfo<</Marked true>>/StructTreeRoot 3 0 R"
    content = pdf(*drawn, catalogue=catalogue, page_keys="/StructParents #", objects=[root, *elements])
    for number in range(len(pages)):
        content = content.replace(b"/StructParents #", b"/StructParents %d" % number, 1)
    return content


@pytest.mark.parametrize("size", [10, 14])
def test_a_band_of_columns_is_finished_before_the_heading_below_it(size):
    def band(top):
        return [*paragraph(72, top, BOARD, 45), *paragraph(320, top, REPAIRS, 45)]

    found = prose_of([*band(720), text(72, 626, "Later", size, "bold"), *band(608)])
    assert found == [BOARD, REPAIRS, "Later", BOARD, REPAIRS]


@pytest.mark.parametrize("title, font", [("Article {}", "roman"), ("Invoice 104{}", "bold"), ("Solution", "bold")])
def test_a_heading_at_the_top_of_every_page_stays(title, font):
    pages = [[text(72, 740, title.format(n), font=font), *paragraph(72, 720, BOARD)] for n in range(1, 5)]
    assert prose_of(*pages) == [part for n in range(1, 5) for part in (title.format(n), BOARD)]


@pytest.mark.parametrize("tag", ["H3", "P"])
def test_what_is_tagged_as_text_is_no_running_head(tag):
    pages = [[(tag, [text(72, 760, f"Invoice 104{n}")]), ("P", paragraph(72, 700, BOARD))] for n in range(4)]
    assert read_one(tagged(*pages)).text.count("Invoice") == 4


def test_an_answer_that_recurs_all_through_the_body_stays_at_a_pages_edge():
    pages = [
        [text(72, 760 - 24 * n, f"Q: Was boat {n} of {owner} sold?" if n % 2 else "A: Yes.") for n in range(31)]
        for owner in ("Ann", "Bo", "Cy", "Di")
    ]
    assert read_one(pdf(*pages)).text.count("A: Yes.") == 64
    printed = "\f".join("\n\n".join(re.findall(r"\((.*)\) Tj", "\n".join(page))) for page in pages)
    assert read_one(printed, "pdftext").text.count("A: Yes.") == 64


def test_every_file_of_a_batch_quotes_its_running_heads(tmp_path, caplog):
    for name in ("Pier", "Shed"):
        page = [text(72, 760, f"{name} news", 8), *paragraph(72, 720, BOARD), text(72, 40, f"{name} office", 8)]
        (tmp_path / f"{name}.pdf").write_bytes(pdf(page, page, page))
        (tmp_path / f"{name}2.pdftext").write_text("".join(f"{name} post\n\nBoat {n} sank.\n\f" for n in "ABC"))
    assert len(list(rsttools.read(tmp_path))) == 4
    heads = [f"{name} {kind}" for name in ("Pier", "Shed") for kind in ("news", "office", "post")]
    assert [head for head in heads if head not in caplog.text] == []


def test_a_slides_sidebar_is_read_once():
    slides = [[text(10, 200, "Ann Lee", 6), *paragraph(100, 250, f"{name}. {BOARD}")] for name in ("Oak", "Elm", "Ash")]
    assert " ".join(prose_of(*slides, page_keys="/MediaBox[0 0 600 400]")).count("Ann Lee") == 1


@pytest.mark.parametrize(
    "drawn, expected",
    [
        ("(Add ) Tj ^(3) Tj =(/) Tj _(4) Tj =( of it)", "Add 3/4 of it"),
        ("(Add 1) Tj ^(1) Tj =(/) Tj _(2) Tj =( of it)", "Add 1 1/2 of it"),
        ("(Add 2 ) Tj ^(1) Tj /roman 7 Tf -3.5 Ts [500 (2)] TJ =( of it)", "Add 2 1/2 of it"),
        ("(Add some ) Tj ^(14) Tj =(C to it)", "Add some ^14C to it"),
        ("(Add some ) Tj ^(14) Tj _[500 (6)] TJ =(C to it)", "Add some ^14_6C to it"),
        ("(It sank in 2019) Tj ^(4) Tj =( or so)", "It sank in 2019[4] or so"),
        ("^(1) Tj =(A pier sank)", "[1]A pier sank"),
    ],
)
def test_a_raised_number_is_not_always_a_notes_mark(drawn, expected):
    for sign, state in {"^": "7 Tf 4 Ts", "_": "7 Tf -2 Ts", "=": "10 Tf 0 Ts"}.items():
        drawn = drawn.replace(sign, f"/roman {state} ")
    assert prose_of([f"BT /roman 10 Tf 72 600 Td {drawn} Tj ET"]) == [expected]


def mapped(drawn, letters):
    """A page whose font `f` gives these letters for `a`, `b` and so on."""
    pairs = " ".join(f"<{97 + n:x}> <{ord(letter):04x}>" for n, letter in enumerate(letters))
    codes = f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {len(letters)} beginbfchar {pairs} endbfchar"
    font = "/Resources<</Font<</f<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/ToUnicode 3 0 R>>>>>>"
    return prose_of([f"BT /f 10 Tf 72 600 Td {drawn} ET"], page_keys=font, objects=[stream(f"{codes} endcmap")])


def test_signs_that_tex_prints_apart_stay_in_their_sentence():
    drawn = "(so the root ) Tj 50 8 Td (a) Tj 4.5 -8 Td (2 is now b= to our result) Tj"
    assert mapped(drawn, "√\u0338") == ["so the root √2 is now ≠ to our result"]


def test_a_raised_ring_is_a_degree_sign():
    drawn = "(held on 37) Tj /f 7 Tf 4 Ts (a) Tj /f 10 Tf 0 Ts (C now) Tj"
    assert mapped(drawn, "◦") == ["held on 37°C now"]


@pytest.mark.parametrize(
    "shown, read",
    [("He led the abcabc cbacba in 1945.", "He led the אבגאבג גבאגבא in 1945."), ("Go to abcabc.", "Go to גבאגבא.")],
)
def test_an_english_line_with_a_hebrew_phrase_runs_from_the_left(shown, read):
    drawn = f"(The rest of this sheet is in English, so it is in order.) Tj 0 -12 Td ({shown}) Tj"
    assert " ".join(mapped(drawn, "אבג")).endswith(f"order. {read}")


def test_letters_that_are_named_one_by_one_make_one_word():
    named = " ".join(f"/Span<</ActualText({letter.lower()})>>BDC ({letter}) Tj EMC" for letter in "SMITH")
    assert prose_of([f"BT /typed 10 Tf 72 600 Td (The court held for ) Tj {named} ( today) Tj ET"]) == [
        "The court held for smith today"
    ]


def named(letters, drawn):
    return f"/Span<</ActualText<feff{letters.encode('utf-16-be').hex()}>>>BDC {drawn} EMC"


def test_a_vowel_mark_that_is_drawn_before_its_letter_does_not_cut_the_word():
    marked = named("دً", "1 3 Td (.) Tj -1 -3 Td (n) Tj")
    drawn = f"{named('ا', '(n) Tj')} 5 0 Td {marked} 5 0 Td {named('ج', '(n) Tj')} 8 0 Td (ab) Tj"
    assert mapped(drawn, "وه") == ["هو جدًا"]


@pytest.mark.parametrize(
    "half_space", [f"(a) Tj 4.44 0 Td {named(chr(0x200C), '( ) Tj')} 0 0 Td (bc) Tj", "[(a )250(bc)] TJ"]
)
def test_a_half_space_is_kept(half_space):
    assert mapped(half_space, "ریم") == ["می\u200cر"]


def test_an_address_keeps_its_hyphens_over_several_lines():
    lines = "See https://example.org/the-", "annual-report-of-our-harbour-", "board for the rest of it."
    drawn = (text(72, 600 - 12 * n, line) for n, line in enumerate(lines))
    assert between_paragraphs(*drawn) == [("paragraph", "".join(lines))]


def test_a_letter_with_a_mark_is_read_once():
    dental = named("n\u032a", "(n) Tj 6 0 Td (.) Tj")
    drawn = f"(the ) Tj 14.72 0 Td {dental} -1 0 Td (ose of the wor) Tj 56.93 0 Td (d) Tj"
    assert mapped(drawn, "a") == ["the n\u032aose of the word"]


def test_an_accent_that_pdfium_moves_cuts_no_later_word():
    drawn = "0.5 2.5 Td (b) Tj -0.5 -2.5 Td (Siva is sam) Tj 39.5 -2 Td (.) Tj 6.06 2 Td (sara too) Tj"
    assert mapped(drawn, "a´") == ["Śiva is saṃsara too"]


def test_a_syllable_that_is_drawn_as_several_objects_is_not_cut():
    def syllable(letters):
        return named(letters, "(n) Tj 5.2 0 Td (u) Tj 5.2 0 Td (o) Tj") + " 5.2 0 Td"

    words = [["বাং", "লা"], ["মা", "তৃ", "ভা", "ষা"]]
    assert mapped(" 4 0 Td ".join(" ".join(map(syllable, word)) for word in words), "a") == ["বাংলা মাতৃভাষা"]


@pytest.mark.parametrize(
    "address",
    [
        "anne.smith-|jones@example.org",
        "https://example.org/annual-|report",
        "my-|pier.org",
        "https://example.org/pier--|report",
    ],
)
def test_an_address_keeps_its_hyphen(address):
    printed = f"You may ask for the whole report at {address} today.".replace("|", "\n")
    assert address.replace("|", "") in read_one(printed, "pdftext").text


@pytest.mark.parametrize("words, spacing", [("ANNUAL REPORT", 2.5), ("Annual report", 4), ("A B C D E F", 0)])
def test_widely_spaced_letters_make_words(words, spacing):
    letters = "".join(f"({letter}) {-100 * spacing} " for letter in words)
    assert between_paragraphs(f"BT /bold 10 Tf 72 480 Td [{letters}] TJ ET")[0][1] == words


@pytest.mark.parametrize(
    "gap, words", [(150, "It was halfway there."), (215, "It was halfway there."), (400, "It was half way there.")]
)
def test_an_italic_correction_is_no_space(gap, words):
    drawn = f"/roman 10 Tf (It was ) Tj /italic 10 Tf (half) Tj /roman 10 Tf [-{gap} (way there.)] TJ"
    assert between_paragraphs(f"BT 72 560 Td {drawn} ET")[0][1] == words


def test_a_small_table_is_known_by_its_caption():
    cells = [text(72, 600, "oak"), text(120, 600, "12"), text(72, 588, "elm"), text(120, 588, "13")]
    found = between_paragraphs(*cells, text(72, 566, "Table 1: Piles."))
    assert found == [("table", "oak | 12\nelm | 13"), ("caption", "Table 1: Piles.")]


def test_text_under_a_gradient_is_hidden_and_text_on_one_is_not(caplog):
    blend = "<</FunctionType 2/Domain[0 1]/C0[1 0 0]/C1[0 0 1]/N 1>>"
    shading = f"<</ShadingType 2/ColorSpace/DeviceRGB/Coords[60 0 160 0]/Function {blend}>>"
    keys = f"/Resources<</Shading<</s {shading}>>/Font<</roman<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>>>>>"
    cover, words = "q 60 590 100 30 re W n /s sh Q", text(72, 600, "Secret plans")
    assert prose_of([*paragraph(72, 720, BOARD), words, cover], page_keys=keys) == [BOARD]
    assert "Secret plans" in caplog.text
    assert prose_of([*paragraph(72, 720, BOARD), cover, words], page_keys=keys) == [BOARD, "Secret plans"]


def test_a_thick_or_wavy_line_strikes_out_too():
    assert between_paragraphs(text(72, 600, "wrong"), "72 601.5 26 3 re f") == []


def test_items_with_drawn_bullets_or_only_tags_are_apart():
    items = ["Revenue grew by four percent", "we hired twelve people"]
    lines = [text(90, 600 - 12 * n, item) for n, item in enumerate(items)]
    assert prose_of([*lines, "80 601 4 4 re f", "80 589 4 4 re f"]) == [f"• {item}" for item in items]
    assert [words for _, words in leaves(read_one(tagged([("LI", [line]) for line in lines])))] == items


def test_the_first_chapters_number_is_no_byline():
    first = [text(72, 720, "Chapter 1", 16, "bold"), text(72, 650, "The pier", 20, "bold"), *paragraph(72, 620, BOARD)]
    second = [text(72, 720, "Costs", 14, "bold"), *paragraph(72, 700, REPAIRS)]
    assert leaves(read_one(pdf(first, second)))[0] == ("heading", "Chapter 1")


@pytest.mark.parametrize("content, cause", [(b"", "is empty"), (b"<html>Not found</html>", "is not a PDF")])
def test_what_is_no_pdf_is_not_called_damaged(content, cause, tmp_path):
    (path := tmp_path / "report.pdf").write_bytes(content)
    with pytest.raises(rsttools.DataError, match=cause):
        list(rsttools.read(path))


def test_a_bold_page_number_beside_the_text_is_no_heading():
    pages = [[text(560, 740, str(n), 11, "bold"), *paragraph(72, 720, BOARD)] for n in (1, 2, 3)]
    assert prose_of(*pages) == [BOARD] * 3


def grid(rows, lefts, top, drop=12):
    return [text(x, top - drop * n, cell) for n, row in enumerate(rows) for x, cell in zip(lefts, row, strict=True)]


def printed_rows(rows):
    return "\n".join(map(" | ".join, rows))


@pytest.mark.parametrize("marks", [lambda n: (f"K{700 + n}", str(4100 + n)), lambda n: ("X", "X")])
def test_rows_at_a_page_break_are_no_running_heads(marks):
    rows = [(f"Pile {chr(65 + n)}", *marks(n)) for n in range(12)]
    pages = [
        [*paragraph(72, 720, BOARD), *grid(rows[:4], (72, 200, 300), 110, 20)],
        [*grid(rows[4:8], (72, 200, 300), 750, 20), *paragraph(72, 600, REPAIRS)],
        [*paragraph(72, 720, BOARD), *grid(rows[8:], (72, 200, 300), 130, 20)],
    ]
    assert "\n".join(words for kind, words in leaves(read_one(pdf(*pages))) if kind == "table") == printed_rows(rows)


def test_a_table_that_outweighs_the_prose_keeps_all_its_columns():
    rows = [(f"P{n}", "Driven", str(20 + n * 7 % 50), f"{n * 3 % 10}.25") for n in range(45)]
    found = leaves(read_one(pdf([*paragraph(72, 720, BOARD), *grid(rows, (72, 120, 180, 220), 650)])))
    assert found == [("paragraph", BOARD), ("table", printed_rows(rows))]


def test_tables_in_two_columns_of_a_page_are_apart():
    drawn, expected = [], []
    for x, wood in ((72, "oak"), (320, "elm")):
        rows = [(wood, str(n), "sound") for n in (17, 12, 31)]
        drawn += [*paragraph(x, 720, BOARD, 50), *grid(rows, (x, x + 60, x + 120), 630)]
        drawn += paragraph(x, 570, REPAIRS, 50)
        expected += [("paragraph", BOARD), ("table", printed_rows(rows)), ("paragraph", REPAIRS)]
    assert leaves(read_one(pdf(drawn))) == expected


def test_narrow_columns_between_wide_paragraphs_are_prose():
    lines = textwrap.wrap(f"{BOARD} {REPAIRS}", 24)
    columns = [text(72 + 115 * (n // 8), 640 - 12 * (n % 8), line) for n, line in enumerate(lines)]
    found = between_paragraphs(*columns)
    assert {kind for kind, _ in found} == {"paragraph"}
    assert " ".join(words for _, words in found) == f"{BOARD} {REPAIRS}"


def test_a_row_of_dots_is_a_rule():
    rows = [("oak", "12", "sound"), ("elm", "31", "rotten"), ("ash", "17", "split")]
    dots = [text(70, 595 - 16 * n, "." * 160, 5) for n in range(3)]
    assert between_paragraphs(*grid(rows, (72, 140, 200), 600, 16), *dots) == [("table", printed_rows(rows))]


def test_header_cells_stay_out_of_a_caption_that_ends_where_they_do():
    rows = [("No", "Wood", "Age", "Cost"), ("A1", "Larch", "56", "7.5"), ("B2", "Cedar", "31", "2.5")]
    found = between_paragraphs(text(100, 612, "Table 1: The piles"), *grid(rows, (72, 112, 155.5, 200), 600))
    assert found == [("caption", "Table 1: The piles"), ("table", printed_rows(rows))]


def test_code_after_a_colon_stays_in_its_place():
    first, rest = f"{BOARD} Take this example:", "will list the piles."
    pages = paragraph(72, 720, first), [text(72, 720, "piles --all", font="typed"), text(72, 700, rest)]
    assert leaves(read_one(pdf(*pages))) == [("paragraph", first), ("code", "piles --all"), ("paragraph", rest)]


def test_an_underscore_may_be_drawn_as_a_rule():
    drawn = text(72, 600, "Open pier"), rule(112.2, 600, 3), text(115.2, 600, "costs.csv now.")
    assert between_paragraphs(*drawn) == [("paragraph", "Open pier_costs.csv now.")]


def test_a_lists_bare_numbers_are_no_line_numbers():
    rows = [(str(n), f"drive the {wood} piles into the mud") for n, wood in enumerate(["oak", "elm", "ash"], 1)]
    found = between_paragraphs(*grid(rows, (72, 108), 600, 18))
    assert re.findall(r"\d", " ".join(words for _, words in found)) == ["1", "2", "3"]


def test_a_heading_is_apart_from_a_paragraph_that_starts_in_lower_case():
    words = f"pierwatch says so. {BOARD}"
    found = between_paragraphs(text(72, 614, "2.1 Causes", font="bold"), *paragraph(72, 600, words))
    assert found == [("heading", "2.1 Causes"), ("paragraph", words)]


def test_a_cedilla_under_a_wide_letter_cuts_no_word():
    drawn = [text(72, 700, "Mr C"), text(88.4, 700, "¸"), text(93.4, 700, "elik came home.")]
    assert read_one(pdf(drawn)).text.strip() == "Mr Çelik came home."


@pytest.mark.parametrize(
    "drawn, expected",
    [
        ("(Wroc ) 278 (law.)", "Wrocław."),
        ("(Wroc ) (law.)", "Wroc law."),
        ("(old) -333 ( ) 320 (Leba.)", "old Łeba."),
        ("(old) -333 (Leba.)", "old Leba."),
    ],
)
def test_the_stroke_that_tex_prints_as_a_space_joins_its_letter(drawn, expected):
    font = f"/BaseFont/CMR10/FirstChar 32/LastChar 122/Widths[278{' 500' * 90}]/Encoding<</Differences[32/suppress]>>"
    keys = f"/Resources<</Font<</f<</Type/Font/Subtype/Type1{font}>>>>>>"
    assert prose_of([f"BT /f 10 Tf 72 700 Td [(In) -333 {drawn}] TJ ET"], page_keys=keys) == [f"In {expected}"]


@pytest.mark.parametrize(
    "mark, x, drop, word", [(".", 89.5, 2, "Ḥasan"), ("¯", 89, 7, "H\u0331asan"), (",", 89.5, 2, "H\u0326asan")]
)
def test_a_mark_under_a_letter_joins_it(mark, x, drop, word):
    drawn = [text(72, 700, "Mr H"), text(x, 700 - drop, mark), text(94, 700, "asan came home.")]
    assert prose_of(drawn) == [f"Mr {word} came home."]


def test_a_narrow_space_before_larger_type_is_kept():
    drawn = (
        "BT /roman 12 Tf 72 700 Td (We met the family) Tj /bold 18 Tf [-150 (B)] TJ /roman 12 Tf (ruce there.) Tj ET"
    )
    assert prose_of([drawn]) == ["We met the family Bruce there."]


def test_a_short_letter_is_read_from_the_top_down():
    lines = [(400, 700, "December 14, 1998"), (72, 668, "Mr Bo Ek"), (72, 620, "I write about the rent.")]
    lines += [(300, 598, "Yours truly,"), (300, 544, "Annabel Leeson"), (72, 526, "PS: Call me.")]
    lines += [(72, 507, "The lease is enclosed"), (72, 495, "with the plans, and"), (72, 483, "the agent has one.")]
    found = prose_of([text(*line) for line in lines])
    assert found[0] == lines[0][2] and " ".join(found) == " ".join(words for _, _, words in lines)


@pytest.mark.parametrize("x, size", [(492, 10), (64, 8)])
def test_a_margin_note_stays_out_of_the_line_beside_it(x, size):
    lines = list(justified(120, 700, BOARD, 60))
    found = leaves(read_one(pdf([*lines[:2], text(x, 688, "See below", size, "typed"), *lines[2:]])))
    assert sorted(found) == [("note", "See below"), ("paragraph", BOARD)]


@pytest.mark.parametrize(
    "drawn",
    [
        [text(72, 600, "Secret", state="1 g"), rule(60, 603, 100)],
        [rule(60, 603, 100), text(72, 600, "Secret", state="0.98 g")],
        [text(80, 708, "Secret", state="1 g")],
    ],
)
def test_white_text_is_hidden_though_other_ink_crosses_it(drawn, caplog):
    assert between_paragraphs(*drawn) == [] and "no reader sees on page 1: “Secret”" in caplog.text


def test_white_words_are_seen_only_on_a_ground_or_with_an_outline():
    words = text(72, 600, "Seen. Secret", font="typed", state="1 g")
    assert [words for _, words in between_paragraphs("70 595 35 15 re f", words)] == ["Seen."]
    assert [words for _, words in between_paragraphs(text(72, 600, "Seen.", state="1 g 0.2 w 2 Tr"))] == ["Seen."]


@pytest.mark.parametrize("caption, size", [([text(72, 650, "Figure 2. How it sank.", 9)], 10), ([], 7)])
def test_a_charts_labels_are_notes_below_their_caption_or_with_none(caption, size):
    axis = [text(90, 615 - 25 * n, f"0.{4 - n}", size) for n in range(4)]
    plot = ["130 540 m 150 640 200 560 300 600 c S", text(110, 628, "north pier", size, "bold"), *axis]
    assert {kind for kind, words in between_paragraphs(*caption, *plot) if "Figure" not in words} == {"note"}


def test_a_sign_with_an_unknown_name_is_not_read_as_its_code(caplog):
    def read(names, shown):
        fonts = "/roman<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>"
        fonts += f"/f<</Type/Font/Subtype/Type1/BaseFont/Signs/Encoding<</Differences[104{names}]>>>>"
        drawn = f"BT /roman 10 Tf 72 700 Td (We say ) Tj /f 10 Tf ({shown}) Tj /roman 10 Tf ( here.) Tj ET"
        return prose_of([drawn], page_keys=f"/Resources<</Font<<{fonts}>>>>")

    assert read("/G68/G69", "hihi") == ["We say hihi here."] and not caplog.text
    assert read("/angbracketleft/angbracketright", "h+i") == ["We say \ufffd+\ufffd here."]
    assert "what 2 of its characters are" in caplog.text


def test_a_letter_that_hangs_below_the_line_is_a_misnamed_sign():
    assert with_unicode_map("5 p", p="m").text == "\ufffd \ufffd"
    assert with_unicode_map("5 n", n="m").text == "5 m"


def test_a_line_in_smaller_type_that_ends_a_cut_word_stays_in_its_paragraph():
    drawn = [text(72, 600, "The board can change this rule at any time by redefin-"), text(72, 588, "ing it.", 8.5)]
    assert between_paragraphs(*drawn) == [("paragraph", "The board can change this rule at any time by redefining it.")]


def test_scraps_of_a_second_copy_are_left_out(caplog):
    line = "The quay is shut until the spring."
    drawn = [text(72, 600, "The q"), text(72, 560, "Ask the clerk."), text(72, 600, line)]
    assert [words for _, words in between_paragraphs(*drawn)] == [line, "Ask the clerk."] and "“The q”" in caplog.text


@pytest.mark.parametrize("marks", ["*", "1,*"])
def test_a_star_that_marks_a_note_makes_no_formula(marks):
    star = "<</Type/Font/Subtype/Type1/BaseFont/Symbol>>"
    title = [text(250, 740, "On Parking", 17), text(327, 747, marks, 12, "star")]
    keys = "/Resources<</Font<</star 3 0 R/roman<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>>>>>"
    found = leaves(read_one(pdf([*title, *paragraph(72, 700, BOARD, 110)], page_keys=keys, objects=[star])))
    assert [kind for kind, _ in found] == ["heading", "paragraph"] and "∗" in found[0][1]


LISTED = """import statistics

def load_samples(filename, n=10):
    # Read all of the file, if it is there.
    for i in range(n):
        x[i]  = maximum(a, __name__)
    return statistics.mean(x)"""


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("options", ["", "numbers=left,frame=single", r"numbers=left,basicstyle=\small\ttfamily"])
def test_a_listing_in_fixed_columns_is_code(options, tmp_path):
    listing = f"\\begin{{lstlisting}}[language=Python,{options}]\n{LISTED}\n\\end{{lstlisting}}"
    start = r"\documentclass{article}\usepackage{listings}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{start}{BOARD}\n{listing}\nor\n\n{REPAIRS}\\end{{document}}")
    subprocess.run(["pdflatex", "-interaction=batchmode", "a"], cwd=tmp_path, capture_output=True, check=True)
    found = leaves(read_one((tmp_path / "a.pdf").read_bytes()))
    assert [words for kind, words in found if kind == "code"] == [LISTED.replace("\n\n", "\n")]
    assert " ".join(words for kind, words in found if kind == "paragraph") == f"{BOARD} or {REPAIRS}"


@pytest.mark.parametrize("tables", [(0, 0, 0, 1, 1, 1), (0,) * 6], ids=["two tables", "one in two columns"])
def test_tagged_rows_in_two_columns_are_not_merged(tables):
    rows = [(f"Pile {letter}", wood) for letter, wood in zip("ABCDEF", ["oak", "elm", "ash"] * 2, strict=True)]
    cells = grid(rows[:3], (72, 160), 700) + grid(rows[3:], (320, 410), 700)

    def listed(numbers):
        return " ".join(f"{number} 0 R" for number in numbers)

    # The tables are objects 4 and 5, the rows start at 6 and the cells at 12, and the page is 24.
    objects = [f"<</Type/StructTreeRoot/K[4 0 R 5 0 R]/ParentTree<</Nums[0[{listed(range(12, 24))}]]>>>>"]
    objects += [f"<</S/Table/P 3 0 R/K[{listed(6 + n for n in range(6) if tables[n] == own)}]>>" for own in (0, 1)]
    objects += [f"<</S/TR/P {4 + tables[n]} 0 R/K[{listed((12 + 2 * n, 13 + 2 * n))}]>>" for n in range(6)]
    objects += [f"<</S/TD/P {6 + n // 2} 0 R/Pg 24 0 R/K {n}>>" for n in range(12)]
    page = [f"/TD <</MCID {n}>> BDC {cell} EMC" for n, cell in enumerate(cells)]
    catalogue = "/MarkInfo<</Marked true>>/StructTreeRoot 3 0 R"
    content = pdf(page, catalogue=catalogue, page_keys="/StructParents 0", objects=objects)
    assert leaves(read_one(content)) == [("table", printed_rows(rows[:3])), ("table", printed_rows(rows[3:]))]


@pytest.mark.parametrize("second, parted_by", [("Trawler", "\n"), ("with sails", " ")])
def test_a_row_with_an_empty_last_cell_is_apart_from_the_next(second, parted_by):
    rows = [("Boat", "Needs"), ("Dinghy", "slipway"), ("Yacht", ""), (second, "crane"), ("Barge", "tug")]
    expected = f"Boat | Needs\nDinghy | slipway\nYacht{parted_by}{second} | crane\nBarge | tug"
    assert between_paragraphs(*grid(rows, (72, 160), 620)) == [("table", expected)]


@pytest.mark.parametrize("indent, start", [(2.5, "A long"), (0, "Along")])
def test_a_space_after_a_drop_capital_shows_that_it_is_a_word(indent, start):
    lines = "long pier was built by the county in the year", "after the flood."
    drawn = text(72, 588, "A", 28), text(94 + indent, 600, lines[0]), text(94, 588, lines[1])
    assert between_paragraphs(*drawn) == [("paragraph", f"{start[:-4]}{' '.join(lines)}")]


@pytest.mark.parametrize("count", [3, 8])
def test_heads_that_name_each_section_are_left_out_far_from_the_edge(count):
    names = [f"1.{n} {word.title()}" for n, word in enumerate(words_of(REPAIRS)[:count], 1)]
    pages = [
        [text(72, 690, name, font="italic"), rule(72, 685, 400), text(72, 650, name, 14), *paragraph(72, 630, BOARD)]
        for name in names
    ]
    assert leaves(read_one(pdf(*pages))) == [
        leaf for name in names for leaf in [("heading", name), ("paragraph", BOARD)]
    ]


@pytest.mark.parametrize("left", [72, 300])
def test_a_bold_head_close_above_the_text_cuts_no_sentence(left):
    lines = textwrap.wrap(f"{BOARD} {REPAIRS}", 70)
    head = [text(left, 750, "Harbour Minutes", font="bold"), rule(72, 746, 400)]
    pages = [[*head, *paragraph(72, 733, " ".join(lines[at : at + 3]))] for at in range(0, len(lines), 3)]
    assert leaves(read_one(pdf(*pages))) == [("heading", "Harbour Minutes"), ("paragraph", f"{BOARD} {REPAIRS}")]


@pytest.mark.parametrize(
    "left, line, kind",
    [(50, "4 Next steps", "heading"), (72, "4 Dock Road", "paragraph"), (50, "4 We agreed.", "paragraph")],
)
def test_a_number_in_the_margin_makes_a_heading(left, line, kind):
    page = [*paragraph(72, 720, BOARD), text(left, 650, line), *paragraph(72, 628, REPAIRS)]
    assert leaves(read_one(pdf(page)))[1] == (kind, line)


@pytest.mark.parametrize("start, kind", [("*", "note"), ("†", "note"), ("", "paragraph")])
def test_a_marked_line_under_a_table_is_a_note_at_full_size(start, kind):
    rows = [("Boat", "Needs"), ("Dinghy", "slipway"), ("Yacht", "crane"), ("Barge", "tug")]
    line = f"{start}Only at high water, and never in the winter months."
    found = between_paragraphs(*grid(rows, (72, 160), 620), text(72, 563, line))
    assert found == [("table", printed_rows(rows)), (kind, line)]


@pytest.mark.parametrize("left, is_bend", [(144, True), (300, False)])
def test_a_warning_quotes_where_a_line_bends(left, is_bend, caplog):
    slanting = text(left + 3, 560, "up the hill.", 9, "typed", turn="0.94 0.34 -0.34 0.94")
    read_one(pdf([*paragraph(72, 720, BOARD), text(72, 560, "The road goes", 9, "typed"), slanting]))
    assert ("The road goes up the hill" in caplog.text) == is_bend
