"""Zip archives of XML: Word, OpenDocument, EPUB and Excel."""
