"""Letting another process run the network: `rst-serve`, or the `rst-parse` at the other end of a pipe.

`protocol` says what is asked and answered, `transport` carries it, `client` asks, and `server` and `pipe` answer.
Only the process that answers loads an engine.
"""
