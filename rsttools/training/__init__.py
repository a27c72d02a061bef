"""Training: configs, corpora, and one loop for every network."""
