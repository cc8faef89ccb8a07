"""What USVInland's publisher says of its rectified left camera."""

SIZE = (640, 320)
"""Columns and rows."""
FOCAL_PX = 436.16
CENTRE_PX = (294.63, 196.23)
