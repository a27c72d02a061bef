import os
import signal

import pytest
from hypothesis import HealthCheck, settings

import rsttools
from tests.toy import save_tiny_bert, save_tiny_encoder, toy_documents, train

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def apart_from_the_users_server_and_cache(tmp_path_factory):
    os.environ.update(RSTTOOLS_SOCKET="", RSTTOOLS_CACHE=str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return save_tiny_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def toy_model(toy_config, tmp_path_factory):
    return train(toy_config, tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def tiny_roberta(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("roberta"), "roberta")


@pytest.fixture(scope="session")
def tiny_xlnet(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("xlnet"), "xlnet")


@pytest.fixture(scope="session")
def toy_treebank(tmp_path_factory):
    folder = tmp_path_factory.mktemp("treebank")
    for seed, (split, count) in enumerate({"train": 40, "dev": 6, "test": 10}.items()):
        for document in toy_documents(count, seed):
            rsttools.write(document, folder / split / f"{document.id}.rs3")
    return folder


@pytest.fixture(scope="session")
def toy_config(toy_treebank, tiny_roberta):
    path = toy_treebank / "toy.toml"
    path.write_text(f"""
[data]
train = "{toy_treebank}/train"
dev = "{toy_treebank}/dev"

[encoder]
name = "{tiny_roberta}"
window = 20
context = 4
tuned_layers = 2
lora_rank = 4

[segmenter]
hidden_size = 32

[parser]
document_size = 16
hidden_size = 32
dropout = 0.05
decoder = "expected"

[training]
epochs = 6
learning_rate = 0.01
averaging = 0.9
""")
    return path


@pytest.fixture(scope="module")
def browser():
    from experiments.browser import chromium, has_chromium

    if not has_chromium():
        pytest.skip("needs chromium and chromedriver")
    with chromium() as chrome:
        yield chrome


@pytest.fixture
def in_torch(monkeypatch):
    """Models that load from now on run on torch, as one with no ONNX graphs does."""
    monkeypatch.setattr("rsttools.engines.onnx.loading.load_onnx_engine", lambda *_: None)
