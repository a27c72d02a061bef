"""Other people's tools judge what we write."""

import io
from unicodedata import normalize

import pytest

import rsttools
from rsttools.core.document import Boundary
from rsttools.core.tree import Split, from_splits
from tests.support import CASES, ROOT, document, read_one, run

TEXTS = [*sorted((ROOT / "examples/texts").glob("*.txt")), CASES / "text/awkward.txt", CASES / "documents/kiln.md"]
WEB_TEXT = "It failed.Water rose\u200bfast 👩🏽\u200d🍳.\n\n\u200b\n\nWe didn't stay \u200b long."
TREES = [
    "(NS:reason (EDU We left) (EDU as it snowed.))",
    "(SN:condition (EDU If it snows,) (NS:means (NNN:list (EDU we ski,) (EDU we skate) (EDU & we sing)) (EDU aloud.)))",
    "(NS:result (SN:cause (EDU It blew,) (NN:same-unit (NS:attribute (EDU so ships) (EDU we knew)) (EDU sank,))) "
    "(NN:contrast (EDU some <fast>,) (NS:reason (EDU some slowly) (EDU being big.))))",
]


def ud_errors(content, level=1):
    from udtools import Validator

    report = io.StringIO()
    validator = Validator(lang="ud", level=level, output=report)
    validator.validate_end(validator.validate_file_handle(io.StringIO(content)))
    return report.getvalue()


def with_a_tree(tokenized):
    """Sentences as EDUs, in a right-branching tree."""
    starts = [Boundary(sentence.tokens[0].start, probability=0.5) for sentence in tokenized.sentences]
    splits = {(edu, len(starts) - 1): Split(edu, "NS", "elaboration") for edu in range(len(starts) - 1)}
    return tokenized.with_boundaries(starts).with_tree(from_splits(len(starts), splits))


@pytest.mark.parametrize("format", ["conllu", "tok"])
def test_the_ud_validator_accepts_our_tokens_and_trees(format):
    texts = [*(next(rsttools.read(path)) for path in TEXTS), rsttools.Document("web", WEB_TEXT)]
    documents = [with_a_tree(rsttools.load().tokenize(text)) for text in texts]
    assert ud_errors(rsttools.write(documents, format=format)) == ""


def test_the_ud_validator_accepts_sentence_ids_and_texts(tmp_path):
    """Level 2 also wants tags and heads, so every word is given some."""
    for folder, text in (("a", WEB_TEXT), ("b", "We didn't go. It rained.")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "x.txt").write_text(text, "utf-8")
    rows = [line.split("\t") for line in run("rst-tok", "a/x.txt", "b/x.txt", cwd=tmp_path).stdout.split("\n")]
    for row in rows:
        if row[0].isdigit():
            row[3], row[6], row[7] = ("X", "0", "root") if row[0] == "1" else ("X", "1", "dep")
    assert ud_errors("\n".join(map("\t".join, rows)), level=2) == ""


def test_decomposed_accents_are_kept_though_the_ud_validator_objects():
    text = normalize("NFD", "The café closed.")
    written = rsttools.write(rsttools.load().tokenize(text), format="conllu")
    assert text in written
    assert "unicode-normalization" in ud_errors(written)


@pytest.mark.slow
@pytest.mark.parametrize("tree", TREES)
class TestRst2dep:
    def test_it_finds_the_dependencies_in_our_rs3_that_we_write_as_rsd(self, tree):
        from rst2dep import make_rsd

        def columns(rsd):
            return [[row.split("\t")[column] for column in (0, 1, 6, 7)] for row in rsd.strip().split("\n")]

        converted = make_rsd(rsttools.write(document(tree), format="rs3"), as_text=True)
        assert columns(converted) == columns(rsttools.write(document(tree), format="rsd"))
        assert read_one(converted, "rsd").tree == document(tree).tree

    def test_it_rebuilds_the_tree_from_our_rsd(self, tree):
        from rst2dep import rsd2rs3

        assert read_one(rsd2rs3(rsttools.write(document(tree), format="rsd")), "rs3").tree == document(tree).tree

    def test_it_rebuilds_the_tree_from_our_conllu(self, tree):
        from rst2dep import conllu2rsd, rsd2rs3

        rebuilt = rsd2rs3(conllu2rsd(rsttools.write(document(tree), format="conllu")))
        assert read_one(rebuilt, "rs3").tree == document(tree).tree
