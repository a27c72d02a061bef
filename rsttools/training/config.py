"""What a training config can say, and the defaults."""

import os
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal

from rsttools.core.errors import ConfigError
from rsttools.core.schema import at_least, fraction
from rsttools.model_files import shipped
from rsttools.model_files.manifest import Corpus
from rsttools.model_files.settings import NetworkSettings

FORMAT_VERSION = 3
INHERITED = ("encoder_learning_rate", "averaging")
"""The keys of `training` that a config gets from its start model."""
_USED_IN_THINNING = ("max_steps", "encoder_learning_rate", "storage", "start_from", "protect_start", "cache")


@dataclass(frozen=True, kw_only=True)
class DataSettings:
    train: tuple[str, ...]
    dev: tuple[str, ...] = ()
    dev_documents: int = at_least(0, default=0)
    """With no `dev`, how many training documents are held out for it; 0 is a tenth."""
    text: tuple[str, ...] = ()
    """The same documents as the model will be given them. The gold analyses are laid over these."""
    leave_out: tuple[str, ...] = ()
    """The ids of training documents to do without, such as one whose tree is broken."""
    labels: str = "fine"
    tokenizer: str | None = None
    format: str | None = None
    encoding: str | None = None
    trees: bool = True
    """False for a corpus that teaches boundaries alone."""
    percent: int = at_least(1, default=100)
    """How many of its training documents an epoch reads."""
    noise: float = fraction(default=0.0)
    """The share of training documents that are also learnt in lower case or without punctuation."""


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    epochs: int = at_least(1, default=4)
    min_steps: int = at_least(0, default=60)
    """More epochs are run if that is needed to reach this many steps."""
    max_steps: int = at_least(0, default=0)
    """The run ends here, with the learning rates of the whole run until then; 0 is no limit."""
    batch_size: int = at_least(1, default=1)
    batch_edus: int = at_least(0, default=0)
    """In place of `batch_size`, a batch takes documents until it has this many EDUs."""
    optimizer: Literal["adamw", "adam"] = "adamw"
    learning_rate: float = at_least(0, default=1e-3)
    encoder_learning_rate: float = at_least(0, default=1e-3)
    weight_decay: float = at_least(0, default=0.01)
    schedule: Literal["linear", "constant"] = "linear"
    warmup: float = fraction(default=0.06)
    final_share: float = fraction(default=0.0)
    """The share of the learning rates that a linear schedule falls to."""
    clip: float = at_least(0, default=2.0)
    averaging: float = fraction(default=0.98)
    """The decay of a moving average of the weights, which is what is scored and saved; 0 is none."""
    start_share: float = fraction(default=0.0)
    """The start model's share in a mean of its weights and the trained ones, which is what is scored and saved."""
    storage: Literal["fp16", "int8"] = "fp16"
    start_from: str | None = None
    protect_start: bool = True
    """On data with the start model's labels, lower the rates if it is small, and keep the model if none beats it."""
    teacher: str | None = None
    """A model whose vectors and probabilities are learnt beside the trees."""
    cache: str | None = None
    checkpoint_minutes: float = at_least(0, default=5)


@dataclass(frozen=True, kw_only=True)
class ThinningSettings:
    share: float = fraction(default=0.0)
    """Of the encoder's feed-forward units, how many are dropped. With 0, the run trains on trees instead."""
    rounds: int = at_least(1, default=3)
    steps: int = at_least(1, default=600)
    """Of repair, in all rounds together."""
    learning_rate: float = at_least(0, default=2e-3)
    """Of adapters. Layers that are tuned in full are repaired at `training.encoder_learning_rate`."""
    sample: int = at_least(1, default=16_000)
    """On how many subwords each round measures the units."""


@dataclass(frozen=True, kw_only=True)
class UdpipeSettings:
    """Each component's options, in UDPipe's own `name=value;…` form. `none` leaves it out."""

    tokenizer: str = "epochs=20"
    tagger: str = "none"
    parser: str = "none"
    detokenize: bool = False
    """Give the spacing of prose to documents that have no `SpaceAfter`."""


@dataclass(frozen=True, kw_only=True)
class Config(NetworkSettings):
    format_version: int = FORMAT_VERSION
    language: str = "en"
    seed: int = at_least(0, default=1)
    corpora: tuple[Corpus, ...] = ()
    data: DataSettings
    more_data: dict[str, DataSettings] = field(default_factory=dict)
    """Treebanks with conventions of their own, by the code that `--lang` will choose them with."""
    training: TrainingSettings = field(default_factory=TrainingSettings)
    thinning: ThinningSettings = field(default_factory=ThinningSettings)
    udpipe: UdpipeSettings = field(default_factory=UdpipeSettings)

    @property
    def treebanks(self) -> dict[str, DataSettings]:
        return {self.language: self.data} | self.more_data

    def unused_keys(self) -> set[str]:
        """Those that this stage ignores because it thins."""
        if not self.thinning.share:
            return set()
        rate = "training.encoder_learning_rate" if self.encoder.tuning == "lora" else "thinning.learning_rate"
        return {rate} | {f"training.{key.name}" for key in fields(self.training) if key.name not in _USED_IN_THINNING}

    def model_folder(self, key: str) -> Path | None:
        """Of the model that a key of `training` names."""
        name = getattr(self.training, key)
        return shipped.model_folder(expand_path(shipped.successor(name))) if name else None


def expand_path(path: str) -> str:
    """Fill in `~` and `$VARIABLES`."""
    expanded = os.path.expanduser(os.path.expandvars(path))
    if unset := re.search(r"\$\{?(\w+)", expanded):
        raise ConfigError(f"the path {path} needs the environment variable {unset[1]}, which is not set")
    return expanded
