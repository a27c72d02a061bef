"""Finding, downloading and loading encoders, against a stand-in for Hugging Face on this machine."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import huggingface_hub
import pytest
import torch
from safetensors.torch import load_file

import rsttools
from rsttools.core.errors import ModelError
from rsttools.model_files.settings import EncoderSettings
from rsttools.neural.encoders.pretrained import load_pretrained
from tests.support import environment
from tests.toy import save_tiny_encoder, train

pytestmark = [pytest.mark.slow, pytest.mark.engines]

NAME, COMMIT = "someone/tiny", "c0" * 20


class Hub(BaseHTTPRequestHandler):
    """Has one repository, with the server's `files`. Its `refusal` is a status and an error code for any request."""

    def do_GET(self):
        if self.path.endswith("model.safetensors") and self.server.before_weights():
            self.answer(b"", 503)
        else:
            self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        path, files = urlsplit(self.path).path, self.server.files
        self.server.requests.append(path)
        if self.server.refusal:
            return self.answer(b"", *self.server.refusal)
        if self.server.busy_status and self.server.requests.count(path) <= 2:
            return self.answer(b"", self.server.busy_status)
        if "/tree/" in path:
            listing = [{"type": "file", "path": name, "size": len(files[name]), "oid": "0"} for name in files]
            return self.answer(json.dumps(listing).encode())
        if path.startswith("/api/"):
            return self.answer(json.dumps({"id": NAME, "sha": COMMIT, "siblings": []}).encode())
        name = path.rpartition("/")[2]
        return self.answer(files[name]) if name in files else self.answer(b"", 404, "EntryNotFound")

    def answer(self, body, status=200, code=""):
        self.send_response(status)
        etag = hashlib.sha1(body).hexdigest()
        headers = {"Content-Length": len(body), "ETag": etag, "X-Repo-Commit": COMMIT, "X-Error-Code": code}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        return body

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tiny_roberta, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {file.name: file.read_bytes() for file in tiny_roberta.iterdir()}
        server.refusal, server.requests, server.busy_status = None, [], None
        server.before_weights = lambda: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        # The hub's client reads its variables only when it is imported.
        endpoint, constants = f"http://127.0.0.1:{server.server_port}", huggingface_hub.constants
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("RSTTOOLS_CACHE", str(tmp_path / "ours"))
        monkeypatch.setattr(time, "sleep", lambda _: None)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
        huggingface_hub.close_session()
        yield server
        server.shutdown()
    huggingface_hub.close_session()


def load(name=NAME, revision=None, **settings):
    return load_pretrained(EncoderSettings(name=str(name), revision=revision, **settings))


def failure(*arguments):
    with pytest.raises(ModelError) as raised:
        load(*arguments)
    assert "\n" not in str(raised.value)
    return raised.value


def pickle_the_weights(hub, folder, tmp_path):
    torch.save(load_file(folder / "model.safetensors"), tmp_path / "pickled")
    del hub.files["model.safetensors"]
    hub.files["pytorch_model.bin"] = (tmp_path / "pickled").read_bytes()


@pytest.mark.parametrize("pickled", [False, True])
@pytest.mark.parametrize("first, second", [(COMMIT, None), (None, COMMIT), (None, None), ("main", "main")])
def test_a_download_is_announced_once_and_then_found_with_no_network(
    hub, tiny_roberta, tmp_path, caplog, first, second, pickled
):
    if pickled:
        pickle_the_weights(hub, tiny_roberta, tmp_path)
    assert load(revision=first).revision == COMMIT
    hub.requests.clear()
    assert load(revision=second).revision == COMMIT and not hub.requests
    assert caplog.text.count("downloading the encoder") == 1


@pytest.mark.parametrize("status", [429, 503])
def test_a_hub_that_is_busy_at_first_fails_no_run(hub, status):
    hub.busy_status = status
    assert load(revision=COMMIT).revision == COMMIT


def test_a_hub_that_is_busy_only_when_asked_for_the_weights_fails_no_run(hub):
    hub.before_weights = [False, True, True].pop
    assert load(revision=COMMIT).revision == COMMIT


def test_a_slow_hub_gets_a_notice(hub, monkeypatch, caplog):
    monkeypatch.setattr("rsttools.model_files.hub._SILENT_SECONDS", 0)
    assert load(revision=COMMIT).revision == COMMIT and "waiting for Hugging Face" in caplog.text


def test_a_download_asks_only_for_the_encoder_and_deletes_a_killed_runs_part(hub, tmp_path):
    part = tmp_path / "cache/models--someone--tiny/blobs/0.1.incomplete"
    part.parent.mkdir(parents=True)
    part.write_text("half")
    os.utime(part, (0, 0))
    load(revision=COMMIT)
    assert all(NAME in path for path in hub.requests) and not part.exists()
    assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY


def test_one_ctrl_c_ends_a_download(hub, tmp_path):
    asked, ended = threading.Event(), threading.Event()
    hub.before_weights = lambda: asked.set() or ended.wait(60)
    variables = {"HF_ENDPOINT": huggingface_hub.constants.ENDPOINT, "HF_HUB_CACHE": tmp_path, "HF_HUB_OFFLINE": 0}
    command = [sys.executable, "-c", "from rsttools.cli.models import main; main(['en'])"]
    with subprocess.Popen(command, env=environment(**variables, HF_HUB_DOWNLOAD_TIMEOUT=60)) as process:
        try:
            assert asked.wait(60)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            ended.set()
            process.kill()


def test_another_commit_is_not_taken_for_the_pinned_one(hub):
    load(revision=COMMIT)
    hub.refusal = 404, "RevisionNotFound"
    assert f"has no revision {'ab' * 20}" in str(failure(NAME, "ab" * 20))


@pytest.mark.parametrize(
    "refusal, advice",
    [
        ((404, "RepoNotFound"), "no such model"),
        ((403, "GatedRepo"), "accept its terms"),
        ((403, ""), "answered 403; check HF_TOKEN"),
        ((503, ""), "answered 503; try again later"),
    ],
)
def test_a_refusal_is_explained(hub, caplog, refusal, advice):
    hub.refusal = refusal
    assert advice in str(failure()) and "downloading" not in caplog.text


@pytest.mark.parametrize(
    "file, cause", [("model.safetensors", "has no weights"), ("config.json", "has no config.json")]
)
def test_a_repository_that_lacks_a_file_is_refused(hub, file, cause):
    del hub.files[file]
    assert cause in str(failure())


def test_a_name_that_is_neither_folder_nor_repository(hub):
    assert "is no folder" in str(failure("../no/such/folder")) and not hub.requests


def test_offline_mode_is_named_even_if_half_is_cached(hub, monkeypatch, caplog):
    huggingface_hub.hf_hub_download(NAME, "config.json")
    hub.requests.clear()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE forbids a download" in str(failure()) and not hub.requests
    assert "downloading" not in caplog.text


@pytest.mark.parametrize("blocked", ["cache", "cache/models--someone--tiny"])
def test_a_cache_that_cannot_be_written_is_named(hub, tmp_path, blocked):
    """A file in a folder's place stops root too, which permissions would not."""
    (tmp_path / blocked).parent.mkdir(exist_ok=True)
    (tmp_path / blocked).write_text("")
    message = str(failure())
    assert f"could not be saved in {tmp_path / 'cache'}" in message and "network" not in message


def test_no_network_is_named_and_not_retried(hub, monkeypatch):
    hub.shutdown()
    hub.server_close()
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("it waits to try again"))
    assert "run once with a network" in str(failure())


def test_a_network_that_swallows_everything_is_not_waited_for(hub, monkeypatch):
    ended = threading.Event()
    monkeypatch.setattr("rsttools.model_files.hub._CONNECT_SECONDS", 0.5)
    monkeypatch.setattr("socket.create_connection", lambda *_, **__: ended.wait(60))
    try:
        assert "no connection in 0.5 seconds" in str(failure())
    finally:
        ended.set()


@pytest.mark.parametrize("file", ["tokenizer.json", "config.json", "model.safetensors", "pytorch_model.bin"])
def test_a_truncated_file_is_named_and_deleting_it_mends_the_cache(hub, tiny_roberta, tmp_path, file):
    if file == "pytorch_model.bin":
        pickle_the_weights(hub, tiny_roberta, tmp_path)
    load(revision=COMMIT)
    (cached,) = (tmp_path / "cache").glob(f"*/snapshots/*/{file}")
    os.truncate(cached, cached.stat().st_size // 2)
    error = failure(NAME, COMMIT)
    assert file in error.cause and "delete it" in error.cause
    Path(error.source).unlink()
    assert load(revision=COMMIT).revision == COMMIT and cached.read_bytes() == hub.files[file]


def test_nobody_is_told_to_delete_their_own_encoder(tiny_roberta, tmp_path):
    folder = shutil.copytree(tiny_roberta, tmp_path / "mine")
    os.truncate(folder / "tokenizer.json", 10)
    error = failure(folder)
    assert error.source == str((folder / "tokenizer.json").resolve()) and "delete" not in error.cause


@pytest.mark.parametrize("layers, tuned", [(0, 2), (3, 0)])
def test_longformer_trains_and_parses(toy_config, tmp_path, layers, tuned):
    encoder = save_tiny_encoder(tmp_path / "longformer", "longformer")
    assert load(encoder).limit == 64
    settings = [f"encoder.name={encoder}", f"encoder.layers={layers}", f"encoder.tuned_layers={tuned}"]
    model = train(toy_config, tmp_path / "model", *settings, "training.epochs=1")
    assert rsttools.load(model).parse("my aunt sang because the cat slept . " * 6).tree
