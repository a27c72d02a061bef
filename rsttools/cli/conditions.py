"""The options with which `rst-grep` and `rst-stats` choose relations. Each is a keyword of `RelationSearch`."""

from collections.abc import Callable
from typing import Any

import click

from rsttools.query.edu_places import LEVELS

_PATTERNS = [
    ("--nucleus", "RE", "A regular expression to find in the nucleus, or in either of two."),
    ("--satellite", "RE", "A regular expression to find in the satellite."),
    ("--text", "RE", "A regular expression to find on either side."),
    ("--under", "LABEL", "Only relations that lie, at any depth, under one with this label."),
    ("--parent", "LABEL", "Only relations that lie directly under one with this label."),
    ("--nucleus-has", "LABEL", "Only relations with one of this label in a nucleus, at any depth."),
    ("--satellite-has", "LABEL", "Only relations with one of this label in the satellite, at any depth."),
    ("--followed-by", "LABEL", "Only relations after whose last EDU one with this label starts."),
    ("--signal", "PATTERN", "Only relations with such a signal: its words, type or subtype."),
]
_PROBABILITIES = [
    ("--min-probability", "Only relations whose span and label are at least this likely."),
    ("--max-probability", "Only relations whose span and label are at most this likely."),
    ("--min-label-probability", "Only relations whose label is at least this likely, if the span is right."),
]
_OPTIONS = [
    *(click.option(name, metavar=metavar, multiple=True, help=help) for name, metavar, help in _PATTERNS),
    click.option("--unmarked", is_flag=True, help="Only relations with no signal; with --signal, with no such signal."),
    click.option("--level", type=click.Choice(LEVELS), multiple=True, help="How far the relation spans."),
    *(click.option(name, metavar="P", type=click.FloatRange(0, 1), help=help) for name, help in _PROBABILITIES),
]


def condition_options(main: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        main = option(main)
    return main
