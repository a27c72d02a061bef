"""Scores: counts by document first, then aggregation."""
