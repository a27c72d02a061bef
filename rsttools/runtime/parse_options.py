"""What a user may ask of one parse, and the search that it comes to."""

from dataclasses import dataclass
from typing import Literal, get_args

from rsttools.core.analysis import EXPECTED_TREE, GREEDY, Search
from rsttools.core.errors import ConfigError
from rsttools.decoding.block_constraints import Kept
from rsttools.model_files.settings import ParserSettings

DecoderName = Literal["expected", "greedy", "beam"]
Units = Literal["edu", "sentence"]

# The parser paper's.
_USUAL_BEAM = 5


@dataclass(frozen=True)
class ParseOptions:
    decoder: DecoderName | None = None
    beam: int | None = None
    units: Units = "edu"
    keep: frozenset[Kept] = frozenset()
    keep_structure: bool = False
    doubts: bool = False
    signals: bool = False

    def __post_init__(self) -> None:
        if self.beam is not None and self.beam < 1 or self.units not in get_args(Units):
            raise ConfigError("beam must be at least 1, and units 'edu' or 'sentence'")
        if self.decoder not in (None, *get_args(DecoderName)):
            raise ConfigError("decoder must be 'expected', 'greedy' or 'beam'")
        if self.beam and self.decoder not in (None, "beam"):
            raise ConfigError(f"the {self.decoder} decoder has no beam, so give only one of the two")
        if not self.keep.issubset(get_args(Kept)):
            raise ConfigError("keep takes 'sentences' and 'paragraphs'")
        if self.keep_structure and self.units == "sentence":
            raise ConfigError("sentences as units would replace the EDUs of the structure to keep, so give only one")

    def search(self, model: ParserSettings) -> Search:
        if self.beam:
            return Search("beam", self.beam)
        if self.decoder == "beam":
            return Search("beam", model.beam if model.beam > 1 else _USUAL_BEAM)
        if self.decoder:
            return GREEDY if self.decoder == "greedy" else EXPECTED_TREE
        return Search(model.decoder, model.beam)
