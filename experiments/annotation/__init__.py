"""The figures about annotation in docs/results.md."""
