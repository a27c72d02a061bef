"""The law that every word of a file's content is in its document, once, and that no hidden text is."""

import html
import re
import zipfile
from collections import Counter
from itertools import count
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsttools
from rsttools.core.blocks import nested
from rsttools.formats.catalog import FORMATS
from tests.documents.samples import SAMPLES
from tests.support import CORPORA, needs_corpora, read_items

TEXT_FORMATS = [n for n, f in FORMATS.items() if f.read and f.is_original]


@pytest.mark.parametrize("format", TEXT_FORMATS)
@settings(max_examples=15)
@given(data=st.data())
def test_generated_files(format, data):
    templates, build = SAMPLES[format]
    chosen = data.draw(st.permutations(templates)) + data.draw(st.lists(st.sampled_from(templates), max_size=4))
    numbers = count()
    pieces = [re.sub("@", lambda _: f"w{next(numbers)}x", template) for template in chosen]
    documents = read_items(build(pieces), format)
    text = " ".join(document.text for document in documents)
    assert Counter(re.findall(r"\bw\d+x\b", text)) == Counter(f"w{number}x" for number in range(next(numbers)))
    assert "HID" not in text and "Pg" not in text
    assert all(nested(document.blocks) == document.blocks for document in documents)


def xml_text(element, is_left_out):
    if not is_left_out(element):
        yield element.text or ""
        for child in element:
            yield from xml_text(child, is_left_out)
            yield child.tail or ""


def name(element):
    return element.tag.rpartition("}")[2]


def word_text(path):
    def is_left_out(element):
        is_struck = name(element) == "r" and element.find("{*}rPr/{*}strike") is not None
        return is_struck or name(element) in ("Fallback", "instrText", "del", "posOffset", "align", "pctWidth")

    root = ElementTree.fromstring(zipfile.ZipFile(path).read("word/document.xml"))
    return "".join(xml_text(root, is_left_out))


def opendocument_text(path):
    root = ElementTree.fromstring(zipfile.ZipFile(path).read("content.xml"))
    struck = {
        value
        for style in root.findall(".//{*}style")
        if re.search(r'line-through-style="(?!none)', ElementTree.tostring(style, "unicode"))
        for key, value in style.items()
        if key.endswith("}name")
    }
    body = root.find("{*}body")
    return "".join(xml_text(body, lambda one: name(one) in ("desc", "title") or struck & set(one.attrib.values())))


def book_text(path):
    archive = zipfile.ZipFile(path)
    pages = (ElementTree.fromstring(archive.read(one)) for one in archive.namelist() if one.endswith(".xhtml"))
    return "".join(part for page in pages for part in xml_text(page, lambda one: name(one) in ("head", "nav")))


def subtitle_text(path):
    cues = re.findall(r"-->.*\n((?:.+\n?)+)", path.read_text("utf-8"))
    return html.unescape(re.sub("<[^>]*>", "", " ".join(cues)))


def letters(text):
    return Counter(filter(str.isalpha, text))


READINGS = {".docx": word_text, ".odt": opendocument_text, ".epub": book_text, ".vtt": subtitle_text}
# The other reading knows no styles, and this book's move its title page's words and two headings off the screen.
OFF_SCREEN = {"epub_purvis_poetry.epub": ["Poetry", "By Sarah Louisa Forten Purvis.", "Imprint", "Colophon"]}


@needs_corpora
@pytest.mark.parametrize("extension", READINGS)
def test_real_files_have_the_letters_that_another_reading_finds(extension, caplog):
    """Letters, since the two readings part words differently. We add lists' letters, speakers and charts' labels."""
    paths = sorted(CORPORA.glob(f"documents/office/*{extension}"))
    assert paths
    for path in paths:
        (document,) = rsttools.read(path)
        text = re.sub(r"(?m)^[\w ]+: ", "", document.text) if extension == ".vtt" else document.text
        hidden = OFF_SCREEN.get(path.name, [])
        assert all(f"“{passage}”" in caplog.text for passage in hidden)
        own, other = letters(text), letters(READINGS[extension](path)) - letters("".join(hidden))
        captions = "".join(text[aside.start : aside.end] for aside in document.asides if aside.kind == "caption")
        markers = "".join(re.findall(r"(?m)^\(?[A-Za-z]{1,4}[.)] |\bbar\(", text))
        assert (path.name, other - own, own - other - letters(captions + markers)) == (path.name, {}, {})
    assert "missing" not in caplog.text


@needs_corpora
def test_real_papers_keep_each_line_of_plain_prose_and_no_comment():
    def words(text):
        return " ".join(re.findall("[A-Za-z]+", text))

    paths = sorted(CORPORA.glob("documents/latex/*.tex"))
    assert paths
    for path in paths:
        (document,) = rsttools.read(path)
        body = re.search(r"(?ms)^\s*\\begin\{document\}(.*?)^\s*\\end\{document\}", path.read_text("utf-8"))[1]
        shown = re.sub(r"(?<!\\)%.*|\\shorttitle.*", "", body)
        prose = r"(?<!\S)(?:[A-Za-z][a-z]+,? ){5}"
        runs = Counter(map(words, re.findall(prose, shown)))
        text, typed = words(document.text), words(shown)
        assert [run for run in runs if text.count(run) < runs[run]] == [], path.name
        comments = map(words, re.findall(prose, "\n".join(re.findall(r"(?<!\\)%.*", body))))
        assert [run for run in comments if run in text and run not in typed] == [], path.name
