"""Rows to a model: a few weighted rules that predict a column."""
