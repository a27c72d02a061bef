"""The classic RST diagram: one layout, written as SVG or TeX."""
