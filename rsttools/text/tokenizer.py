"""Tokens, and tags and parses where the model has them, from UDPipe."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unicodedata import is_normalized, normalize

from ufal import udpipe

from rsttools.core.document import (
    DEPREL,
    FORM,
    HEAD,
    ID,
    LEMMA,
    UPOS,
    XPOS,
    Document,
    Offsets,
    Row,
    Sentence,
    Token,
    cut_at,
)
from rsttools.core.errors import ModelError

UDPIPE = "model.udpipe"
"""The model's name in a folder from `rst-train`."""

# UDPipe mishandles control characters, so it is shown a letter in their place. Forms come from the text itself.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")

_Token = tuple[Offsets, list[str]]
"""A token's place, and its words' forms if it has several."""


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
        if not document.sentences:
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
        count = 0
        for paragraph in document.paragraph_offsets:
            for index, tokens in enumerate(self._split(document.text, paragraph)):
                count += 1
                sentence = _sentence(document.text, list(_cut(tokens, edu_starts)))
                spelled = " ".join(document.text[tokens[0][0][0] : tokens[-1][0][1]].split())
                sentence.comments = [
                    *["# newpar"] * (index == 0),
                    f"# sent_id = {'_'.join(document.id.split())}-{count}",
                    f"# text = {spelled}",
                ]
                yield sentence

    def _split(self, text: str, paragraph: Offsets) -> Iterator[list[_Token]]:
        """A paragraph's sentences. UDPipe sees NFC with single spaces, so every spelling of it splits alike."""
        tokenizer = self._model.newTokenizer(self._options)
        if tokenizer is None:
            raise ModelError("this UDPipe model has no tokenizer", str(self.path))
        tokenizer.setText(_CONTROLS.sub("x", normalize("NFC", " ".join(text[slice(*paragraph)].split()))))
        # Lengths are counted in NFD, in which the text and what UDPipe sees are equally long.
        visible = [at for at in range(*paragraph) if not text[at].isspace()]
        if not is_normalized("NFD", text[slice(*paragraph)]):
            visible = [at for at in visible for _ in normalize("NFD", text[at])]
        used = end = 0
        sentence = udpipe.Sentence()
        while tokenizer.nextSentence(sentence):
            tokens = []
            for form, words in _forms(sentence):
                length = len(normalize("NFD", "".join(form.split())))
                # NFC takes a few characters apart, and the first token to reach one keeps all of it.
                if own := [at for at in visible[used : used + length] if at >= end]:
                    end = own[-1] + 1
                    tokens.append(((own[0], end), words))
                used += length
            if tokens:
                yield tokens
        if used != len(visible):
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
            word = analysed.addWord(row[FORM])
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


def _forms(sentence: udpipe.Sentence) -> Iterator[tuple[str, list[str]]]:
    forms = [word.form for word in sentence.words]
    multiword = {token.idFirst: (token.idLast, token.form) for token in sentence.multiwordTokens}
    index = 1
    while index < len(forms):
        last, form = multiword.get(index, (index, forms[index]))
        yield form, forms[index : last + 1] if last > index else []
        index = last + 1


def _cut(tokens: list[_Token], edu_starts: list[int]) -> Iterator[_Token]:
    """Divide tokens where a known EDU starts inside one."""
    for offsets, words in tokens:
        pieces = cut_at([offsets], edu_starts)
        for piece in pieces:
            yield piece, words if len(pieces) == 1 else []


def _sentence(text: str, tokens: list[_Token]) -> Sentence:
    sentence = Sentence([], [], [])
    count = 0
    for (start, end), word_forms in tokens:
        end = start + len(text[start:end].rstrip())
        form = " ".join(text[start:end].split())
        joined = end < len(text) and not text[end].isspace()
        misc = "SpaceAfter=No|" * joined + f"TokenRange={start}:{end}"
        if word_forms and not _CONTROLS.search(form):
            sentence.rows.append(_row(f"{count + 1}-{count + len(word_forms)}", form, misc))
            words = [_row(str(number), word, "_") for number, word in enumerate(word_forms, count + 1)]
        else:
            words = [_row(str(count + 1), form, misc)]
        count += len(words)
        sentence.rows += words
        sentence.tokens.append(Token(start, end, words))
    return sentence


def _row(id: str, form: str, misc: str) -> Row:
    return [id, form, *"_" * 7, misc]
