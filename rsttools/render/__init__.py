"""Pictures of trees: for a terminal, as SVG, and as HTML pages."""
