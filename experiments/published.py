"""The figures that the two papers print, by our row names. All are on the papers' own test sets."""

from typing import NamedTuple


class Row(NamedTuple):
    name: str
    title: str
    figures: tuple[float, ...] = ()
    baseline: str | None = None
    """The row that this one is tested against."""


# Shi, Liu and Chen: span, nuclearity, relation and full.
PARSER_MAIN = {
    "rst_parseval": [
        Row("proposed", "Proposed model", (87.9, 75.4, 63.3, 62.9)),
        Row("proposed-beam", "with a beam of 5", (88.2, 75.7, 63.7, 63.3), "proposed"),
    ],
    "parseval": [
        Row("proposed", "Proposed model", (76.2, 64.8, 53.5, 52.5)),
        Row("proposed-beam", "with a beam of 5", (76.3, 65.0, 53.9, 52.9), "proposed"),
    ],
}
PARSER_ENCODER = [
    Row("frozen", "Frozen encoder", (85.5, 71.1, 58.1, 57.5)),
    Row("proposed", "Last four layers tuned", (87.9, 75.4, 63.3, 62.9), "frozen"),
]

# `BASE` stands for the unablated row that shares the ablations' encoder.
BASE = "{base}"
PARSER_ABLATIONS = [
    Row(BASE, "Both boundaries, after a BiGRU over averaged EDUs", (87.9, 75.4, 63.3, 62.9)),
    Row("left-boundary", "Table 3: left boundary only", (86.8, 73.7, 61.1, 60.9), BASE),
    Row("right-boundary", "Table 3: right boundary only", (87.3, 73.4, 60.5, 60.1), BASE),
    Row("pos-boundary", "Table 3: boundary tags only", (86.2, 72.6, 59.7, 59.4), BASE),
    Row("no-boundary", "Table 3: no boundary information", (86.0, 72.1, 59.6, 59.2), BASE),
    Row("self-attentive", "Table 5: self-attentive EDUs", (87.5, 75.3, 63.3, 62.8), BASE),
    Row("gru-attentive", "Table 5: GRU-attentive EDUs", (87.4, 75.2, 63.4, 62.9), BASE),
    Row("document-average", "Table 5: averaged document", (86.9, 73.5, 61.1, 60.6), BASE),
    Row("document-transformer", "Table 5: Transformer document", (87.4, 74.9, 63.0, 62.5), BASE),
    Row("boundary-before", "Table 6: boundaries before the document encoder", (86.4, 73.0, 59.7, 59.2), BASE),
    Row("depth-first", "Table 2: depth-first, after Lin et al.", (85.0, 70.4, 57.5, 57.1), BASE),
    Row("mlp-heads", "Not in the paper: MLP splitter and classifier", (), BASE),
    Row("mlp-heads-before", "Not in the paper: those, with boundaries before", (), "mlp-heads"),
]
PARSER_BOUNDARY_GAINS = [
    Row("no-boundary", "No boundary information", (86.0, 72.1, 59.6, 59.2)),
    *(
        row._replace(baseline="no-boundary", title=row.title.partition(": ")[2].capitalize())
        for row in PARSER_ABLATIONS[1:4]
    ),
]
PARSER_TOP_SPLIT = [
    Row(f"{BASE}-beam", "Boundaries and beam", (47.4,)),
    Row(BASE, "without the beam", (42.1,), f"{BASE}-beam"),
    Row("no-boundary-beam", "without boundaries", (), f"{BASE}-beam"),
    Row("no-boundary", "without either", (28.9,), f"{BASE}-beam"),
    Row("depth-first", "Depth-first, after Lin et al.", (26.3,), f"{BASE}-beam"),
]

# Braud, Lacroix and Søgaard: F1.
SEGMENTER_SENTENCES = [
    Row("words", "Words", (81.3,)),
    Row("ptb-gold", "PTB tags, gold", (85.0,), "words"),
    Row("ptb", "PTB tags", (81.6,), "ptb-gold"),
    Row("ud", "UD tags", (76.2,), "ptb"),
    Row("stags", "Supertags", (81.0,), "ud"),
    Row("stags-siblings", "Supertags with sleft and sright", (80.9,), "stags"),
    Row("words-ptb-gold", "Words, gold PTB tags", (91.0,), "words"),
    Row("words-ptb", "Words, PTB tags", (87.6,), "words-ptb-gold"),
    Row("words-ud-gold", "Words, gold UD tags", (), "words-ptb-gold"),
    Row("words-ud", "Words, UD tags", (87.4,), "words"),
    Row("ud-stags", "UD tags, supertags", (79.6,), "stags"),
    Row("words-ud-stags", "Words, UD tags, supertags", (86.1,), "words-ud"),
    Row("udpipe-words", "UDPipe's tokens: words", (82.7,), "words"),
    Row("udpipe-ud", "UDPipe's tokens: UD tags", (74.0,), "ud"),
    Row("udpipe-words-ud", "UDPipe's tokens: words, UD tags", (86.3,), "words-ud"),
    Row("udpipe-words-ud-stags", "UDPipe's tokens: words, UD tags, supertags", (86.8,), "udpipe-words-ud"),
]
SEGMENTER_DOCUMENTS = [
    row
    for prefix, language, plain, with_supertags in [
        ("document", "English", 89.0, 87.0),
        ("de", "German", 85.8, 86.2),
        ("es", "Spanish", 78.7, 78.3),
        ("pt", "Portuguese", 82.9, 83.0),
    ]
    for row in (
        Row(f"{prefix}-words-ud", f"{language}: words, UD tags", (plain,)),
        Row(f"{prefix}-words-ud-stags", f"{language}: with supertags", (with_supertags,), f"{prefix}-words-ud"),
    )
]
