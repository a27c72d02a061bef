"""The tables of docs/speed.md, a module each."""
