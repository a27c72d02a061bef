import json
import re
import shutil

import pytest

import rsttools
from experiments import published
from experiments.results import document_counts
from tests.support import ROOT, experiment, make, read_one, run, shell
from tests.toy import toy_documents

pytestmark = pytest.mark.slow
TAGS = {"because": "SCONJ IN", "if": "SCONJ IN", "and": "CCONJ CC", ".": "PUNCT .", ",": "PUNCT ,"}


@pytest.fixture(scope="module")
def udpipe_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("udpipe")
    sentences = []
    for document in toy_documents(20):
        for sentence in document.text.removesuffix(" .").split(" . "):
            for id, word in enumerate([*sentence.split(), "."], 1):
                columns = [id, word, word, *TAGS.get(word, "NOUN NN").split(), "_", id - 1, "dep" if id > 1 else "root"]
                sentences.append("\t".join(map(str, [*columns, "_", "_"])) + "\n" * (1 + (word == ".")))
    (folder / "toy.conllu").write_text("".join(sentences))
    (folder / "toy.toml").write_text("""
architecture = "udpipe"
data.train = "toy.conllu"
udpipe.tokenizer = "epochs=3;dimension=16;batch_size=2"
udpipe.tagger = "models=1;iterations=3"
udpipe.parser = "iterations=1;hidden_layer=10"
""")
    assert not run("rst-train", "toy.toml", "--quiet", "--output", "model", cwd=folder).stderr
    return folder / "model"


@pytest.fixture(scope="module")
def rstdt(tmp_path_factory):
    """A toy corpus laid out as the LDC ships RST-DT."""
    folder = tmp_path_factory.mktemp("rstdt")
    for seed, (split, count) in enumerate({"TRAINING": 14, "TEST": 3}.items()):
        for number, document in enumerate(toy_documents(count, seed, "reason-e", "condition", "List", "Sequence")):
            name = f"wsj_{seed}{number:03}.out" if number else f"file{seed + 1}"
            (folder / split).mkdir(exist_ok=True)
            (folder / split / name).write_text(document.text)
            (folder / split / f"{name}.edus").write_text("".join(f"  {edu}\n" for edu in document.edus))
            (folder / split / f"{name}.dis").write_text(rsttools.write(document).replace(" ._!", " .<P>_!", 1))
    return folder


def test_the_papers_segmenter_runs_on_a_trained_udpipe(udpipe_model, toy_config, tmp_path):
    settings = ["architecture=bilstm", "bilstm.hidden_size=8", "bilstm.word_size=8", f"data.tokenizer={udpipe_model}"]
    run("rst-train", toy_config, "--output", tmp_path, *(f"--set={setting}" for setting in settings))
    text = "my aunt sang because the cat slept ."
    segmented = read_one(shell(f"rst-tok --tokenizer {udpipe_model} | rst-seg --model {tmp_path}", stdin=text).stdout)
    assert segmented.edus == ["my aunt sang", "because the cat slept ."] and segmented.model is None
    because = segmented.tokens[3].words[0]
    assert because[3:5] == ["SCONJ", "IN"] and because[6].isdigit()
    assert "needs UD tags (UPOS)" in run("rst-seg", "--model", tmp_path, stdin=text, status=1).stderr


def test_the_papers_protocols_run_on_rstdts_layout(rstdt, udpipe_model, tiny_xlnet, tmp_path):
    variables = [f"RSTDT={rstdt}", f"RUNS={tmp_path}", f"UDPIPE={udpipe_model}", "DEV_DOCUMENTS=2"]
    variables += [
        f"PARSER_SIZE=encoder.name={tiny_xlnet} parser.document_size=8 parser.hidden_size=8 training.epochs=1"
    ]
    variables += ["SEGMENTER_SIZE=training.epochs=1 bilstm.hidden_size=8"]
    plan = make("-n", "paper-parser", "paper-segmenter", *variables[:3]).stdout
    assert "--set=data.dev_documents=35" in plan and "--set=seed=6" in plan and "ptb-gold" not in plan

    make("-j2", "paper-parser", *variables, "PARSER_ROWS=proposed proposed-beam", "SEEDS=1 2")
    make("-j2", "paper-segmenter", *variables, "SEGMENTER_ROWS=udpipe-words-ud-stags", "SEEDS=1")
    result = json.loads((tmp_path / "rstdt/results/parser/proposed-beam.json").read_text())
    assert ([run["seed"] for run in result["runs"]], result["scoring"]["labels"]) == ([1, 2], "rstdt")
    assert [document.id for document in document_counts(result)] == ["file2", "wsj_1001", "wsj_1002"]
    manifest = json.loads((tmp_path / "rstdt/parser/proposed/1/manifest.json").read_text())
    assert manifest["vocabularies"]["labels"] == ["NN Joint", "NN Temporal", "NS Explanation", "SN Condition"]
    tables = (tmp_path / "rstdt/tables.md").read_text()
    assert "on `proposed`" in tables and "(`udpipe-words-ud-stags`)" in tables
    assert (tmp_path / "rstdt/results/parser/boundary-vectors.png").stat().st_size


def test_the_manuals_tables_are_those_of_the_result_files(tmp_path):
    page = shutil.copy(ROOT / "docs/papers.md", tmp_path)
    experiment("tables", ROOT / "docs/results", page)
    text = (ROOT / "docs/papers.md").read_text()
    assert (tmp_path / "papers.md").read_text() == text
    rows = [*published.PARSER_ABLATIONS, *published.PARSER_TOP_SPLIT, *published.PARSER_MAIN["parseval"]]
    rows += [*published.SEGMENTER_SENTENCES, *published.SEGMENTER_DOCUMENTS]
    assert [row.name for row in rows if f"(`{row.name.format(base='frozen')}`)" not in text] == []


def test_the_equations_are_where_the_page_says():
    rows = re.findall(r"^\| .* \| `(\S+\.py)` \| (.*) \|$", (ROOT / "docs/papers.md").read_text(), re.MULTILINE)
    assert len(rows) == 10
    for file, names in rows:
        assert set(re.findall(r"\w+", names)) <= set(re.findall(r"\w+", (ROOT / "rsttools" / file).read_text())), file
