"""The figures in docs/annotation.md."""
