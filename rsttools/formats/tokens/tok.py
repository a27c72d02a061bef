"""DISRPT's `.tok`: CoNLL-U with no sentence breaks and no syntax, whose ids run through the document."""

from collections.abc import Iterator
from dataclasses import replace

from rsttools.core.blocks import prose_blocks
from rsttools.core.document import FORM, Document, Row, Sentence, Token
from rsttools.core.errors import DataError
from rsttools.formats.source import Source
from rsttools.formats.tokens import conllu, misc


def read(source: Source) -> Iterator[Document | DataError]:
    for item in conllu.read(source):
        yield item if isinstance(item, DataError) else replace(item, has_sentence_breaks=len(item.sentences) > 1)


def write(document: Document) -> str:
    if not document.has_sentence_breaks or not document.sentences:
        return conllu.write(document.with_tree(None))
    if document.asides:
        # One sentence has no place for them, so they are spaces.
        document = replace(document, text=document.prose, blocks=prose_blocks(document))
    paragraphs = set(document.paragraphs)
    whole = Sentence([], [], [])
    count = 0
    for sentence in document.sentences:
        for token, spelling in zip(sentence.tokens, conllu.spelling_rows(sentence), strict=True):
            layout = {key: misc.value_of(spelling, key) for key in ("SpaceAfter", "TokenRange")}
            layout["NewPar"] = "Yes" if token.start in paragraphs else None
            words = [_bare(str(number), word) for number, word in enumerate(token.words, count + 1)]
            if spelling is token.words[0]:
                words[0] = misc.with_values(words[0], layout)
            else:
                whole.rows.append(misc.with_values(_bare(f"{count + 1}-{count + len(words)}", spelling), layout))
            count += len(words)
            whole.rows += words
            whole.tokens.append(Token(token.start, token.end, words))
    return conllu.write(replace(document.with_tree(None), sentences=[whole]))


def _bare(id: str, row: Row) -> Row:
    return [id, row[FORM], *"_" * 8]
