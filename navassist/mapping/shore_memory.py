"""The shore round the boat: what is in view, and what has left it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from navassist.common.arrays import Array, Places
from navassist.estimation.odometry import Motion
from navassist.geometry.hull import Outline
from navassist.mapping.merging import Seen, merged, unsighted
from navassist.mapping.points import CONFIRM_S, MAX_EVIDENCE_S, NO_POINTS, SIGMAS, STEADY_S, Points
from navassist.mapping.presumed_bank import PresumedBank
from navassist.mapping.scan import Scan
from navassist.mapping.shore import Bank
from navassist.mapping.water_map import WaterMap

_STEERING_DOUBT_M = 3.5
# An island with less evidence than this has been seen in one frame, and is not yet worth a mention.
_GLIMPSE_S = 0.015
_OVERRUN_M = 0.1
# To a boat that is running straight, real shore comes from afar.
_UNDER_WAY_MPS, _STRAIGHT_RAD_S = 0.3, 0.2


class ShoreMemory:
    """What is in view is steadied from frame to frame, or fades when water shows there. What leaves the view is moved
    by odometry until it is far astern or too uncertain. Without odometry, nothing outlasts the view.
    """

    def __init__(self, outline: Outline, camera_m: complex) -> None:
        self._outline = outline
        self._astern_m = astern_m = camera_m.real + outline.reach_m(-1) + 1
        self.water = WaterMap()
        self.points = NO_POINTS
        """All that is known now, confirmed or not."""
        self.doubtful = np.empty(0, bool)
        """Which of them have not been seen for long enough, or have since shown as water."""
        self._seen = Seen()
        self._all_seen = self._too_near = NO_POINTS
        self._presumed = PresumedBank(-1, astern_m), PresumedBank(1, astern_m)
        self._blocked_s = self._unsighted_s = 0.0

    @property
    def banks_presumed(self) -> tuple[bool, bool]:
        """Whether the port and the starboard bank are taken to go on beside the boat."""
        return len(self._presumed[0].points) > 0, len(self._presumed[1].points) > 0

    def to_steer_by(self) -> tuple[Places, Array]:
        """The places that have been seen long and well enough, and for each a certainty that grows to 1."""
        seen = Points.joined([self._too_near, self._all_seen])
        vague = np.abs(seen.doubts_m) > _STEERING_DOUBT_M
        vague[: len(self._too_near) + self._seen.in_picture] = False
        usable = (seen.evidence_s >= CONFIRM_S) & (seen.places_m.real > -self._astern_m) & ~vague
        return seen.places_m[usable], np.minimum(seen.evidence_s[usable] / MAX_EVIDENCE_S, 1.0) ** 1.5

    def update(self, motion: Motion, scan: Scan | None, banks: Sequence[Bank | None] = (None, None)) -> None:
        """`banks` are the port and the starboard one that were fitted to the same picture as `scan`."""
        self.water.move(motion)
        old = self._all_seen.carried(motion)
        for presumed in self._presumed:
            presumed.move(motion)
        self._unsighted_s = self._unsighted_s + motion.dt_s if scan is None else 0.0
        if scan is None:
            seen, self._too_near = unsighted(old, self._seen, motion, self._unsighted_s), NO_POINTS
        else:
            seen = merged(old, self._seen, scan, motion)
            self.water.add(scan, np.abs(seen.edge.places_m + seen.edge.doubts_m - scan.camera_m))
            seen = replace(seen, kept=self._not_overrun(seen.kept))
            if scan.blocked.any():
                seen = replace(seen, edge=seen.edge[~scan.unranged])
            dt_s = motion.dt_s if len(old) else CONFIRM_S
            self._too_near = self._unexplained(scan, seen, dt_s, _runs_straight(motion))
            for presumed, bank in zip(self._presumed, banks, strict=True):
                presumed.look(bank, scan, self.water)
        self._seen, self._all_seen = seen, seen.joined()
        self._publish(seen, motion)

    def _publish(self, seen: Seen, motion: Motion) -> None:
        islands, kept = seen.islands, seen.kept if motion.reckoned else NO_POINTS
        if len(islands) and motion.reckoned:
            islands = islands[islands.evidence_s > _GLIMPSE_S]
        presumed = [bank.points for bank in self._presumed]
        self.points = Points.joined([seen.edge, islands, self._too_near, kept, *presumed])
        fresh = len(seen.edge) + len(islands) + len(self._too_near)
        self.doubtful = np.zeros(len(self.points), bool)
        if motion.reckoned:
            self.doubtful[:fresh] = self.points.evidence_s[:fresh] < CONFIRM_S
            self.doubtful[fresh : fresh + len(kept)] = kept.evidence_s < STEADY_S

    def _not_overrun(self, points: Points) -> Points:
        """What the hull has sailed into without stopping was not there."""
        if np.abs(points.places_m).min(initial=np.inf) > self._outline.radius_m:
            return points
        return points[self._outline.depths_m(points.places_m) < _OVERRUN_M + SIGMAS * points.drifts_m]

    def _unexplained(self, scan: Scan, seen: Seen, dt_s: float, running: bool) -> Points:
        """What runs out of the bottom of the picture, and is not in memory, may be anywhere up to the camera."""
        blocked_s, self._blocked_s = self._blocked_s, 0.0
        if not scan.blocked.any():
            return NO_POINTS
        rays = scan.rays[scan.blocked] * scan.facing
        known = Points.joined([seen.islands, seen.kept])
        local_m = known.places_m[known.evidence_s >= CONFIRM_S] - scan.camera_m
        local_m = local_m[np.abs(local_m) < 1.6 * scan.near_m, None] * rays.conj()
        unexplained = ~((np.abs(local_m.imag) < 0.3) & (local_m.real > -0.3)).any(axis=0)
        if not unexplained.any():
            return NO_POINTS
        # What has water beyond it, and did not come down through the picture, is more likely a reflection.
        tall = scan.unranged[scan.blocked][unexplained].any()
        self._blocked_s = blocked_s + dt_s * (tall or not running)
        rays = rays[unexplained]
        evidence_s = np.full(len(rays), self._blocked_s)
        return Points(scan.camera_m + rays * scan.near_m, -rays * scan.near_m, np.zeros(len(rays)), evidence_s)


def _runs_straight(motion: Motion) -> bool:
    under_way = motion.present_velocity_mps.real > _UNDER_WAY_MPS
    return motion.reckoned and under_way and abs(motion.rate_rad_s) < _STRAIGHT_RAD_S
