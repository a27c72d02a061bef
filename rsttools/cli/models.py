import click

from rsttools.cli.command import command, log
from rsttools.core.errors import ModelError
from rsttools.model_files import shipped
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.model import Model

_ENCODER_MEGABYTES = {
    "FacebookAI/roberta-base": 500,
    "FacebookAI/roberta-large": 1400,
    "FacebookAI/xlm-roberta-base": 1100,
}
_ROW = "{:<10}{:<11}{:>7}{:>10}  {:<7}{}"


@command("rst-models")
@click.argument("names", metavar="[NAME|DIR]...", nargs=-1)
@click.option(
    "--precision",
    type=click.Choice(["auto", "int8", "fp32"]),
    default="auto",
    help="The precision that the models will run in. Default: auto, as for rst-parse.",
)
def main(names: tuple[str, ...], precision: str) -> None:
    """List the shipped models, or make the named ones ready, so that later commands need no network.

    \b
        rst-models
        rst-models en multi
    """
    for name, model in {name: Model(name) for name in names}.items():
        _prepare(model, precision)
        log.info("%s is ready", name)
    if not names:
        click.echo(_ROW.format("model", "languages", "size", "download", "ready", "terms"))
        for name in shipped.model_names():
            click.echo(_row(Model(name), precision))


def _prepare(model: Model, precision: str) -> None:
    from rsttools.engines.onnx.engine import OnnxEngine
    from rsttools.runtime.loading import load_engine

    engine = load_engine(model, Hardware("cpu", precision))
    if isinstance(engine, OnnxEngine) and not _is_ready(model, precision):
        raise ModelError("its graphs could not be saved, so it is not ready", str(model.folder))


def _is_ready(model: Model, precision: str) -> bool:
    from rsttools.engines.int8 import runs_in_int8
    from rsttools.engines.onnx.loading import graphs_are_cached

    return graphs_are_cached(model.folder, model.manifest, runs_in_int8(precision))


def _row(model: Model, precision: str) -> str:
    languages = {code.partition("-")[0] for code in model.manifest.languages}
    size = sum(file.stat().st_size for file in model.folder.iterdir())
    download = "none" if model.settings.embeds_encoder else f"{_ENCODER_MEGABYTES[model.settings.encoder.name]} MB"
    terms = f"see {model.folder / 'README.md'}"
    if any("-NC" in corpus.terms for corpus in model.manifest.corpora):
        terms = f"some training data is non-commercial; {terms}"
    return _ROW.format(
        model.shipped_name,
        model.main_treebank if len(languages) == 1 else len(languages),
        f"{size / 1e6:.0f} MB",
        download,
        "yes" if _is_ready(model, precision) else "no",
        terms,
    )
