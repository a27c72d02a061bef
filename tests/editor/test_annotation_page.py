import pytest

import rsttools
from rsttools.core.tree import relations_in
from rsttools.core.work import is_finished
from tests.manual import run_page
from tests.support import ROOT

TEXTS = ROOT / "examples/texts"


def correct_the_drafts(client):
    client.edit("accept_all", span=[0, len(client.state["edus"]) - 1])


def annotate_from_nothing(client, sentences):
    for offset in set(sentences) - {edu["start"] for edu in client.state["edus"]}:
        if offset < client.state["edus"][-1]["end"]:
            client.edit("split_edu", offset=offset)
    client.edit("relabel", span=[0, len(client.state["edus"]) - 1], label="joint-other", nuclearity="NN")


def take_the_firsts_choices(client):
    while not client.state["finished"]:
        edus = [[edu, edu] for edu, entry in enumerate(client.state["edus"]) if not entry["checked"]]
        nodes = [[node["first"], node["last"]] for node in client.state["nodes"] if not node["label"]]
        client.edit("take", span=edus[0] if edus else max(nodes, key=lambda span: span[1] - span[0]), side=0)


@pytest.mark.slow
def test_the_manuals_project_goes_from_raw_texts_to_a_tuned_model(start_editor, tmp_path):
    first = start_editor(TEXTS, "-o", tmp_path / "first", "--model", "en-fast")
    second = start_editor(TEXTS, "-o", tmp_path / "second", "--no-model")
    for number in range(3):
        first.open(number)
        correct_the_drafts(first)
        annotate_from_nothing(second, second.open(number)["sentences"])
    final = start_editor("--adjudicate", tmp_path / "first", tmp_path / "second", "-o", tmp_path / "final")
    for number in range(3):
        final.open(number)
        take_the_firsts_choices(final)

    run_page(ROOT / "docs/annotation.md", tmp_path)
    assert all(map(is_finished, rsttools.read(tmp_path / "final")))
    released, corrected = (
        [document.tree for document in rsttools.read(tmp_path / name)] for name in ("release", "first")
    )
    assert released == corrected
    (finished,) = rsttools.read(tmp_path / "finished")
    assert len(finished.edus) == 9 and {"contrast", "circumstance"} < set(relations_in(finished.tree))
    assert start_editor(TEXTS, "-o", tmp_path / "next", "--model", tmp_path / "my-model").open()["state"]["nodes"]
