"""Berthing: the heading and speed that bring the hull gently to a quay, side-on or bow-on."""

import math

from navassist.estimation.odometry import Motion
from navassist.geometry.hull import Outline
from navassist.mapping.quay import Quay
from navassist.settings import Settings
from navassist.vessel import Vessel

CREEP_MPS = 0.06
_ALONGSIDE_RAD = math.radians(5)
_MOST_AWAY_RAD = math.radians(8)
# The boat has arrived within the first of these distances of the wanted gap, and sets off again beyond the second.
_ARRIVED_M, _ADRIFT_M = 0.06, 0.2


def steepest_rad(gap_m: float) -> float:
    """The greatest safe angle to the quay."""
    return math.radians(15 + 20 * gap_m)


class Berthing:
    """One approach."""

    def __init__(self, vessel: Vessel, settings: Settings) -> None:
        self._vessel, self._settings = vessel, settings
        self._arrived = False

    def approach(self, quay: Quay, hull: Outline, motion: Motion) -> tuple[float, float]:
        """The change of heading and the speed that are wanted."""
        to_go_m = quay.gap_m(hull) - self._settings.berth_gap_m
        self._arrived = to_go_m < (_ADRIFT_M if self._arrived else _ARRIVED_M) and (
            quay.lie == "bow" or abs(quay.angle_rad) < (2 if self._arrived else 1) * _ALONGSIDE_RAD
        )
        if self._arrived:
            return quay.angle_rad * (-1 if quay.lie == "starboard" else 1), 0.0
        return (self._bow_on if quay.lie == "bow" else self._side_on)(quay, hull, motion)

    def _bow_on(self, quay: Quay, hull: Outline, motion: Motion) -> tuple[float, float]:
        to_go_m = quay.gap_m(hull) - self._settings.berth_gap_m
        speed_mps = CREEP_MPS + 0.5 * self._vessel.stoppable_speed_mps(to_go_m, self._settings.warning_lead_s)
        # The advised speed is through the water. Only a stop holds against a current that sets onto the quay.
        closing_mps = (motion.present_velocity_mps * quay.normal.conjugate()).real
        overrunning = motion.sway_measured and to_go_m < 1 and closing_mps > 1.3 * speed_mps + 0.07
        return quay.angle_rad, 0.0 if overrunning else speed_mps

    def _side_on(self, quay: Quay, hull: Outline, motion: Motion) -> tuple[float, float]:
        """The pivot closes on its final distance exponentially, so the hull ends parallel and the stern stays clear."""
        vessel, sign = self._vessel, 1 if quay.lie == "starboard" else -1
        to_go_m = quay.distance_m - vessel.pivot_m * quay.normal.real - hull.reach_m(sign * 1j)
        to_go_m -= self._settings.berth_gap_m
        speed_mps = vessel.steerage_mps + 0.2 * max(quay.gap_m(hull) - self._settings.berth_gap_m, 0.0)
        # A slow helm needs longer.
        wanted_mps = to_go_m / (1 + 3.5 * vessel.turn_lag_s) + math.copysign(0.01, to_go_m)
        closing_mps = (motion.velocity_mps * quay.normal.conjugate()).real
        # Steering by the measured closing speed takes in leeway and set, whatever causes them.
        way_mps = max(speed_mps, motion.velocity_mps.real)
        angle_rad = quay.angle_rad + (wanted_mps - closing_mps) / way_mps
        most_rad = min(math.radians(self._settings.berth_angle_deg), 0.7 * steepest_rad(to_go_m))
        # Turning away swings the stern in.
        stern_m = vessel.pivot_m + hull.reach_m(-1)
        away_rad = min(_MOST_AWAY_RAD, max(to_go_m + self._settings.berth_gap_m, 0.0) / 2 / stern_m)
        return sign * (min(max(angle_rad, -away_rad), most_rad) - quay.angle_rad), speed_mps
