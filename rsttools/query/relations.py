"""What every query means by a relation, an EDU's depth and a label pattern."""

import logging
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from fnmatch import fnmatchcase

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.core.relation_classes import COMMON_CLASSES, GUM_CLASSES
from rsttools.core.relations import LabelMap
from rsttools.core.tree import NOT_RELATIONS, Node, Span, binarize

log = logging.getLogger(__name__)

Patterns = str | Iterable[str]

NO_SIGNALS = "no document has signals; put rst-signal before this, and keep them in rs4, json, rsd or conllu"
_SAME_UNIT = re.compile(r"same[-_ ]?unit", re.IGNORECASE)


def binary_tree(document: Document) -> Node:
    tree = document.require_tree()
    return binarize(tree) if any(len(node.children) > 2 for node in tree.walk()) else tree


def edu_depths(tree: Node) -> list[int]:
    """For each EDU, how many satellites it lies in. The most central have 0, whatever the tree's branching."""
    depths = []
    stack = [(tree, 0)]
    while stack:
        node, depth = stack.pop()
        stack += ((child, depth if child.nuclear else depth + 1) for child in reversed(node.children))
        if not node.children:
            depths.append(depth)
    return depths


def head_edus(tree: Node) -> dict[Span, int]:
    """Each node's most central EDU: that of its first nucleus."""
    heads: dict[Span, int] = {}
    for node in tree.walk_up():
        heads[node.span] = next((heads[child.span] for child in node.children if child.nuclear), node.first)
    return heads


def is_same_unit(label: str) -> bool:
    return bool(_SAME_UNIT.match(label))


class LabelPattern:
    """Shell patterns, in any case and parted by commas: `causal-*,explanation-evidence`."""

    def __init__(self, patterns: Patterns) -> None:
        """Several patterns add up."""
        texts = [patterns] if isinstance(patterns, str) or not isinstance(patterns, Iterable) else list(patterns)
        if wrong := [text for text in texts if not isinstance(text, str)]:
            raise TypeError(f"a label pattern must be a str, not {type(wrong[0]).__name__}")
        if not all(text.strip(", ") for text in texts):
            raise ConfigError("a label pattern cannot be empty; '*' matches every label")
        self.whole = {text.casefold() for text in texts}
        self.globs = [glob.strip().casefold() for text in texts for glob in text.split(",") if glob.strip()]
        self.seen: dict[str, bool] = {}

    def matches(self, label: str) -> bool:
        if label not in self.seen:
            folded = label.casefold()
            self.seen[label] = folded in self.whole or any(fnmatchcase(folded, glob) for glob in self.globs)
        return self.seen[label]

    def unmatched(self, labels: Collection[str] = ()) -> list[str]:
        """The patterns that match none of these labels, nor of those seen."""
        known = {*self.seen, *labels}
        is_one_label = any("," in label and label.casefold() in self.whole for label in known)
        return [] if is_one_label else [glob for glob in self.globs if not _matching(known, glob)]

    def warn_of_near_misses(self, labels: Collection[str] = (), table: LabelMap | None = None) -> None:
        """`concession` finds nothing among GUM's labels, which would pass for a text that never concedes.

        Given the `table` that the labels went through, it also warns of a pattern that fits none that they could be.
        """
        known = {*self.seen, *labels}
        possible = set(map(table, GUM_CLASSES)) if table else set()
        if table and not known <= {*possible, *NOT_RELATIONS}:
            possible.update(map(table, COMMON_CLASSES))
        for glob in self.unmatched(labels) if known else ():
            if near := _matching(known, f"*{glob}*"):
                log.warning("no label is %r; '*%s*' would match %s", glob, glob.strip("*"), ", ".join(near[:5]))
            elif table and not _matching(possible, glob):
                nearest = get_close_matches(table(glob.strip("*")), known, n=3, cutoff=0.5)
                log.warning("no label matches %r%s", glob, f"; the input has {', '.join(nearest)}" if nearest else "")


def _matching(labels: Iterable[str], glob: str) -> list[str]:
    return sorted(label for label in labels if fnmatchcase(label.casefold(), glob))


def optional_pattern(patterns: Patterns | None) -> LabelPattern | None:
    pattern = None if patterns is None else LabelPattern(patterns)
    return pattern if pattern and pattern.globs else None
