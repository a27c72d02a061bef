"""Training UDPipe tokenizers, taggers and parsers, which UDPipe does in one call of its own."""

import logging
import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from ufal import udpipe

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.core.files import write_atomically
from rsttools.formats.reading import ReadOptions
from rsttools.formats.tokens import conllu, misc
from rsttools.model_files.manifest import Manifest
from rsttools.text.spacing import respace
from rsttools.text.tokenizer import UDPIPE
from rsttools.training.config import Config
from rsttools.training.corpus import read_documents
from rsttools.training.output_folder import OutputFolder, run_identity

log = logging.getLogger(__name__)


def train_udpipe(config: Config, output: Path, resume: bool = False, force: bool = False) -> None:
    folder = OutputFolder(output, resume, force)
    folder.check()
    options = ReadOptions(format="conllu", encoding=config.data.encoding)
    identity = run_identity(config, read_documents([*config.data.train, *config.data.dev], options))
    stage = folder.stage_folder(1, identity)
    with folder.locked():
        if folder.begin([stage], identity, config.architecture):
            _train(config, options, identity, stage)
            folder.finish(stage)


def _train(config: Config, options: ReadOptions, identity: str, stage: Path) -> None:
    settings = config.udpipe
    train, dev = (_sentences(paths, options, settings.detokenize) for paths in (config.data.train, config.data.dev))
    error = udpipe.ProcessingError()
    with _interruptible():
        components = settings.tokenizer, settings.tagger, settings.parser
        model = udpipe.Trainer.train("morphodita_parsito", train, dev, *components, error)
    if error.occurred():
        raise ConfigError(f"UDPipe could not train: {error.message}")
    write_atomically(stage / UDPIPE, model)
    Manifest(
        architecture="udpipe",
        language=config.language,
        settings={"udpipe": asdict(settings)},
        corpora=config.corpora,
        training={"run": identity},
        sha256=sha256(model).hexdigest(),
    ).write(stage)


def _sentences(paths: Sequence[str], options: ReadOptions, detokenize: bool) -> udpipe.Sentences:
    sentences = udpipe.Sentences()
    reader = udpipe.InputFormat.newConlluInputFormat()
    error = udpipe.ProcessingError()
    for document in read_documents(paths, options):
        if detokenize:
            _mark_spacing(document)
        for sentence in document.sentences:
            reader.setText("\n".join([*sentence.comments, *map("\t".join, sentence.rows), "", ""]))
            converted = udpipe.Sentence()
            if not reader.nextSentence(converted, error):
                raise document.error(f"UDPipe cannot read it: {error.message}")
            sentences.push_back(converted)
    return sentences


def _mark_spacing(document: Document) -> None:
    rows = [row for sentence in document.sentences for row in conllu.spelling_rows(sentence)]
    if not any(misc.value_of(row, "SpaceAfter") for row in rows):
        _, *following = respace(document.text, [(token.start, token.end) for token in document.tokens])
        for row, token in zip(rows, following, strict=False):
            row[:] = misc.with_values(row, {"SpaceAfter": None if token.after_space else "No"})


@contextmanager
def _interruptible() -> Iterator[None]:
    """UDPipe's call never returns to Python, so Ctrl-C and `--quiet` have to work below it."""
    handler, stderr = signal.signal(signal.SIGINT, signal.SIG_DFL), os.dup(2)
    try:
        if not log.isEnabledFor(logging.INFO):
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        signal.signal(signal.SIGINT, handler)
