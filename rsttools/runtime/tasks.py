"""Working on several documents in step, so that a model gets their questions together."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import TypeVar

from rsttools.core.analysis import Analysis, Question
from rsttools.core.document import Document
from rsttools.core.errors import DataError, ModelError
from rsttools.runtime.analyser import Analyser
from rsttools.runtime.kept_vectors import KeptVectors
from rsttools.runtime.model import Model

T = TypeVar("T")

Asking = Generator[tuple[Model, Question], Analysis, T]
"""Work that yields each question for a model, and is sent the answer."""
Task = Asking[Document]


def run_together(tasks: Sequence[Task], analyser: Analyser) -> list[Document | Exception]:
    """Each task's result, or in its place what it raised."""
    results: dict[int, Document | Exception] = {}
    answers: dict[int, Analysis | Exception | None] = dict.fromkeys(range(len(tasks)))
    kept = KeptVectors()
    while answers:
        asked = defaultdict[tuple[Model, str], dict[int, Question]](dict)
        for index, answer in answers.items():
            try:
                model, question = _advance(tasks[index], answer)
                asked[model, question.request.head][index] = question
            except StopIteration as end:
                results[index] = end.value
            except Exception as error:
                results[index] = error
        answers = {}
        for (model, _), questions in asked.items():
            answers.update(zip(questions, _answers(analyser, model, list(questions.values()), kept), strict=True))
    return [results[index] for index in range(len(tasks))]


def _advance(task: Task, answer: Analysis | Exception | None) -> tuple[Model, Question]:
    if answer is None:
        return next(task)
    return task.throw(answer) if isinstance(answer, Exception) else task.send(answer)


def _answers(
    analyser: Analyser, model: Model, questions: list[Question], kept: KeptVectors
) -> Sequence[Analysis | Exception]:
    try:
        return analyser.analyse(model, questions, kept)
    except ModelError as error:
        return [error] * len(questions)
    except DataError as error:
        if len(questions) == 1:
            return [error]
    # One bad document must not fail the others.
    return [answer for question in questions for answer in _answers(analyser, model, [question], kept)]
