import json
import os
import signal
import socket
import stat
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest

import rsttools
from rsttools.core.analysis import Request
from rsttools.engines.onnx.engine import OnnxEngine
from rsttools.model_files.manifest import Manifest
from rsttools.pipeline import Pipeline
from rsttools.runtime.hardware import Hardware
from rsttools.serving import protocol, transport
from rsttools.serving.client import ServerLink, SharingAnalyser
from rsttools.serving.server import Server
from tests.support import environment, run, shell

pytestmark = pytest.mark.slow
TEXT = "if the cat slept , a farmer sang . my aunt left early because our guide was late ."


@pytest.fixture
def path(tmp_path_factory, monkeypatch):
    """Short, as a socket's must be."""
    path = tmp_path_factory.mktemp("s") / "s"
    monkeypatch.setenv("RSTTOOLS_SOCKET", str(path))
    return path


@pytest.fixture
def server(path):
    with Server(path, Hardware()) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def direct(toy_model):
    return parsed(rsttools.load(toy_model))


def as_a_filter(model):
    return Pipeline(model, analyser=SharingAnalyser(Hardware(), [ServerLink()]))


def parsed(pipeline):
    return rsttools.write(pipeline.parse(TEXT), format="json")


@contextmanager
def connected(path):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(path))
        yield connection


def test_a_served_pipe_gives_a_direct_runs_bytes_and_loads_no_engine(toy_model, toy_treebank, tmp_path):
    pipe = f"rst-seg --model {toy_model} {toy_treebank}/test | rst-parse --model {toy_model} --to json"
    (tmp_path / "onnxruntime.py").write_text("raise SystemExit('a filter loaded an engine')")
    served = run("rst-serve", "--", "env", f"PYTHONPATH={tmp_path}", "bash", "-o", "pipefail", "-c", pipe)
    assert served.stdout == shell(pipe).stdout and served.stdout.count("\n") == 10 and not served.stderr


def test_a_served_pipe_encodes_a_document_once(server, toy_model, monkeypatch):
    passes, encode = [], OnnxEngine.encode
    monkeypatch.setattr(OnnxEngine, "encode", lambda *given: passes.extend(given[1]) or encode(*given))
    shell(f"rst-seg --model {toy_model} | rst-parse --model {toy_model}", stdin=TEXT)
    assert len(passes) == 1


def test_bad_clients_harm_no_other(server, path, toy_model, direct, caplog):
    model = {"folder": str(toy_model), "identity": protocol.model_identity(Manifest.read(toy_model))}
    request = {
        "code": server.code,
        "request": vars(Request("parser")),
        "model": model | {"device": "auto", "precision": "auto"},
    }
    with connected(path) as stalled:
        stalled.sendall(b'{"code"')
        for garbage in (
            b"\x80\x04\xff",
            b"[]",
            b"[" * 100_000,
            json.dumps(request | {"document": {"text": 1}}).encode(),
        ):
            with connected(path) as connection:
                connection.sendall(garbage + b"\n")
                assert "refused" in json.loads(next(filter(bytes.strip, connection.makefile("rb"))))
            with connected(path) as dying:
                dying.sendall(garbage)
        assert parsed(as_a_filter(toy_model)) == direct and not caplog.records
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_server_of_another_version_is_passed_over(server, toy_model, direct, caplog):
    server.code = "older"
    assert parsed(as_a_filter(toy_model)) == direct
    assert len(caplog.records) == 1 and "another version" in caplog.text


@pytest.mark.parametrize("state", ["dead", "frozen"])
def test_a_server_that_does_not_answer_means_a_direct_run(path, toy_model, direct, caplog, monkeypatch, state):
    monkeypatch.setattr(transport, "PATIENCE_SECONDS", 0.1)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        if state == "frozen":
            listener.listen()
        assert parsed(as_a_filter(toy_model)) == direct
    assert len(caplog.records) == 1 and "running without the server" in caplog.text


def test_slow_work_is_waited_for(server, toy_model, direct, caplog, monkeypatch):
    monkeypatch.setattr(transport, "PATIENCE_SECONDS", 1)
    monkeypatch.setattr(transport, "HEARTBEAT_SECONDS", 0.01)
    answer = server.answer
    server.answer = lambda line: time.sleep(1.2 * (b'"parser"' in line)) or answer(line)
    assert parsed(as_a_filter(toy_model)) == direct and not caplog.records


def test_a_standing_server_replaces_a_stale_socket_refuses_a_twin_and_cleans_up(path):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(path))
    with subprocess.Popen(["rst-serve"], env=environment(), stderr=subprocess.PIPE, text=True) as process:
        try:
            assert f"listening on {path}" in process.stderr.readline()
            assert "listening here already" in run("rst-serve", status=1).stderr
        finally:
            process.send_signal(signal.SIGTERM)
    assert not path.exists()


def test_a_file_in_the_sockets_place_is_left_alone(path):
    path.write_text("notes")
    assert "cannot listen here" in run("rst-serve", status=1).stderr and path.read_text() == "notes"


def test_the_commands_status_and_streams_pass_through():
    done = run(
        "rst-serve",
        "--",
        "sh",
        "-c",
        'test -S "$RSTTOOLS_SOCKET" && cat; echo $RSTTOOLS_SOCKET; exit 7',
        stdin="in\n",
        status=7,
    )
    echoed, private_socket = done.stdout.splitlines()
    assert echoed == "in" and not os.path.exists(private_socket)
    assert "No such file" in run("rst-serve", "--", "no-such-command", status=127).stderr


def test_a_temporary_folder_too_long_for_a_socket_stops_neither_kind_of_server(tmp_path):
    (long := tmp_path / ("é" * 60)).mkdir()
    done = run("rst-serve", "--", "sh", "-c", 'test -S "$RSTTOOLS_SOCKET" && echo "$RSTTOOLS_SOCKET"', TMPDIR=long)
    assert not os.path.exists(os.path.dirname(done.stdout.strip()))
    assert len(os.fsencode(transport.socket_folder(str(long)) / "rsttools-4294967294.sock")) < 104
    assert "set RSTTOOLS_SOCKET to another path" in run("rst-serve", RSTTOOLS_SOCKET=long / "s", status=1).stderr
