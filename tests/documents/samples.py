"""Files of every format that holds texts, from templates. `@` becomes a word of content, and `HID` is no content."""

import base64
import io
import json
import zipfile

from tests.documents import typesetting

WORD_NAMESPACES = " ".join(f'xmlns:{prefix}="urn:{prefix}"' for prefix in ("w", "m", "mc", "wps", "r"))
ODF_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:{prefix}"' for prefix in ("office", "text", "table", "draw", "style", "svg")
)


def zipped(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text} </w:t></w:r>"


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def field(code, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{result}{end}"


def docx(body, **parts):
    styles = '<w:style w:styleId="a"><w:rPr><w:vanish/></w:rPr></w:style>'
    styles += '<w:style w:styleId="b"><w:basedOn w:val="a"/></w:style>'
    parts = {"document": f"<w:body>{body}</w:body>", "styles": styles, "comments": paragraph(run("HID")), **parts}
    return zipped({f"word/{name}.xml": f"<w:{name} {WORD_NAMESPACES}>{xml}</w:{name}>" for name, xml in parts.items()})


def odt(body, styles=""):
    styles += (
        '<style:style style:family="text" style:name="T1"><style:text-properties text:display="none"/></style:style>'
    )
    content = f"{styles}<office:body><office:text>{body}</office:text></office:body>"
    return zipped({"content.xml": f"<office:document-content {ODF_NAMESPACES}>{content}</office:document-content>"})


def epub(body, **parts):
    items = '<item id="a" href="a%20b.xhtml" media-type="application/xhtml+xml"/>'
    items += '<item id="s" href="s.css" media-type="text/css"/>'
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/p.opf"/></container>',
            "book/p.opf": f'<package>{items}<itemref idref="a" linear="no"/></package>',
            "book/a b.xhtml": f"<html><title/><link rel='stylesheet' href='s.css'/><body>{body}</body></html>",
            "book/s.css": ".gone, p.x { display: none } @media print { .screen { display: none } }",
            **parts,
        }
    )


def xlsx(rows):
    import openpyxl

    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.create_sheet().append(["text", "HID"])
    book.worksheets[1].append(["HID"])
    book.worksheets[1].sheet_state = "hidden"
    book.save(content := io.BytesIO())
    return content.getvalue()


def parquet(columns, **options):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table(columns), content := io.BytesIO(), **options)
    return content.getvalue()


def mail(parts):
    header = "Subject: HID\nno header HID\nDate: HID\nContent-Type: multipart/mixed; boundary=B\n\nHID\n"
    return header + "".join(f"--B\n{part}\n" for part in parts) + "--B--\n"


def cues(texts, numbered):
    times = (f"00:{n // 60:02}:{n % 60:02}.000 --> 00:{n // 60:02}:{n % 60:02}.900" for n in range(len(texts)))
    names = (f"{n}\n" if numbered else f"HID-{n}\n" for n in range(1, len(texts) + 1))
    return "".join(f"{name}{time}\n{text}\n\n" for name, time, text in zip(names, times, texts, strict=True))


def srt(*texts):
    return cues(texts, numbered=True)


def joined(build, between=""):
    return lambda parts: build(between.join(parts))


def in_base64(part):
    header, _, body = part.partition("\n\n")
    return f"{header}\n\n{base64.b64encode(body.encode()).decode()}" if "base64" in header else part


def notebook(parts):
    cells = [{"cell_type": "markdown", "source": [part]} for part in parts[::3]]
    cells += [{"cell_type": "code", "source": part, "outputs": []} for part in parts[1::3]]
    shown = [{"data": {"text/markdown": part, "text/plain": "HID"}} for part in parts[2::3]]
    return json.dumps({"cells": [*cells, {"cell_type": "code", "source": "", "outputs": shown}]}, indent=1)


TEXT_BOX = "<w:txbxContent>" + paragraph(run("{}")) + "</w:txbxContent>"
WORD = [
    paragraph(run("@"), run("HID", "<w:vanish/>"), run("HID", '<w:rStyle w:val="b"/>'), run("HID", "<w:strike/>")),
    paragraph(run("HID"), run("@", '<w:vanish w:val="0"/>'), properties='<w:pStyle w:val="b"/>'),
    paragraph(f"<w:del>{run('HID')}</w:del><w:ins>{run('@')}</w:ins><w:moveFrom>{run('HID')}</w:moveFrom>"),
    paragraph(run("@"), properties="<w:rPr><w:del/></w:rPr>"),
    paragraph(f'<w:fldSimple w:instr="REF HID">{run("@")}</w:fldSimple>', field("CITATION HID", run("@"))),
    paragraph(run("@"), field("PAGE", run("HID")), field("TOC", field("PAGEREF", run("HID")))),
    paragraph(f"<w:someday><w:smartTag>{run('@')}</w:smartTag></w:someday>", properties='<w:outlineLvl w:val="1"/>'),
    paragraph(
        run("@"),
        f"<w:r><mc:AlternateContent><mc:Choice>{TEXT_BOX.format('@')}</mc:Choice>"
        f"<mc:Fallback>{TEXT_BOX.format('HID')}</mc:Fallback></mc:AlternateContent></w:r>",
    ),
    paragraph(run("@"), "<m:oMath><m:rad><m:e><m:r><m:t>@</m:t></m:r></m:e></m:rad></m:oMath>"),
    f"<w:sdt><w:sdtContent>{paragraph(run('@'))}</w:sdtContent></w:sdt>",
    f"<w:tbl><w:tr><w:tc>{paragraph(run('@'))}</w:tc><w:sdt><w:tc>{paragraph(run('@'))}</w:tc></w:sdt></w:tr>"
    f"<w:tr><w:trPr><w:del/></w:trPr><w:tc>{paragraph(run('HID'))}</w:tc></w:tr></w:tbl>",
]
OPENDOCUMENT = [
    '<text:p>@<text:s/><text:date>@</text:date> <text:span text:style-name="T1">HID</text:span> @</text:p>',
    "<text:section><text:h>@</text:h><text:p>@ <text:page-number>HID</text:page-number></text:p></text:section>",
    '<text:section text:display="none"><text:p>HID</text:p></text:section><text:p>@</text:p>',
    "<text:p>@ <draw:frame><draw:text-box><text:p>@</text:p></draw:text-box>"
    "<svg:desc>HID</svg:desc></draw:frame>@</text:p>",
    "<text:p>@<text:note><text:note-citation>HID</text:note-citation><text:note-body><text:p>@</text:p>"
    "</text:note-body></text:note><office:annotation><text:p>HID</text:p></office:annotation></text:p>",
    "<text:list><text:list-header><text:p>@</text:p></text:list-header><text:list-item><text:p>@</text:p>"
    "</text:list-item></text:list><text:tracked-changes><text:p>HID</text:p></text:tracked-changes>",
    "<table:table><table:table-header-rows><table:table-row><table:table-cell><text:p>@</text:p></table:table-cell>"
    "</table:table-row></table:table-header-rows></table:table>",
]
HTML = [
    "<p>@ <b>@</b><span hidden>HID</span><del>HID</del><!-- HID --></p>",
    "<nav>HID</nav><h2>@</h2><script>HID</script>",
    "<template><div>HID</template><p>@</p>",
    "<table><tr><th>@</th><td hidden>HID</td></tr><template><tr><td>HID</td></tr></template></table>",
    '<button role="tab">@</button><button role="tab">@</button><div role="tabpanel" hidden>@</div>',
    '<button class="collapsible">@</button><div style="display:none">@</div><p style="font-size:0">HID</p>',
    '<i style="display:block">@</i><i style="display:block">@</i><b style="text-decoration:line-through">HID</b>',
    "<details><summary>@</summary>@</details><svg><title>HID</title><text>@</text></svg>",
    "<p>@<a class=msocomanchor>[HID]</a></p><div class=msocomtxt><p>HID</p></div>",
    '<p>@<sup><a href="#cmnt1">[HID]</a></sup></p><div><p><a href="#cmnt_ref1">[a]</a>HID</p></div>',
]
BOOK = [
    '<p>@ <span epub:type="pagebreak" id="p"/>@ <span class="pagenum">[Pg 7]</span><![CDATA[@]]></p>',
    '<p>@<a epub:type="noteref" href="#n">1</a></p><aside epub:type="footnote" hidden="">@</aside>',
    '<p class="gone">HID</p><p class="screen">@</p><a hidden=""/> @',
]
MARKDOWN = [
    "@ *@* ~~HID~~ <!-- HID -->",
    '<Tabs>\n<TabItem value="HID" label="@">\n@\n</TabItem>\n</Tabs>',
    '{% tab title="@" %}\n@\n{% endtab %}',
    '=== "@"\n\n    @',
    "```{tab-item} @\n@\n```",
    '```sh title="@"\n@\n```',
    "!!! @ @ @",
    "{% comment %}\nHID\n\nHID\n{% endcomment %}\n\n@",
    "::: @ @\n@\n:::",
    "$@/bin:$@ @",
    '<video src="HID" />\n\n@ <Select options="HID" /> @ <Button>@</Button> <i hidden/> @',
    '<audio src="HID">\n\n@ <template id="HID"> @',
    '::: {.callout-tip title="@"}\n@\n:::',
    "```{figure} HID\n:alt: @\n\n@\n```\n\n(HID)=\n% HID\n\n@",
    ":::{list-table} @\n:widths: HID\n\n* - @\n:::",
    "```{code-block} HID\n:caption: @\n:name: HID\n@\n```\n\n{samp}`@ <@>`",
]
LATEX = [
    r"@ \unknown{@}{@}\other{@} \hl{@} % HID",
    r"\twocolumn[@ @] \section{@}\label{HID} @\footnote{@ \emph{@}}",
    r"\begin{unknown}[title=@,colour=HID]{@} @ \end{unknown}",
    r"\iffalse HID \else @ \fi \begin{comment} HID \end{comment} \sout{HID}",
    r"\def\both#1#2{#1 #2}\newcommand{\drop}[2][HID]{} \both{@}{@} \drop{HID}",
    r"@ \begin{table}[h]\caption{@}\begin{tabular}{l|l} @ & $@$ \\ @ \end{tabular} @ \end{table} @",
    "\\begin{verbatim}\n@ % @\n\\end{verbatim} \\verb|@|",
    r"\begin{itemize}\item[@] @ \end{itemize} \[ @ \]",
    r"\begin{tikzpicture}\node[HID] at (0,0) {@};\end{tikzpicture}",
]
RESTRUCTUREDTEXT = [
    "@ *@* :unknown:`@` :ref:`@ <HID>` :func:`~HID.@`",
    "@\n==========",
    ".. py:function:: @(@)\n   :noindex:\n\n   @\n\n   .. unknown:: @\n\n      @",
    ".. code-block:: HID\n   :caption: @\n\n   @",
    ".. note::\n   :Important: @ @\n\n.. image:: HID\n\n   @\n\n.. _HID:\n   @ @ @",
    ".. HID\n\n@",
    ".. unknown:: @\n   :@: @\n   :height: HID\n\n:samp:`@ <@>` :file:`~/@.@`",
    ".. toctree::\n\n   HID\n\n@",
    "+--+\n| @ |\n+---+",
    ".. list-table:: @\n\n   * - @\n     - @",
]
MAIL = [
    "\n@\n> @\n>> @\n@",
    "Content-Type: text/plain; format=flowed\n\n@ \n@\n> @ \n> @",
    "Content-Type: text/html\nContent-Transfer-Encoding: base64 \n\n<p>@<i hidden>HID</i><footer>@</footer>",
    "Content-Type: message/rfc822\n\nSubject: HID\n\n@",
    "Content-Type: multipart/alternative; boundary=C\n\n--C\n\nHID\n--C\nContent-Type: text/html\n\n<p>@\n--C--",
]
SUBTITLES = ["@\n@", "<i>@</i> {@}", "- @\n- @", "@\\@ <@>"]
PLAIN = ["@ @.", '"@," @', "- @\n- @"]

PDF = [
    "(@ @.) Tj",
    "(@) Tj 200 0 Td (@) Tj",
    "/bold 14 Tf (@) Tj",
    "/typed 8 Tf (@) Tj 0 -10 Td (@) Tj",
    "(Figure 1. @) Tj",
    "(@ ) Tj 1 g (HID) Tj",
    "(@ ) Tj 3 Tr (HID) Tj",
    "(@) Tj 900 0 Td (HID) Tj",
]


def pdf(pieces):
    drawn = [f"q BT /roman 10 Tf 72 {600 - n % 4 * 120} Td {piece} ET Q" for n, piece in enumerate(pieces)]
    pages = [drawn[start : start + 4] for start in range(0, len(drawn), 4)]
    return typesetting.pdf(*([*page, typesetting.text(72, 30, f"Pg {n}")] for n, page in enumerate(pages, 1)))


SAMPLES = {
    "pdf": (PDF, pdf),
    "pdftext": (PLAIN, lambda parts: "".join(f"{part}\n\nPg {n}\n\f" for n, part in enumerate(parts, 1))),
    "text": (PLAIN, "\n\n".join),
    "markdown": (MARKDOWN, "\n\n".join),
    "html": (HTML, "\n".join),
    "docx": (WORD, joined(docx)),
    "odt": (OPENDOCUMENT, joined(odt)),
    "epub": (HTML + BOOK, joined(epub)),
    "latex": (LATEX, joined("\\usepackage{{HID}}\\begin{{document}}\n{}\n\\end{{document}} HID".format, "\n\n")),
    "rst": (RESTRUCTUREDTEXT, "\n\n".join),
    "ipynb": (PLAIN, notebook),
    "eml": (MAIL, lambda parts: mail(map(in_base64, parts))),
    "mbox": (MAIL, lambda parts: "".join(f"From a 10:00\n{mail([in_base64(part)])}" for part in parts)),
    "srt": (SUBTITLES, lambda parts: cues(parts, numbered=True)),
    "vtt": ([*SUBTITLES, "@\n\nNOTE HID"], lambda parts: "WEBVTT HID\n\n" + cues(parts, numbered=False)),
    "csv": (PLAIN, lambda parts: "text,n\n" + "".join('"{}",HID\n'.format(p.replace('"', '""')) for p in parts)),
    "jsonl": (PLAIN, lambda parts: "\n".join(json.dumps({"text": part, "n": "HID"}) for part in parts)),
    "xlsx": (PLAIN, lambda parts: xlsx([["text", "n"], *([part, "HID"] for part in parts)])),
    "parquet": (PLAIN, lambda parts: parquet({"text": [part.encode() for part in parts]})),
}
"""By format: the templates of its pieces, and what makes a file of a list of them."""
