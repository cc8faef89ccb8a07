"""Points of shore, each with how far it may be from where it seems."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from navassist.common.arrays import Array, Places
from navassist.estimation.odometry import Motion
from navassist.mapping.scan import Scan
from navassist.mapping.water_map import MAX_DRIFT_M

SIGMAS = 2.4
"""The lower bound lies this many deviations short of the estimate: 99 % of a normal error, and a little more."""
# Shore counts for steering and alerts once it has been seen this long, so a wrong patch in a frame or two does nothing.
CONFIRM_S = 0.45
# Shore with more evidence than the first of these is not moved by a frame that disagrees.
STEADY_S, MAX_EVIDENCE_S = 0.9, 1.4


@dataclass(frozen=True, slots=True)
class Points:
    """Points of shore in the hull's frame."""

    places_m: Places
    doubts_m: Places
    """From each place to its lower bound, back along the ray that it was seen on."""
    drifts_m: Array
    """The deviation, in any direction, that dead reckoning has added since."""
    evidence_s: Array
    """How long it has been seen. Negative for a bank that is only presumed to go on past the edge of the picture."""

    def __len__(self) -> int:
        return len(self.places_m)

    def __getitem__(self, which: np.ndarray | slice) -> "Points":
        return Points(self.places_m[which], self.doubts_m[which], self.drifts_m[which], self.evidence_s[which])

    @property
    def credited(self) -> np.ndarray:
        """Which are confirmed, or presumed."""
        return (self.evidence_s >= CONFIRM_S) | (self.evidence_s < 0)

    @classmethod
    def on_rays(cls, scan: Scan, rays: Places, evidence_s: Array | float) -> Self:
        """What a scan shows, from rays whose lengths are their dips."""
        dips = np.abs(rays)
        along, ranges_m = rays * (scan.facing / dips), scan.height_m / dips
        dip_sigmas = np.interp(np.angle(rays), scan.bearings, scan.dip_sigmas)
        # The error is one of dip, so the bound is finite even on the horizon.
        least_m = scan.height_m / (dips + SIGMAS * np.hypot(dip_sigmas, scan.height_error * dips))
        zeros = np.zeros(len(rays))
        return cls(scan.camera_m + along * ranges_m, along * (least_m - ranges_m), zeros, zeros + evidence_s)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> "Points":
        parts = [part for part in parts if part.places_m.size]
        if len(parts) < 2:
            return parts[0] if parts else NO_POINTS
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__slots__))

    def carried(self, motion: Motion) -> "Points":
        if not len(self):
            return self
        drifts_m = self.drifts_m + min(motion.drift_m, MAX_DRIFT_M)
        if motion.turn_doubt_rad:
            drifts_m += np.abs(self.places_m) * motion.turn_doubt_rad
        return Points(motion.carry(self.places_m), self.doubts_m * motion.back, drifts_m, self.evidence_s)


NO_POINTS = Points(np.empty(0, complex), np.empty(0, complex), np.empty(0), np.empty(0))
