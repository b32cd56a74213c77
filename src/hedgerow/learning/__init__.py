"""Summaries -> words. Nothing here opens a file or prints."""
