"""The same paragraphs come back whole and in order, however they are justified."""

import itertools
import random

import pytest
from pypdfium2 import PdfDocument

from tests.documents.test_pdf import BOARD, REPAIRS, leaves
from tests.documents.typesetting import pdf, text
from tests.support import read_one

WORDS = [*f"{BOARD} {REPAIRS}".lower().replace(".", "").split(), "responsibilities", "Northumberland", "1902", "/"]
SIZE, TOP, GUTTER = 10, 740, 12


@pytest.fixture(scope="module")
def widths():
    """Of each word, as PDFium draws it."""
    words = sorted({form for word in WORDS for form in (word, word.capitalize(), f"{word}.")})
    pages = PdfDocument(pdf(*([text(0, 400, f"{word}|")] for word in words)))
    return {
        word: page.get_textpage().get_charbox(len(word), loose=True)[0] for word, page in zip(words, pages, strict=True)
    }


def prose(seed):
    """Most paragraphs are short, since first and last lines have the fewest neighbours to show their margins."""
    chance, plain = random.Random(seed), [word for word in WORDS if word.isalpha()]
    for _ in range(24):
        middle = chance.choices(WORDS, k=chance.choice([6, 9, 14, 40]))
        yield [chance.choice(plain).capitalize(), *middle, f"{chance.choice(plain)}."]


def typeset(paragraphs, widths, columns, measure, leading, indent, space):
    """Columns are 20 lines tall, so many lines are at the end of one."""
    pages, places = [], itertools.count()
    for words in map(list, paragraphs):
        start = indent
        while words:
            line = [words.pop(0)]
            while words and start + sum(widths[word] + space for word in line) + widths[words[0]] <= measure:
                line.append(words.pop(0))
            spare = measure - start - sum(widths[word] for word in line)
            gap = spare / max(1, len(line) - 1) if words else space
            column, row = divmod(next(places), 20)
            if column // columns == len(pages):
                pages.append([])
            x = 60 + column % columns * (measure + GUTTER) + start
            pages[-1].append(text(x, TOP - row * leading, " ".join(line), SIZE, state=f"{gap - SIZE / 4} Tw"))
            start = 0
        if not indent:
            next(places)
    return pdf(*pages)


@pytest.mark.parametrize("indent", [0, 10, 36])
@pytest.mark.parametrize("leading", [12, 15, 20])
@pytest.mark.parametrize("columns, measure, space", [(1, 400, 7), (2, 220, 5), (3, 150, 3.5), (3, 160, 6)])
def test_justified_paragraphs_come_back_in_order(widths, columns, measure, space, leading, indent):
    paragraphs = list(prose(measure + leading + indent))
    document = read_one(typeset(paragraphs, widths, columns, measure, leading, indent, space))
    assert " ".join(words for _, words in leaves(document)).split() == [word for words in paragraphs for word in words]


def test_a_table_as_wide_as_the_prose_keeps_its_evenly_spaced_header(widths):
    header = ["Northumberland", "Responsibilities", "Engineers"]
    measure = sum(widths[word] for word in header) + 40
    starts = [60, 80 + widths[header[0]], 60 + measure - widths[header[2]]]
    rows = [header, ["Pier", "Board", "Oak"], ["Shed", "County", "Boat"]]
    cells = [text(x, 400 - 16 * n, cell) for n, row in enumerate(rows) for x, cell in zip(starts, row, strict=True)]
    line = "the engineers could not agree about"
    gap = (measure - sum(widths[word] for word in line.split())) / 5
    words = line.split()
    above = [
        text(60, 500 - 12 * n, " ".join(words[n:] + words[:n]), state=f"{gap - SIZE / 4} Tw") for n in range(len(words))
    ]
    assert leaves(read_one(pdf(above + cells)))[-1] == ("table", "\n".join(map(" | ".join, rows)))
