"""Degrees -> itemsets -> rules -> selection. Nothing here opens a file or prints."""
