import os
import pickle
import signal
import socket
import stat
import subprocess
import time

import pytest

import rsttools
from rsttools.cli.sharing import served_pipeline
from rsttools.engines.onnx.engine import OnnxEngine
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.runner import Runner
from rsttools.serving import protocol
from rsttools.serving.server import serving, socket_folder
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
    with serving(path, runner := Runner(Hardware())):
        yield runner


@pytest.fixture(scope="module")
def direct(toy_model):
    return parsed(rsttools.load(toy_model))


def as_a_filter(model):
    return served_pipeline(model, None, None, None, Hardware())


def parsed(pipeline):
    return rsttools.write(pipeline.parse(TEXT), format="json")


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
    incomplete = pickle.dumps({"code": protocol.code_identity()})
    with protocol.connected(str(path)) as stalled:
        stalled.sendall(incomplete[:20])
        for garbage in (b"\x80\x04\xff", b'{"code": "of the last release"}\n', pickle.dumps(7), incomplete):
            with protocol.connected(str(path)) as connection:
                connection.sendall(garbage)
                assert "refused" in pickle.load(connection.makefile("rb"))
            with protocol.connected(str(path)) as dying:
                dying.sendall(garbage)
        assert parsed(as_a_filter(toy_model)) == direct and not caplog.records
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("extra", [{"code": "older"}, {"more": print}], ids=["another version", "more than data"])
def test_a_request_that_is_refused_means_a_direct_run(server, toy_model, direct, caplog, monkeypatch, extra):
    ask = protocol.ask
    monkeypatch.setattr(protocol, "ask", lambda connection, request: ask(connection, request | extra))
    assert parsed(as_a_filter(toy_model)) == direct
    assert len(caplog.records) == 1 and "another version" in caplog.text


@pytest.mark.parametrize("state", ["dead", "frozen"])
def test_a_server_that_does_not_answer_means_a_direct_run(path, toy_model, direct, caplog, monkeypatch, state):
    monkeypatch.setattr(protocol, "PATIENCE_SECONDS", 0.1)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        if state == "frozen":
            listener.listen()
        assert parsed(as_a_filter(toy_model)) == direct
    assert len(caplog.records) == 1 and "running without the server" in caplog.text


def test_slow_work_is_waited_for(server, toy_model, direct, caplog, monkeypatch):
    monkeypatch.setattr(protocol, "PATIENCE_SECONDS", 1)
    monkeypatch.setattr(protocol, "HEARTBEAT_SECONDS", 0.01)
    analyse = server.analyse
    server.analyse = lambda *given: time.sleep(1.2 if given[1][0].request.head == "parser" else 0) or analyse(*given)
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


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="needs Linux's ids of threads")
def test_a_signal_that_reaches_another_thread_ends_the_server(path):
    with subprocess.Popen(["rst-serve"], env=environment(), stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "listening on" in process.stderr.readline()
            os.kill(max(set(map(int, os.listdir(f"/proc/{process.pid}/task"))) - {process.pid}), signal.SIGTERM)
            assert process.wait(30) == -signal.SIGTERM and not path.exists()
        finally:
            process.kill()


def test_a_result_made_at_the_servers_precision_is_recorded_so(toy_model, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)

    def written(folder, *options, server=()):
        command = "rst-parse", "--model", toy_model, "--to", "json", "--skip-existing", tmp_path / "a.txt"
        run(*server, *command, "-o", tmp_path / folder, *options)
        return (tmp_path / folder / "a.json").read_text()

    exact = written("exact", "--precision", "fp32")
    assert written("served", server=("rst-serve", "--precision", "fp32", "--")) == exact
    assert written("served") == written("fresh")


def test_a_fault_that_is_not_the_servers_is_reported_once(server, toy_model, caplog, monkeypatch):
    def fail(*_):
        raise rsttools.ModelError("no encoder")

    monkeypatch.setattr("rsttools.runtime.loading.load_engine", fail)
    with pytest.raises(rsttools.ModelError, match="no encoder"):
        parsed(as_a_filter(toy_model))
    assert not caplog.records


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
    assert len(os.fsencode(socket_folder(str(long)) / "rsttools-4294967294.sock")) < 104
    assert "set RSTTOOLS_SOCKET to another path" in run("rst-serve", RSTTOOLS_SOCKET=long / "s", status=1).stderr
