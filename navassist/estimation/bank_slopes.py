"""What the slopes of two banks show of the camera's roll and yaw, and of whether the reach is straight."""

import math

from navassist.estimation.imu import RunningMean
from navassist.estimation.tilt_filter import BANKS, MOUNTING, TiltFilter
from navassist.geometry.bank_meeting import Meeting

YAW_STEP_RAD = math.radians(4)
_BENDING_RAD = math.radians(0.3)
_SWAY_SHARE = 0.035
"""The distance to a bank wanders by this share of itself in a second."""


class BankSlopes:
    """Roll steepens one bank and flattens the other at once, and a knock in yaw turns both. Sway is slow.

    For these two angles the banks' error is the boat's place across the reach, and the reach's own direction.
    """

    def __init__(self) -> None:
        self._yaw = TiltFilter((0.0, 0.0, 0.0), YAW_STEP_RAD, 0.3)
        self._bend = RunningMean(0.7, worth_s=0.7)
        self._slope_rad, self._met_s, self._turn_missed = 0.0, -math.inf, False

    @property
    def bend_rad(self) -> float:
        """How much too low the banks may meet."""
        return 2 * self._bend.value

    @property
    def yawed_rad(self) -> float:
        """How far the camera has been knocked round."""
        return float(self._yaw.state[MOUNTING])

    def predict(self, dt_s: float, turned_rad: float | None) -> None:
        self._yaw.predict(dt_s)
        self._turn_missed |= turned_rad is None

    def observe(self, t_s: float, meeting: Meeting, turned_rad: float | None, roll: TiltFilter) -> None:
        """`turned_rad` is how far the hull has turned in all, if that is measured."""
        port_rad, starboard_rad = meeting.slopes_rad
        slope_rad, since_s = (port_rad + starboard_rad) / 2, t_s - self._met_s
        change_rad, self._slope_rad, self._met_s = slope_rad - self._slope_rad, slope_rad, t_s
        noise_variance = math.radians(0.1) ** 2 + (0.02 * slope_rad) ** 2
        lost, direction_rad = since_s > 2, meeting.bearing_rad + (turned_rad or 0.0)
        # A straight reach keeps its slope and its direction. Lines that are fitted to a bend do not, and meet too low.
        trusted = self._bend.value < _BENDING_RAD
        if since_s > 10:
            self._usual_slope, self._usual_direction = RunningMean(0.7), RunningMean(2.5)
        self._usual_slope.add(slope_rad, min(since_s, 1.0))
        self._usual_direction.add(direction_rad, min(since_s, 1.0))
        bend_rad = 0.14 * abs(slope_rad / self._usual_slope.value - 1)
        bend_rad += 0.3 * abs(direction_rad - self._usual_direction.value) * (turned_rad is not None)
        self._bend.add(min(max(bend_rad - math.radians(0.2), 0.0), math.radians(1.5)), min(since_s, 1.0))
        other_bank = 1.0 if lost else 4 * max(change_rad**2 - 4 * noise_variance, 0.0)
        roll.loosen(BANKS, (_SWAY_SHARE * slope_rad) ** 2 * min(since_s, 2) + other_bank)
        roll.observe(BANKS, roll.angle_rad + (port_rad - starboard_rad) / 2, 1.0, noise_variance, trusted=trusted)
        self._yaw.loosen(BANKS, math.radians(1) ** 2 * min(since_s, 2) + 16 * other_bank + 40 * self._turn_missed)
        self._turn_missed = turned_rad is None
        self._yaw.observe(BANKS, -direction_rad, 1.0, math.radians(0.4) ** 2, trusted=trusted)
