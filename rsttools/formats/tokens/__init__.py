"""Formats made of tokens or EDUs, one a line."""
