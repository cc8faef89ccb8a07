"""Trying the networks on a user's own pictures, and adapting them."""
