"""`rst-seg | rst-parse` with one model. Where it can, `rst-parse` runs in this process."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import rsttools
from rsttools.cli import parse, seg
from rsttools.engines.onnx.engine import OnnxEngine
from rsttools.pipeline import Pipeline
from rsttools.runtime import loading
from rsttools.runtime.hardware import Hardware
from rsttools.serving import pipe, protocol
from tests.support import environment, shell
from tests.toy import toy_documents

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="only Linux shares the model")]

TEXT = "if the cat slept , a farmer sang . my aunt left early because our guide was late ."
# Only so that a failure is not a hang.
DEADLINE = 120


@pytest.fixture
def counts(monkeypatch):
    """Of the models loaded and the documents encoded in this process."""
    loads, encodings = [], []
    load, encode = loading.load_engine, OnnxEngine.encode
    monkeypatch.setattr(loading, "load_engine", lambda *arguments: loads.append(1) or load(*arguments))
    monkeypatch.setattr(OnnxEngine, "encode", lambda *arguments: encodings.extend(arguments[1]) or encode(*arguments))
    return lambda: (len(loads), len(encodings))


@pytest.fixture(scope="module")
def without_engine(tmp_path_factory):
    """A PYTHONPATH under which a command waits long for its reader, and fails if it loads a model."""
    folder = tmp_path_factory.mktemp("without-engine")
    (folder / "onnxruntime.py").write_text("raise SystemExit('rst-seg loaded an engine')")
    (folder / "sitecustomize.py").write_text(
        "from rsttools.serving import pipe\npipe._listener_is_starting = lambda _: True"
    )
    return f"{folder}{os.pathsep}{os.path.dirname(rsttools.__path__[0])}"


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("texts")
    for document in toy_documents(12, seed=5):
        (folder / f"{document.id}.txt").write_text(document.text)
    return folder


def working_as(reader, descriptor):
    """As rst-parse does."""
    return pipe.answering_writers([descriptor], reader, ["segmenter"])


def writer_to(descriptor, model):
    """As rst-seg is."""
    writer = Pipeline(model)
    writer.analyse = pipe.asking_reader(descriptor, Hardware(), writer.analyse)
    return writer


def invoke(command, *arguments):
    with command.main.make_context(command.main.name, list(map(str, arguments))) as context:
        assert command.main.invoke(context) == 0


@contextmanager
def started(script, **variables):
    """A shell's job, with a pipe for each of its streams."""
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["bash", "-c", script], env=environment(**variables), **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def parse_output_of(script, *options, **variables):
    with started(script, **variables) as writer:
        invoke(parse, f"/dev/fd/{writer.stdout.fileno()}", "--to", "json", *options)
        assert (writer.wait(DEADLINE), writer.stderr.read()) == (0, b"")


@contextmanager
def both_ends():
    reading, writing = os.pipe()
    with open(reading, "rb"), open(writing, "wb"):
        yield reading, writing


def test_one_model_encodes_each_document_once_and_gives_the_same_bytes(
    toy_model, texts, without_engine, counts, capfd, tmp_path
):
    model = ["--model", toy_model]
    script = f"rst-seg --model {toy_model} {texts}"
    parse_output_of(script, *model, PYTHONPATH=without_engine)
    shared = capfd.readouterr()
    assert counts() == (1, 12) and shared.out.count("\n") == 12 and not shared.err
    invoke(seg, texts, *model)
    (tmp_path / "stream").write_text(on_the_pipe := capfd.readouterr().out)
    invoke(parse, tmp_path / "stream", *model, "--to", "json")
    assert capfd.readouterr().out == shared.out
    with (
        started(script, PYTHONPATH=without_engine) as writer,
        working_as(Pipeline(toy_model), writer.stdout.fileno()),
    ):
        assert writer.stdout.read().decode() == on_the_pipe


def test_the_whole_pipe_in_a_shell_leaves_no_file_and_no_process(toy_model, texts, without_engine, tmp_path, capfd):
    places = dict.fromkeys(["HOME", "TMPDIR", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME"], tmp_path)
    script = f"PYTHONPATH={without_engine} rst-seg --model {toy_model} {texts} | rst-parse --model {toy_model}"
    with subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", script],
        env=environment(**places),
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as job:
        trees = job.communicate(timeout=DEADLINE)[0].decode()
    invoke(parse, texts, "--model", toy_model)
    assert job.returncode == 0 and trees == capfd.readouterr().out
    assert not [path for path in tmp_path.rglob("*") if not path.is_dir()]
    with pytest.raises(ProcessLookupError):
        os.killpg(job.pid, 0)


def test_a_loop_of_writers_shares_one_model(toy_model, texts, without_engine, counts, capfd):
    script = f"for text in {texts}/*00[12].txt; do rst-seg --model {toy_model} $text; done"
    parse_output_of(script, "--model", toy_model, PYTHONPATH=without_engine)
    assert counts() == (1, 2) and capfd.readouterr().out.count("\n") == 2


def test_a_pipe_full_of_short_records_encodes_none_twice(toy_model, without_engine, counts, tmp_path):
    """The reader starts only when the writer has finished, so that every record waits."""
    records = toy_documents(100)
    records = [rsttools.Document(record.id, record.text) for record in records]
    rsttools.write(records, tmp_path / "records.json")
    reader = Pipeline(toy_model)
    with started(f"rst-seg --model {toy_model} --to edus {tmp_path}/records.json", PYTHONPATH=without_engine) as writer:
        with working_as(reader, writer.stdout.fileno()):
            assert writer.wait(DEADLINE) == 0
        trees = [reader.parse(document) for document in rsttools.read(f"/dev/fd/{writer.stdout.fileno()}", "edus")]
    assert len(trees) == 100 and counts() == (1, 100)


def test_encodings_that_are_never_parsed_stay_bounded(monkeypatch):
    monkeypatch.setattr(protocol, "WAITING_SUBWORDS", 100)
    waiting = {number: [0] * 10 for number in range(50)}
    protocol.drop_oldest(waiting)
    assert list(waiting) == list(range(40, 50))
    waiting["long"] = [0] * 1000
    protocol.drop_oldest(waiting)
    assert list(waiting) == ["long"]


def test_an_edit_between_the_filters_is_respected(toy_model, counts):
    with both_ends() as (reading, writing):
        reader = Pipeline(toy_model)
        with working_as(reader, reading):
            segmented = writer_to(writing, toy_model).segment(TEXT)
        merged = segmented.with_boundaries(segmented.boundaries[::2])
        reworded = rsttools.Document("text", TEXT.replace("cat", "and"), boundaries=segmented.boundaries)
        found = [reader.parse(edited) for edited in (reworded, merged)]
    assert counts() == (1, 2)
    alone = Pipeline(toy_model)
    assert rsttools.write(found, format="json") == rsttools.write(map(alone.parse, (reworded, merged)), format="json")


def test_with_a_command_between_them_each_works_alone_and_silently(toy_model, counts, capfd):
    script = f"echo '{TEXT}' | rst-seg --model {toy_model} | sed s/cat/dog/"
    parse_output_of(script, "--model", toy_model)
    printed = capfd.readouterr()
    assert "the dog slept" in printed.out and not printed.err and counts() == (1, 1)


@pytest.mark.parametrize("difference", ["model", "no model", "precision"])
def test_a_reader_that_would_give_other_results_is_passed_over(toy_model, counts, caplog, difference):
    expected = Pipeline(toy_model).segment(TEXT).boundaries
    name = {"model": "en-fast", "no model": None}.get(difference, toy_model)
    reader = Pipeline(name, hardware=Hardware(precision="fp32" if difference == "precision" else "auto"))
    with both_ends() as (reading, writing), working_as(reader, reading):
        writer = writer_to(writing, toy_model)
        assert writer.segment(TEXT).boundaries == expected
    assert counts()[0] == 2 and not caplog.records


def test_a_reader_with_no_model_of_its_own_runs_the_shipped_one_that_the_stream_names(counts):
    reader = Pipeline()
    with both_ends() as (reading, writing), working_as(reader, reading):
        parsed = reader.parse(writer_to(writing, "en-fast").segment(TEXT))
    assert parsed.model == "en-fast" and counts() == (1, 1)


@pytest.mark.parametrize(
    "name, work, expected",
    [("rst-parse", "while :; do :; done", True), ("rst-parse", "read", False), ("other", "while :; do :; done", False)],
)
def test_only_an_rst_parse_that_is_busy_starting_is_waited_for(name, work, expected):
    with started(f"exec bash -c 'echo; {work}' {name}") as reader:
        reader.stdout.readline()
        while work == "read" and ") S " not in Path(f"/proc/{reader.pid}/stat").read_text():
            pass
        assert pipe._listener_is_starting(reader.stdin.fileno()) == expected
        with both_ends() as (_, another_pipe):
            assert not pipe._listener_is_starting(another_pipe)


def test_another_user_gets_no_answer(monkeypatch):
    requests = []
    with both_ends() as (reading, _), protocol.answering(pipe.address_of(reading), requests.append):
        address = pipe.address_of(reading)
        monkeypatch.setattr(os, "getuid", lambda: os.geteuid() + 1)
        with socket.socket(socket.AF_UNIX) as connection, pytest.raises(ConnectionError):
            connection.connect(address)
            protocol.ask(connection, {"code": protocol.code_identity()})
    assert not requests


def test_another_user_who_has_the_name_gets_no_text(toy_model, monkeypatch, caplog):
    monkeypatch.setattr(os, "getuid", lambda: os.geteuid() + 1)
    with both_ends() as (reading, writing), socket.socket(socket.AF_UNIX) as stranger:
        stranger.bind(pipe.address_of(reading))
        stranger.listen()
        with working_as(Pipeline(toy_model), reading):
            assert writer_to(writing, toy_model).segment(TEXT).boundaries
        stranger.setblocking(False)
        with pytest.raises(BlockingIOError):
            while True:
                with stranger.accept()[0] as connection:
                    assert connection.recv(1) == b""
    assert not caplog.records


def test_a_reader_that_stops_answering_but_still_reads_leaves_the_writer_to_work_alone(toy_model, monkeypatch, caplog):
    monkeypatch.setattr(pipe, "_EXIT_MILLISECONDS", 0)
    with both_ends() as (reading, writing):
        writer = writer_to(writing, toy_model)
        with working_as(Pipeline(toy_model), reading):
            shared = writer.segment(TEXT)
        assert writer.segment(TEXT).boundaries == shared.boundaries and not caplog.records


def test_killing_the_reader_in_mid_request_ends_the_writer(toy_model, texts, without_engine, tmp_path):
    """The reader's engine says when the first request has come, and then never finishes loading."""
    (tmp_path / "onnxruntime.py").write_text("import os, time\nprint(os.getpid(), flush=True)\ntime.sleep(600)")
    script = f"""PYTHONPATH={without_engine} rst-seg --model {toy_model} {texts} |
        PYTHONPATH={tmp_path} rst-parse --model {toy_model}; echo ${{PIPESTATUS[0]}}"""
    with started(script) as job:
        os.kill(int(job.stdout.readline()), signal.SIGKILL)
        status, errors = job.communicate(timeout=DEADLINE)
    assert status == b"141\n" and b"rst-seg:" not in errors


def test_killing_the_writer_in_mid_request_ends_the_reader(toy_model, texts, without_engine, tmp_path):
    (tmp_path / "onnxruntime.py").write_text("import time\nprint('loading', flush=True)\ntime.sleep(600)")
    script = f"""(echo $BASHPID >&2; PYTHONPATH={without_engine} exec rst-seg --model {toy_model} {texts}) |
        PYTHONPATH={tmp_path} rst-parse --model {toy_model}"""
    with started(script) as job:
        assert job.stdout.readline() == b"loading\n"
        os.kill(int(job.stderr.readline()), signal.SIGKILL)
        assert b"Traceback" not in job.communicate(timeout=DEADLINE)[1]


def test_head_ends_both_filters_of_an_endless_stream(toy_model, without_engine):
    record = json.dumps({"text": TEXT})
    script = f"""yes '{record}' | PYTHONPATH={without_engine} timeout {DEADLINE} rst-seg --model {toy_model} |
        timeout {DEADLINE} rst-parse --model {toy_model} --to json | head -1; echo ${{PIPESTATUS[@]:1}}"""
    done = shell(script)
    assert done.stdout.splitlines()[1:] == ["141 141 0"] and not done.stderr
