"""Trees keep a document's blocks, an annotator's work, and sentences or paragraphs on request."""

import csv
import io
import json
import re
from dataclasses import replace

import pytest

import rsttools
from rsttools.core.blocks import prose_blocks
from rsttools.core.document import Block, Boundary
from rsttools.decoding.constraints import block_spans, following_blocks
from tests.support import CASES, ROOT, read_one, shell

pytestmark = pytest.mark.slow

BEES = (ROOT / "examples/texts/bees.txt").read_text()


def subtree_texts(document):
    edus = document.edu_offsets
    return {document.text[edus[node.first][0] : edus[node.last][1]] for node in document.tree.walk()}


def relations(tree):
    return {(node.span, node.nuclearity, node.label) for node in tree.walk() if node.children}


def rs3(*segments, groups=""):
    header = '<rel name="Grund" type="rst"/><rel name="unused" type="rst"/><rel name="Liste" type="multinuc"/>'
    body = "".join(f'<segment id="{id}" {link}>{text}</segment>' for id, (text, link) in enumerate(segments, 1))
    return f"<rst><header><relations>{header}</relations></header><body>{body}{groups}</body></rst>"


@pytest.mark.parametrize("name", ["documents/kiln.md", "documents/kiln.html", "text/recipe.txt"])
@pytest.mark.parametrize("decoder", ["expected", "beam"])
def test_every_section_list_and_item_is_a_subtree(fast, name, decoder):
    parsed = fast.parse(next(rsttools.read(CASES / name)), decoder=decoder)
    blocks = [
        parsed.text[b.start : b.end] for b in prose_blocks(parsed) if b.kind in ("section", "heading", "list", "item")
    ]
    assert len(blocks) > 6 and subtree_texts(parsed).issuperset(blocks)


def test_a_heading_is_the_first_half_of_its_own_section(fast):
    sections = [f"# Part {number}\n\n{BEES.partition(chr(10))[2].strip()}\n" for number in (1, 2)]
    parsed = fast.parse(read_one("\n".join(sections), "markdown"))
    assert [parsed.edus[section.children[0].last] for section in parsed.tree.children] == ["Part 1", "Part 2"]


def test_a_marker_stays_with_its_item_and_a_list_ends_its_last_edu(fast):
    document = fast.tokenize("You need:\n1. two eggs\n2. some flour\n\nThen stir.")
    everywhere = [Boundary(token.start, probability=0.9) for token in document.tokens]
    cut = document.with_boundaries(following_blocks(document, everywhere)).edus
    assert cut[3:7] == ["1. two", "eggs", "2. some", "flour"]
    uncut = document.with_boundaries(following_blocks(document, everywhere[:1])).edus
    assert uncut == ["You need:", "1. two eggs", "2. some flour", "Then stir."]


def test_a_block_that_cuts_one_of_the_users_edus_is_no_subtree():
    document = rsttools.Document.from_edus("d", ["aa", "bb cc", "dd", "ee"])
    blocks = [Block("item", 0, 5), Block("item", 6, 11), Block("item", 9, 14)]
    assert block_spans(replace(document, blocks=blocks)) == [(2, 3)]


def test_blocks_travel_down_the_pipe(fast):
    done = shell(f"rst-seg -q --model en-fast {CASES}/documents/kiln.md | rst-parse --to json")
    piped, direct = read_one(done.stdout, "json"), fast.parse(next(rsttools.read(CASES / "documents/kiln.md")))
    assert piped.blocks and (piped.text, piped.blocks, piped.meta) == (direct.text, direct.blocks, direct.meta)
    assert rsttools.write(piped) == rsttools.write(direct)


@pytest.mark.parametrize("keep", ["sentences", "paragraphs"])
def test_sentences_and_paragraphs_can_be_kept_whole(fast, keep):
    text = "Dana: We could leave now,\n\nLee: because it is late. I am tired. And\n\nDana: if it rains, we stay. Yes"
    document = read_one("We stayed in. If it rains,\nwe read.\nBut we\nleft. Then\nit stopped,\nso we ran.", "edus")
    parsed = fast.parse(text if keep == "paragraphs" else BEES, keep=keep)
    parts = (
        parsed.paragraph_offsets
        if keep == "paragraphs"
        else [(sentence.tokens[0].start, sentence.tokens[-1].end) for sentence in parsed.sentences]
    )
    assert subtree_texts(parsed).issuperset(parsed.text[start:end] for start, end in parts)
    assert fast.parse(document, keep=keep).edus == document.edus


def test_keeping_sentences_overrules_the_model(fast):
    lines = ["If", "it", "rains", "we", "stay", "because", "we", "must"]
    rows = [f"{1 + (n - 2 if n > 1 else n)}\t{word}\t_\t_\t_\t_\t_\t_\t_\t_\n" for n, word in enumerate(lines)]
    document = read_one("".join(rows[:2]) + "\n" + "".join(rows[2:]) + "\n", "conllu")
    document = document.with_boundaries([Boundary(document.tokens[index].start) for index in (0, 2, 3, 5)])
    assert "rains we stay because we must" not in subtree_texts(fast.parse(document))
    assert "rains we stay because we must" in subtree_texts(fast.parse(document, keep="sentences"))


def test_a_half_done_tree_is_finished_in_the_annotators_labels_and_shape():
    done = shell(f"rst-parse --model en-fast --keep-structure --to rs3 {CASES}/rs3/half-done.rs3")
    (begun,), finished = rsttools.read(CASES / "rs3/half-done.rs3", keep_structure=True), read_one(done.stdout)
    assert not done.stderr and not finished.relations.fragments and finished.edus == begun.edus
    assert ((2, 5), "NNNN", "list") in relations(finished.tree)
    assert set(finished.relations.declared) > set(begun.relations.declared)


def test_a_relation_may_skip_a_loose_edu(fast):
    segments = [("We left", ""), ("and we ran,", ""), ("because it rained.", 'parent="1" relname="Grund"')]
    parsed = fast.parse(read_one(rs3(*segments, ("Then we ate.", "")), keep_structure=True), keep_structure=True)
    assert ((0, 2), "NS", "Grund") in relations(parsed.tree) and len(relations(parsed.tree)) == 3


def test_a_finished_tree_is_kept_with_its_signals_and_replaced_without_the_flag(fast):
    (gold,) = rsttools.read(CASES / "rs4/signals.rs4")
    kept = fast.parse(gold, keep_structure=True, text=gold.text.replace(" ", "  "))
    assert kept.tree == gold.tree and kept.secondary_edges == gold.secondary_edges
    words = [[d.text[a:b] for signal in d.signals for a, b in signal.tokens] for d in (gold, kept)]
    assert words[0] and words[0] == words[1]
    assert not fast.parse(gold).signals


def test_text_gives_back_the_paragraphs_that_rs3_lost(fast, tmp_path):
    direct = fast.parse(BEES, id="bees")
    rsttools.write(direct.with_tree(None), tmp_path / "bees.rs3")
    rsttools.write(direct.with_tree(None), tmp_path / "wasps.rs3")
    done = shell(f"rst-parse --model en-fast --to json --text {ROOT}/examples/texts {tmp_path}", status=1)
    parsed = read_one(done.stdout)
    assert (parsed.text, parsed.paragraphs, parsed.tree) == (direct.text, direct.paragraphs, direct.tree)
    assert "document wasps" in done.stderr and "no text with this id" in done.stderr
    with pytest.raises(rsttools.DataError, match="the text differs"):
        fast.parse(direct, text="Another text.")


def test_rs3_declares_the_models_whole_inventory_or_the_users(fast, tmp_path):
    labels = json.loads((ROOT / "models/en-fast/manifest.json").read_text())["vocabularies"]["labels"]
    for result in (fast.segment(BEES), fast.parse(BEES)):
        declared = read_one(rsttools.write(result, format="rs3")).relations.declared
        assert {name for name, _ in declared} == {label.split()[1] for label in labels}
        assert {("joint-list", "multinuc"), ("causal-cause", "rst")} < set(declared)
    (tmp_path / "scheme.rs3").write_text(rs3(("Hello", "")))
    done = shell(f"rst-seg --model en-fast --to rs3 --relations {tmp_path}/scheme.rs3", stdin=BEES)
    segments = read_one(done.stdout)
    assert [name for name, _ in segments.relations.declared] == ["Grund", "Liste", "unused"] and not segments.tree


def test_doubts_list_every_choice_with_the_least_sure_first(fast):
    text = BEES + '\n=1+1 is what "Ana said to Lee about the plan to leave early after all.'
    # Without punctuation, some boundaries are nearly made.
    text += "\n" + re.sub("[.,]", "", (ROOT / "examples/tutorial/site/handbook.md").read_text().lower())
    parsed = fast.parse(text, doubts=True)
    assert parsed.tree == fast.parse(text).tree
    rows = list(csv.DictReader(io.StringIO(rsttools.write(parsed, format="doubts")), delimiter="\t"))
    assert [row["probability"] for row in rows] == sorted(row["probability"] for row in rows)
    assert sum(row["doubt"] in ("span", "label") for row in rows) == len(parsed.edus) - 1
    assert {row["choice"] for row in rows if row["doubt"] == "boundary"} == {"boundary", "none"}
    assert all(row["choice"] != row["runner_up"] and row["left"] and row["right"] for row in rows)
    assert any(row["right"].startswith("'=1+1") for row in rows)
    assert fast.parse(fast.segment(text), doubts=True).doubts == parsed.doubts


def test_an_annotators_choices_are_not_in_doubt(fast):
    (begun,) = rsttools.read(CASES / "rs3/half-done.rs3", keep_structure=True)
    doubts = fast.parse(begun, keep_structure=True, doubts=True).doubts
    assert len(doubts) == 4 and all(doubt.kind != "boundary" and doubt.edus != (2, 5) for doubt in doubts)
    with pytest.raises(rsttools.DataError, match="rst-parse --to doubts"):
        rsttools.write(begun, format="doubts")
