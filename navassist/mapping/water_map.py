"""Which water round the boat has been seen, on a grid that lies still while the boat moves over it."""

import math

import cv2
import numpy as np

from navassist.common.arrays import Mask, Places
from navassist.estimation.odometry import Motion
from navassist.geometry.pose import Pose
from navassist.mapping.scan import Scan

CELL_M = 0.25
CELLS = 256
MAX_DRIFT_M = 0.6
"""What was seen is forgotten when dead reckoning may have drifted this far since, as a standard deviation."""
MAP_REACH_M = 20.0
"""The grid always holds this much water round a small hull."""
_RECENTRE_M = 8.0
# A shore accounts for this much behind it, so that the land beside a boat at a quay is not unseen water.
_BEHIND_M, _BEHIND_SHARE = 2.0, 0.15
_SUBCELL_BITS = 4
_AROUND_M = CELL_M * np.array([[1 + 1j], [1 - 1j], [-1 + 1j], [-1 - 1j]])


class WaterMap:
    """Each cell holds the drift that had built up when it was last seen. Places are in the hull's frame."""

    cell_m = CELL_M

    def __init__(self) -> None:
        self.pose = Pose()
        self.corner_m = -(1 + 1j) * CELL_M * (CELLS // 2)
        """The middle of cell [0, 0], in the map's frame. Rows run along its first axis."""
        self._free, self._surveyed = (np.full((CELLS, CELLS), -math.inf, np.float32) for _ in range(2))
        self._drift_m = 0.0

    def move(self, motion: Motion) -> None:
        self.pose = motion.pose
        self._drift_m += min(motion.drift_m + 3 * motion.turn_sigma_rad, 2 * MAX_DRIFT_M)
        if self._drift_m > 1e3:
            # Or the cells' single precision would run out, on a long voyage.
            for grid in (self._free, self._surveyed):
                grid -= self._drift_m
            self._drift_m = 0.0
        off_m = self.pose.place_m - self.corner_m - (1 + 1j) * CELL_M * (CELLS // 2)
        if abs(off_m) > _RECENTRE_M:
            rows, columns = round(off_m.real / CELL_M), round(off_m.imag / CELL_M)
            self.corner_m += complex(rows, columns) * CELL_M
            self._free, self._surveyed = (_shifted(grid, rows, columns) for grid in (self._free, self._surveyed))

    def add(self, scan: Scan) -> None:
        """Water is free up to the least that each ray's range may be. Where a ray is blocked, none is."""
        ranges_m = np.zeros((2, len(scan.rays) + 1))
        ranges_m[0, 1:] = scan.least_ranges_m(scan.rays, scan.height_m / scan.ranges_m)
        ranges_m[1, 1:] = scan.ranges_m * (1 + _BEHIND_SHARE) + _BEHIND_M
        ranges_m[:, 1:] *= ~scan.blocked
        eye = (self.pose.to_map(scan.camera_m) - self.corner_m) / CELL_M
        fans = eye + ranges_m * np.concatenate([[0], scan.rays * (scan.facing * self.pose.bow / CELL_M)])
        corners = (fans.view(np.float64).reshape(2, -1, 2)[..., ::-1] * 2**_SUBCELL_BITS).astype(np.int32, order="C")
        for grid, fan in zip((self._free, self._surveyed), corners, strict=True):
            cv2.fillPoly(grid, [fan], self._drift_m, shift=_SUBCELL_BITS)

    def surveyed(self, places_m: Places) -> Mask:
        """Whether each place has been seen as water or as shore, recently enough."""
        return self._fresh(self._surveyed, places_m)

    def is_free(self, places_m: Places) -> Mask:
        """Whether each place has been seen as water, recently enough."""
        return self._fresh(self._free, places_m)

    def is_open(self, places_m: Places) -> Mask:
        """Whether each place has free water all round it, as a place on the shore has not."""
        return np.logical_and.reduce(self._fresh(self._free, places_m + _AROUND_M))

    @property
    def free(self) -> Mask:
        """The whole grid of water that is known to be free."""
        return self._free > self._drift_m - MAX_DRIFT_M

    def _fresh(self, grid: np.ndarray, places_m: Places) -> Mask:
        start = (self.pose.place_m - self.corner_m) / CELL_M + (0.5 + 0.5j)
        cells = (places_m * (self.pose.bow / CELL_M) + start).view(np.float64).astype(np.intp)
        rows, columns = cells[..., ::2], cells[..., 1::2]
        on_grid = (rows | columns) & -CELLS == 0
        return on_grid & (grid.take(rows * CELLS + columns, mode="clip") > self._drift_m - MAX_DRIFT_M)


def _shifted(grid: np.ndarray, rows: int, columns: int) -> np.ndarray:
    move = np.array([[1.0, 0.0, -columns], [0.0, 1.0, -rows]])
    return cv2.warpAffine(grid, move, (CELLS, CELLS), flags=cv2.INTER_NEAREST, borderValue=-math.inf)
