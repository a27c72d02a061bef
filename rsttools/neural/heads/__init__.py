"""What reads the encoder's vectors. The head in `signals` is trained after the others, and stored apart."""
