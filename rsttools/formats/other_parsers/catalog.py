"""What other parsers write, which we only read."""

from rsttools.formats.format import Format
from rsttools.formats.other_parsers import dplp, feng_hirst, hilda, rstfinder, stagedp

FORMATS = [
    Format(
        "dplp",
        "edus tree",
        read=dplp.read,
        extensions=("merge",),
        signature=rf"0\t1\t(?:[^\t\n]*\t){{7}}\d+\s|{dplp.BRACKET}",
        richness=65,
        companions=("brackets",),
    ),
    Format(
        "feng-hirst",
        "edus tree",
        read=feng_hirst.read,
        extensions=("tree",),
        view_signature=rb"\A(?:# newdoc[^\n]*\n)?\[1[-\]]",
        signature=r"\(\s*[^\s()\[]+\[[NS]\]\[[NS]\]\s",
        richness=63,
    ),
    Format("hilda", "edus tree", read=hilda.read, signature=r"ParseTree\(\s*u?['\"]", richness=62),
    Format(
        "rstfinder",
        "edus tree",
        read=rstfinder.read,
        extensions=("hs2015",),
        signature=r'\{\s*(?:"doc_id"\s*:\s*"[^"\n]*"\s*,\s*)?"(?:edu_tokens|scored_rst_trees)"\s*:',
        richness=61,
    ),
    Format(
        "stagedp", "edus tree", read=stagedp.read, signature=r"\(\s*(?:[NS]{2}-\S+\s+\(|EDU\s+_!<[PS]>_)", richness=64
    ),
]
