"""Record what a release promises: `python -P tests/releases/record.py FOLDER`, with that release on PYTHONPATH."""

import dataclasses
import importlib
import json
import os
import sys
from pathlib import Path

import rsttools

TEXT = "the cat slept because my aunt sang . if a farmer left early , our guide was late ."
# What each recorded model changes in toy.toml.
MODELS = {
    "lora": [],
    "whole": ["encoder.name=bert", "encoder.tuning=whole", "encoder.shapes=true", "encoder.tuned_layers=0"],
    "pointer": ["parser.splitter=pointer", "parser.classifier=biaffine", "parser.beam=2", "encoder.tuning=full"],
    "treebanks": ["more_data.xx.train=treebank.brackets", "more_data.xx.tokenizer=en"],
    "bilstm": ["architecture=bilstm", "bilstm.features=word", "bilstm.word_size=8", "bilstm.hidden_size=8"],
}


def describe_command(command):
    """Each flag or argument, with whether it takes a value, its choices and its default."""
    return {
        name: {
            "is_flag": getattr(parameter, "is_flag", False),
            "choices": list(getattr(parameter.type, "choices", [])),
            "default": parameter.default if isinstance(parameter.default, str | int) else None,
        }
        for parameter in command.params
        for name in parameter.opts
    }


def record_flags():
    commands = {path.name: path.name.removeprefix("rst-") for path in Path(rsttools.__file__).parent.glob("../bin/*")}
    mains = {name: importlib.import_module(f"rsttools.cli.{module}").main for name, module in sorted(commands.items())}
    flags = {f"{name} {flag}": facts for name, main in mains.items() for flag, facts in describe_command(main).items()}
    _write_table("flags.json", flags)


def record_stored_files():
    from rsttools.training.config_file import load_config
    from tests.support import CASES
    from tests.toy import save_tiny_bert, save_tiny_encoder, toy_documents, train

    save_tiny_encoder(Path("roberta"), "roberta")
    save_tiny_bert(Path("bert"))
    rsttools.write(toy_documents(40), "treebank.brackets")
    parsed = []
    for name, settings in MODELS.items():
        pipeline = rsttools.load(train(Path("toy.toml"), Path(name), *settings), device="cpu", precision="fp32")
        parsed.append(pipeline.segment(TEXT) if name == "bilstm" else pipeline.parse(TEXT))
        parsed[-1].id = name
    rsttools.write(parsed, "predictions.json")
    rsttools.write(parsed, "predictions.conllu")
    cases = ["rs4/signals.rs4", "conllu/marks-gum.conllu", "dis/treebank-style.out.dis"]
    rsttools.write([document for case in cases for document in rsttools.read(CASES / case)], "layers.json")
    for config in ("toy", "minimal"):
        _write_table(f"{config}-settings.json", dataclasses.asdict(load_config(Path(f"{config}.toml"))))


def _write_table(name, table):
    rows = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
    Path(name).write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    record_flags()
    record_stored_files()
