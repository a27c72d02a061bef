"""Some of a document's EDUs as a document of their own, with every layer that still holds for them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from rsttools.core.blocks import prose_blocks
from rsttools.core.document import DEPS, HEAD, ID, LEMMA, Block, Document, Offsets, Row, Sentence, Token
from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.core.tree import SPAN, Node, Span

_VISIBLE = re.compile(r"\S")


class _JoinedText:
    """Stretches of a text joined into a new one, and where the old offsets are in it."""

    def __init__(self, document: Document, prose: str, stretches: Sequence[Offsets]) -> None:
        self.starts, self.ends = [start for start, _ in stretches], [end for _, end in stretches]
        self.shifts: list[int] = []
        self.paragraphs: list[int] = []
        text, breaks = prose, document.paragraphs
        parts: list[str] = []
        length = 0
        for index, (start, end) in enumerate(stretches):
            gap, inside = "", bisect_right(breaks, start)
            if index and bisect_left(breaks, self.ends[index - 1]) < inside:
                gap = "\n\n"
                self.paragraphs.append(length + len(gap))
            elif index and (text[start - 1].isspace() or not UNSPACED_SCRIPT.match(text, start)):
                gap = " "
            self.shifts.append(length + len(gap) - start)
            self.paragraphs += (offset + self.shifts[-1] for offset in breaks[inside : bisect_left(breaks, end)])
            parts += gap, text[start:end]
            length = end + self.shifts[-1]
        self.text = "".join(parts)

    def moved(self, start: int, end: int) -> Offsets | None:
        """What is left of a stretch of the old text, if anything is."""
        first, last = bisect_right(self.ends, start), bisect_left(self.starts, end) - 1
        if first > last:
            return None
        return max(start, self.starts[first]) + self.shifts[first], min(end, self.ends[last]) + self.shifts[last]

    def within(self, offsets: Sequence[int]) -> Iterator[tuple[int, int]]:
        """The index of each of the sorted old offsets that is kept, with how far it moves."""
        for start, end, shift in zip(self.starts, self.ends, self.shifts, strict=True):
            yield from ((index, shift) for index in range(bisect_left(offsets, start), bisect_left(offsets, end)))


class Excerpts:
    """Indexes a document once, so that a short excerpt of a long text is quick."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.edus, self.prose = document.edu_offsets, document.prose
        self.blocks = prose_blocks(document) if document.asides else document.blocks
        self.boundary_offsets = [boundary.offset for boundary in document.boundaries]
        self.tokens = [(sentence, token) for sentence in document.sentences for token in sentence.tokens]
        self.token_starts = [token.start for _, token in self.tokens]

    def cut(self, id: str, tree: Node, kept: Sequence[int]) -> Document:
        """The EDUs `kept`, in order, under what is left of `tree`. Each satellite's nucleus must be among them."""
        source = self.document
        stretches: list[Offsets] = []
        for start, end in (self.edus[edu] for edu in kept):
            follows = stretches and not _VISIBLE.search(source.text, stretches[-1][1], start)
            stretches.append((stretches.pop()[0] if follows else start, end))
        joined = _JoinedText(source, self.prose, stretches)
        root, spans = _remaining_tree(tree, kept)
        edges = [
            edge._replace(source=spans[edge.source], target=spans[edge.target])
            for edge in source.secondary_edges
            if edge.source in spans and edge.target in spans
        ]
        signals = []
        for signal in source.signals:
            if signal.source in spans and (signal.target is None or signal.target in spans):
                tokens = tuple(moved for token in signal.tokens if (moved := joined.moved(*token)))
                if len(tokens) == len(signal.tokens):
                    target = signal.target and spans[signal.target]
                    signals.append(signal._replace(source=spans[signal.source], target=target, tokens=tokens))
        return replace(
            source,
            id=id,
            text=joined.text,
            paragraphs=joined.paragraphs,
            sentences=list(self._sentences(joined, id)),
            boundaries=[
                source.boundaries[index]._replace(offset=self.boundary_offsets[index] + shift)
                for index, shift in joined.within(self.boundary_offsets)
            ],
            relations=replace(source.relations, tree=root, secondary_edges=edges, signals=signals, rels_rows=[]),
            meta=dict(source.meta),
            blocks=_remaining_blocks(self.blocks, joined),
            origin=replace(source.origin, line_starts=[], page_starts=[]),
        )

    def _sentences(self, joined: _JoinedText, id: str) -> Iterator[Sentence]:
        paragraph_starts = {0, *joined.paragraphs}
        # Sentences are compared by their first token, since comparing whole ones is slow.
        groups = groupby(joined.within(self.token_starts), lambda kept: self.tokens[kept[0]][0].tokens[0].start)
        for number, (_, group) in enumerate(groups, 1):
            tokens = []
            for index, shift in group:
                old, token = self.tokens[index]
                tokens.append(Token(token.start + shift, token.end + shift, token.words))
            sentence = _sentence(joined.text, tokens, paragraph_starts, is_whole=len(tokens) == len(old.tokens))
            if tokens[0].start in paragraph_starts:
                sentence.comments.append("# newpar")
            sentence.comments += [
                f"# sent_id = {'_'.join(id.split())}-{number}",
                f"# text = {' '.join(joined.text[tokens[0].start : tokens[-1].end].split())}",
            ]
            yield sentence


def _sentence(text: str, tokens: list[Token], paragraph_starts: set[int], is_whole: bool) -> Sentence:
    """Words keep their tags, and their parse if none is missing. Other columns may point at what has gone."""
    sentence = Sentence([], [], [])
    count = 0
    for start, end, old_words in tokens:
        words: list[Row] = []
        for word in old_words:
            count += 1
            words.append([str(count), *word[ID + 1 : HEAD], *(word[HEAD:DEPS] if is_whole else "__"), "_", "_"])
        spelling = words[0]
        if len(words) > 1:
            spelling = [f"{words[0][ID]}-{count}", " ".join(text[start:end].split()), *"_" * (10 - LEMMA)]
            sentence.rows.append(spelling)
        marks = ["NewPar=Yes"] if start in paragraph_starts and sentence.tokens else []
        if text[end : end + 1].strip():
            marks.append("SpaceAfter=No")
        spelling[-1] = "|".join(marks) or "_"
        sentence.rows += words
        sentence.tokens.append(Token(start, end, words))
    return sentence


def _remaining_tree(tree: Node, kept: Sequence[int]) -> tuple[Node, dict[Span, Span]]:
    """The tree over the kept EDUs, and the new span of each node that still takes part in its relation."""
    numbers = {(edu, edu): number for number, edu in enumerate(kept)}
    built: dict[Span, Node] = {}
    spans = {}
    for node in tree.walk_up():
        remaining = [(child, built.pop(child.span)) for child in node.children if child.span in built]
        if node.span in numbers:
            built[node.span] = Node(numbers[node.span], numbers[node.span], author=node.author)
        elif len(remaining) == 1:
            built[node.span] = remaining[0][1]
        elif remaining:
            alone = sum(old.nuclear for old, _ in remaining) == 1
            for old, new in remaining:
                new.nuclear, new.relation = old.nuclear, SPAN if old.nuclear and alone else old.relation
                spans[old.span] = new.span
            children = [new for _, new in remaining]
            first, last = children[0].first, children[-1].last
            built[node.span] = replace(node, first=first, last=last, children=children, nuclear=True, relation=SPAN)
    return built[tree.span], spans


def _remaining_blocks(blocks: Sequence[Block], joined: _JoinedText) -> list[Block]:
    """A section starts with its heading, so it goes if that does."""
    remaining = [(block, moved) for block in blocks if (moved := joined.moved(block.start, block.end))]
    headed = {block.start for block, _ in remaining if block.kind == "heading"}
    return [
        block._replace(start=start, end=end)
        for block, (start, end) in remaining
        if block.kind != "section" or block.start in headed
    ]
