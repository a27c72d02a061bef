"""What the dev set decides after each epoch: a network's scores, and the calibration of its probabilities."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import torch

from rsttools.core.analysis import EXPECTED_TREE, GREEDY, Request
from rsttools.core.document import Document
from rsttools.decoding.calibration import BOUNDARY, fit_curve, relation_curve
from rsttools.metrics.counts import Counts, DocumentCounts, count
from rsttools.metrics.reliability import Outcome, boundary_outcomes, relation_outcomes
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.settings import NetworkSettings
from rsttools.neural.network import Network
from rsttools.pipeline import Pipeline
from rsttools.runtime.hardware import Hardware

_LOGGED = {
    "segmentation": "segmentation",
    "segmentation_intra_sentential": "inside sentences",
    "parseval.span": "span",
    "parseval.nuclearity": "nuclearity",
    "parseval.full": "full",
    "signals.connectives": "connectives",
    "signals.markers": "markers",
    "signals.type": "signals",
    "signals.tokens": "with words",
    "secondary_edges.full": "secondary edges",
}


def describe_scores(scores: dict[str, float]) -> str:
    return "dev " + ", ".join(f"{name} {scores[key]:.1f}" for key, name in _LOGGED.items() if key in scores)


@torch.no_grad()
def score_and_calibrate(network: Network, dev: list[Document]) -> tuple[dict[str, float], float]:
    """The F1 of each metric, end to end if the network segments; and the one figure that chooses an epoch."""
    network.eval()
    settings = network.settings
    # The last is scored. A model that was made for a beam is scored greedily, which is quicker.
    searches = [GREEDY, EXPECTED_TREE] if settings.parser.decoder == "expected" else [GREEDY]
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    results = []
    for gold in dev:
        predicted = gold.with_tree(None)
        if settings.segments:
            (found,) = network.predict(gold.with_boundaries([]), [Request("segmenter")])
            predicted = gold.with_boundaries(gold.at_token_starts(found.boundaries))
            outcomes[BOUNDARY] += boundary_outcomes(gold, predicted)
        if gold.tree:
            analyses = network.predict(predicted, [Request("parser", search) for search in searches])
            for search, analysis in zip(searches, analyses, strict=True):
                predicted = predicted.with_tree(analysis.tree)
                outcomes[relation_curve(search)] += relation_outcomes(gold, predicted, only_between_gold_ends=True)
        results.append(predicted)
    network.calibration = {name: fit_curve(some) for name, some in outcomes.items()}
    return _scores_over_treebanks(dev, results, settings)


def score_as_run(model: Path, dev: list[Document], hardware: Hardware) -> dict[str, float]:
    """With the filters' engine and search. Training computes in other kernels, which can turn a close decision."""
    settings, pipeline = Manifest.read(model).network_settings(), Pipeline(model, hardware=hardware)
    results = []
    for gold in dev:
        # Its treebank is chosen by its language alone, as in training.
        given = replace(gold.with_boundaries([]) if settings.segments else gold.with_tree(None), scheme=None)
        results.append(pipeline.parse(given) if gold.tree else pipeline.segment(given) if settings.segments else given)
    return _scores_over_treebanks(dev, results, settings)[0]


def _scores_over_treebanks(
    dev: list[Document], results: list[Document], settings: NetworkSettings
) -> tuple[dict[str, float], float]:
    by_language: dict[str | None, list[DocumentCounts]] = defaultdict(list)
    for gold, predicted in zip(dev, results, strict=True):
        by_language[gold.language].append(count(gold, predicted))
    each = {language: _scores(counts, settings) for language, counts in by_language.items()}
    names = dict.fromkeys(name for scores in each.values() for name in scores)
    means = {name: fmean(scores[name] for scores in each.values() if name in scores) for name in names}
    if len(each) == 1:
        return means, means[_deciding_metric(settings)]
    deciding = [name for name in ("segmentation", "parseval.full") if name in means]
    own = {f"{language}.{n}": scores[n] for language, scores in each.items() for n in deciding if n in scores}
    return means | own, fmean(means[name] for name in deciding)


def _scores(documents: list[DocumentCounts], settings: NetworkSettings) -> dict[str, float]:
    names = [name for name in documents[0].metrics if settings.segments or not name.startswith("segmentation")]
    return {name: Counts.total(counts.metrics.get(name, Counts()) for counts in documents).f1 for name in names}


def _deciding_metric(settings: NetworkSettings) -> str:
    if settings.parses:
        return "parseval.full"
    by_sentence = settings.architecture == "bilstm" and settings.bilstm.level == "sentence"
    return "segmentation_intra_sentential" if by_sentence else "segmentation"
