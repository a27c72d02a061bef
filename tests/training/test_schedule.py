from dataclasses import replace
from types import SimpleNamespace

import pytest

from rsttools.training.config import TrainingSettings
from rsttools.training.config_file import load_config
from rsttools.training.schedule import learning_rate_share, plan_epochs
from tests.support import ROOT
from tests.toy import toy_documents

WHOLE_DOCUMENTS = SimpleNamespace(examples=lambda document: [document])


def plan(*settings):
    documents = [
        replace(document, language=language)
        for seed, language in enumerate(("en", "xx"))
        for document in toy_documents(12, seed)
    ]
    settings = (
        "more_data.xx.train=unread",
        "training.epochs=3",
        "training.min_steps=0",
        "training.batch_edus=10",
        *settings,
    )
    return plan_epochs(WHOLE_DOCUMENTS, documents, load_config(ROOT / "examples/configs/en.toml", settings))


def test_a_batch_takes_documents_until_it_has_enough_edus():
    for *batches, _ in plan():
        sizes = [[len(document.edus) for document in batch] for batch in batches]
        assert len(sizes) > 5 and all(sum(size[:-1]) < 10 <= sum(size) for size in sizes)


def test_epochs_take_turns_through_a_treebank():
    epochs = [[document for batch in epoch for document in batch] for epoch in plan("data.percent=33")]
    english = [document.id for epoch in epochs for document in epoch if document.language == "en"]
    assert [len(epoch) for epoch in epochs] == [4 + 12] * 3 and len(set(english)) == 12


@pytest.mark.parametrize("final_share, shares", [(0, [0.5, 1, 1, 0.5, 0]), (0.5, [0.5, 1, 1, 0.75, 0.5])])
def test_the_rate_rises_and_then_falls_to_its_final_share(final_share, shares):
    settings = TrainingSettings(warmup=0.2, final_share=final_share)
    assert [learning_rate_share(settings, step, 10) for step in (0, 1, 2, 6, 10)] == shares
