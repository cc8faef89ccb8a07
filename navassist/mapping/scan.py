"""The third stage of the step: one picture as a fan of rays, much as a lidar would give it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from navassist.common.arrays import Array, Mask, Places
from navassist.estimation.ego import EgoState
from navassist.mapping.shore import Shore
from navassist.perception.view import View
from navassist.settings import Settings

RAYS = 80
FARTHEST_M = 200.0
_LITTER_M, _SURE = 0.15, 0.97
SIGMAS = 2.4
"""A lower bound lies this many deviations short of its estimate: 99 % of a normal error, and a little more."""


@dataclass(frozen=True)
class Scan:
    """Where the water meets the shore on each ray, from port to starboard, and what stands in front of that."""

    shore: Shore
    """All of the waterline, of which each ray has the nearest part in its sector, so that no post is lost."""
    rays: Places
    """Level directions of unit length, from the bow as it was when the picture was taken."""
    dips: Array
    """The camera's height over each range. Unlike the range, it has the same noise near and far."""
    blocked: Mask
    """Where something nearer runs out of the bottom of the picture: a thing too near to range, or a reflection."""
    islands: Places
    """Land with water beyond it, as rays whose lengths are their dips."""
    detections: Places
    """The feet of the objects that perception reports, likewise. Litter is left out."""
    sure: Mask
    """Which of those reach above the horizon, and are beyond doubt."""
    near_m: float
    """Water nearer than this is below the picture."""
    tilt_sigma_rad: float
    """The noise of the frame's pitch and roll, which all its rays share."""
    axis: complex
    """The level direction of the lens."""
    camera_m: complex
    facing: complex
    """Where the camera was and how the bow pointed when the picture was taken, in the hull's frame as it is now."""

    @property
    def height_m(self) -> float:
        return self.shore.height_m

    @property
    def edge_sigma_rad(self) -> float:
        """The noise of each dip."""
        return self.shore.edge_sigma_rad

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
    def unranged(self) -> Mask:
        """Where a ray is blocked by something that leaves no waterline in the picture at all."""
        return self.blocked & (self.ranges_m < 1.01 * self.near_m)

    def least_ranges_m(self, rays: Places, dips: Array) -> Array:
        """The lower bounds of some ranges. The error is one of dip, so they are finite even on the horizon."""
        sigmas = np.hypot(self.shore.dip_sigmas(rays, dips), self.shore.camera.height_error * dips)
        return self.height_m / (dips + SIGMAS * sigmas)

    def tilted(self, pitch_rad: float, roll_rad: float) -> Self:
        """The scan, had the camera been so much further down ahead and to starboard."""
        return replace(self, dips=self.dips + pitch_rad * self.rays.real + roll_rad * self.rays.imag)


class Scanner:
    """`camera_m` is the camera's place on the hull."""

    def __init__(self, camera_m: complex, settings: Settings) -> None:
        self._camera_m, self._settings = camera_m, settings

    def scan(self, view: View, ego: EgoState) -> tuple[Shore | None, Scan | None]:
        """Neither without a picture of water, a field of view, a height and a pitch. No scan if no edge is in view."""
        if view.waterline is None or ego.attitude is None or view.camera.height_m is None:
            return None, None
        shore = Shore(view.waterline, view.camera, ego.attitude, self._settings)
        return shore, _thinned(shore, view, ego, self._camera_m)


def _thinned(shore: Shore, view: View, ego: EgoState, camera_m: complex) -> Scan | None:
    camera, waterline = shore.camera, shore.waterline
    assert camera.width and camera.height and view.percept
    right, bottom = camera.width - 1, camera.height - 1
    border = camera.bow_outline_px or ((right / 2, bottom), (right / 2, 0), (0, bottom / 2), (right, bottom / 2))
    objects = [each for each in view.percept.objects if each.foot_px]
    feet = [each.foot_px for each in objects]
    other_rays, other_dips = shore.project(np.vstack([waterline.behind, [*feet, *border]]))
    behind, afloat = slice(len(waterline.behind)), slice(len(waterline.behind), -len(border))
    # The nearest water in view is just past the own bow, or else at whichever border of the picture is lowest.
    near_dip = float(np.fmax((np.fmin if camera.bow_outline_px else np.fmax).reduce(other_dips[-len(border) :]), 0.05))

    boxes, feet_dips = np.reshape([each.box_px for each in objects], (-1, 4)), other_dips[afloat]
    sizes_rad = (boxes[:, 2:] - boxes[:, :2]) / camera.matrix[0, 0]
    notable = (feet_dips > shore.height_m / FARTHEST_M) & (
        sizes_rad.max(axis=1) * shore.height_m > _LITTER_M * feet_dips
    )
    # A reflection lies wholly below the horizon.
    sure = np.array([each.score > _SURE for each in objects], bool) & (
        sizes_rad[:, 1 - camera.quarter_turns % 2] > 0.85 * feet_dips
    )
    rays, dips, islands = shore.rays, shore.dips.copy(), shore.rays[:0]
    sector = max(math.ceil(len(dips) / RAYS), 1)
    if len(waterline.behind):
        at = _nearest(np.where(waterline.islands, dips, -math.inf), sector)
        at = at[waterline.islands[at] & (dips[at] > 0)]
        islands, rays = rays[at] * dips[at], rays.copy()
        rays[waterline.islands], dips[waterline.islands] = other_rays[behind], other_dips[behind]
    # What fills a column from top to bottom is at least as near as the bottom of the picture.
    blocked, gaps = waterline.blocked.copy(), np.flatnonzero(np.diff(waterline.columns) > 1)
    blocked[gaps] = blocked[gaps + 1] = True
    dips[gaps] = dips[gaps + 1] = near_dip

    at = _nearest(np.where(np.isfinite(rays), dips, -math.inf), sector)
    at = at[np.isfinite(rays[at])]
    if len(at) < 3:
        return None
    at = at[np.angle(rays[at]).argsort()]
    axis, exposure = complex(*shore.attitude.level_from_camera[:2, 2]), ego.motion.exposure
    return Scan(
        shore=shore,
        rays=rays[at],
        dips=dips[at],
        blocked=np.logical_or.reduceat(blocked, np.arange(0, len(blocked), sector))[at // sector],
        islands=islands,
        detections=(other_rays[afloat] * feet_dips)[notable],
        sure=sure[notable],
        near_m=shore.height_m / near_dip,
        tilt_sigma_rad=shore.attitude.pitch_sigma_rad,
        axis=axis / abs(axis),
        camera_m=exposure.to_map(camera_m),
        facing=exposure.bow,
    )


def _nearest(dips: Array, sector: int) -> np.ndarray:
    """The index of the greatest dip in each run of `sector`."""
    sectors = np.append(dips, np.full(-len(dips) % sector, -math.inf)).reshape(-1, sector)
    return sector * np.arange(len(sectors)) + sectors.argmax(axis=1)
