import pytest

from rsttools.text.spacing import detokenized


@pytest.mark.parametrize(
    "tokenised, prose",
    [
        ('Er sagte : " Nein " ( leise ) .', 'Er sagte: "Nein" (leise).'),
        ("Er sagte „ Nein “ und » Doch « dazu .", "Er sagte „Nein“ und »Doch« dazu."),
        ("Он сказал « нет » — и ушёл .", "Он сказал «нет» — и ушёл."),
        ("¿ Vienes ? ¡ Claro !", "¿Vienes? ¡Claro!"),
        ("او نمی\u200cآید ، چرا ؟", "او نمی\u200cآید، چرا؟"),
        ("因为 下雨 ， 我们 在 New York 住 了 3 天 。", "因为下雨，我们在New York住了3天。"),
        ("L' eau qu’ il boit jusqu' à l' hiver .", "L'eau qu’il boit jusqu'à l'hiver."),
        ("They play rock n' roll .", "They play rock n' roll."),
        ("雨 が 降っ た ので 、 バス に 乗っ た 。", "雨が降ったので、バスに乗った。"),
        ("“ We ca n't , ” she said .", "“We can't,” she said."),
    ],
)
def test_tokenised_text_becomes_prose_and_prose_stays(tokenised, prose):
    assert detokenized(tokenised) == detokenized(prose) == prose
