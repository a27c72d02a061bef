"""Pretrained encoders, which give each subword a vector."""
