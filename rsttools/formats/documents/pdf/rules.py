"""What the straight lines that a page draws say about the text between them."""

from collections import defaultdict
from collections.abc import Iterator

from rsttools.formats.documents.pdf.layout import Box, Line, around

RULE_TOLERANCE = 4
"""In points."""
# In ems.
_HIGHEST_FIELD, _LOWEST_FIELD, _BESIDE_FIELD = 0.05, 0.36, 0.5
_SHORTEST_SEPARATOR, _LONGEST_SEPARATOR = 40, 200
_BAND, _LARGEST_PAGE = 10, 14_400
"""In points. Rules are looked up by their height."""


def _whole_rules(rules: list[Box]) -> list[Box]:
    """The horizontal ones, from the top down. A rule may be drawn a cell at a time."""
    whole: list[Box] = []
    for rule in sorted(rules, key=lambda rule: (round(rule.top), rule.left)):
        if rule.width <= rule.height:
            continue
        if whole and abs(whole[-1].top - rule.top) < 1 and whole[-1].is_near(rule, RULE_TOLERANCE):
            rule = around([rule, whole.pop()])
        whole.append(rule)
    return whole


class Rules:
    def __init__(self, rules: list[Box]) -> None:
        self.level = _whole_rules(rules)
        self._bands: dict[int, list[Box]] = defaultdict(list)
        for rule in self.level + [rule for rule in rules if rule.width <= rule.height]:
            for band in _bands(rule.top, rule.bottom):
                self._bands[band].append(rule)

    def _between(self, top: float, bottom: float) -> Iterator[Box]:
        near = (rule for band in _bands(top, bottom) for rule in self._bands.get(band, ()))
        return (rule for rule in near if top < (rule.top + rule.bottom) / 2 < bottom or rule.top < top < rule.bottom)

    def part_columns(self, left: Box, right: Box) -> bool:
        """Whether an upright rule stands between two texts in one row."""
        middle = (left.top + left.bottom) / 2
        return any(
            left.right < rule.left and rule.right < right.left and self._is_in_grid(rule, left.height)
            for rule in self._between(middle, middle)
        )

    def _is_in_grid(self, upright: Box, line_height: float) -> bool:
        """As a stroke in an icon, or between a page's number and its head, is not."""
        near = self._between(upright.top - 1, upright.bottom + 1)
        return upright.height > line_height and any(r.width > r.height and r.is_near(upright, 1) for r in near)

    def part_rows(self, upper: Line, lower: Line) -> bool:
        """Whether a rule runs all along the shorter line, too far below the upper one's baseline to underline it."""
        if lower.text[0] == "[" and self.is_below_separator(lower.box) and not self.is_below_separator(upper.box):
            return True  # The first footnote.
        rules = self._between(upper.baseline + _LOWEST_FIELD * upper.size, (lower.box.top + lower.box.bottom) / 2)
        narrow, wide = sorted((upper.box, lower.box), key=lambda box: box.width)
        # A fraction's bar is as long as its longer part.
        return any(rule.shared_width(narrow) > narrow.width - 1 and abs(rule.width - wide.width) > 2 for rule in rules)

    def is_below_separator(self, box: Box) -> bool:
        """Whether it starts flush below the short rule that a page has above its footnotes."""
        if not self.level:
            return False
        lowest = self.level[-1]
        ends_table = len(self.level) > 1 and abs(self.level[-2].width - lowest.width) < 1
        is_separator = _SHORTEST_SEPARATOR < lowest.width < _LONGEST_SEPARATOR and not ends_table
        return is_separator and lowest.top < box.top and abs(lowest.left - box.left) < 2

    def is_field(self, left: Box, right: Box, baseline: float, em: float) -> bool:
        """Whether one text is written on a line that fills the gap, and stops at the other."""
        reach = _BESIDE_FIELD * em
        for rule in self._between(baseline - _HIGHEST_FIELD * em, baseline + _LOWEST_FIELD * em):
            holds_left = rule.left < left.right - reach and abs(right.left - rule.right) < reach
            holds_right = rule.right > right.left + reach and abs(rule.left - left.right) < reach
            if holds_left or holds_right:
                return True
        return False


def _bands(top: float, bottom: float) -> range:
    first, last = (int(max(-_LARGEST_PAGE, min(_LARGEST_PAGE, height)) // _BAND) for height in (top, bottom))
    return range(first, last + 1)
