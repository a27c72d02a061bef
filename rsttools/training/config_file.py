"""Reading a config: a TOML file, what it extends, its stages, `--set` overrides, and the keys that it leaves out."""

import logging
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, get_type_hints

from rsttools.core import schema
from rsttools.core.errors import ConfigError, RstError
from rsttools.core.files import file_identity, relative_path
from rsttools.model_files import shipped
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.settings import FIRST_DEFAULTS, with_named_decoder
from rsttools.training.config import FORMAT_VERSION, INHERITED, Config
from rsttools.training.start_model import differences

log = logging.getLogger(__name__)

Table = dict[str, Any]

_FOR_SIGNALS = {"epochs": 10, "min_steps": 300, "learning_rate": 3e-3, "weight_decay": 0.1, "averaging": 0.99}
_VERSION_1 = FIRST_DEFAULTS | {"training": {"min_steps": 0, "encoder_learning_rate": 5e-4, "averaging": 0.0}}
_ROBERTA_REVISION, _ROBERTA_LAYERS = "e2da8e2f811d1448a5b465c236feacd80ffbac7b", 12


def load_stages(path: Path, overrides: Sequence[str] = ()) -> list[Config]:
    """A config with no `[[stages]]` is one stage. The overrides apply to every stage."""
    files, changes = _read_files(path, []), list(map(_override, overrides))
    version = _merged(*files, *changes).get("format_version", 1)
    if version not in (1, 2, FORMAT_VERSION):
        raise ConfigError(f"this rsttools reads configs up to format_version {FORMAT_VERSION}; upgrade it", str(path))
    if version < FORMAT_VERSION:
        files = list(map(with_named_decoder, files))
    shared = _merged(*map(_with_decoder_of_beam, files))
    stages = shared.pop("stages", None) or [{}]
    if not isinstance(stages, list) or not all(isinstance(stage, dict) for stage in stages):
        raise ConfigError("each stage must be a table under its own [[stages]]", str(path))
    configs = []
    shape: Table = {}
    for number, stage in enumerate(stages, 1):
        try:
            if stage.keys() & {"architecture", "format_version"} or _starts_from_a_model(stage):
                raise schema.SchemaError("architecture, format_version and training.start_from go above the stages")
            own = _with_decoder_of_beam(stage)
            configs.append(_config(_merged(shared, shape, own, *map(_with_decoder_of_beam, changes)), version))
            # The next stage starts from this one's model, and so from its settings.
            shape = _merged(shape, {section: own[section] for section in configs[-1].sections if section in own})
            if unused := _unused(configs[-1], stage):
                raise schema.SchemaError(f"thinning does not use {unused}; leave that out of this stage")
        except schema.SchemaError as error:
            raise ConfigError(f"stage {number}: {error}" if stage else str(error), str(path)) from error
    if len(configs) > 1 and configs[0].architecture in ("signals", "udpipe"):
        raise ConfigError(f'architecture = "{configs[0].architecture}" trains in one stage', str(path))
    shares = [config.thinning.share for config in configs if config.thinning.share]
    if shares != sorted(set(shares)):
        raise ConfigError("each stage that thins needs a larger thinning.share than the one before it", str(path))
    if shares and (start := _start_model(configs[0])) and (gone := start.training.get("thinned_share", 0)) >= shares[0]:
        raise ConfigError(
            f"the start model is already thinned by {gone:.2f}, so thinning.share must be more", str(path)
        )
    given = _merged(shared, stages[-1], *changes)
    if all(config.thinning.share for config in configs) and (unused := _unused(configs[-1], given)):
        log.warning("%s: thinning does not use %s, and no stage trains on trees", path, unused)
    thins = any(config.thinning.share for config in configs)
    if thins and version == FORMAT_VERSION and "storage" not in given.get("training", {}):
        configs[-1] = _with_storage_of_start(configs[-1])
    return configs


def _unused(config: Config, table: Table) -> str:
    keys = {f"{section}.{key}" for section in ("training", "thinning") for key in table.get(section, {})}
    return ", ".join(sorted(keys & config.unused_keys()))


def _with_storage_of_start(config: Config) -> Config:
    """A thinned model should be no larger. Plain tuning gets fp16, as int8 would round small changes away again."""
    if (start := _start_model(config)) and start.training.get("storage") == "int8":
        return replace(config, training=replace(config.training, storage="int8"))
    return config


def _start_model(config: Config) -> Manifest | None:
    with suppress(RstError):  # Training reports it.
        return Manifest.read(folder) if (folder := config.model_folder("start_from")) else None
    return None


def _starts_from_a_model(stage: Table) -> bool:
    return isinstance(stage.get("training"), dict) and "start_from" in stage["training"]


def load_config(path: Path, overrides: Sequence[str] = ()) -> Config:
    """The last stage, which has the finished model's settings."""
    return load_stages(path, overrides)[-1]


def _config(table: Table, version: int) -> Config:
    _check_placement(table)
    table = table | {"format_version": FORMAT_VERSION}
    given = schema.build(Config, table)
    start = _start_model(given)
    if given.architecture == "signals":
        defaults: Table = {"training": _FOR_SIGNALS | {"storage": "int8"}}
    else:
        defaults = _inherited(start) if start else {}
    if version < FORMAT_VERSION:
        return _migrated(table, defaults, version, start)
    config = schema.build(Config, _merged(defaults, table))
    if not start and config.encoder.tuning != "lora" and "encoder_learning_rate" not in table.get("training", {}):
        raise schema.SchemaError(f'tuning = "{config.encoder.tuning}" needs training.encoder_learning_rate; try 1e-4')
    return config


def _inherited(start: Manifest) -> Table:
    recipe = start.training.get("for_tuning", start.training)
    training = {key: recipe[key] for key in INHERITED if key in recipe}
    own = {"architecture": start.architecture, "language": start.language, "training": training | {"epochs": 2}}
    if start.local_encoder and start.local_encoder.path:
        own["encoder"] = {"name": relative_path(start.network_settings().encoder.name, Path())}
    return _merged(start.settings, own)


def _migrated(table: Table, defaults: Table, version: int, start: Manifest | None) -> Config:
    """What a config of version 1 or 2 meant. `defaults` are what it would now get from its start model."""
    old = schema.build(Config, _merged(_VERSION_1, table))
    if start and old.architecture != "signals":
        if version == 1 and _asks_for_all_layers_of_en(old):
            layers = start.network_settings().encoder.layers
            fewer = {"tuned_layers": layers} if old.encoder.tuned_layers > layers else {}
            table = _merged(table, {"encoder": {"layers": layers} | fewer})
            old = schema.build(Config, _merged(_VERSION_1, table))
        # Version 1 took settings from the model only if the config did not fit it without them.
        if version == 1 and not differences(old, start.network_settings()):
            return old
    elif version == 2 and not old.training.start_from and "encoder" in old.sections:
        defaults = _recipe_of_version_2(old, table.get("encoder", {}))
    elif "encoder" in old.sections and "encoder" not in table and not old.training.start_from:
        log.info("this config has the defaults of version 1; for today's, add format_version = %d", FORMAT_VERSION)
    if defaults and "epochs" in table.get("training", {}):
        defaults = _merged(defaults, {"training": {"min_steps": 0}})
    elif defaults:
        defaults = _merged({"training": {"min_steps": 60}}, defaults)
    return schema.build(Config, _merged(_VERSION_1, defaults, table))


def _asks_for_all_layers_of_en(config: Config) -> bool:
    """The first `en` had every layer of its encoder."""
    is_en = file_identity(config.model_folder("start_from") or Path()) == file_identity(shipped.model_folder("en"))
    return is_en and config.encoder.layers in (0, _ROBERTA_LAYERS)


def _recipe_of_version_2(config: Config, encoder: Table) -> Table:
    """A part was left out where it did not suit what the config had chosen."""
    decoder = "expected" if config.parser.splitter == "mlp" else "beam"
    is_usual = not encoder.keys() & {"name", "layers", "tuned_layers", "tuning"}
    layers = {"tuned_layers": 6, "mixed_layer": 6} if is_usual else {}
    return {
        "encoder": {"bare_start": True, "revision": None if "name" in encoder else _ROBERTA_REVISION} | layers,
        "segmenter": {"loss_weight": 3},
        "parser": {"dropout": 0.35, "label_dropout": 0.3, "label_smoothing": 0.1, "decoder": decoder},
        "training": {"averaging": 0.98, "encoder_learning_rate": 1e-3 if config.encoder.tuning == "lora" else 5e-4},
    }


def _with_decoder_of_beam(table: Table) -> Table:
    """To give a beam's width is to choose the beam search."""
    has_beam = isinstance(table.get("parser"), dict) and "beam" in table["parser"]
    return _merged({"parser": {"decoder": "beam"}}, table) if has_beam else table


def _check_placement(table: Table) -> None:
    """A key that is typed below the wrong heading, or above all, lands in another table than was meant."""
    own = {"": Config, **{f"{name}.": kind for name, kind in get_type_hints(Config).items() if is_dataclass(kind)}}
    keys = {prefix: {field.name for field in fields(kind)} for prefix, kind in own.items()}
    for prefix, known in keys.items():
        section = table.get(prefix[:-1]) if prefix else table
        for key in section.keys() - known if isinstance(section, dict) else ():
            if homes := [home + key if home else f"{key}, above the first table" for home in keys if key in keys[home]]:
                raise schema.SchemaError(f"unknown key {prefix}{key}; did you mean {' or '.join(homes)}?")


def _read_files(path: Path, extenders: list[Path]) -> list[Table]:
    """The tables of the files that this one extends, and then its own."""
    if path.resolve() in extenders:
        raise ConfigError("the config extends itself", str(path))
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeError as error:
        raise ConfigError("its encoding is not UTF-8; save it as UTF-8", str(path)) from error
    except OSError as error:
        raise ConfigError(error.strerror or str(error), str(path)) from error
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"this is not TOML: {error}", str(path)) from error
    base = table.pop("extends", None)
    return [*_read_files(path.parent / str(base), [*extenders, path.resolve()]), table] if base else [table]


def _merged(*tables: Table) -> Table:
    """Later ones win, key by key."""
    merged: Table = {}
    for table in tables:
        for key, value in table.items():
            both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = _merged(merged[key], value) if both_tables else value
    return merged


def _override(setting: str) -> Table:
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
