"""The figures of docs/signals.md, and those on signals in the model cards."""
