"""The model at the annotator's side, for one open document: its drafts, its new searches and its suggestions."""

import threading
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from rsttools.core.analysis import EXPECTED_TREE
from rsttools.core.document import Document
from rsttools.core.errors import ModelError
from rsttools.core.tree import UNLABELLED, Span, Split
from rsttools.decoding.calibration import BOUNDARY, UNCHANGED, calibrated, relation_curve
from rsttools.decoding.completion import Completion
from rsttools.decoding.constraints import block_spans
from rsttools.editing.forest import GROUP, Forest, contains, is_edu
from rsttools.engines.prediction import boundary_candidates
from rsttools.pipeline import Pipeline
from rsttools.runtime import stages
from rsttools.runtime.runner import Vectors

Inventory = list[tuple[str, str]]
"""Relations' names, each with its type: `rst` or `multinuc`."""

_SUGGESTED = 3
# Unrelated schemes share a few names, such as same-unit, and the model must not put those on every node.
_LEAST_SHARED = 0.75


def is_one_scheme(one: Inventory, other: Inventory) -> bool:
    """Whether the smaller inventory is mostly within the larger, as a tuned model's is within its project's."""
    names = [{name.casefold() for name, _ in inventory} for inventory in (one, other)]
    return len(names[0] & names[1]) > _LEAST_SHARED * min(map(len, names))


class Assistant:
    """Keeps the text's vectors, and its scorer for as long as the EDUs stay the same. Any thread may ask it."""

    def __init__(self, pipeline: Pipeline, relations: Inventory) -> None:
        self._pipeline, self._relations = pipeline, relations
        self._lock = threading.Lock()
        self._vectors: Vectors = {}
        self._tokenized: Document | None = None
        self._starts: list[int] = []
        self._boundaries: dict[int, float] | None = None

    def parse(self, document: Document) -> Document:
        """As `rst-parse` would, in the model's own labels."""
        pipeline = self._pipeline
        with self._lock:
            (parsed,) = stages.parse(
                [document],
                pipeline.choices,
                lambda model, asked, _: pipeline.runner.analyse(model, asked, self._vectors),
            )
        if isinstance(parsed, Exception):
            raise parsed
        return parsed

    def _prepare(self, document: Document) -> None:
        starts = [boundary.offset for boundary in document.boundaries]
        if starts == self._starts:
            return
        if document.sentences or not self._tokenized or not {t.start for t in self._tokenized.tokens} >= set(starts):
            self._tokenized = self._pipeline.tokenize(document)
        document = replace(self._tokenized, boundaries=document.boundaries)
        model, engine, text = self._pipeline.encode(document, self._vectors)
        scorer = engine.scorer([text]) if model.settings.parses else None
        if scorer is None or scorer.initial_state is not None:
            raise ModelError("this model cannot search around a person's choices; give another, or --no-model")

        own = model.relations(text.document.language)
        project = {(name.casefold(), kind): name for name, kind in self._relations}
        kinds = {kind for _, kind in self._relations}
        self._knows_labels = is_one_scheme(own, self._relations) and any((n.casefold(), k) in project for n, k in own)
        labels, allowed = [], []
        for label in engine.labels:
            nuclearity, _, name = label.partition(" ")
            kind = "multinuc" if nuclearity == "NN" else "rst"
            spelling = project.get((name.casefold(), kind))
            labels.append(f"{nuclearity} {spelling or name}")
            allowed.append(spelling is not None if self._knows_labels else kind in kinds)

        self._completion = Completion(scorer, labels, allowed, len(set(starts)), block_spans(document))
        self._curve = model.manifest.calibration.get(relation_curve(EXPECTED_TREE), UNCHANGED)
        if self._boundaries is None:
            curve = model.manifest.calibration.get(BOUNDARY, UNCHANGED)
            (candidates,) = boundary_candidates(engine, [text]) if model.settings.segments else [[]]
            self._boundaries = {found.offset: calibrated(found.probability or 0, curve) for found in candidates}
        self._starts = starts

    def search(self, document: Document, span: Span, fixed: Collection[Span]) -> dict[Span, Split]:
        with self._lock:
            self._prepare(document)
            found = self._completion.subtree(span, fixed)
        if not self._knows_labels:
            return {node: Split(split.after, split.nuclearity, UNLABELLED) for node, split in found.items()}
        return {
            node: split._replace(probability=calibrated(split.probability or 0, self._curve))
            for node, split in found.items()
        }

    def suggestions(self, forest: Forest, span: Span) -> dict[str, list[dict[str, Any]]]:
        """For an EDU, where another may start in it. For a node, its labels, and the splits that undo nothing."""
        with self._lock:
            self._prepare(forest.document)
            if is_edu(span):
                return {"boundaries": self._likely_boundaries(*forest.starts()[span[0] : span[0] + 2])}
            return {"labels": self._likely_labels(forest, span), "splits": self._likely_splits(forest, span)}

    def _likely_boundaries(self, start: int, end: int) -> list[dict[str, Any]]:
        inside = [(offset, chance) for offset, chance in (self._boundaries or {}).items() if start < offset < end]
        inside.sort(key=lambda entry: -entry[1])
        return [{"offset": offset, "probability": chance} for offset, chance in inside[:_SUGGESTED]]

    def _likely_labels(self, forest: Forest, span: Span) -> list[dict[str, Any]]:
        parts = forest.shape().parts_in(span)
        if len(parts) != 2 or not self._knows_labels:
            return []
        ranked = self._completion.ranked_labels(span[0], parts[0][1], span[1])
        relation = forest.relations.get(span, GROUP)
        if relation.is_checked and relation.label == UNLABELLED:
            ranked = [entry for entry in ranked if entry[0].startswith(relation.nuclearity)]
        total = sum(chance for _, chance in ranked)
        return [
            {"nuclearity": label[:2], "label": label[3:], "probability": chance / total} for label, chance in ranked
        ]

    def _likely_splits(self, forest: Forest, span: Span) -> list[dict[str, Any]]:
        if span not in forest.relations:
            return []
        checked = [
            inner for inner, relation in forest.relations.items() if relation.is_checked and contains(span, inner)
        ]
        ranked = self._completion.ranked_splits(span, checked)[:_SUGGESTED]
        return [{"after": after, "probability": chance} for after, chance in ranked] if len(ranked) > 1 else []
