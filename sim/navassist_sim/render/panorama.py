"""The level panorama that a frame is drawn on, and the way from it to the camera's pixels.

Each column is one compass direction, so an upright wall has one range a column, whatever the camera's attitude.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from navassist.geometry.camera import Camera, rotation

_STEP_PX = 8
"""Rays are traced on a grid this coarse. Interpolating between them is out by a few hundredths of a pixel."""
_STEEPEST_RAD = 1.55
_DENSITY = 0.87
"""The panorama's pixels to one of the camera's, on average. That is one for one in the middle of a 72 degree lens."""


@dataclass(frozen=True, slots=True)
class Pose:
    """Where the camera is, and the attitude of the hull that carries it: pitch is bow up, roll is starboard down."""

    east_m: float
    north_m: float
    heading_rad: float
    pitch_rad: float = 0.0
    roll_rad: float = 0.0
    heave_m: float = 0.0
    """How far the camera is above its height at rest."""


class Panorama:
    """A grid of directions from an eye, evenly spaced in azimuth and in depression."""

    def __init__(
        self,
        eye_m: tuple[float, float],
        height_m: float,
        azimuths_rad: tuple[float, float],
        depressions_rad: tuple[float, float],
        px_per_rad: float,
    ) -> None:
        self.eye_m, self.height_m, self.px_per_rad = np.array(eye_m), height_m, px_per_rad
        self.left_rad, self.top_rad = azimuths_rad[0], depressions_rad[0]
        self.columns = math.ceil((azimuths_rad[1] - self.left_rad) * px_per_rad) + 1
        self.rows = math.ceil((depressions_rad[1] - self.top_rad) * px_per_rad) + 1
        self.azimuths_rad = self.left_rad + np.arange(self.columns) / px_per_rad
        self.rays = np.column_stack([np.sin(self.azimuths_rad), np.cos(self.azimuths_rad)])
        """East and north of each column's level ray."""
        self.row_numbers = np.arange(self.rows, dtype=np.float32)[:, None]
        self.depressions_rad = np.clip(self.top_rad + self.row_numbers / px_per_rad, -_STEEPEST_RAD, _STEEPEST_RAD)
        self.slopes = np.tan(self.depressions_rad)
        """How far each row's ray falls in a metre, as a column."""

    def row_of(self, up_m: np.ndarray | float, range_m: np.ndarray | float) -> np.ndarray:
        """The row of a point at a height above the water. A negative height gives the row of its mirror image."""
        return ((np.arctan2(self.height_m - up_m, range_m) - self.top_rad) * self.px_per_rad).astype(np.float32)

    def column_of(self, azimuth_rad: np.ndarray) -> np.ndarray:
        """The column of a direction, taken within half a turn of the middle one."""
        middle = (self.columns - 1) / 2
        turn_rad = (azimuth_rad - self.left_rad - middle / self.px_per_rad + math.pi) % math.tau - math.pi
        return middle + turn_rad * self.px_per_rad

    def band(self, first_row: float, last_row: float) -> slice | None:
        """The rows that hold everything between two fractional rows, if there are any."""
        start, stop = max(math.floor(first_row), 0), min(math.ceil(last_row) + 1, self.rows)
        return slice(start, stop) if start < stop else None

    def wall_band(self, height_m: np.ndarray, range_m: np.ndarray) -> slice | None:
        """The rows that hold a wall and its mirror image."""
        return self.band(self.row_of(height_m, range_m).min(), self.row_of(-height_m, range_m).max())

    def coarser(self, scale: float) -> "Panorama":
        """The same view in fewer pixels, with the same first one."""
        azimuths_rad = (self.left_rad, self.left_rad + self.columns / self.px_per_rad)
        depressions_rad = (self.top_rad, self.top_rad + self.rows / self.px_per_rad)
        return Panorama(tuple(self.eye_m), self.height_m, azimuths_rad, depressions_rad, self.px_per_rad * scale)


class Projection:
    """Lays out the panorama that a camera needs, and finds each of its pixels there."""

    def __init__(self, camera: Camera) -> None:
        if not (camera.width and camera.height and camera.height_m and camera.has_field_of_view):
            raise ValueError("rendering needs a camera with a size, a field of view and a height")
        self.camera, self.width, self.height, self._height_m = camera, camera.width, camera.height, camera.height_m
        # These are the places that cv2.resize takes its samples to stand at, with one more beyond each border.
        xs, ys = ((np.arange(-1, size // _STEP_PX + 2) + 0.5) * _STEP_PX - 0.5 for size in (self.width, self.height))
        rays = camera.rays(np.dstack(np.meshgrid(xs, ys)))
        lost = np.isnan(rays[..., 0])
        self.unseen = self._enlarged(lost.astype(np.float32)) > 0
        """Corners for which the lens model has no ray."""
        self._rays = rays[tuple(distance_transform_edt(lost, return_distances=False, return_indices=True))]
        left, right = np.arctan(self._rays[len(ys) // 2, [0, -1], 0])
        self._px_per_rad = _DENSITY * float((xs[-1] - xs[0]) / (right - left))

    def __call__(self, pose: Pose) -> tuple[Panorama, np.ndarray, np.ndarray]:
        """The panorama, and the column and row in it of each pixel."""
        yaw_rad = math.radians(self.camera.yaw_deg)
        turn = rotation(-yaw_rad, 0, 0) @ self.camera.level_from_camera(pose.pitch_rad, pose.roll_rad)
        ahead, starboard, down = (turn @ self._rays.reshape(-1, 3).T).reshape(3, *self._rays.shape[:2])
        azimuths = np.arctan2(starboard, ahead) + (pose.heading_rad + yaw_rad)
        depressions = np.arctan2(down, np.sqrt(ahead**2 + starboard**2))
        panorama = Panorama(
            (pose.east_m, pose.north_m),
            max(self._height_m + pose.heave_m, 0.02),
            (float(azimuths.min()), float(azimuths.max())),
            (float(depressions.min()), float(depressions.max())),
            self._px_per_rad,
        )
        columns = self._enlarged(((azimuths - panorama.left_rad) * self._px_per_rad).astype(np.float32))
        rows = self._enlarged(((depressions - panorama.top_rad) * self._px_per_rad).astype(np.float32))
        return panorama, columns, rows

    def horizon_px(self, pose: Pose, azimuth_rad: float) -> tuple[float, float] | None:
        """Where a compass direction meets the horizon, if that is in the picture."""
        bearing_rad = azimuth_rad - pose.heading_rad
        level_ray = np.array([math.cos(bearing_rad), math.sin(bearing_rad), 0.0])
        x, y = self.camera.pixels(level_ray @ self.camera.level_from_camera(pose.pitch_rad, pose.roll_rad))
        return (float(x), float(y)) if 0 <= x <= self.width - 1 and 0 <= y <= self.height - 1 else None

    def horizon_rows_px(self, pose: Pose) -> tuple[float, float, float] | None:
        """The horizon's rows at the picture's left edge, middle and right edge. None if the lens cannot show it."""
        turn = self.camera.level_from_camera(pose.pitch_rad, pose.roll_rad)
        reach_rad = min(1.4, 1.1 * np.nanmax(np.abs(np.arctan(self._rays[len(self._rays) // 2, :, 0]))))
        bearings_rad = math.atan2(turn[1, 2], turn[0, 2]) + np.linspace(-reach_rad, reach_rad, 21)
        x, y = self.camera.pixels(np.column_stack([np.cos(bearings_rad), np.sin(bearings_rad), np.zeros(21)]) @ turn).T
        if (seen := np.isfinite(x)).sum() < 3:
            return None
        left, middle, right = np.polyval(np.polyfit(x[seen], y[seen], 2), np.array([0, 0.5, 1]) * (self.width - 1))
        return float(left), float(middle), float(right)

    def _enlarged(self, grid: np.ndarray) -> np.ndarray:
        return cv2.resize(grid, None, fx=_STEP_PX, fy=_STEP_PX)[_STEP_PX:, _STEP_PX:][: self.height, : self.width]
