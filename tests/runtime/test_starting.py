"""What a command does before its work: the cache of graphs, `rst-models`, and its imports."""

import os
import signal
import stat
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import rsttools
from rsttools.cli import models
from rsttools.engines.onnx import building, session
from rsttools.model_files import cache, shipped
from tests.support import run, shell

FILES = {"graph": b"nodes", "weights": bytes(range(256))}
TEXT = "We stayed in because it rained."


@pytest.fixture
def entry(tmp_path, monkeypatch):
    monkeypatch.setenv("RSTTOOLS_CACHE", str(tmp_path / "cache"))
    return cache.cache_path("graphs", "a model")


def was_built(entry):
    built = []
    with cache.cached_folder(entry, lambda: built.append(1) or FILES) as folder:
        assert {name: (folder / name).read_bytes() for name in FILES} == FILES
    return bool(built)


@pytest.mark.parametrize("file", [*FILES, "checksums"])
@pytest.mark.parametrize("damage", [lambda old: bytes([old[0] ^ 1]) + old[1:], lambda old: b"", None])
def test_any_damage_is_mended_once(entry, file, damage):
    assert was_built(entry) and not was_built(entry)
    if damage:
        (entry / file).write_bytes(damage((entry / file).read_bytes()))
    else:
        (entry / file).unlink()
    assert was_built(entry) and not was_built(entry) and list(entry.parent.iterdir()) == [entry]


def test_others_can_read_it(entry):
    previous = os.umask(0o022)
    try:
        was_built(entry)
    finally:
        os.umask(previous)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (entry, *entry.iterdir())} == {0o755, 0o644}


def test_a_folder_that_we_can_neither_use_nor_replace_costs_one_build(entry, monkeypatch):
    (entry / "private").mkdir(parents=True)
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert was_built(entry) and not was_built(entry) and (entry / "private").exists()


def test_a_cache_that_cannot_be_written_stops_no_run(entry, caplog):
    entry.parent.write_text("A file in a folder's place stops root too.")
    assert was_built(entry) and "set RSTTOOLS_CACHE" in caplog.text


@pytest.mark.parametrize("step, left", [("make", 0), ("rename", 1)])
def test_what_a_killed_build_leaves_is_cleared(entry, step, left):
    script = f"""
import os, pathlib
from rsttools.model_files import cache
die = lambda *_: os.kill(os.getpid(), 9)
pathlib.Path.rename = die
with cache.cached_folder(pathlib.Path({str(entry)!r}), die if {step == "make"} else lambda: {FILES}): pass"""
    run(sys.executable, "-c", script, status=-signal.SIGKILL)
    assert len(list(entry.parent.glob("*"))) == left
    assert was_built(entry) and list(entry.parent.iterdir()) == [entry]


@pytest.mark.slow
def test_processes_that_start_together_leave_one_folder(tmp_path):
    parse = f"echo '{TEXT}' | rst-parse --device cpu --model en-fast --to brackets"
    done = shell(f"for n in 1 2 3; do {parse} & done; wait", RSTTOOLS_CACHE=tmp_path)
    assert done.stdout.splitlines() == [done.stdout.splitlines()[0]] * 3
    assert len(os.listdir(tmp_path)) == 1 and not done.stderr


@pytest.mark.slow
@pytest.mark.engines
def test_a_model_that_is_made_ready_is_listed_as_ready_and_builds_nothing_more(entry, capsys, monkeypatch):
    def readiness(*arguments):
        models.main.invoke(models.main.make_context("rst-models", list(arguments)))
        return {row.split()[0]: " yes " in row for row in capsys.readouterr().out.splitlines()[1:]}

    assert readiness() == dict.fromkeys(shipped.model_names(), False)
    assert not readiness("en-fast") and [name for name, is_ready in readiness().items() if is_ready] == ["en-fast"]
    monkeypatch.delattr(building, "graph_files")
    assert rsttools.load("en-fast", device="cpu").parse(TEXT).tree
    (weights,) = entry.parent.glob("*/encoder.weights")
    weights.write_bytes(weights.read_bytes()[::-1])
    assert not readiness()["en-fast"]


@pytest.mark.slow
@pytest.mark.engines
def test_packing_the_weights_changes_no_vector(monkeypatch):
    monkeypatch.setattr(session, "_RUNS_BEFORE_PACKING", 2)
    pipeline = rsttools.load("en-fast", device="cpu")
    documents = [rsttools.Document("short", "Go."), rsttools.Document("long", f"{TEXT} " * 20)]
    vectors = [pipeline.encode(document, {})[2].vectors.tobytes() for document in documents * 2]
    assert vectors[:2] == vectors[2:]


def test_weights_are_packed_once_and_not_while_the_unpacked_ones_are_in_use(monkeypatch):
    running, packed_beside = [], []

    def run(*_):
        running.append(1)
        time.sleep(0.005)
        running.pop()

    def opened(_, packs):
        packed_beside.extend([len(running)] if packs else [])
        return SimpleNamespace(run=run)

    monkeypatch.setattr(session, "_open", opened)
    shared = session.Session(b"", packs_late=True)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: shared(), range(40)))
    assert packed_beside == [0]


@pytest.mark.parametrize("module", ["click", "rsttools.core.document", "rsttools.text.tokenizer"])
def test_ctrl_c_during_any_import_prints_nothing(tmp_path, module):
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, sys\n"
        f"sys.addaudithook(lambda event, of: event == 'import' and of[0] == {module!r} and signal.raise_signal(2))"
    )
    done = shell("rst-tok; echo $?", stdin=TEXT, PYTHONPATH=tmp_path)
    assert (done.stdout, done.stderr) == ("130\n", "")


def test_a_filter_starts_without_the_large_libraries_and_the_formats_that_it_does_not_use():
    unwanted = {"numpy", "lxml", "rsttools.api", "rsttools.formats.trees.rs3", "rsttools.formats.documents.pdf"}
    run(sys.executable, "-c", f"import sys, rsttools.cli.parse; assert not {unwanted} & set(sys.modules)")


def test_a_tilde_in_the_caches_name_is_the_home_folder(tmp_path):
    run("rst-models", "en-fast", cwd=tmp_path, HOME=tmp_path / "home", RSTTOOLS_CACHE="~/graphs")
    assert [path.name for path in tmp_path.iterdir()] == ["home"] and any((tmp_path / "home/graphs").iterdir())
