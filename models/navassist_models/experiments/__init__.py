"""The two papers' experiments, at a short and equal budget."""
