"""Expected counts, groups, comparisons and questions about structure."""

import csv
import io
import json
from dataclasses import replace
from math import inf

import openpyxl
import pytest

import rsttools
from rsttools.core.authors import MODEL, Author
from rsttools.core.document import Signal
from rsttools.core.errors import DataError
from rsttools.core.glossary import GLOSSARY
from rsttools.core.schemes import TREEBANK_SCHEMES
from rsttools.core.tree import parts_of, relabel, relation_nodes
from rsttools.query.schemes import INVENTORIES, plain_label
from rsttools.render.statistics import as_table
from rsttools.runtime.model import Model
from tests.forking import call
from tests.support import CASES, ROOT, document, run

NESTED = (
    "(NS:adversative-concession (NS:causal-cause (EDU We left) (EDU because it rained,))"
    " (NS:adversative-antithesis (SN:contingency-condition (EDU though if it clears) (EDU we return,))"
    " (EDU not stay.)))"
)


def counts(report, column="count"):
    return {row["label"]: row[column] for group in report["groups"] for row in group["labels"]}


def study(folder):
    """Five writers who concede, and five who don't."""
    for number in range(10):
        label = "concession" if number < 5 else "cause"
        tree = document(f"(NS:{label} (EDU We left) (NS:means (EDU {'so ' * number}early) (EDU by bus.)))")
        rsttools.write(tree, folder / "trees" / ("old" if number < 5 else "young") / f"w{number}.dis")
    rows = "".join(f"w{number}.txt;{'fm'[number % 2]}\n" for number in range(1, 11))
    (folder / "writers.csv").write_text(f"\ufeffID;sex\n{rows}")


def table(command, folder):
    return list(csv.DictReader(io.StringIO(call(command, cwd=folder).stdout)))


def test_expected_counts_sum_probabilities_and_decide_the_rates():
    tree = document("(NS:cause (EDU a b) (NS:cause (EDU c) (EDU d)))")
    assert rsttools.stats(tree)["basis"] == "count" and counts(rsttools.stats(tree), "expected") == {"cause": 2}
    for node in tree.tree.walk():
        node.author = MODEL
    tree.tree.label_probabilities = {"cause": 0.6, "result": 0.4}
    report = rsttools.stats(tree)
    assert (report["basis"], counts(report)) == ("expected", {"cause": 2, "result": 0})
    assert counts(report, "expected") == {"cause": 1.6, "result": 0.4}
    assert counts(report, "per_1000_words") == {"cause": 400, "result": 100}
    assert [len(list(rsttools.grep(tree, min_label_probability=p))) for p in (0.6, 0.7)] == [1, 0]


def test_neither_letter_case_nor_a_forests_filler_changes_a_count():
    trees = [document(f"(NN:{label} (EDU a) (EDU b))") for label in ("joint-list", "Joint-list")]
    assert counts(rsttools.stats(trees)) == {"joint-list": 2}
    assert sum(counts(rsttools.stats(CASES / "rs3/half-done.rs3")).values()) == 3


@pytest.mark.parametrize(
    "condition, expected",
    [
        ({"satellite_has": "*condition"}, ["adversative-concession"]),
        ({"nucleus_has": "*condition"}, ["adversative-antithesis"]),
        ({"parent": "*concession"}, ["causal-cause", "adversative-antithesis"]),
        ({"followed_by": "*condition"}, ["causal-cause"]),
        ({"parent": "*concession", "nucleus_has": "*"}, ["adversative-antithesis"]),
        ({"satellite": ["^because", "^not"]}, ["causal-cause", "adversative-antithesis"]),
        ({"under": ["*antithesis", "*cause"]}, ["contingency-condition"]),
    ],
)
def test_structure(condition, expected):
    assert [match.label for match in rsttools.grep(document(NESTED), **condition)] == expected


def test_a_match_has_its_sides_roles_and_heads():
    rows = list(csv.DictReader(io.StringIO(run("rst-grep", "*", "--to", "csv", stdin=NESTED).stdout)))
    columns = ("nucleus_role", "satellite_role", "nucleus_head", "satellite_head")
    assert [rows[0][column] for column in columns] == ["claim", "conceded point", "We left", "we return,"]
    assert next(rsttools.grep(document("(NS:causal-result (EDU a) (EDU b))"))).roles == ("cause", "effect")


def test_the_glossary_has_every_relation_and_is_in_the_manual_and_on_the_page():
    manual = (ROOT / "docs/relations.md").read_text("utf-8")
    assert set(GLOSSARY) == {name for name, _ in Model("en").relations("en")}
    assert all(f"| `{label}` | {' | '.join(definition)} |" in manual for label, definition in GLOSSARY.items())
    assert GLOSSARY["causal-cause"].meaning in rsttools.write(document(NESTED), format="html")


def test_groups_by_folder_and_by_a_table_with_ids_on_one_side_reported(tmp_path):
    study(tmp_path)
    command = "rst-stats trees --meta writers.csv --by folder --by sex --only means --to csv"
    assert [(row["folder"], row["sex"], row["count"]) for row in table(command, tmp_path)] == [
        *(("trees/old", "f", "2"), ("trees/old", "m", "2"), ("trees/old", "(none)", "1")),
        *(("trees/young", "f", "2"), ("trees/young", "m", "3")),
    ]
    warnings = call(command, cwd=tmp_path).stderr
    assert "old/w0" in warnings and "w10.txt" in warnings
    wide = table("rst-stats trees --meta writers.csv --wide", tmp_path)
    assert [wide[1][column] for column in ("document", "sex", "concession", "cause")] == ["old/w1", "m", "1", "0"]
    assert table("rst-grep cause trees --meta writers.csv --to csv", tmp_path)[0]["sex"] == "m"


def test_connectives_are_crossed_with_the_relations_that_they_mark():
    (signalled,) = rsttools.read(CASES / "rs4/signals.rs4")
    groups = rsttools.stats([signalled], "connectives", by="relation")["groups"]
    found = {(group["group"], row["label"]) for group in groups for row in group["labels"]}
    marked = {
        (match.label, signalled.text[slice(*s.tokens[0])].lower())
        for match in rsttools.grep(signalled)
        for s in match.signals
        if s.type == "dm"
    }
    assert marked and marked <= found and ("joint-list", "(none)") in found


def test_what_two_annotators_agree_on_is_a_forest(tmp_path):
    first, second = document(NESTED), document(NESTED.replace("adversative-antithesis", "mode-manner"))
    rsttools.evaluate(first, second, agreed=tmp_path, bootstrap=0)
    (agreed,) = rsttools.read(tmp_path)
    assert [part.span for part in parts_of(agreed.tree)] == [(0, 1), (2, 3), (4, 4)]
    assert {node.label for node in relation_nodes(agreed.tree)} == {"causal-cause", "contingency-condition"}


def drafts(group, labels, count=12, scheme=None, text="We left"):
    """A model's trees of two relations, of which the second is always `joint-list`."""
    documents = []
    for number in range(count):
        label = labels[number % len(labels)]
        draft = document(f"(NS:{label} (EDU {text}) (NN:joint-list (EDU {text} {group}{number}) (EDU {text} .)))")
        for node in relation_nodes(draft.tree):
            node.author, node.probability = MODEL, 0.5
            node.label_probabilities = {node.label: 0.9, "mode-means": 0.1}
        documents.append(replace(draft, id=f"{group}{number}", meta={"group": group}, scheme=scheme))
    return documents


def as_dis(documents):
    return [replace(next(rsttools.read(io.StringIO(rsttools.write(d)))), id=d.id, meta=d.meta) for d in documents]


def compared(documents, **options):
    return {row["label"]: row for row in rsttools.stats(documents, by="group", compare=True, **options)["comparisons"]}


def test_a_comparison_in_each_format(tmp_path):
    rsttools.write(drafts("a", ["causal-cause"], 20) + drafts("b", ["mode-manner"], 20), tmp_path / "in.json")
    command = "rst-stats in.json --by group --compare"
    rows = {row["label"]: row for row in table(f"{command} --to csv --plot a.svg", tmp_path)}
    cause, never = rows["causal-cause"], rows["mode-means"]
    assert [cause[key] for key in ("count_a", "count_b", "rate_b", "basis")] == ["20", "0", "0.0", "expected"]
    assert float(cause["p_adjusted"]) < 0.01 < float(cause["log_ratio_low"]) and float(cause["log_ratio"]) == inf
    assert (never["count_a"], never["p"]) == ("0", "1.0") and "a over b" in (tmp_path / "a.svg").read_text()
    strict = json.loads(call(f"{command} --to json", cwd=tmp_path).stdout, parse_constant=pytest.fail)
    assert strict == rsttools.stats(tmp_path / "in.json", by="group", compare=True)
    assert "These figures describe the parser's output" in call(command, cwd=tmp_path).stdout


def test_what_cannot_be_compared_says_so(caplog):
    both = drafts("a", ["causal-cause"]) + drafts("b", ["causal-cause"], 1)
    assert compared(both)["causal-cause"]["p"] is None and "too few documents" in caplog.text
    assert compared(both, only="concession") == {} and "--only matches nothing" in caplog.text
    with pytest.raises(DataError, match="one group"):
        compared(both[:3])
    with pytest.raises(rsttools.ConfigError, match="mean"):
        compared(both, of="depth")


def test_all_groups_have_one_basis_and_a_persons_relation_counts_as_one():
    first, second = drafts("a", ["causal-cause"]), drafts("b", ["causal-cause"])
    report = rsttools.stats(first + as_dis(second), by="group", compare=True)
    assert report["basis"] == "count" and {row["log_ratio"] for row in report["comparisons"]} == {0}
    for node in relation_nodes(first[0].tree):
        node.author, node.probability, node.label_probabilities = Author(checked_by="ann"), None, None
    assert counts(rsttools.stats(first[:2]), "expected") == {"causal-cause": 1.9, "joint-list": 1.9, "mode-means": 0.2}


def test_conditions_choose_relations_but_all_words_count():
    corpus = [document(NESTED), document("(NS:causal-cause (EDU We left ,) (EDU as it rained .))")]
    (group,) = rsttools.stats(corpus, satellite="^because", under="*concession")["groups"]
    assert (group["documents"], group["words"], group["total"]) == (2, 18, 1)
    assert [(row["label"], row["per_1000_words"]) for row in group["labels"]] == [("causal-cause", 55.5556)]


@pytest.mark.parametrize("format", ["json", "dis"])
def test_matches_that_nest_are_counted_once_and_have_no_rates(format, caplog):
    whole = document(NESTED)
    written = rsttools.write((match.excerpt() for match in rsttools.grep(whole, "adversative-*")), format=format)
    excerpts = list(rsttools.read(io.StringIO(written)))
    report = rsttools.stats(excerpts)
    assert len(excerpts) == 2 and len(list(rsttools.grep(excerpts))) == 4 and report["groups"][0]["documents"] == 1
    assert counts(report, "percent") == counts(rsttools.stats(whole), "percent")
    assert set(counts(report, "per_1000_words").values()) == {None} and "rst-grep's conditions" in caplog.text
    assert "1,000" not in as_table(report)
    with pytest.raises(DataError, match="rst-grep's conditions"):
        rsttools.stats(excerpts, by="folder", compare=True)


def test_schemes_are_not_compared_but_by_the_users_own_mapping(tmp_path):
    def group(name, *labels):
        return [replace(document(f"(NS:{label} (EDU a) (EDU b))"), meta={"group": name}) for label in labels]

    english, german = group("en", "causal-cause", "attribution-positive"), group("de", "cause", "e-elaboration")
    stored = drafts("a", ["causal-cause"], scheme="gum") + drafts("b", ["causal-cause"], scheme="rrg")
    potsdam = group("de", *INVENTORIES["pcc"]) + group("en", *INVENTORIES["umuc"])
    for documents in (english + german, stored, potsdam, english + group("own", "foo", "bar")):
        for labels in ("fine", "common"):
            with pytest.raises(DataError, match="--scheme gum"):
                compared(documents, labels=labels)
    (tmp_path / "map.txt").write_text("cause causal\ncausal-cause causal\n")
    assert compared(english + german, labels=tmp_path / "map.txt")["causal"]["log_ratio"] == 0
    assert compared(english + stored[:12]) and compared(group("a", "foo", "list") + group("b", "bar", "baz"))


def test_each_treebanks_labels_fit_its_scheme():
    for language, scheme in TREEBANK_SCHEMES.items():
        names = {plain_label(name) for name, _ in Model("multi").relations(language)}
        assert names <= INVENTORIES[scheme], scheme


def test_words_are_not_compared_with_characters(caplog):
    chinese = drafts("c", ["causal-cause"], text="我们今天早上都走了，因为外面下大雨。")
    english = drafts("a", ["causal-cause"]) + drafts("b", ["causal-cause"])
    assert "Per 1,000 characters" in as_table(rsttools.stats(chinese))
    assert list(counts_by_group(chinese + english, "language")) == ["en", "zh"]
    with pytest.raises(DataError, match="characters"):
        compared(chinese + english[:12])
    assert compared(chinese + english)["joint-list"]["group_b"] == "b" and "b and c are not compared" in caplog.text


def counts_by_group(documents, key):
    return {group["group"]: group["total"] for group in rsttools.stats(documents, by=key)["groups"]}


def test_a_checked_sample_corrects_each_group_and_what_is_unfit_is_left_out(tmp_path):
    # The parser calls B's causes results.
    corpus = drafts("a", ["causal-cause"], 30) + drafts("b", ["causal-result"], 30)
    rsttools.write(corpus, tmp_path / "in.json")
    for finished in as_dis(drafts("a", ["causal-cause"], 8) + drafts("b", ["causal-cause"], 8)):
        rsttools.write(finished, tmp_path / f"checked/first/{finished.id}.dis")
    rsttools.write(corpus[10], tmp_path / "checked/a10.json")
    rsttools.write(document(NESTED), tmp_path / "checked/a11.dis")
    rsttools.write(document(NESTED), tmp_path / "checked/stray.dis")
    assert compared(corpus)["causal-cause"]["p"] < 0.001
    done = call("rst-stats . --by group --compare --checked checked --to json", cwd=tmp_path)
    report = json.loads(done.stdout)
    row = next(row for row in report["comparisons"] if row["label"] == "causal-cause")
    assert report["basis"] == "checked" and [group["checked"] for group in report["groups"]] == [8, 8]
    assert row["rate_a"] == row["rate_b"] == pytest.approx(1000 / 7, abs=0.001) and row["p"] > 0.9
    notes = done.stderr.splitlines()
    assert [note.rpartition(": ")[2] for note in notes[:3]] == ["a10", "a11", "stray"] and "not finished" in notes[0]
    assert "accept them in rst-edit" in notes[3]
    assert rsttools.stats(corpus, by="group", compare=True, checked=tmp_path / "checked") == report
    with pytest.raises(DataError, match="no finished tree"):
        rsttools.stats(corpus, checked=corpus)


def test_a_plot_replaces_only_our_own(tmp_path):
    plot = tmp_path / "figure.svg"
    plot.write_text("mine")
    with pytest.raises(DataError, match="--force"):
        rsttools.stats(document(NESTED), plot=plot)
    assert plot.read_text() == "mine"
    rsttools.stats(document(NESTED), plot=plot, force=True)
    rsttools.stats(drafts("a", ["mode-manner"], 2), plot=plot)
    plot.write_text(plot.read_text().replace("mode-manner", "retouched"))
    with pytest.raises(DataError, match="--force"):
        rsttools.stats(document(NESTED), plot=plot)
    assert "retouched" in plot.read_text()


def test_texts_are_parsed_and_then_paired_with_a_checked_sample_in_their_own_folder(tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.txt").write_text("We left because it rained.")
        rsttools.write(
            document("(NS:causal-result (EDU We left) (EDU because it rained.))"), tmp_path / f"ok/{name}.dis"
        )
    report = json.loads(
        run("rst-stats", ".", "--model", "en-fast", "--checked", "ok", "--to", "json", cwd=tmp_path).stdout
    )
    assert counts(report, "per_1000_words")["causal-result"] == 200 and report["parsed"]
    assert rsttools.stats(tmp_path / "a.txt", model="en-fast")["basis"] == "expected"
    (tmp_path / "c.edus").write_text("We left\nas it rained.\n")
    lengths = json.loads(call("rst-stats c.edus --of edus --to json", cwd=tmp_path).stdout)
    assert lengths["groups"][0]["mean"] == 2.5 and not lengths["parsed"]


def test_a_text_that_is_twice_in_a_group_is_named(caplog):
    (one,) = drafts("a", ["causal-cause"], 1, text="One two three four five six seven")
    rsttools.stats([one, replace(one, id="again", meta={"group": "b"})], by="group")
    assert not caplog.text
    rsttools.stats([one, replace(one, id="again")], by="group")
    assert "too narrow: again" in caplog.text


def test_a_check_must_be_of_the_parsers_own_tree_and_in_its_scheme(caplog):
    corpus = drafts("a", ["causal-cause"], 4)
    checked = as_dis(corpus)
    corpus[0].tree.author = Author(checked_by="ann")
    checked[1] = checked[1].with_tree(relabel(checked[1].tree, {"causal-cause": "kausa", "joint-list": "lista"}.get))
    assert rsttools.stats(corpus, checked=checked)["groups"][0]["checked"] == 2
    assert "own tree of it: a0" in caplog.text and "than the corpus's: a1" in caplog.text


@pytest.mark.parametrize("key", ["folder", "group"])
def test_a_sample_from_each_of_two_unequal_groups_gives_the_right_total(key, caplog):
    def corpus(label_in_a):
        documents = drafts("a", [label_in_a], 60) + drafts("b", ["causal-cause"], 12)
        return [replace(d.with_origin(source=f"{d.id[0]}/x"), meta={}) if key == "folder" else d for d in documents]

    parsed, gold = corpus("causal-result"), as_dis(corpus("causal-cause"))
    report = rsttools.stats(parsed, checked=gold[:6] + gold[-6:])
    assert counts(report, "expected")["causal-cause"] == 72 and f"weighted by {key}" in as_table(report)
    assert not caplog.text
    rsttools.stats(parsed, checked=gold[-6:])
    assert f"no checked document has the {key} a" in caplog.text


def test_checking_every_document_gives_the_figures_of_the_checked_trees():
    gold = as_dis(drafts("a", ["causal-cause", "causal-cause", "mode-manner"]))
    (corrected,) = rsttools.stats(drafts("a", ["causal-result"]), checked=gold, only="*cause")["groups"][0]["labels"]
    assert corrected | {"count": 8} == pytest.approx(rsttools.stats(gold, only="*cause")["groups"][0]["labels"][0])


def test_documents_whose_signals_nobody_marked_do_not_count_as_having_none(caplog):
    marked = [d.with_origin(format="rs4") for d in drafts("a", ["causal-cause"], 4)]
    for one in marked[:3]:
        one.signals = [Signal((1, 2), None, "dm", "dm", ((0, 2),))]
    long = document(f"({'N' * 31}:joint-list " + "(EDU a) " * 31 + ")").with_origin(format="rs4")
    for options in ({"of": "signals"}, {"unmarked": True}, {"signal": "dm"}):
        caplog.clear()
        assert rsttools.stats([*marked, long, *as_dis(marked)], **options)["groups"][0]["documents"] == 4
        assert "signals are not marked" in caplog.text
    with pytest.raises(DataError, match="only one of them has signals"):
        compared(marked + [d.with_origin(format="rs4") for d in drafts("b", ["causal-cause"])], of="signals")


def test_a_group_with_no_paragraph_breaks_is_compared_only_where_they_do_not_matter(caplog):
    kept = [replace(d, paragraphs=[d.boundaries[1].offset]) for d in drafts("a", ["causal-cause"])]
    both = kept + as_dis(drafts("b", ["causal-cause"]))
    for level in ("inter-sentence", "inter-paragraph"):
        with pytest.raises(DataError, match="paragraph breaks"):
            compared(both, level=level)
    assert "is inter-paragraph: b0" in caplog.text
    assert compared(both, level=["inter-sentence", "inter-paragraph"])
    rows = rsttools.stats(both, by=["group", "level"], compare=True)["comparisons"]
    assert {row["group_a"] for row in rows} == {"a / intra-sentence"}


@pytest.mark.parametrize(
    "first, second",
    [("reason", "reason-S"), ("causal-cause", "causal"), ("non-volitional-cause", "NonVolitional_Cause")],
)
def test_one_relation_under_two_names_is_no_finding(first, second):
    with pytest.raises(DataError, match=f"{first} against {second.lower()}"):
        compared(drafts("a", [first]) + drafts("b", [second]))


def test_a_label_that_the_other_groups_annotators_could_not_choose_is_no_finding():
    def declaring(*names):
        declared = [(name, "rst") for name in ("mode-manner", "mode-means", "purpose-goal", "topic-question", *names)]
        return [d.with_relations(declared=declared) for d in drafts("b", ["mode-manner"])]

    causes = drafts("a", ["causal-cause"])
    with pytest.raises(DataError, match=r"do not declare \(causal-cause"):
        compared(causes + declaring())
    assert compared(causes + declaring("causal-cause"))["causal-cause"]["p"] < 0.01
    assert compared(causes + drafts("b", ["causal"]), labels="coarse")["causal"]["log_ratio"] == 0


def test_messages_name_the_pattern_the_group_or_the_key(caplog):
    both = drafts("a", ["causal-cause"], text="We don't") + drafts("A", ["causal-cause"], text="We do n't")
    compared(both + drafts("lone", ["causal-cause"], 1), only="*cause,jiont-list", text="don't")
    for words in ("nothing for jiont-list;", "conditions in A, lone;", "'A' and 'a'", "few documents: lone\n"):
        assert words in caplog.text
    with pytest.raises(DataError, match="only relations have a level"):
        rsttools.stats(both, "depth", by="level")
    with pytest.raises(DataError, match="add a key"):
        rsttools.stats(both, by="level", compare=True)


def test_a_merged_cell_is_in_every_row_and_column_that_it_covers(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "mode", "use"], ["a0", "spoken"], ["a1"], ["a2", "written", "x"], ["a3", None, "y"], ["a4"]):
        book.active.append(row)
    book.active.merge_cells("B2:C3")
    book.active.merge_cells("B4:B5")
    book.save(tmp_path / "meta.xlsx")
    rows = rsttools.stats(drafts("a", ["causal-cause"], 5), wide=True, meta=tmp_path / "meta.xlsx")["documents"]
    cells = [(row["meta"]["mode"], row["meta"]["use"]) for row in rows]
    assert cells == [("spoken", "spoken")] * 2 + [("written", "x"), ("written", "y"), ("", "")]


def test_a_sample_from_one_group_of_several_is_not_taken_for_random(caplog):
    parsed = [document for group in "abc" for document in drafts(group, ["causal-result"], 16)]
    rsttools.stats(parsed, checked=as_dis(drafts("a", ["causal-cause"], 8)))
    assert "no checked document has the group b, c" in caplog.text


def test_a_condition_in_labels_that_were_mapped_away_gets_a_warning(caplog):
    corpus = drafts("a", ["causal-cause", "adversative-concession"])
    rsttools.stats(corpus, labels="coarse", under=["adversative-concession", "causal"])
    assert "no label matches 'adversative-concession'" in caplog.text


def test_a_models_trees_are_not_compared_with_others_unnoticed(caplog):
    rsttools.stats([*drafts("a", ["causal-cause"]), *as_dis(drafts("b", ["causal-cause"]))], by="group", compare=True)
    assert "the trees of b may be a person's" in caplog.text


def test_a_masked_document_is_left_out(caplog):
    masked = document("(NS:causal-cause (EDU __ ____) (EDU ___ _))")
    corpus = drafts("a", ["causal-cause"], 3)
    assert rsttools.stats([*corpus, masked])["groups"] == rsttools.stats(corpus)["groups"]
    assert "masked" in caplog.text


def test_a_relation_with_a_satellite_is_not_expected_to_be_multinuclear():
    corpus = drafts("a", ["causal-cause"], 10)
    for draft in corpus:
        draft.tree.label_probabilities = {"causal-cause": 0.6, "joint-list": 0.2, "mode-means": 0.2}
    assert counts(rsttools.stats(corpus, satellite="."), "expected") == {"causal-cause": 7.5, "mode-means": 2.5}


@pytest.mark.parametrize(
    "tree, has_gaps",
    [
        ("(NN:unattached (EDU Title) (NS:cause (EDU a) (EDU b)))", False),
        ("(NN:unattached (NS:cause (EDU a) (EDU b)) (EDU end))", True),
        ("(NS:cause (EDU a) (NN:unattached (EDU b) (EDU c)))", True),
    ],
)
def test_only_a_title_may_be_loose_without_a_warning(caplog, tree, has_gaps):
    rsttools.stats(document(tree))
    assert ("loose parts" in caplog.text) == has_gaps


def test_a_sample_in_classes_corrects_only_classes():
    parsed = drafts("a", ["causal-cause"])
    checked = list(rsttools.convert(as_dis(parsed), labels="coarse"))
    with pytest.raises(DataError, match="causal against causal-cause"):
        rsttools.stats(parsed, checked=checked)
    assert counts(rsttools.stats(parsed, checked=checked, labels="coarse"), "expected")["causal"] == 12


def test_groups_from_different_models_get_a_warning(caplog):
    corpus = [replace(d, model=model) for group, model in (("a", "en"), ("b", "en-fast")) for d in drafts(group, ["x"])]
    compared(corpus)
    assert "different models (en, en-fast)" in caplog.text


def test_a_group_whose_sample_is_unchanged_gets_a_warning(caplog):
    parsed = drafts("a", ["causal-result"]) + drafts("b", ["causal-result"])
    compared(parsed, checked=as_dis(drafts("a", ["causal-cause"], 4) + drafts("b", ["causal-result"], 4)))
    assert "in b, the checked trees are all the same" in caplog.text


def test_a_group_with_no_relations_has_no_percentages():
    corpus = drafts("a", ["causal-cause"], text="Although") + drafts("b", ["causal-cause"])
    report = rsttools.stats(corpus, by="group", satellite="^Although", only="causal-cause")
    assert [group["labels"][0]["percent"] for group in report["groups"]] == [90, None]
    assert "None" not in as_table(report)
