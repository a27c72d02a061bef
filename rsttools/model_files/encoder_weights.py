"""A model's own encoder weights, laid over the pretrained ones. Both engines run the result."""

from collections.abc import Mapping

from rsttools.core.arrays import Array

ENCODER = "encoder.model."
"""How the names of the encoder's weights start in a model's file."""
LORA_DOWN, LORA_UP, LORA_SCALE = ".lora_down", ".lora_up", 2
KEPT_UNITS = ".kept_units"
"""Of a thinned layer: the indexes of the pretrained feed-forward units that it keeps."""
DROPPED_OUTPUT = ".dropped_output"
"""Of a thinned layer: the mean output of its other units."""


def encoder_part(weights: Mapping[str, Array]) -> dict[str, Array]:
    return {name.removeprefix(ENCODER): weight for name, weight in weights.items() if name.startswith(ENCODER)}


def merged(pretrained: Mapping[str, Array], own: Mapping[str, Array]) -> dict[str, Array]:
    """Thin the pretrained layers, replace what was trained in full, and add each adapter into its layer."""
    weights = dict(pretrained)
    for layer in _stems(own, KEPT_UNITS) if pretrained else ():
        kept, up, down = own[layer + KEPT_UNITS], f"{layer}.up_projection", f"{layer}.down_projection"
        for name, axis in ((f"{up}.weight", 0), (f"{up}.bias", 0), (f"{down}.weight", 1)):
            weights[name] = weights[name].take(kept, axis)
        weights[f"{down}.bias"] = weights[f"{down}.bias"] + own[layer + DROPPED_OUTPUT]
    for name, weight in own.items():
        if not name.endswith((LORA_DOWN, LORA_UP, KEPT_UNITS, DROPPED_OUTPUT)):
            if pretrained and weight.shape != weights[name].shape:
                raise ValueError(f"{name} has another shape")
            weights[name] = weight
    for linear in _stems(own, LORA_DOWN):
        change = LORA_SCALE * own[linear + LORA_UP] @ own[linear + LORA_DOWN]
        weights[f"{linear}.weight"] = weights[f"{linear}.weight"] + change
    return weights


def _stems(weights: Mapping[str, Array], suffix: str) -> list[str]:
    return [name.removesuffix(suffix) for name in weights if name.endswith(suffix)]
