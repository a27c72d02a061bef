"""Training configs: a TOML file, what it extends, and `--set` overrides."""

import logging
import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, Literal, get_type_hints

from rsttools.core import schema
from rsttools.core.errors import ConfigError, RstError
from rsttools.core.files import file_identity
from rsttools.core.schema import at_least, fraction
from rsttools.model_files import shipped
from rsttools.model_files.manifest import Corpus, Manifest
from rsttools.model_files.settings import NetworkSettings, with_named_decoder
from rsttools.training import recipes

log = logging.getLogger(__name__)

FORMAT_VERSION = 2
"""A config that names no version is of version 1, whose defaults are those of the classes here."""
_ROBERTA_LAYERS = 12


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
    min_steps: int = at_least(0, default=0)
    """More epochs are run if that is needed to reach this many steps."""
    max_steps: int = at_least(0, default=0)
    """The run ends here, with the learning rates of the whole run until then; 0 is no limit."""
    batch_size: int = at_least(1, default=1)
    batch_edus: int = at_least(0, default=0)
    """In place of `batch_size`, a batch takes documents until it has this many EDUs."""
    optimizer: Literal["adamw", "adam"] = "adamw"
    learning_rate: float = at_least(0, default=1e-3)
    encoder_learning_rate: float = at_least(0, default=5e-4)
    weight_decay: float = at_least(0, default=0.01)
    schedule: Literal["linear", "constant"] = "linear"
    warmup: float = fraction(default=0.06)
    final_share: float = fraction(default=0.0)
    """The share of the learning rates that a linear schedule falls to."""
    clip: float = at_least(0, default=2.0)
    averaging: float = fraction(default=0.0)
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
    steps: int = at_least(0, default=600)
    """Of repair, in all rounds together."""
    learning_rate: float = at_least(0, default=2e-3)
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

    def model_folder(self, key: str) -> Path | None:
        """Of the model that a key of `training` names."""
        name = getattr(self.training, key)
        return shipped.model_folder(expand_path(shipped.successor(name))) if name else None


def load_config(path: Path, overrides: Sequence[str] = ()) -> Config:
    table = _read_table(path, [])
    for override in overrides:
        table = _merged(table, with_named_decoder(_override(override)))
    _check_placement(table, path)
    version = table.get("format_version", 1)
    if version not in (1, FORMAT_VERSION):
        raise ConfigError(f"this rsttools reads configs up to format_version {FORMAT_VERSION}; upgrade it", str(path))
    try:
        if version == 1:
            table = _within_layers_of_en(table)
        return schema.build(Config, _merged(_defaults(table, version), table) | {"format_version": FORMAT_VERSION})
    except schema.SchemaError as error:
        raise ConfigError(str(error), str(path)) from error


def _check_placement(table: dict[str, Any], path: Path) -> None:
    """A key that is typed below the wrong heading, or above all, lands in another table than was meant."""
    own = {"": Config, **{f"{name}.": kind for name, kind in get_type_hints(Config).items() if is_dataclass(kind)}}
    keys = {prefix: {field.name for field in fields(kind)} for prefix, kind in own.items()}
    for prefix, known in keys.items():
        section = table.get(prefix[:-1]) if prefix else table
        for key in section.keys() - known if isinstance(section, dict) else ():
            if homes := [home + key if home else f"{key}, above the first table" for home in keys if key in keys[home]]:
                raise ConfigError(f"unknown key {prefix}{key}; did you mean {' or '.join(homes)}?", str(path))


def _within_layers_of_en(table: dict[str, Any]) -> dict[str, Any]:
    """A config of version 1 may take `en` to have every layer of its encoder."""
    as_written = schema.build(Config, table)
    try:
        start = as_written.model_folder("start_from")
    except RstError:
        return table  # Training reports it.
    if not start or file_identity(start) != file_identity(shipped.model_folder("en")):
        return table
    if as_written.architecture == "signals" or as_written.encoder.layers not in (0, _ROBERTA_LAYERS):
        return table
    layers = Manifest.read(start).network_settings().encoder.layers
    too_many = {"tuned_layers": layers} if as_written.encoder.tuned_layers > layers else {}
    return _merged(table, {"encoder": {"layers": layers} | too_many})


def _defaults(table: dict[str, Any], version: int) -> dict[str, Any]:
    as_written = schema.build(Config, table)
    if as_written.architecture == "signals":
        return recipes.signal_recipe(table)
    if not as_written.training.start_from:
        if "format_version" not in table and "encoder" in as_written.sections and "encoder" not in table:
            log.info("this config has the defaults of version 1; for the recommended recipe, add format_version = 2")
        return recipes.shipped_recipe(table) if version > 1 else {}
    try:
        model = Manifest.read(shipped.model_folder(expand_path(shipped.successor(as_written.training.start_from))))
    except RstError:
        return {}  # It may be a stage that is yet to be trained. Training reports it if not.
    # Version 1 took no settings from the model, so a config that worked without them keeps its meaning.
    if version == 1 and not recipes.differences(as_written, model.network_settings()):
        return {}
    return recipes.inherited_from(model, table)


def expand_path(path: str) -> str:
    """Fill in `~` and `$VARIABLES`."""
    expanded = os.path.expanduser(os.path.expandvars(path))
    if unset := re.search(r"\$\{?(\w+)", expanded):
        raise ConfigError(f"the path {path} needs the environment variable {unset[1]}, which is not set")
    return expanded


def _read_table(path: Path, extenders: list[Path]) -> dict[str, Any]:
    if path.resolve() in extenders:
        raise ConfigError("the config extends itself", str(path))
    try:
        table = with_named_decoder(tomllib.loads(path.read_text("utf-8-sig")))
    except UnicodeError as error:
        raise ConfigError("its encoding is not UTF-8; save it as UTF-8", str(path)) from error
    except OSError as error:
        raise ConfigError(error.strerror or str(error), str(path)) from error
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"this is not TOML: {error}", str(path)) from error
    if base := table.pop("extends", None):
        return _merged(_read_table(path.parent / str(base), [*extenders, path.resolve()]), table)
    return table


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }


def _override(setting: str) -> dict[str, Any]:
    key, equals, text = setting.partition("=")
    if not equals:
        raise ConfigError(f"--set takes key=value, not {setting!r}")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text  # The shell has taken the quotes off a string.
    for name in reversed(key.strip().split(".")):
        value = {name: value}
    return value
