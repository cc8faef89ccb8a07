"""The camera file, and projection between pixels, rays and the water.

Frames (docs/conventions.md has them in full):
  camera  x right, y down, z along the lens
  hull    x ahead, y to starboard, z down
  level   the hull's frame without its pitch and roll, centred on the camera; the water is the plane z = height_m
"""

import math
from pathlib import Path
from typing import Literal, Self

import cv2
import numpy as np
import yaml
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from navassist.common.arrays import Array
from navassist.common.errors import InputError
from navassist.common.yaml_files import Number, Strict, validate
from navassist.geometry.lens_files import read_camera_keys

# Scaling a picture rounds its size to even pixels, which changes its aspect by up to this share.
ASPECT_TOLERANCE = 0.01
# For a camera file that does not say: a tape measure, and a boat whose load varies.
USUAL_HEIGHT_ERROR = 0.02
_AHEAD_FROM_CAMERA = np.array([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
_UNDISTORT_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 0.002)


def rotation(yaw_rad: float, pitch_up_rad: float, roll_rad: float) -> Array:
    """`parent_from_child`, for a child turned to starboard, then nose up, then starboard side down."""
    cy, sy = math.cos(yaw_rad), math.sin(yaw_rad)
    cp, sp = math.cos(pitch_up_rad), math.sin(pitch_up_rad)
    cr, sr = math.cos(roll_rad), math.sin(roll_rad)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
            [-sp, cp * sr, cp * cr],
        ]
    )


def same_aspect(size: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether one width and height is the other, scaled."""
    return abs(size[0] * other[1] / (size[1] * other[0]) - 1) <= ASPECT_TOLERANCE


class Camera(Strict):
    """A lens and its mounting, with the keys of camera.yaml. What is left out is unknown.

    The projections need a field of view, and work in pixels of `width` x `height`: call `for_frame` first.
    """

    width: int | None = Field(default=None, gt=1)
    height: int | None = Field(default=None, gt=1)
    fx: Number | None = Field(default=None, gt=0)
    fy: Number | None = Field(default=None, gt=0)
    cx: Number | None = None
    cy: Number | None = None
    hfov_deg: Number | None = Field(default=None, ge=5, lt=180)
    distortion: tuple[Number, ...] = ()
    distortion_model: Literal["equidistant"] | None = None
    """For a fisheye, whose `distortion` is k1 to k4 of OpenCV's fisheye model."""
    height_m: Number | None = Field(default=None, gt=0, le=100)
    height_sigma_m: Number | None = Field(default=None, ge=0)
    pitch_deg: Number | None = Field(default=None, gt=-90, lt=90)
    """Positive looking down."""
    pitch_sigma_deg: Number | None = Field(default=None, gt=0, le=90)
    """For a pitch and roll that were learnt, and are still to be refined. Without it they are taken as measured."""
    roll_deg: Number = Field(default=0.0, ge=-180, le=180)
    yaw_deg: Number = Field(default=0.0, ge=-180, le=180)
    latency_s: Number = Field(default=0.0, ge=0, le=5)
    """How long before its time a picture was taken."""
    bow_outline_px: tuple[tuple[Number, Number], ...] = ()
    """The corners of the part of the picture that the own boat fills."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        missing = [key for key in ("fx", "fy", "cx", "cy") if getattr(self, key) is None]
        if len(missing) < 4 and self.hfov_deg is not None:
            raise ValueError("give either hfov_deg or fx, fy, cx and cy, not both")
        if 0 < len(missing) < 4:
            raise ValueError(f"{', '.join(missing)} missing: give all of fx, fy, cx and cy, or hfov_deg")
        if (self.width is None) != (self.height is None) or (self.width is None and (self.fx or self.bow_outline_px)):
            raise ValueError("width and height are both needed: the picture size that these figures hold for")
        if self.distortion_model and len(self.distortion) not in (0, 4):
            raise ValueError(f"distortion: the equidistant model has 4 values, not {len(self.distortion)}")
        if len(self.distortion) not in (0, 4, 5, 8, 12, 14):
            raise ValueError(f"distortion: OpenCV's order has 4, 5, 8, 12 or 14 values, not {len(self.distortion)}")
        if len(self.bow_outline_px) in (1, 2):
            raise ValueError("bow_outline_px: an outline needs at least 3 corners")
        return self

    @classmethod
    def load(cls, path: str | Path, index: int = 0) -> Self:
        """Reads a camera.yaml, or a ROS, Kalibr or OpenCV calibration. `index` picks a camera of a stereo pair."""
        return validate(cls, read_camera_keys(Path(path), index), path)

    def save(self, path: Path) -> None:
        """Writes a camera.yaml that loads to the same figures."""
        keys = self.model_dump(mode="json", exclude_none=True)
        path.write_text(yaml.safe_dump(keys, sort_keys=False, default_flow_style=None))

    @property
    def has_field_of_view(self) -> bool:
        return self.fx is not None or self.hfov_deg is not None

    @property
    def quarter_turns(self) -> int:
        """Clockwise, that bring the sky to the top of its pictures."""
        return round(self.roll_deg / 90) % 4

    @property
    def height_error(self) -> float:
        """The deviation of the height, as a share of it."""
        return USUAL_HEIGHT_ERROR if self.height_sigma_m is None else self.height_sigma_m / self._height_m()

    def for_frame(self, width: int, height: int) -> Self:
        """This camera in the pixels of a frame of that size. Another aspect is refused: it may have been cropped."""
        own_width, own_height = self.width or width, self.height or height
        x_scale, y_scale = width / own_width, height / own_height
        if not same_aspect((width, height), (own_width, own_height)):
            raise InputError(
                f"the camera's figures hold for {own_width}x{own_height}, but the frames are {width}x{height}, "
                "which is another aspect"
            )

        def scaled(x: float, y: float) -> tuple[float, float]:
            return (x + 0.5) * x_scale - 0.5, (y + 0.5) * y_scale - 0.5

        update = {"width": width, "height": height, "bow_outline_px": tuple(scaled(*p) for p in self.bow_outline_px)}
        if self.fx and self.fy and self.cx is not None and self.cy is not None:
            cx, cy = scaled(self.cx, self.cy)
            return self.model_copy(update=update | dict(fx=self.fx * x_scale, fy=self.fy * y_scale, cx=cx, cy=cy))
        return self.model_copy(update=update)

    @property
    def matrix(self) -> Array:
        """The 3 x 3 intrinsic matrix."""
        if self.fx is not None:
            return np.array([[self.fx, 0.0, self.cx], [0.0, self.fy, self.cy], [0.0, 0.0, 1.0]])
        if self.hfov_deg is None or self.width is None or self.height is None:
            raise ValueError("projection needs a field of view and a frame size")
        half_rad = math.radians(self.hfov_deg) / 2
        focal = self.width / 2 / (half_rad if self.distortion_model else math.tan(half_rad))
        return np.array([[focal, 0.0, (self.width - 1) / 2], [0.0, focal, (self.height - 1) / 2], [0.0, 0.0, 1.0]])

    def level_from_camera(
        self, hull_pitch_rad: float = 0.0, hull_roll_rad: float = 0.0, *, pitch_rad: float | None = None
    ) -> Array:
        """Turns camera rays into the level frame, for a hull pitched bow up and rolled starboard side down.

        `pitch_rad` is an estimate to use in place of `pitch_deg`.
        """
        if pitch_rad is None:
            if self.pitch_deg is None:
                raise ValueError("projection needs the camera's pitch")
            pitch_rad = math.radians(self.pitch_deg)
        mounting = rotation(math.radians(self.yaw_deg), -pitch_rad, math.radians(self.roll_deg))
        return rotation(0.0, hull_pitch_rad, hull_roll_rad) @ mounting @ _AHEAD_FROM_CAMERA

    def rays(self, pixels: ArrayLike) -> Array:
        """Pixels (... x 2) as undistorted camera rays (... x 3, z = 1).

        NaN where the lens model has no inverse, and for what a fisheye sees at 90 degrees or more from its axis.
        """
        pixels = np.asarray(pixels, np.float64)
        flat, matrix = pixels.reshape(-1, 2), self.matrix
        rays = np.ones((len(flat), 3))
        if self.bends and len(flat):
            rays[:, :2] = self._undistort(flat).reshape(-1, 2)
            miss_px = np.abs(self._distort(rays) - flat)
            rays[~(miss_px[:, 0] + miss_px[:, 1] < 0.2)] = np.nan
        else:
            rays[:, 0] = (flat[:, 0] - matrix[0, 2]) / matrix[0, 0]
            rays[:, 1] = (flat[:, 1] - matrix[1, 2]) / matrix[1, 1]
        return rays.reshape(*pixels.shape[:-1], 3)

    def pixels(self, rays: ArrayLike) -> Array:
        """Camera rays (... x 3) as pixels (... x 2). NaN behind the camera, and where the lens model folds back."""
        rays = np.asarray(rays, np.float64)
        flat = rays.reshape(-1, 3)
        flat = flat / np.where(flat[:, 2:] > 1e-9, flat[:, 2:], np.nan)
        if self.bends and len(flat):
            pixels = self._distort(flat)
            pixels[~(np.abs(self.rays(pixels) - flat).max(axis=1) < 0.01)] = np.nan
        else:
            pixels = flat @ self.matrix[:2].T
        return pixels.reshape(*rays.shape[:-1], 2)

    @property
    def bends(self) -> bool:
        return self.distortion_model is not None or any(self.distortion)

    @property
    def _terms(self) -> Array:
        return np.array(self.distortion or (0.0,) * 4)

    def _undistort(self, pixels: Array) -> np.ndarray:
        if self.distortion_model:
            return cv2.fisheye.undistortPoints(np.ascontiguousarray(pixels[:, None]), self.matrix, self._terms)
        return cv2.undistortPoints(pixels[:, None], self.matrix, self._terms, criteria=_UNDISTORT_UNTIL)

    def _distort(self, rays: Array) -> Array:
        if self.distortion_model:
            pixels = cv2.fisheye.distortPoints(np.ascontiguousarray(rays[:, None, :2]), self.matrix, self._terms)
        else:
            pixels, _ = cv2.projectPoints(rays[:, None], np.zeros(3), np.zeros(3), self.matrix, self._terms)
        return np.asarray(pixels, np.float64).reshape(-1, 2)

    def to_water(self, pixels: ArrayLike, level_from_camera: Array) -> Array:
        """Where pixels (... x 2) meet the water, as metres ahead and to starboard. NaN at and above the horizon."""
        rays = self.rays(pixels) @ level_from_camera.T
        return rays[..., :2] * (self._height_m() / np.where(rays[..., 2:] > 1e-9, rays[..., 2:], np.nan))

    def from_water(self, points_m: ArrayLike, level_from_camera: Array, above_m: ArrayLike = 0.0) -> Array:
        """The pixels of points (... x 2, ahead and to starboard) on the water, or `above_m` over it."""
        points_m = np.asarray(points_m, np.float64)
        down_m = np.broadcast_to(self._height_m() - np.asarray(above_m, np.float64), points_m.shape[:-1])
        return self.pixels(np.concatenate([points_m, down_m[..., None]], axis=-1) @ level_from_camera)

    def _height_m(self) -> float:
        if self.height_m is None:
            raise ValueError("projection onto the water needs the camera's height")
        return self.height_m
