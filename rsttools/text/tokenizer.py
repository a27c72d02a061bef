"""Tokens, and tags and parses where the model has them, from UDPipe."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from unicodedata import normalize

from ufal import udpipe

from rsttools.core.blocks import prose_blocks
from rsttools.core.document import (
    DEPREL,
    FORM,
    HEAD,
    ID,
    LEMMA,
    UPOS,
    XPOS,
    Block,
    Document,
    Offsets,
    Row,
    Sentence,
    Token,
    cut_at,
)
from rsttools.core.errors import ModelError
from rsttools.core.json_values import LONE_SURROGATE
from rsttools.text.characters import is_visible
from rsttools.text.clean_copy import CONTROLS, clean_copy
from rsttools.text.japanese import SplitToken, split_at_japanese_marks
from rsttools.text.spacing import is_tokenized

UDPIPE = "model.udpipe"
"""The model's name in a folder from `rst-train`."""

_WORD = re.compile(r"\S+")
_NON_SPACE = re.compile(r"\S")
_ITEM_NUMBER = re.compile(r"\W*(?:[\d.]+|[a-zA-Z]|[ivx]+|[IVX]+)?\W*")


class Tokenizer:
    def __init__(self, path: Path, presegmented: bool = False) -> None:
        """`presegmented` takes each paragraph for one sentence."""
        path = path / UDPIPE if path.is_dir() else path
        self.path = path
        self._options = udpipe.Model.TOKENIZER_PRESEGMENTED if presegmented else udpipe.Model.DEFAULT
        self._model: udpipe.Model = udpipe.Model.load(str(path)) if path.is_file() else None
        if self._model is None:
            raise ModelError("this is no UDPipe 1 model file", str(path))

    def annotate(self, document: Document) -> Document:
        """The document with whichever of tokens, tags and parses it lacks and this model can add."""
        _require_whole_characters(document)
        if not document.sentences and document.asides:
            prose = self.annotate(replace(document, text=document.prose, blocks=prose_blocks(document)))
            return replace(prose, text=document.text, blocks=document.blocks)
        if not document.sentences:
            document = _without_invisible_parts(document)
            document = replace(document, sentences=list(self._sentences(document)))
        words = [word for token in document.tokens for word in token.words]
        lacks_tags = all(word[UPOS] == word[XPOS] == "_" for word in words)
        lacks_parses = all(word[HEAD] == "_" for word in words) and document.has_sentence_breaks
        if not (lacks_tags or lacks_parses) or not self._can_tag():
            return document
        sentences = [self.analysed(sentence, lacks_tags, lacks_parses) for sentence in document.sentences]
        return replace(document, sentences=sentences)

    def _sentences(self, document: Document) -> Iterator[Sentence]:
        edu_starts = [start for start, _ in document.edu_offsets]
        paragraph_starts = {start for start, _ in document.paragraph_offsets}
        item_starts = {block.start for block in document.blocks if block.kind == "item"}
        is_treebank = bool(document.boundaries) and document.boundaries[0].probability is None
        has_own_tokens = is_treebank and is_tokenized(document.text)
        count = 0
        for stretch in _stretches(document):
            sentences = list(self._split(document.text, stretch))
            if has_own_tokens:
                sentences = _between_spaces(document.text, stretch, sentences)
            if stretch[0] in item_starts and _ITEM_NUMBER.fullmatch(_spelled(document.text, sentences[0])):
                sentences[:2] = [[token for tokens in sentences[:2] for token in tokens]]
            for index, tokens in enumerate(sentences):
                count += 1
                sentence = _sentence(document.text, list(_cut(tokens, edu_starts)) if edu_starts else tokens)
                sentence.comments = [
                    f"# sent_id = {'_'.join(document.id.split())}-{count}",
                    f"# text = {_spelled(document.text, tokens)}",
                ]
                if index == 0 and stretch[0] in paragraph_starts:
                    sentence.comments.insert(0, "# newpar")
                yield sentence

    def _split(self, text: str, stretch: Offsets) -> Iterator[list[SplitToken]]:
        """The sentences of a paragraph or block. Their tokens hold all of its characters but whitespace."""
        tokenizer = self._model.newTokenizer(self._options)
        if tokenizer is None:
            raise ModelError("this UDPipe model has no tokenizer", str(self.path))
        copy = clean_copy(text, stretch)
        if not copy.ends:
            yield [(stretch, [])]
            return
        tokenizer.setText(copy.text)
        used, start = 0, stretch[0]
        sentence = udpipe.Sentence()
        while tokenizer.nextSentence(sentence):
            tokens = []
            for form, words in _forms(sentence):
                used += len("".join(form.split()))
                end = copy.ends[min(used, len(copy.ends)) - 1]
                # Where UDPipe cuts between a letter and its accent, the first token keeps both.
                if first := _NON_SPACE.search(text, start, end):
                    tokens.append(((first.start(), end), words))
                    start = end
            yield from split_at_japanese_marks(text, tokens)
        if used != len(copy.ends):
            raise ModelError("this UDPipe model changes the text that it tokenises", str(self.path))

    def _can_tag(self) -> bool:
        probe = udpipe.Sentence()
        probe.addWord("a")
        return bool(self._model.tag(probe, udpipe.Model.DEFAULT))

    def analysed(self, sentence: Sentence, tag: bool, parse: bool) -> Sentence:
        copies = {id(row): list(row) for row in sentence.rows}
        tokens = [token._replace(words=[copies[id(word)] for word in token.words]) for token in sentence.tokens]
        rows = [word for token in tokens for word in token.words]
        analysed = udpipe.Sentence()
        for row in rows:
            word = analysed.addWord(normalize("NFC", row[FORM]))
            word.lemma, word.upostag, word.xpostag, word.feats = (value.strip("_") for value in row[LEMMA:HEAD])
        tagged = tag and self._model.tag(analysed, udpipe.Model.DEFAULT)
        parsed = parse and self._model.parse(analysed, udpipe.Model.DEFAULT)
        for row, word in zip(rows, list(analysed.words)[1:], strict=True):
            if tagged:
                found = word.lemma, word.upostag, word.xpostag, word.feats
                row[LEMMA:HEAD] = [
                    old if old != "_" else new or "_" for old, new in zip(row[LEMMA:HEAD], found, strict=True)
                ]
            if parsed:
                row[HEAD], row[DEPREL] = rows[word.head - 1][ID] if word.head else "0", word.deprel
        return Sentence(sentence.comments, list(copies.values()), tokens)


def _require_whole_characters(document: Document) -> None:
    if found := LONE_SURROGATE.search(document.text):
        raise document.error(
            f"character {found.start() + 1} is a lone surrogate (U+{ord(found.group()):04X}), which is left when an "
            "emoji is cut in half or bytes are decoded wrongly; remove it, or decode the text again"
        )


def _without_invisible_parts(document: Document) -> Document:
    """A paragraph or block with nothing to see joins its neighbour, as it would otherwise be an EDU."""
    text = document.text
    if document.boundaries or all(is_visible(text[start:end]) for start, end in _stretches(document)):
        return document
    if not is_visible(text):
        raise document.error("it has no text, only invisible characters")
    visible_starts = [start for start, end in _stretches(document) if is_visible(text[start:end])]
    cuts = [len(text) - len(text.lstrip()), *visible_starts[1:], len(text)]
    # Each visible stretch grows over the invisible ones that follow it.
    grown = [(start, start + len(text[start:end].rstrip())) for start, end in pairwise(cuts)]

    def reach(start: int, end: int) -> Offsets:
        return grown[bisect_left(visible_starts, start)][0], grown[bisect_left(visible_starts, end) - 1][1]

    paragraphs = [reach(*span)[0] for span in document.paragraph_offsets if is_visible(text[slice(*span)])]
    blocks = [
        Block(block.kind, *reach(block.start, block.end), block.lines)
        for block in document.blocks
        if is_visible(text[block.start : block.end])
    ]
    return replace(document, paragraphs=paragraphs[1:], blocks=blocks)


def _stretches(document: Document) -> Iterator[Offsets]:
    """The text cut at the edges of paragraphs and blocks, less the whitespace around each part."""
    edges = {edge for block in document.blocks for edge in (block.start, block.end)}
    for start, end in pairwise(sorted({0, *document.paragraphs, *edges, len(document.text)})):
        part = document.text[start:end]
        if part.strip():
            yield end - len(part.lstrip()), start + len(part.rstrip())


def _between_spaces(text: str, stretch: Offsets, sentences: list[list[SplitToken]]) -> list[list[SplitToken]]:
    """The same sentences, with a token for each run of characters between spaces."""
    starts = [tokens[0][0][0] for tokens in sentences]
    words = groupby(_WORD.finditer(text, *stretch), lambda word: bisect_right(starts, word.start()))
    return [[(word.span(), []) for word in sentence] for _, sentence in words]


def _spelled(text: str, tokens: list[SplitToken]) -> str:
    return " ".join(text[tokens[0][0][0] : tokens[-1][0][1]].split())


def _forms(sentence: udpipe.Sentence) -> Iterator[tuple[str, list[str]]]:
    forms = [word.form for word in sentence.words]
    multiword = {token.idFirst: (token.idLast, token.form) for token in sentence.multiwordTokens}
    index = 1
    while index < len(forms):
        last, form = multiword.get(index, (index, forms[index]))
        yield form, forms[index : last + 1] if last > index else []
        index = last + 1


def _cut(tokens: list[SplitToken], edu_starts: list[int]) -> Iterator[SplitToken]:
    """Divide tokens where a known EDU starts inside one."""
    for offsets, words in tokens:
        pieces = cut_at([offsets], edu_starts)
        for piece in pieces:
            yield piece, words if len(pieces) == 1 else []


def _sentence(text: str, tokens: list[SplitToken]) -> Sentence:
    sentence = Sentence([], [], [])
    count = 0
    for (start, end), word_forms in tokens:
        end = start + len(text[start:end].rstrip())
        form = " ".join(text[start:end].split())
        joined = end < len(text) and not text[end].isspace()
        misc = f"SpaceAfter=No|TokenRange={start}:{end}" if joined else f"TokenRange={start}:{end}"
        if word_forms and not CONTROLS.search(form):
            sentence.rows.append(_row(f"{count + 1}-{count + len(word_forms)}", form, misc))
            words = [_row(str(number), word, "_") for number, word in enumerate(word_forms, count + 1)]
        else:
            words = [_row(str(count + 1), form, misc)]
        count += len(words)
        sentence.rows += words
        sentence.tokens.append(Token(start, end, words))
    return sentence


def _row(id: str, form: str, misc: str) -> Row:
    return [id, form, "_", "_", "_", "_", "_", "_", "_", misc]
