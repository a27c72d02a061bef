"""No query recurses over a tree, or keeps the documents that it has passed."""

import gc
import weakref

import pytest

import rsttools
from experiments.answers.scale import deep_tree
from tests.query.samples import game
from tests.support import document

DEPTH = 3000


def test_a_deep_tree():
    deep = document(deep_tree(DEPTH))
    matches = list(rsttools.grep(deep, under="elaboration", satellite="^Step", level="inter-sentence"))
    assert len(matches) == DEPTH - 2 and len(matches[0].excerpt().edus) == DEPTH
    assert rsttools.stats(deep, "depth")["groups"][0]["mean"] == DEPTH / 2
    assert rsttools.prune(deep, share=0.5).edus == deep.edus[: DEPTH // 2]
    assert "".join(chunk.text for chunk in rsttools.chunk(deep)) == deep.text
    assert rsttools.write(deep, format="csv").splitlines()[-1].split(",")[5:8] == ["3000", "elaboration", "3000"]


@pytest.mark.parametrize(
    "query", [rsttools.grep, rsttools.stats, rsttools.chunk, lambda documents: rsttools.prune(documents, depth=0)]
)
def test_documents_are_let_go(query):
    given, alive = [], []

    def stream():
        for _ in range(10):
            given.append(weakref.ref(source := game()))
            yield source
        gc.collect()
        alive.append(sum(reference() is not None for reference in given))

    for _ in query(stream()):
        pass
    assert alive[0] <= 2
