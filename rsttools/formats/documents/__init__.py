"""Formats that hold text and no analysis."""
