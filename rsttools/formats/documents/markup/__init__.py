"""What a reader sees of Markdown and HTML. Imported only when such a file is read."""
