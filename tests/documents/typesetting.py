"""Making small PDFs, in which a test says where each line goes and in what order it is drawn."""

import textwrap

FONTS = {"roman": "Times-Roman", "bold": "Times-Bold", "italic": "Times-Italic", "typed": "Courier"}


def text(x, y, words, size=10, font="roman", state="", turn="1 0 0 1"):
    escaped = words.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"q {state} BT /{font} {size} Tf {turn} {x} {y} Tm ({escaped}) Tj ET Q"


def paragraph(x, y, words, width=70, size=10, **style):
    """`width` is in characters."""
    return [text(x, y - 1.2 * size * n, line, size, **style) for n, line in enumerate(textwrap.wrap(words, width))]


def rule(x, y, width):
    return f"{x} {y} {width} 0.5 re f"


def pdf(*pages, catalogue="", page_keys="", objects=(), producer=""):
    """Each page is a list of what it draws. The `objects` are numbered from 3."""
    fonts = "".join(
        f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{base}/Encoding/WinAnsiEncoding>>" for name, base in FONTS.items()
    )
    first = 3 + len(objects)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    bodies = [
        f"<</Type/Catalog/Pages 2 0 R{catalogue}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>>>",
        *objects,
    ]
    for page in pages:
        bodies += [f"<</Type/Page/Parent 2 0 R/Contents {len(bodies) + 2} 0 R{page_keys}>>", stream("\n".join(page))]
    bodies.append(f"<</Producer({producer})>>")
    parts, offsets = [b"%PDF-1.4\n"], [9]
    for number, body in enumerate(bodies, 1):
        parts.append(f"{number} 0 obj\n{body}\nendobj\n".encode("cp1252"))
        offsets.append(offsets[-1] + len(parts[-1]))
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets[:-1])
    size = len(bodies) + 1
    end = f"xref\n0 {size}\n0000000000 65535 f \n{table}"
    end += f"trailer<</Size {size}/Root 1 0 R/Info {size - 1} 0 R>>\nstartxref\n{offsets[-1]}\n%%EOF"
    return b"".join(parts) + end.encode()


def stream(content, keys=""):
    return f"<</Length {len(content)}{keys}>>stream\n{content}\nendstream"
