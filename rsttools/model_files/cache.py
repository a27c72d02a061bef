"""The folder for what a first run makes and later runs reuse. Anything in it may be deleted."""

import errno
import logging
import mmap
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from rsttools.core.errors import ModelError

log = logging.getLogger(__name__)

Files = Mapping[str, bytes | bytearray]
"""Each one's content, by its name."""

_CHECKSUMS = "checksums"


def cache_path(kind: str, identity: object) -> Path:
    """`identity` is all that the entry depends on."""
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(os.environ.get("RSTTOOLS_CACHE") or Path(root, "rsttools")).expanduser()
    return folder / f"{kind}-{sha256(repr(identity).encode()).hexdigest()[:32]}"


def quick_checksum(file: Path) -> str:
    """It shows damage, though not forgery, at over ten gigabytes a second."""
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return xxh3_64_hexdigest(content)


def intact_folder(entry: Path) -> Path | None:
    """The entry's folder, if every file in it is as it was written."""
    return next(filter(_is_intact, _places(entry)), None)


@contextmanager
def cached_folder(entry: Path, make_files: Callable[[], Files]) -> Iterator[Path]:
    """A folder with these files, which are made if the cache lacks them. It may last only as long as the block.

    Nothing is written until all is made, so a run that is killed hardly ever leaves a part, and the next clears that.
    """
    folder = intact_folder(entry)
    if folder is None:
        files = make_files()
        try:
            folder = _store(files, entry)
        except OSError as error:
            with _stored_for_one_run(files, entry, error) as temporary:
                yield temporary
            return
        del files
    for part in entry.parent.glob(f"{entry.name}.*.part"):
        shutil.rmtree(part, ignore_errors=True)
    yield folder


def _places(entry: Path) -> list[Path]:
    """In a shared cache, the usual place may hold another user's folder that we can neither use nor replace."""
    return [entry, entry.with_name(f"{entry.name}-{os.getuid()}")] if hasattr(os, "getuid") else [entry]


def _is_intact(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        return (folder / _CHECKSUMS).read_text() == _checksums(folder)
    return False


def _checksums(folder: Path) -> str:
    files = sorted(file for file in folder.iterdir() if file.name != _CHECKSUMS and not file.name.startswith("."))
    return "".join(f"{quick_checksum(file)}  {file.name}\n" for file in files)


def _new_part(entry: Path) -> Path:
    return entry.with_name(f"{entry.name}.{os.urandom(8).hex()}.part")


def _write(files: Files, folder: Path) -> None:
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _store(files: Files, entry: Path) -> Path:
    """Processes that start together may each make the files. The first to finish leaves them, and all use those."""
    part = _new_part(entry)
    try:
        part.mkdir(parents=True)
        _write(files, part)
        (part / _CHECKSUMS).write_text(_checksums(part))
        for place in _places(entry):
            if os.access(place, os.W_OK) and not _is_intact(place):
                # A damaged folder is moved aside at one stroke, and cleared later.
                with suppress(OSError):
                    place.rename(_new_part(entry))
            with suppress(OSError):
                return part.rename(place)
            if _is_intact(place):
                return place
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    except OSError:
        if folder := intact_folder(entry):
            return folder
        raise
    finally:
        shutil.rmtree(part, ignore_errors=True)


@contextmanager
def _stored_for_one_run(files: Files, entry: Path, cause: OSError) -> Iterator[Path]:
    import tempfile

    fault = f"{cause.strerror}; set RSTTOOLS_CACHE to a folder that can be written and has room"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        try:
            _write(files, Path(temporary))
        except OSError as error:
            raise ModelError(fault, str(entry.parent)) from error
        log.warning("the model is prepared anew on every run, since %s cannot be written: %s", entry.parent, fault)
        yield Path(temporary)
