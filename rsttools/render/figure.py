"""What users can ask of a diagram, in SVG and TeX alike."""

import re
from dataclasses import dataclass

from rsttools.core.errors import ConfigError
from rsttools.core.tree import Span

_PIXELS_IN = {"": 1, "px": 1, "pt": 96 / 72.27, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_NARROWEST, _WIDEST = 100, 100_000


@dataclass(frozen=True, kw_only=True)
class Figure:
    span: Span | None = None
    """The EDUs to draw, counted from 0."""
    width: float | None = None
    """In pixels, of which an inch has 96."""
    numbered: bool = False
    black_and_white: bool = False

    @classmethod
    def from_options(
        cls, span: str | tuple[int, int] | None, width: str | float | None, numbered: bool, black_and_white: bool
    ) -> "Figure":
        return cls(
            span=None if span is None else _parse_span(span),
            width=None if width is None else _parse_width(width),
            numbered=numbered,
            black_and_white=black_and_white,
        )


def _parse_span(span: str | tuple[int, int]) -> Span:
    """From `4-10` or `(4, 10)`, which count from 1 as the diagram does."""
    text = "-".join(map(str, span)) if isinstance(span, tuple | list) else str(span)
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", text)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise ConfigError(f"{span!r} is no span; give its first and last EDU, counted from 1, such as 4-10")
    return int(match[1]) - 1, int(match[2] or match[1]) - 1


def _parse_width(width: str | float) -> float:
    match = re.fullmatch(r"\s*(\d+(?:\.\d*)?|\.\d+)\s*([a-z]*)\s*", str(width).lower())
    if not match or match[2] not in _PIXELS_IN:
        raise ConfigError(f"{width!r} is no width; give pixels, or a length in cm, mm, in or pt, such as 7.7cm")
    pixels = float(match[1]) * _PIXELS_IN[match[2]]
    if not _NARROWEST <= pixels <= _WIDEST:
        raise ConfigError(f"a width must be from {_NARROWEST} to {_WIDEST:,} pixels, or have a unit, such as 7.7cm")
    return pixels
