"""HTML pages that show a tree as rows that fold."""
