"""The public calls and results: keywords in, and a run's values out with things to do."""
