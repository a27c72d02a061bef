"""Generated tables inside a page of prose, each between `<!-- table: NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rsttools.core.files import write_atomically


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def fill(page: Path, tables: Mapping[str, str]) -> None:
    """Replace the page's tables that `tables` has. A page that isn't there yet gets them all."""
    blank = "".join(f"## {name}\n\n<!-- table: {name} -->\n<!-- end -->\n\n" for name in tables)
    text = page.read_text("utf-8") if page.exists() else blank
    marked = re.compile(r"(<!-- table: (\S+) -->\n)(.*?)(<!-- end -->)", re.DOTALL)
    write_atomically(page, marked.sub(lambda match: match[1] + tables.get(match[2], match[3]) + match[4], text))
