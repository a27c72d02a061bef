"""The code behind docs/results.md, on tiny inputs. No test here depends on how long anything takes."""

import json
import re
import subprocess
import sys

import pytest

import rsttools
from experiments.speed import growth, longest, records, release, timing
from experiments.speed.timing import Cost
from tests.support import ROOT, experiment, make

pytestmark = pytest.mark.slow

PAGE = (ROOT / "docs/results.md").read_text("utf-8")
MARKED = re.compile(r"<!-- table: (\S+) -->\n(.*?)<!-- end -->", re.DOTALL)


def texts_in(path):
    if path.suffix == ".jsonl":
        return [json.loads(line)["text"] for line in path.read_text().splitlines()]
    return [document.text for document in rsttools.read(path)]


@pytest.fixture
def texts(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for number in range(10):
        (folder / f"{number}.txt").write_text("the cat slept")
    return folder


@pytest.fixture
def rewritten(tmp_path, monkeypatch):
    """Runs an experiment over a copy of the page, and gives the cells of the one table that it changed.

    In place of a time, each command costs 5 seconds plus one for each word of its input files, and 100 MB.
    """

    def cost_of_pipe(*commands):
        paths = [path for command in commands for path in command if hasattr(path, "is_dir")]
        words = sum(len(text.split()) for path in paths for text in texts_in(path))
        return Cost(5.0 * len(commands) + words, 100 * len(commands))

    def rewrite(module, *inputs, options=()):
        (page := tmp_path / "speed.md").write_text(PAGE, "utf-8")
        arguments = [*inputs, page, "--model", "en", "--runs", 1, *options]
        module.main.invoke(module.main.make_context("", list(map(str, arguments))))
        ((_, table),) = set(MARKED.findall(page.read_text("utf-8"))) - set(MARKED.findall(PAGE))
        return [line.strip("| ").split(" | ")[1:] for line in table.splitlines()[2:] if line.startswith("|")]

    monkeypatch.setattr(timing, "cost_of_pipe", cost_of_pipe)
    return rewrite


def test_a_pipes_memory_is_the_sum_of_its_commands_and_a_failure_is_raised():
    """Timed from a fresh process, as a child's peak starts from its parent's."""
    script = """
import sys
from experiments.speed.timing import cost_of_pipe
filling = [sys.executable, "-c", "block = b'x' * 100_000_000; print('text')"]
reading = [sys.executable, "-c", "block = b'x' * 100_000_000; assert input() == 'text'"]
print(cost_of_pipe(filling, reading).megabytes)"""
    assert 200 < int(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT)) < 300
    with pytest.raises(subprocess.CalledProcessError):
        timing.cost_of_pipe(["false"], ["cat"])


def test_the_comparison_runs_each_version_and_says_how_much_faster_this_one_is(texts, tmp_path, monkeypatch):
    def cost_of_pipe(*commands):
        (folder,) = {command[0].parent for command in commands}
        return Cost(3.0, 200, 6.0) if folder == tmp_path else Cost(2.0, 100, 3.0)

    monkeypatch.setattr(release, "cost_of_pipe", cost_of_pipe)
    arguments = [texts, ROOT / "examples/experiment/gold", tmp_path, page := tmp_path / "page.md"]
    release.main.invoke(release.main.make_context("", list(map(str, arguments))))
    assert r"`rst-seg \| rst-parse` | 3.00 → 2.00 | 1.50 | 6.00 → 3.00 | 2.00 | 200 → 100 |" in page.read_text()


def test_the_records_table_leaves_start_up_out(rewritten, texts, tmp_path):
    blank = "\t_" * 8
    sentences = f"# text = Go now\n1\tGo{blank}\n2\tnow{blank}\n\n" * 25
    (tmp_path / "treebank.conllu").write_text(sentences)
    rows = rewritten(records, texts, tmp_path / "treebank.conllu", options=["--records", 20])
    assert rows == [["30", "1", "1.00", "100"], ["4", "2", "1.87", "100"], ["40", "1", "0.98", "100"]]


def test_the_growth_table(rewritten, texts):
    seconds = [row[0] for row in rewritten(growth, texts, texts, options=["--words", 3])]
    assert seconds == ["8.0", "35.0", "8.0", "35.0", "35.0", "35.0"]


def test_the_longest_documents_table_repeats_its_prose(rewritten, texts):
    rows = rewritten(longest, texts, options=["--characters", 1500])
    assert rows == [["35.0", "1.0", "100"], ["305.0", "8.7", "100"]]


@pytest.mark.slow
def test_the_models_table_from_real_commands(toy_model, texts, tmp_path):
    experiment("speed.models", texts, texts, "page.md", "--model", toy_model, "--runs", "1", cwd=tmp_path)
    (row,) = (line for line in (tmp_path / "page.md").read_text().splitlines() if str(toy_model) in line)
    assert all(float(cell) > 0 for cell in row.split("|")[2:] if cell.strip())


def test_make_runs_every_experiment_with_the_repeats_given(tmp_path):
    commands = make("-n", "bench", "limits", "REPEATS=2", f"RUNS={tmp_path}").stdout
    modules = re.findall(r"experiments\.speed\.(\w+) .* --runs 2\b", commands)
    assert modules == ["models", "release", "records", "growth", "longest"]
