"""SubRip and WebVTT subtitles, as running text. A pause after a sentence starts a paragraph."""

import html
import re
from collections.abc import Iterator

from rsttools.core.document import Block, Document
from rsttools.core.paragraphs import LINE_BREAK, SENTENCE_END
from rsttools.formats.documents.line_matching import with_lines_in
from rsttools.formats.source import Source

MAX_SUBTITLES = 10_000_000
"""In characters."""

_PAUSE_MILLISECONDS = 2500
# The library would take WebVTT's notes, styles and names of cues for the words of the cue before.
_NO_WORDS = re.compile(r"(?m)(?<=\n\n)(?:(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*|(?!.*-->).+(?=\n.*-->))")
_INNER_TIME = re.compile(r"<[0-9:.]+>")


def read(source: Source) -> Iterator[Document]:
    import pysubs2

    text = LINE_BREAK.sub("\n", source.text(MAX_SUBTITLES)).replace("\n\ufeff", "\n")
    is_vtt = text.lstrip().startswith("WEBVTT")
    cues = _NO_WORDS.sub(lambda found: "\n" * found[0].count("\n"), text) if is_vtt else text
    events = pysubs2.SSAFile.from_string(_INNER_TIME.sub("", cues), format_="vtt" if is_vtt else "srt")
    if text.strip() and not events:
        raise source.error("it has no subtitles: no line has times such as 00:00:01,000 --> 00:00:03,000")
    paragraphs: list[list[str]] = []
    previous: list[str] = []
    end, is_automatic = 0, bool(_INNER_TIME.search(text))
    for event in events:
        lines = [" ".join(line.split()) for line in html.unescape(event.plaintext).splitlines() if line.strip()]
        # Automatic captions roll up, and show each line again.
        is_rolled = is_automatic and lines[:1] == previous[-1:]
        if new := lines[is_rolled:]:
            if not paragraphs or event.start - end > _PAUSE_MILLISECONDS and SENTENCE_END.search(previous[-1]):
                paragraphs.append([])
            paragraphs[-1] += new
            previous = lines
        end = event.end
    if paragraphs:
        document = Document(source.id, "\n\n".join(map(" ".join, paragraphs)))
        document.blocks = [Block("paragraph", *offsets) for offsets in document.paragraph_offsets]
        yield with_lines_in(document, re.sub(r"(?m)^(?:.*-->.*|[0-9]+)$", "", cues))
