"""The camera's turn, nod, roll and velocity, from the optical flow of the land.

A corner stands no nearer than the waterline beneath it, and may stand well behind. So its flow across the line from
the focus of expansion gives the rotation whatever its range, and its flow along that line gives the speed, loosely.
"""

import math
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array, Places
from navassist.geometry.camera import Camera
from navassist.geometry.pose import Attitude
from navassist.perception.flow import LEAST_CORNERS, Flow
from navassist.perception.waterline import Waterline

_NOISE_PX = 0.15
# A corner's range may be out by the first share at the waterline, and by the second more for each camera's height up.
_FOOT_ERROR, _RISE_ERROR = 0.06, 0.15
# The corners' errors are not independent: together they are worth this share of their number.
_WORTH = 0.15
# How far the velocity ahead and sideways may change in a second, and the usual sideways one.
_ACCELERATION_MPS2, _SWAY_MPS = (0.5, 0.25), 0.25
_UNKNOWN_MPS = 3.0


@dataclass(frozen=True, slots=True)
class VisualMotion:
    """How the camera moved in the `dt_s` up to a picture. Angles are positive down, and to starboard."""

    dt_s: float
    pitch_rad: float
    roll_rad: float
    turn_rad: float
    variances: tuple[float, float]
    """Of the pitch and the roll."""
    looming: float
    """The pitch is too small by this share of the error in the pitch that was assumed, as near things spread."""
    focus_rad: float
    focus_variance: float
    """How far the focus of expansion lay above the horizon that was assumed. A boat travels level, but for its heave."""
    velocity_mps: complex
    speed_sigma_mps: float


class VisualOdometry:
    """It holds the velocity from frame to frame. With no height given, its metres are camera heights."""

    def __init__(self) -> None:
        self._velocity_mps = np.zeros(2)
        self._variances = np.array([_UNKNOWN_MPS, _SWAY_MPS]) ** 2
        self._t_s = 0.0

    def update(
        self, t_s: float, flow: Flow, camera: Camera, attitude: Attitude, waterline: Waterline
    ) -> VisualMotion | None:
        """`attitude` and `waterline` are those of the earlier picture. None unless most corners agree."""
        count, dt_s, height_m = len(flow.before_px), flow.dt_s, camera.height_m or 1.0
        if count < LEAST_CORNERS or not len(waterline.pixels):
            return None
        pixels = np.vstack([flow.before_px, flow.after_px, waterline.pixels[::4]])
        ahead, starboard, down = attitude.level_from_camera @ camera.rays(pixels).T
        # Bearing + i dip.
        seen = np.arctan2(starboard, ahead) + 1j * down / np.hypot(ahead, starboard)
        moves, edge = seen[count : 2 * count] - seen[:count], np.sort(seen[2 * count :][np.isfinite(seen[2 * count :])])
        at, moves = (seen[:count] + moves / 2)[np.isfinite(moves)], moves[np.isfinite(moves)]
        if len(moves) < LEAST_CORNERS or not len(edge):
            return None
        foot = np.maximum(np.interp(at.real, edge.real, edge.imag), attitude.pitch_sigma_rad / 2)
        errors = np.minimum(_FOOT_ERROR + _RISE_ERROR * np.abs(1 - at.imag / foot), 1.0)
        errors = np.hypot(errors, attitude.pitch_sigma_rad / 2 / foot)

        since_s, self._t_s = min(t_s - self._t_s, 20.0), t_s
        self._velocity_mps[1] *= math.exp(-since_s / 3)
        self._variances = np.minimum(
            self._variances + np.square(_ACCELERATION_MPS2) * since_s, np.square([_UNKNOWN_MPS, _SWAY_MPS])
        )
        jacobian = _jacobian(at, foot * dt_s / height_m)
        noise_rad = _NOISE_PX * flow.step_px / camera.matrix[0, 0]
        if (fit := self._fit(jacobian, moves, errors, noise_rad)) is None:
            return None
        state, covariance, rows, weights, precisions, misses = fit
        self._velocity_mps, self._variances = state[3:], covariance.diagonal()[3:]
        # What a pitch that is out would do: to the direction of travel, and to the ranges.
        nearer = (1 + misses[::2] / (np.abs(state[3:] @ jacobian[3:]) + noise_rad)).clip(0, 1.2)
        rising = (1j * foot * nearer * dt_s / height_m * state[3] * rows).view(np.float64)
        shared = weights @ rising
        looming = -covariance[0] @ shared
        information = max(float(rising**2 @ precisions - shared @ covariance @ shared), 1e-9)
        focus_rad = float(rising * precisions @ misses) / information
        nearness = weights[3] * (jacobian[3] * rows).view(np.float64)
        scale_error = attitude.pitch_sigma_rad * float(nearness @ (1 / foot).repeat(2) / (nearness.sum() + 1e-9))
        sigma_mps = math.sqrt(covariance[3, 3] + (scale_error * state[3]) ** 2)
        pitch_rad, roll_rad, turn_rad, surge_mps, sway_mps = state.tolist()
        variances = float(covariance[0, 0]), float(covariance[1, 1])
        velocity_mps = complex(surge_mps, sway_mps)
        return VisualMotion(dt_s, pitch_rad, roll_rad, turn_rad, variances, float(looming), focus_rad, 1 / information, velocity_mps, sigma_mps)

    def _fit(
        self, jacobian: Places, moves: Places, errors: Array, noise_rad: float
    ) -> tuple[Array, Array, Places, Array] | None:
        """Reweighted least squares, with each corner's miss turned to lie along and across its own parallax."""
        state, prior = np.append(np.zeros(3), self._velocity_mps), np.append(np.zeros(3) + 1, 1 / self._variances)
        pull, parallax = prior * state, self._velocity_mps @ jacobian[3:] + 0.2 * jacobian[3] + 1e-12
        turning = np.abs(parallax) / parallax
        rows, values = (jacobian * turning).view(np.float64), (moves * turning).view(np.float64)
        variances = np.full(len(values), noise_rad**2)
        variances[::2] += errors**2 * (np.abs(parallax) ** 2 + np.abs(jacobian[3]) ** 2 * self._variances[0] / 9)
        shift = moves - self._velocity_mps @ jacobian[3:]
        state[0], state[2] = -np.median(shift.imag), -np.median(shift.real)
        for slack in (400.0, 40.0, 8.0, 4.0):
            squares = ((values - state @ rows) ** 2 / variances).reshape(-1, 2).sum(axis=1)
            precisions = (_WORTH / (1 + squares / slack) ** 2).repeat(2) / variances
            weights = rows * precisions
            covariance = np.linalg.inv(weights @ rows.T + np.diag(prior))
            state = covariance @ (weights @ values + pull)
        agreeing = np.count_nonzero(squares < 12)
        return (state, covariance, turning, weights, precisions, values - state @ rows) if agreeing >= max(LEAST_CORNERS, 0.45 * len(moves)) else None


def _jacobian(at: Places, nearness_s_per_m: Array) -> Places:
    """How each corner's bearing + i dip follows the pitch, roll and turn, and the velocity ahead and to starboard."""
    cos, sin, dip = np.cos(at.real), np.sin(at.real), at.imag
    steep = -1j * (1 + dip * dip)
    surge, sway = sin + 1j * dip * cos, -cos + 1j * dip * sin
    turn = np.full(len(at), -1.0)
    return np.array([steep * cos - dip * sin, steep * sin + dip * cos, turn, *(nearness_s_per_m * [surge, sway])])
