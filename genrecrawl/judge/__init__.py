"""Whether a page is wanted: the classic scorer, the adaptive one, and learning from examples."""
