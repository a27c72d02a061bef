"""Undoing what printing on pages did to a text."""
