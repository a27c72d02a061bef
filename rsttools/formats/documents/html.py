"""HTML: a page that draws a tree."""

from rsttools.formats.format import Format

FORMATS = [Format("html", "render.page", readable=False)]
