"""A digest of all but the input that decides a command's result, so that `--skip-existing` skips no stale one."""

from pathlib import Path

import click

from rsttools.formats.ledger import digest
from rsttools.model_files import shipped
from rsttools.version import __version__

_WITH_NO_EFFECT = ("inputs", "folder", "in_place", "skip_existing", "force", "shard", "threads")
_NAMING_FILES = ("model", "tokenizer", "labels", "texts", "tokens_of")


def current_recipe() -> str:
    context = click.get_current_context()
    options = {name: value for name, value in sorted(context.params.items()) if name not in _WITH_NO_EFFECT}
    named = [options[name] for name in _NAMING_FILES if options.get(name)]
    paths = [Path(path) for value in named for path in ([value] if isinstance(value, str) else value)]
    files = [file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    stamps = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    manifests = sorted(shipped.FOLDER.glob("*/[ms]*.json")) if "model" in options else []
    return digest(context.command.name, __version__, options, stamps, [file.read_bytes() for file in manifests])
