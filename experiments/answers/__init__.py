"""The figures for searching, counting, pruning and chunking."""
