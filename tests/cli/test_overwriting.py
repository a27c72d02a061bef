"""No command replaces its own input unless it is asked to, and then it loses no document."""

import os
import shutil

import pytest

import rsttools
from tests.support import CASES, run, shell

pytestmark = pytest.mark.slow
NARY = "(NNN:list (EDU a) (EDU b) (EDU c))\n"
BINARY = "(NN:list (EDU a) (NN:list (EDU b) (EDU c)))\n"
BINARIZE = ["rst-convert", "--to", "brackets", "--binarize"]


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold").mkdir()
    (tmp_path / "gold/x.brackets").write_text(NARY)
    return tmp_path / "gold/x.brackets"


@pytest.mark.parametrize(
    "arguments",
    ["-o gold gold", "-o gold/../gold gold/x.brackets", "-o link gold", "-o soft gold", "-o gold soft", "-o gold hard"],
)
def test_an_input_is_not_replaced_under_any_name(gold, tmp_path, arguments):
    (tmp_path / "link").symlink_to("gold")
    for folder, link in (("soft", os.symlink), ("hard", os.link)):
        (tmp_path / folder).mkdir()
        link(gold, tmp_path / folder / gold.name)
    assert "--in-place" in run(*BINARIZE, *arguments.split(), cwd=tmp_path, status=1).stderr
    assert gold.read_text() == NARY


def test_a_treebank_is_not_swapped_for_predictions(tmp_path):
    shutil.copy(CASES / "dis/other-delimiter.dis", tmp_path)
    assert "--in-place" in run("rst-parse", "-o", tmp_path, tmp_path, status=1).stderr
    assert (tmp_path / "other-delimiter.dis").read_bytes() == (CASES / "dis/other-delimiter.dis").read_bytes()


def test_stdins_file_is_an_input_too(tmp_path):
    (tmp_path / "stdin.brackets").write_text(NARY)
    shell(f"{' '.join(BINARIZE)} -o . < stdin.brackets", cwd=tmp_path, status=1)
    assert (tmp_path / "stdin.brackets").read_text() == NARY


def test_a_file_that_is_read_later_is_safe(tmp_path):
    (tmp_path / "a.edus").write_text("# newdoc id = b\nfrom a\n")
    (tmp_path / "b.edus").write_text("from b\n")
    convert = ["rst-convert", "--to", "edus", "-o", ".", "a.edus", "b.edus"]
    run(*convert, cwd=tmp_path, status=1)
    assert (tmp_path / "b.edus").read_text() == "from b\n"
    run(*convert, "--in-place", cwd=tmp_path)
    assert [(tmp_path / name).read_text() for name in ("b.edus", "b-2.edus")] == ["from a\n", "from b\n"]


@pytest.mark.parametrize("flags", [[], ["-o", "soft"]])
def test_in_place_keeps_permissions_and_links(gold, tmp_path, flags):
    gold.chmod(0o640)
    (tmp_path / "soft").mkdir()
    (tmp_path / "soft/x.brackets").symlink_to(gold)
    assert not run(*BINARIZE, "--in-place", *flags, "soft", cwd=tmp_path).stdout
    assert (gold.read_text(), gold.stat().st_mode & 0o777) == (BINARY, 0o640)
    assert (tmp_path / "soft/x.brackets").is_symlink()


def test_in_place_gives_a_file_all_its_documents_back(gold):
    gold.write_text(f"# newdoc id = p\n{NARY}# newdoc id = q\n{NARY}")
    run(*BINARIZE, "--in-place", gold)
    assert [(item.id, item.tree.nuclearity) for item in rsttools.read(gold)] == [("p", "NN"), ("q", "NN")]


@pytest.mark.parametrize("flags", [[], ["-o", "."]])
@pytest.mark.parametrize("second, shard", [("(NN:list (EDU cut short)\n", "1/1"), (NARY, "1/2")])
def test_in_place_leaves_a_file_with_a_bad_or_skipped_document(gold, flags, second, shard):
    gold.write_text(before := f"# newdoc id = x\n{NARY}# newdoc id = y\n{second}")
    done = run(*BINARIZE, "--in-place", "--shard", shard, *flags, gold.name, cwd=gold.parent, status=1)
    assert "left as it was" in done.stderr and gold.read_text() == before


def test_in_place_never_puts_another_format_into_a_file(gold):
    assert "-o DIR" in run("rst-convert", "--to", "edus", "--in-place", gold, status=1).stderr
    assert "not stdin" in run("rst-convert", "--to", "edus", "--in-place", status=2).stderr
    assert gold.read_text() == NARY


def test_the_comparison_page_does_not_replace_an_input(gold):
    assert "is an input" in run("rst-eval", gold.parent, gold, "--html", gold, status=2).stderr
    assert gold.read_text() == NARY


def test_training_does_not_replace_the_model_that_it_starts_from(toy_config, toy_model):
    done = run("rst-train", toy_config, "--set", f"training.start_from={toy_model}", "-o", toy_model, status=1)
    assert "training.start_from" in done.stderr


def test_a_write_error_names_the_file_that_was_asked_for(gold, tmp_path):
    (tmp_path / "out/x.dis").mkdir(parents=True)
    done = run("rst-convert", "--to", "dis", "-o", "out", gold, cwd=tmp_path, status=1)
    assert done.stderr == "rst-convert: out/x.dis: Is a directory\n"
    assert not list(tmp_path.rglob("*.tmp"))
