"""Markdown's extensions that the manual lists are read, and the markup of any other dialect gets one warning."""

import json

import pytest

from tests.support import read_one


@pytest.mark.parametrize(
    "content, text",
    [
        ("a|b\n-|-\nc|d", "a | b c | d"),
        ("a ~~no~~ b[^n]\n\n[^n]: c", "a b[1] 1. c"),
        ("> [!NOTE]\n> a", "Note a"),
        ("$x^2$ costs $5\n\n$$\ny\n$$", "x^2 costs $5 y"),
        ('!!! note "a"\n    b\n\n??? tip "c"\n    d\n\n=== "e"\n    f', "a b c d e f"),
        (':::tip[a]\nb\n:::\n\nimport T from "t";\n\n<TabItem label="c">\n\nd {/* no */}\n\n</TabItem>', "a b c d"),
        ("a\n: b^[c d]\n\n::: {.wide}\n[e]{.mark}\n:::", "a b[1] e 1. c d"),
        ("(top)=\n# a\n\n```{note}\n{ref}`top` {term}`b`\n```", "a Note a b"),
        ("[[a|b]] {++c++}{--no--}{>>no<<} {~~no~>d~~}", "b c d"),
        ('{% tab title="a" %}\nb\n{% endtab %}', "a b"),
    ],
)
def test_a_listed_extension_is_read_with_no_warning(content, text, caplog):
    assert (" ".join(read_one(content, "markdown").text.split()), caplog.messages) == (text, [])


@pytest.mark.parametrize(
    "markup",
    [
        *("{{ page.title }}", "{% youtube x %}", "{{< kbd F1 >}}", "<%= name %>", "{# note #}", "{@link Hive}"),
        *("{width=50%}", "{==a==}", "==a b==", "++ctrl+c++", "||a||", "[/quote]", ":badge[new]"),
        *("[a](my file.md)", "[https://a.org a]", "[see @lee2020, p. 3]", "@fig-hive", r"\textbf{a}"),
        *("/// note", "%%", '+++ {"tags": ["remove-cell"]}', ".. note:: a", "#+BEGIN_QUOTE", "+-----+", r"\newpage"),
    ],
)
def test_other_markup_is_quoted_with_its_line(markup, caplog):
    read_one(f"---\ntitle: T\n---\n\nSome `code\nand` words\n{markup}\n\n{markup}", "markdown")
    assert len(caplog.messages) == 1 and caplog.messages[0].endswith(f"there: “{markup}” on line 7")


@pytest.mark.parametrize(
    "content, text, quoted",
    [
        ("H~2~O and :term:`a`", "H~2~O and :term:a", "“~2~” on line 1, “:term:…” on line 1"),
        ('{{< alert "Do not run it" >}}', "Do not run it", "{{< alert"),
        ("a|b\n-|-\nc|{% yes %}", "a | b c |", "“{% yes %}” on line 3"),
        ("<div>\n<pre>{{ a }}\n</pre>{{ b }}</div>", "{{ a }} {{ b }}", "there: “{{ b }}” on line 3"),
        ("```{glossary}\nA hive is a box.\n```", "A hive is a box.", "“```{glossary}” on line 1"),
    ],
)
def test_the_words_of_other_markup_stay(content, text, quoted, caplog):
    assert " ".join(read_one(content, "markdown").text.split()) == text
    assert len(caplog.messages) == 1 and quoted in caplog.text


def test_prose_and_code_are_no_markup(caplog):
    prose = r"""!!! That was close. C++ or C++, a == b == c, x || y, 2^10, ~5 or ~6, a[i][j](k), [sic](really),
{a, b}, {x=1}.
Ask [@ann] at 10:30:15, in C:\new\table, about std::map[k], *.{js,ts}, `{{ a }}`, <code>{{ b }}</code> and \{\{ c }}.

```{python}
{{ d }}  # It is code.
```"""
    assert "{{ c }}" in read_one(prose, "markdown").text and not caplog.messages


def cell(kind, source, *tags, printed=""):
    return {"cell_type": kind, "source": source, "metadata": {"tags": tags}, "outputs": [{"text": printed}]}


def test_a_notebook_has_one_warning_for_all_its_cells(caplog):
    read_one(json.dumps({"cells": [cell("markdown", "{{ a }}"), cell("markdown", "{{ b }}")]}), "ipynb")
    assert len(caplog.messages) == 1 and "“{{ a }}”, “{{ b }}”" in caplog.text


@pytest.mark.parametrize(
    "tag, text, quoted",
    [("remove-cell", "a", "“b”, “c”"), ("remove_input", "a c", "“b”"), ("remove-output", "a b", "“c”")],
)
def test_what_a_cells_tag_removes_is_quoted(tag, text, quoted, caplog):
    cells = [cell("markdown", "a", "hide-cell"), cell("code", "b", tag, printed="c")]
    assert " ".join(read_one(json.dumps({"cells": cells}), "ipynb").text.split()) == text
    assert caplog.messages[0].endswith(f"left out: {quoted}")
