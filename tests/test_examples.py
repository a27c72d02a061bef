"""The cluster jobs and the web service in examples/. Everything that they start stays on the loopback address."""

import json
import runpy
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from fastapi.testclient import TestClient

import rsttools
from tests.support import ROOT, environment, run

pytestmark = pytest.mark.slow

TEXT = "We stayed in because it rained."
CLUSTER = ROOT / "examples/cluster"
# Every process of the Dask job loads this, which stops and records any use of another address.
LOOPBACK_ONLY = """
import os, sys
def check(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else "127.0.0.1"
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    with open(os.path.join(os.path.dirname(__file__), "hosts"), "a") as hosts:
        print(host, file=hosts)
    if host != "127.0.0.1":
        raise RuntimeError(f"{event} {host!r}")
sys.addaudithook(check)
"""


@pytest.fixture
def texts(tmp_path):
    (tmp_path / "my texts/sub").mkdir(parents=True)
    for name in ("a", "b c", "sub/a"):
        (tmp_path / f"my texts/{name}.txt").write_text(TEXT)
    return tmp_path / "my texts"


def results(folder, pattern):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob(pattern) if "/." not in str(path))


def test_a_slurm_task_that_is_submitted_again_alone_does_its_own_shard(texts, tmp_path):
    def task(number, *options):
        array = {"SLURM_ARRAY_TASK_ID": number, "SLURM_ARRAY_TASK_MIN": number, "SLURM_ARRAY_TASK_COUNT": 1}
        run(CLUSTER / "slurm.sh", texts, tmp_path / "trees", 3, "--model", "en-fast", *options, **array)

    task(2)
    task(0, "--to", "dis")
    assert results(tmp_path / "trees", "*.*") == ["b c.json", "sub/a.dis"]


@pytest.mark.skipif(not shutil.which("parallel"), reason="needs GNU parallel")
def test_the_parallel_job_parses_every_text(texts, tmp_path):
    run(CLUSTER / "parallel.sh", texts, tmp_path / "trees", 2, "--model", "en-fast")
    assert results(tmp_path / "trees", "*.*") == ["a.json", "b c.json", "sub/a.json"]


def test_the_dask_job_outlives_a_worker_and_a_rerun_does_what_has_changed(tmp_path):
    records, trees = tmp_path / "records", tmp_path / "trees"
    (records / "sub").mkdir(parents=True)
    names = ["a", "b", "c", "sub/a"]
    for name in names:
        (records / f"{name}.jsonl").write_text(json.dumps({"body": TEXT}) + "\n")
    (tmp_path / "sitecustomize.py").write_text(LOOPBACK_ONLY)
    command = [sys.executable, CLUSTER / "dask_job.py", records, trees, "--model", "en-fast", "--workers", "1"]
    command += "--text-field", "body"

    with subprocess.Popen(command, env=environment(PYTHONPATH=tmp_path)) as job:
        while job.poll() is None and not results(trees, "*.json"):
            time.sleep(0.01)
        (worker,) = (child for child in psutil.Process(job.pid).children() if "spawn_main" in str(child.cmdline()))
        worker.kill()
        assert len(results(trees, "*.json")) < len(names)
    assert job.returncode == 0
    assert [(tree.id, len(tree.edus)) for tree in rsttools.read(trees)] == [(f"{name}-1", 2) for name in names]
    assert json.loads((trees / "sub/a.jsonl.json").read_text())["id"] == "sub/a-1"

    (records / "a.jsonl").write_text('{"id": "bad", "body": \n{"id": "new", "body": "It cleared up."}\n')
    (records / "d.jsonl").write_text('{"id": "new", "body": "It froze."}\n')
    (records / "e.csv").write_text("id,words\n1,It thawed.\n")
    (records / "b.jsonl").write_text('{"id": "b", "body": "Another text."}\n')
    corrected = (trees / "b.jsonl.json").read_text() + "\n"
    (trees / "b.jsonl.json").write_text(corrected)
    (records / "c.jsonl").unlink()
    written = (trees / "sub/a.jsonl.json").stat().st_mtime_ns
    errors = run(*command, "--delete-stale", status=1, PYTHONPATH=tmp_path).stderr
    assert "a.jsonl" in errors and "b.jsonl.json: somebody has changed it" in errors
    assert [tree.id for tree in rsttools.read(trees)] == ["new", "b-1", "new-2", "sub/a-1"]
    assert "several partitions: 1, such as new" in errors and "distributed." not in errors
    assert "--text-field one of: id, words" in errors and not results(trees, "e.*")
    assert (trees / "b.jsonl.json").read_text() == corrected
    assert (trees / "sub/a.jsonl.json").stat().st_mtime_ns == written
    assert set((tmp_path / "hosts").read_text().split()) == {"127.0.0.1"}


def test_the_web_service(monkeypatch):
    monkeypatch.setenv("MODEL", "en-fast")
    service = runpy.run_path(str(ROOT / "examples/web_service.py"))
    post = TestClient(service["app"]).post
    assert post("/parse", content=TEXT).json()["text"] == TEXT
    assert "_!because it rained._!" in post("/parse?format=markdown&to=dis", content=f"*{TEXT}*").text
    for content in (b" ", b"caf\xe9", b"a\0b" * 50):
        assert post("/parse", content=content).status_code == 422
    assert "no prose" in post("/parse?format=markdown&to=dis", content="```\nmake\n```").text
    assert post("/parse", json={"text": TEXT}).status_code == post("/parse", files={"a": TEXT}).status_code == 415
    assert post("/parse?format=pdf", content=TEXT).status_code == 422
    assert post("/parse", content=iter([b"x" * service["MAX_BYTES"], b"x"])).status_code == 413
