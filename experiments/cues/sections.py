"""The files in `examples/cues`: lines under headings in square brackets."""

from pathlib import Path

FOLDER = Path(__file__).parents[2] / "examples" / "cues"


def read_sections(name: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for line in (FOLDER / name).read_text("utf-8").splitlines():
        if line.startswith("["):
            lines = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections
