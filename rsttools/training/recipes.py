"""What a config gets for the keys that it leaves out: the settings of the model that it starts from, or our recipe."""

from dataclasses import asdict
from typing import Any

from rsttools.model_files.manifest import Manifest
from rsttools.model_files.settings import NetworkSettings

Table = dict[str, Any]

# With fewer, a handful of documents teaches next to nothing.
_MIN_STEPS = 60
_SIGNAL_STEPS = 300
_FINE_TUNING_EPOCHS = 2
_INHERITED_TRAINING = ("encoder_learning_rate", "averaging")
_ROBERTA_REVISION = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
# The settings that decide which weights a model has, and their shapes.
_SHAPING = {
    "encoder": "name layers mixed_layer tuned_layers tuning vocabulary shapes lora_rank",
    "segmenter": "hidden_size",
    "parser": "edu_encoder document_encoder document_layers document_size boundary boundary_position layer_norm "
    "paragraphs splitter classifier hidden_size",
    "bilstm": "features word_size tag_size supertag_size layers hidden_size mlp_size",
}


def shipped_recipe(given: Table) -> Table:
    """How `en` first learns. A part is left out where it doesn't suit what the config has chosen."""
    encoder, parser, training = (_section(given, name) for name in ("encoder", "parser", "training"))
    if given.get("architecture") in ("bilstm", "udpipe"):
        return {}
    recipe: Table = {
        "encoder": {"bare_start": True},
        "segmenter": {"loss_weight": 3},
        "parser": {"dropout": 0.35, "label_dropout": 0.3, "label_smoothing": 0.1},
        "training": {"averaging": 0.98} | _least_steps(training),
    }
    if "name" not in encoder:
        recipe["encoder"]["revision"] = _ROBERTA_REVISION
    if not encoder.keys() & {"name", "layers", "tuned_layers", "tuning"}:
        recipe["encoder"] |= {"tuned_layers": 6, "mixed_layer": 6}
    if encoder.get("tuning", "lora") == "lora":
        recipe["training"]["encoder_learning_rate"] = 1e-3
    if parser.get("splitter", "mlp") == "mlp":
        recipe["parser"]["decoder"] = "expected"
    return recipe


def signal_recipe(given: Table) -> Table:
    """How the shipped signal heads learn."""
    training = {"epochs": 10, "learning_rate": 3e-3, "weight_decay": 0.1, "averaging": 0.99, "storage": "int8"}
    return {"training": training | ({} if "epochs" in _section(given, "training") else {"min_steps": _SIGNAL_STEPS})}


def inherited_from(model: Manifest, given: Table) -> Table:
    training = {key: model.training[key] for key in _INHERITED_TRAINING if key in model.training}
    training |= {"epochs": _FINE_TUNING_EPOCHS} | _least_steps(_section(given, "training"))
    return model.settings | {"architecture": model.architecture, "language": model.language, "training": training}


def _least_steps(training: Table) -> Table:
    return {} if "epochs" in training else {"min_steps": _MIN_STEPS}


def _section(table: Table, name: str) -> Table:
    """One that is no table is reported with the config's other mistakes."""
    return section if isinstance(section := table.get(name), dict) else {}


def differences(config: NetworkSettings, model: NetworkSettings) -> list[str]:
    """Each setting that keeps the model's weights from fitting the config, as a sentence."""
    found = []
    for section in (name for name in model.sections if name in _SHAPING):
        if section not in config.sections:
            return [f"architecture is {config.architecture!r} here and {model.architecture!r} there"]
        here, there = (asdict(getattr(settings, section)) for settings in (config, model))
        found += [
            f"{section}.{key} is {here[key]!r} here and {there[key]!r} there"
            for key in _SHAPING[section].split()
            if here[key] != there[key] and not (section == "encoder" and _only_adds_weights(key, here, there))
        ]
    return found


def _only_adds_weights(key: str, here: Table, there: Table) -> bool:
    """A config may tune more of the encoder than the model did."""
    if key == "tuned_layers":
        return here[key] > there[key] or there["tuning"] == "whole"
    if key in ("tuning", "lora_rank"):
        was_frozen = not there["tuned_layers"] and there["tuning"] != "whole"
        return was_frozen or there["tuning"] != "lora" and (key == "lora_rank" or here[key] == "whole")
    return key == "mixed_layer" and not there[key]
