"""Finding the figures of a camera file from checkerboard photos and a clip."""
