"""One frame's shore, thinned to the fan of rays that guidance works with."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from navassist.common.arrays import Array, Places
from navassist.geometry.camera import Camera
from navassist.geometry.pose import Attitude
from navassist.perception.waterline import Waterline

RAYS = 80
FARTHEST_M = 200.0


@dataclass(frozen=True)
class Scan:
    """Where the water meets the shore on each ray, from port to starboard, and what stands in front of that."""

    rays: Places
    """Level directions of unit length, from the bow as it was when the picture was taken."""
    dips: Array
    """The camera's height over each range. Unlike the range, it has the same noise near and far."""
    blocked: NDArray[np.bool_]
    """Where something nearer runs out of the bottom of the picture: a thing too near to range, or a reflection."""
    height_m: float
    near_m: float
    """Water nearer than this is below the picture."""
    edge_sigma_rad: float
    """The noise of each dip."""
    tilt_sigma_rad: float
    """The noise of the frame's pitch and roll, which all its rays share."""
    dip_sigmas: Array
    """The whole deviation of each dip."""
    islands: Places
    """The things with water beyond, each as a ray whose length is its dip."""
    height_error: float = 0.0
    """The deviation of the camera's height, as a share of it."""
    axis: complex = 1 + 0j
    """The level direction of the lens."""
    camera_m: complex = 0j
    facing: complex = 1 + 0j
    """Where the camera was and how the bow pointed when the picture was taken, in the hull's frame as it is now."""

    @cached_property
    def bearings(self) -> Array:
        return np.angle(self.rays)

    @cached_property
    def ranges_m(self) -> Array:
        return self.height_m / np.maximum(self.dips, self.height_m / FARTHEST_M)

    @property
    def points_m(self) -> Places:
        """In the hull's frame as it is now."""
        return self.camera_m + self.facing * self.rays * self.ranges_m

    @cached_property
    def unranged(self) -> NDArray[np.bool_]:
        """Where a ray is blocked by something that leaves no waterline in the picture at all."""
        return self.blocked & (self.ranges_m < 1.01 * self.near_m)

    def tilted(self, pitch_rad: float, roll_rad: float) -> Self:
        """The scan, had the camera been so much further down ahead and to starboard."""
        return replace(self, dips=self.dips + pitch_rad * self.rays.real + roll_rad * self.rays.imag)


def scan_waterline(waterline: Waterline, camera: Camera, attitude: Attitude, edge_noise_px: float) -> Scan | None:
    """The nearest shore in each narrow sector, so that no post is lost. None when no edge is in view."""
    assert camera.height_m and camera.width and camera.height
    right, bottom = camera.width - 1, camera.height - 1
    border = camera.bow_outline_px or ((right / 2, bottom), (right / 2, 0), (0, bottom / 2), (right, bottom / 2))
    pixels = np.vstack([waterline.pixels, waterline.behind, border])
    ahead, starboard, down = attitude.level_from_camera @ camera.rays(pixels).T
    level = ahead + 1j * starboard
    dips = down / np.abs(level)
    count, edges = len(waterline.pixels), len(pixels) - len(border)
    # The nearest water in view is just past the own bow, or else at whichever border of the picture is lowest.
    near_dip = float(np.fmax((np.fmin if camera.bow_outline_px else np.fmax).reduce(dips[edges:]), 0.05))
    islands = level[:0]
    if edges > count:
        at = np.flatnonzero(waterline.islands)
        islands = _nearest_islands(level[at], dips[at], at // math.ceil(count / RAYS))
        level[at], dips[at] = level[count:edges], dips[count:edges]

    # What fills a column from top to bottom is at least as near as that.
    unseen = np.zeros(count, bool)
    gaps = np.flatnonzero(np.diff(waterline.columns) > 1)
    unseen[gaps] = unseen[gaps + 1] = True
    known = np.isfinite(dips[:count])
    level, dips, unseen = level[:count][known], np.where(unseen, near_dip, dips[:count])[known], unseen[known]
    if len(dips) < 3:
        return None
    sector = math.ceil(len(dips) / RAYS)
    sectors = np.append(dips, np.full(-len(dips) % sector, -np.inf)).reshape(-1, sector)
    starts = sector * np.arange(len(sectors))
    nearest = starts + sectors.argmax(axis=1)
    order = np.argsort(np.angle(level[nearest]))
    nearest = nearest[order]
    rays, dips = level[nearest] / np.abs(level[nearest]), dips[nearest]
    edge_sigma_rad = edge_noise_px * camera.width / 640 / camera.matrix[1, 1]
    axis = complex(*attitude.level_from_camera[:2, 2])
    return Scan(
        rays=rays,
        dips=dips,
        height_m=camera.height_m,
        near_m=camera.height_m / near_dip,
        edge_sigma_rad=edge_sigma_rad,
        tilt_sigma_rad=attitude.pitch_sigma_rad,
        dip_sigmas=np.hypot(edge_sigma_rad, attitude.dip_sigma(np.angle(rays))) * (1 + dips * dips),
        blocked=np.logical_or.reduceat(waterline.blocked[known] | unseen, starts)[order],
        islands=islands,
        height_error=camera.height_error,
        axis=axis / abs(axis),
    )


def _nearest_islands(level: Places, dips: Array, sectors: NDArray[np.intp]) -> Places:
    order = np.lexsort((-dips, sectors))
    nearest = order[np.diff(sectors[order], prepend=-1) > 0]
    nearest = nearest[dips[nearest] > 0]
    return level[nearest] / np.abs(level[nearest]) * dips[nearest]
