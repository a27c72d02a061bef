"""Searches for a tree over probabilities. They know no network."""
