"""The figures in docs/answers.md."""
