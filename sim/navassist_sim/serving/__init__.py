"""A simulated boat that a separate process can steer: its camera, autopilot and instruments, on loopback."""
