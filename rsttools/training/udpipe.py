"""Training UDPipe tokenizers, taggers and parsers, which UDPipe does in one call of its own."""

from collections.abc import Sequence
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from ufal import udpipe

from rsttools.errors import ConfigError
from rsttools.files import write_atomically
from rsttools.formats.reading import ReadOptions
from rsttools.manifest import UDPIPE, Manifest
from rsttools.training.config import Config
from rsttools.training.corpus import read_documents


def train_udpipe(config: Config, output: Path) -> None:
    options = ReadOptions(format="conllu", encoding=config.data.encoding)
    train, dev = _sentences(config.data.train, options), _sentences(config.data.dev, options)
    settings = config.udpipe
    error = udpipe.ProcessingError()
    model = udpipe.Trainer.train(
        "morphodita_parsito", train, dev, settings.tokenizer, settings.tagger, settings.parser, error
    )
    if error.occurred():
        raise ConfigError(f"UDPipe could not train: {error.message}")
    write_atomically(output / UDPIPE, model)
    Manifest(
        architecture="udpipe",
        language=config.language,
        settings={"udpipe": asdict(settings)},
        corpora=config.corpora,
        sha256=sha256(model).hexdigest(),
    ).write(output)


def _sentences(paths: Sequence[str], options: ReadOptions) -> udpipe.Sentences:
    sentences = udpipe.Sentences()
    reader = udpipe.InputFormat.newConlluInputFormat()
    error = udpipe.ProcessingError()
    for document in read_documents(paths, options):
        for ours in document.sentences:
            reader.setText("\n".join([*ours.comments, *map("\t".join, ours.rows), "", ""]))
            theirs = udpipe.Sentence()
            if not reader.nextSentence(theirs, error):
                raise document.error(f"UDPipe cannot read it: {error.message}")
            sentences.push_back(theirs)
    return sentences
