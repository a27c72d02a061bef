import pytest

from rsttools.core.errors import ConfigError, DataError
from rsttools.core.relations import GUM, RSTDT, label_map
from tests.support import run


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
    with pytest.raises(DataError, match="neither.*preparation"):
        label_map("coarse", ["reason", "preparation"])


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
