"""Steering laws."""

import math

from navassist.settings import Settings


def steer_at_point(bearing_rad: float, settings: Settings) -> float:
    """The change of heading that aims the bow where the channel leads. It does not correct a sideways set."""
    limit_rad = math.radians(settings.max_steer_deg)
    return max(-limit_rad, min(settings.steer_gain * bearing_rad, limit_rad))
