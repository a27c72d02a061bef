"""The encoder in each precision and on each device."""

import sys

import pytest
import torch
import transformers

import rsttools
from rsttools.core.errors import ConfigError, ModelError
from rsttools.neural.building import build_network, collect_vocabularies
from rsttools.neural.device import pick_device, pick_precision
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.reader import Reader
from rsttools.neural.kernels.int8 import Int8Linear
from rsttools.training.config_file import load_config
from tests.support import shell
from tests.toy import encoder_settings, toy_documents

pytestmark = pytest.mark.slow

needs_int8 = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="needs an x86 CPU")


def small_encoder(folder, **settings):
    return Encoder(encoder_settings(folder, **settings))


@pytest.mark.parametrize("kind", ["tiny_roberta", "tiny_bert"])
def test_our_bert_gives_what_transformers_gives(request, kind):
    folder = request.getfixturevalue(kind)
    ids = torch.randint(4, 20, (2, 30))
    expected = transformers.AutoModel.from_pretrained(folder).eval()(ids, output_hidden_states=True).hidden_states
    torch.testing.assert_close(small_encoder(folder)(ids), expected[-1])
    torch.testing.assert_close(small_encoder(folder, layers=1)(ids), expected[1])


@needs_int8
def test_int8_is_close_forward_and_backward_despite_a_huge_input():
    torch.manual_seed(0)
    exact = torch.nn.Linear(256, 64).requires_grad_(False)
    inputs = torch.randn(50, 256)
    inputs[:, 7] *= 300
    exact.weight[:, 7] /= 300
    quantised = Int8Linear(exact.weight, exact.bias, inputs[:10])
    gradient = 1e-9 * torch.randn(50, 64)
    results = []
    for linear in (exact, quantised):
        output = linear(inputs.requires_grad_())
        results.append((output, *torch.autograd.grad(output, inputs, gradient)))
    for wanted, found in zip(*results, strict=True):
        assert 0 < (found - wanted).norm() < 0.02 * wanted.norm()


@needs_int8
def test_int8_does_not_overflow_on_the_largest_inputs_and_weights():
    inputs = torch.ones(3, 256).index_fill_(1, torch.tensor([100]), 0)
    quantised = Int8Linear(torch.ones(4, 256), None, inputs)
    torch.testing.assert_close(quantised(inputs), torch.full((3, 4), 255.0), rtol=0.01, atol=0)


def test_a_tree_depends_on_neither_its_neighbours_nor_the_threads(toy_model, toy_treebank):
    first = sorted((toy_treebank / "test").iterdir())[0]
    parse = f"rst-parse --device cpu --model {toy_model} --to json"
    alone, together = (
        shell(f"{parse} {rest}").stdout for rest in (f"--threads 1 {first}", f"--threads 3 {first.parent}")
    )
    assert together.startswith(alone) and together.count("\n") == 10


@pytest.mark.parametrize(
    "capabilities, is_bert, precision",
    [
        ({"avx2": True}, True, "int8"),
        ({"avx2": True}, False, "fp32"),
        ({"avx2": True, "avx512_bf16": True}, False, "bf16"),
        ({"neon": True}, True, "fp32"),
    ],
)
def test_precision_follows_the_processor(monkeypatch, capabilities, is_bert, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    cpu = torch.device("cpu")
    assert pick_precision("auto", cpu, is_bert) == precision and pick_precision("fp32", cpu, is_bert) == "fp32"


@pytest.mark.parametrize("instructions, precision", [("amx_bf16", "bf16"), ("avx512_bf16", "int8")])
def test_only_amx_makes_bf16_the_precision_for_training_adapters(monkeypatch, instructions, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True, instructions: True})
    assert pick_precision("auto", torch.device("cpu"), True, training=True) == precision
    assert pick_precision("auto", torch.device("cpu"), True) == "int8"


@needs_int8
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_stays_level_as_ever_more_lengths_are_read():
    script = """
import resource, torch
from rsttools.neural.device import pick_device
from rsttools.neural.kernels.int8 import Int8Linear
pick_device("cpu")
linear = Int8Linear(torch.randn(256, 256), None, torch.randn(4, 256))
for lengths in (range(700, 600, -1), range(600, 100, -1)):
    for length in lengths:
        linear(torch.ones(length, 256))
    print(int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize() / 1e6)
"""
    # With malloc's threshold fixed, freed tensors go back to the system and do not blur the figure.
    done = shell("unset ONEDNN_PRIMITIVE_CACHE_CAPACITY; python", stdin=script, MALLOC_MMAP_THRESHOLD_=65536)
    early, late = map(float, done.stdout.split())
    assert late - early < 7


@pytest.mark.parametrize("precision, dtype", [("fp32", torch.float32), ("bf16", torch.bfloat16)])
def test_the_chosen_precision_is_the_one_that_runs(tiny_roberta, precision, dtype):
    encoder = small_encoder(tiny_roberta)
    used = set()
    encoder.model.layers[0].down_projection.register_forward_hook(lambda _, __, output: used.add(output.dtype))
    assert (Reader(encoder, precision).read([[5] * 30])[0].dtype, used) == (torch.float32, {dtype})


def test_what_the_hardware_lacks_is_named():
    with pytest.raises(ModelError, match="no cuda:99 device"):
        pick_device("cuda:99")
    with pytest.raises(ModelError, match="int8 needs"):
        pick_precision("int8", torch.device("cuda"), True)
    with pytest.raises(ConfigError, match="unknown precision"):
        rsttools.load(precision="fp8")


def test_every_tensor_of_a_training_step_is_on_the_networks_device(toy_config):
    """An operation on `meta` refuses a CPU tensor, as one on a GPU does."""
    documents = [rsttools.load(language="en").tokenize(document) for document in toy_documents(2)]
    documents[1].language = "other"
    config = load_config(toy_config)
    network = build_network(config, collect_vocabularies(config, documents), Reader).to("meta")
    loss = network.loss([example for document in documents for example in network.examples(document)])
    loss.backward()
    assert loss.is_meta and network.treebanks.embeddings.grad.is_meta
