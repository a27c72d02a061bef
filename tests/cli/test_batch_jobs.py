"""Sharing a corpus among jobs, and going on after one is killed."""

import signal
import subprocess

import pytest

import rsttools
from tests.support import environment, read_items, run
from tests.toy import toy_documents

pytestmark = pytest.mark.slow


@pytest.fixture
def stream(tmp_path):
    documents = toy_documents(5)
    documents[3].id = documents[0].id
    rsttools.write(documents, tmp_path / "all.json")
    return tmp_path / "all.json"


def contents(folder):
    return {path.name: path.read_text() for path in folder.glob("*.dis")}


def test_shards_together_write_what_one_run_writes(stream, tmp_path):
    run("rst-convert", "--to", "dis", stream, "-o", tmp_path / "whole")
    for shard, files in (("1/2", 3), ("2/2", 5)):
        run("rst-convert", "--to", "dis", stream, "-o", tmp_path / "shards", "--shard", shard)
        assert len(contents(tmp_path / "shards")) == files
    assert contents(tmp_path / "shards") == contents(tmp_path / "whole")


@pytest.mark.parametrize("shard, ids", [("1/9", ["toy_0000"]), ("2/3", ["toy_0001", "toy_0004"]), ("9/9", [])])
def test_a_shard_of_a_stream_keeps_its_ids(stream, shard, ids):
    assert [item.id for item in read_items(run("rst-convert", "--to", "dis", stream, "--shard", shard).stdout)] == ids


def test_skip_existing_does_only_what_is_missing(stream, toy_model, tmp_path):
    parse = ["rst-parse", "--model", toy_model, stream, "-o", tmp_path / "out", "--skip-existing"]
    run(*parse)
    wanted = contents(tmp_path / "out") | {"toy_0000.dis": "kept"}
    (tmp_path / "out/toy_0000.dis").write_text("kept")
    (tmp_path / "out/toy_0000-2.dis").unlink()
    run(*parse)
    assert contents(tmp_path / "out") == wanted and len(wanted) == 5


@pytest.mark.parametrize("flags", ["--shard=0/2", "--shard=3/2", "--shard=2", "--skip-existing", "--threads=0"])
def test_a_bad_flag_is_a_usage_error(flags):
    assert flags.partition("=")[0] in run("rst-parse", flags, status=2).stderr


def test_a_result_comes_out_while_stdin_is_still_open_and_ctrl_c_ends_the_wait(toy_model):
    arguments = ["rst-parse", "--model", toy_model, "--from", "json", "--to", "json", "--threads", "2"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(arguments, env=environment(), text=True, **pipes) as process:
        process.stdin.write(rsttools.write(toy_documents(1), format="json"))
        process.stdin.flush()
        assert "toy_0000" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, "")
