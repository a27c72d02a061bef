"""Several joint models as one teacher, which averages their boundary, split and label probabilities."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import cast

import torch
from torch import Tensor

from rsttools.core.analysis import Request
from rsttools.core.document import Boundary, Document
from rsttools.core.errors import ModelError
from rsttools.neural.heads.chart import Chart
from rsttools.neural.heads.parser import ParserHead
from rsttools.neural.heads.segmenter import SegmenterHead, decide_boundaries
from rsttools.neural.heads.spans import Candidates
from rsttools.neural.transformer import TransformerNetwork
from rsttools.pipeline import Pipeline
from rsttools.runtime.execution.hardware import Hardware
from rsttools.runtime.model import Model


class MeanChart(Chart):
    def __init__(self, charts: Sequence[Chart]) -> None:
        vars(self).update(vars(charts[0]))
        self._charts = charts

    def split_probabilities(self, candidates: Candidates) -> Tensor:
        return torch.stack([chart.split_probabilities(candidates) for chart in self._charts]).mean(0)

    def label_probabilities(self, splits: list[tuple[int, int, int]]) -> Tensor:
        return torch.stack([chart.label_probabilities(splits) for chart in self._charts]).mean(0)


class Ensemble:
    def __init__(self, models: Sequence[str], hardware: Hardware) -> None:
        self._tokenize = Pipeline(models[0]).tokenize
        self._networks = [cast(TransformerNetwork, Model(model, hardware).runner.network) for model in models]
        self._segmenters = [cast(SegmenterHead, network.heads["segmenter"]) for network in self._networks]
        self._parsers = [cast(ParserHead, network.heads["parser"]) for network in self._networks]
        if any(parser.labels != self._parsers[0].labels for parser in self._parsers):
            raise ModelError("the models of one teacher must have the same labels")

    def parse(self, text: Document) -> Document:
        tokenized = self._tokenize(text.with_boundaries([]))
        encodings = [network.encode(tokenized) for network in self._networks]
        # Encoders cut Chinese words in different places, so a model may have no opinion of an offset.
        totals: dict[int, float] = defaultdict(float)
        for boundary in chain.from_iterable(map(SegmenterHead.candidates, self._segmenters, encodings)):
            totals[boundary.offset] += boundary.probability or 0
        candidates = [Boundary(offset, 0, total / len(encodings)) for offset, total in sorted(totals.items())]
        segmented = tokenized.with_boundaries(decide_boundaries(candidates, Request("segmenter")).boundaries)
        charts = [
            parser.chart(parser.edus(encoding._replace(document=segmented)), Request("parser"))
            for parser, encoding in zip(self._parsers, encodings, strict=True)
        ]
        return segmented.with_tree(self._parsers[0].search(MeanChart(charts), Request("parser")))
