"""Writing files safely: a killed job leaves the old file or the new one, and no input is replaced by accident."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FileIdentity = tuple[int, int]


def file_identity(file: str | Path | int) -> FileIdentity | None:
    """The same for every name and link of one file, and for a descriptor open on it. None if there is no file."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_dev, status.st_ino


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write to, which becomes `path`, with its permissions, if the block succeeds."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        if path.exists():
            shutil.copymode(path, temporary)
        os.replace(temporary, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def relative_path(path: str, start: Path) -> str:
    """The way from the folder `start`, links followed. On Windows there is none to another drive."""
    try:
        return Path(os.path.relpath(path, start.resolve())).as_posix()
    except ValueError:
        return path


def distinct_names(first: str, second: str) -> tuple[str, str]:
    """The last parts of two paths, as few as tell them apart."""
    one, other = (("stdin",) if path == "-" else Path(os.path.abspath(path)).parts for path in (first, second))
    if one == other:
        return f"{one[-1]} (first)", f"{one[-1]} (second)"
    count = next(count for count in range(1, len(one) + len(other)) if one[-count:] != other[-count:])
    return str(Path(*one[-count:])), str(Path(*other[-count:]))
