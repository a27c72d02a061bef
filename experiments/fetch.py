"""Fetching corpora from their git repositories into the layout that the configs read."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import click

from rsttools import api
from rsttools.cli.command import command
from rsttools.core.errors import DataError

# The folder here, the folder in GUM, and the extension.
_GUM_FOLDERS = [("dis", "rst/lisp_binary", "dis"), ("conllu", "dep", "conllu"), ("rs4", "rst/rstweb", "rs4")]
_GUM_DEV_FOLDERS = [("dis-nary", "rst/lisp_nary", "dis"), ("rsd", "rst/dependencies", "rsd")]


def check_out(url: str, commit: str, patterns: list[str], folder: Path) -> None:
    """Only the files that match, at that commit alone: the repositories are large."""
    url = str(Path(url).resolve()) if Path(url).exists() else url
    for arguments in (
        ["init"],
        ["remote", "add", "origin", url],
        ["sparse-checkout", "set", "--no-cone", *patterns],
        ["fetch", "--depth=1", "--filter=blob:none", "origin", commit],
        ["checkout", "FETCH_HEAD"],
    ):
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise DataError(f"git {arguments[0]} failed: {' '.join(done.stderr.split())}", url)


def gum_splits(listing: str) -> dict[str, str]:
    """Each document's split. Reddit's text is masked upstream, and GENTLE is never for training."""
    splits = {}
    split = None
    for line in listing.splitlines():
        if line.startswith("#"):
            split = match[1] if (match := re.fullmatch(r"#+\s*(train|dev|test)\s*", line.lower())) else None
        elif split and (match := re.search(r"\bGUM_(?!reddit_)\w+", line)):
            splits[match[0]] = split
    return splits


def lay_out_gum(checkout: Path, target: Path) -> None:
    splits = gum_splits((checkout / "splits.md").read_text("utf-8"))
    if not splits:
        raise DataError("splits.md lists no documents under train, dev or test headings")
    for name, split in splits.items():
        for folder, upstream, extension in _GUM_FOLDERS + _GUM_DEV_FOLDERS * (split == "dev"):
            (target / split / folder).mkdir(parents=True, exist_ok=True)
            shutil.copy(checkout / upstream / f"{name}.{extension}", target / split / folder)
        api.write(api.read(checkout / "dep" / f"{name}.conllu"), target / split / "text" / f"{name}.txt")
    for licence in checkout.glob("LICENSE*"):
        shutil.copy(licence, target)


@command("fetch")
@click.argument("url")
@click.argument("commit")
@click.argument("target", type=Path)
@click.option("--gum", is_flag=True, help="Sort GUM's documents into train, dev and test.")
@click.option("--folder", default="", help="Otherwise, copy the files of this folder of the repository.")
def main(url: str, commit: str, target: Path, gum: bool, folder: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".fetch", dir=target.parent) as scratch:
        checkout, laid_out = Path(scratch, "checkout"), Path(scratch, "laid-out")
        checkout.mkdir()
        if gum:
            folders = [f"/{upstream}/" for _, upstream, _ in _GUM_FOLDERS + _GUM_DEV_FOLDERS]
            check_out(url, commit, ["/splits.md", "/LICENSE*", *folders], checkout)
            lay_out_gum(checkout, laid_out)
        else:
            check_out(url, commit, [f"/{folder}/" if folder else "/*"], checkout)
            shutil.copytree(checkout / folder, laid_out, ignore=shutil.ignore_patterns(".*"))
        laid_out.rename(target)


if __name__ == "__main__":
    main()
