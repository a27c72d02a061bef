"""Which files a run reads, and the id that each gives its document."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from rsttools.core.errors import DataError, listed
from rsttools.core.files import FileIdentity, file_identity
from rsttools.formats.catalog import FORMATS
from rsttools.formats.detect import document_id, format_by_name, original_name, output_format_by_name
from rsttools.formats.ids import distinct_ids
from rsttools.formats.ledger import REPORT, Record, checksum_of

log = logging.getLogger(__name__)

STDIN = "-"
NO_DOCUMENTS = "this folder has no documents, in it or below it"

# Word and Excel keep a lock file, `~$name`, beside each open document.
_HIDDEN_OR_BACKUP = re.compile(r"^\.|^~\$|^#.*#$|~$|\.(?:bak|orig)$")
_VIEW_MARGIN = 1 << 16
_LARGEST_GLANCED_AT = 1 << 22
_ANALYSIS_IN_JSON = re.compile(rb'"(?:format_version|scored_rst_trees)"')
# What starts a document in a stream, with its id if it has one there.
_DOCUMENT_START = re.compile(
    rb'^(?:# newdoc id = (.*)|\{"format_version": \d+, "id": "([^"]*)"|\( ?Root\b)', re.MULTILINE
)


class InputFile(NamedTuple):
    path: Path
    id: str
    folder: str | None = None
    """The folder that was named, if this file was found below one."""


def source_name(file: str | Path) -> str:
    return os.fsencode(file).decode(errors="replace")


def find_inputs(
    paths: Iterable[str | Path],
    format: str | None = None,
    outputs: Collection[FileIdentity | None] = (),
    exclude: Sequence[str] = (),
    is_earlier_result: Callable[[Record], bool] | None = None,
) -> list[InputFile | DataError]:
    """In order, each with an id that no other has. The `outputs`, files or subfolders, are never among them.

    A folder's file that was made of another there is left out if it `is_earlier_result`, however rich it is.
    """

    def is_passed_over(path: Path, top: Path) -> bool:
        below = path.relative_to(top).as_posix() if exclude else ""
        if any(fnmatchcase(below, pattern.removeprefix("./").rstrip("/")) for pattern in exclude):
            return True
        if file_identity(path) in outputs:
            return True
        if not (entry := (record := Record(path)).entry) or format and format_by_name(path.name) == format:
            return False
        if entry.command == REPORT:
            return True
        if not is_earlier_result or not is_earlier_result(record):
            return False
        return any(Path(source).resolve().is_relative_to(top.resolve()) for source in record.other_sources())

    named = list(map(str, paths))
    read_with_another = {companion for path in named for companion in companions(Path(path))}
    found: list[InputFile | DataError] = []
    for name in named:
        path = Path(name)
        if name == STDIN:
            found.append(InputFile(path, "stdin"))
        elif os.path.isdir(name):
            below = _below(path, format, is_passed_over)
            found += below or [DataError(NO_DOCUMENTS, source_name(name))]
        elif file_identity(path) in outputs:
            log.warning("%s is where the output goes, so it is not read", source_name(path))
        elif path not in read_with_another:
            found.append(InputFile(path, source_name(document_id(path.name))))
    files = [file for file in found if isinstance(file, InputFile)]
    ids = iter(distinct_ids([file.id for file in files], [source_name(file.path) for file in files]))
    return [file._replace(id=next(ids)) if isinstance(file, InputFile) else file for file in found]


def _below(top: Path, format: str | None, is_passed_over: Callable[[Path, Path], bool]) -> list[InputFile | DataError]:
    errors: list[DataError] = []
    found: list[InputFile] = []
    outranked: list[tuple[Path, Path]] = []
    seen = {file_identity(top)}

    def report(error: OSError) -> None:
        errors.append(DataError(error.strerror or str(error), source_name(error.filename)))

    for name, subfolders, names in os.walk(top, onerror=report, followlinks=True):
        folder, visible = Path(name), [subfolder for subfolder in subfolders if not subfolder.startswith(".")]
        subfolders.clear()
        # A link may lead back to a folder that has been read, so real folders go first.
        for subfolder in sorted(visible, key=lambda subfolder: ((folder / subfolder).is_symlink(), subfolder)):
            if (identity := file_identity(folder / subfolder)) not in seen and not is_passed_over(
                folder / subfolder, top
            ):
                seen.add(identity)
                subfolders.append(subfolder)
        files = [folder / name for name in sorted(names) if not _HIDDEN_OR_BACKUP.search(name)]
        files = [file for file in files if not is_passed_over(file, top) and _may_be_document(file)]
        for file, id in _one_for_each_document(files, format, outranked):
            found.append(InputFile(file, source_name((folder / id).relative_to(top).as_posix()), str(top)))
    if outranked:
        pairs = [f"{source_name(file)} is skipped for {source_name(other.name)}" for file, other in outranked]
        log.warning("%s, which has the same id; to choose, name the files or give --from", listed(pairs, 3))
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
        origin = {file: _original_of(file) if len(namesakes) > 1 else stem for file in namesakes}
        originals = set(origin.values()) - {stem}
        # As `site.json` and `site.html.json` are.
        repeat_a_format = len({file.suffix for file in namesakes}) < len(namesakes)
        are_several = len(originals) > 1 or bool(originals) and repeat_a_format
        by_id = defaultdict(list)
        for file in namesakes:
            by_id[origin[file] if are_several else stem].append(file)
        for id, forms in by_id.items():
            current = _without_superseded(forms) if len(forms) > 1 else forms
            best = [file for file in current if rank(file) == max(map(rank, current))]
            outranked += ((file, best[0]) for file in forms if file not in (*best, *companions(best[0])))
            yield from ((file, id) for file in best)


def _original_of(file: Path) -> str:
    """JSON may hold records, which are no analysis of their namesake."""
    if format_by_name(file.name) == "json" and not file.name.endswith(".gz"):
        with suppress(OSError), file.open("rb") as stream:  # Reading reports it.
            if not _ANALYSIS_IN_JSON.search(stream.read(_LARGEST_GLANCED_AT)):
                return file.name
    return original_name(file.name)


def _without_superseded(forms: list[Path]) -> list[Path]:
    """A result yields to that of a newer text.

    An untouched one also yields to a source that it copies or that has changed, and to its like if that is corrected
    or is JSON.
    """

    def supersedes(other: Record, own: Record) -> bool:
        if not (mine := own.entry) or other.path.suffix == own.path.suffix:
            return False
        if (its := other.entry) and its.text and mine.text and its.text != mine.text:
            return other.written > own.written
        if not own.untouched:
            return False
        if file_identity(mine.read_from) == file_identity(other.path):
            has_changed = mine.source_checksum not in ("", other.checksum, checksum_of(other.path))
            if mine.command == "rst-convert" or has_changed and not mine.persons:
                return True
        if its and not other.untouched:
            return its.command == mine.command or file_identity(its.read_from) == file_identity(own.path)
        return its is not None and its.command == mine.command and other.path.suffix == ".json"

    records = list(map(Record, forms))
    return [own.path for own in records if not any(supersedes(other, own) for other in records)] or forms


def _without_own_results(files: list[InputFile]) -> list[InputFile]:
    """What `-o` made of a file that is read too is no second document."""
    sources = {file.path: Record(file.path).other_sources() for file in files}
    read = {file_identity(file.path) for file in files} if any(sources.values()) else set()
    results = {path for path, own in sources.items() if not read.isdisjoint(map(file_identity, own))}
    if stale := [file.path for file in files if _has_lost_its_source(file, sources[file.path])]:
        message = "these results are read, though their sources in this folder are gone: %s"
        log.warning(message, listed(list(map(source_name, stale))))
    if results:
        log.warning("%s and any like it are results of other files here, so are not read", source_name(min(results)))
    return [file for file in files if file.path not in results]


def _has_lost_its_source(file: InputFile, sources: list[str]) -> bool:
    top = os.path.abspath(file.folder or file.path.parent)
    return any(Path(source).is_relative_to(top) for source in sources) and not any(map(os.path.lexists, sources))


def companions(file: Path) -> list[Path]:
    name = format_by_name(file.name)
    return [file.with_suffix(f".{extension}") for extension in FORMATS[name].companions] if name else []


def holds_one_document(file: InputFile, named_format: str | None) -> bool:
    """And that one has the file's id, as far as its name or a glance at its bytes can tell."""
    name = named_format or format_by_name(file.path.name)
    if not name or str(file.path) == STDIN or not file.path.is_file():
        return False
    if not FORMATS[name].stream:
        return True
    with suppress(OSError):  # Reading reports it.
        if not FORMATS[name].is_original and file.path.stat().st_size < _LARGEST_GLANCED_AT:
            ids = [b"".join(groups) for groups in _DOCUMENT_START.findall(file.path.read_bytes())]
            return ids in ([b""], [file.id.encode()])
    return False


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
