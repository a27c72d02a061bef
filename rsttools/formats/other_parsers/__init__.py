"""What other RST parsers write. These are only read."""
