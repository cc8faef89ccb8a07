"""Remembered points as the camera should now see them, to be held against what it does see."""

import numpy as np

from navassist.estimation.odometry import Motion
from navassist.mapping.points import Points
from navassist.mapping.scan import Scan


class Expected:
    """Each point's bearing and dip. Ranges are compared as dips, whose noise is the same near and far."""

    def __init__(self, points: Points, scan: Scan, motion: Motion) -> None:
        local_m = (points.places_m - scan.camera_m) / scan.facing
        self.bearings, self.ranges_m = np.angle(local_m), np.maximum(np.abs(local_m), 1e-3)
        self.dips = scan.height_m / self.ranges_m
        slip_m = 0.1 if motion.reckoned else 0.6
        self.slack = 3 * (scan.edge_sigma_rad + scan.tilt_sigma_rad) + slip_m * self.dips / self.ranges_m
        """How far a dip may be from the expected one, and still be the same shore."""
        self.after = scan.bearings.searchsorted(self.bearings)
        """The next ray to starboard."""
        # The outermost rays count as out of view, or their points would be replaced just before they left it.
        within = (self.after > 1) & (self.after < len(scan.rays) - 1)
        self.in_view = within & ((local_m / scan.axis).real > 1.15 * scan.near_m)
