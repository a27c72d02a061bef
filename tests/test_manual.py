"""The runner of the manual's commands fails when a page is wrong."""

import pytest

from tests.manual import run_page


def run_text(folder, text):
    (folder / "page.md").write_text(text)
    return run_page(folder / "page.md", folder)


def test_blocks_share_a_shell_and_may_be_left_out(tmp_path):
    page = "```sh\ncd examples\n```\n<!-- not run -->\n```sh\nfalse\n```\n"
    page += "```console\n$ ls -d texts |\n  cat\ntexts\n$ yes | head -3\ny\n...\n```\n"
    assert [step.printed for step in run_text(tmp_path, page)] == ["", "texts\n", "y\ny\ny\n"]


@pytest.mark.parametrize("block", ["sh\nfalse | cat\ntrue", "console\n$ echo a\nb", "console\n$ echo a", "text\nls"])
def test_a_wrong_page_fails(tmp_path, block):
    with pytest.raises(AssertionError):
        run_text(tmp_path, f"```{block}\n```\n")
