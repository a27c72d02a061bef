"""The two engines give the same answers, and the one for CPUs needs no torch."""

import io
import sys
from dataclasses import make_dataclass

import pytest

import rsttools
from rsttools.core.tree import relation_nodes
from rsttools.engines.onnx.engine import has_graphs
from rsttools.model_files import shipped
from rsttools.model_files.settings import NetworkSettings, ParserSettings
from rsttools.neural.encoders.encoder import Encoder
from tests.support import ROOT, run, shell

pytestmark = pytest.mark.slow

TEXT = "\n\n".join(text.text for text in rsttools.read(ROOT / "examples/texts"))


def probabilities(document):
    nodes = list(relation_nodes(document.tree))
    return [b.probability for b in document.boundaries] + [node.probability for node in nodes]


@pytest.mark.parametrize("model", shipped.model_names())
def test_the_engines_agree_in_fp32(model, request, tmp_path, monkeypatch):
    monkeypatch.setenv("RSTTOOLS_CACHE", str(tmp_path))
    options = {"device": "cpu", "precision": "fp32", "language": "nl" if model == "multi" else "en"}
    # So that the text's EDUs are projected in several runs, as a long one's are.
    monkeypatch.setattr("rsttools.engines.onnx.engine._ROWS_A_BATCH", 7)
    by_onnx = rsttools.load(model, **options).parse(TEXT)
    assert list(tmp_path.glob("graphs-*"))
    request.getfixturevalue("in_torch")
    passes, forward = [], Encoder.forward
    monkeypatch.setattr(Encoder, "forward", lambda *given: passes.append(1) or forward(*given))
    by_torch = rsttools.load(model, **options).parse(TEXT)
    assert passes, "torch did not run"
    assert len(by_onnx.edus) > 10 and (by_onnx.edus, by_onnx.tree) == (by_torch.edus, by_torch.tree)
    assert probabilities(by_onnx) == pytest.approx(probabilities(by_torch), abs=5e-4)


def test_a_setting_that_the_graphs_do_not_list_falls_to_torch():
    with_new_setting = make_dataclass("Later", [("new", int, 0)], bases=(ParserSettings,), frozen=True, kw_only=True)
    parsers = [ParserSettings(hidden_size=8), ParserSettings(boundary="left"), with_new_setting()]
    assert [has_graphs(NetworkSettings(parser=parser)) for parser in parsers] == [True, False, False]
    assert not has_graphs(NetworkSettings(architecture="bilstm"))


@pytest.mark.engines
@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_a_records_result_depends_on_no_other_record_and_on_no_thread(precision):
    texts = [text.text for text in rsttools.read(ROOT / "examples/tutorial/corpus")]
    records = [sentence for text in texts for sentence in text.split(". ")] + [" ".join(texts)]
    one, three = (rsttools.load("en-fast", device="cpu", precision=precision, threads=count) for count in (1, 3))
    alone = [one.parse(record, id=str(number)) for number, record in enumerate(records, 1)]
    together = list(three.parse_many(records))
    assert len(alone) > 30 and list(map(probabilities, together)) == list(map(probabilities, alone))
    assert rsttools.write(together, format="json") == rsttools.write(alone, format="json")


def test_without_torch_a_model_runs_from_its_first_time_and_the_rest_says_what_it_needs(tmp_path, toy_config):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules.update(torch=None, matplotlib=None)")
    small = {"PYTHONPATH": tmp_path, "RSTTOOLS_CACHE": tmp_path / "cache", "stdin": "We left because it rained."}
    assert "causal-cause" in shell("rst-seg --model en-fast | rst-parse", **small).stdout
    for command in ("rst-signal --model en-fast", f"rst-train {toy_config}", "rst-parse --model en-fast --device cuda"):
        (line,) = shell(command, status=1, **small).stderr.splitlines()
        assert line.endswith("needs the torch extra; in rsttools' folder, run pip install '.[torch]'")


def test_onnx_runtime_reports_to_nobody():
    script = "import os, rsttools; rsttools.load('en-fast', device='cpu').parse('Hello.')"
    assert run(sys.executable, "-c", f"{script}; print(os.environ['ORT_DISABLE_TELEMETRY'])").stdout == "1\n"


def test_a_relation_keeps_its_distribution_over_labels():
    parsed = rsttools.load("en-fast").parse(TEXT)
    (read,) = rsttools.read(io.StringIO(rsttools.write(parsed, format="json")))
    for node in relation_nodes(read.tree):
        assert node.label in node.label_probabilities
        assert sum(node.label_probabilities.values()) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("option, value", [("device", "cuda"), ("precision", "bf16")])
def test_the_option_that_needs_torch_is_named(option, value, monkeypatch):
    monkeypatch.setitem(sys.modules, "rsttools.neural.device", None)
    with pytest.raises(rsttools.ConfigError, match=f"the {option} {value} needs the torch extra"):
        rsttools.load("en-fast", **{option: value}).parse("It rained.")
