"""Grids of text, in files and workbooks, where titles and totals may surround the table."""
