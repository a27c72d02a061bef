"""The tutorial and the reference page run as they are printed."""

import json
import re

import pytest
from lxml import etree

from tests.manual import run_page
from tests.query.samples import json_lines
from tests.support import ROOT

pytestmark = pytest.mark.slow


def test_the_reference_prints_what_it_shows(tmp_path, monkeypatch, capsys):
    page = ROOT / "docs/answers.md"
    run_page(page, tmp_path)
    monkeypatch.chdir(tmp_path)
    (python,) = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    exec(python, {})
    assert "library adversative-concession Although the change is costly," in capsys.readouterr().out


def test_the_tutorial_reaches_its_answers(tmp_path):
    # A model's figures vary with the processor, so the conclusions are checked, not each digit.
    steps = run_page(ROOT / "docs/tutorial.md", tmp_path, compare=False)
    assert all(bool(step.printed) == bool(step.shown) for step in steps)
    (table,) = (step.printed for step in steps if "--by genre" in step.command)
    counts = {genre: int(count) for genre, count in re.findall(r"(\S+) +adversative-concession +(\d+)", table)}
    assert counts["editorial"] > 2 * max(counts["news"], counts["how-to"])
    assert "editorial" in etree.parse(tmp_path / "concessions.svg").getroot().itertext()
    assert len(list(tmp_path.glob("figures/*.svg"))) == sum(counts.values())

    chunks = json_lines((tmp_path / "chunks.jsonl").read_text("utf-8"))
    assert "".join(chunk["text"] for chunk in chunks) == json.loads((tmp_path / "handbook.json").read_text())["text"]
    assert [chunk["headings"][-1] for chunk in chunks] == ["Allotment handbook", "Water", "Water", "Fires", "Leaving"]
