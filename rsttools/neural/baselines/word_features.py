"""What the BiLSTM sees of each word: section 4.3 of Braud, Lacroix and Søgaard."""

from collections import defaultdict
from collections.abc import Sequence

from rsttools.core.document import DEPREL, FORM, HEAD, ID, UPOS, XPOS, Document, Row, Sentence
from rsttools.model_files.settings import Feature

WORD_FEATURES = ("word", "htok", "hhtok")
ROOT, NONE = "ROOT", "NONE"

_SIBLING_LABELS = ("conj", "obj", "dobj", "iobj")
_COLUMN_NAMES = {XPOS: "PTB tags (XPOS)", UPOS: "UD tags (UPOS)", HEAD: "dependency parses"}
_NEEDS: dict[Feature, list[int]] = {
    "word": [],
    "ptb": [XPOS],
    "upos": [UPOS],
    "hpos": [UPOS, HEAD],
    "sleft": [UPOS, HEAD],
    "sright": [UPOS, HEAD],
}


def require_features(document: Document, features: Sequence[Feature]) -> None:
    words = [word for token in document.tokens for word in token.words]
    for column in sorted({column for feature in features for column in _NEEDS.get(feature, [HEAD])}):
        if all(word[column] == "_" for word in words):
            raise document.error(
                f"this model needs {_COLUMN_NAMES[column]}, and the input has none; "
                "give it CoNLL-U that has them, or a --tokenizer that adds them"
            )


def feature_rows(sentence: Sentence, features: Sequence[Feature]) -> list[list[str]]:
    words = [word for token in sentence.tokens for word in token.words]
    place = {word[ID]: index for index, word in enumerate(words)}
    siblings = defaultdict(list)
    for word in words:
        if word[DEPREL].partition(":")[0] in _SIBLING_LABELS:
            siblings[word[HEAD]].append(word)

    def head_of(word: Row | None) -> Row | None:
        return words[place[word[HEAD]]] if word and word[HEAD] in place else None

    def tag_of(nearest_first: list[Row]) -> str:
        return f"{nearest_first[0][UPOS]}_{nearest_first[0][DEPREL]}" if nearest_first else NONE

    rows = []
    for index, word in enumerate(words):
        head = head_of(word)
        grandparent = head_of(head)
        values = {
            "word": word[FORM],
            "ptb": word[XPOS],
            "upos": word[UPOS],
            "hlab": word[DEPREL],
            "hhlab": head[DEPREL] if head else NONE,
            "hdir": ROOT if not head else "LEFT" if place[head[ID]] < index else "RIGHT",
            "hpos": head[UPOS] if head else ROOT,
            "htok": head[FORM] if head else ROOT,
            "hhtok": grandparent[FORM] if grandparent else ROOT if head else NONE,
            "sleft": tag_of([other for other in reversed(siblings[word[HEAD]]) if place[other[ID]] < index]),
            "sright": tag_of([other for other in siblings[word[HEAD]] if place[other[ID]] > index]),
        }
        rows.append([values[feature] for feature in features])
    return rows
