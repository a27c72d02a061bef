"""Faster forms of standard layers."""
