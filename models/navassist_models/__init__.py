"""Networks, their training and scoring, and the shipped weights."""
