"""Every format, by name."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from rsttools.core.errors import ConfigError
from rsttools.formats.format import Format, Layer
from rsttools.render.figure import Figure


class _Deferred:
    """Stands for a module, which is imported when one of its functions is first called."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, function: str) -> Callable[..., Any]:
        return lambda *arguments, **options: getattr(import_module(self._name), function)(*arguments, **options)


def _deferred(package: str, modules: str) -> Iterator[_Deferred]:
    return (_Deferred(f"rsttools.{package}.{module}") for module in modules.split())


# A command uses two formats, and importing them all would double the time that it takes to start.
if TYPE_CHECKING:
    from rsttools.formats.documents import (
        converted,
        csv,
        html,
        mail,
        markdown,
        notebook,
        parquet,
        pdftext,
        subtitles,
        text,
    )
    from rsttools.formats.documents.office import excel
    from rsttools.formats.documents.pdf import reader as pdf
    from rsttools.formats.native import json, json_writer
    from rsttools.formats.other_parsers import dplp, nested
    from rsttools.formats.tokens import conllu, edus, tok
    from rsttools.formats.trees import brackets, dis, rels, rels_writer, rs3, rs3_writer, rsd, scidtb
    from rsttools.render import doubts, tables, terminal
    from rsttools.render.diagrams import svg, tex
    from rsttools.render.pages import page
else:
    converted, csv, html, mail, markdown = _deferred("formats.documents", "converted csv html mail markdown")
    notebook, parquet, subtitles, text = _deferred("formats.documents", "notebook parquet subtitles text")
    excel, pdf, pdftext = _deferred("formats.documents", "office.excel pdf.reader pdftext")
    json, json_writer = _deferred("formats.native", "json json_writer")
    dplp, nested = _deferred("formats.other_parsers", "dplp nested")
    conllu, edus, tok = _deferred("formats.tokens", "conllu edus tok")
    brackets, dis, rels, rels_writer = _deferred("formats.trees", "brackets dis rels rels_writer")
    rs3, rs3_writer, rsd, scidtb = _deferred("formats.trees", "rs3 rs3_writer rsd scidtb")
    doubts, tables, terminal = _deferred("render", "doubts tables terminal")
    svg, tex, page = _deferred("render", "diagrams.svg diagrams.tex pages.page")

_EDUS = Layer.TEXT | Layer.EDUS
_TREE = _EDUS | Layer.TREE
_ERST = _TREE | Layer.EDGES | Layer.SIGNALS

# The richest come first. Of a folder's files with one id, the richest is read. A richer format also has the narrower
# signature, which is tried first: a row of `rsd` would pass for CoNLL-U.
_ANALYSES = [
    Format(
        "rs4",
        ("rs4",),
        _ERST,
        read=rs3.read,
        write=rs3_writer.write_rs4,
        signature=r"(?s)(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*(?:<!DOCTYPE\s+rst\b|<rst[\s>])",
    ),
    Format("rs3", ("rs3",), _TREE, read=rs3.read, write=rs3_writer.write),
    Format(
        "dis",
        ("dis",),
        _TREE,
        read=dis.read,
        write=dis.write,
        stream="headers",
        signature=r"\(\s*Root\s*\(\s*(?:span|leaf)\s",
    ),
    Format(
        "rsd",
        ("rsd",),
        _ERST,
        read=rsd.read,
        write=rsd.write,
        stream="headers",
        signature=r"\d+\t(?:[^\t\n]*\t){5}\d+\t(?:ROOT|[^\t\n]+_[rm])(?:\t|\r?\n|$)",
    ),
    Format(
        "dplp",
        ("dplp", "merge"),
        _TREE,
        read=dplp.read,
        signature=r"0\t1\t(?:[^\t\n]*\t){7}\d+\s|\(\(\d+, *\d+\), *u?'(?:Nucleus|Satellite)',",
        companions=("brackets",),
    ),
    Format(
        "stagedp", ("stagedp",), _TREE, read=nested.read_stagedp, signature=r"\(\s*(?:[NS]{2}-\S+\s+\(|EDU\s+_!<[PS]>_)"
    ),
    Format(
        "feng-hirst",
        ("feng-hirst", "tree"),
        _TREE,
        read=nested.read_feng_hirst,
        signature=r"\(\s*[^\s()\[]+\[[NS]\]\[[NS]\]\s",
        view_signature=rb"\A(?:# newdoc[^\n]*\n)?\[1[-\]]",
    ),
    Format("hilda", ("hilda",), _TREE, read=nested.read_hilda, signature=r"ParseTree\(\s*u?['\"]"),
    Format(
        "rstfinder",
        ("rstfinder", "hs2015"),
        _TREE,
        read=json.read,
        signature=r'\{\s*(?:"doc_id"\s*:\s*"[^"\n]*"\s*,\s*)?"(?:edu_tokens|scored_rst_trees)"\s*:',
    ),
    Format(
        "brackets",
        ("brackets",),
        _TREE,
        read=brackets.read,
        write=brackets.write,
        stream="headers",
        signature=r"\(\s*(?:[NS]{2,}:\S+\s*\(|EDU\s)",
    ),
    Format("dep", ("dep",), _TREE, read=scidtb.read, signature=r'\{\s*"root"\s*:\s*\['),
    Format(
        "json",
        ("json", "jsonl", "ndjson"),
        ~Layer.NONE,
        read=json.read,
        write=json_writer.write,
        stream="native",
        signature=r'\{\s*"(?:format_version|blocks|boundaries|edus|id|text|nodes)"\s*:',
        view_signature=rb'\A\{"id": ".*?", "document": ".*?", "start": \d+, "end": \d+, "text": ',  # Chunks
    ),
    Format(
        "rels",
        ("rels",),
        _TREE | Layer.EDGES | Layer.CROSSING,
        read=rels.read,
        write=rels_writer.write,
        stream="native",
        stream_writer=rels_writer.RelsStream,
        signature=r"doc\tunit1_toks\t",
        companions=("conllu", "tok"),
    ),
    Format(
        "conllu",
        ("conllu", "conll"),
        _ERST | Layer.SYNTAX | Layer.META,
        read=conllu.read,
        write=conllu.write,
        stream="native",
        stream_writer=conllu.ConlluStream,
        signature=r"\d+(?:[-.]\d+)?\t[^\t\n]*\t[^\t\n]*\t[^\t\n]*\t",
    ),
    Format("tok", ("tok",), _EDUS | Layer.META, read=tok.read, write=tok.write, stream="native"),
    Format("edus", ("edus",), _EDUS, read=edus.read, write=edus.write, stream="headers"),
]
_ORIGINALS = [
    Format("markdown", ("markdown", "md", "mdx", "qmd", "rmd"), read=markdown.read),
    Format(
        "html",
        ("html", "htm", "xhtml"),
        read=html.read,
        write=page.write,
        signature=r"(?is)(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html"
        r"|(?:html|head|body|meta|title|script|style|main|article|section|header|nav|div|h[1-6]|p|ul|ol)[\s>])",
        view_signature=rb'<aside id="reader" hidden><button id="close"',
    ),
    Format("pdftext", ("pdftext",), read=pdftext.read),
    Format("pdf", ("pdf",), read=pdf.read, signature=rb"\s*%PDF-\d"),
    Format(
        "docx",
        ("docx", "docm"),
        read=partial(converted.read_archive, converter="office.word"),
        signature=rb"PK\x03\x04.*word/(?:_rels|document)",
    ),
    Format(
        "odt",
        ("odt",),
        read=partial(converted.read_archive, converter="office.opendocument"),
        signature=rb"PK\x03\x04.{26}mimetype[\w/.]*\.text",
    ),
    Format(
        "epub",
        ("epub",),
        read=partial(converted.read_archive, converter="office.epub"),
        signature=rb"PK\x03\x04.{26}mimetypeapplication/epub",
    ),
    Format(
        "latex",
        ("latex", "tex"),
        read=partial(converted.read_markup, converter="latex.typesetting"),
        signature=r"(?:%.*\n\s*)*+\\document(?:class|style)\b",
    ),
    Format("rst", ("rst",), read=partial(converted.read_markup, converter="restructuredtext")),
    Format("ipynb", ("ipynb",), read=notebook.read, signature=r'\{\s*"cells"\s*:\s*\['),
    Format(
        "eml",
        ("eml", "emlx"),
        read=mail.read,
        signature=r"(?i)(?:[\w-]+:.*\n(?:[ \t].*\n)*+){0,60}?(?:mime-version|message-id|return-path):",
    ),
    Format("srt", ("srt",), read=subtitles.read, signature=r"\d+\s*\n\d+:\d\d:\d\d[,.]\d+ *-->"),
    Format("vtt", ("vtt",), read=subtitles.read, signature=r"WEBVTT\b"),
    Format("text", ("text", "txt"), Layer.TEXT, read=text.read, write=text.write),
]
_RECORDS = [
    Format(
        "mbox", ("mbox",), read=mail.read_mbox, stream="native", signature=r"From (?:\S+ .*\d\d:\d\d.*|\r?)\n[\w-]+:"
    ),
    Format("xlsx", ("xlsx", "xlsm"), read=excel.read, stream="native", signature=rb"PK\x03\x04.*xl/(?:_rels|work)"),
    Format("parquet", ("parquet",), read=parquet.read, stream="native", signature=rb"PAR1\x15"),
    Format(
        "csv",
        ("csv", "tsv"),
        read=csv.read,
        write=tables.edu_table,
        stream="native",
        stream_writer=tables.edu_table_writer,
        # EDUs, chunks, matches, and a concordance
        view_signature=rb"\A(?:\xef\xbb\xbf)?(?:(?:document,edu|id,document),start,end,text,|document,first_edu,"
        rb"|[^\t\n]*\t\d+-\d+\t[^\t\n]+\t[NS]: )",
    ),
    # A `.jsonl` file may hold our own JSON, so that format has the extension, and reads records too.
    Format("jsonl", read=json.read_records, stream="native", signature=r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\]\s*$'),
]
_VIEWS = [
    Format("doubts", ("doubts",), write=doubts.write, stream="native", stream_writer=doubts.Table),
    Format("tree", write=terminal.write, stream="headers"),
    Format("svg", ("svg",), write=svg.write),
    # Most `.tex` files are somebody's paper.
    Format("tex", write=tex.write, view_signature=rb"\\begin\{tikzpicture\}\[x=1pt, y=-1pt, inner sep=0pt,"),
]

FORMATS = {format.name: format for format in (*_ANALYSES, *_ORIGINALS, *_RECORDS, *_VIEWS)}
INPUT_FORMATS = sorted(name for name, format in FORMATS.items() if format.read)
OUTPUT_FORMATS = sorted(name for name, format in FORMATS.items() if format.write)


def with_figure(format: Format, figure: Figure | None) -> Format:
    if figure is None or figure == Figure():
        return format
    diagrams = {"svg": svg.write, "tex": tex.write}
    if format.name not in diagrams:
        raise ConfigError(f"span, width, numbered and black and white are for svg and tex, not {format.name}")
    return replace(format, write=partial(diagrams[format.name], figure=figure))
