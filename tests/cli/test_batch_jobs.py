"""Sharing a corpus among jobs, and going on after one is killed."""

import signal
import subprocess

import pytest

import rsttools
from rsttools.formats import reading
from tests.forking import call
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


@pytest.mark.parametrize("format", ["text", "dis", "json", "conllu"])
def test_a_shard_and_a_rerun_read_only_the_files_that_they_need(tmp_path, monkeypatch, format):
    for document in toy_documents(4):
        rsttools.write(document, tmp_path / "in" / f"{document.id}.{format}")
    read_file = reading._read_file
    monkeypatch.setattr(reading, "_read_file", lambda file, options: print(file.id) or read_file(file, options))
    convert = "rst-convert --to json in -o out --skip-existing"
    assert call(f"{convert} --shard 2/2", cwd=tmp_path).stdout.split() == ["toy_0001", "toy_0003"]
    assert call(convert, cwd=tmp_path).stdout.split() == ["toy_0000", "toy_0002"]
    assert call(convert, cwd=tmp_path).stdout == ""


def test_per_file_gives_each_input_one_result_that_resumes_and_is_protected(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.jsonl").write_text("".join(f'{{"id": "{name}{n}", "text": "One."}}\n' for n in (1, 2)))
    convert = "rst-convert --to json --per file --skip-existing . -o out --exclude c*"
    call(f"{convert} --shard 2/2", cwd=tmp_path)
    assert [document.id for document in rsttools.read(tmp_path / "out")] == ["b1", "b2"]
    (tmp_path / "out/b.json").write_text("Mine.")
    (tmp_path / "a.jsonl").write_text('{"text": "One."}\nbad\n{"text": "Two."}\n')
    for _ in range(2):
        assert "a.jsonl:2" in call(convert, cwd=tmp_path, status=1).stderr
    assert [len(path.read_text().splitlines()) for path in sorted(tmp_path.glob("out/*.json"))] == [2, 1]
