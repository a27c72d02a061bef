"""The formats of texts as people write them, and of records."""

from rsttools.formats.documents import csv, html, jsonl, markdown, pdftext, text
from rsttools.formats.format import Format
from rsttools.render import edu_table
from rsttools.render.pages import page

FORMATS = [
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
    Format("pdftext", read=pdftext.read, name_is_extension=False),
    Format("text", "paragraphs", read=text.read, write=text.write, extensions=("txt",), richness=10),
]
