"""Edits of a tree and its EDUs. `edits.edited` makes each a pure function from a document to a document."""
