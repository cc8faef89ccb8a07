"""Everything after the picture: the boat's motion, the shore's memory, the mode's guidance and the lookout."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from navassist.estimation.channel import Channel
from navassist.estimation.odometry import Odometry
from navassist.frame import Telemetry
from navassist.guidance.berthing import Berthing
from navassist.guidance.pilot import Pilot, Plan
from navassist.mapping.bank_distances import SteadyDistance
from navassist.mapping.points import CONFIRM_S, SIGMAS
from navassist.mapping.scan import Scan
from navassist.mapping.shore import Bank, Range
from navassist.mapping.shore_memory import ShoreMemory
from navassist.mapping.surroundings import Surroundings, survey
from navassist.safety.alerts import AlertBoard
from navassist.safety.collision_monitor import CollisionMonitor, Risk
from navassist.settings import Settings
from navassist.vessel import SMALL_BOAT, Vessel

# A lost frame or two changes nothing. After that the boat would be running into water that it has not seen.
_STOP_WHEN_BLIND_S = 1.0
_ON_BOW_RAD, _SAME_RANGE = 0.025, 0.95


class Navigator:
    """For every frame, blind ones included, call `move` and then `advise`."""

    def __init__(
        self, vessel: Vessel | None, settings: Settings, latency_s: float = 0.0, board: AlertBoard | None = None
    ) -> None:
        self._vessel, hull = vessel, vessel or SMALL_BOAT
        self._camera_m = complex(*hull.camera_m)
        self._odometry = Odometry(latency_s, hull.pivot_m, settings)
        self._lookout = CollisionMonitor(vessel, board or AlertBoard())
        self.memory = ShoreMemory(self._lookout.outline, self._camera_m)
        self.scan: Scan | None = None
        """The last frame's, placed in the hull's frame."""
        self.outlook = Risk()
        self.port: Range | None = None
        self.starboard: Range | None = None
        self._steady = SteadyDistance(-1, self._camera_m), SteadyDistance(1, self._camera_m)
        self._last_scan: Scan | None = None
        self._t_s = self._blind_s = 0.0
        self.start_mode(settings)

    def start_mode(self, settings: Settings) -> None:
        """Guidance starts afresh in the mode of these settings. The shore's memory carries on."""
        self._settings = settings
        self.pilot = Pilot(self._vessel, settings)
        self.berthing = Berthing(self._vessel, self._lookout.outline, settings)

    def move(self, t_s: float, telemetry: Telemetry) -> None:
        self._t_s = t_s
        self.motion = self._odometry.update(t_s, telemetry, self.pilot.speed_mps)

    def surroundings(self) -> Surroundings:
        return survey(self.memory, self._lookout.outline.radius_m)

    def ahead(self, seen: Range | None) -> Range | None:
        """The picture's range ahead, unless what it ends at is probably a reflection. Then that of the shore behind."""
        if seen is None or self.scan is None or not self.motion.reckoned:
            return seen
        points = self.memory.points
        local_m = (points.places_m - self.scan.camera_m) / self.scan.facing
        on_bow = np.flatnonzero((np.abs(local_m.imag) < _ON_BOW_RAD * local_m.real) & ~self.memory.doubtful)
        if not len(on_bow):
            return seen
        nearest = on_bow[local_m.real[on_bow].argmin()]
        range_m, doubt_m = float(local_m[nearest].real), float(abs(points.doubts_m[nearest]))
        if seen.value_m > _SAME_RANGE * range_m - doubt_m:
            return seen
        # The doubt is toward the camera, where a range is surer than it is away.
        error = doubt_m / (range_m - doubt_m) / SIGMAS if doubt_m < range_m else math.inf
        return Range(range_m, error * range_m) if error < self._settings.max_range_error else None

    def quay_hides_water(self) -> bool:
        """Whether the chosen quay is so near that any water which the picture seems to show is really its wall."""
        scan, quay = self._last_scan, self.berthing.quay
        if scan is None or quay is None or not self.motion.reckoned or (scan.axis / quay.normal).real < 0.85:
            return False
        return quay.distance_m - (self._camera_m / quay.normal).real < scan.near_m

    def wall_fills_view(self) -> bool:
        """Whether remembered shore lies across the view, so near that hardly any water would show."""
        scan, points = self._last_scan, self.memory.points
        if scan is None or not self.motion.reckoned:
            return False
        within_m = 1.3 * scan.near_m + 0.1
        local_m = (self.motion.carry(points.places_m) - self._camera_m) / scan.axis
        before = (points.evidence_s >= CONFIRM_S) & (local_m.real > -0.5) & (local_m.real < within_m)
        across_m = local_m.imag[before & (np.abs(local_m.imag) < 0.4 * scan.near_m + 0.3)]
        return self.quay_hides_water() or (len(across_m) >= 3 and across_m.min() < -0.1 < 0.1 < across_m.max())

    def advise(
        self,
        channel: Channel | None,
        scan: Scan | None,
        banks: Sequence[Bank | None] = (None, None),
        *,
        repeated: bool = False,
    ) -> Plan:
        """`channel` is None when blind, and `scan` is also None when the shore cannot be put in metres.

        A `repeated` picture shows where the shore was, and memory knows better where it is.
        """
        settings, motion, mode = self._settings, self.motion, self._settings.mode
        point_rad = channel.bearing_rad if channel else None
        if scan is not None:
            place_m, facing = self._odometry.exposure
            scan = self._last_scan = replace(scan, camera_m=place_m + facing * self._camera_m, facing=facing)
        self.pilot.track(motion, scan, point_rad)
        tracked_m = self.pilot.tracker.banks_m(self._camera_m)
        self.port, self.starboard = (
            steady.update(bank, distance_m, motion)
            for steady, bank, distance_m in zip(self._steady, banks, tracked_m, strict=True)
        )
        self.scan = scan
        banks = [
            replace(bank, distance=distance) if bank and distance else None
            for bank, distance in zip(banks, (self.port, self.starboard), strict=True)
        ]
        stale = repeated and motion.reckoned and abs(motion.velocity_mps) + abs(motion.rate_rad_s) > 0.1
        self.memory.update(motion, None if stale else scan, banks)
        if mode == "berth":
            self.berthing.follow(motion, scan, self.memory.points)
        self.outlook = self._lookout.watch(self._t_s, motion, self.memory, self.berthing.quay, settings)

        self._blind_s = 0.0 if channel and not repeated else self._blind_s + motion.dt_s
        if mode == "monitor":
            pilotage = Plan(point_rad)
        elif channel is None:
            pilotage = self._blind()
        elif mode == "berth":
            pilotage = replace(self.berthing.advise(motion, self.outlook), bearing_rad=point_rad)
        else:
            pilotage = self.pilot.advise(motion, channel, scan, self.memory)
        if mode != "monitor" and pilotage.speed_mps is not None:
            self.pilot.speed_mps = pilotage.speed_mps
        return replace(pilotage, alerts=(*pilotage.alerts, *self.berthing.warnings(self.outlook), *self.outlook.alerts))

    def _blind(self) -> Plan:
        """Carrying on for a moment is only safe at cruising speed in a channel, with nothing near."""
        cruising = self._settings.mode == "channel" and self.pilot.cruising and not self.outlook.alerts
        return Plan() if cruising and self._blind_s <= _STOP_WHEN_BLIND_S else Plan(speed_mps=0.0)
