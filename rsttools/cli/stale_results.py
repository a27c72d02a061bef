"""After a run with `-o`: deleting or naming the earlier results that it has not made again."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from rsttools.cli.command import log
from rsttools.cli.input_output import Output
from rsttools.core.errors import listed
from rsttools.core.excerpt_ids import EXCERPT_ID
from rsttools.core.files import FileIdentity, file_identity
from rsttools.formats.ledger import Entry, Record
from rsttools.formats.output_files import FileNames
from rsttools.formats.reading import read_back

_WHY_THEY_STAY = {
    "unrecorded": "these stay, as their record is lost or has moved, but no source gives them now",
    "orphaned": "delete these yourself, as their sources are gone but were in no folder that this command names",
    "unread": "these stay as they were, since this run has not read all of their sources",
}


@dataclass(frozen=True, kw_only=True)
class FinishedRun:
    output: Output
    command: str
    makes_parts: bool
    names: FileNames
    input_folders: Collection[Path]
    in_use: Collection[FileIdentity | None]
    """Its inputs and its results."""
    read_whole: Mapping[FileIdentity | None, set[str]]
    """The files that it read with no error, each with the layers that are a person's in it."""

    def clear_up(self, earlier_results: Iterable[Path]) -> None:
        staying = defaultdict[str, list[Path]](list)
        for path in filter(self._is_left_over, earlier_results):
            record = Record(path)
            if record.entry and (reason := self._delete_or_keep(record, record.entry)):
                staying[reason].append(path)
        named = {path for paths in staying.values() for path in paths}
        staying["unrecorded"] = [path for path in self._unrecorded() if path not in named]
        self._report(staying)

    def _is_left_over(self, path: Path) -> bool:
        return (identity := file_identity(path)) is not None and identity not in self.in_use

    def _delete_or_keep(self, record: Record, entry: Entry) -> str | None:
        """Returns the reason, if it stays and the user should know."""
        path, sources, delete_stale = record.path, record.other_sources(), self.output.delete_stale
        was_read = any(file_identity(source) in self.read_whole for source in sources)
        is_superseded = was_read and self._is_like_ours(path, entry)
        is_stale = was_read and self._is_unclaimed(path, entry) or any(map(self._has_left, sources))
        if not is_superseded and not is_stale:
            if sources and all(map(_is_gone, sources)):
                return "orphaned" if delete_stale or self.input_folders else None
            return "unread" if delete_stale and self._is_like_ours(path, entry) else None
        # A copy's source may have been emptied, or a draft may have taken its place.
        in_source = self.read_whole.get(file_identity(entry.read_from))
        is_only_a_copy = in_source is not None and in_source.issuperset(entry.given)
        if not record.untouched or entry.persons and not is_only_a_copy:
            if not (delete_stale and self.output.force):
                return "own work"
        elif not is_superseded and not delete_stale:
            return "stale"
        record.delete_with_file(self.names.folder)
        return None

    def _has_left(self, source: str) -> bool:
        tops = (top for folder in self.input_folders for top in (folder, folder.resolve()))
        return _is_gone(source) and any(map(Path(source).is_relative_to, tops))

    def _is_like_ours(self, path: Path, entry: Entry) -> bool:
        """Whole documents and the matches in them may share a folder."""
        is_same_kind = entry.command == self.command or bool(EXCERPT_ID.fullmatch(path.stem)) == self.makes_parts
        return is_same_kind and path.suffix == f".{self.output.format.name}"

    def _is_unclaimed(self, path: Path, entry: Entry) -> bool:
        """Whether it is another format's result for a whole document that this run has not met."""
        if not entry.text or EXCERPT_ID.fullmatch(path.stem) or self.makes_parts or self.output.per_file:
            return False
        return self.names.unclaimed(path.relative_to(self.names.folder).with_suffix("").as_posix()) is not None

    def _unrecorded(self) -> Iterator[Path]:
        """Git or `cp` may have lost or misplaced a record, but JSON names its source itself."""
        if self.output.format.name != "json" or not self.input_folders or self.makes_parts:
            return
        for path in filter(self._is_left_over, sorted(self.names.folder.rglob("*.json"))):
            if not Record(path).is_up_to_date:
                sources = [os.path.abspath(document.source) for document in read_back(path) if document.source]
                if any(self._has_left(source) or file_identity(source) in self.read_whole for source in sources):
                    yield path

    def _report(self, staying: Mapping[str, list[Path]]) -> None:
        if stale := sorted(staying["stale"] + staying["own work"]):
            remedy = "give --delete-stale"
            if self.output.delete_stale:
                remedy = "what may be a person's work needs --force, or move or delete it yourself"
            elif staying["own work"]:
                remedy += ", which leaves those that may hold a person's work"
            count = "1 stale result" if len(stale) == 1 else f"{len(stale)} stale results"
            log.warning("%s has %s, which no source gives now: %s; %s", self.names.folder, count, _names(stale), remedy)
        for reason, message in _WHY_THEY_STAY.items():
            if staying[reason]:
                # Two corpora may well share a folder.
                (log.info if reason == "unread" else log.warning)("%s: %s", message, _names(staying[reason]))


def _is_gone(source: str) -> bool:
    """A link to a disk that is not mounted is still there. A folder that has taken the name is no source."""
    if os.path.lexists(source):
        return os.path.isdir(source)
    return not any(folder.is_symlink() and not folder.exists() for folder in Path(source).parents)


def _names(paths: list[Path]) -> str:
    return listed(list(map(str, paths)))
