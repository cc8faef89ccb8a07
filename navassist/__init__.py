"""Heading and shore distances from one camera."""
