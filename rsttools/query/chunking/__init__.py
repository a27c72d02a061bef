"""Cutting a text into pieces of limited length, where its tree is loosest."""
