"""The shipped model `multi` and its tokenizers. The first run downloads its encoder."""

import json
import shutil
from dataclasses import replace

import pytest

import rsttools
from rsttools.core.document import Boundary
from rsttools.core.relation_classes import GUM_CLASSES
from rsttools.core.tree import relations_in
from rsttools.model_files import shipped, transfer_languages
from rsttools.text.tokenizer import Tokenizer
from tests.support import CASES, CORPORA, ROOT, needs_corpora, read_items, read_one, run, shell

pytestmark = pytest.mark.slow
# Each is a text, with a bar where an EDU starts.
TEXTS = {
    "de": "Die Fähre fährt heute nicht, |weil der Sturm zu stark ist. |Wenn der Wind nachlässt, |legt sie morgen ab.",
    "pt": "A balsa não sai hoje, |porque o vento está muito forte. |Se o tempo melhorar, |ela partirá amanhã.",
    "es": "El barco no sale hoy, |porque el viento es muy fuerte. |Si el tiempo mejora, |saldrá mañana.",
    "nl": "De veerboot vaart vandaag niet, |omdat het te hard waait. |Als de wind gaat liggen, |vertrekt hij morgen.",
    "eu": "Ontzia ez da gaur aterako, |haizea oso indartsua delako. |Eguraldia hobetzen bada, |bihar aterako da.",
    "fa": "کشتی امروز حرکت نمی\u200cکند، |زیرا باد بسیار شدید است. |اگر هوا بهتر شود، |فردا حرکت می\u200cکند.",
    "zh": "因为风太大，|渡轮今天停航。|如果天气好转，|明天就会恢复。",
    "ru": "Паром сегодня не ходит, |потому что ветер слишком сильный. |Если погода улучшится, |он отправится завтра.",
    "fr": "Le bac ne part pas, |parce que l'orage est trop fort. |S'il fait beau, |il partira.",
}
CONDITION = {"es": "condición", "eu": "baldintza"} | dict.fromkeys(["zh", "ru", "fr"], "contingency-condition")
BY_TRANSFER = {
    "it": "Il traghetto oggi non parte, |perché c'è troppo vento. |Se il tempo migliora, |partirà domani.",
    "pl": "Prom dziś nie płynie, |ponieważ wiatr jest zbyt silny. |Jeśli pogoda się poprawi, |wypłynie jutro.",
    "uk": "Пором сьогодні не ходить, |бо вітер надто сильний. |Якщо погода покращиться, |він вирушить завтра.",
    "hi": "नाव आज नहीं चलेगी, |क्योंकि हवा बहुत तेज़ है। |अगर मौसम सुधरा, |तो वह कल चलेगी।",
    "ja": "風が強すぎるので、|フェリーは今日は出ません。|天気が良くなれば、|明日出発します。",
}


def edus(language):
    return [edu.strip() for edu in (TEXTS | BY_TRANSFER)[language].split("|")]


def text(language, id="text"):
    return replace(read_one((TEXTS | BY_TRANSFER)[language].replace("|", ""), "text"), id=id, language=language)


@pytest.fixture(scope="module")
def pipeline():
    pipeline = rsttools.load()
    pipeline.parse(text("de"))
    return pipeline


@pytest.mark.parametrize("language", TEXTS)
def test_raw_text_conllu_and_tok_give_the_same_edus(pipeline, language):
    tokens = pipeline.tokenize(text(language))
    assert len(tokens.sentences) == 2 and len(tokens.tokens) > 10
    inputs = [text(language), *(read_one(rsttools.write(tokens, format=name), name) for name in ("conllu", "tok"))]
    assert [pipeline.segment(document).edus for document in inputs] == [edus(language)] * 3


@pytest.mark.parametrize("language", TEXTS)
def test_trees_have_the_languages_labels_and_keep_every_character(pipeline, language):
    parsed = read_one(rsttools.write(pipeline.parse(text(language))))
    assert parsed.edus == edus(language) and CONDITION.get(language, "condition") in relations_in(parsed.tree)
    assert "contingency" in relations_in(rsttools.convert(parsed, labels="coarse").tree)


@pytest.mark.parametrize("language", BY_TRANSFER)
def test_other_languages_get_gums_trees_and_one_warning(pipeline, language, caplog):
    parsed, _ = pipeline.parse_many([text(language)] * 2)
    assert len(parsed.edus) >= 3 and relations_in(parsed.tree) <= GUM_CLASSES.keys()
    assert {"contingency-condition", "context-circumstance"} & relations_in(parsed.tree)
    (warning,) = caplog.messages
    assert f"no {language}," in warning and "unscored" in warning


def test_a_pipe_detects_another_language_and_warns_once(pipeline):
    done = shell("rst-seg --lang auto | rst-parse --to json", stdin=text("pl").text)
    (warning,) = done.stderr.splitlines()
    assert read_one(done.stdout).language == "pl" and "by transfer" in warning


def test_japanese_is_cut_at_its_own_punctuation():
    document = rsttools.load(language="ja").tokenize("風が強いので、船は出ません。「明日は出ます」と聞いた。")
    sentences = [[document.text[token.start : token.end] for token in each.tokens] for each in document.sentences]
    assert sentences == [
        ["風が強いので", "、", "船は出ません", "。"],
        ["「", "明日は出ます", "」", "と聞いた", "。"],
    ]


def test_every_language_of_the_encoder_has_a_tokenizer():
    assert all(shipped.tokenizer_file(code).is_file() for code in transfer_languages.LANGUAGES)


def test_gums_scheme_gives_gums_labels_and_travels_down_the_pipe(pipeline):
    native = pipeline.parse(text("de"))
    piped = read_one(shell("rst-seg --lang de --scheme gum | rst-parse --to json", stdin=native.text).stdout)
    assert (native.scheme, piped.scheme, piped.language) == ("pcc", "gum", "de")
    assert "contingency-condition" in relations_in(piped.tree) <= GUM_CLASSES.keys()


def test_another_scheme_replaces_a_models_edus_and_keeps_a_persons(pipeline):
    in_gum = rsttools.load(scheme="gum")
    in_gum.analyse = pipeline.analyse
    native = pipeline.segment(text("de"))
    by_model = native.with_boundaries(native.boundaries[:2])
    by_person = native.with_boundaries([Boundary(boundary.offset) for boundary in by_model.boundaries])
    assert pipeline.parse(by_model).edus == in_gum.parse(by_person).edus == by_model.edus
    assert in_gum.parse(by_model).edus == in_gum.segment(text("de")).edus != by_model.edus


def test_the_language_travels_down_the_pipe(pipeline):
    done = shell("rst-seg --lang de | rst-parse", stdin=text("de").text)
    assert done.stdout == rsttools.write(pipeline.parse(text("de"))) and not done.stderr


def test_a_stream_of_many_languages_notes_each_unscored_one_once(pipeline):
    stream = rsttools.write([text(code, f"{code}{copy}") for code in TEXTS for copy in (1, 2)], format="json")
    done = run("rst-parse", "--to", "json", stdin=stream)
    models = dict.fromkeys(TEXTS, "multi") | {"de": "multi"}
    assert [(item.language, item.model) for item in read_items(done.stdout)][::2] == list(models.items())
    assert [line.split(" trees")[0][-2:] for line in done.stderr.splitlines()] == ["fr"]


@pytest.mark.parametrize("command", ["rst-tok", "rst-seg"])
def test_an_unknown_language_lists_the_known_ones(command):
    (line,) = run(command, "--lang", "tlh", stdin="Qapla'.", status=1).stderr.splitlines()
    assert sorted(line.split("one of: ")[1].split(", ")) == sorted(["en", *TEXTS])


def test_a_boundary_cuts_a_chinese_token_of_ours_but_not_the_users(pipeline, monkeypatch):
    raw = replace(read_one("政府表示明天会下雨。", "text"), language="zh")
    monkeypatch.setattr(Tokenizer, "_split", lambda *_: iter([[((0, 2), []), ((2, 6), []), ((6, 10), [])]]))
    users = pipeline.tokenize(raw)
    assert pipeline.segment(users).edus == [raw.text] and pipeline.segment(users).tokens == users.tokens
    ours = read_one(rsttools.write(pipeline.segment(raw), format="conllu"))
    assert ours.edus == ["政府表示", "明天会下雨。"] and len(ours.tokens) == 4


def test_a_non_joiner_changes_no_decision(pipeline):
    without = replace(text("fa"), text=text("fa").text.replace("\u200c", ""))
    assert pipeline.parse(without).tree == pipeline.parse(text("fa")).tree


def test_the_manuals_new_language(pipeline, tmp_path):
    folder = shutil.copytree(ROOT / "examples/new-language", tmp_path / "example")
    script = (ROOT / "docs/languages.md").read_text().split("cd examples/new-language\n")[1].split("```")[0]
    parsed = read_one(shell(f"set -e\n{script}", cwd=folder).stdout)
    assert parsed.edus == ["Siamo rimasti a casa", "perché pioveva."] and parsed.tree.label == "causal-cause"


@needs_corpora
def test_a_translation_is_in_the_same_split_as_its_original():
    english = {path.stem: path.parts[-3] for path in CORPORA.glob("eng.gum/*/dis/*.dis")}
    russian = {path.stem.removesuffix("_RU"): path.parts[-2] for path in CORPORA.glob("rus.rrg/*/*.rs3")}
    both = english.keys() & russian.keys()
    assert len(both) > 190 and all(english[name] == russian[name] for name in both)


def test_a_text_that_is_clearly_german_gets_its_model_with_one_note_and_a_short_one_is_english():
    german = (CASES / "text/german.txt").read_text("utf-8")
    records = "".join(json.dumps({"text": text}) + "\n" for text in (german, "Gut so.", german))
    done = shell("rst-seg | rst-parse --to json", stdin=records)
    assert [(read.language, read.model) for read in read_items(done.stdout)] == [
        ("de", "multi"),
        ("en", "en"),
        ("de", "multi"),
    ]
    assert done.stderr.count("\n") == 1


def test_if_that_model_cannot_be_had_the_rest_still_come_out(tmp_path):
    stream = rsttools.write(rsttools.read(CASES / "text/german.txt"), format="json") + rsttools.write(
        rsttools.load("en-fast").segment("We left."), format="json"
    )
    done = shell("rst-parse", stdin=stream, status=1, HF_HOME=tmp_path, HF_HUB_CACHE=tmp_path, HF_HUB_OFFLINE=1)
    assert "--lang en" in done.stderr and "We left." in done.stdout


def test_a_stream_that_names_a_model_of_an_earlier_release_opens():
    stream = "# newdoc id = a\n# rst_lang = de\n# rst_model = multi-stage1\n1\tGut\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    assert read_items(shell("rst-parse --to json", stdin=stream).stdout)[0].model == "multi"
