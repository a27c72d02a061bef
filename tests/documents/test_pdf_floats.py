"""A PDF's text that stands beside or around something else, or that the end of a page cuts."""

import textwrap

import pytest

from rsttools.formats.documents.pdf.formulae import with_formulae
from rsttools.formats.documents.pdf.layout import LISTING, Block, Box, Glyph, Line
from rsttools.formats.documents.pdf.line_text import in_reading_order, spelt, with_bullet
from rsttools.formats.documents.pdf.paragraphs import is_finished
from tests.documents.test_pdf import BOARD, REPAIRS, between_paragraphs, leaves, tagged
from tests.documents.test_theses_and_archives import grid
from tests.documents.typesetting import paragraph, pdf, rule, stream, text
from tests.support import CORPORA, needs_corpora, read_one


def typed(x, y, *lines):
    """Lines of one length end flush."""
    return [text(x, y - 12 * n, line, font="typed") for n, line in enumerate(lines)]


def test_a_line_that_juts_into_the_next_column_stays_in_its_own():
    left = ["The board met in the hall and", "spoke of the walls at length,"]
    left += ["as told in the minutes-of-the-board", "which the clerk keeps for all"]
    left += ["who wish to read them at ease", "in the library."]
    right = ["Repairs will start in the new", "year if the weather allows it"]
    right += ["and if the money can be found", "among the owners of the boats"]
    right += ["that lie in the inner harbour", "all winter."]
    document = read_one(pdf([*typed(72, 700, *left), *typed(262, 700, *right)]))
    assert document.text.split() == " ".join(left + right).split()


def test_a_paragraph_goes_on_beside_a_picture():
    full = "and so they all went down to the quay to see what the sea had"
    lines = ["The storm broke the wall at", "Northfield and flooded all of", "Harbour Street in the night,", full]
    drawn = [*typed(72, 700, *lines, full, full, full, "left behind."), "270 672 170 40 re f"]
    assert [kind for kind, _ in leaves(read_one(pdf(drawn)))] == ["paragraph"]


def test_a_framed_sidebar_is_read_whole():
    drawn = [*paragraph(72, 700, BOARD, 50), text(72, 615, "Repairs", 14, "bold"), *paragraph(72, 585, REPAIRS, 110)]
    drawn += ["340 605 170 110 re S", *paragraph(350, 700, REPAIRS, 35), text(350, 615, "All are welcome.")]
    found = [words for _, words in leaves(read_one(pdf(drawn)))]
    assert found == [BOARD, REPAIRS, "All are welcome.", "Repairs", REPAIRS]


def test_a_box_cuts_no_sentence_that_runs_around_it():
    full = "and so they all went down to the quay to see what the sea had"
    lines = [
        full,
        "left when the storm broke the",
        "wall and flooded the whole of",
        "the street in the night there",
        full,
        "left.",
    ]
    box = ["The board met in the hall", "and spoke of the walls at", "length."]
    assert [words for _, words in leaves(read_one(pdf([*typed(72, 700, *lines), *typed(280, 688, *box)])))] == [
        " ".join(lines),
        " ".join(box),
    ]


def test_a_tight_table_of_prose_is_read_by_rows():
    cells = [f"{name} {BOARD}" for name in "ABCD"]
    drawn = [
        part for n, cell in enumerate(cells) for part in paragraph(75 + 150 * (n % 2), 700 - 120 * (n // 2), cell, 30)
    ]
    assert len(drawn) == 40
    drawn += [rule(72, 709.5 - 120 * n, 300) for n in range(3)] + [f"{x} 469.5 0.5 240 re f" for x in (72, 222, 372)]
    assert read_one(pdf(drawn)).text.split() == " ".join(cells).split()


def test_numbered_equations_make_no_table_of_the_words_between_them():
    drawn = [text(x, 630 - 40 * n, part) for n in range(3) for x, part in ((180, "a = b"), (340, f"({n + 1})"))]
    found = between_paragraphs(*drawn, text(72, 610, "where a is the cost, and"), text(72, 570, "and therefore"))
    assert {kind for kind, _ in found} == {"formula", "paragraph"}


def test_authors_side_by_side_come_before_both_columns():
    drawn = [text(200, 730, "Ann Smith", 12), text(340, 730, "Bob Jones", 12)]
    drawn += [*paragraph(72, 705, BOARD, 55), *paragraph(320, 705, REPAIRS, 55)]
    assert read_one(pdf(drawn)).text.split() == f"Ann Smith Bob Jones {BOARD} {REPAIRS}".split()


def test_a_bold_line_that_leads_only_a_table_is_a_heading():
    drawn = [*paragraph(72, 720, BOARD), text(72, 610, "Costs", font="bold"), *grid(600, ("Wall", "9"), ("Quay", "4"))]
    assert leaves(read_one(pdf(drawn)))[1] == ("heading", "Costs")


def test_the_lines_that_lead_two_tables_stay_apart():
    leads = [f"The costs that the board expects for the repair of the {name} harbour this year" for name in "AB"]
    drawn = [text(72, 630, leads[0]), *grid(622, ("Wall", "9"), ("Quay", "4"))]
    drawn += [text(72, 560, leads[1]), *grid(552, ("Wall", "2"), ("Quay", "1"))]
    assert [words for kind, words in between_paragraphs(*drawn) if kind == "paragraph"] == leads


def test_footnotes_in_the_bodys_size_are_known_by_their_rule():
    note = "So the clerk says in the minutes of that meeting."
    drawn = [*paragraph(72, 720, BOARD), rule(72, 112, 120)]
    drawn += [part for n in (1, 2) for part in (text(72, 114 - 14 * n, str(n), 6), text(79, 110 - 14 * n, note))]
    assert leaves(read_one(pdf(drawn)))[1:] == [("note", f"[1] {note}\n[2] {note}")]


def test_such_a_footnote_may_run_on_to_the_next_page():
    first = [*paragraph(72, 720, BOARD), rule(72, 142, 120), text(72, 134, "1", 6), *paragraph(76, 130, BOARD[:-1])]
    second = [*paragraph(72, 720, REPAIRS), rule(72, 112, 120), text(72, 100, "and was opened to readers.")]
    assert [kind for kind, _ in leaves(read_one(pdf(first, second)))] == ["paragraph", "note", "paragraph"]


def test_a_power_after_an_index_may_end_a_line():
    drawn = text(72, 600, "So R"), text(92, 598.5, "p", 6), text(95, 604.5, "2", 6), text(72, 588, "is small.")
    assert "So R_p^2" in between_paragraphs(*drawn)[0][1]


def test_a_sentence_right_below_a_table_with_no_rules_is_prose():
    rows = ["Group RT", "Native 450", "Learner 520"]
    drawn = [text(72 + 150 * x, 620 - 12 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row.split())]
    assert between_paragraphs(*drawn, text(72, 584, "So it is with all."))[1:] == [("paragraph", "So it is with all.")]


def test_two_turns_with_no_stops_are_read_in_turn():
    drawn = text(72, 600, "A:"), text(130, 600, "well I mean"), text(72, 588, "B:"), text(130, 588, "yeah right")
    assert between_paragraphs(*drawn) == [("paragraph", "A: well I mean"), ("paragraph", "B: yeah right")]


def test_a_raised_letter_after_a_lone_number():
    assert between_paragraphs(text(72, 600, "12.5"), text(89.5, 604, "a", 6))[0][1] == "12.5^a"


def test_a_page_number_beside_a_line_is_not_in_its_sentence():
    drawn = paragraph(72, 750, BOARD, 40)
    drawn.insert(1, text(255, 750, "2", font="bold"))
    assert BOARD in read_one(pdf(paragraph(72, 700, REPAIRS), drawn)).text


def test_a_gloss_that_tabs_align_is_read_line_by_line():
    rows = [["(4)", "Taro-ga", "hon-o", "age-ta"], ["", "Taro-NOM", "book-ACC", "give-PST"]]
    drawn = [
        text(x, 600 - 12 * n, word)
        for n, row in enumerate(rows)
        for x, word in zip((72, 100, 170, 240), row, strict=True)
    ]
    assert between_paragraphs(*drawn) == [("paragraph", " ".join(row).strip()) for row in rows]


def test_the_tails_of_letters_that_a_page_cut_off_are_no_words():
    sliver = text(300, 601.5, "y g", state="0 0 612 600 re W n")
    assert between_paragraphs(sliver) == []


def test_a_caption_needs_no_space_above_it():
    drawn = [*paragraph(72, 720, BOARD), text(72, 660, "Table 1. Costs"), *grid(650, ("Wall", "9"), ("Quay", "4"))]
    assert leaves(read_one(pdf(drawn)))[:2] == [("paragraph", BOARD), ("caption", "Table 1. Costs")]


@pytest.mark.parametrize("last", ["to.", "Thus far."])
def test_a_captions_short_last_line_stays_in_it(last):
    first = "Figure 1: The harbour, and the walls that the owners of the boats may add"
    drawn = text(72, 600, first + "." * last[0].isupper()), text(120, 588, last)
    assert [kind for kind, _ in between_paragraphs(*drawn)] == ["caption"]


def test_a_last_word_that_tops_a_column_ends_its_sentence():
    words, _, last = REPAIRS.rpartition(" ")
    drawn = [*paragraph(72, 720, BOARD, 55), *paragraph(72, 560, words, 55), text(330, 720, last)]
    assert read_one(pdf(drawn)).text.split() == f"{BOARD} {REPAIRS}".split()


def test_a_row_that_the_end_of_a_page_cuts_is_whole():
    first = [*paragraph(72, 720, BOARD), *grid(130, ("Advice", "Answer"), ("Raise the tax on", "We do not agree"))]
    second = grid(720, ("sugar next year.", "with this advice."), ("End the ban.", "We agree."))
    rows = leaves(read_one(pdf(first, second)))[1][1].split("\n")
    assert rows[1:] == [
        "Raise the tax on sugar next year. | We do not agree with this advice.",
        "End the ban. | We agree.",
    ]


def test_a_note_in_the_left_margin_cuts_no_sentence():
    words, rest = BOARD[:-1], f"and {REPAIRS}"
    second = [text(72, 720, "Key point"), *paragraph(160, 720, rest)]
    assert leaves(read_one(pdf(paragraph(160, 720, words), second))) == [
        ("paragraph", f"{words} {rest}"),
        ("note", "Key point"),
    ]


def test_a_headings_number_may_stand_above_a_paragraphs():
    drawn = [text(72, 720, "1", 14, "bold"), text(96, 720, "Findings", 14, "bold"), text(72, 698, "1.1")]
    assert leaves(read_one(pdf([*drawn, *paragraph(96, 698, BOARD)])))[0] == ("heading", "1 Findings")


def test_a_raised_number_that_the_marks_would_skip_is_a_mark():
    raised = ") Tj /roman 7 Tf 4 Ts ({}) Tj /roman 10 Tf 0 Ts ("
    line = "BT /roman 10 Tf 72 720 Td (It is seen{} in type 2{} and in 2{} cells{} too.) Tj ET"
    drawn = line.format(*map(raised.format, (6, 7, 12, 8)))
    assert read_one(pdf([drawn])).text == "It is seen[6] in type 2[7] and in 2^12 cells[8] too."


def test_a_credit_at_the_right_margin_ends_its_line():
    drawn = [text(72, 600, "Fees should be capped."), text(330, 600, "(Paragraph 12)")]
    drawn += [text(72, 588, "Councils must consult."), text(330, 588, "(Paragraph 19)")]
    found = [words for _, words in between_paragraphs(*drawn)]
    assert found == ["Fees should be capped. (Paragraph 12)", "Councils must consult. (Paragraph 19)"]


def test_a_row_of_figures_under_a_header_is_a_table():
    drawn = [text(200, 600, "One"), text(300, 600, "Two"), text(72, 588, "Tax")]
    drawn += [text(200, 588, "-0.12"), text(300, 588, "0.40")]
    assert between_paragraphs(*drawn) == [("table", "| One | Two\nTax | -0.12 | 0.40")]


def test_lines_that_typed_breaks_stretch_are_prose():
    full = ["The board met in the old hall and spoke of", "the walls at length as it does in the year"]
    drawn = [*typed(72, 700, *full, "of a storm."), *typed(72, 650, "Contact"), *typed(288, 650, "person")]
    drawn += [text(x, 638, word, font="typed") for x, word in [(72, "Jo"), (152, "Wu"), (232, "or"), (312, "Al")]]
    found = leaves(read_one(pdf([*drawn, *typed(72, 626, "at the hall")])))
    assert found[1:] == [("paragraph", "Contact person Jo Wu or Al at the hall")]


def test_a_box_and_the_prose_beside_it_both_go_on_over_the_page():
    heading = ("H2", [text(340, 130, "Repairs", 12, "bold")])
    first = [("P", paragraph(72, 130, BOARD[:-1], 50)), heading, ("P", paragraph(340, 112, REPAIRS[:-1], 45))]
    second = [("P", [text(340, 720, "or soon after.")]), ("P", [text(72, 690, "and went home.")])]
    found = [words for _, words in leaves(read_one(tagged(first, second)))]
    assert found == [f"{BOARD[:-1]} and went home.", "Repairs", f"{REPAIRS[:-1]} or soon after."]


def test_a_caption_stays_out_of_the_line_that_touches_it():
    caption = [text(231, 685, "Figure 1. Two boats at rest in", 8), text(231, 676, "the inner harbour.", 8)]
    drawn = [
        *caption,
        *typed(72, 694, "The board met in the hall,"),
        *typed(72, 682, "and     spoke"),
        *typed(198, 682, "(much"),
    ]
    found = leaves(read_one(pdf([*drawn, *typed(72, 670, "too long) of walls.")])))
    assert ("caption", "Figure 1. Two boats at rest in the inner harbour.") in found


def test_notes_beside_the_second_lines_of_indented_paragraphs_are_no_labels():
    drawn = []
    for top, note, words in (720, "Key point", BOARD), (620, "Last word", REPAIRS):
        first, second, *rest = textwrap.wrap(words, 70)
        drawn += [text(177, top, first), text(72, top - 12, note), *paragraph(160, top - 12, " ".join([second, *rest]))]
    assert [words for kind, words in leaves(read_one(pdf(drawn))) if kind == "paragraph"] == [BOARD, REPAIRS]


def test_line_numbers_may_lie_on_the_column_before():
    left, right = (textwrap.wrap(words, 30) for words in (BOARD, REPAIRS))
    drawn = [*typed(72, 700, *(line.ljust(30, "o") for line in left))]
    for n, line in enumerate(right):
        drawn += [text(249, 700 - 12 * n, str(n + 41), 5), *typed(265, 700 - 12 * n, line)]
    assert not any(map(str.isdigit, read_one(pdf(drawn)).text))


def test_two_words_keep_their_glosses():
    drawn = [text(72, 600, "kitab"), text(130, 600, "‘book’"), text(72, 588, "kutub"), text(130, 588, "‘books’")]
    assert between_paragraphs(*drawn) == [("table", "kitab | ‘book’\nkutub | ‘books’")]


def test_a_primed_number_starts_its_example():
    drawn = [text(72, 600, "(1)"), text(105, 600, "Ann left."), text(72, 584, "(1’)"), text(105, 584, "Ann did leave.")]
    assert [words for _, words in between_paragraphs(*drawn)] == ["(1) Ann left.", "(1’) Ann did leave."]


def test_turned_heads_stay_over_their_columns():
    drawn = [rule(72, y, 120) for y in (610, 570, 555, 540)] + [f"{x} 540 0.5 70 re f" for x in (72, 132, 162, 192)]
    drawn += [
        text(76, 574, "Action"),
        text(150, 574, "Staff", turn="0 1 -1 0"),
        text(180, 574, "Guest", turn="0 1 -1 0"),
    ]
    drawn += [text(76, 559, "Read"), text(174, 559, "X"), text(76, 544, "Write"), text(144, 544, "X")]
    assert between_paragraphs(*drawn) == [("table", "Action | Staff | Guest\nRead |  | X\nWrite | X")]


def test_an_excerpts_feet_go_though_their_numbers_jump():
    feet = [f"{number} Harbour report" for number in (1, 2, 3, 4)] + ["Walls 40", "Quays 77"]
    pages = [[*paragraph(72, 500, BOARD), text(72, 30, foot, 8)] for foot in feet]
    assert {kind for kind, _ in leaves(read_one(pdf(*pages)))} == {"paragraph"}


def test_the_rest_of_one_cell_may_be_all_that_tops_the_next_page():
    first = [*paragraph(72, 720, BOARD), *grid(130, ("Advice", "Answer"), ("Raise the tax.", "We do not agree"))]
    left = float(next(one for one in first if "(Answer)" in one).split(" Tm")[0].split()[-2])
    found = leaves(read_one(pdf(first, [text(left, 720, "with it."), *paragraph(72, 690, REPAIRS)])))
    assert found[1:] == [
        ("table", "Advice | Answer\nRaise the tax. | We do not agree with it."),
        ("paragraph", REPAIRS),
    ]


def test_an_outdented_heading_may_lead_words_in_its_own_font():
    drawn = [text(48, 600, "wall.sh", font="bold"), text(96, 587, "wall.sh", font="bold")]
    drawn += [text(132, 587, "measures the height of the wall at each tide.")]
    assert [words for _, words in between_paragraphs(*drawn)][0] == "wall.sh"


def test_a_bold_term_starts_its_definition():
    drawn = [text(72, 600, "-v", font="bold"), text(122, 600, "Print each line as it is read.")]
    drawn += [text(72, 588, "-x", font="bold"), text(122, 588, "Print each command as it is run.")]
    found = [words for _, words in between_paragraphs(*drawn)]
    assert found == ["-v Print each line as it is read.", "-x Print each command as it is run."]


def test_one_row_of_dots_makes_no_table_of_prose():
    lines = textwrap.wrap(f"{BOARD} {REPAIRS[:-1]}", 70)
    drawn = [text(72, 700 - 12 * n, line) for n, line in enumerate([*lines, "and so on ... ..."])]
    assert {kind for kind, _ in leaves(read_one(pdf(drawn)))} == {"paragraph"}


def test_a_space_that_only_kerns_two_letters_is_none():
    line = "BT /roman 10 Tf 72 720 Td (The shell was ) Tj -2.7 Tw (inv oked) Tj 0 Tw ( by the user.) Tj ET"
    assert read_one(pdf([line])).text == "The shell was invoked by the user."


def test_a_slides_small_numbers_start_its_steps():
    steps = ["Change the package so that it builds", "Build the package with the usual tools", "Test the result"]
    drawn = [
        one
        for n, step in enumerate(steps)
        for one in (text(72, 600 - 17 * n, str(n + 1), 7), text(84, 600 - 17 * n, step))
    ]
    assert [words for _, words in between_paragraphs(*drawn)] == [f"{n} {step}" for n, step in enumerate(steps, 1)]


def test_words_in_another_scripts_codes_are_gibberish_among_english_ones(caplog):
    miscoded = [text(72, 500 - 12 * n, "Run the ðóêîâîäñòâå command now") for n in range(5)]
    assert read_one(pdf([*paragraph(72, 720, BOARD), *paragraph(72, 620, REPAIRS), *miscoded])).text.isascii()
    assert "gibberish" in caplog.text


def test_names_in_the_margin_beside_a_sentence_are_no_terms():
    first, second, third, *rest = textwrap.wrap(BOARD.lower(), 45)
    drawn = [text(72, 720, "wall", font="typed"), text(160, 720, first)]
    drawn += [text(72, 708, second.split()[0], font="typed"), text(160, 708, second)]
    drawn += paragraph(160, 696, " ".join([third, *rest]), 45)
    assert BOARD.lower() in read_one(pdf(drawn)).text


def test_two_lists_side_by_side_are_no_table():
    lists = ["• Cheap", "• Small", "• Fast"], ["• Loud", "• Heavy", "• Hot"]
    drawn = [text(x, 600 - 14 * n, item) for x, own in zip((72, 250), lists, strict=True) for n, item in enumerate(own)]
    assert [words for _, words in between_paragraphs(*drawn)] == lists[0] + lists[1]


def test_chapters_with_no_dots_belong_to_the_contents():
    rows = [(600, "1 Walls", "2"), (586, "1.1 Aims " + ". " * 55, "2"), (556, "2 Quays", "3")]
    drawn = [one for y, title, page in rows for one in (text(72, y, title), text(405, y, page))]
    assert [kind for kind, _ in between_paragraphs(*drawn)] == ["table"]


@pytest.mark.parametrize("signs", ["˜ê", "˜ˆe"])
def test_the_higher_accent_is_the_outer_one(signs):
    glyphs = [Glyph(sign, 10, 15, -2 * (sign == "˜"), 10, LISTING, None, False) for sign in signs]
    assert [glyph.text for glyph in in_reading_order(glyphs, 0)] == ["ễ"]


def test_a_full_size_footnote_may_follow_the_text_with_no_space():
    lines = textwrap.wrap(BOARD, 70)[:2]
    drawn = [text(72, 130.5, lines[0]), text(72, 114.5, lines[1]), rule(72, 108, 117)]
    note = textwrap.wrap(REPAIRS, 68)[:2]
    drawn += [text(72, 102, "1", 6), text(78, 98.5, note[0]), text(72, 82.5, note[1])]
    assert leaves(read_one(pdf(drawn))) == [("paragraph", " ".join(lines)), ("note", " ".join(["[1]", *note]))]


def test_a_table_with_three_rules_and_a_caption_may_have_wordy_cells():
    drawn = [rule(73.9, 715, 400), text(76, 703, "Part"), text(130, 703, "Use"), rule(74.1, 697, 400)]
    drawn += [text(76, 685, "Hall"), *paragraph(130, 685, BOARD, 75), text(76, 625, "Quay")]
    drawn += [*paragraph(130, 625, REPAIRS, 75), rule(73.9, 575, 400), text(200, 562, "Table 1: The parts.")]
    found = leaves(read_one(pdf([*drawn, *paragraph(72, 520, f"{BOARD} {REPAIRS}", 90)])))
    assert [kind for kind, _ in found] == ["table", "caption", "paragraph"]


@pytest.mark.parametrize("is_one", [True, False])
def test_the_tags_say_whether_a_paragraph_goes_on_after_a_sentence_that_ends_its_page(is_one):
    first, second = "<</Type/MCR/Pg 6 0 R/MCID 0>>", "<</Type/MCR/Pg 8 0 R/MCID 0>>"
    children = [first + second, ""] if is_one else [first, second]
    root = f"<</Type/StructTreeRoot/K[4 0 R 5 0 R]/ParentTree<</Nums[0 [4 0 R] 1 [{4 if is_one else 5} 0 R]]>>>>"
    content = pdf(
        *([f"/P<</MCID 0>>BDC {' '.join(paragraph(72, 700, words))} EMC"] for words in (BOARD, REPAIRS)),
        catalogue="/MarkInfo<</Marked true>>/StructTreeRoot 3 0 R",
        page_keys="/StructParents #",
        objects=[root, *(f"<</S/P/P 3 0 R/K[{own}]>>" for own in children)],
    )
    content = content.replace(b"Parents #", b"Parents 0", 1).replace(b"Parents #", b"Parents 1", 1)
    assert len(leaves(read_one(content))) == (1 if is_one else 2)


@pytest.mark.parametrize(("font", "shown"), [("LMMathItalic10", "\ufffd"), ("Wingdings", "•")])
def test_a_variable_with_no_name_is_no_bullet(font, shown):
    glyphs = [Glyph(sign, 0, 0, 0, 10, LISTING._replace(name=font), None, True) for sign in "\ufffda"]
    assert with_bullet(glyphs)[0].text == shown


def test_a_scans_line_may_run_on_past_its_ink():
    scan = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID ff> EI Q"
    ink = [f"{x} 600 1 7 re f" for x in range(72, 110, 3)]
    words = [(72, 600, "The counci"), (117, 600, "l"), (72, 300, "Secret")]
    assert read_one(pdf([scan, *ink, *(text(*word, state="3 Tr") for word in words)])).text == "The council"


def test_untagged_prose_at_the_top_of_a_page_is_no_running_head():
    top = "Say in a few words why you ask the board to look at your case once more."
    content = tagged([("P", paragraph(72, 700, BOARD))], [("Artifact", []), ("P", paragraph(72, 600, REPAIRS))])
    placeholder = b"/Artifact<</MCID 0>>BDC  EMC"
    assert top in read_one(content.replace(placeholder, text(72, 750, top).encode())).text


def test_an_isotope_at_the_start_of_a_line_is_known_from_the_rest():
    def iodine(x, y, rest):
        return [text(x, y + 4, "131", 7), text(x + 10.5, y, rest)]

    drawn = [
        text(72, 700, "All had"),
        *iodine(106, 700, "I at first, and later a dose of"),
        *iodine(72, 688, "I again."),
    ]
    assert read_one(pdf(drawn)).text.count("^131I") == 2


def test_underlined_line_numbers_go():
    lines = textwrap.wrap(f"{BOARD} {REPAIRS}", 60)
    drawn = [text(72, 700 - 12 * n, line) for n, line in enumerate(lines)]
    for n in range(len(lines)):
        drawn += [text(50, 700 - 12 * n, str(11 + n)), rule(50, 698.5 - 12 * n, 10)]
    assert read_one(pdf(drawn)).text.split() == " ".join(lines).split()


def test_an_abstract_beside_its_keywords_is_prose():
    drawn = [rule(72, 720, 460), text(72, 705, "ARTICLE INFO"), text(230, 705, "ABSTRACT"), rule(72, 630, 460)]
    drawn += [text(72, 688 - 10 * n, word, 8) for n, word in enumerate(["Keywords:", "Walls", "Boats", "Storms"])]
    drawn += [*paragraph(230, 688, BOARD, 80, 8), *paragraph(72, 600, f"{REPAIRS} {REPAIRS}", 110)]
    assert ("paragraph", BOARD) in leaves(read_one(pdf(drawn)))


def test_a_head_in_large_type_runs_if_it_has_the_pages_number():
    pages = [[text(72, 750, f"{n} A. Lee", 13, "italic"), *paragraph(72, 690, f"{n} {BOARD}")] for n in range(1, 7)]
    assert "Lee" not in read_one(pdf(*pages)).text


def test_the_line_beside_a_drop_capital_is_no_late_script():
    drawn = [text(72, 688, "T", 25), text(87.3, 700, "he board met in the hall and spoke of the walls, and")]
    drawn += [text(87.3, 688.01, "then of boats"), text(145, 690, "2", 7), text(72, 676, "in the harbour.")]
    assert read_one(pdf(drawn)).text.startswith("The board met in the hall and spoke of the walls, and then")


def spelt_from(*parts):
    """Each is some letters, their left and right edges, and whether the file has a space before them."""
    font = LISTING._replace(is_monospaced=False)
    glyphs = [Glyph(letters, left, right, 0, 10, font, None, is_spaced) for letters, left, right, is_spaced in parts]
    return spelt(in_reading_order(glyphs, 0), 10, 0)


def test_a_soft_hyphen_that_is_printed_inside_a_line_is_a_hyphen():
    assert spelt_from(("well", 0, 20, False), ("\u00ad", 20, 23, False), ("known", 23, 50, False)) == "well-known"


def test_kerning_after_an_f_is_no_space():
    assert spelt_from(("a", 0, 5, False), ("lif", 8, 18, True), ("t", 18.4, 21, False)) == "a lift"


def test_a_sentence_may_start_with_a_figures_panel():
    words = f"Fig. 1(a) shows the wall. {BOARD}"
    assert ("paragraph", words) in between_paragraphs(*paragraph(72, 610, words), rule(72, 545, 300))


def test_a_run_in_heading_after_a_large_number_comes_once():
    drawn = [text(72, 598, "3", 26, "bold"), text(90, 610, "Mend the wall.", font="bold")]
    drawn += [text(160, 610, "The board met in the hall and spoke"), *paragraph(90, 598, f"of it. {REPAIRS}", 50)]
    assert " ".join(words for _, words in between_paragraphs(*drawn)).count("Mend the wall") == 1


def test_letters_that_are_slanted_by_hand_keep_their_spaces():
    assert read_one(pdf([text(72, 400, "make the wall", turn="1 0 0.34 1")])).text == "make the wall"


@pytest.mark.parametrize(("end", "rest"), [("rules, i.", "e. the walls."), ("at www.", "example.org now.")])
def test_an_items_first_line_may_end_in_a_stop_inside_its_sentence(end, rest):
    drawn = [
        text(72, 610, f"• The board met in the hall and spoke at great length of all the {end}"),
        text(80, 598, rest),
    ]
    assert [kind for kind, _ in between_paragraphs(*drawn)] == ["paragraph"]


def test_a_narrow_table_of_contents_has_few_dots():
    titles = ["1 Walls", "1.1 The walls of the harbour . . .", "1.2 The walls of the old town . ."]
    drawn = [
        part for n, title in enumerate(titles) for part in (text(72, 610 - 12 * n, title), text(220, 610 - 12 * n, "4"))
    ]
    assert [kind for kind, _ in between_paragraphs(*drawn)] == ["table"]


def test_a_short_paragraph_right_below_a_centred_caption_is_prose():
    drawn = ["200 625 200 20 re f", text(150, 610, "Figure 1. The wall at dawn."), text(90, 598, "No boat was lost.")]
    assert between_paragraphs(*drawn) == [
        ("caption", "Figure 1. The wall at dawn."),
        ("paragraph", "No boat was lost."),
    ]


def test_a_name_and_number_head_a_double_spaced_essay():
    def page(number):
        lines = textwrap.wrap(f"{REPAIRS} {BOARD}", 50 + number)
        return [text(500, 750, f"Lee {number}"), *(text(72, 726 - 24 * n, line) for n, line in enumerate(lines))]

    assert "Lee" not in read_one(pdf(*map(page, (1, 2, 3)))).text


def minutes(top, *rows):
    """A ruled table of numbers and what was said, eight lines high for each."""
    drawn = [rule(70, top + 12 - 130 * n, 330) for n in range(len(rows) + 1)]
    drawn += [f"{x} {top + 12 - 130 * len(rows)} 0.5 {130 * len(rows)} re f" for x in (70, 100, 400)]
    for n, (number, words) in enumerate(rows):
        drawn += [text(74, top - 130 * n, number), *paragraph(104, top - 130 * n, words, 55)]
    return drawn


def test_a_table_of_minutes_is_read_row_by_row_over_a_pages_end():
    rows = [("1", f"{BOARD} {REPAIRS}"), ("2", BOARD), ("3", REPAIRS), ("4", BOARD)]
    found = leaves(read_one(pdf(minutes(400, *rows[:2]), minutes(600, *rows[2:]))))
    assert found == [("paragraph", cell) for row in rows for cell in row]


def test_labels_and_numbers_of_minutes_stay_with_their_words():
    drawn = [text(72, 615, "Present:"), text(144, 615, "Ann Lee"), text(72, 598, "Absent:"), text(144, 598, "Bo Ng")]
    drawn += [text(72, 570, "24/41", font="bold"), text(144, 570, "Repairs", font="bold")]
    assert [words for _, words in between_paragraphs(*drawn)] == ["Present: Ann Lee", "Absent: Bo Ng", "24/41 Repairs"]


def test_a_contracts_terms_keep_their_definitions():
    rows = [("“Wall”", "means the old wall of the inner harbour;"), ("“Term”", "has the meaning given above;")]
    drawn = [
        text(x, 610 - 12 * n, words) for n, row in enumerate(rows) for x, words in zip((72, 225), row, strict=True)
    ]
    assert [words for _, words in between_paragraphs(*drawn)] == [" ".join(row) for row in rows]


def test_a_number_at_the_start_of_a_clauses_later_line_is_no_item():
    lines = ["the walls that the storm broke are to be mended as is set out in Table", "3. The board pays for them."]
    drawn = [text(72, 615, "1. The board met in the hall and agreed, after a long talk, that each of")]
    drawn += [text(84, 603 - 12 * n, line) for n, line in enumerate(lines)]
    assert len(between_paragraphs(*drawn)) == 1


def test_a_line_of_code_that_is_displayed_in_a_sentence_is_an_aside():
    drawn = [text(72, 615, "The clerk typed"), *typed(100, 603, "open(gate)")]
    drawn += [
        text(72, 591, "and then they all went down to the quay to see the"),
        text(255 + 20, 591, "sea", font="typed"),
    ]
    assert ("code", "open(gate)") in between_paragraphs(*drawn)


def test_a_paragraph_that_names_a_table_and_its_part_is_prose():
    words = f"Table 3 (Model 1) shows the costs. {BOARD}"
    assert between_paragraphs(*paragraph(72, 615, words)) == [("paragraph", words)]


def test_the_note_below_a_figure_is_an_aside():
    drawn = [text(72, 630, "Figure 1. The wall.", font="bold"), "72 580 200 40 re f"]
    drawn += [text(72, 565, "Note.", font="italic"), text(96, 565, "Bars show the costs of the wall.")]
    assert [kind for kind, _ in between_paragraphs(*drawn)] == ["caption", "note"]


def test_the_font_symbol_has_only_greek_letters():
    drawn = [text(72, 400, "It is the"), text(108, 400, "b", font="italic"), text(117, 400, "form.")]
    content = pdf(drawn, objects=[stream("1 beginbfchar <62> <0062> endbfchar")])
    italic = b"/Times-Italic/Encoding/WinAnsiEncoding"
    assert read_one(content.replace(italic, b"/Symbol/ToUnicode 3 0 R".ljust(len(italic)))).text == "It is the β form."


@needs_corpora
def test_the_title_below_a_masthead_is_no_interruption():
    found = leaves(read_one((CORPORA / "documents/papers/04-00932.pdf").read_bytes()))
    assert [kind for kind, words in found if "Metabolite Profiling of" in words][:1] == ["heading"]


@pytest.mark.parametrize("star", "*∗⋆")
def test_a_notes_star_may_follow_a_sentences_end(star):
    assert is_finished(f"It ends.{star}")


@pytest.mark.parametrize(("words", "role"), [("Y. Li∗", "paragraph"), ("f ∗ g", "formula")])
def test_a_star_on_a_name_makes_no_formula(words, role):
    font = LISTING._replace(is_monospaced=False)
    line = Line(words, Box(200, 0, 240, 10), 8, 10, font, 1, frozenset([font]), font)
    assert [block.role for block in with_formulae([Block([line])])] == [role]


def test_code_that_touches_the_next_column_takes_none_of_its_words():
    cells = [text(x, 676, "260.05", font="typed") for x in (72, 150, 235)]
    prose = " ".join([REPAIRS] * 5)
    drawn = [*cells, *paragraph(72, 650, " ".join([BOARD] * 6), 40), *paragraph(272, 700, prose, 40)]
    assert ("paragraph", prose) in leaves(read_one(pdf(drawn)))


def test_an_aside_over_the_gutter_cuts_no_column():
    left = [*paragraph(72, 700, BOARD, 40), text(72, 560, "fit = model(rows, weights, seeds, more, 1)", font="typed")]
    left += paragraph(72, 520, f"Then: {BOARD}", 40)
    right = [*paragraph(300, 700, REPAIRS, 40), *paragraph(300, 520, f"Last: {REPAIRS}", 40)]
    found = [words for kind, words in leaves(read_one(pdf([*left, *right]))) if kind == "paragraph"]
    assert found == [BOARD, f"Then: {BOARD}", REPAIRS, f"Last: {REPAIRS}"]


def test_a_scans_wide_spaces_make_no_columns():
    lines = ["Sails and ropes were sold on the quay and", "after the storm came nothing more."]
    drawn = [text(72, 700 - 12 * n, line, font="typed", state="4.5 Tw") for n, line in enumerate(lines)]
    assert read_one(pdf(drawn)).text == " ".join(lines)


def test_line_numbers_may_lie_on_the_next_columns_first_letters():
    left, right = " ".join([BOARD] * 3), " ".join([REPAIRS] * 3)
    numbers = [text(262, 700 - 12 * n, str(n + 1), 5) for n in range(len(textwrap.wrap(left, 40)))]
    drawn = [*paragraph(72, 700, left, 40), *numbers, *paragraph(258, 694, right, 40)]
    assert read_one(pdf(drawn)).text.split() == f"{left} {right}".split()


def test_a_sentences_last_number_starts_no_item():
    lines = [
        "293. The board then met in the hall and read sample",
        "295. The clerk took down all that was said of them,",
    ]
    lines += ["and the meeting closed."]
    assert read_one(pdf(typed(72, 700, *lines))).text == " ".join(lines)


def test_a_table_of_operators_keeps_its_rows():
    rows = [("<", "Less than"), ("==", "Equal to"), ("&", "And, by element"), ("&&", "And, at once")]
    drawn = []
    for n, (sign, name) in enumerate(rows):
        drawn += [text(72, 600 - 13 * n, sign, font="typed"), text(115, 600 - 13 * n, name)]
    found = leaves(read_one(pdf([*paragraph(72, 700, BOARD), *drawn])))
    assert found[1:] == [("table", "\n".join(map(" | ".join, rows)))]


def test_a_number_that_ends_every_page_takes_no_line_with_it():
    lasts = ["By this we have", "Now it follows", "Then one sees", "So it is shown", "Thus we get"]
    pages = [[*paragraph(92, 700, BOARD), text(40, 120, "42"), text(112, 120, last)] for last in lasts]
    shown = read_one(pdf(*pages)).text
    assert all(last in shown for last in lasts)


def test_a_sentence_between_two_ruled_tables_is_no_row():
    lead = "The following files, or links to files, must be in this folder if the system is installed:"
    drawn = [*paragraph(72, 740, BOARD, 90), text(72, 590, lead)]
    for y in (660, 644, 628, 612, 566, 550, 534, 518):
        drawn += [text(72, y, f"file{y}"), text(250, y, "Settings"), rule(72, y - 5, 380)]
    assert ("paragraph", lead) in leaves(read_one(pdf(drawn)))


def test_fine_line_numbers_go_beside_short_lines_and_a_margin_note():
    lines = [f"Question {letter} is the harder one." for letter in "ABCDEFGH"]
    drawn = [*paragraph(72, 740, BOARD, 90), text(478, 625, "Check this"), text(478, 613, "again later")]
    for n, line in enumerate(lines):
        drawn += [text(72, 640 - 14 * n, line), text(490, 640 - 14 * n, str(20 + n), 5)]
    assert not any(map(str.isdigit, read_one(pdf(drawn)).text))


def test_sentences_that_each_have_a_line_are_paragraphs():
    lines = [
        "The first question is the harder one.",
        "The nucleus is then the main span.",
        "The satellite is the other span now.",
    ]
    drawn = [*(text(84, 700 - 12 * n, line) for n, line in enumerate(lines)), *paragraph(72, 640, BOARD, 60)]
    assert [words for _, words in leaves(read_one(pdf(drawn)))] == [*lines, BOARD]


def test_a_sentence_that_is_mostly_statistics_is_prose():
    line = "The effect was large, F(1, 40) = 5.2, p = .012, R = .41, d = 0.3, M = 21.5, SD = 2.25, N = 1200."
    drawn = [*paragraph(72, 700, BOARD, 95), text(72, 640, line), *paragraph(72, 610, REPAIRS, 95)]
    assert ("paragraph", line) in leaves(read_one(pdf(drawn)))


def numbered_lines(lines, first, gap):
    numbers = (text(72 - gap - 5, 700 - 12 * n, str(first + n), 5) for n in range(len(lines)))
    return [drawn for pair in zip(numbers, typed(72, 700, *lines), strict=True) for drawn in pair]


@pytest.mark.parametrize("gap", [3, 10])
def test_line_numbers_go_however_close_and_on_a_page_of_one_line(gap):
    *lines, last = textwrap.wrap(f"{BOARD} {REPAIRS}", 40)
    pages = numbered_lines(lines, 11, gap), numbered_lines([last], 11 + len(lines), gap)
    assert read_one(pdf(*pages)).text.split() == f"{BOARD} {REPAIRS}".split()


def test_a_paragraphs_bare_number_may_hang_far_out():
    drawn = [text(72, 700, "1"), *paragraph(120, 700, BOARD), text(72, 640, "2"), *paragraph(120, 640, REPAIRS)]
    assert [words for _, words in leaves(read_one(pdf(drawn)))] == [f"1 {BOARD}", f"2 {REPAIRS}"]


def test_a_legend_needs_no_figure_and_a_watermark_no_slant():
    legend = "Figure 1. Depth of water by street."
    drawn = [
        text(150, 670, "DRAFT", 40, state="0.8 g"),
        *paragraph(72, 700, f"{BOARD} {REPAIRS}"),
        text(72, 610, legend),
    ]
    assert [kind for kind, _ in leaves(read_one(pdf(drawn)))] == ["paragraph", "caption", "note"]


def test_one_line_paragraphs_keep_their_bare_numbers():
    texts = [BOARD, "I do not accept that submission.", "Nor does the other one help them.", "It must fail as well."]
    drawn = []
    for count, (y, words) in enumerate(zip((700, 630, 610, 590), texts, strict=True), 1):
        drawn += [text(72, y, str(count)), *paragraph(110, y, words)]
    assert [words for _, words in leaves(read_one(pdf(drawn)))] == [f"{n} {own}" for n, own in enumerate(texts, 1)]


def test_a_courts_line_numbers_go_on_a_page_that_is_nearly_empty():
    numbers = [text(50, 700 - 12 * n, str(n + 1)) for n in range(20)]
    prose = " ".join([BOARD, REPAIRS] * 3)
    pages = [*numbers, *paragraph(72, 700, prose, 50)], [*numbers, *paragraph(72, 700, REPAIRS)]
    assert read_one(pdf(*pages)).text.split() == f"{prose} {REPAIRS}".split()


def test_legends_are_whole_between_headings_and_over_a_pages_end():
    first = [*paragraph(72, 700, BOARD), text(72, 120, "Figure legends", font="bold")]
    first += [
        text(72, 108, "Figure 1:", font="bold"),
        text(116, 108, "The depth of the water in each of the streets that"),
    ]
    second = [text(72, 700, "the river reached."), *paragraph(72, 600, REPAIRS)]
    second += [
        text(72, 500, "Figure 2: A map of the town."),
        text(72, 488, "Thanks", font="bold"),
        *paragraph(72, 470, BOARD),
    ]
    kinds = [kind for kind, _ in leaves(read_one(pdf(first, second)))]
    assert kinds == ["paragraph", "heading", "caption", "paragraph", "caption", "heading", "paragraph"]


@pytest.mark.parametrize(
    "floated",
    [
        [text(72, 700, "Figure 1: The depth of the water."), text(72, 685, "Source: Our own soundings.")],
        ["66 630 330 85 re S", *paragraph(72, 700, REPAIRS)],
    ],
)
def test_a_source_or_a_box_in_the_bodys_type_cuts_no_sentence(floated):
    *first, rest = textwrap.wrap(BOARD, 60)
    first, rest = " ".join(first[:2]), " ".join([*first[2:], rest])
    document = read_one(pdf(paragraph(72, 100, first, 60), [*floated, *paragraph(72, 600, rest, 60)]))
    assert leaves(document)[0] == ("paragraph", BOARD)


def test_an_indented_line_that_is_centred_by_chance_starts_a_paragraph():
    lines = ["We drove on and on through the rain and", "came to the house when it had got dark."]
    drawn = [*typed(72, 700, *lines), *typed(84, 676, "I must take her to the doctor, now.", "Yes, I said.")]
    assert leaves(read_one(pdf(drawn)))[0] == ("paragraph", " ".join(lines))


def test_a_first_line_in_small_capitals_starts_its_paragraph():
    first, rest = "FLOOD DEFENCE IS PAID FOR BY THE STATE, AND SO THE", f"board had to wait. {REPAIRS}"
    drawn = [*paragraph(72, 700, BOARD), text(72, 620, first, 8), *paragraph(72, 608, rest)]
    assert leaves(read_one(pdf(drawn)))[1] == ("paragraph", f"{first} {rest}")


def test_a_mail_address_in_angle_brackets_makes_no_formula():
    line = "On Mon, 1 Apr 2024 at 17:02, Jo Ng <m@a.org> wrote:"
    drawn = [*paragraph(72, 700, BOARD, 95), text(110, 640, line), *paragraph(72, 610, REPAIRS, 95)]
    assert ("paragraph", line) in leaves(read_one(pdf(drawn)))


def test_a_bold_topic_sentence_that_names_a_table_is_no_caption():
    lead = "Table 2 shows how the money was divided among all of the"
    drawn = [*paragraph(72, 700, BOARD), text(72, 620, lead, font="bold"), *paragraph(72, 608, f"towns. {REPAIRS}", 60)]
    assert "caption" not in [kind for kind, _ in leaves(read_one(pdf(drawn)))]


def test_an_interviews_line_numbers_go():
    rows = [("INT:", "When did you come?"), ("P07:", "In the year of the flood, when I was"), ("", "twenty.")]
    rows += [("INT:", "Cold?"), ("P07:", "Yes."), ("INT:", "Why?"), ("P07:", "The wind.")]
    drawn = []
    for n, (name, said) in enumerate(rows):
        drawn += [text(x, 700 - 14 * n, words) for x, words in ((70, str(n + 1)), (90, name), (147, said))]
    assert read_one(pdf(drawn)).text.split() == " ".join(map(" ".join, rows)).split()


@pytest.mark.parametrize(("first", "rest"), [("?", "view=full&lang=en"), ("?", "x=1"), ("?id=", "12345")])
def test_an_address_goes_on_in_its_query(first, rest):
    lines = [f"The files are at https://example.org/share/2024{first}", f"{rest} for all to read."]
    assert read_one(pdf(typed(72, 700, *lines))).text == "".join(lines)
