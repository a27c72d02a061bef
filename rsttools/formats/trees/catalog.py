"""The treebanks' formats."""

from rsttools.formats.format import Format
from rsttools.formats.trees import brackets, dis, rels, rels_writer, rs3, rs3_writer, rsd, scidtb

FORMATS = [
    Format(
        "brackets",
        "edus tree",
        "headers",
        read=brackets.read,
        write=brackets.write,
        signature=r"\(\s*(?:[NS]{2,}:\S+\s*\(|EDU\s)",
        richness=60,
    ),
    Format("dep", "edus tree", read=scidtb.read, signature=r'\{\s*"root"\s*:\s*\[', richness=55),
    Format(
        "dis",
        "edus tree",
        "headers",
        read=dis.read,
        write=dis.write,
        signature=r"\(\s*Root\s*\(\s*(?:span|leaf)\s",
        richness=80,
    ),
    Format(
        "rels",
        "edus tree edges dependencies",
        "native",
        read=rels.read,
        write=rels_writer.write,
        stream_writer=rels_writer.RelsStream,
        signature=r"doc\tunit1_toks\t",
        richness=45,
        companions=("conllu", "tok"),
    ),
    Format("rs3", "edus tree", read=rs3.read, write=rs3_writer.write, richness=90),
    Format(
        "rs4",
        "edus tree edges signals",
        read=rs3.read,
        write=rs3_writer.write_rs4,
        signature=r"(?s)(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*(?:<!DOCTYPE\s+rst\b|<rst[\s>])",
        richness=100,
    ),
    Format(
        "rsd",
        "edus tree edges signals",
        "headers",
        read=rsd.read,
        write=rsd.write,
        signature=r"\d+\t(?:[^\t\n]*\t){5}\d+\t(?:ROOT|[^\t\n]+_[rm])(?:\t|\r?\n|$)",
        richness=70,
    ),
]
