"""The simulated boat: its motion, the wind and waves on it, its sensors and its helmsman."""
