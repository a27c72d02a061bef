"""Searching, counting, pruning and chunking trees."""
