"""Running the commands of a page of the manual, in order, in one shell and in a folder that has a copy of examples/.

An `sh` block must succeed. In a `console` block, each command after `$ ` must also print the lines below it, where
`...` stands for any text. A block that directly follows the line `<!-- not run -->` is left out.
"""

import doctest
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.support import ROOT, run

_BLOCK = re.compile(r"^(<!-- not run -->\n+)?```(sh|console)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_PROMPT = re.compile(r"^\$ ((?:.*[\\|]\n)*.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE)
# 141 is a pipe that `head` closed.
_PRELUDE = """set -o pipefail
trap 'status=$?; [ $status = 141 ] || { echo "failed: $BASH_COMMAND" >&2; exit $status; }' ERR
"""


class Step(NamedTuple):
    command: str
    shown: str | None
    """The output that the page shows, if it shows any."""
    printed: str = ""


def steps_of(page):
    steps = []
    for skipped, kind, body in _BLOCK.findall(Path(page).read_text("utf-8")):
        if not skipped:
            steps += [Step(body, None)] if kind == "sh" else [Step(*parts) for parts in _PROMPT.findall(body)]
    return steps


def run_page(page, folder, compare=True, **variables):
    """The page's steps, each with what it printed. `variables` are added to the environment."""
    steps = steps_of(page)
    assert steps, f"{page} has no commands"
    shutil.copytree(ROOT / "examples", Path(folder) / "examples", dirs_exist_ok=True)
    with tempfile.TemporaryDirectory() as outputs:
        script = "".join(f"{{\n{step.command}}} > '{outputs}/{index}'\n" for index, step in enumerate(steps))
        run("bash", "-c", f"{_PRELUDE}{script}true", cwd=folder, **variables)
        steps = [step._replace(printed=Path(outputs, str(i)).read_text("utf-8")) for i, step in enumerate(steps)]
    for command, shown, printed in steps:
        if compare and shown is not None:
            same = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert same, f"$ {command}The page shows:\n{shown}It prints:\n{printed}"
    return steps


def refresh(page):
    """Put today's output under each of the page's commands, and replace the pictures that they draw."""
    with tempfile.TemporaryDirectory() as folder:
        rest, done = page.read_text("utf-8"), ""
        for command, shown, printed in run_page(page, folder, compare=False):
            if shown is not None:
                before, _, rest = rest.partition(f"$ {command}{shown}")
                done += f"{before}$ {command}{printed}"
        page.write_text(done + rest, "utf-8")
        for picture in Path(folder).glob("*.svg"):
            shutil.copy(picture, page.parent)


if __name__ == "__main__":
    refresh(Path(sys.argv[1]))
