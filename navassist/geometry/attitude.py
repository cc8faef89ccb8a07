"""The camera's pitch and roll at the moment that a picture was taken."""

import math
import statistics
from collections import deque
from dataclasses import dataclass

import numpy as np

from navassist.frame import Telemetry
from navassist.geometry.camera import Array, Camera
from navassist.geometry.curves import Curve
from navassist.settings import Settings

_KEPT_ESTIMATES = 101
# Real banks are never quite parallel, so no number of frames makes the estimate better than this.
_LEAST_PITCH_SIGMA_RAD = math.radians(0.5)
# Lines flatter than this cross too gently to say where.
_LEAST_BANK_SLOPE = 0.015
_FARTHEST_BANK_M = 40.0
_LEAST_BANK_POINTS = 20
# A bank counts as straight while its distance is less than this share of its radius.
_MOST_BEND = 0.03


@dataclass(frozen=True, slots=True)
class Attitude:
    """How the camera lies over the water."""

    level_from_camera: Array
    pitch_sigma_rad: float
    roll_sigma_rad: float

    def dip_sigma(self, bearing_rad: float | Array) -> Array:
        """What that doubt does to the dip of something at a bearing."""
        return np.hypot(self.pitch_sigma_rad * np.cos(bearing_rad), self.roll_sigma_rad * np.sin(bearing_rad))


class AttitudeTracker:
    """Joins the mounting and the hull's attitude, and estimates a pitch that the camera file leaves out."""

    def __init__(self, camera: Camera, settings: Settings) -> None:
        self._camera = camera
        self._settings = settings
        self._history: deque[tuple[float, float, float]] = deque()
        self._hull_rad = (0.0, 0.0)
        self._sigma_rad = (0.0, 0.0)
        self._estimates_rad: deque[float] = deque(maxlen=_KEPT_ESTIMATES)
        self._pitch_sigma_rad = 0.0
        self.pitch_rad = None if camera.pitch_deg is None else math.radians(camera.pitch_deg)
        """The mounting's, positive down: given, estimated, or still unknown."""

    def follow(self, t_s: float, telemetry: Telemetry) -> None:
        """Takes the hull's attitude, and looks back through it by the camera's latency."""
        settings, taken_s = self._settings, t_s - self._camera.latency_s
        pitch_sigma, roll_sigma = (
            math.radians(settings.attitude_noise_deg if angle is None else settings.imu_attitude_noise_deg)
            for angle in (telemetry.pitch_deg, telemetry.roll_deg)
        )
        self._sigma_rad = pitch_sigma, roll_sigma
        self._history.append((t_s, math.radians(telemetry.pitch_deg or 0), math.radians(telemetry.roll_deg or 0)))
        while len(self._history) > 1 and self._history[1][0] <= taken_s:
            self._history.popleft()
        times_s, pitch_rad, roll_rad = zip(*self._history, strict=True)
        self._hull_rad = float(np.interp(taken_s, times_s, pitch_rad)), float(np.interp(taken_s, times_s, roll_rad))

    def at_pitch(self, pitch_rad: float) -> Attitude:
        """The attitude, if the mounting has that pitch."""
        rotation = self._camera.level_from_camera(*self._hull_rad, pitch_rad=pitch_rad)
        return Attitude(rotation, math.hypot(self._sigma_rad[0], self._pitch_sigma_rad), self._sigma_rad[1])

    def pitch_that_levels(self, ray: Array) -> float:
        """The mounting's pitch that would put a camera ray on the horizon."""
        # The ray's downward part is a sinusoid in the pitch, which three samples fix.
        level, down, up = (self.at_pitch(pitch).level_from_camera[2] @ ray for pitch in (0, math.pi / 2, -math.pi / 2))
        mean, sine = (down + up) / 2, (down - up) / 2
        share = np.clip(-mean / (math.hypot(sine, level - mean) + 1e-12), -1, 1)
        return math.asin(share) - math.atan2(level - mean, sine)

    def learn_pitch(self, curves: list[Curve], rays: Array, attitude: Attitude) -> None:
        """Straight banks meet on the horizon. `curves` were fitted to the camera `rays` under `attitude`, any guess."""
        least_slope = max(_LEAST_BANK_SLOPE, (self._camera.height_m or 0.0) / _FARTHEST_BANK_M)
        long = [curve for curve in curves if len(curve.members) >= _LEAST_BANK_POINTS]
        # A bank drops through more rows of the picture than a wall that is seen at a slant.
        long.sort(key=lambda curve: curve.line_ab[1] * len(curve.members))
        if not long or min(-long[0].line_ab[1], long[-1].line_ab[1]) < least_slope:
            return
        port, starboard = long[0], long[-1]
        if max(abs(curve.curvature) * curve.distance for curve in (port, starboard)) > _MOST_BEND:
            return
        (a0, b0), (a1, b1) = port.line_ab, starboard.line_ab
        across = (a0 - a1) / (b1 - b0)
        meeting = np.array([1.0, across, a0 + b0 * across])
        # Lines that cross among their own points, or the wrong way round, are not the two sides of a channel.
        left, right = (rays[curve.members] @ attitude.level_from_camera.T for curve in (port, starboard))
        if np.mean(left[:, 1] < across * left[:, 0]) < 0.9 or np.mean(right[:, 1] > across * right[:, 0]) < 0.9:
            return
        self._estimates_rad.append(self.pitch_that_levels(meeting @ attitude.level_from_camera))
        self.pitch_rad = pitch_rad = statistics.median(self._estimates_rad)
        spread_rad = 1.48 * statistics.median(abs(estimate - pitch_rad) for estimate in self._estimates_rad)
        self._pitch_sigma_rad = max(spread_rad / len(self._estimates_rad) ** 0.25, _LEAST_PITCH_SIGMA_RAD)
