"""The boat's own state: its sensors, attitude and motion, and the channel's bearing."""
