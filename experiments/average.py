"""The mean of a model's weights and those of an earlier stage of it, which undoes some of what it has over-learnt."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import click
import torch

from rsttools.cli.command import command
from rsttools.core.files import write_atomically
from rsttools.model_files.checkpoint import ENCODER_FILE
from rsttools.model_files.manifest import WEIGHTS, Manifest
from rsttools.model_files.weight_file import read_weights
from rsttools.neural.storage import as_tensors, load_network, pack_tensors
from rsttools.training.config import load_config
from rsttools.training.corpus import load_corpus
from rsttools.training.dev import score_and_calibrate
from rsttools.training.transfer import aligned


@command("average")
@click.argument("config_file", type=Path)
@click.argument("earlier", type=Path)
@click.argument("later", type=Path)
@click.argument("output", type=Path)
@click.option("--share", default=0.5, help="Of the earlier stage.")
def main(config_file: Path, earlier: Path, later: Path, output: Path, share: float) -> None:
    """The config is the later stage's. Its dev set scores and calibrates the mean."""
    config = load_config(config_file)
    old, new = Manifest.read(earlier), Manifest.read(later)
    weights = as_tensors(read_weights(later, new))
    for name, weight in as_tensors(read_weights(earlier, old)).items():
        weights[name].lerp_(aligned(name, weight, old.vocabularies, weights[name], new.vocabularies), share)
    content = pack_tensors(weights, config.training.storage)
    write_atomically(output / WEIGHTS, content)
    if (later / ENCODER_FILE).exists():
        write_atomically(output / ENCODER_FILE, (later / ENCODER_FILE).read_bytes())
    corpora = tuple(dict.fromkeys(old.corpora + new.corpora + config.corpora))
    mean = replace(new, sha256=sha256(content).hexdigest(), corpora=corpora)
    network = load_network(output, mean, torch.device("cpu"))
    _, dev = load_corpus(config)
    scores, _ = score_and_calibrate(network, dev)
    calibration = {name: list(curve) for name, curve in network.calibration.items()}
    replace(mean, scores={name: round(score, 2) for name, score in scores.items()}, calibration=calibration).write(
        output
    )


if __name__ == "__main__":
    main()
