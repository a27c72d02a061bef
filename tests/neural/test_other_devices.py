"""Devices and builds of torch that fail, imitated by what they raise. `tests/gpu` runs on a real one."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
import torch

import rsttools
from rsttools.core.errors import ModelError
from rsttools.neural import device, storage
from rsttools.neural.building import build_network, collect_vocabularies
from rsttools.neural.encoders import reader
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.reader import Reader
from rsttools.neural.heads.parser import ParserHead
from rsttools.neural.kernels.gru import Gru
from rsttools.neural.kernels.int8 import Int8Linear
from rsttools.neural.network import Network
from rsttools.training import loop
from rsttools.training.config_file import load_config
from tests.neural.test_hardware import needs_int8, small_encoder
from tests.toy import encoder_settings, toy_documents

pytestmark = pytest.mark.slow

CUDA_IS_FULL = torch.OutOfMemoryError("CUDA out of memory.")
MPS_IS_FULL = RuntimeError("MPS backend out of memory (MPS allocated: 9.01 GB, max allowed: 9.07 GB).")
TEXT = "the cat slept because my aunt sang ."


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.fixture(autouse=True)
def probed_afresh(monkeypatch):
    for name in ("_automatic_device", "_int8_works"):
        monkeypatch.setattr(device, name, cache(getattr(device, name).__wrapped__))


def test_a_card_that_torch_has_no_kernels_for_gives_way_to_the_cpu_with_one_note(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", raising(RuntimeError("CUDA error: no kernel image is available\nFor debugging")))
    assert [device.pick_device("auto").type for _ in range(2)] == ["cpu", "cpu"]
    (note,) = caplog.messages
    assert "running on the CPU" in note and note.endswith("no kernel image is available")
    with pytest.raises(ModelError, match="cannot run on cuda .*no kernel image"):
        device.pick_device("cuda")


def test_a_device_number_may_start_with_a_zero(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(device, "_cuda_fault", lambda _: None)
    assert device.pick_device("cuda:01") == torch.device("cuda", 1)
    with pytest.raises(ModelError, match="no cuda:02 device"):
        device.pick_device("cuda:02")


def test_apples_gpu_is_called_from_one_thread_by_every_model(toy_model, monkeypatch):
    threads = set()
    load, forward = storage.load_network, Encoder.forward

    def load_on_the_cpu(folder, manifest, _, *rest):
        threads.add(threading.current_thread())
        return load(folder, manifest, torch.device("cpu"), *rest)

    monkeypatch.setattr(device, "pick_device", lambda _: torch.device("mps"))
    monkeypatch.setattr(storage, "load_network", load_on_the_cpu)
    monkeypatch.setattr(Encoder, "forward", lambda *given: threads.add(threading.current_thread()) or forward(*given))
    pipelines = [rsttools.load(toy_model, device="mps", threads=4) for _ in range(2)]
    with ThreadPoolExecutor(8) as callers:
        assert all(callers.map(lambda index: pipelines[index % 2].parse(TEXT * 5).tree, range(16)))
    assert len(threads) == 1


@pytest.mark.parametrize("error", [CUDA_IS_FULL, MPS_IS_FULL])
def test_encoding_takes_smaller_batches_when_memory_runs_out(tiny_roberta, monkeypatch, error):
    encoder, ids = small_encoder(tiny_roberta), torch.randint(4, 20, (150,)).tolist()
    wanted = Reader(encoder).read([ids])
    monkeypatch.setitem(reader.WINDOWS_A_BATCH, "cpu", 64)
    encoder.register_forward_pre_hook(lambda _, given: raising(error)() if len(given[0]) > room else None)
    room = 3
    torch.testing.assert_close(Reader(encoder).read([ids]), wanted)
    room = 0
    with pytest.raises(ModelError, match="GPU is out of memory"):
        Reader(encoder).read([ids])


@pytest.mark.parametrize("error", [CUDA_IS_FULL, MPS_IS_FULL, MemoryError()])
@pytest.mark.parametrize("where", [(Network, "to"), (Encoder, "set_precision"), (ParserHead, "edus")])
def test_running_out_of_memory_while_loading_or_parsing_is_one_line(toy_model, in_torch, monkeypatch, where, error):
    monkeypatch.setattr(*where, raising(error))
    with pytest.raises(ModelError, match="^the (GPU|machine) is out of memory; "):
        rsttools.load(toy_model, precision="fp32").parse(TEXT)


@pytest.mark.parametrize("error", [CUDA_IS_FULL, MPS_IS_FULL])
def test_a_batch_that_is_split_for_lack_of_memory_gives_the_unsplit_gradient(toy_config, error):
    documents = [rsttools.load().tokenize(document) for document in toy_documents(5, 1)]
    assert len({len(document.edus) for document in documents}) > 1, "weighting by document would do as well"
    config = load_config(toy_config)
    network = build_network(config, collect_vocabularies(config, documents), Reader).eval()
    batch = [example for document in documents for example in network.examples(document)]

    def step():
        network.zero_grad()
        return loop.set_gradients(network, batch), [weight.grad for weight in network.trained_weights().values()]

    unsplit, held, loss = step(), [], network.loss
    # The encoder runs out when it is given a third document before the others' memory is freed.
    network.loss = lambda part: held.append(len(part)) or loss(part)
    network.encoder.register_forward_pre_hook(lambda *_: raising(error)() if held[-1] > 2 else None)
    torch.testing.assert_close(step(), unsplit, atol=1e-5, rtol=1e-4)
    assert held == [5, 2, 2, 1]


@needs_int8
@pytest.mark.parametrize("error", [AttributeError("no qlinear_prepack"), RuntimeError("unknown overload\nschema")])
def test_without_the_int8_operators_models_run_in_fp32_with_one_note(toy_model, in_torch, monkeypatch, caplog, error):
    wanted = rsttools.write(rsttools.load(toy_model, precision="fp32").parse(TEXT), format="json")
    monkeypatch.setattr(Int8Linear, "packed", property(raising(error)))
    for precision in ("auto", "int8"):
        pipeline = rsttools.load(toy_model, device="cpu", precision=precision)
        assert rsttools.write(pipeline.parse(TEXT), format="json") == wanted
    (note,) = caplog.messages
    assert note.startswith("running in fp32") and "\n" not in note


def test_cudnn_is_never_given_more_steps_than_it_takes(monkeypatch):
    enabled = []
    monkeypatch.setattr(Gru, "forward", lambda _, steps, __: enabled.append(torch.backends.cudnn.enabled) or [steps])
    with torch.no_grad():
        for steps in (65_535, 65_536, 10):
            Gru(1, 1).run([torch.zeros(steps, 1)])
    assert enabled == [True, False, True]


@pytest.mark.parametrize("kind", ["tiny_roberta", "tiny_xlnet"])
def test_a_gpu_encodes_waiting_documents_in_one_batch_as_it_would_each_alone(request, monkeypatch, kind):
    encoder = Encoder(encoder_settings(request.getfixturevalue(kind))).eval()
    documents = [torch.randint(4, 20, (length,)).tolist() for length in (3, 17, 9, 40)]
    wanted = Reader(encoder).read(documents)
    monkeypatch.setitem(reader.WINDOWS_A_BATCH, "cpu", 64)
    batches = []
    encoder.register_forward_pre_hook(lambda _, given: batches.append(len(given[0])))
    torch.testing.assert_close(Reader(encoder).read(documents), wanted, atol=1e-4, rtol=0)
    assert batches == [6]


def test_short_texts_are_not_padded_to_the_length_of_a_long_one(tiny_roberta, monkeypatch):
    monkeypatch.setitem(reader.WINDOWS_A_BATCH, "cpu", 3)
    batches = Reader(small_encoder(tiny_roberta)).batches([10, 400, 12, 390, 9, 11])
    assert batches == [[1, 3], [2, 5, 0], [4]]


def test_apples_gpu_is_used_only_when_asked_for(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert [device.pick_device(name).type for name in ("auto", "mps")] == ["cpu", "mps"]
