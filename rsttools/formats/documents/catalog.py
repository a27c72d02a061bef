"""The formats of texts as people write them, and of records."""

from dataclasses import replace
from functools import partial

from rsttools.formats.documents import (
    csv,
    html,
    jsonl,
    mail,
    markdown,
    notebook,
    pandoc,
    parquet,
    pdftext,
    subtitles,
    text,
)
from rsttools.formats.documents.pdf import reader as pdf
from rsttools.formats.format import Format
from rsttools.render import edu_table
from rsttools.render.pages import page

_FORMATS = [
    Format(
        "csv",
        stream="native",
        read=csv.read,
        write=edu_table.write,
        stream_writer=edu_table.EduTable,
        writes_view=True,
        view_signature=rb"\A(?:\xef\xbb\xbf)?document,edu,start,end,text,",
        extensions=("tsv",),
        richness=5,
    ),
    Format(
        "html",
        read=html.read,
        write=page.write,
        writes_view=True,
        view_signature=rb'<aside id="reader" hidden><button id="close"',
        extensions=("htm", "xhtml"),
        signature=r"(?is)(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html"
        r"|(?:html|head|body|meta|title|script|style|main|article|section|header|nav|div|h[1-6]|p|ul|ol)[\s>])",
        richness=12,
    ),
    Format("jsonl", read=jsonl.read, name_is_extension=False, signature=r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\]\s*$'),
    Format("markdown", read=markdown.read, extensions=("md",), richness=14),
    Format("pdftext", read=pdftext.read, richness=11),
    Format("text", "paragraphs", read=text.read, write=text.write, extensions=("txt",), richness=10),
    Format("pdf", read=pdf.read, signature_bytes=rb"\s*%PDF-\d", richness=11),
    Format(
        "docx",
        read=partial(pandoc.read_archive, kind="docx"),
        extensions=("docm",),
        signature_bytes=rb"PK\x03\x04.*word/(?:_rels|document)",
        richness=11,
    ),
    Format(
        "odt",
        read=partial(pandoc.read_archive, kind="odt"),
        signature_bytes=rb"PK\x03\x04.{26}mimetype[\w/.]*\.text",
        richness=11,
    ),
    Format(
        "epub",
        read=partial(pandoc.read_archive, kind="epub"),
        signature_bytes=rb"PK\x03\x04.{26}mimetypeapplication/epub",
        richness=11,
    ),
    Format(
        "latex",
        read=partial(pandoc.read_markup, kind="latex"),
        extensions=("tex",),
        signature=r"(?:%.*\n\s*)*+\\documentclass\b",
        richness=11,
    ),
    Format("rst", read=partial(pandoc.read_markup, kind="rst"), richness=11),
    Format("ipynb", read=notebook.read, signature=r'\{\s*"cells"\s*:\s*\[', richness=11),
    Format(
        "eml",
        read=mail.read,
        signature=r"(?i)(?:[\w-]+:.*\n(?:[ \t].*\n)*+){0,60}?(?:mime-version|message-id|return-path):",
        richness=11,
    ),
    Format("mbox", read=mail.read_mbox, signature=r"From \S+ .*\d\d:\d\d.*\n[\w-]+:", richness=11),
    Format("srt", read=subtitles.read, signature=r"\d+\s*\n\d+:\d\d:\d\d[,.]\d+ *-->", richness=11),
    Format("vtt", read=subtitles.read, signature=r"WEBVTT\b", richness=11),
    Format("parquet", read=parquet.read, signature_bytes=rb"PAR1\x15", richness=11),
]
FORMATS = [replace(format, is_original=True) for format in _FORMATS]
