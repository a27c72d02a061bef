"""How much of each question's answer is retrieved from our chunks, and from other chunkers' of the same mean size."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.arrays import Array
from rsttools.core.document import Document

_LIMITS = (400, 800)
_BUDGET = 2000
_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_SATURATION, _LENGTH_WEIGHT = 1.5, 0.75
_RESAMPLES = 2000


class Passage(NamedTuple):
    document: str
    start: int
    text: str
    context: str = ""


class Question(NamedTuple):
    text: str
    document: str
    answer: set[int]
    """The offsets of its characters."""


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def bm25(questions: Sequence[str], passages: Sequence[str]) -> Array:  # [questions, passages]
    counts = [Counter(_words(passage)) for passage in passages]
    lengths = np.array([own.total() for own in counts])
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / lengths.mean())

    @cache
    def scores(word: str) -> Array:
        found = np.array([own[word] for own in counts])
        having = np.count_nonzero(found)
        return np.log(1 + (len(counts) - having + 0.5) / (having + 0.5)) * found / (found + damping)

    return np.array([np.sum([scores(word) for word in _words(question)], 0) for question in questions])


def minilm(questions: Sequence[str], passages: Sequence[str]) -> Array:
    return np.array(list(map(_embedding, questions))) @ np.array(list(map(_embedding, passages))).T


@cache
def _embedder() -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    return AutoTokenizer.from_pretrained(_EMBEDDER), AutoModel.from_pretrained(_EMBEDDER).requires_grad_(False)


@cache
def _embedding(text: str) -> Array:
    tokenizer, model = _embedder()
    mean = model(**tokenizer(text, truncation=True, max_length=256, return_tensors="pt")).last_hidden_state[0].mean(0)
    return (mean / mean.norm()).numpy()


def recalls(questions: Sequence[Question], passages: Sequence[Passage], retriever: Callable[..., Array]) -> Array:
    """The share of each answer that is in the best passages, read in order until the budget of characters is spent."""
    scores = retriever([question.text for question in questions], [p.context + p.text for p in passages])
    found = []
    for question, row in zip(questions, scores, strict=True):
        room, covered = _BUDGET, set[int]()
        for passage in (passages[index] for index in np.argsort(-row, kind="stable")):
            if (room := room - len(passage.context)) <= 0:
                break
            if passage.document == question.document:
                covered.update(range(passage.start, passage.start + min(room, len(passage.text))))
            room -= len(passage.text)
        found.append(100 * len(covered & question.answer) / len(question.answer))
    return np.array(found)


def _split_by(splitter: Callable[[int, str], list[str]], documents: Sequence[Document], count: int) -> list[Passage]:
    """With the smallest limit that gives no more than `count` passages. Each keeps the space after it, as ours do."""
    low, high = 50, 5000
    while low < high:
        middle = (low + high) // 2
        is_few = sum(len(splitter(middle, document.text)) for document in documents) <= count
        low, high = (low, middle) if is_few else (middle + 1, high)
    passages: list[Passage] = []
    for document in documents:
        starts, end = [], 0
        for piece in splitter(low, document.text):
            starts.append(document.text.index(piece, end))
            end = starts[-1] + len(piece)
        ends = [*starts[1:], len(document.text)]
        passages += (Passage(document.id, a, document.text[a:b]) for a, b in zip(starts, ends, strict=True))
    return passages


def _recursive(limit: int, text: str) -> list[str]:
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    return RecursiveCharacterTextSplitter(chunk_size=limit, chunk_overlap=0).split_text(text)


def _semchunk(limit: int, text: str) -> list[str]:
    from semchunk.semchunk import chunk

    return list(map(str, chunk(text, limit, len)))


def _difference(ours: Array, theirs: Array) -> str:
    draws = np.random.default_rng(1).choice(ours - theirs, (_RESAMPLES, len(ours))).mean(1)
    low, high = np.percentile(draws, [2.5, 97.5])
    return f"{(ours - theirs).mean():+.1f} ({low:+.1f} to {high:+.1f})"


def read_questions(path: Path) -> list[Question]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    spans = ([range(r["start_index"], r["end_index"]) for r in json.loads(row["references"])] for row in rows)
    return [
        Question(row["question"], row["corpus_id"], set().union(*own)) for row, own in zip(rows, spans, strict=True)
    ]


@command("retrieval")
@click.argument("questions_path", metavar="QUESTIONS", type=Path)
@click.argument("parsed", type=Path)
@click.argument("page", type=Path)
def main(questions_path: Path, parsed: Path, page: Path) -> None:
    questions, documents = read_questions(questions_path), list(api.read(parsed))
    rows = []
    for limit in _LIMITS:
        ours = [Passage(c.document, c.start, c.text, c.context) for c in api.chunk(documents, max_characters=limit)]
        others = [_split_by(splitter, documents, len(ours)) for splitter in (_recursive, _semchunk)]
        mean = round(sum(len(passage.text) for passage in ours) / len(ours))
        for name, retriever in (("BM25", bm25), ("MiniLM", minilm)):
            own, *theirs = (recalls(questions, passages, retriever) for passages in (ours, *others))
            rows.append([name, limit, mean, float(own.mean()), *(_difference(own, other) for other in theirs)])
    header = ["Retriever", "`--max-characters`", "Mean size", "Recall", "Against LangChain's", "Against `semchunk`"]
    markdown.fill(page, {"retrieval": markdown.table(header, rows)})
    click.echo(markdown.table(header, rows))


if __name__ == "__main__":
    main()
