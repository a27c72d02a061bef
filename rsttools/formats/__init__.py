"""File formats. Each folder has a `catalog` of its own, and `registry` gathers them."""
