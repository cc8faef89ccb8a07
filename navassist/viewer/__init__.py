"""A run as a chart plotter shows it. OpenCV draws everything, and only `window` needs pygame or a display."""
