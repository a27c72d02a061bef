"""Choosing a model, loading it on the right engine, and keeping the cores busy with documents."""
