"""The tables of speed in docs/results.md, a module each."""
