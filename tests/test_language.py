from unicodedata import normalize

import pytest

from rsttools.text import language
from rsttools.text.language import detect_language, other_language
from tests.support import CORPORA, needs_corpora

TEXTS = {
    "en": "We stayed at home because it was raining, and the ferry did not sail.",
    "de": "Wir blieben zu Hause, weil es regnete und die Fähre nicht fuhr.",
    "es": "Nos quedamos en casa porque llovía y el barco no salió del puerto.",
    "pt": "Ficamos em casa porque estava chovendo e o barco não saiu do porto.",
    "nl": "We bleven thuis omdat het regende en de veerboot niet voer.",
    "eu": "Etxean geratu ginen euria ari zuelako, eta ontzia ez zen portutik atera.",
    "fr": "Nous sommes restés à la maison parce qu'il pleuvait et que le bac ne partait pas.",
    "it": "Siamo rimasti a casa perché pioveva e il traghetto non è partito.",
    "ru": "Мы остались дома, потому что шёл дождь и паром не ходил.",
    "fa": "ما در خانه ماندیم چون باران می‌بارید و کشتی از بندر حرکت نکرد.",
    "zh": "因为下雨，渡轮没有开，所以我们留在家里。",
    "ja": "雨が降っていて船が出なかったので、私たちは一日中家にいました。",
    "pl": "Zostaliśmy w domu, ponieważ padał deszcz i prom nie wypłynął.",
}


@pytest.mark.parametrize("code", TEXTS)
def test_each_language_is_detected_and_told_from_every_other(code):
    for text in (TEXTS[code], normalize("NFD", TEXTS[code]), TEXTS[code].upper()):
        assert detect_language(text, TEXTS) == code
    for expected in TEXTS.keys() - {"es", "pt"} if code in ("es", "pt") else TEXTS:
        assert other_language(TEXTS[code], expected, TEXTS) == (None if expected == code else code)


@pytest.mark.parametrize("code", sorted(TEXTS.keys() - {"ja", "pl"}))
def test_the_expected_language_needs_no_library(code, monkeypatch):
    monkeypatch.delattr(language, "_identifier")
    assert other_language(TEXTS[code], code) is None


def test_a_near_twin_of_the_expected_language_is_not_objected_to():
    croatian = "Ostali smo kod kuće jer je cijeli tjedan padala kiša, a vlak nije vozio prema kolodvoru."
    assert [other_language(croatian, code) for code in ("bs", "sr", "pl")] == [None, None, "hr"]


def test_only_candidates_are_returned():
    assert detect_language(TEXTS["pt"], ["en", "es"]) == "es"


@pytest.mark.parametrize("text", ["", "Ja.", "12 345 678 901 234 567 890 123", "https://example.de/ein/langer/pfad"])
def test_too_little_text_has_no_language(text):
    assert detect_language(text, TEXTS) is None
    assert other_language(text, "en") is None


def test_a_foreign_opening_does_not_decide():
    text = f"{TEXTS['fr']} " * 40 + f"{TEXTS['en']} " * 400
    assert (detect_language(text, TEXTS), other_language(text, "en")) == ("en", None)


@needs_corpora
def test_no_gum_document_is_objected_to():
    found = [other_language(path.read_text("utf-8"), "en") for path in CORPORA.glob("eng.gum/*/text/*")]
    assert len(found) > 200 and not any(found)
