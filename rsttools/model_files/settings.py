"""What shapes a network. A training config chooses these, and the model's manifest keeps them."""

from dataclasses import dataclass, field
from typing import Any, Literal

from rsttools.core.analysis import Decoder
from rsttools.core.schema import at_least, fraction

Feature = Literal["word", "ptb", "upos", "hlab", "hhlab", "hdir", "hpos", "htok", "hhtok", "sleft", "sright"]

Vocabularies = dict[str, list[str]]
"""What a network learns from its training data besides weights: its labels, tags and words."""
LANGUAGES = "languages"
"""The vocabulary of a model that was trained on several."""


def labels_key(language: str) -> str:
    return f"labels.{language}"


@dataclass(frozen=True, kw_only=True)
class EncoderSettings:
    name: str = "FacebookAI/roberta-base"
    revision: str | None = None
    window: int = at_least(0, default=448)
    """The most subwords read at once; 0 reads the whole document."""
    context: int = at_least(0, default=32)
    bare_start: bool = True
    """No space before a text's first word. RoBERTa never saw one there, and after one takes "Although" for "When"."""
    layers: int = at_least(0, default=0)
    """How many of its layers are used, from the bottom; 0 is all."""
    mixed_layer: int = at_least(0, default=6)
    """A lower layer whose output is blended into the top one's; 0 is none."""
    tuned_layers: int = at_least(0, default=6)
    tuning: Literal["lora", "full", "whole"] = "lora"
    """`whole` trains every weight, embeddings too, and stores the encoder with the model."""
    vocabulary: int = at_least(0, default=0)
    """With `whole`, how many subwords are kept; 0 is all."""
    shapes: bool = False
    """With `whole`, learn whether a token has a capital and a space before it. An uncased WordPiece hides both."""
    dropout: float = fraction(default=0.0)
    """With `whole`, of each layer's attention and feed-forward output."""
    word_dropout: float = fraction(default=0.0)
    """With `whole`, the share of subwords that training hides."""
    lora_rank: int = at_least(1, default=16)


@dataclass(frozen=True, kw_only=True)
class SegmenterSettings:
    hidden_size: int = at_least(1, default=256)
    dropout: float = fraction(default=0.1)
    loss_weight: float = at_least(0, default=3.0)


@dataclass(frozen=True, kw_only=True)
class ParserSettings:
    edu_encoder: Literal["average", "self-attentive", "gru-attentive"] = "average"
    document_encoder: Literal["bigru", "transformer", "average"] = "bigru"
    document_layers: int = at_least(1, default=1)
    document_size: int = at_least(1, default=192)
    """Of one direction. EDU vectors and the decoder have twice this."""
    boundary: Literal["both", "left", "right", "pos", "none"] = "both"
    boundary_position: Literal["after", "before"] = "after"
    layer_norm: bool = True
    paragraphs: bool = True
    splitter: Literal["mlp", "pointer", "depth-first-pointer"] = "mlp"
    classifier: Literal["mlp", "biaffine"] = "mlp"
    classifier_per_treebank: bool = True
    """Each of several treebanks has its own output layer, even for labels that they share."""
    hidden_size: int = at_least(1, default=256)
    dropout: float = fraction(default=0.35)
    label_dropout: float = fraction(default=0.3)
    """Of the `mlp` classifier's hidden layer."""
    label_smoothing: float = fraction(default=0.1)
    decoder: Decoder = "expected"
    """The default search. `expected` needs the `mlp` splitter."""
    beam: int = at_least(1, default=1)

    @property
    def depth_first(self) -> bool:
        return self.splitter == "depth-first-pointer"


@dataclass(frozen=True, kw_only=True)
class SignalSettings:
    hidden_size: int = at_least(1, default=160)
    pair_size: int = at_least(1, default=96)
    """Of the vector for a token beside a relation."""
    dropout: float = fraction(default=0.2)
    unknown_rate: float = fraction(default=0.08)
    """The share of words and labels that training hides."""
    threshold: float = fraction(default=0.4)
    """The least probability of a signal that is no connective."""
    edge_threshold: float = fraction(default=0.25)
    """The least probability of a secondary edge that has no connective."""


@dataclass(frozen=True, kw_only=True)
class BilstmSettings:
    features: tuple[Feature, ...] = ("word", "upos")
    level: Literal["document", "sentence"] = "document"
    word_size: int = at_least(1, default=300)
    tag_size: int = at_least(1, default=64)
    supertag_size: int = at_least(1, default=32)
    layers: int = at_least(1, default=1)
    hidden_size: int = at_least(1, default=200)
    mlp_size: int = at_least(1, default=32)
    dropout: float = fraction(default=0.2)


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    architecture: Literal["joint", "parser", "segmenter", "signals", "bilstm", "udpipe"] = "joint"
    """`joint` is a segmenter and a parser on one encoder; `parser` and `segmenter` are either alone.

    `signals` is a head that is added to a finished model.
    """
    encoder: EncoderSettings = field(default_factory=EncoderSettings)
    segmenter: SegmenterSettings = field(default_factory=SegmenterSettings)
    parser: ParserSettings = field(default_factory=ParserSettings)
    signals: SignalSettings = field(default_factory=SignalSettings)
    bilstm: BilstmSettings = field(default_factory=BilstmSettings)

    @property
    def segments(self) -> bool:
        return self.architecture in ("joint", "segmenter", "bilstm")

    @property
    def parses(self) -> bool:
        return self.architecture in ("joint", "parser")

    @property
    def embeds_encoder(self) -> bool:
        return "encoder" in self.sections and self.encoder.tuning == "whole"

    @property
    def sections(self) -> list[str]:
        """The tables that this architecture reads."""
        if self.architecture in ("signals", "bilstm", "udpipe"):
            return [self.architecture]
        heads = ["segmenter", "parser"] if self.architecture == "joint" else [self.architecture]
        return ["encoder", *heads]


FIRST_DEFAULTS: dict[str, dict[str, Any]] = {
    "encoder": {"bare_start": False, "mixed_layer": 0, "tuned_layers": 4},
    "segmenter": {"loss_weight": 1.5},
    "parser": {
        "classifier_per_treebank": False,
        "dropout": 0.2,
        "label_dropout": 0.0,
        "label_smoothing": 0.0,
        "decoder": "beam",
    },
}
"""What a missing key meant in manifests and configs before version 3, where that has changed."""


def with_named_decoder(tables: dict[str, Any]) -> dict[str, Any]:
    """Before version 3, `parser.beam = 0` meant the expected tree."""
    parser = tables.get("parser")
    if isinstance(parser, dict) and parser.get("beam") == 0:
        return tables | {"parser": parser | {"decoder": "expected", "beam": 1}}
    return tables
