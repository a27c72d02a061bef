import json
from dataclasses import replace

import pytest

import rsttools
from rsttools.core.errors import ConfigError, DataError
from rsttools.core.relations import COMMON, GUM, RSTDT, label_map
from rsttools.core.tree import relation_nodes
from tests.support import CORPORA, ROOT, document, needs_corpora, run


@pytest.mark.parametrize(
    "label, expected",
    [
        ("consequence-n-e", "Cause"),
        ("Comment-Topic", "Topic-Comment"),
        ("comment-e", "Evaluation"),
        ("TextualOrganization", "Textual-Organization"),
        ("Manner-Means", "Manner-Means"),
        ("elaboration-object-attribute-e", "Elaboration"),
        ("Same-Unit", "Same-Unit"),
    ],
)
def test_rstdt_classes(label, expected):
    assert RSTDT(label) == expected


def test_coarse_picks_the_table_that_fits():
    assert label_map("coarse", ["elaboration-additional", "joint-list", "same-unit"]) is GUM
    assert label_map("coarse", ["elaboration-additional", "List"]) is RSTDT
    with pytest.raises(DataError, match="neither.*digression"):
        label_map("coarse", ["reason", "digression"])


@pytest.mark.parametrize(
    "content",
    ["reason Cause\n", "\ufeff# mine\r\n\r\nreason\tCause\r\n", '"reason","Cause",\n,,\n', "Reason; Cause"],
)
def test_mapping_files_as_people_save_them(tmp_path, content):
    (tmp_path / "map").write_bytes(content.encode())
    mapping = label_map(str(tmp_path / "map"))
    assert (mapping("reason"), mapping("Cause"), mapping.unknown(["list", "reason"])) == ("Cause", "Cause", ["list"])


@pytest.mark.parametrize("content", ["a b\nlonely\n", "a b\na c\n", "a b\nc span\n"])
def test_a_bad_mapping_names_its_line(tmp_path, content):
    (tmp_path / "map").write_text(content)
    with pytest.raises(ConfigError, match="map:2: "):
        label_map(str(tmp_path / "map"))


def test_a_corpus_keeps_to_one_table_where_a_document_fits_both():
    stream = "".join(f"(NS:{label} (EDU a) (EDU b))\n" for label in ("reason", "elaboration-additional"))
    converted = run("rst-convert", "--to", "brackets", "--labels", "coarse", stdin=stream).stdout
    assert "NS:Explanation" in converted and "NS:Elaboration" in converted


@pytest.mark.parametrize(
    "expected, labels",
    [
        ("adversative", ["adversative-concession", "concession", "concesión", "concesio\u0301n", "kontzesioa"]),
        ("causal", ["nonvolitional-cause-e", "causemult", "resultado", "kausa"]),
        ("restatement", ["restatement-mn", "birformulazioa-nn", "summary"]),
        ("same-unit", ["same", "sameunit", "Same_Unit"]),
        ("elaboration", ["e-elaboration", "definitu-gabeko elaborazioa", "parenthetical"]),
    ],
)
def test_every_language_gets_gums_classes(expected, labels):
    assert set(map(COMMON, labels)) == {expected} == {GUM(expected)}


def test_coarse_fits_the_labels_of_every_shipped_language():
    vocabularies = json.loads((ROOT / "models/multi/manifest.json").read_text())["vocabularies"]
    labels = [name.partition(" ")[2] for name in vocabularies["labels"]]
    assert len(set(map(label_map("coarse", labels), labels))) == 15


def test_a_short_text_in_another_language_is_not_taken_for_rstdt():
    english = document("(NS:reason (EDU a) (EDU b))")
    german = replace(english, language="de")
    from_rs3 = english.with_relations(declared=[("reason", "rst"), ("e-elaboration", "rst")])
    unmarked = document("(NS:reason (EDU Wir sind gestern zu Hause geblieben,) (EDU weil es den ganzen Tag regnete.))")
    classes = [rsttools.convert(d, labels="coarse").tree.label for d in (english, german, from_rs3, unmarked)]
    assert classes == ["Explanation", "explanation", "explanation", "explanation"]


@needs_corpora
def test_every_label_of_the_treebanks_has_a_common_class():
    tables = [path.read_text().splitlines()[1:] for path in CORPORA.glob("disrpt/*/*.rels")]
    labels = {line.split("\t")[-2] for table in tables for line in table}
    assert len(labels) > 80 and not COMMON.unknown(labels)
    for corpus in ("deu.pcc", "fas.prstc"):
        trees = [document.tree for document in rsttools.convert(CORPORA / corpus / "dev", labels="coarse")]
        classes = [node.label for tree in trees for node in relation_nodes(tree)]
        assert classes and not GUM.unknown(classes) and classes == [name.lower() for name in classes]
