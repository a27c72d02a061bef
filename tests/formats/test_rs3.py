import pytest
from lxml import etree

import rsttools
from rsttools.core.errors import DataError
from tests.support import CASES, document, read_one, run

HEADER = '<rel name="reason" type="rst"/><rel name="list" type="multinuc"/><rel name="title"/>'


def rs3(*nodes):
    """Each node is `id kind parent relname`, where a kind that is no group's is a segment's text."""
    body = ""
    for node in nodes:
        id, kind, *link = node.split()
        attributes = f'id="{id}"' + (f' parent="{link[0]}" relname="{link[1]}"' if link else "")
        is_group = kind in ("span", "multinuc")
        body += (
            f'<group {attributes} type="{kind}"/>' if is_group else f"<segment {attributes}>{kind.strip('-')}</segment>"
        )
    return f"<rst><header><relations>{HEADER}</relations></header><body>{body}</body></rst>"


def brackets(path, *options):
    return run("rst-convert", "--to", "brackets", *options, CASES / path)


def test_satellites_with_no_span_group():
    expected = (
        "(SNS:reason|span|elaboration (EDU Since the road was shut,) (EDU we walked,) (EDU which took an hour.))\n"
    )
    assert brackets("rs3/no-span-group.rs3").stdout == expected


def test_a_loose_title_is_kept_with_one_warning():
    done = brackets("rs3/loose-title.rs3")
    assert done.stdout.startswith("(NN:unattached (EDU Two views) (NN:contrast (EDU The town")
    (warning,) = done.stderr.splitlines()
    assert "no text (node 9)" in warning and "unattached" in warning


def test_one_unit():
    assert brackets("rs3/one-unit.rs3").stdout == "(EDU Closed today.)\n"


def test_an_undeclared_encoding():
    refusal = run("rst-convert", "--to", "dis", CASES / "rs3/western-encoding.rs3", status=1).stderr
    assert "its encoding is not utf-8" in refusal and "--encoding" in refusal
    assert "porque não havia quórum." in brackets("rs3/western-encoding.rs3", "--encoding", "cp1252").stdout


def test_a_declared_encoding():
    content = '<?xml version="1.0" encoding="ISO-8859-1"?>' + rs3("1 não")
    assert read_one(content.encode("latin-1"), "rs3").edus == ["não"]


@pytest.mark.parametrize(
    "nodes, expected, repair",
    [
        (["1 a 3 list", "2 b 3 reason", "3 multinuc 4 span", "4 span"], "(NS:reason (EDU a) (EDU b))", "one child"),
        (["1 a 2 span", "2 span 3 span", "3 span"], "(EDU a)", "one child"),
        (["1 a", "2 span", "3 span 3 span"], "(EDU a)", "no text"),
        (["1 a 3 list", "2 b 3 list", "3 multinuc", "3 multinuc"], "(NN:list (EDU a) (EDU b))", "repeated"),
        (["1 a", "2 b 99 reason"], "(NN:unattached (EDU a) (EDU b))", "not there"),
        (["1 - 4 span", "2 a 1 reason", "3 b 1 reason", "4 span"], "(NS:reason (EDU a) (EDU b))", "had none"),
        (["1 a 3 list", "2 b 3 list", "3 span"], "(NN:list (EDU a) (EDU b))", "several nuclei"),
        (["1 a 3 title", "2 b 1 reason", "3 span"], "(NS:reason (EDU a) (EDU b))", None),
        (["1 a 3 pair", "2 b 3 pair", "3 multinuc"], "(NN:pair (EDU a) (EDU b))", "pair"),
        (
            ["1 a 4 list", "2 b 4 reason", "3 c 4 list", "4 multinuc 5 span", "5 span"],
            "(NN:list (NS:reason (EDU a) (EDU b)) (EDU c))",
            "between nuclei",
        ),
    ],
)
def test_repairs(nodes, expected, repair):
    done = run("rst-convert", "--to", "brackets", stdin=rs3(*nodes))
    assert done.stdout == expected + "\n"
    assert repair in done.stderr if repair else not done.stderr


@pytest.mark.parametrize("use", ["<segment id='1'>&e;</segment>", "<segment id='1' relname='&e;'>a</segment>"])
@pytest.mark.parametrize("external", [False, True])
def test_entities_are_never_expanded(tmp_path, use, external):
    (tmp_path / "secret").write_text("hidden words")
    value = f"SYSTEM '{(tmp_path / 'secret').as_uri()}'" if external else "'hidden words'"
    with pytest.raises(DataError, match="(?i)entit") as refusal:
        read_one(f"<!DOCTYPE rst [<!ENTITY e {value}>]><rst><body>{use}</body></rst>")
    assert "hidden" not in str(refusal.value)


def test_text_outside_a_segment_is_not_dropped_silently():
    with pytest.raises(DataError, match="outside any <segment>"):
        read_one(rs3("1 a").replace("</body>", "stray</body>"))


def test_we_write_declarations_and_span_groups():
    written = rsttools.write(document("(NS:reason (NN:list (EDU a) (EDU b)) (EDU c))"), format="rs3")
    root = etree.fromstring(written.encode())
    assert [dict(rel.attrib) for rel in root.iter("rel")] == [
        {"name": "list", "type": "multinuc"},
        {"name": "reason", "type": "rst"},
    ]
    assert [tuple(node.attrib.values()) for node in root.find("body")] == [
        ("1", "5", "list"),
        ("2", "5", "list"),
        ("3", "5", "reason"),
        ("4", "span"),
        ("5", "multinuc", "4", "span"),
    ]


@pytest.mark.parametrize("format", ["json", "rsd", "rs4"])
def test_secondary_edges_and_signals_survive(format):
    (original,) = rsttools.read(CASES / "rs4/signals.rs4")
    again = read_one(rsttools.write(read_one(rsttools.write(original, format=format)), format="rs4"))
    assert [edge[:3] for edge in again.secondary_edges] == [((2, 2), (1, 1), "adversative-concession")]
    found = {(s.source, s.target, s.subtype, s.status, *(again.text[a:b] for a, b in s.tokens)) for s in again.signals}
    assert found == {
        ((1, 2), None, "dm", "gold", "because"),
        ((2, 2), None, "lexical_chain", None, "rained", "was", "warm"),
        ((2, 2), (1, 1), "orphan", None, "yet"),
    }
    assert (("mode-means", "rst") in again.relations.declared) == (format != "rsd")


def test_a_loss_is_reported_once():
    path = CASES / "rs4/signals.rs4"
    (warning,) = run("rst-convert", "--to", "dis", path, path).stderr.splitlines()
    assert "secondary edges, signals" in warning
    assert not run("rst-convert", "--to", "json", path).stderr
