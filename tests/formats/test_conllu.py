from dataclasses import replace

import conllu
import pytest

import rsttools
from rsttools.core.document import Boundary
from rsttools.core.errors import DataError
from tests.support import CASES, document, read_one, run


def rows(*words):
    return "".join(f"{id}\t{form}\t" + "_\t" * 7 + f"{misc}\n" for id, form, misc in words) + "\n"


@pytest.mark.parametrize("path", sorted(CASES.glob("conllu/*")), ids=lambda path: path.name)
def test_every_boundary_mark(path):
    (read,) = rsttools.read(path)
    assert (read.id, read.edus) == ("kettle", ["I didn't hear", "because I slept."])
    assert rsttools.write(read, format="conllu") == path.read_text()


def test_new_boundaries_replace_old_marks_and_nothing_else():
    source = "# a note\n# newdoc id = d\n#key=value\n# key = again\n" + rows(
        (1, "Go", "X=1|Discourse=ROOT:1:0|X=2"), (2, "on", "MSeg=o-n|BeginSeg=Yes"), (3, "now", "Seg=O")
    )
    read = read_one(source)
    written = rsttools.write(read.with_boundaries([Boundary(0, 0, 1.0), Boundary(6, 0, 0.75)]), format="conllu")
    assert written == "# a note\n# newdoc id = d\n#key=value\n# key = again\n" + rows(
        (1, "Go", "X=1|X=2|Seg=B-seg|SegProb=1.0000"), (2, "on", "MSeg=o-n"), (3, "now", "Seg=B-seg|SegProb=0.7500")
    )


@pytest.mark.parametrize("format", ["conllu", "tok", "json"])
def test_a_boundary_inside_a_multiword_token(format):
    source = rows((1, "Er", "Seg=B-seg"), ("2-3", "zum", "_"), (2, "zu", "_"), (3, "dem", "Seg=B-seg"), (4, "Tor", "_"))
    read = read_one(rsttools.write(read_one(source), format=format))
    assert (read.text, read.edus) == ("Er zum Tor", ["Er", "zum Tor"])
    assert read.boundaries == [Boundary(0), Boundary(3, 1)]
    moved = read.with_boundaries([Boundary(0), Boundary(3)])
    assert rsttools.evaluate(read, moved)["segmentation"]["f1"] == 50


def test_the_tree_is_written_in_gums_marks():
    written = rsttools.write(
        document("(SN:reason (EDU As it rained) (NN:list (EDU we read) (EDU and slept)))"), format="conllu"
    )
    marks = [word["misc"].get("Discourse") for sentence in conllu.parse(written) for word in sentence]
    assert list(filter(None, marks)) == ["reason:1->2:1", "ROOT:2:0", "list_m:3->2:0"]


def test_an_excerpt_keeps_its_edus_and_says_why_it_has_no_tree():
    excerpt = read_one(rows((1, "So", "Discourse=reason:7->3:0"), (2, "then", "Discourse=list_m:8->7:0")))
    assert excerpt.edus == ["So", "then"]
    with pytest.raises(DataError, match="Discourse= marks give no tree"):
        rsttools.write(excerpt)


def test_tok_ids_run_through_the_document():
    written = run("rst-tok", "--to", "tok", stdin="I didn't. Go.\n\nNow.").stdout
    assert " ".join(line.split("\t")[0] for line in written.splitlines() if "\t" in line) == "1 2-3 2 3 4 5 6 7 8"
    assert rsttools.write(read_one(written), format="text") == "I didn't. Go.\n\nNow.\n"


def test_choices_travel_in_comments():
    chosen = replace(read_one(rows((1, "Go", "_"))), language="de", model="big")
    again = read_one(rsttools.write(chosen, format="conllu"))
    assert (again.language, again.model) == ("de", "big")
    assert "rst_model" not in rsttools.write(replace(again, model=None), format="conllu")


def test_a_broken_document_leaves_the_others():
    done = run("rst-convert", "--to", "conllu", CASES / "bad/three-documents-one-broken.conllu", status=1)
    assert [line for line in done.stdout.splitlines() if "newdoc" in line] == [
        "# newdoc id = first",
        "# newdoc id = third",
    ]
    assert "one-broken.conllu:7: document second: " in done.stderr
