"""Running the commands as users do, and small builders for documents."""

import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rsttools.core.errors import DataError
from rsttools.formats.reading import ReadOptions, read_stream
from rsttools.formats.source import Source

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
CORPORA = Path(os.environ.get("CORPORA") or "unset").resolve()
BIN = Path(sys.executable).parent

needs_pandoc = pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
needs_corpora = pytest.mark.skipif(not os.environ.get("CORPORA"), reason="CORPORA is not set")


def environment(**changes):
    inherited = {
        key: value for key, value in os.environ.items() if not key.startswith(("MAKE", "MFLAGS", "PYTHONPATH"))
    }
    return inherited | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | {k: str(v) for k, v in changes.items()}


def run(*arguments, stdin=b"", cwd=None, status=0, **variables):
    done = subprocess.run(
        list(map(str, arguments)),
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        cwd=cwd,
        env=environment(**variables),
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    # On a new machine, whichever test is the first to need an encoder gets this notice.
    done.stderr = re.sub(r"(?m)^rst-\w+: downloading the encoder .*\n", "", done.stderr)
    return done


def shell(script, **options):
    return run("bash", "-o", "pipefail", "-c", script, **options)


def experiment(module, *arguments, **options):
    """`experiments` is not installed, so it is found through PYTHONPATH, from any folder."""
    return run(sys.executable, "-m", f"experiments.{module}", *arguments, PYTHONPATH=ROOT, **options)


def make(*arguments, **options):
    return run("make", "-s", "-o", f"{BIN.parent}/.installed", f"VENV={BIN.parent}", *arguments, cwd=ROOT, **options)


def read_items(content, format=None, **options):
    stream = io.BufferedReader(io.BytesIO(content.encode() if isinstance(content, str) else content))
    return list(read_stream(Source("input", "doc", stream), format, ReadOptions(**options)))


def read_one(content, format=None, **options):
    (item,) = read_items(content, format, **options)
    if isinstance(item, DataError):
        raise item
    return item


def document(brackets):
    return read_one(brackets, "brackets")


def shape(node):
    return f"({' '.join(map(shape, node.children))})" if node.children else str(node.first + 1)


def visible(text):
    return "".join(text.split())


def outline(document):
    """The blocks as indented lines, with the text of those that hold no others."""
    lines, ends = [], []
    for block, following in zip(document.blocks, [*document.blocks[1:], None], strict=False):
        ends = [end for end in ends if end > block.start]
        own_end = min(block.end, following.start) if following else block.end
        lines.append(
            f"{'  ' * len(ends)}{block.kind} {' '.join(document.text[block.start : own_end].split())}".rstrip()
        )
        ends.append(block.end)
    return lines
