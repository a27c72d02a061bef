"""The segmenter paper's sections 3.2 and 8: UDPipe's sentence starts as EDU starts, and boundaries by tag."""

from collections import defaultdict
from pathlib import Path

import click

from experiments.results import Result, write_result
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import XPOS, Document


def sentence_starts(gold: list[Document], predicted: list[Document]) -> Result:
    counts = {}
    for reference, annotated in zip(gold, predicted, strict=True):
        edu_starts = {boundary.offset for boundary in annotated.with_analysis_of(reference).boundaries}
        starts = [sentence.tokens[0].start for sentence in annotated.sentences]
        counts[reference.id] = [len(starts), sum(start not in edu_starts for start in starts)]
    return {"columns": ["sentence starts", "not EDU starts"], "documents": counts}


def by_tag(gold: list[Document], tagged: list[Document]) -> Result:
    counts: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
    for reference, annotated in zip(gold, tagged, strict=True):
        boundaries = {boundary[:2] for boundary in reference.boundaries}
        for token, other in zip(reference.tokens, annotated.tokens, strict=True):
            for index, (word, guess) in enumerate(zip(token.words, other.words, strict=True)):
                begins, right = (token.start, index) in boundaries, word[XPOS] == guess[XPOS]
                for column, counted in enumerate((True, right, begins, begins and right)):
                    counts[word[XPOS]][column] += counted
    return {"columns": ["words", "tagged right", "boundaries", "boundaries tagged right"], "tags": dict(counts)}


@command("tag_analysis")
@click.argument("prepared", type=Path)
@click.option("--gold-tags", is_flag=True, help="The treebank has PTB tags to compare with.")
@click.option("--output", required=True, type=Path)
def main(prepared: Path, gold_tags: bool, output: Path) -> None:
    def read(form: str, split: str) -> list[Document]:
        return list(api.read(prepared / form / f"{split}.conllu"))

    result = {"sentence_starts": sentence_starts(read("gold", "test"), read("udpipe-documents", "test"))}
    if gold_tags:
        result["by_tag"] = by_tag(read("gold", "train"), read("gold-tokens", "train"))
    write_result(output, result)


if __name__ == "__main__":
    main()
