"""Where the channel leads, and how to steer for it."""
