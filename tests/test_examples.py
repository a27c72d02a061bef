"""The cluster jobs and the web service in examples/. Everything that they start stays on the loopback address."""

import runpy
import shutil

import pytest
from fastapi.testclient import TestClient

from tests.support import ROOT, run

pytestmark = pytest.mark.slow

TEXT = "We stayed in because it rained."
CLUSTER = ROOT / "examples/cluster"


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


def test_the_web_service(monkeypatch):
    monkeypatch.setenv("MODEL", "en-fast")
    service = runpy.run_path(str(ROOT / "examples/web_service.py"))
    post = TestClient(service["app"]).post
    assert post("/parse", content=TEXT).json()["text"] == TEXT
    assert "_!because it rained._!" in post("/parse?format=markdown&to=dis", content=f"*{TEXT}*").text
    for content in (b" ", b"caf\xe9", b"a\0b" * 50):
        assert post("/parse", content=content).status_code == 422
    assert post("/parse?format=pdf", content=TEXT).status_code == 422
    assert post("/parse", content=iter([b"x" * service["MAX_BYTES"], b"x"])).status_code == 413
