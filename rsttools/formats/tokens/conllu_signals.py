"""Signals and secondary edges, which follow the tree's own edge in GUM's `Discourse=` marks.

In `causal-cause:6->5:0:dm-as-61-gold;joint-list:6->4:0:1:orp-and-60-_`, `;` parts edges and `+` would part signals.
An edge's two last numbers count the nodes from its EDUs up to its ends.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

from rsttools.core.dependencies import spine_positions
from rsttools.core.document import Document, SecondaryEdge, Signal
from rsttools.core.signals import signals_by_dependency, word_offsets
from rsttools.core.tree import Node, Span, with_one_nuclear_role
from rsttools.formats.word_numbers import WordNumbers

_EDGE = re.compile(
    r"(?P<relation>[^:]+):\d+->(?P<head>\d{1,9}):(?P<source>\d{1,9}):(?P<target>\d{1,9})(?::(?P<signals>.*))?"
)
_SHORT_TYPES = {
    "graphical": "grf",
    "lexical": "lex",
    "morphological": "mrf",
    "numerical": "num",
    "orphan": "orp",
    "reference": "ref",
    "semantic": "sem",
    "syntactic": "syn",
    "unsure": "nsr",
}
_SHORT_SUBTYPES = dict(
    pair.split("=")
    for pair in """
    alternate_expression=altlex antonymy=antnm attribution_source=atsrc colon=col comparative_reference=cmp dash=dsh
    demonstrative_reference=dem general_word=gnrl indicative_phrase=indph indicative_word=indwd infinitival_clause=inf
    interrupted_matrix_clause=intrp items_in_sequence=seq layout=ly lexical_chain=lxchn meronymy=mrnym modified_head=mdf
    mood=md negation=ngt nominal_modifier=nmn parallel_syntactic_construction=prl parentheses=prn
    past_participial_clause=pst_ personal_reference=prs present_participial_clause=pres propositional_reference=prop
    question_mark=qst quotation_marks=qt relative_clause=relcl repetition=rpt reported_speech=rpr same_count=count
    semicolon=semcol subject_auxiliary_inversion=sbinv synonymy=synym tense=tns unsure=nsr
    """.split()  # noqa: SIM905
)
_LONG_TYPES, _LONG_SUBTYPES = ({b: a for a, b in names.items()} for names in (_SHORT_TYPES, _SHORT_SUBTYPES))


def _words(document: Document) -> WordNumbers:
    return WordNumbers(document, [word for token in document.tokens for word in word_offsets(token, document.text)])


def _retyped(text: str, names: dict[str, str]) -> str:
    kind, _, rest = text.partition("-")
    return f"{names.get(kind, kind)}-{rest}"


def read(
    document: Document, tree: Node, tails: Sequence[str], index_of: dict[int, int]
) -> tuple[list[SecondaryEdge], list[Signal]]:
    """`tails` has what follows the tree's edge in each EDU's mark. Raises ValueError for one that makes no sense."""
    edges: list[SecondaryEdge] = []
    signals: list[Signal] = []
    if not any(tail.strip(":_") for tail in tails):
        return edges, signals
    words = _words(document)
    spans = {position: span for span, position in spine_positions(tree).items()}
    tops = {head: spans[head, level] for head, level in sorted(spans)}

    def add_signals(listed: str | None, source: Span, target: Span | None) -> None:
        for text in re.split(r"\+(?=\w+-)", listed) if listed and listed != "_" else ():
            signal = words.read(_retyped(text, _LONG_TYPES), source, target)
            signals.append(signal._replace(subtype=_LONG_SUBTYPES.get(signal.subtype, signal.subtype)))

    for edu, tail in enumerate(tails):
        own, *secondary = re.split(r";(?=[^:;]+:\d+->)", tail)
        add_signals(own.removeprefix(":"), tops[edu], None)
        for text in secondary:
            if not (match := _EDGE.fullmatch(text)):
                raise ValueError(text)
            source = spans.get((edu, int(match["source"])))
            target = spans.get((index_of.get(int(match["head"]), -1), int(match["target"])))
            if source is None or target is None:
                raise ValueError(text)
            edges.append(SecondaryEdge(source, target, unquote(match["relation"])))
            add_signals(match["signals"], source, target)
    return edges, signals


def write(document: Document, escaped: Callable[[str], str]) -> list[str]:
    """Each EDU's tail. `escaped` makes a relation's name safe in a mark."""
    tails = [""] * len(document.edu_offsets)
    if not document.signals and not document.secondary_edges:
        return tails
    words = _words(document)
    tree = with_one_nuclear_role(document.require_tree())
    positions, owned = spine_positions(tree), signals_by_dependency(document.signals, tree)

    def listed(signals: Iterable[Signal]) -> str:
        short = (signal._replace(subtype=_SHORT_SUBTYPES.get(signal.subtype, signal.subtype)) for signal in signals)
        return "+".join(_retyped(words.write(s, "conllu", ";|+:="), _SHORT_TYPES) for s in short) or "_"

    root = positions[document.require_tree().span][0]
    tails = [f":{listed(owned[edu])}" if owned[edu] or edu != root else "" for edu in range(len(tails))]
    for source, target, relation, *_ in document.secondary_edges:
        (edu, source_level), (head, target_level) = positions[source], positions[target]
        ends = f"{edu + 1}->{head + 1}:{source_level}:{target_level}"
        tails[edu] += f";{escaped(relation)}:{ends}:{listed(owned.pop((source, target), []))}"
    return tails
