"""CoNLL-U and DISRPT's `.tok`. Lines are kept as they were read, so that unknown material passes through."""

import re
from collections import Counter
from collections.abc import Iterator

from rsttools.core.document import FORM, ID, Block, Document, Origin, Row, Sentence, Token
from rsttools.core.errors import DataError
from rsttools.formats.newdoc import NEWDOC, header
from rsttools.formats.source import Line, Source
from rsttools.formats.tokens import conllu_blocks, conllu_marks, conllu_meta, misc
from rsttools.formats.tokens.conllu_gaps import warn_if_incomplete, warn_of_cut

NEWPAR = re.compile(r"#\s*newpar(?:\s|$)")
_CHOICE = re.compile(r"#\s*rst_(?P<key>lang|scheme|model)\s*=\s*(?P<value>\S+)\s*$")
_ID = re.compile(r"[0-9]{1,9}(?:[-.][0-9]{1,9})?")
_TOKEN_RANGE = re.compile(r"([0-9]{1,12}):[0-9]+")
# A wider gap between two TokenRanges is other text that was cut out, not spacing.
_MAX_GAP = 1000
_LONGEST_SENTENCE = 300


def read(source: Source) -> Iterator[Document | DataError]:
    count = 0
    for lines, is_last in _split_documents(source):
        try:
            sentences = parse_sentences(source, lines)
            if sentences:
                count += 1
                document = _document(sentences, source, source.numbered_id(count))
                warn_if_incomplete(source, document, lines, is_last)
                yield document
            elif is_last and any(NEWDOC.match(line.text) for line in lines):
                warn_of_cut(source, lines[-1].number, "it ends in comments, with no sentence after them")
        except DataError as error:
            count += 1
            named = next((match["id"] for line in lines if (match := NEWDOC.match(line.text))), None)
            yield source.error(f"document {named}: {error.cause}", error.line) if named else error


def _split_documents(source: Source) -> Iterator[tuple[list[Line], bool]]:
    """Each document's lines, and whether it is the last."""
    lines: list[Line] = []
    for line in source.lines():
        if NEWDOC.match(line.text):
            # Comments just above the header belong to the new document.
            cut = len(lines)
            while cut and lines[cut - 1].text.startswith("#") and not NEWDOC.match(lines[cut - 1].text):
                cut -= 1
            if any(text.strip() and not text.startswith("#") or NEWDOC.match(text) for _, text in lines):
                yield lines[:cut], False
                lines = lines[cut:]
        lines.append(line)
    yield lines, True


def parse_sentences(source: Source, lines: list[Line]) -> list[Sentence]:
    sentences = []
    current = Sentence([], [], [])
    words_awaited = 0
    for number, text in [*lines, Line(lines[-1].number if lines else 0, "")]:
        if not text.strip() or text.startswith("#"):
            if words_awaited:
                raise source.error("the sentence ends inside a multiword token", number)
            if current.tokens:
                sentences.append(current)
                current = Sentence([], [], [])
            if text.strip():
                current.comments.append(text)
            continue
        row = _row(source, text, number)
        current.rows.append(row)
        if "-" in row[ID]:
            first, last = map(int, row[ID].split("-"))
            if words_awaited or last < first:
                raise source.error(f"the range {row[ID]} is empty or overlaps another", number)
            words_awaited = last - first + 1
            current.tokens.append(Token(0, 0, []))
        elif "." not in row[ID]:
            if words_awaited:
                words_awaited -= 1
                current.tokens[-1].words.append(row)
            else:
                current.tokens.append(Token(0, 0, [row]))
    return sentences


def _row(source: Source, text: str, number: int) -> Row:
    row = text.rstrip().split("\t")
    if len(row) != 10:
        raise source.error(f"a CoNLL-U row needs 10 tab-separated columns, and this has {len(row)}", number)
    if not _ID.fullmatch(row[ID]):
        raise source.error(f"{row[ID]!r} is no CoNLL-U id, such as 1, 2-3 or 4.1", number)
    if not row[FORM].strip():
        raise source.error("the word has no form", number)
    return row


def spelling_rows(sentence: Sentence) -> Iterator[Row]:
    """The row that spells each token: its range line, or else its one word."""
    inside = 0
    for row in sentence.rows:
        if "-" in row[ID]:
            first, last = map(int, row[ID].split("-"))
            inside = last - first + 1
            yield row
        elif "." not in row[ID]:
            if not inside:
                yield row
            inside = max(0, inside - 1)


def _document(sentences: list[Sentence], source: Source, default_id: str) -> Document:
    document = Document(default_id, "", sentences=sentences, origin=Origin(read_from=source.name))
    for comment in sentences[0].comments:
        if match := NEWDOC.match(comment):
            document.id = match["id"] or default_id
        elif match := _CHOICE.match(comment):
            setattr(document, "language" if match["key"] == "lang" else match["key"], match["value"])
    _rebuild_text(document)
    # On stdin a `.tok` file has no name to tell it by.
    document.has_sentence_breaks = len(sentences) > 1 or len(sentences[0].tokens) < _LONGEST_SENTENCE
    conllu_marks.read(document)
    document.meta = conllu_meta.read(sentences[0].comments)
    document.blocks = conllu_blocks.read(document)
    conllu_meta.read_origin(document, source)
    return document


def _rebuild_text(document: Document) -> None:
    """Spell out the text, placing each token where its TokenRange says, so that offsets stay the source's."""
    parts: list[str] = []
    end = 0
    spaced = False

    def add_asides(sentence: Sentence, last: bool) -> bool:
        nonlocal end
        asides = list(conllu_blocks.read_asides(sentence, last))
        for kind, text, lines, header_rows in asides:
            gap = "\n\n" if parts else ""
            parts.append(gap + text)
            document.blocks.append(Block(kind, end + len(gap), end := end + len(parts[-1]), lines, header_rows))
        return bool(asides)

    for number, sentence in enumerate(document.sentences):
        follows_aside = add_asides(sentence, last=False)
        for index, row in enumerate(spelling_rows(sentence)):
            opens_paragraph = bool(number or index) and (
                misc.value_of(row, "NewPar") == "Yes" or index == 0 and any(map(NEWPAR.match, sentence.comments))
            )
            gap = " " if spaced else ""
            if opens_paragraph or follows_aside and not index:
                gap = "\n\n"
            if placed := _TOKEN_RANGE.fullmatch(misc.value_of(row, "TokenRange") or ""):
                width = int(placed[1]) - end
                if bool(gap) <= width <= _MAX_GAP and (gap or not parts):
                    gap = gap[:width].ljust(width)
            form = row[FORM].strip()
            start = end + len(gap)
            end = start + len(form)
            parts += gap, form
            sentence.tokens[index] = Token(start, end, sentence.tokens[index].words)
            if opens_paragraph:
                document.paragraphs.append(start)
            spaced = misc.value_of(row, "SpaceAfter") != "No"
        spaced |= add_asides(sentence, last=True)
    document.text = "".join(parts)


def write(document: Document) -> str:
    if not document.sentences:
        raise document.error("it has no tokens; run rst-tok first")
    marked = conllu_marks.rewritten_rows(document)
    lines = []
    comments = conllu_blocks.rewritten_comments(document)
    for index, sentence in enumerate(document.sentences):
        lines += comments[index] if index else _opening_comments(document, comments[0])
        lines += ("\t".join(marked.get(id(row), row)) for row in sentence.rows)
        lines.append("")
    return "\n".join(lines) + "\n"


class ConlluStream:
    """Keeps sentence ids unique where two documents have one id, as `a/x.txt` and `b/x.txt` do."""

    def __init__(self) -> None:
        self.copies: Counter[str] = Counter()

    def __call__(self, document: Document) -> str:
        prefix = "_".join(document.id.split())
        self.copies[prefix] += 1
        content = write(document)
        if self.copies[prefix] == 1:
            return content
        # Every id of a first copy ends in a hyphen and digits alone, so these can be none of them.
        sentence_id = re.compile(rf"^(# sent_id = {re.escape(prefix)}-[0-9]+)$", re.MULTILINE)
        return sentence_id.sub(rf"\1.{self.copies[prefix]}", content)


def _opening_comments(document: Document, comments: list[str]) -> list[str]:
    comments = [comment for comment in comments if not _CHOICE.match(comment) and not conllu_meta.SOURCE.match(comment)]
    at = next((index for index, comment in enumerate(comments) if NEWDOC.match(comment)), None)
    if at is None:
        at, comments = 0, [header(document.id), *comments]
    elif (match := NEWDOC.match(comments[at])) and match["id"] != document.id:
        comments[at] = header(document.id)
    comments = conllu_meta.rewritten(comments, document.meta, at + 1)
    at = next(index for index, comment in enumerate(comments) if NEWDOC.match(comment))
    choices = {"lang": document.language, "scheme": document.scheme, "model": document.model}
    comments[at + 1 : at + 1] = [
        f"# rst_{key} = {value}" for key, value in choices.items() if value
    ] + conllu_meta.source_comments(document)
    return comments
