"""Learn, mine, track and explain: the only place that joins the stages."""
