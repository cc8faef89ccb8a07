"""The step on a live camera, with its advice sent to autopilots and plotters. docs/onboard.md has the design."""
