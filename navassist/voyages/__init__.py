"""Reading frames and telemetry, and the run folder."""
