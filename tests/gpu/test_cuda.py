"""On a real GPU. These need no network and no corpora, and `make gpu-check` runs them."""

import pytest
import torch

import rsttools
from rsttools.core.errors import ModelError
from rsttools.neural.device import pick_device
from rsttools.neural.kernels.gru import Gru
from rsttools.runtime.hardware import Hardware
from rsttools.training.config_file import load_stages
from rsttools.training.recipe import train_recipe
from tests.support import CASES, ROOT, read_one, shell

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")]
TEXTS = [*rsttools.read(ROOT / "examples/texts"), *rsttools.read(ROOT / "examples/tutorial/corpus")]


@pytest.fixture(scope="module")
def on_cpu():
    return rsttools.load("en-fast", device="cpu", precision="fp32")


@pytest.fixture(scope="module")
def on_gpu():
    return rsttools.load("en-fast", device="cuda", precision="fp32")


def test_auto_takes_the_gpu():
    assert pick_device(Hardware()).type == "cuda"


@pytest.mark.parametrize("precision, beam", [("auto", None), ("fp32", 3)])
def test_a_gpu_trains_and_parses(toy_config, toy_treebank, tmp_path, precision, beam):
    train_recipe(load_stages(toy_config), tmp_path, hardware=Hardware("cuda", precision))
    gold = list(rsttools.read(toy_treebank / "test"))
    for device in ("cuda", "cpu"):
        pipeline = rsttools.load(tmp_path, device=device, precision="fp32" if device == "cpu" else precision)
        predicted = [pipeline.parse(document.with_boundaries([]), beam=beam) for document in gold]
        assert rsttools.evaluate(gold, predicted)["parseval"]["full"]["f1"] > 90


def test_a_gpu_thins_and_learns_from_a_teacher(toy_config, toy_model, toy_treebank, tmp_path):
    config = tmp_path / "thin.toml"
    config.write_text(f"""
extends = "{toy_config}"
training.start_from = "{toy_model}"
stages = [
  {{ thinning = {{ share = 0.5, rounds = 2, steps = 6, sample = 200 }} }},
  {{ training = {{ epochs = 2, learning_rate = 0.002, batch_size = 2, teacher = "{toy_model}" }} }},
]
""")
    train_recipe(load_stages(config), tmp_path / "model", hardware=Hardware("cuda"))
    gold, pipeline = list(rsttools.read(toy_treebank / "test")), rsttools.load(tmp_path / "model", device="cuda")
    predicted = [pipeline.parse(document.with_boundaries([])) for document in gold]
    assert rsttools.evaluate(gold, predicted)["parseval"]["full"]["f1"] > 80


@pytest.mark.parametrize("options", [{}, {"beam": 3}, {"keep": "sentences", "doubts": True}])
def test_documents_in_one_batch_get_the_cpus_trees(on_cpu, on_gpu, options):
    wanted, found = (list(pipeline.parse_many(TEXTS, **options)) for pipeline in (on_cpu, on_gpu))
    assert rsttools.evaluate(wanted, found)["parseval"]["full"]["f1"] > 98


def test_an_annotators_subtrees_are_kept(on_cpu, on_gpu):
    (begun,) = rsttools.read(CASES / "rs3/half-done.rs3", keep_structure=True)
    wanted, found = (rsttools.write(pipeline.parse(begun, keep_structure=True)) for pipeline in (on_cpu, on_gpu))
    assert found == wanted


def test_the_pipe_runs_on_the_gpu():
    pipe = "rst-seg --model en-fast --device cuda | rst-parse --device cuda"
    assert read_one(shell(pipe, stdin="We stayed in because it rained.").stdout).tree.label == "causal-cause"


@torch.no_grad()
def test_more_edus_than_cudnn_takes():
    gru, edus = Gru(4, 4), torch.randn(66_000, 4)
    wanted = gru.run([edus])[0]
    torch.testing.assert_close(gru.cuda().run([edus.cuda()])[0].cpu(), wanted, atol=1e-3, rtol=0)


def test_a_full_gpu_gives_one_line(on_gpu):
    on_gpu.parse("This loads the model.")
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(0.0)
    try:
        with pytest.raises(ModelError, match="out of memory"):
            on_gpu.parse(" ".join(text.text for text in TEXTS) * 40)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert on_gpu.parse(TEXTS[0]).tree
