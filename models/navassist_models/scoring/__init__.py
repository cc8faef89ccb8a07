"""Measuring networks on a labelled folder."""
