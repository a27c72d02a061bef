"""Stacked accents, graphemes in angle brackets, glosses and judgements, as linguists type them."""

import pytest

from tests.support import read_one


@pytest.mark.parametrize(
    "format, content, text",
    [
        ("latex", r"s\={\ae}l \'\o re \'{\AE} \v\j a", "sǣl ǿre Ǽ ǰa"),
        ("latex", r"Hu\'{\^e} n\v{\"u} \={\d r} \'\=e ph\h{\ohorn}", "Huế nǚ ṝ ḗ phở"),
        ("latex", r"\newcommand\ash{\ae}\'{\ash} \'{\textbf{e}} \t{dz} \textsubdot{n}a \^{}", "ǽ é d͡z ṇa ^"),
        ("latex", r"\b. One. \c. Two.", "b. One. c. Two."),
        ("markdown", "Both <td> and <p>, like <br> (<li>), occur.", "Both <td> and <p>, like <br> (<li>), occur."),
        ("markdown", "Write <i> here.\n\n<i>Not</i> there.", "Write <i> here. Not there."),
        ("markdown", "<dd> is Welsh.\n\n字母<th>很少", "<dd> is Welsh. 字母<th>很少"),
        ("markdown", "One line <br> and <b> another </b> one", "One line and another one"),
        ("srt", "1\n00:00:01,000 --> 00:00:02,000\n<i>Spell <u> or <b>, not <b x", "Spell <u> or <b>, not <b x"),
        ("srt", "1\n00:00:01,000 --> 00:00:02,000\nA <s>red\nold</s> {\\s1}big{\\s0} <u> hat</u>", "A hat"),
    ],
)
def test_it_is_read_as_meant(format, content, text, caplog):
    assert (" ".join(read_one(content, format).text.split()), caplog.messages) == (text, [])


TOOLTIP = "<style>.g{display:none}b:hover .g{display:inline}</style><p>Le <b>chat<span class=g>cat</span></b> dort"


@pytest.mark.parametrize(
    "format, content, text, quoted",
    [
        ("html", TOOLTIP, "Le chat cat dort", "“cat”"),
        ("html", f"<script></script>{TOOLTIP}", "Le chat cat dort", "“cat”"),
        ("html", "<style>p::before{content:'*'}</style><p>Me go.", "Me go.", "“* Me go.”"),
        ("html", "<p>A <font face=SPIonic>q</font>", "A q", "“q” in the font SPIonic"),
        ("latex", r"A \foreignlanguage{greek}{jea}", "A jea", "{greek}{jea}"),
        ("latex", r"\begin{otherlanguage}{greek} jea \end{otherlanguage}", "jea", "{greek} jea"),
    ],
)
def test_what_may_be_misread_is_quoted(format, content, text, quoted, caplog):
    assert read_one(content, format).text == text
    assert quoted in caplog.text


def test_greek_letters_need_no_warning(caplog):
    assert (read_one(r"A \foreignlanguage{greek}{θεά}", "latex").text, caplog.messages) == ("A θεά", [])
