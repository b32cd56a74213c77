"""Fuzzy words for a table, and readable rules over them."""

__version__ = "0.1.0"
