import pytest
from lxml import etree

import rsttools
from rsttools.core.tree import binarize
from tests.support import CORPORA, needs_corpora, read_one, visible

pytestmark = needs_corpora
DEV = CORPORA / "eng.gum/dev"


@pytest.mark.parametrize("folder", ["rs4", "rsd", "dis-nary", "conllu"])
def test_gum_dev_gives_the_published_binary_trees(folder):
    for ours, published in zip(rsttools.read(DEV / folder), rsttools.read(DEV / "dis"), strict=True):
        assert binarize(ours.tree) == published.tree
        assert list(map(visible, ours.edus)) == list(map(visible, published.edus))


def test_we_lay_out_dis_and_rsd_as_gum_does():
    for read in rsttools.read(DEV / "rs4"):
        published = (DEV / f"dis/{read.id}.dis").read_text("utf-8")
        assert rsttools.write(read.with_tree(binarize(read.tree))).split() == published.split()
        rows = [
            [[line.split("\t")[column] for column in (0, 1, 2, 6, 7)] for line in text.splitlines() if line]
            for text in (rsttools.write(read, format="rsd"), (DEV / f"rsd/{read.id}.rsd").read_text("utf-8"))
        ]
        assert rows[0] == rows[1]


def test_gums_signals_and_edges_agree_between_formats():
    for original, other in zip(rsttools.read(DEV / "rs4"), rsttools.read(DEV / "rsd"), strict=True):
        again = read_one(rsttools.write(read_one(rsttools.write(original, format="json")), format="rs4"))
        assert again.signals == original.signals and again.secondary_edges == original.secondary_edges
        assert set(other.signals) == set(original.signals)
        assert set(other.secondary_edges) == set(original.secondary_edges)


def test_conllu_passes_through_byte_for_byte_and_spells_the_text():
    for path in sorted(DEV.glob("conllu/*")):
        (read,) = rsttools.read(path)
        assert rsttools.write(read, format="conllu").rstrip() == path.read_text("utf-8").rstrip()
        assert rsttools.write(read, format="text") == (DEV / f"text/{read.id}.txt").read_text("utf-8")


@pytest.mark.parametrize(
    "corpus", ["deu.pcc", "eng.oll", "eng.rstmulti", "eng.umuc", "fas.prstc", "rus.rrg", "zho.gcdt", "eng.gum"]
)
def test_every_tree_file_converts_with_its_text_whole(corpus):
    paths = sorted((CORPORA / corpus).rglob("*.rs[34]"))
    assert paths
    for path in paths:
        (read,) = rsttools.read(path)
        text = "".join(segment.text or "" for segment in etree.parse(path).iter("segment"))
        again = read_one(rsttools.write(read))
        assert (visible(again.text), again.tree) == (visible(text), read.tree), path


def test_disrpt_tok_and_conllu_mark_the_same_boundaries():
    paths = sorted(CORPORA.glob("disrpt/*.*/*_dev.tok"))
    assert paths
    for path in paths:
        ours, theirs = (path.with_suffix(end) for end in (".conllu", ".tok"))
        assert rsttools.evaluate(ours, theirs, bootstrap=0)["segmentation"]["f1"] == 100
