"""A short memory of the shore round the boat, for what a forward camera has lost from view."""

import numpy as np

from navassist.geometry.camera import Array
from navassist.guidance.odometry import Motion, Places
from navassist.guidance.scan import Scan

MAX_POINTS = 300
CELL_M = 0.4
ASTERN_M = 12.0
MAX_SIGMA_M = 1.5
DRIFT_MPS = 0.03
# Shore counts once it has been seen for this long, so a wrong patch in a few frames turns nothing.
CONFIRM_S = 0.45
MAX_EVIDENCE_S = 1.4
_UNDER_WAY_MPS = 0.5
_SAME_BEARING_RAD = 0.05


class BankMemory:
    """Shore points in the hull's frame, each with its uncertainty and how long it has been seen.

    What is in view is replaced at each frame, or fades when water shows there. What leaves the view is moved by
    odometry until it is astern or too uncertain. Without odometry, nothing outlasts the view.
    """

    def __init__(self) -> None:
        self.points_m: Places = np.empty(0, complex)
        self.sigma_m: Array = np.empty(0)
        self._evidence_s: Array = np.empty(0)
        # Two points 1 m apart that pin a grid to the water. A grid that moved with the boat would sweep the shore away.
        self._grid_m: Places = np.array([0j, 1])

    @property
    def shore_m(self) -> Places:
        """The points that have been seen for long enough to act on."""
        return self.points_m[self._evidence_s >= CONFIRM_S]

    @property
    def certainty(self) -> Array:
        """For each of `shore_m`, up to 1 as it goes on being seen."""
        return (self._evidence_s[self._evidence_s >= CONFIRM_S] / MAX_EVIDENCE_S) ** 1.5

    def move(self, motion: Motion) -> None:
        self.points_m = motion.carry(self.points_m)
        self._grid_m = motion.carry(self._grid_m)
        self.sigma_m = self.sigma_m + DRIFT_MPS * motion.dt_s

    def look(self, scan: Scan, motion: Motion, since_s: float) -> None:
        """Takes in a frame's shore, `since_s` after the last."""
        bearings, ranges = np.angle(scan.rays), scan.ranges_m
        old = (self.points_m - scan.camera_m) / scan.facing
        old_bearings, old_ranges = np.angle(old), np.maximum(np.abs(old), 1e-3)
        after = bearings.searchsorted(old_bearings)
        rays = np.array([np.maximum(after - 1, 0), np.minimum(after, len(ranges) - 1)])
        beside = np.abs(bearings[rays] - old_bearings) < _SAME_BEARING_RAD
        below_view = old_ranges < scan.near_m * 1.15
        # Under way, whatever is at the foot of the picture came down through it. What did not is a reflection.
        vetted = len(old) > 0 and motion.reckoned and motion.velocity_mps.real > _UNDER_WAY_MPS
        if scan.blocked.any():
            real = np.full(len(ranges), not vetted)
            real[rays[beside & below_view & (self._evidence_s >= CONFIRM_S)]] = True
            ranges = np.where(scan.blocked & real, scan.near_m, ranges)

        # Ranges are compared as dips, whose noise is the same near and far.
        sigma_rad = scan.edge_sigma_rad + scan.tilt_sigma_rad
        slack_rad = 3 * sigma_rad + scan.height_m * (0.15 if motion.reckoned else 0.6) / old_ranges**2
        nearer_rad = scan.height_m / ranges[rays] - scan.height_m / old_ranges
        same = beside & (np.abs(nearer_rad) < slack_rad)
        matched_rays, matched = rays[same], same.nonzero()[1]
        # With nothing remembered there is no reason to doubt what is seen.
        evidence_s = np.full(len(ranges), 0.0 if len(old) else CONFIRM_S)
        np.maximum.at(evidence_s, matched_rays, self._evidence_s[matched])
        doubted = vetted & (ranges < scan.near_m * 1.3) & (evidence_s < CONFIRM_S)
        evidence_s = np.minimum(evidence_s + since_s * ~doubted, MAX_EVIDENCE_S)
        if motion.reckoned:
            # New shore must stay where it was first seen until it counts. A reflection moves along with the boat.
            new = evidence_s[matched_rays] < CONFIRM_S
            ranges[matched_rays[new]] = old_ranges[matched[new]]

        # The outermost rays count as out of view, or their points would be replaced just before they left it.
        in_view = (old_bearings > bearings[1]) & (old_bearings < bearings[-2]) & ~below_view
        # What is behind something nearer is not gone: a post hides so when its reflection is taken for shore.
        in_view &= (nearer_rad < slack_rad).all(axis=0)
        self._evidence_s = self._evidence_s - in_view * since_s / 2
        lasts = (self._evidence_s >= CONFIRM_S) & (self.sigma_m < MAX_SIGMA_M) & (self.points_m.real > -ASTERN_M)
        fading = ~(same[0] | same[1]) & (self._evidence_s > 0)
        keep = self._thinned(np.flatnonzero(np.where(in_view, fading, lasts & motion.reckoned)))
        self.points_m = np.concatenate([scan.camera_m + scan.facing * scan.rays * ranges, self.points_m[keep]])
        self.sigma_m = np.concatenate([ranges**2 / scan.height_m * sigma_rad, self.sigma_m[keep]])
        self._evidence_s = np.concatenate([evidence_s, self._evidence_s[keep]])

    def _thinned(self, indices: np.ndarray) -> np.ndarray:
        """The newest point in each cell of the grid, up to the limit."""
        cells = np.round((self.points_m[indices] - self._grid_m[0]) / (self._grid_m[1] - self._grid_m[0]) / CELL_M)
        return indices[np.sort(np.unique(cells, return_index=True)[1])][:MAX_POINTS]
