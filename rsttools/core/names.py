"""The one form in which typed ids and names of fields are compared, so that a record and its metadata agree."""

from unicodedata import normalize


def plain_name(name: str) -> str:
    """With its accents composed, and one space for any white space."""
    return normalize("NFC", " ".join(name.split()))
