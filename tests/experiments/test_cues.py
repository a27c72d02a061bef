import csv
import random
import re

from experiments.cues.written import written_texts
from rsttools.core.tree import relations_in
from rsttools.runtime.model import Model
from tests.support import ROOT


def sentences(text):
    return {" ".join(re.findall(r"\w+", sentence.lower())) for sentence in re.split(r"(?<=[.!?])\s", text)}


def test_the_written_texts_cover_every_relation_and_share_no_sentence_with_the_suite():
    texts = list(written_texts(20_000, random.Random(1)))
    assert set().union(*(relations_in(text.tree) for text in texts)) == {
        name for name, _ in Model("en").relations("en")
    }
    with open(ROOT / "examples/cues/suite.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    checked = set().union(*(sentences(f"{row['left']} {row['right']}") for row in rows))
    assert len(checked) > 100 and not checked & set().union(*(sentences(text.text) for text in texts))
