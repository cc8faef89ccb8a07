"""A waterway, a boat and its sensors, simulated in a loop with the assistant."""
