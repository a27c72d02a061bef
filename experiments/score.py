"""Scoring one trained model of a paper's table on a test set."""

from dataclasses import asdict, replace
from pathlib import Path

import click

from experiments.results import counts_table, write_result
from rsttools.cli.command import command
from rsttools.core.analysis import Request, Search
from rsttools.core.errors import ConfigError
from rsttools.formats.reading import ReadOptions
from rsttools.metrics.counts import count
from rsttools.metrics.pairing import pair_documents
from rsttools.metrics.report import gold_label_map
from rsttools.model_files.manifest import Manifest
from rsttools.neural.device import pick_device
from rsttools.neural.network import Network
from rsttools.neural.storage import load_network
from rsttools.neural.transformer import TransformerNetwork
from rsttools.training.config_file import load_config
from rsttools.training.corpus import as_model_input, read_documents
from rsttools.training.tuning import CachingReader


def load_with_cache(folder: Path, cache: str | None) -> Network:
    """Rows that share a frozen encoder then share its pass over the test set too."""
    network = load_network(folder, Manifest.read(folder), pick_device("auto"), "fp32")
    if cache and isinstance(network, TransformerNetwork):
        network.reader = CachingReader(network.encoder, "fp32", Path(cache))
    return network.requires_grad_(False)


@command("score")
@click.argument("config_path", metavar="CONFIG", type=Path)
@click.option("--set", "overrides", multiple=True)
@click.option("--model", required=True, type=Path)
@click.option("--test", required=True)
@click.option("--text", help="As the config's data.text, for the test documents.")
@click.option("--beam", default=1)
@click.option("--output", required=True, type=Path)
def main(
    config_path: Path, overrides: tuple[str, ...], model: Path, test: str, text: str | None, beam: int, output: Path
) -> None:
    config = load_config(config_path, overrides)
    manifest = Manifest.read(model)
    network = load_with_cache(model, config.training.cache)
    config = replace(config, encoder=replace(config.encoder, revision=network.settings.encoder.revision))
    recipe = {key: value for key, value in asdict(config.training).items() if key in manifest.training}
    same_network = all(getattr(network.settings, name) == getattr(config, name) for name in config.sections)
    if not same_network or not recipe.items() <= manifest.training.items():
        raise ConfigError("this model was trained with other settings; give the new ones a new WORK folder", str(model))
    gold = read_documents([test], ReadOptions())
    inputs = as_model_input(gold, [text] if text else [], config.data, config.language)
    if config.parses:
        request = Request("parser", Search("beam", beam))
        predicted = [d.with_tree(network.predict(d.with_tree(None), [request])[0].tree) for d in inputs]
    else:
        request = Request("segmenter")
        predicted = [d.with_boundaries(network.predict(d.with_boundaries([]), [request])[0].boundaries) for d in inputs]
    pairs = pair_documents(gold, predicted)
    labels = gold_label_map(config.data.labels, pairs)
    run = {
        "seed": config.seed,
        "kept_epoch": manifest.training["kept_epoch"],
        "dev": manifest.scores,
        "counts": counts_table([count(*pair, labels) for pair in pairs]),
    }
    kept = ["architecture", "language", "data", *config.sections, "training"]
    scoring = {"test": test, "text": text} | ({"labels": labels.name, "beam": beam} if config.parses else {})
    write_result(output, {"config": {key: asdict(config)[key] for key in kept}, "scoring": scoring, "runs": [run]})


if __name__ == "__main__":
    main()
