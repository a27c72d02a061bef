import csv
import io
import json
from dataclasses import replace

import pytest
from lxml import etree

import rsttools
from rsttools import DataError
from rsttools.query.edu_places import count_words
from tests.query.samples import game
from tests.support import CASES, document, run


def counts(*arguments, **options):
    groups = rsttools.stats(*arguments, **options)["groups"]
    return {group["group"]: {row["label"]: row["count"] for row in group["labels"]} for group in groups}


def pair(id="pair", **meta):
    return replace(document("(NS:causal-cause (EDU We left) (EDU as it rained.))"), id=id, meta=meta)


def test_each_subject():
    assert counts(game(), only="j*,s*")[None] == {"joint-list": 2, "same-unit": 1}
    assert counts(game(), labels="coarse", only="e*")[None] == {"elaboration": 2, "evaluation": 1}
    assert counts(game(), "nuclearity")[None] == {"NN": 3, "NS": 3, "SN": 2}
    assert counts(game(), "depth")[None] == {0: 2, 1: 6, 2: 1}
    assert counts(game(), "edus")[None] == {2: 5, 3: 3, 8: 1}
    (source,) = rsttools.read(CASES / "rs4/signals.rs4")
    assert counts(source, "signals")[None]["dm"] == sum(signal.type == "dm" for signal in source.signals) > 0


def test_rates_and_means():
    (group,) = rsttools.stats([game(), pair()], only="joint-list")["groups"]
    (row,) = group["labels"]
    assert (group["documents"], group["words"], group["total"]) == (2, 32, 9)
    assert (row["percent"], row["per_1000_words"]) == (22.2222, 62.5)
    assert 0 <= row["percent_low"] < row["percent"] < row["percent_high"] <= 100
    (alone,) = rsttools.stats(game(), "edus")["groups"]
    assert (alone["mean"], alone["mean_low"], alone["labels"][0]["percent_low"]) == (3.0, None, None)


def test_groups():
    corpus = [pair("a", stars=10, tags=["x", "y"]), pair("b", stars=9, tags=["x"]), game()]
    by_stars = counts(corpus, by="stars", only="causal-cause")
    assert [(name, row["causal-cause"]) for name, row in by_stars.items()] == [("9", 1), ("10", 1), ("(none)", 0)]
    assert [row["causal-cause"] for row in counts(corpus, by="tags").values()] == [2, 1, 0]
    assert list(counts(corpus, by="document")) == ["a", "b", "game"]
    with pytest.raises(DataError, match="they have stars, tags"):
        counts(corpus, by="genre")


def test_level_is_the_relations_unless_it_is_metadata():
    by_level = {name: sum(row.values()) for name, row in counts(game(), by="level").items()}
    assert by_level == {"intra-sentence": 6, "inter-sentence": 1, "inter-paragraph": 1}
    assert list(counts([game(), pair(level="B2")], by="level")) == ["B2", "(none)"]


def test_words():
    assert [count_words(text) for text in ("a  b\nc", "我们走了。", "用 Python 写", "a\u3000b", "")] == [3, 5, 3, 2, 0]


def test_the_command_writes_a_table_csv_json_and_a_plot(tmp_path):
    corpus = [game(genre="=$a$ <b>"), pair(genre="talk"), pair("more", genre="talk")]
    rsttools.write(corpus, tmp_path / "in.json")

    def stats(*options, **expected):
        return run("rst-stats", "--by", "genre", *options, "in.json", cwd=tmp_path, **expected)

    rows = list(csv.reader(io.StringIO(stats("--to", "csv", "--plot", "a.svg").stdout)))
    assert rows[0][:4] == ["group", "label", "count", "expected"]
    assert {("'=$a$ <b>", "joint-list", "2"), ("talk", "joint-list", "0")} <= {tuple(row[:3]) for row in rows}
    assert {"=$a$ <b>", "talk", "joint-list"} <= set(etree.parse(tmp_path / "a.svg").getroot().itertext())
    assert ["talk", "causal-cause", "2", "100.0"] in [line.split()[:4] for line in stats().stdout.splitlines()]
    stats("--to", "json", "-o", "out")
    assert json.loads((tmp_path / "out/relations.json").read_text()) == rsttools.stats(corpus, by="genre")
    assert ".svg" in stats("--plot", "in.json", status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "of, by, name", [("relations", None, "a.png"), ("edus", None, "a.pdf"), ("depth", "document", "a.svg")]
)
def test_every_kind_of_plot(tmp_path, of, by, name):
    rsttools.stats([game(), pair()], of, by=by, plot=tmp_path / name)
    assert {"png": b"PNG", "pdf": b"%PDF", "svg": b"<svg"}[name[2:]] in (tmp_path / name).read_bytes()[:300]
