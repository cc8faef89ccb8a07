"""The boat as it truly is at one moment."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class BoatState:
    """Of the hull's centre. Vectors are north + i east, and the velocity is over the ground."""

    t_s: float
    position_m: complex
    velocity_mps: complex
    heading_rad: float
    """Not wrapped, so that it can be interpolated."""
    yaw_rate_rad_s: float
    pitch_rad: float
    roll_rad: float
