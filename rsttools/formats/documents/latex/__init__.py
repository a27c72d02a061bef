"""LaTeX, read without TeX."""
