"""Tokens, spacing and languages."""
