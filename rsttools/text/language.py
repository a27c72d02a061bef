"""Which language a text is in.

py3langid takes about a second to load, so a text that has its expected language's common words is never shown to it.
"""

import re
import threading
from collections.abc import Collection
from functools import cache
from itertools import filterfalse
from typing import Any
from unicodedata import normalize

# Words that are common in a language and rare in its neighbours.
_COMMON_WORDS = {
    "en": "the and to that with it this you have be are from they which not but at would there their were been has "
    "she his our your my will can what when because about if by its or how who than",
    "de": "der und das nicht ist mit sich auf für ein eine einen dem von zu auch wird sind dass nach bei aus wie "
    "oder aber wir ich weil wenn im",
    "es": "el los las y una con pero muy hay sus fue también cuando ya sin hacia según puede pueden están",
    "pt": "não uma com em os ao à às é são foi seu sua também pelo pela muito já um do dos",
    "nl": "het een van zijn niet voor op ook maar naar wordt worden dat bij uit heeft deze wij ik omdat",
    "eu": "eta ez bat dira izan ere dute zen baina hau beste edo egin behar dugu ditu bere duen diren dago",
    "fr": "les des et est une dans pour pas sur au aux avec sont cette nous vous elle été ont être",
    "it": "di che è per della delle degli nel nella sono gli anche più alla questo perché essere",
    "ru": "что это как он она они был была были его который которые только если когда чтобы из очень мы также или "
    "и по для",
    "bg": "да се ще са това като че е във със",
    "uk": "і що з та це як від до який було",
    "fa": "را این است که می های برای با آن شده بود شد از",
}
_MIN_COMMON_SHARE = 0.08
_MIN_LETTERS_TO_DETECT = 8
_MIN_LETTERS_TO_OBJECT = 30
_SAMPLE_LENGTH = 3000
_SAMPLE_PARTS = 6
# How many times likelier than a preferred language, or than the expected one, another must be.
_PREFERENCE = 4.0
_CLEARLY = 100.0

_NO_LANGUAGE = "zxx"
# XLM-R has one code for Chinese, one for Norwegian and one for Arabic.
_SAME_AS = {"wuu": "zh", "yue": "zh", "nn": "no", "nb": "no", "ary": "ar", "arz": "ar"}
# Too alike for the detector to overrule the user.
_ALIKE = ({"bs", "hr", "sr"}, {"id", "ms"})
_WORD = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"://|www\.|@")
_HAN = re.compile(r"[\u3400-\u9fff]")
_KANA_OR_HANGUL = re.compile(r"[\u3040-\u30ff\uac00-\ud7af]")
_LOADING = threading.Lock()


def detect_language(text: str, candidates: Collection[str], preferred: Collection[str] = ()) -> str | None:
    """The likeliest of the `candidates`, as an ISO 639 code, or None if the text is too short to tell.

    The `preferred` ones win close calls, such as Spanish against Galician in one sentence.
    """
    sample = _sample(text)
    if _letter_count(sample) < _MIN_LETTERS_TO_DETECT:
        return None
    if "en" in candidates and _common_share(sample, "en") >= 2 * _MIN_COMMON_SHARE:
        return "en"
    weights = _weights(sample, preferred)
    return max((language for language in weights if language in candidates), key=weights.__getitem__, default=None)


def other_language(text: str, expected: str, preferred: Collection[str] = ()) -> str | None:
    """The language that the text is clearly in, if that is not the `expected` one."""
    sample = _sample(text)
    if _letter_count(sample) < _MIN_LETTERS_TO_OBJECT or _common_share(sample, expected) >= _MIN_COMMON_SHARE:
        return None
    weights = _weights(sample, preferred)
    likeliest = max(weights, key=weights.__getitem__)
    if expected not in weights or likeliest == _NO_LANGUAGE or any({expected, likeliest} <= s for s in _ALIKE):
        return None
    return likeliest if weights[likeliest] > _CLEARLY * weights[expected] else None


@cache
def known_languages() -> frozenset[str]:
    """The codes of the languages that can be detected."""
    return frozenset(_weights("", ())) - {_NO_LANGUAGE}


def _sample(text: str) -> str:
    """Parts from all through the text, so that a foreign abstract or quotation does not decide."""
    if len(text) > _SAMPLE_LENGTH:
        starts = (part * len(text) // _SAMPLE_PARTS for part in range(_SAMPLE_PARTS))
        text = " ".join(text[start : start + _SAMPLE_LENGTH // _SAMPLE_PARTS] for start in starts)
    return normalize("NFC", " ".join(filterfalse(_ADDRESS.search, text.split())))


def _letter_count(sample: str) -> int:
    """A Han character says about as much as three letters."""
    return sum(map(str.isalpha, sample)) + 2 * len(_HAN.findall(sample))


def _common_share(sample: str, language: str) -> float:
    """The share of the words that are among the language's common ones, or 0 if another language has more."""
    words = _WORD.findall(sample.lower())
    han_count = len(_HAN.findall(sample))
    if language == "zh":
        return 0.0 if _KANA_OR_HANGUL.search(sample) else float(han_count > len(words))
    counts = {code: sum(map(common.__contains__, words)) for code, common in _common_word_sets().items()}
    is_most = counts.get(language, 0) == max(counts.values())
    return counts.get(language, 0) / (len(words) + han_count) if is_most and words else 0.0


@cache
def _common_word_sets() -> dict[str, frozenset[str]]:
    return {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}


def _weights(sample: str, preferred: Collection[str]) -> dict[str, float]:
    """Each language's probability, multiplied for the preferred ones."""
    with _LOADING:
        identifier = _identifier()
    weights: dict[str, float] = {}
    for label, probability in identifier.rank(sample):
        language = _SAME_AS.get(label, label)
        weights[language] = weights.get(language, 0.0) + probability * (_PREFERENCE if language in preferred else 1)
    return weights


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
