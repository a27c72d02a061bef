"""The data model, errors and small utilities. This imports nothing else of ours."""
