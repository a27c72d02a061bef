"""Our own format, which holds every layer."""

from rsttools.formats.format import Format
from rsttools.formats.native import json, json_writer

FORMATS = [
    Format(
        "json",
        "paragraphs tokens sentences syntax edus tree edges signals meta blocks dependencies",
        "native",
        read=json.read,
        write=json_writer.write,
        extensions=("jsonl", "ndjson"),
        signature=r'\{\s*"(?:format_version|blocks|boundaries|edus|id|text|nodes)"\s*:',
        richness=50,
        holds_asides=True,
    )
]
