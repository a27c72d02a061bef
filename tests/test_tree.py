import pytest
from hypothesis import given

import rsttools
from rsttools.core.tree import binarize, fault, to_nary
from tests.strategies import documents
from tests.support import document, shape


@pytest.mark.parametrize(
    "label, expected",
    [
        ("NNNN:list", "(1 (2 (3 4)))"),
        ("SSNS:reason", "((1 (2 3)) 4)"),
        ("NSSS:reason", "(((1 2) 3) 4)"),
        ("NSNS:list|reason|list|cause", "(((1 2) 3) 4)"),
        ("SNNN:reason|list|list|list", "(1 (2 (3 4)))"),
    ],
)
def test_binarize(label, expected):
    assert shape(binarize(document(f"({label} (EDU a) (EDU b) (EDU c) (EDU d))").tree)) == expected


def test_a_satellite_between_nuclei_keeps_every_relation():
    original = document("(NSN:list|reason|list (EDU a) (EDU b) (EDU c))")
    written = rsttools.write(original.with_tree(binarize(original.tree)), format="brackets")
    assert written == "(NN:list (NS:reason (EDU a) (EDU b)) (EDU c))\n"


def test_nary_merges_only_right_branching_chains_of_one_relation():
    tree = document("(NN:list (NN:list (EDU a) (EDU b)) (NN:list (EDU c) (NN:sequence (EDU d) (EDU e))))").tree
    assert shape(to_nary(tree)) == "((1 2) 3 (4 5))"
    assert shape(tree) == "((1 2) (3 (4 5)))"


@given(documents())
def test_binarizing_gives_a_valid_binary_tree_that_nary_does_not_disturb(original):
    binary = binarize(original.tree)
    assert all(len(node.children) in (0, 2) and not fault(node) for node in binary.walk())
    assert {node.span for node in original.tree.walk()} <= {node.span for node in binary.walk()}
    assert binarize(to_nary(binary)) == binary
