"""Letting another process run the network: `rst-serve`, or the `rst-parse` at the other end of a pipe.

Reading, tokenising and writing stay in the filter that asks, so its output is the same as if it worked alone.
"""
