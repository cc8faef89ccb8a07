"""A short memory of the shore round the boat, for what a forward camera has lost from view."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from navassist.guidance.odometry import Motion, Places

Array = NDArray[np.float64]

MAX_POINTS = 300
CELL_M = 0.4
ASTERN_M = 12.0
MAX_SIGMA_M = 1.5
DRIFT_MPS = 0.03
# Shore counts once it has been seen for this long, so a wrong patch in a frame or two turns nothing.
CONFIRM_S = 0.35
MAX_EVIDENCE_S = 1.0


@dataclass(frozen=True, slots=True)
class Scan:
    """One frame's shore: where the water ends on each of a fan of bearings, from port to starboard."""

    points_m: Places
    """From the camera. Water that runs out of range ends far away."""
    near_m: float
    """Water nearer than this is below the picture."""
    height_m: float
    edge_sigma_rad: float
    """The noise of each point's depression."""
    tilt_sigma_rad: float
    """The noise of the frame's pitch and roll, which all its points share."""


class BankMemory:
    """Shore points in the hull's frame, each with its uncertainty and how long it has been seen.

    What is in view is replaced at each frame, or fades when water shows there. What leaves the view is moved by
    odometry until it is astern or too uncertain. Without odometry, nothing outlasts the view.
    """

    def __init__(self, camera_m: complex = 0j) -> None:
        self._camera_m = camera_m
        self.points_m: Places = np.empty(0, complex)
        self.sigma_m: Array = np.empty(0)
        self._evidence_s: Array = np.empty(0)

    @property
    def shore_m(self) -> Places:
        """The points that have been seen for long enough to act on."""
        return self.points_m[self._evidence_s >= CONFIRM_S]

    def update(self, motion: Motion, scan: Scan | None) -> None:
        self.points_m = motion.carry(self.points_m)
        self.sigma_m = self.sigma_m + DRIFT_MPS * motion.dt_s
        if scan is not None:
            self._add(scan, motion)

    def _add(self, scan: Scan, motion: Motion) -> None:
        bearings, ranges = np.angle(scan.points_m), np.abs(scan.points_m)
        old = self.points_m - self._camera_m
        old_bearings, old_ranges = np.angle(old), np.maximum(np.abs(old), 1e-3)
        sigma_rad = scan.edge_sigma_rad + scan.tilt_sigma_rad
        # Ranges are compared as depressions, whose noise is the same near and far.
        rays = np.clip(np.searchsorted(bearings, old_bearings) - [[1], [0]], 0, len(ranges) - 1)
        slack_rad = 3 * sigma_rad + scan.height_m * 0.3 / old_ranges**2
        same = np.abs(scan.height_m / ranges[rays] - scan.height_m / old_ranges) < slack_rad
        same &= np.abs(bearings[rays] - old_bearings) < 0.05
        # With nothing remembered there is no reason to doubt what is seen.
        evidence_s = np.full(len(ranges), 0.0 if len(old) else CONFIRM_S)
        np.maximum.at(evidence_s, rays[same], np.broadcast_to(self._evidence_s, same.shape)[same])
        evidence_s = np.minimum(evidence_s + motion.dt_s, MAX_EVIDENCE_S)

        # The outermost rays count as out of view, or their points would be replaced just before they left it.
        inner = bearings[min(1, len(bearings) - 1)], bearings[max(len(bearings) - 2, 0)]
        in_view = (old_bearings > inner[0]) & (old_bearings < inner[1]) & (old_ranges > scan.near_m * 1.15)
        self._evidence_s = self._evidence_s - in_view * motion.dt_s
        lasts = (self._evidence_s >= CONFIRM_S) & (self.sigma_m < MAX_SIGMA_M) & (self.points_m.real > -ASTERN_M)
        lasts &= motion.turn_measured and motion.speed_measured
        keep = np.flatnonzero(np.where(in_view, ~(same[0] | same[1]) & (self._evidence_s > 0), lasts))
        cells = np.round(self.points_m[keep] / CELL_M)
        keep = keep[np.sort(np.unique(cells.real * 1e4 + cells.imag, return_index=True)[1])][:MAX_POINTS]

        self.points_m = np.concatenate([scan.points_m + self._camera_m, self.points_m[keep]])
        self.sigma_m = np.concatenate([ranges**2 / scan.height_m * sigma_rad, self.sigma_m[keep]])
        self._evidence_s = np.concatenate([evidence_s, self._evidence_s[keep]])
