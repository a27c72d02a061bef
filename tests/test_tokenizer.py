from unicodedata import normalize

import conllu
import pytest
from hypothesis import given

import rsttools
from rsttools.core.document import Boundary, Document
from tests.strategies import texts
from tests.support import CASES, read_one, run, visible

PIPELINE = rsttools.load()


def test_token_ranges_point_into_the_source_and_survive_the_stream():
    source = "\tWe  didn't go.\r\n\r\nIt rained\r\nall day."
    output = run("rst-tok", stdin=source).stdout
    tokens = [token for sentence in conllu.parse(output) for token in sentence if token["misc"]]
    assert [token["form"] for token in tokens] == ["We", "didn't", "go", ".", "It", "rained", "all", "day", "."]
    ranges = [tuple(map(int, token["misc"]["TokenRange"].split(":"))) for token in tokens]
    assert [source[start:end] for start, end in ranges] == [token["form"] for token in tokens]
    again = read_one(output)
    assert [token[:2] for token in again.tokens] == ranges
    assert again.paragraphs == [source.index("It")]


def test_every_spelling_of_the_ferry_text_has_the_same_tokens():
    outputs = set()
    for path in CASES.glob("text/ferry*.txt"):
        tokenized = PIPELINE.tokenize(next(rsttools.read(path)))
        outputs.add(tuple(tuple(row[1] for row in sentence.rows) for sentence in tokenized.sentences))
    assert [len(sentences) for sentences in outputs] == [5]


@given(texts)
def test_tokens_hold_every_character(text):
    tokenized = PIPELINE.tokenize(text)
    assert visible("".join(text[token.start : token.end] for token in tokenized.tokens)) == visible(text)


def test_a_token_is_cut_where_a_given_edu_starts():
    document = Document("d", "nevertheless", boundaries=[Boundary(0), Boundary(5)])
    assert read_one(rsttools.write(document, format="conllu")).edus == ["never", "theless"]


def test_a_file_that_is_no_model_is_named():
    with pytest.raises(rsttools.ModelError, match="ferry.txt: this is no UDPipe"):
        rsttools.load(tokenizer=CASES / "text/ferry.txt")


@pytest.mark.parametrize(
    "language, text",
    [
        ("pt", "É às três. Ninguém está cá. Às vezes é assim, não é? Ótimo."),
        ("en", "Café é. 한국어. \u0958. \u0344 x"),
    ],
)
def test_composed_and_decomposed_letters_split_alike(language, text):
    def sentences(spelling):
        tokenized = rsttools.load(language=language).tokenize(spelling)
        return [[normalize("NFC", spelling[t.start : t.end]) for t in s.tokens] for s in tokenized.sentences]

    assert sentences(normalize("NFD", text)) == sentences(normalize("NFC", text))
    assert "".join(map("".join, sentences(text))) == visible(normalize("NFC", text))
