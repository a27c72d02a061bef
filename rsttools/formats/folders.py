"""Which files a run reads, and the id that each gives its document."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rsttools.core.errors import DataError
from rsttools.core.files import FileIdentity, file_identity
from rsttools.formats import ledger
from rsttools.formats.catalog import FORMATS
from rsttools.formats.detect import document_id, format_by_name, original_name, output_format_by_name

log = logging.getLogger(__name__)

STDIN = "-"
_VIEW_MARGIN = 1 << 16


class InputFile(NamedTuple):
    path: Path
    id: str
    folder: str | None = None
    """The folder that was named, if this file was found below one."""


def source_name(file: str | Path) -> str:
    return os.fsencode(file).decode(errors="replace")


def find_inputs(
    paths: Iterable[str | Path], format: str | None = None, outputs: Collection[FileIdentity | None] = ()
) -> list[InputFile | DataError]:
    """In order, each with an id that no other has. The `outputs`, files or subfolders, are never among them."""
    named = list(map(str, paths))
    read_with_another = {companion for path in named for companion in companions(Path(path))}
    found: list[InputFile | DataError] = []
    for name in named:
        path = Path(name)
        if name == STDIN:
            found.append(InputFile(path, "stdin"))
        elif os.path.isdir(name):
            below = _below(path, format, outputs)
            found += below or [DataError("this folder has no documents, in it or below it", source_name(name))]
        elif file_identity(path) in outputs:
            log.warning("%s is where the output goes, so it is not read", source_name(path))
        elif path not in read_with_another:
            found.append(InputFile(path, source_name(document_id(path.name))))
    ids = iter(_distinct_ids([file for file in found if isinstance(file, InputFile)]))
    return [file._replace(id=next(ids)) if isinstance(file, InputFile) else file for file in found]


def _below(top: Path, format: str | None, outputs: Collection[FileIdentity | None]) -> list[InputFile | DataError]:
    errors: list[DataError] = []
    found: list[InputFile] = []
    outranked: list[tuple[Path, Path]] = []
    seen = {file_identity(top), *outputs}

    def report(error: OSError) -> None:
        errors.append(DataError(error.strerror or str(error), source_name(error.filename)))

    for name, subfolders, names in os.walk(top, onerror=report, followlinks=True):
        folder, visible = Path(name), [subfolder for subfolder in subfolders if not subfolder.startswith(".")]
        subfolders.clear()
        # A link may lead back to a folder that has been read, so real folders go first.
        for subfolder in sorted(visible, key=lambda subfolder: ((folder / subfolder).is_symlink(), subfolder)):
            if (identity := file_identity(folder / subfolder)) not in seen:
                seen.add(identity)
                subfolders.append(subfolder)
        files = [folder / name for name in sorted(names) if not name.startswith(".")]
        files = [file for file in files if _may_be_document(file) and file_identity(file) not in outputs]
        for file, id in _one_for_each_document(files, format, outranked):
            found.append(InputFile(file, source_name((folder / id).relative_to(top).as_posix()), str(top)))
    if outranked:
        others = f", and {len(outranked) - 1} more likewise" if len(outranked) > 1 else ""
        message = "%s is skipped for %s, which has the same id%s; to choose, name the files or give --from"
        log.warning(message, source_name(outranked[0][0]), source_name(outranked[0][1].name), others)
    return [*errors, *sorted(_without_own_results(found), key=lambda file: file.path.parts)]


def _one_for_each_document(
    files: list[Path], format: str | None, outranked: list[tuple[Path, Path]]
) -> Iterator[tuple[Path, str]]:
    """A text, its EDUs and its tree are one document, and the richest is read. Two originals are two documents."""

    def rank(file: Path) -> float:
        name = format_by_name(file.name)
        return float("inf") if name and name == format else -list(FORMATS).index(name) if name else -len(FORMATS)

    by_stem = defaultdict(list)
    for file in files:
        by_stem[document_id(file.name)].append(file)
    for stem, namesakes in by_stem.items():
        if format and any(format_by_name(file.name) == format for file in namesakes):
            namesakes = [file for file in namesakes if format_by_name(file.name) == format]
        are_several = len({original_name(file.name) for file in namesakes} - {stem}) > 1
        by_id = defaultdict(list)
        for file in namesakes:
            by_id[original_name(file.name) if are_several else stem].append(file)
        for id, forms in by_id.items():
            best = [file for file in forms if rank(file) == max(map(rank, forms))]
            outranked += ((file, best[0]) for file in forms if file not in (*best, *companions(best[0])))
            yield from ((file, id) for file in best)


def _without_own_results(files: list[InputFile]) -> list[InputFile]:
    """What `-o` made of a file that is read too is no second document."""
    written_to = {folder for folder in {file.path.parent for file in files} if ledger.has_records(folder)}
    sources = {os.path.realpath(file.path) for file in files} if written_to else set()
    results = {
        file.path
        for file in files
        if file.path.parent in written_to and ledger.sources_of(file.path) - {os.path.realpath(file.path)} & sources
    }
    if results:
        log.warning("%s and any like it are results of other files here, so are not read", source_name(min(results)))
    return [file for file in files if file.path not in results]


def _distinct_ids(files: list[InputFile]) -> list[str]:
    """Where two ids are the same, more of the path tells them apart; then the extension; and then a number."""
    ids = [file.id for file in files]
    while len(set(ids)) < len(ids):
        namesakes = defaultdict(list)
        for index, id in enumerate(ids):
            namesakes[id].append(index)
        for id, indexes in namesakes.items():
            if len(indexes) > 1:
                paths = [Path(os.path.abspath(source_name(files[index].path))) for index in indexes]
                for index, longer in zip(indexes, _longer_ids(id, paths), strict=True):
                    ids[index] = longer
    return ids


def _longer_ids(id: str, paths: list[Path]) -> list[str]:
    depth, stem = id.count("/") + 1, id.rpartition("/")[2]
    if len({path.parts[:-depth] for path in paths}) > 1:
        return ["/".join([*path.parts[1:-1][-depth:], stem]) for path in paths]
    if len({path.name for path in paths}) > 1:
        return [id.removesuffix(stem) + path.name for path in paths]
    return [id, *(f"{id}-{copy}" for copy in range(2, len(paths) + 1))]


def companions(file: Path) -> list[Path]:
    name = format_by_name(file.name)
    return [file.with_suffix(f".{extension}") for extension in FORMATS[name].companions] if name else []


def _may_be_document(file: Path) -> bool:
    """Pictures and reports that we wrote are not."""
    name = format_by_name(file.name)
    if name and not FORMATS[name].read:
        return False
    signatures = (FORMATS[own].view_signature for own in (name, output_format_by_name(file.name)) if own)
    signature = next(filter(None, signatures), None)
    if signature and file.is_file():
        with suppress(OSError), file.open("rb") as stream:  # Reading reports it.
            start = stream.read(_VIEW_MARGIN)
            stream.seek(max(0, file.stat().st_size - _VIEW_MARGIN))
            return not re.search(signature, start + stream.read())
    return True


def protected_files(inputs: Iterable[InputFile | DataError]) -> dict[FileIdentity, str]:
    """The files that no output may replace unasked, with their names."""
    names: dict[FileIdentity | None, str] = {}
    for file in inputs:
        if isinstance(file, InputFile) and str(file.path) == STDIN:
            names[file_identity(0)] = "stdin"
        elif isinstance(file, InputFile):
            names |= {file_identity(part): source_name(part) for part in (file.path, *companions(file.path))}
    return {identity: name for identity, name in names.items() if identity}
