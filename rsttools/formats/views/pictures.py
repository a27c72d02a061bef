"""Drawings of a tree."""

from rsttools.formats.format import Format

FORMATS = [
    Format("tree", "render.terminal", stream="headers", readable=False),
    Format("svg", "render.svg", readable=False),
]
