import shutil
from dataclasses import replace

import pytest
import torch

import rsttools
from rsttools.core.errors import ConfigError
from rsttools.core.tree import relations_in
from rsttools.model_files.manifest import Corpus, Manifest
from rsttools.neural.building import build_network
from rsttools.neural.encoders.reader import Reader
from rsttools.training.config_file import load_config
from rsttools.training.distillation import Student
from tests.toy import toy_documents, train

pytestmark = pytest.mark.slow


def test_a_student_with_another_encoder_learns_and_is_saved_alone(
    toy_config, toy_treebank, toy_model, tiny_bert, tmp_path
):
    settings = [f"encoder.name={tiny_bert}", "encoder.tuning=whole", "training.encoder_learning_rate=0.002"]
    model = train(toy_config, tmp_path, *settings, "parser.document_size=12", f"training.teacher={toy_model}")
    gold = list(rsttools.read(toy_treebank / "test"))
    pipeline = rsttools.load(model)
    report = rsttools.evaluate(gold, [pipeline.parse(document.with_boundaries([])) for document in gold])
    assert report["parseval"]["full"]["f1"] > 90
    assert str(toy_model) not in (model / "manifest.json").read_text()


def test_a_student_lists_its_teachers_corpora(toy_config, toy_model, tmp_path):
    teacher, private = shutil.copytree(toy_model, tmp_path / "teacher"), Corpus(name="Letters", terms="Private")
    replace(Manifest.read(teacher), corpora=(private,)).write(teacher)
    student = train(toy_config, tmp_path / "student", f"training.teacher={teacher}", "training.max_steps=1")
    assert Manifest.read(student).corpora == (private,)


def test_training_brings_the_students_vectors_to_the_teachers(toy_config, toy_model):
    config = load_config(toy_config, ["parser.dropout=0", "segmenter.dropout=0"])
    documents = [rsttools.load().tokenize(document) for document in toy_documents(1)]
    network = build_network(config, Manifest.read(toy_model).vocabularies, Reader)
    student, examples = Student(network, toy_model, "en", torch.device("cpu"), "fp32"), network.examples(documents[0])
    before = student.loss(examples).item()
    # Only the projections move, so all of the gain is in the vectors' errors, which start at their weights: 8 and 4.
    optimizer = torch.optim.Adam(student.projections.parameters(), 0.03)
    for _ in range(60):
        student.loss(examples).backward()
        optimizer.step()
        optimizer.zero_grad()
    assert 6 < before - student.loss(examples).item() < 12


@pytest.mark.parametrize(
    "setting, message",
    [("architecture=parser", 'architecture = "joint"'), ("parser.paragraphs=false", "parser.paragraphs must be")],
)
def test_a_teacher_that_does_not_fit_is_refused(toy_config, toy_model, tmp_path, setting, message):
    with pytest.raises(ConfigError, match=message):
        train(toy_config, tmp_path, f"training.teacher={toy_model}", setting)


def test_a_teacher_may_have_more_labels_but_not_fewer(toy_config, toy_model, tmp_path):
    def taught(name, **labels):
        rsttools.write(toy_documents(12, 5, **labels), tmp_path / f"{name}.json")
        settings = [f"data.train={tmp_path}/{name}.json", f"training.teacher={toy_model}", "training.epochs=8"]
        return rsttools.load(train(toy_config, tmp_path / name, *settings))

    gold, student = toy_documents(10, 2), taught("fewer", both="sequence")
    labels = {label for document in gold for label in relations_in(student.parse(document.with_tree(None)).tree)}
    assert labels == {"condition", "reason", "sequence"}
    with pytest.raises(ConfigError, match="lacks the labels NS cause$"):
        taught("other", cause="cause")
