"""`rst-serve`: models that stay loaded behind a Unix socket. Only the server imports torch."""
