"""Results as people read them: as text, and as a page."""
