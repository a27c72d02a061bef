"""Stacked accents, graphemes in angle brackets, glosses and judgements, as linguists type them."""

import shutil
import subprocess

import pytest

from tests.documents import typesetting
from tests.documents.samples import docx, paragraph, parquet, run
from tests.documents.test_siblings import in_html, word, writer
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


def latex(body, preamble=""):
    return rf"\documentclass{{article}}{preamble}\pagestyle{{empty}}\begin{{document}}{body}\end{{document}}"


def drawn(*parts):
    return typesetting.pdf([typesetting.text(72, 700, "Take"), *parts])


UNDERLINED = '<w:u w:val="single"/>'
BLANKS = [
    *(("latex", rf"Take \{name}{{\hspace{{2cm}}}} now.") for name in ("underline", "uline")),
    *(("latex", f"Take {tex} now.") for tex in (r"\rule[-1pt]{1cm}{.4pt}", r"\underline{\phantom{it}}", r"\hrulefill")),
    *in_html("<p>Take <u>&nbsp;&nbsp;&nbsp;</u> now.</p>").items(),
    (
        "html",
        "<style>.b{display:inline-block;width:4em;border-bottom:1px solid}</style>Take <span class=b></span> now.",
    ),
    ("html", "<p>Take <input> now."),
    ("docx", word(run("", UNDERLINED) * 4)),
    ("docx", word(f"<w:r><w:rPr>{UNDERLINED}</w:rPr><w:tab/></w:r>")),
    ("odt", writer(' <text:s text:c="5"/>', 'style:text-underline-style="solid"')),
    ("pdf", drawn(typesetting.rule(95, 698.5, 60), typesetting.text(158, 700, "now."))),
]


@pytest.mark.parametrize("format, content", BLANKS, ids=[format for format, _ in BLANKS])
def test_a_blank_stays_in_its_sentence(format, content, caplog):
    assert (read_one(content, format).text, caplog.messages) == ("Take ___ now.", [])


NO_BLANKS = [
    ("latex", r"\underline{Take\hspace{1cm}it} \rule{0pt}{2ex}now.\par\rule{3cm}{.4pt}"),
    ("latex", r"Take it \rule{1cm}{1cm} now. \rule{\linewidth}{1pt}"),
    ("html", "<p>Take<u> </u>it now.<p><u>&nbsp;&nbsp;&nbsp;</u>"),
    ("docx", docx(paragraph(run("Take", UNDERLINED), run("    ", UNDERLINED), run("it now.")))),
    ("pdf", drawn(typesetting.rule(95, 698.5, 26), typesetting.text(95, 700, "it now."))),
]


@pytest.mark.parametrize("format, content", NO_BLANKS, ids=[format for format, _ in NO_BLANKS])
def test_other_lines_are_no_blanks(format, content):
    assert read_one(content, format).text == "Take it now."


BOTH = r"\usepackage[ngerman,english]{babel}"


@pytest.mark.parametrize(
    "preamble, body, text",
    [
        (BOTH, r'"a \foreignlanguage{ngerman}{T"ur} "a \selectlanguage{ngerman}gr"un', '"a Tür "a grün'),
        (BOTH, r'\begin{otherlanguage}{naustrian}T"ur\end{otherlanguage} "a', 'Tür "a'),
        (r"\usepackage[ngerman]{babel}", r'"a \foreignlanguage{english}{"a} \shorthandoff{"}"a', 'ä "a "a'),
        (r"\usepackage{polyglossia}", r'\selectlanguage{german}"aber"', '"aber"'),
        (r"\usepackage[T1]{fontenc}", r"<<oui>> ,,ja`` <{}< \verb|<<| $a<<b$", "«oui» „ja“ << << a<<b"),
        ("%\\usepackage[T1]{fontenc}\n", "a,,b", "a,,b"),
        ("", r"\uppercase{abc} \MakeUppercase{\'et\ae{} $x$} \MakeLowercase{DE} Fg", "ABC ÉTÆ x de Fg"),
    ],
)
def test_latex_prints_what_its_language_and_fonts_say(preamble, body, text, caplog):
    assert (read_one(latex(body, preamble), "latex").text, caplog.messages) == (text, [])


EXAMPLES = 'body{counter-reset:ex} ol{list-style:none} li::before{counter-increment:ex;content:"(" counter(ex) ") "}'


@pytest.mark.parametrize(
    "css, body, text",
    [
        (EXAMPLES, "<ol><li>A<li hidden>X</li><li><p>B</ol><p>So<ol><li>C</ol>", "(1) A (2) B So (3) C"),
        ("", "<ol style='list-style:none'><li>Lee<li style='list-style:decimal'>Kim</ol>", "Lee 2. Kim"),
        ("li::marker{content:counter(list-item,upper-roman) ')'}", "<ol start=3><li>A<li>B</ol>", "III) A IV) B"),
        (
            "ol{counter-reset:n} li{display:block;counter-increment:n} li:before{content:counters(n,'.')}",
            "<ol><li>A<ol><li>B<li>C</ol><li>D</ol>",
            "1 A 1.1 B 1.2 C 2 D",
        ),
        (r"h2::before{counter-increment:h 2;content:'Part\a0' counter(h)}", "<h2>A</h2>", "Part 2 A"),
        ("span::before{counter-increment:n;content:counter(n)}", "<pre><span>a</span></pre>", "a"),
    ],
)
@pytest.mark.parametrize("format", ["html", "markdown", "epub", "eml"])
def test_examples_have_the_numbers_that_the_page_shows(format, css, body, text, caplog):
    css = css.replace("body{", "div{")
    content = in_html(f"<style>{css}</style>\n<div>{body}</div>")[format]
    assert (" ".join(read_one(content, format).text.split()), caplog.messages) == (text, [])


def test_a_counter_that_is_not_read_is_quoted(caplog):
    assert read_one("<style>p::after{content:counter(ex)}</style><p>Go.", "html").text == "Go."
    assert "counter(ex)" in caplog.text


def test_tones_are_written_one_way():
    typed = "shui<sup>214</sup> ma<sup>55</sup> km<sup>2</sup> x<sup>10</sup>"
    tex = typed.replace("<sup>", r"\textsuperscript{").replace("</sup>", "}")
    assert read_one(typed, "html").text == read_one(tex, "latex").text == "shui[214] ma[55] km^2 x^10"


@pytest.mark.skipif(not shutil.which("lualatex"), reason="needs LuaLaTeX")
def test_marks_stay_on_their_letters_in_a_pdf(tmp_path):
    text = "Say [l̥] in pl̥ay, [r̥] in pray, [l̩] in bottle, and [t͡ʃ] or [i̯] or [ɪ̃] in the other words of the list, with"
    fonts = r"\usepackage{unicode-math}\setmainfont{DejaVu Serif}"
    (tmp_path / "a.tex").write_text(latex(rf"{text} $a\bar{{x}}$ too.", fonts))
    if subprocess.run(["lualatex", "-interaction=batchmode", "a.tex"], cwd=tmp_path, check=False).returncode:
        pytest.skip("needs unicode-math and DejaVu Serif")
    assert read_one((tmp_path / "a.pdf").read_bytes(), "pdf").text == f"{text} 𝑎𝑥̄ too."


def test_a_paradigm_that_runs_over_a_page_is_one_whole_table(caplog):
    def rows(top, *texts):
        header = [typesetting.text(x, top, cell, font="bold") for x, cell in zip(columns, names, strict=True)]
        cells = [
            (x, top - 16 * n, cell) for n, row in enumerate(texts, 1) for x, cell in zip(columns, row, strict=True)
        ]
        return [*header, *(typesetting.text(*cell) for cell in cells)]

    columns, names = (72, 150, 230), ("Person", "Singular", "Plural")
    prose = "The verb agrees with its subject in person and number, as the table shows for one class. " * 6
    first = [*typesetting.paragraph(72, 220, prose), *rows(90, ("1", "-o", "-mus"), ("2", "-s", "-tis"))]
    second = [*rows(750, ("3", "-t", "-nt"), ("4", "-tur", "-ntur")), *typesetting.paragraph(72, 660, prose[::-1])]
    text = read_one(typesetting.pdf(first, second), "pdf").text
    assert "Person | Singular | Plural\n1 | -o | -mus\n2 | -s | -tis\n3 | -t | -nt\n4 | -tur | -ntur" in text
    assert "repeats on later pages: “Person | Singular | Plural”" in caplog.text


def test_a_narrow_float_has_the_digits_that_were_stored():
    pyarrow = pytest.importorskip("pyarrow")
    columns = {"text": ["Go."], "p": pyarrow.array([0.1], "float32"), "q": [0.1 + 0.2]}
    assert read_one(parquet(columns), "parquet").meta == {"p": 0.1, "q": 0.1 + 0.2}


LIST = r"\begin{list}{(\theex)}{\usecounter{ex}\leftmargin=2em %s}\item A%s\item B\end{list}"
CUE = "1\n00:00:01,000 --> 00:00:02,000\n"


@pytest.mark.parametrize(
    "body, number",
    [
        (r"\ex.\label{a} Go.", "(1)"),
        (r"\pex\label{a} Go.", "[a]"),
        (r"{\exg. Geh\\ go\\ \label{a}}", "(1)"),
        (r"\refstepcounter{hyp}\label{a}", "[a]"),
        (r"\newcommand\hyp{\refstepcounter{hyp}\textbf{H.}}\hyp\label{a}", "[a]"),
        (r"\part{P}\label{a}", "I"),
        (r"\begin{figure}\caption{F}\end{figure}\label{a}", "[a]"),
        (r"\ex. Go. \section{On \odd{B}}\label{a}", "2"),
        (r"\stepcounter{hyp}\label{a}", "1"),
        (r"\subsection{B}\stepcounter{section}\subsection{C}\label{a}", "2.1"),
        (r"\refstepcounter{table}\begin{table}\caption{\odd{T}}\label{a}\end{table}", "2"),
    ],
)
def test_a_reference_has_a_number_only_if_that_is_certain(body, number):
    assert read_one(latex(rf"See \ref{{a}}.\section{{A}}{body}"), "latex").text.startswith(f"See {number}.")


@pytest.mark.parametrize(
    "format, content, text",
    [
        ("latex", LIST % (r"\setcounter{ex}{4}", r"\addtocounter{ex}{2}"), "(5) A (8) B"),
        ("latex", r"\renewcommand\theex{\alph{ex}}" + LIST % ("", r"\stepcounter{ex}"), "(a) A (c) B"),
        ("latex", LIST % ("", r"\begin{enumerate}\item C\end{enumerate}"), "(1) A 1. C (2) B"),
        ("latex", r"\begin{enumerate}\item A\stepcounter{enumi}\item B\end{enumerate}", "1. A 3. B"),
        (
            "latex",
            latex(r"\:ta \!b \;G \*r *w\r*lkos \|[t \=*{n} \'\r*l", r"\usepackage{tipa}"),
            "ʈa ɓ ɢ ɹ *wl̥kos t̪ ṉ ĺ̥",
        ),
        ("latex", latex(r"5\:s and 3\;N", r"\usepackage[safe]{tipa}"), "5 s and 3 N"),
        ("html", "<ol start=24 style='list-style:lower-greek inside'><li>A<li>B</ol>", "ω. A αα. B"),
        ("html", "<ol style='list-style-type:cjk-ideographic'><li>甲</ol>", "一、甲"),
        ("html", "<ol type=a start=28><li>A<li type=I>B<li style=\"list-style:'→'\">C</ol>", "ab. A XXIX. B C"),
        ("html", "<ul style='list-style:decimal'><li>A</ul><ul style='list-style:url(a.png)'><li>B</ul>", "1. A B"),
        ("rst", "-ed  past\n-o FILE, --out=FILE  where\n", "-ed past -o FILE, --out=FILE where"),
        ("srt", CUE + r"Go home\Nand\hsleep,\nnow.", "Go home and sleep, now."),
        ("srt", CUE + r"Type \n or \hat in C:\home\Notes.", r"Type \n or \hat in C:\home\Notes."),
        ("markdown", "In h<s>x.\n\nSo.\n\nPad <s> and </s> too.", "In h<s>x. So. Pad <s> and </s> too."),
        ("markdown", "In h<s>x.\n\nSo.\n\nEnd with </s> too.", "In h<s>x. So. End with </s> too."),
        ("markdown", "In h<s>x, <s>not</s> t<i>k.\n\n- <s>\n\n<i>So</i>.", "In h<s>x, t<i>k. <s> So."),
        ("markdown", "A <b>long\n\nstretch</b>.\n\n<del>\n\nOld.\n\n</del>", "A long stretch."),
    ],
)
def test_numbers_and_signs_are_those_that_are_shown(format, content, text, caplog):
    assert (" ".join(read_one(content, format).text.split()), caplog.messages) == (text, [])


@pytest.mark.parametrize(
    "format, content, named",
    [
        ("latex", LIST % (r"\setcounter{ex}{\value{old}}", ""), r"\setcounter{ex}"),
        ("latex", r"\newcommand\goon{\setcounter{ex}{4}}" + LIST % (r"\goon", ""), r"\goon"),
        ("latex", r"\begin{enumerate}[start=\value{old}]\item A\end{enumerate}", "enumi"),
        ("latex", r"\begin{enumerate}[resume=old]\item A\end{enumerate}", "resume=old"),
        ("latex", r"\setlist{resume}A", r"\setlist"),
        ("latex", r"\setcounter{footnote}{\value{old}}A\footnote{B}", r"\setcounter{footnote}"),
        ("latex", r"The stop \:t.", r"\:t"),
        ("latex", r"\textipa{DIs kAt}", r"\textipa"),
        ("html", "<ol style='list-style:hebrew'><li>A</ol>", "numbers in the style hebrew"),
    ],
)
def test_a_number_or_sign_that_cannot_be_known_is_named(format, content, named, caplog):
    read_one(content, format)
    assert named in caplog.text


def test_an_unknown_style_gives_bullets_no_numbers():
    assert read_one("<ul style='list-style:ticks'><li>Go</ul>", "html").text == "Go"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (
            r"See \ref{b}.\begin{exe}\ex Go.\ex Or:\begin{xlist}\ex[*]{Him go.}\label{b}\end{xlist}\exr{b} Again."
            r"\sn \gll ich gehe\\ I go\\ \glt `I go.'\end{exe}So.",
            "See 2a.¶(1) Go.¶(2) Or:¶a. *Him go.¶(2a) Again.¶ich gehe I go ‘I go.’¶So.",
        ),
        (
            "See \\Next, \\ref{b}.\n\n\\ex. Go.\n\n\\ex. Or: \\a. One.\n\\b. Two.\\label{b}\n\nSo \\Last[a].",
            "See (1), (2-b).¶(1) Go.¶(2) Or:¶a. One.¶b. Two.¶So (2-a).",
        ),
        (
            r"\ea Go.\footnote{As in \ea Stay. \z} \z \ea Or: \ea One. \ex\label{b} Two. \z\z See \ref{b}.",
            "(1) Go.[1]¶(2) Or:¶a. One.¶b. Two.¶See 2b.¶1. As in¶(i) Stay.",
        ),
    ],
)
def test_numbered_examples_are_items(typed, expected):
    assert read_one(typed, "latex").text.replace("\n\n", "¶") == expected
