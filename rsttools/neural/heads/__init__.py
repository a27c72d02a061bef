"""What reads the encoder's vectors. A new head is one file here and one line below."""

from rsttools.neural.heads.head import Head
from rsttools.neural.heads.parser import ParserHead
from rsttools.neural.heads.segmenter import SegmenterHead

HEADS: dict[str, type[Head]] = {"segmenter": SegmenterHead, "parser": ParserHead}
"""By the name of each one's table in a config. The one in `signals` is trained later, and stored apart."""
