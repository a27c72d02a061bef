"""An English treebank in the four forms that the segmenter paper trains on.

gold              the treebank's own tokens, sentences and syntax, with its EDUs
gold-tokens       the same tokens and sentences, with predicted tags and parses
udpipe-tokens     gold sentences, and everything else predicted
udpipe-documents  everything predicted
"""

from dataclasses import replace
from pathlib import Path

import click

from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import FORM, ID, LEMMA, MISC, Document, Row, Sentence
from rsttools.formats.tokens import misc
from rsttools.text.tokenizer import Tokenizer
from rsttools.training.held_out import hold_out


class Annotator(Tokenizer):
    """Tags and parses each distinct sentence once: the three predicted forms share most of theirs."""

    known: dict[tuple[str, ...], list[Row]] = {}

    def analysed(self, sentence: Sentence, tag: bool, parse: bool) -> Sentence:
        key = tuple(f"{row[ID]} {row[FORM]}" for row in sentence.rows)
        if key not in self.known:
            self.known[key] = super().analysed(sentence, tag, parse).rows
        for row, found in zip(sentence.rows, self.known[key], strict=True):
            row[LEMMA:MISC] = found[LEMMA:MISC]
        return sentence


def _without_syntax(document: Document) -> Document:
    sentences = []
    for sentence in document.sentences:
        bare = {
            id(row): misc.with_values([row[ID], row[FORM], *"_" * 8], {"SpaceAfter": misc.value_of(row, "SpaceAfter")})
            for row in sentence.rows
            if "." not in row[ID]
        }
        tokens = [token._replace(words=[bare[id(word)] for word in token.words]) for token in sentence.tokens]
        sentences.append(Sentence(sentence.comments, list(bare.values()), tokens))
    return replace(document, sentences=sentences)


def forms_of(gold: Document, splitter: Tokenizer, inside_sentences: Tokenizer) -> dict[str, Document]:
    raw = Document(gold.id, gold.text, gold.paragraphs)
    predicted = splitter.annotate(raw)
    starts = [sentence.tokens[0].start for sentence in (gold.sentences or predicted.sentences)[1:]]
    if not gold.sentences:
        # RST-DT has no sentences or tokens of its own. UDPipe's sentences stand in, where they start an EDU.
        starts = sorted(set(starts) & {boundary.offset for boundary in gold.boundaries})
        gold = inside_sentences.annotate(replace(gold.with_tree(None), paragraphs=starts))
    return {
        "gold": gold,
        "gold-tokens": splitter.annotate(_without_syntax(gold.with_boundaries([]))),
        "udpipe-tokens": inside_sentences.annotate(replace(raw, paragraphs=starts)),
        "udpipe-documents": predicted,
    }


@command("prepare")
@click.option("--train", required=True)
@click.option("--dev", required=True, help="A path, or how many training documents to hold out.")
@click.option("--test", required=True)
@click.option("--udpipe", required=True, type=Path)
@click.option("--output", required=True, type=Path)
def main(train: str, dev: str, test: str, udpipe: Path, output: Path) -> None:
    splits = {"train": list(api.read(train)), "test": list(api.read(test))}
    if dev.isdigit():
        splits["train"], splits["dev"] = hold_out(splits["train"], int(dev))
    else:
        splits["dev"] = list(api.read(dev))
    annotators = Annotator(udpipe), Annotator(udpipe, presegmented=True)
    for split, documents in splits.items():
        forms = [forms_of(document, *annotators) for document in documents]
        for name in forms[0]:
            api.write([form[name] for form in forms], output / name / f"{split}.conllu")


if __name__ == "__main__":
    main()
