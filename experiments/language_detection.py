"""How often `--lang auto` is right, and how often the check of a given language objects."""

from pathlib import Path

import click

import rsttools
from experiments.markdown import fill, table
from rsttools.text.language import detect_language, known_languages, other_language
from rsttools.text.spacing import detokenized


@click.command()
@click.argument("page", type=Path)
@click.argument("corpora", nargs=-1, metavar="LANGUAGE=PATH...")
def main(page: Path, corpora: tuple[str, ...]) -> None:
    paths = dict(corpus.split("=", 1) for corpus in corpora)
    rows = []
    for language, path in paths.items():
        texts = [detokenized(document.text) for document in rsttools.read(path)]
        wrong = "de" if language == "en" else "en"
        right = sum(detect_language(text, known_languages(), paths) == language for text in texts)
        false_warnings = sum(other_language(text, language, paths) is not None for text in texts)
        warnings = sum(other_language(text, wrong, paths) == language for text in texts)
        rows.append((f"`{language}`", len(texts), right, false_warnings, warnings))
    total = ("All", *(sum(column) for column in list(zip(*rows, strict=True))[1:]))
    header = ["Language", "Documents", "Detected", "Warned of under the right language", "Under a wrong one"]
    fill(page, {"detection": table(header, [*rows, total])})


if __name__ == "__main__":
    main()
