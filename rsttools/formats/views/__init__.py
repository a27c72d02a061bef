"""Formats that are written for people to read, and never read back."""
