"""Boundaries and trees from any engine's logits."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from rsttools.core.analysis import Analysis, Request
from rsttools.core.document import Boundary
from rsttools.core.tree import Node
from rsttools.decoding.chart import Chart
from rsttools.decoding.runners_up import runners_up
from rsttools.decoding.splits import SplitMask
from rsttools.decoding.trees import best_trees, decoding_order
from rsttools.engines.engine import EncodedText, Engine
from rsttools.engines.subwords import possible_starts

# Any less likely start is of no use to anyone.
_LEAST_CANDIDATE = 0.01
_LEAST_ALTERNATIVE = 0.05


def predict(engine: Engine, texts: Sequence[EncodedText], requests: Sequence[Request]) -> list[Analysis]:
    """With the network's raw probabilities. The requests are all for the segmenter, or all for the parser."""
    if requests[0].head == "segmenter":
        return list(map(decide_boundaries, boundary_candidates(engine, texts), requests))
    analyses: dict[int, Analysis] = {}
    groups = defaultdict[object, list[int]](list)
    for index, (text, request) in enumerate(zip(texts, requests, strict=True)):
        joins = engine.joins_documents and request.search.decoder == "expected" and not request.alternatives
        if len(text.document.edu_offsets) == 1:
            analyses[index] = Analysis(tree=Node(0, 0))
        else:
            groups[text.document.language if joins else index].append(index)
    for group in groups.values():
        parsed = _parse(engine, [texts[index] for index in group], [requests[index] for index in group])
        analyses.update(zip(group, parsed, strict=True))
    return [analyses[index] for index in range(len(texts))]


def boundary_candidates(engine: Engine, texts: Sequence[EncodedText]) -> list[list[Boundary]]:
    """Each place where an EDU may start, with its probability. Every paragraph starts one."""
    places = [possible_starts(text.document.text, text.subwords) for text in texts]
    all_logits = engine.boundary_logits(texts, [list(starts.values()) for starts in places])
    candidates = []
    for (document, subwords, _), starts, logits in zip(texts, places, all_logits, strict=True):
        certain = {subwords.pieces[0][0], *document.paragraphs}
        probabilities = (0.5 + 0.5 * np.tanh(logits.astype(float) / 2)).tolist()
        candidates.append(
            [
                Boundary(start, probability=1.0 if start in certain else probability)
                for start, probability in zip(starts, probabilities, strict=True)
                if probability > _LEAST_CANDIDATE or start in certain
            ]
        )
    return candidates


def decide_boundaries(candidates: list[Boundary], request: Request) -> Analysis:
    made = [boundary for boundary in candidates if (boundary.probability or 0) > 0.5]
    if not request.alternatives:
        return Analysis(made)
    return Analysis(made, [b for b in candidates if _LEAST_ALTERNATIVE < (b.probability or 0) <= 0.5])


def _parse(engine: Engine, texts: list[EncodedText], requests: list[Request]) -> list[Analysis]:
    settings = engine.settings.parser
    starts = list(accumulate((len(text.document.edu_offsets) for text in texts), initial=0))
    documents = [(start, following - 1) for start, following in pairwise(starts)]
    subtrees = [
        (start + first, start + last)
        for start, request in zip(starts, requests, strict=False)
        for first, last in request.subtrees
    ]
    chart = Chart(engine.scorer(texts), engine.labels, SplitMask(starts[-1], subtrees) if subtrees else None)
    trees = best_trees(chart, documents, requests[0].search, settings.depth_first)
    if not requests[0].alternatives:
        return [Analysis(tree=tree) for tree in trees]
    return [Analysis(tree=trees[0], alternatives=runners_up(chart, decoding_order(trees[0], settings.depth_first)))]
