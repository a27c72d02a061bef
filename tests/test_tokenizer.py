from unicodedata import normalize

import conllu
import pytest
from hypothesis import assume, given

import rsttools
from rsttools.core.document import Block, Boundary, Document
from rsttools.text.characters import is_visible
from rsttools.text.clean_copy import clean_copy
from rsttools.text.spacing import respace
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
    assume(is_visible(text))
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
    assert sentences(text.replace(" ", "\u00a0")) == sentences(text)
    assert "".join(map("".join, sentences(text))) == visible(normalize("NFC", text))


def forms(text, **fields):
    tokenized = PIPELINE.tokenize(Document("d", text, **fields))
    return [[text[token.start : token.end] for token in sentence.tokens] for sentence in tokenized.sentences]


def flat(text):
    return [form for sentence in forms(text) for form in sentence]


@pytest.mark.parametrize(
    "glued",
    ["failed.|Water", "failed!|Water", "failed?|Water", "(twice).|Water", "1990.|Water", "failed.|I", "café.|Élise"],
)
def test_a_missing_space_after_a_sentence_changes_no_token(glued):
    text = f"The pump {glued} flooded the cellar."
    assert forms(text.replace("|", "")) == forms(text.replace("|", " "))
    assert len(forms(text.replace("|", ""))) == 2


@pytest.mark.parametrize(
    "name",
    [
        "example.com",
        "os.path",
        "java.util.List",
        "Console.WriteLine",
        "ASP.NET",
        "Ph.D.",
        "ann.Lee@example.org",
        "www.Example.com",
    ],
)
def test_a_stop_inside_a_name_gets_no_space(name):
    assert clean_copy(name, (0, len(name))).text == name


def test_a_zero_width_space_parts_tokens_and_is_never_one():
    text = "\u200b\n\nThe gate was shut.\u200bWe wai\xadted outside\u200bbecause \u200b it was early."
    text += "\n\n\u200b\n\nYes.\ufeff"
    tokenized = PIPELINE.tokenize(text)
    read = [" " * after_space + form for after_space, form in respace(text, [t[:2] for t in tokenized.tokens])]
    assert "".join(read) == " The gate was shut. We waited outside because it was early. Yes."
    assert len(read) == 15
    assert tokenized.paragraphs == [text.index("Yes")]
    assert visible(read_one(rsttools.write(tokenized, format="conllu")).text) == visible(text)


def test_a_text_of_invisible_characters_is_refused():
    with pytest.raises(rsttools.DataError, match="only invisible characters"):
        PIPELINE.tokenize("\u200b \ufeff")


@pytest.mark.parametrize(
    "emoji",
    [
        "👩🏽\u200d🍳",
        "❤\ufe0f",
        "👍🏿",
        "🇳🇴",
        "1\ufe0f\u20e3",
        "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
    ],
)
def test_an_emoji_is_one_token(emoji):
    assert flat(f"We won{emoji}{emoji} at last {emoji}.") == ["We", "won", emoji, emoji, "at", "last", emoji, "."]


def test_a_model_reads_only_the_start_of_a_huge_token():
    text = "aB3/+1" * 4000
    assert flat(f"It is {text}, we think.") == ["It", "is", text, ",", "we", "think", "."]
    assert [len(form) for _, form in respace(text, [(0, len(text))])] == [256]


def test_a_lone_surrogate_is_named():
    with pytest.raises(rsttools.DataError, match=r"character 4 is a lone surrogate \(U\+D83D\)"):
        PIPELINE.tokenize("We \ud83d won.")


def test_each_block_starts_a_sentence_and_no_token_crosses_its_edge():
    text = "Buy these\n- flour\n2. Then bakebread"
    items = [Block("item", 10, 17), Block("item", 18, 30)]
    assert forms(text, paragraphs=[], blocks=items) == [
        ["Buy", "these"],
        ["-", "flour"],
        ["2", ".", "Then", "bake"],
        ["bread"],
    ]


def test_a_block_with_nothing_to_see_joins_the_one_before():
    text = "- tea\n\u200b\n- \n\n\ufeff\n\nThen go."
    blocks = [Block("item", 0, 5), Block("item", 8, 9), Block("paragraph", 12, 13), Block("paragraph", 15, 23)]
    tokenized = PIPELINE.tokenize(Document("d", text, blocks=blocks))
    assert [text[block.start : block.end] for block in tokenized.blocks] == [
        "- tea\n\u200b",
        "- \n\n\ufeff",
        "Then go.",
    ]
    assert [sentence.tokens[0].start for sentence in tokenized.sentences] == [0, 8, 15]
