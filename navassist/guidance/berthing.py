"""Berthing: the heading and speed that bring the hull gently to a quay, side-on or bow-on."""

import math

from navassist.advice import Alert
from navassist.common.arrays import within
from navassist.estimation.odometry import Motion
from navassist.geometry.hull import Outline
from navassist.guidance.pilot import Plan
from navassist.mapping.points import SIGMAS, Points
from navassist.mapping.quay import Quay, find_quay
from navassist.mapping.scan import Scan
from navassist.mapping.water_map import MAX_DRIFT_M
from navassist.safety import alerts
from navassist.safety.collision_monitor import Risk
from navassist.settings import Settings
from navassist.vessel import SMALL_BOAT, Vessel

# A fresh fit costs a frame's work, so it is tried no more often than this.
_RETRY_S = 0.5
# A quay that the picture does not bear out is given up after this long.
_LOST_AFTER_S = 2.0
_CREEP_MPS = 0.06
_ALONGSIDE_RAD = math.radians(5)
_MOST_AWAY_RAD = math.radians(8)
# The boat has arrived within the first of these distances of the wanted gap, and sets off again beyond the second.
_ARRIVED_M, _ADRIFT_M = 0.06, 0.2
_STEEP_RAD, _STEEP_RAD_PER_M = math.radians(15), math.radians(20)


class Berthing:
    """Call `follow` and then `advise` for every frame in berth mode."""

    def __init__(self, vessel: Vessel | None, outline: Outline, settings: Settings) -> None:
        self._has_vessel, self._vessel, self._outline = vessel is not None, vessel or SMALL_BOAT, outline
        self._settings = settings
        self.quay: Quay | None = None
        self._retry_in_s = self._unseen_s = 0.0
        self._arrived = self._obstructed = False

    def follow(self, motion: Motion, scan: Scan | None, points: Points) -> None:
        """Finds the quay, or keeps hold of it."""
        self._retry_in_s -= motion.dt_s
        quay = self.quay and self.quay.carried(motion)
        fitted = quay and quay.refitted(points, self._vessel.length_m)
        self._unseen_s = 0.0 if fitted else self._unseen_s + motion.dt_s
        # Close in, a wall that fills the picture may pass for water, so there dead reckoning is trusted instead.
        close = quay and motion.reckoned and self._gap_m(quay) < 2 and quay.doubt_m < SIGMAS * MAX_DRIFT_M
        self.quay = fitted or (quay if close or self._unseen_s < _LOST_AFTER_S else None)
        if scan is not None and self._retry_in_s <= 0 and (self.quay is None or self._obstructed):
            self._retry_in_s = _RETRY_S
            found = find_quay(scan, self.quay.lie if self.quay else self._settings.berth)
            if found := found and found.refitted(points, self._vessel.length_m):
                self.quay, self._unseen_s = found, 0.0

    def advise(self, motion: Motion, outlook: Risk) -> Plan:
        quay, vessel = self.quay, self._vessel
        if not self._has_vessel:
            return Plan(alerts=(alerts.NO_VESSEL,))
        if quay is None:
            # It may yet come into view, so the boat keeps its heading, slowly, while there is room.
            speed_mps = min(2 * self._steerage_mps, vessel.stoppable_speed_mps(outlook.room_m - 3))
            return Plan(speed_mps=speed_mps, alerts=(alerts.NO_QUAY,))
        to_go_m = self._gap_m(quay) - self._settings.berth_gap_m
        self._arrived = to_go_m < (_ADRIFT_M if self._arrived else _ARRIVED_M) and (
            quay.lie == "bow" or abs(quay.angle_rad) < (2 if self._arrived else 1) * _ALONGSIDE_RAD
        )
        approach = self._bow_on if quay.lie == "bow" else self._side_on
        steer_rad, speed_mps = approach(quay, motion)
        speed_mps = min(speed_mps, self._settings.cruise_speed_mps or vessel.cruise_speed_mps)
        clear_mps = vessel.stoppable_speed_mps(outlook.threat_m - 1.0, self._settings.warning_lead_s)
        self._obstructed = clear_mps < speed_mps
        if self._arrived:
            steer_rad, speed_mps = quay.angle_rad * {"bow": 1, "port": 1, "starboard": -1}[quay.lie], 0.0
        blocked = (alerts.WAY_BLOCKED,) if speed_mps and clear_mps < _CREEP_MPS else ()
        steer_rad = within(steer_rad, math.radians(self._settings.max_steer_deg))
        return Plan(None, "berth", steer_rad, 0.0 if blocked else min(speed_mps, clear_mps), blocked)

    def warnings(self, outlook: Risk) -> list[Alert]:
        """Being near the quay is no alarm. Being too fast or too steep for the least that the gap may be is."""
        quay, track, vessel = self.quay, outlook.track, self._vessel
        if quay is None:
            return []
        least_m = max(self._gap_m(quay) - quay.doubt_m, 0.0)
        closing_mps = (track.velocity_mps * quay.normal.conjugate()).real if track else outlook.closing_mps
        raised = []
        if closing_mps is not None:
            allowed_mps = vessel.stoppable_speed_mps(least_m, self._settings.warning_lead_s)
            passing = track is not None and track.speed_mps > 2 * self._steerage_mps + 0.4 + 0.5 * least_m
            if closing_mps > self._settings.berth_speed_mps + vessel.stoppable_speed_mps(least_m):
                raised.append(alerts.TOO_FAST_TO_STOP)
            elif closing_mps > math.hypot(allowed_mps, 1.3 * self._settings.berth_speed_mps) or passing:
                raised.append(alerts.TOO_FAST)
        angle_rad = abs(quay.angle_rad) if quay.lie == "bow" else quay.angle_rad
        if angle_rad > _STEEP_RAD + _STEEP_RAD_PER_M * least_m and (closing_mps is None or closing_mps > -_CREEP_MPS):
            raised.append(alerts.TOO_STEEP)
        return raised

    def _bow_on(self, quay: Quay, motion: Motion) -> tuple[float, float]:
        to_go_m = self._gap_m(quay) - self._settings.berth_gap_m
        speed_mps = _CREEP_MPS + 0.5 * self._vessel.stoppable_speed_mps(to_go_m, self._settings.warning_lead_s)
        # The advised speed is through the water. Only a stop holds against a current that sets onto the quay.
        closing_mps = (motion.present_velocity_mps * quay.normal.conjugate()).real
        overrunning = motion.sway_measured and to_go_m < 1 and closing_mps > 1.3 * speed_mps + 0.07
        return quay.angle_rad, 0.0 if overrunning else speed_mps

    def _side_on(self, quay: Quay, motion: Motion) -> tuple[float, float]:
        """The pivot closes on its final distance exponentially, so the hull ends parallel and the stern stays clear."""
        vessel, sign = self._vessel, 1 if quay.lie == "starboard" else -1
        to_go_m = quay.distance_m - vessel.pivot_m * quay.normal.real - self._outline.reach_m(sign * 1j)
        to_go_m -= self._settings.berth_gap_m
        speed_mps = self._steerage_mps + 0.2 * max(self._gap_m(quay) - self._settings.berth_gap_m, 0.0)
        # A slow helm needs longer.
        wanted_mps = to_go_m / (1 + 3.5 * vessel.turn_lag_s) + math.copysign(0.01, to_go_m)
        closing_mps = (motion.velocity_mps * quay.normal.conjugate()).real
        # Steering by the measured closing speed takes in leeway and set, whatever causes them.
        way_mps = max(speed_mps, motion.velocity_mps.real)
        angle_rad = quay.angle_rad + (wanted_mps - closing_mps) / way_mps
        steepest_rad = min(
            math.radians(self._settings.berth_angle_deg), 0.7 * (_STEEP_RAD + _STEEP_RAD_PER_M * to_go_m)
        )
        # Turning away swings the stern in.
        stern_m = vessel.pivot_m + self._outline.reach_m(-1)
        away_rad = min(_MOST_AWAY_RAD, max(to_go_m + self._settings.berth_gap_m, 0.0) / 2 / stern_m)
        return sign * (min(max(angle_rad, -away_rad), steepest_rad) - quay.angle_rad), speed_mps

    @property
    def _steerage_mps(self) -> float:
        """A rudder needs more way than twin thrusters do."""
        return 0.5 if self._vessel.dynamics and self._vessel.dynamics.rudder else 0.35

    def _gap_m(self, quay: Quay) -> float:
        return quay.distance_m - self._outline.reach_m(quay.normal)
