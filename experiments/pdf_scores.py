"""Score the PDF reader on journal articles, against the XML that their publishers made them from.

Texts are compared by their letters alone, since the XML and the page number citations and spell formulae differently.
"""

import argparse
import logging
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from lxml import etree

import rsttools
from experiments import markdown

# Each has JATS's names, and then those of BioMed Central's older format.
_BODY = "/*/body | /*/bdy"
_FLOATS = ("fig", "table-wrap", "boxed-text", "supplementary-material", "fn", "table", "tbl", "suppl")
_FORMULAE = ("disp-formula", "inline-formula", "display-formula")
_HEADINGS = ".//sec/title | .//sec/st"
_OTHER_TITLES = "//title[not(ancestor::caption or ancestor::bibl or ancestor::fig or ancestor::table)] | //st"
_ARTICLE_TITLE = "/*/front//article-title | /*/fm/bibl/title"
_CAPTIONS = "//fig/caption | //table-wrap/caption | //fig/text | //tbl/caption | //table/title"
_REFERENCES = "/*/back//ref | //refgrp/bibl"
_REFERENCE_TITLE = ".//article-title | .//chapter-title | .//title | .//source"
# The XML often leaves these to the typesetter.
_UNWRITTEN_TITLES = {"abstract", "references", "acknowledgements", "acknowledgments"}

_FORMULA_MARK = "\0"
_BETWEEN_SENTENCES = re.compile(r"(?<=[a-z)\]]{2}[.?!])\s+(?=[A-Z][a-z ])")
_KEY_LETTERS = 30
"""A paragraph, a caption or a reference is looked up by so many of its letters. Shorter sentences are not scored."""


class Article(NamedTuple):
    paragraphs: list[str]
    headings: list[str]
    titles: set[str]
    """All that may rightly be called a heading, in the body or out of it."""
    captions: list[str]
    references: list[str]


class Verdict(NamedTuple):
    measure: str
    is_right: bool
    letters: str


def letters(text: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", text).lower())


def _texts(elements: Any) -> list[str]:
    return [found for element in elements if (found := letters("".join(element.itertext())))]


def read_article(path: Path) -> Article:
    root: Any = etree.parse(path, etree.XMLParser(remove_pis=True, resolve_entities=False))
    titles = {*_texts(root.xpath(f"{_OTHER_TITLES} | {_ARTICLE_TITLE}")), *_UNWRITTEN_TITLES}
    captions = _texts(root.xpath(_CAPTIONS))
    references = [max(_texts(ref.xpath(_REFERENCE_TITLE) or [ref]), key=len) for ref in root.xpath(_REFERENCES)]
    (body,) = root.xpath(_BODY)
    etree.strip_elements(body, *_FLOATS, with_tail=False)
    for formula in list(body.iter(*_FORMULAE)):
        formula.clear(keep_tail=True)
        formula.text = "\ue000"
    headings = _texts(body.xpath(_HEADINGS))
    etree.strip_elements(body, "st", with_tail=False)
    # A list's items are paragraphs inside a paragraph.
    for paragraph in body.iter("p"):
        paragraph.text, paragraph.tail = "\ue001" + (paragraph.text or ""), "\ue001" + (paragraph.tail or "")
    etree.strip_elements(body, "title", "label", with_tail=False)
    paragraphs = "".join(body.itertext()).replace("\ue000", _FORMULA_MARK).split("\ue001")
    return Article([text for text in paragraphs if letters(text)], headings, titles, captions, references)


def judge(article: Article, document: rsttools.Document) -> Iterator[Verdict]:
    def blocks(*kinds: str) -> list[str]:
        return [letters(document.text[block.start : block.end]) for block in document.blocks if block.kind in kinds]

    paragraphs, headings = blocks("paragraph"), blocks("heading")
    prose = "|".join(paragraphs)
    for paragraph in article.paragraphs:
        for sentence in _BETWEEN_SENTENCES.split(paragraph):
            if _FORMULA_MARK not in sentence and len(found := letters(sentence)) >= _KEY_LETTERS:
                yield Verdict("sentences", found in prose, found)

    yield from _judge_breaks([letters(text) for text in article.paragraphs], paragraphs)

    unnumbered = [_without_number(document.text[b.start : b.end]) for b in document.blocks if b.kind == "heading"]
    for heading, bare in zip(headings, unnumbered, strict=True):
        yield Verdict("heading precision", heading in article.titles or bare in article.titles, heading)
    for heading in article.headings:
        yield Verdict("heading recall", heading in headings or heading in unnumbered, heading)

    asides = "".join(letters(document.text[aside.start : aside.end]) for aside in document.asides)
    for measure, texts in (("references", article.references), ("captions", article.captions)):
        for key in (text[: 2 * _KEY_LETTERS] for text in texts if len(text) >= _KEY_LETTERS):
            if key in asides or key in prose:
                yield Verdict(measure, key in asides, key)


def _without_number(heading: str) -> str:
    return letters(re.sub(r"^\(?(?:[A-Za-z]|[ivxIVX]+)[.)]\s", "", heading))


def _judge_breaks(true: list[str], found: list[str]) -> Iterator[Verdict]:
    """A break is known by the letters that follow it. Those outside the body, as in the abstract, are not scored."""
    body = "".join(true)
    true_starts, found_starts = (
        [text[:_KEY_LETTERS] for text in texts if len(text) >= _KEY_LETTERS] for texts in (true, found)
    )
    yield from (Verdict("break precision", start in true_starts, start) for start in found_starts if start in body)
    yield from (Verdict("break recall", start in found_starts, start) for start in true_starts)


def percentages(verdicts: Iterable[Verdict]) -> dict[str, float]:
    counts = Counter((verdict.measure, verdict.is_right) for verdict in verdicts)
    return {name: 100 * counts[name, True] / (counts[name, True] + counts[name, False]) for name, _ in counts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, help="the page whose table is filled in")
    parser.add_argument("folder", type=Path, help="of NAME.pdf and NAME.xml")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    verdicts: list[Verdict] = []
    seconds, pages = 0.0, 0
    for path in sorted(arguments.folder.glob("*.pdf")):
        start = time.process_time()
        (document,) = rsttools.read(path)
        seconds += time.process_time() - start
        pages += len(pypdfium2.PdfDocument(path))
        verdicts += judge(read_article(path.with_suffix(".xml")), document)
    scores = percentages(verdicts)

    def row(name: str, *measures: str) -> list[str]:
        return [name, " / ".join(f"{scores.get(measure, 0):.1f}" for measure in measures)]

    rows = [
        row("Body sentences that are whole, in one paragraph (%)", "sentences"),
        row("Paragraph breaks: precision / recall", "break precision", "break recall"),
        row("Headings: precision / recall", "heading precision", "heading recall"),
        row("References / captions that are asides (%)", "references", "captions"),
        ["CPU seconds a page", f"{seconds / pages:.3f}"],
    ]
    print(table := markdown.table(["Measure", "Result"], rows))
    markdown.fill(arguments.page, {"pdf": table})


if __name__ == "__main__":
    main()
