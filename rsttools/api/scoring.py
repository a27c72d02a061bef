"""Scoring documents against gold."""

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rsttools.api.documents import Documents, each_document, path_argument
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError
from rsttools.core.files import distinct_names, file_identity
from rsttools.formats.catalog import FORMATS
from rsttools.formats.folders import STDIN
from rsttools.formats.ledger import Entry, absolute, input_digest
from rsttools.formats.output_files import FileNames, OutputFile, save_report
from rsttools.formats.reading import ReadOptions, read_all
from rsttools.formats.writing import serialize

if TYPE_CHECKING:
    from rsttools.metrics.evaluation import Evaluation


def evaluate(
    gold: Documents,
    predicted: Documents,
    second: Documents | None = None,
    *,
    labels: str | Path = "fine",
    average: Literal["micro", "macro"] = "micro",
    bootstrap: int = 1000,
    seed: int = 1,
    by: str | Iterable[str] = (),
    common: bool = False,
    diff: bool = False,
    html: str | Path | None = None,
    agreed: str | Path | None = None,
    force: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
) -> dict[str, Any]:
    """The figures of `rst-eval --json`, for documents or paths. Given a `second` prediction, it compares the two."""
    from rsttools.metrics.evaluation import Evaluation
    from rsttools.metrics.report import Method

    if second is not None and (diff or html is not None or agreed is not None):
        raise ConfigError("diff, html and agreed show one prediction beside gold, so give only one")
    if average not in ("micro", "macro"):
        raise ConfigError(f"average must be micro or macro, not {average!r}")
    sides = {"gold": gold, "predicted": predicted} | ({} if second is None else {"second": second})
    paths = [os.fspath(side) if isinstance(side, str | os.PathLike) else None for side in sides.values()]
    options = ReadOptions(
        format=format, encoding=encoding, text_field=text_field, id_field=id_field, extension_wins=STDIN in paths
    )
    items: list[Iterable[Document | DataError]] = [
        each_document(side, name) if path is None else read_all([path], options)
        for (name, side), path in zip(sides.items(), paths, strict=True)
    ]
    method = Method(average=average, draws=bootstrap, seed=seed)
    evaluation = Evaluation(items, path_argument(labels, "labels"), method, common)
    report = evaluation.report(paths[1:], [by] if isinstance(by, str) else list(by), diff)
    if html is not None:
        from rsttools.render.pages.comparison import comparison_page

        names = distinct_names(paths[0] or "gold", paths[1] or "predicted")
        page = comparison_page(evaluation.pairings[0], evaluation.labels, report, names)
        save_report(Path(path_argument(html, "html")), page.encode(), force)
    if agreed is not None:
        _write_agreed(evaluation, Path(path_argument(agreed, "agreed")), force)
    return report


def _write_agreed(evaluation: "Evaluation", folder: Path, force: bool) -> None:
    from rsttools.metrics.agreed import agreed_forest
    from rsttools.metrics.pairing import Unscorable

    names, errors = FileNames(folder, "rs3"), []
    for first, second in evaluation.pairings[0]:
        files = [name for side in (first, second) for name in (side.source, side.origin.read_from)]
        entry = Entry(sources=absolute(files), input=input_digest(first) + input_digest(second), command="rst-eval")
        path = names.claim(first.id)
        try:
            if file_identity(path) in set(map(file_identity, entry.sources)) - {None}:
                raise DataError("this is an input, so it is not replaced; name another folder", str(path))
            content = serialize(agreed_forest(first, second, evaluation.labels), FORMATS["rs3"])
            OutputFile(path, entry).write(io.BytesIO(content.encode()), force)
        except DataError as error:
            errors.append(error)
    if errors:
        raise Unscorable(errors)
