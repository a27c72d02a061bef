"""Training a signal head on a finished model. Each document is encoded once, and its vectors are kept on disk."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import cast

import torch
from torch import Tensor

from rsttools.core.analysis import Analysis, Request
from rsttools.core.document import Document, Signal
from rsttools.core.errors import ConfigError
from rsttools.core.files import replacing, write_atomically
from rsttools.core.relations import label_map
from rsttools.core.signals import CONNECTIVES, marked_relations
from rsttools.core.tree import binarize
from rsttools.decoding.calibration import EDGE, fit_curve, signal_curve
from rsttools.engines.subwords import Subwords
from rsttools.metrics import erst
from rsttools.metrics.counts import Counts, count
from rsttools.metrics.reliability import Outcome
from rsttools.model_files.checkpoint import ENCODER_FILE
from rsttools.model_files.manifest import MANIFEST, SIGNAL_WEIGHTS, WEIGHTS, Manifest, SignalManifest, moved_manifest
from rsttools.model_files.weight_file import pack_weights
from rsttools.neural.heads.encoding import Encoding
from rsttools.neural.heads.signals import inventory
from rsttools.neural.heads.signals.head import SignalHead
from rsttools.neural.network import Example, Network
from rsttools.neural.storage import load_network
from rsttools.neural.transformer import TransformerNetwork
from rsttools.training.stage import Stage
from rsttools.training.tuning import cached_vectors

_DECIDING = ("signals.markers", "signals.type", "signals.tokens")


class SignalNetwork(Network):
    def __init__(self, stage: Stage) -> None:
        if stage.start is None:
            raise ConfigError('a signal head is added to a model; name one, as in training.start_from = "en"')
        if not any(document.signals for document in stage.train):
            raise ConfigError("there is nothing to learn: no document in data.train has signals, as rs4 files do")
        super().__init__(stage.config, inventory.collect(stage.train))
        self.model_folder, self.model = stage.start, Manifest.read(stage.start)
        if not self.model.network_settings().parses:
            raise ConfigError("a signal head needs a model that parses in training.start_from", str(stage.start))
        # A reader is no module, so training leaves its encoder alone.
        self.reader = cast(
            TransformerNetwork, load_network(stage.start, self.model, stage.device, stage.precision)
        ).reader
        self.cache = stage.cache / f"{self.model.sha256[:16]}-{self.reader.precision}"
        torch.manual_seed(stage.config.seed)
        self.head = SignalHead(stage.config.signals, self.vocabularies, self.reader.encoder.size).to(stage.device)

    def examples(self, document: Document) -> list[Example]:
        if document.signals and document.tree and document.tree.children:
            return [Example(document, self.reader.encoder.tokenizer.subwords(document))]
        return []

    def _encoding(self, document: Document, subwords: Subwords) -> Encoding:
        vectors = cached_vectors(self.cache, subwords.ids, lambda: self.reader.read([subwords.ids])[0])
        return Encoding(document, subwords, vectors.to(self.reader.encoder.device), None)

    def loss(self, examples: list[Example]) -> Tensor:
        losses = [self.head.loss(self._encoding(*example)) for example in examples]
        return torch.stack(losses).sum() / self.loss_terms(examples)

    def predict(self, document: Document, requests: Sequence[Request]) -> list[Analysis]:
        encoding = self._encoding(document, self.reader.encoder.tokenizer.subwords(document))
        return [self.head.predict(encoding) for _ in requests]

    @torch.no_grad()
    def score_and_calibrate(self, dev: list[Document]) -> tuple[dict[str, float], float]:
        """The F1 of each metric, given gold trees; and the one figure that chooses an epoch."""
        self.eval()
        pairs = []
        outcomes: dict[str, list[Outcome]] = defaultdict(list)
        for gold in dev:
            (found,) = self.predict(gold, [Request("signals")])
            pairs.append((gold, gold.with_relations(signals=found.signals, secondary_edges=found.secondary_edges)))
            _add_outcomes(outcomes, *pairs[-1])
        self.calibration = {name: fit_curve(some) for name, some in outcomes.items()}
        counts = [count(gold, gold) for gold in dev]
        erst.add_counts(counts, pairs, label_map("fine", set()))
        names = [name for name in counts[0].metrics if name.startswith(("signals.", "secondary_edges."))]
        scores = {name: Counts.total(document.metrics[name] for document in counts).f1 for name in names}
        return scores, fmean(scores.get(name, 0) for name in _DECIDING)

    def save(self, facts: Manifest, folder: Path, storage: str) -> None:
        """The model's own files are copied. `facts` says how the head was trained."""
        for name in (WEIGHTS, ENCODER_FILE):
            if (self.model_folder / name).exists():
                with replacing(folder / name) as temporary:
                    shutil.copyfile(self.model_folder / name, temporary)
        write_atomically(folder / MANIFEST, moved_manifest(self.model_folder, folder))
        content = pack_weights(
            {name: weight.numpy(force=True) for name, weight in self.head.named_parameters()}, storage
        )
        write_atomically(folder / SIGNAL_WEIGHTS, content)
        SignalManifest(
            model_sha256=self.model.sha256,
            sha256=sha256(content).hexdigest(),
            settings=self.settings.signals,
            corpora=facts.corpora,
            scores=facts.scores,
            calibration={name: list(curve) for name, curve in self.calibration.items()},
            training=facts.training,
            vocabularies=self.vocabularies,
        ).write(folder)


def _add_outcomes(outcomes: dict[str, list[Outcome]], gold: Document, predicted: Document) -> None:
    """A connective is right with its words and its relation, and another signal with its kind and its relation."""
    marked = marked_relations(binarize(gold.require_tree()))

    def key(signal: Signal) -> object:
        relation = signal[:2] if signal.target or signal.source not in marked else marked[signal.source].span
        return relation, signal.type, signal.subtype, signal.type in CONNECTIVES and signal.tokens

    unmatched = Counter(map(key, gold.signals))
    for signal in predicted.signals:
        outcomes[signal_curve(signal)].append(Outcome(signal.probability or 0, unmatched[key(signal)] > 0))
        unmatched[key(signal)] -= 1
    edges = {edge[:3] for edge in gold.secondary_edges}
    outcomes[EDGE] += (Outcome(edge.probability or 0, edge[:3] in edges) for edge in predicted.secondary_edges)
