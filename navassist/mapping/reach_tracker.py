"""Finding the waterway round the boat, keeping hold of it, and knowing when it is lost."""

import math
from dataclasses import dataclass, replace

import numpy as np

from navassist.estimation.channel import Channel
from navassist.estimation.odometry import Motion
from navassist.geometry.reach import CHORD_M, Reach
from navassist.mapping.reach_filter import Agreement, ReachFilter
from navassist.mapping.scan import Scan

# Banks that the picture contradicts are given up after a time, and banks that are only out of view after a distance.
LOST_AFTER_S = 2.0
UNSEEN_M = 30.0
# A fresh fit costs several frames' work, so it is tried no more often than this.
RETRY_S = 0.7
_FIRST_LOOK_S = 0.5
_MANY_RAYS = 15
# A vanishing point, or two parallel banks, must show for the first of these times. It counts for the second.
_SHOWN_S, _CHANNEL_S = 1.5, 8.0
_CLEAR_OF_POINT_RAD = math.radians(12)
_ASTRAY_RAD = math.radians(3)
_PARALLEL_RAD = math.radians(20)
_WIDEST_M = 60.0
# Water with no shore that lies lower in the picture than this is open, and ends a channel.
_NEAR_DIP = math.radians(2)
_TILT_MEMORY_S = 1.0
# Any more, and a wall ahead could be explained away as a tilt.
_MAX_TILT_SIGMA_RAD = math.radians(1.2)


@dataclass(frozen=True, slots=True)
class TrackedReach:
    """The waterway at one frame."""

    shape: Reach
    banks_seen: tuple[bool, bool]
    """Whether the port and the starboard bank have been seen since it was found."""
    is_channel: bool
    """Whether the picture has lately shown a channel. One shore alone may be a lake's."""
    slip_mps: float
    """The sideways velocity that the banks show and odometry does not."""
    bearing_rad: float | None
    """Where it leads, by the vanishing point and the banks together. None without the point."""


class ReachTracker:
    """Follows one waterway. `set_noise_mps` is how much a set that nothing measures may change in a second."""

    def __init__(self, set_noise_mps: float) -> None:
        self._set_noise_mps = set_noise_mps
        self._filter: ReachFilter | None = None
        """None until a bank is found, and again once the banks are lost."""
        self._banks_seen = (False, False)
        self._lost_share = 0.0
        self._contradicted = self._open = False
        self._retry_in_s = self._channel_for_s = 0.0
        self._shown_s = _SHOWN_S
        self._tilt_variance = 0.0

    def move(self, motion: Motion) -> None:
        self._retry_in_s -= motion.dt_s
        # With odometry, banks that stay where they were are the same channel for longer.
        self._channel_for_s -= motion.dt_s * (8.0 if self._open else 0.2 if self._filter and motion.reckoned else 1.0)
        if self._filter is None:
            return
        self._filter.predict(motion, self._slip_noise_mps(motion))
        remembered = motion.reckoned and not self._contradicted
        self._lost_share += abs(motion.shift_m) / UNSEEN_M if remembered else motion.dt_s / LOST_AFTER_S
        if self._lost_share > 1 or not _holds_the_boat(self._filter.reach):
            self._filter = None

    def tracked(self, point_rad: float | None, camera_m: complex) -> TrackedReach | None:
        if (found := self._filter) is None:
            return None
        bearing_rad = None if point_rad is None else found.joined_rad(point_rad, camera_m)
        return TrackedReach(found.reach, self._banks_seen, self._channel_for_s > 0, found.slip_mps, bearing_rad)

    def observe(self, scan: Scan, channel: Channel, motion: Motion, since_s: float) -> None:
        """Takes in a frame's shore and its point, `since_s` after the last."""
        bearing_rad = channel.bearing_rad
        # A wall across most of the picture would be fitted as a hairpin bend.
        if bearing_rad is None and _faces_wall(scan, 0.45):
            return
        if self._filter is not None:
            self._judge(self._correct(self._filter, scan, bearing_rad, since_s))
        if self._filter is None and self._retry_in_s <= 0:
            self._find(scan, bearing_rad, 10 * self._slip_noise_mps(motion))
        shown = channel.is_channel or _between_banks(scan)
        self._open = not shown and int(np.count_nonzero(scan.dips > _NEAR_DIP)) < len(scan.dips) / 8
        self._shown_s = self._shown_s + since_s if self._filter and shown else 0.0
        if self._shown_s >= _SHOWN_S:
            self._channel_for_s = _CHANNEL_S

    def banks_m(self, place_m: complex) -> tuple[float | None, float | None]:
        """From a place to the port and the starboard bank, for each that has been seen."""
        if self._filter is None:
            return None, None
        reach = self._filter.reach
        along_m, across_m = reach.locate_one(place_m)
        half_width_m = float(reach.half_width_m.take(round(along_m), mode="clip"))
        port_m, starboard_m = half_width_m + across_m, half_width_m - across_m
        return (
            port_m if self._banks_seen[0] and port_m > 0 else None,
            starboard_m if self._banks_seen[1] and starboard_m > 0 else None,
        )

    def _slip_noise_mps(self, motion: Motion) -> float:
        """With a course over the ground the set is measured, and only the compass's error is left to find."""
        return self._set_noise_mps / (8 if motion.sway_measured else 1)

    def _as_steady_as_found(self, scan: Scan) -> Scan:
        """The attitude is often worse than the settings say: a cheap IMU, or waves and none."""
        found_rad = min(math.sqrt(self._tilt_variance), _MAX_TILT_SIGMA_RAD)
        return replace(scan, tilt_sigma_rad=found_rad) if found_rad > scan.tilt_sigma_rad else scan

    def _correct(self, tracked: ReachFilter, scan: Scan, bearing_rad: float | None, dt_s: float) -> Agreement:
        scan = self._as_steady_as_found(scan)
        agreement = tracked.correct(scan, bearing_rad, dt_s)
        self._tilt_variance += (tracked.frame_pitch_variance - self._tilt_variance) * min(dt_s / _TILT_MEMORY_S, 1)
        # A chain that has settled on the wrong shape rejects the very rays that would put it right.
        astray = (
            bearing_rad is not None
            and abs(bearing_rad - tracked.reach.leads_rad(scan.camera_m)) > _ASTRAY_RAD + 3 * tracked.point_sigma_rad
        )
        if self._retry_in_s <= 0 and (astray or agreement.disagreeing >= _MANY_RAYS):
            self._retry_in_s = RETRY_S
            rival = tracked.reopened(bearing_rad, scan.camera_m)
            rivalling = rival.correct(scan, bearing_rad, _FIRST_LOOK_S, passes=3)
            if rivalling.agreeing >= agreement.agreeing + (0 if astray else _MANY_RAYS * 2 / 3):
                self._filter, agreement = rival, rivalling
        return agreement

    def _judge(self, agreement: Agreement) -> None:
        self._contradicted = not _bears_out(agreement) and agreement.disagreeing >= _MANY_RAYS
        if _bears_out(agreement):
            self._lost_share = 0.0
            self._banks_seen = self._banks_seen[0] or agreement.banks[0], self._banks_seen[1] or agreement.banks[1]
        if self._filter and not _holds_the_boat(self._filter.reach):
            self._filter = None

    def _find(self, scan: Scan, bearing_rad: float | None, slip_sigma_mps: float) -> None:
        self._retry_in_s = RETRY_S
        ranges_m, points_m = scan.ranges_m, scan.points_m
        # Further off, the edge's noise is more than a sixth of the range.
        ranged = scan.dips > 6 * scan.edge_sigma_rad
        if ranged.sum() < 4 or (bearing_rad is None and _faces_wall(scan, 0.25) and not _between_banks(scan)):
            return
        farthest_rad = float(np.angle(points_m[ranges_m >= 0.95 * ranges_m.max()]).mean())
        direction_rad = farthest_rad if bearing_rad is None else bearing_rad
        turned_m = points_m * np.exp(-1j * direction_rad)
        port_m = starboard_m = max(float(np.median(np.abs(turned_m.imag[ranged]))), 1.0)
        # With a good part of the picture on each side of the point, each bank has its own distance.
        sides = [turned_m.imag[side * np.angle(turned_m) > _CLEAR_OF_POINT_RAD] for side in (-1, 1)]
        if min(map(len, sides)) >= _MANY_RAYS:
            port_m, starboard_m = (min(max(abs(float(np.median(side))), 1.0), _WIDEST_M) for side in sides)
        found = ReachFilter(direction_rad, port_m, starboard_m, scan.tilt_sigma_rad, slip_sigma_mps)
        agreement = found.correct(self._as_steady_as_found(scan), bearing_rad, _FIRST_LOOK_S, passes=6)
        if _bears_out(agreement) and _holds_the_boat(found.reach):
            self._filter, self._banks_seen = found, agreement.banks
            self._judge(agreement)


def _bears_out(agreement: Agreement) -> bool:
    return any(agreement.banks) and 3 * agreement.agreeing > agreement.disagreeing


def _holds_the_boat(reach: Reach) -> bool:
    """Whether the boat is between the banks, and heads along them."""
    along_m, across_m = reach.locate_one(0j)
    if not 0 <= along_m < CHORD_M:
        return False
    station = round(along_m)
    return abs(across_m) < reach.half_width_m[station] + 0.5 and reach.tangents[station].real > 0.35


def _between_banks(scan: Scan) -> bool:
    """Whether the picture shows a bank on each side, and they run the same way."""
    port, starboard = scan.shore.port, scan.shore.starboard
    if port is None or starboard is None or port.distance.value_m + starboard.distance.value_m > _WIDEST_M:
        return False
    return abs(port.direction_rad - starboard.direction_rad) < _PARALLEL_RAD


def _faces_wall(scan: Scan, half_width_rad: float) -> bool:
    """Whether the shore ahead lies across the bow, where a bank would run along it."""
    ahead = np.abs(scan.bearings) < half_width_rad
    if ahead.sum() < 3:
        return False
    low, high = np.percentile(scan.dips[ahead] / scan.rays.real[ahead], [15, 85])
    return bool(high < 1.25 * low)
