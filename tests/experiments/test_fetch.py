import pytest

import rsttools
from tests.support import make, shell
from tests.toy import toy_documents

pytestmark = pytest.mark.slow
SPLITS = "# Splits\n\n## dev\n\n  * GUM_a_one\n  * GUM_reddit_two\n\n## test\n\n  * GUM_a_three\n\n"
SPLITS += "## test2\n\n  * GENTLE_a_four\n\n## train\n\n  * GUM_a_five\n"
DISRPT = "deu.rst.pcc spa.rst.rststb por.rst.cstn nld.rst.nldt eus.rst.ert fas.rst.prstc zho.rst.gcdt fra.sdrt.annodis"
COMMIT = "git add -A && git -c user.name=test -c user.email=test@example.org commit -qm test && git rev-parse HEAD"


def test_make_data_lays_out_the_pinned_commit(tmp_path):
    upstream = tmp_path / "upstream"
    names = ["GUM_a_one", "GUM_reddit_two", "GUM_a_three", "GENTLE_a_four", "GUM_a_five"]
    files = [
        "rst/lisp_binary/{}.dis",
        "rst/lisp_nary/{}.dis",
        "rst/rstweb/{}.rs4",
        "rst/dependencies/{}.rsd",
        "dep/{}.conllu",
    ]
    documents = toy_documents(5)
    for name, document in zip(names, documents, strict=True):
        for file in files:
            rsttools.write(document, upstream / file.format(name))
    for corpus in DISRPT.split():
        rsttools.write(documents[0], upstream / f"data/{corpus}/{corpus}_dev.conllu")
    (upstream / "splits.md").write_text(SPLITS)
    commit = shell(f"git init -q && {COMMIT}", cwd=upstream).stdout.strip()
    shell(f"git rm -qr dep && {COMMIT}", cwd=upstream)

    sources = [f"{name}_{key}" for name in ("GUM", "UD", "DISRPT") for key in (f"URL={upstream}", f"COMMIT={commit}")]
    make("data", f"CORPORA={tmp_path}/corpora", *sources)
    gum = tmp_path / "corpora/eng.gum"
    assert sorted(str(path.relative_to(gum)) for path in gum.rglob("*.dis")) == [
        "dev/dis-nary/GUM_a_one.dis",
        "dev/dis/GUM_a_one.dis",
        "test/dis/GUM_a_three.dis",
        "train/dis/GUM_a_five.dis",
    ]
    assert sorted(path.name for path in (gum / "train").iterdir()) == ["conllu", "dis", "rs4", "text"]
    assert (gum / "train/text/GUM_a_five.txt").read_text() == documents[4].text + "\n"
    assert (tmp_path / "corpora/disrpt/por.rst.cstn/por.rst.cstn_dev.conllu").is_file()


def test_a_failed_fetch_leaves_nothing_behind(tmp_path):
    done = make("data-gum", f"CORPORA={tmp_path}", f"GUM_URL={tmp_path}/nowhere", status=2)
    assert "git fetch failed" in done.stderr and not list(tmp_path.iterdir())
