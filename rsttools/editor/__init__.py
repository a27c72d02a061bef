"""`rst-edit`: the server, the saved work and its history, the model at its side, and the page."""
