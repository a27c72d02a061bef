"""Plain text, and the signs that what is read as such is something else."""

import re
from collections.abc import Iterator

from rsttools.core.arguments import MAX_CHARACTERS
from rsttools.core.document import Document
from rsttools.core.paragraphs import UNSPACED_SCRIPT, close_call, paragraph_starts
from rsttools.core.positions import own_line_starts
from rsttools.formats.source import Source

_SAMPLE = 20_000
_PENN_TREE = re.compile(r"\s*\(\s*(?:ROOT|TOP)?\s*(?:\([A-Z][\w$=-]*\s+){2}")
_TAGGED_WORD = re.compile(r"\([A-Z$]{2,5} [^\s()]+\)")
_MARKDOWN = re.compile(r"^#{1,6} \S|^```|\]\(https?://|\*\*\w[^*\n]{0,80}\*\*", re.MULTILINE)
_TABLE_HEADER = re.compile(r'(?:"?[\w .-]{0,40}"?[,;\t])*+"?[\w .-]{1,40}"?')
_WRAP_IN_A_WORD = re.compile(rf"(?<={UNSPACED_SCRIPT.pattern})\r?\n(?={UNSPACED_SCRIPT.pattern})")


def read(source: Source) -> Iterator[Document]:
    # Files joined by `cat` leave byte order marks at the starts of lines.
    text = source.text(MAX_CHARACTERS).replace("\n\ufeff", "\n ")
    if text.strip():
        advice = list(_advice(text, source.format_was_named))
        for message in advice:
            source.note_once(message, message)
        plain = Document(source.id, text, paragraph_starts(text, source.paragraphs)) if advice else None
        yield (plain or text_document(source, source.id, text)).with_origin(line_starts=own_line_starts(text))


def text_document(source: Source, id: str, text: str, line: int | None = None) -> Document:
    """The text with its paragraphs, and a note if those were hard to tell."""
    if source.paragraphs == "auto" and (choice := close_call(text)):
        source.note_once("paragraphs", f"--paragraphs auto was a close call: {choice}", line)
    return Document(id, text, paragraph_starts(text, source.paragraphs))


def write(document: Document) -> str:
    prose = document.prose
    paragraphs = (
        " ".join(_WRAP_IN_A_WORD.sub("", prose[start:end]).split()) for start, end in document.paragraph_offsets
    )
    return "\n\n".join(paragraphs) + "\n"


def _advice(text: str, format_was_named: bool) -> Iterator[str]:
    if "\f" in text:
        yield "it has form feeds, as pdftotext writes; --from pdftext rejoins cut words and drops page numbers"
    sample = text[:_SAMPLE]
    lines = [line.strip() for line in sample.splitlines() if line.strip()]
    if _PENN_TREE.match(sample) and _TAGGED_WORD.search(sample):
        yield "it looks like Penn Treebank trees, whose brackets and tags are read as words; give the plain text"
    elif _is_token_a_line(lines):
        yield (
            "it looks like one token a line, and is read as plain text; "
            "--paragraphs blank joins the lines, and CoNLL-U keeps your tokens"
        )
    elif not format_was_named and _is_table(lines):
        yield "it looks like a table, and is read as one text; --from csv reads a document a row"
    elif not format_was_named and len(_MARKDOWN.findall(sample)) > 1:
        yield "it looks like Markdown, and is read as plain text; --from markdown leaves out the markup"


def _is_token_a_line(lines: list[str]) -> bool:
    """Perhaps with tags after a tab. A list of words has no line that is punctuation alone."""
    tokens = [line.partition("\t")[0] for line in lines]
    if len(tokens) < 4 or any(len(token) > 40 for token in tokens):
        return False
    is_single = 20 * sum(" " in token for token in tokens) <= len(tokens)
    return is_single and (len(tokens) >= 20 or any(token in tuple(".,!?。，") for token in tokens))


def _is_table(lines: list[str]) -> bool:
    if len(lines) < 2 or not _TABLE_HEADER.fullmatch(lines[0]) or lines[0].endswith("."):
        return False
    delimiter = max(",;\t", key=lines[0].count)
    count = lines[0].count(delimiter)
    return count > 0 and f"{delimiter} " not in lines[0] and lines[1].count(delimiter) >= count
