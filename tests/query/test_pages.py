"""The tutorial and the reference page run as they are printed."""

import re

import pytest
from lxml import etree

from tests.manual import run_page
from tests.query.samples import json_lines
from tests.support import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["searching", "statistics", "pruning", "chunks"])
def test_the_reference_prints_what_it_shows(name, tmp_path, monkeypatch, capsys):
    page = ROOT / f"docs/{name}.md"
    run_page(page, tmp_path)
    monkeypatch.chdir(tmp_path)
    (python,) = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    exec(python, {})
    assert "library" in capsys.readouterr().out.lower()


def test_the_page_of_integrations_runs(capsys):
    for python in re.findall(r"```python\n(.*?)```", (ROOT / "docs/integrations.md").read_text("utf-8"), re.DOTALL):
        exec(python, {})
    printed = capsys.readouterr().out
    assert (
        "*because* it rained. {'headings': ['Rain'], 'start_index': 0" in printed and "because it rained.]" in printed
    )


def test_the_tutorial_reaches_its_answers(tmp_path):
    # A model's figures vary with the processor, so the conclusions are checked, not each digit.
    steps = run_page(ROOT / "docs/tutorial.md", tmp_path, compare=False)
    assert all(bool(step.printed) == bool(step.shown) for step in steps)
    parsed, checked = (step.printed for step in steps if "--by folder --compare" in step.command and step.shown)
    for table in (parsed, checked):
        rows = {cells[0]: cells for cells in map(str.split, table.splitlines()[1:3])}
        for label, sign in (("adversative-concession", 1), ("attribution-positive", -1)):
            count_a, count_b, _, _, log_ratio, low, _, high, _, adjusted = rows[label][3:]
            assert sign * (int(count_a) - int(count_b)) > 0 and float(adjusted) < 0.05
            assert all(sign * float(figure) > 0 for figure in (log_ratio, low, high))
    assert "columnists over reporters" in etree.parse(tmp_path / "differences.svg").getroot().itertext()
    matches = (tmp_path / "concessions.csv").read_text("utf-8").splitlines()[1:]
    assert len(list(tmp_path.glob("figures/*.svg"))) == len(matches) > 10
    chunks, texts = (json_lines((tmp_path / name).read_text("utf-8")) for name in ("chunks.jsonl", "site.json"))
    assert "".join(chunk["text"] for chunk in chunks) == "".join(text["text"] for text in texts)
    swarm, sprinklers = (step.printed for step in steps if "ask.py" in step.command)
    assert "bees.pdf, pages 2-2" in swarm and "Ring the warden" in swarm
    assert "handbook.md, lines" in sprinklers and "Sprinklers are banned" in sprinklers
