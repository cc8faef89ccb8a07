"""Telemetry: decoding sentences and messages, reading logs, and placing a log against the frames."""
