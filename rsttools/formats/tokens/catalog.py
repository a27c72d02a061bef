"""The formats that have a token or an EDU a line."""

from rsttools.formats.format import Format
from rsttools.formats.tokens import conllu, edus, tok

FORMATS = [
    Format(
        "conllu",
        "paragraphs tokens sentences syntax edus tree edges signals meta blocks",
        "native",
        read=conllu.read,
        write=conllu.write,
        stream_writer=conllu.ConlluStream,
        extensions=("conll",),
        signature=r"\d+(?:[-.]\d+)?\t[^\t\n]*\t[^\t\n]*\t[^\t\n]*\t",
        richness=40,
    ),
    Format("edus", "edus", "headers", read=edus.read, write=edus.write, richness=20),
    Format("tok", "tokens edus meta", "native", read=tok.read, write=tok.write, richness=30),
]
