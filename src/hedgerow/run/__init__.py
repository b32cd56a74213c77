"""One run: a table, its words and its counter, and the jobs that join the stages over them."""
