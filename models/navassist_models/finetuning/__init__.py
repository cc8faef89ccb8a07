"""Adapting trained weights to a user's own photos."""
