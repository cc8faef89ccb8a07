"""The camera's turn, nod, roll and velocity, from the optical flow of the land.

A corner stands no nearer than the waterline beneath it, and may stand well behind. So its flow across the line from
the focus of expansion gives the rotation whatever its range, and its flow along that line gives the speed, loosely.
"""

import math
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array, Places
from navassist.estimation.tilt_filter import Step
from navassist.geometry.camera import Camera
from navassist.geometry.pose import Attitude
from navassist.perception.flow import LEAST_CORNERS, Flow
from navassist.perception.waterline import Waterline

_NOISE_PX = 0.15
# A corner's range may be out by the first share at the waterline. For each camera's height up, it may be further by
# the next share, or nearer by the last.
_FOOT_ERROR, _RISE_ERRORS = 0.06, np.array([[0.5], [0.15]])
# The corners' errors are not independent: together they are worth this share of their number.
_WORTH = 0.15
# Ahead and sideways: how far the velocity may change in a second, and its deviation when nothing is known.
_CHANGE_MPS, _UNKNOWN_MPS = np.array([0.5, 0.25]), np.array([3.0, 0.25])
_SWAY_S, _TILT_LASTS_S = 3.0, 1.5


@dataclass(frozen=True, slots=True)
class VisualMotion:
    """How the camera moved in the `dt_s` up to a picture. Angles are positive down, and to starboard."""

    dt_s: float
    pitch: Step
    roll: Step
    turn_rad: float
    velocity_mps: complex
    speed_sigma_mps: float
    contact_s: float
    """With the land dead ahead, if that surely closes. A wrong pitch or height scales its range and the speed alike."""
    pitch_error: Step
    """How far the focus of expansion lay above the horizon that was assumed. But for heave, a boat travels level."""
    roll_error: Step
    """What would have the two sides go by at one speed."""


@dataclass(frozen=True, slots=True)
class _Fit:
    """The state is the three angles and the velocity. Each corner has two rows: along its parallax, and across."""

    state: Array
    covariance: Array
    turning: Places
    """Takes a corner's bearing + i dip into those two."""
    rows: Array
    precisions: Array
    misses: Array

    def tilt_error(self, column: Array) -> tuple[Step, Array]:
        """The misses as an error that moves each row by `column`, and how far one radian of it has moved the state."""
        shared = self.rows @ (column * self.precisions)
        information = max(float(column**2 @ self.precisions - shared @ self.covariance @ shared), 1e-9)
        return Step(
            float(column * self.precisions @ self.misses) / information, 1 / information
        ), self.covariance @ shared


class VisualOdometry:
    """It holds the velocity from frame to frame. With no height given, its metres are camera heights."""

    def __init__(self) -> None:
        self._velocity_mps: Array = np.zeros(2)
        self._variances = _UNKNOWN_MPS**2
        self._t_s = 0.0

    def update(
        self, t_s: float, flow: Flow, camera: Camera, attitude: Attitude, waterline: Waterline
    ) -> VisualMotion | None:
        """`attitude` and `waterline` are those of the earlier picture. None unless most corners agree."""
        count, tilt_rad = len(flow.before_px), attitude.pitch_sigma_rad
        pixels = np.vstack([flow.before_px, flow.after_px, waterline.pixels[::4]])
        ahead, starboard, down = attitude.level_from_camera @ camera.rays(pixels).T
        # Bearing + i dip.
        seen = np.arctan2(starboard, ahead) + 1j * down / np.hypot(ahead, starboard)
        moves, edge = seen[count : 2 * count] - seen[:count], np.sort(seen[2 * count :][np.isfinite(seen[2 * count :])])
        at, moves = (seen[:count] + moves / 2)[np.isfinite(moves)], moves[np.isfinite(moves)]
        if len(moves) < LEAST_CORNERS or not len(edge):
            return None
        foot = np.maximum(np.interp(at.real, edge.real, edge.imag), tilt_rad / 2 + 1e-6)
        errors = np.minimum(_FOOT_ERROR + _RISE_ERRORS * np.abs(1 - at.imag / foot), 2.0)
        errors = np.hypot(errors, tilt_rad / 2 / foot)

        since_s, self._t_s = t_s - self._t_s, t_s
        self._velocity_mps = self._velocity_mps * (1, math.exp(-since_s / _SWAY_S))
        self._variances = np.minimum(self._variances + _CHANGE_MPS**2 * since_s, _UNKNOWN_MPS**2)
        nearness_s_per_m = foot * flow.dt_s / (camera.height_m or 1.0)
        noise_rad = _NOISE_PX * flow.step_px / camera.matrix[0, 0]
        if (fit := self._fit(_jacobian(at, nearness_s_per_m), moves, errors, noise_rad)) is None:
            return None
        self._velocity_mps, self._variances = fit.state[3:], fit.covariance.diagonal()[3:]
        pitch_rad, roll_rad, turn_rad, surge_mps, sway_mps = fit.state.tolist()

        # If the pitch is out, the boat seems to climb, and each corner moves down by as much as it shows itself near.
        parallax = fit.state[3:] @ fit.rows[3:, ::2]
        nearer = (1 + fit.misses[::2] / (np.abs(parallax) + noise_rad)).clip(0, 1.2)
        pitch_error, moved = fit.tilt_error((1j * nearer * nearness_s_per_m * surge_mps * fit.turning).view(np.float64))
        misled_rad = tilt_rad * float(moved[0])
        # It also scales the ranges, and so the speed.
        say = (fit.rows[3] ** 2 * fit.precisions).reshape(-1, 2).sum(axis=1)
        scale_error = tilt_rad * float(say @ (1 / foot) / (say.sum() + 1e-9))
        ahead_at = np.abs(at.real).argmin()
        looms = surge_mps > 3 * math.sqrt(fit.covariance[3, 3]) and abs(at.real[ahead_at]) < 0.1
        return VisualMotion(
            dt_s=flow.dt_s,
            pitch=Step(pitch_rad, float(fit.covariance[0, 0]) + misled_rad**2 * _TILT_LASTS_S / flow.dt_s),
            roll=Step(roll_rad, float(fit.covariance[1, 1])),
            turn_rad=turn_rad,
            velocity_mps=complex(surge_mps, sway_mps),
            speed_sigma_mps=math.sqrt(fit.covariance[3, 3] + scale_error**2 * max(surge_mps**2, 0.25)),
            contact_s=flow.dt_s / surge_mps / float(nearness_s_per_m[ahead_at]) if looms else math.inf,
            pitch_error=pitch_error,
            roll_error=fit.tilt_error((parallax * np.sin(at.real) / foot + 0j).view(np.float64))[0],
        )

    def _fit(self, jacobian: Places, moves: Places, errors: Array, noise_rad: float) -> _Fit | None:
        """Reweighted least squares, which narrows its tolerance as it goes. `errors` are shares of each range."""
        state, prior = np.append(np.zeros(3), self._velocity_mps), np.append(np.ones(3), 1 / self._variances)
        pull, expected = prior * state, self._velocity_mps @ jacobian[3:]
        parallax = expected + 0.2 * jacobian[3] + 1e-12
        turning = np.abs(parallax) / parallax
        rows, values = (jacobian * turning).view(np.float64), (moves * turning).view(np.float64)
        variances = np.full(len(values), noise_rad**2)
        slower, faster = noise_rad**2 + errors**2 * (
            np.abs(parallax) ** 2 + np.abs(jacobian[3]) ** 2 * self._variances[0] / 9
        )
        state[[2, 0]] = -np.sort((moves - expected).view(np.float64).reshape(-1, 2), axis=0)[len(moves) // 2]
        for tolerance in (400.0, 40.0, 8.0, 4.0):
            misses = values - state @ rows
            variances[::2] = np.where(misses[::2] < 0, slower, faster)
            squares = misses[::2] ** 2 / slower / 10 + misses[1::2] ** 2 / noise_rad**2
            variances[::2] *= np.maximum(np.abs(misses[::2]) / np.sqrt(variances[::2]), 1.0)
            precisions = (_WORTH / (1 + squares / tolerance) ** 2).repeat(2) / variances
            weighted = rows * precisions
            covariance = np.linalg.inv(weighted @ rows.T + np.diag(prior))
            state = covariance @ (weighted @ values + pull)
        if np.count_nonzero(squares < 12) < max(LEAST_CORNERS, 0.45 * len(moves)):
            return None
        return _Fit(state, covariance, turning, rows, precisions, values - state @ rows)


def _jacobian(at: Places, nearness_s_per_m: Array) -> Places:
    """How each corner's bearing + i dip follows the pitch, roll and turn, and the velocity ahead and to starboard."""
    cos, sin, dip = np.cos(at.real), np.sin(at.real), at.imag
    steep = -1j * (1 + dip * dip)
    surge, sway = sin + 1j * dip * cos, -cos + 1j * dip * sin
    turn = np.full(len(at), -1.0)
    return np.array([steep * cos - dip * sin, steep * sin + dip * cos, turn, *(nearness_s_per_m * [surge, sway])])
