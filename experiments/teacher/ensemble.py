"""Several joint models as one teacher, which averages their boundary, split and label probabilities."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from rsttools.core.analysis import EXPECTED_TREE, Request
from rsttools.core.arrays import Array
from rsttools.core.document import Boundary, Document
from rsttools.core.errors import ModelError
from rsttools.core.tree import Node
from rsttools.decoding.chart import Chart
from rsttools.decoding.splits import Candidates, Splits
from rsttools.decoding.trees import best_trees
from rsttools.engines.engine import EncodedText, Engine, one_by_one
from rsttools.engines.prediction import boundary_candidates, decide_boundaries
from rsttools.pipeline import Pipeline
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.loading import load_engine
from rsttools.runtime.model import Model


class MeanScorer:
    initial_state: Any = None

    def __init__(self, charts: Sequence[Chart]) -> None:
        self._charts = charts

    def split_logits(self, state: None, candidates: Candidates) -> tuple[None, Array]:
        each = [chart.split_log_probabilities(None, candidates)[1] for chart in self._charts]
        return None, np.logaddexp.reduce(each)

    def label_logits(self, splits: Splits) -> Array:
        return np.log(
            np.mean([chart.label_probabilities(list(zip(*splits, strict=True))) for chart in self._charts], 0)
        )


class Ensemble:
    def __init__(self, models: Sequence[str], hardware: Hardware) -> None:
        self._tokenize = Pipeline(models[0]).tokenize
        self._engines = [cast(Engine, load_engine(Model(model), hardware)) for model in models]
        self._labels = self._engines[0].labels
        if any(engine.labels != self._labels for engine in self._engines):
            raise ModelError("the models of one teacher must have the same labels")

    def parse(self, text: Document) -> Document:
        tokenized = self._tokenize(text.with_boundaries([]))
        encoded = {}
        # Encoders cut Chinese words in different places, so a model may have no opinion of an offset.
        totals: dict[int, float] = defaultdict(float)
        for engine in self._engines:
            subwords = engine.tokenizer.subwords(tokenized)
            encoded[engine] = EncodedText(tokenized, subwords, engine.encode([subwords.ids], one_by_one)[0])
            for boundary in boundary_candidates(engine, [encoded[engine]])[0]:
                totals[boundary.offset] += boundary.probability or 0
        candidates = [Boundary(offset, 0, total / len(encoded)) for offset, total in sorted(totals.items())]
        segmented = tokenized.with_boundaries(decide_boundaries(candidates, Request("segmenter")).boundaries)
        if not (last := len(segmented.edu_offsets) - 1):
            return segmented.with_tree(Node(0, 0))
        scorers = (engine.scorer([own._replace(document=segmented)]) for engine, own in encoded.items())
        chart = Chart(MeanScorer([Chart(scorer, self._labels) for scorer in scorers]), self._labels)
        return segmented.with_tree(best_trees(chart, [(0, last)], EXPECTED_TREE)[0])
