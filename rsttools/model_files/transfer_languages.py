"""The languages that a model on XLM-R can read by transfer, without a treebank or a tokenizer of their own."""

from collections.abc import Iterable

ENCODER = "xlm-roberta"

_PRETRAINED_ON = (
    "af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi hr hu hy id is it "
    "ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my ne nl no om or pa pl ps pt ro ru sa sd si sk sl so sq "
    "sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh"
)
LANGUAGES = _PRETRAINED_ON.split()

# A tokenizer goes by characters, so it is the script that matters, and for Italian and Catalan the apostrophe.
_BORROWERS = {"ru": "be bg kk ky mk mn sr uk", "fa": "ar ps sd ug ur", "fr": "ca it"}
# It has no multiword tokens and leaves unfamiliar letters together. The Chinese one would cut Japanese at every kana.
_PLAIN_TOKENIZER = "eu"


def borrowed_tokenizer(language: str) -> str | None:
    if language not in LANGUAGES:
        return None
    return next((lender for lender, codes in _BORROWERS.items() if language in codes.split()), _PLAIN_TOKENIZER)


def code_advice(learnt: Iterable[str]) -> str:
    return f"the two-letter code of a language that XLM-R knows, or one of: {', '.join(learnt)}"
