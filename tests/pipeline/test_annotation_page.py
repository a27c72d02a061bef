import pytest

import rsttools
from rsttools.core.tree import relations_in
from tests.manual import run_page
from tests.support import ROOT


@pytest.mark.slow
def test_the_manuals_loop_ends_in_a_model_that_knows_the_annotators_labels(tmp_path):
    run_page(ROOT / "docs/annotation.md", tmp_path)
    (finished,) = rsttools.read(tmp_path / "finished")
    assert len(finished.edus) == 9 and {"contrast", "circumstance"} < set(relations_in(finished.tree))
    assert len(list(rsttools.read(tmp_path / "release"))) == 3
    assert '<rel name="circumstance" type="rst"' in (tmp_path / "library.rs3").read_text()
    assert "tikzpicture" in (tmp_path / "figure.tex").read_text()
