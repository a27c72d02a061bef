"""Annotation schemes: a treebank's idea of an EDU, and its relations."""

GUM_SCHEME = "gum"

TREEBANK_SCHEMES = {
    "en": GUM_SCHEME,
    "de": "pcc",
    "es": "rststb",
    "eu": "ert",
    "fa": "prstc",
    "fr": "annodis",
    "nl": "nldt",
    "pt": "cstnews",
    "ru": "rrg",
    "zh": "gcdt",
    "en-oll": "oll",
    "en-rstmulti": "rstmulti",
    "en-umuc": "umuc",
}
"""Of the treebanks that the shipped models have learnt, by the code that `--lang` takes."""
