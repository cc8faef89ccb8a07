"""The camera's pitch and roll at the moment that a picture was taken."""

import math
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array
from navassist.estimation.bank_slopes import YAW_STEP_RAD, BankSlopes
from navassist.estimation.imu import TRIM_SIGMA_RAD, ImuAxis, RunningMean
from navassist.estimation.tilt_check import TiltCheck
from navassist.estimation.tilt_filter import BANKS, FOCUS, HORIZON, IMU, MOUNTING, TRIM, Step, TiltFilter
from navassist.estimation.visual_odometry import VisualMotion
from navassist.frame import Telemetry
from navassist.geometry.bank_meeting import EDGE_BIAS_PX, Meeting, meet_banks
from navassist.geometry.camera import Camera
from navassist.geometry.pose import Attitude
from navassist.perception.percept import Horizon, VanishingPoint
from navassist.perception.upright import from_upright
from navassist.perception.waterline import Waterline
from navassist.settings import Settings

_POINTS, _CHECK_S = 80, 0.3
# Heave lifts the focus of expansion, and changes in about this time. A camera that shakes biases it.
_HEAVE_MPS, _HEAVE_S, _LEAST_FOCUS_RAD = 0.04, 0.3, math.radians(0.3)
# Two lines are a reach, and not the corner of a basin, if they are this near to parallel or the network's point is
# this near to where they meet.
_MOST_CORNER_RAD, _NEAR_POINT_RAD = math.radians(40), math.radians(3)
# With no pitch to judge that by, their slopes must differ by this much, as those of a pond's far shore do not.
_LEAST_PEAK = 0.15
# Shores further apart than the first may well be a corner, and at the second they are as likely any angle as parallel.
_WIDE_M, _LAKE_M = 24.0, 100.0
# A reach keeps its shape for this long.
_REACH_S = 30.0
# A camera is out of line when it is this far off in pitch. With no IMU it takes twice that, since small hulls squat.
_OUT_OF_LINE_RAD = math.radians(1.2)
_ROLL_STEP_RAD = math.radians(2)
_NODDING_RAD = math.radians(0.3)
_MOST_RAISED_RAD = math.radians(5)
# However long it is watched, a view gives the pitch no better than this share of its own deviation.
_BEST_SHARE = 0.55
_UNKNOWN_ROLL_RAD, _VAGUE_RAD = math.radians(5), math.radians(1.5)


@dataclass(frozen=True, slots=True)
class Mounting:
    """The camera's tilt on a level hull."""

    pitch_rad: float
    roll_rad: float
    sigma_rad: float
    """Of the pitch, by the best view so far. 0 if it was measured."""


class AttitudeTracker:
    """Fuses the camera file, the IMU, the banks, the network's horizon and the flow, in one filter for each angle.

    For each frame call `follow`, then `observe` if it has a waterline, and then `at_pitch(pitch_rad)`. Pitch is
    positive down. The sigmas already hold whatever `knocked` and `imu_failed` report.
    """

    def __init__(self, camera: Camera, settings: Settings) -> None:
        self._camera, self._waves_rad = camera, math.radians(settings.attitude_noise_deg)
        self._imus = [ImuAxis(math.radians(settings.imu_attitude_noise_deg)) for _ in range(2)]
        self._slopes = BankSlopes()
        self._lists_rad = [0.0, 0.0]
        self._nod_mean, self._nodding = RunningMean(0.7), RunningMean(5.0, worth_s=2.0)
        self._dt_s = self._t_s = 0.0
        self._checked_s = -math.inf
        self._turned_rad: float | None = None
        self._start(camera.pitch_deg, camera.pitch_sigma_deg)
        self._check = TiltCheck(camera)
        self.knocked = False
        """Whether the camera is out of line with its file. It holds until the picture shows it back in line."""

    def change_lens(self) -> None:
        """What was learnt through the old lens no longer holds."""
        if not self._given:
            self._check.relied_on = False
            self._start(None, None)

    def _start(self, pitch_deg: float | None, sigma_deg: float | None) -> None:
        self._given = pitch_deg is not None and sigma_deg is None
        self._nominal_rad = None if pitch_deg is None else math.radians(pitch_deg)
        sigma_rad = 0.5 if pitch_deg is None else math.radians(sigma_deg or 0.1)
        self._best_sigma_rad = 0.0 if self._given else sigma_rad / _BEST_SHARE
        self._pitch = TiltFilter(
            (sigma_rad, TRIM_SIGMA_RAD / 2, self._waves_rad), _OUT_OF_LINE_RAD * 0.8, 2.5, _REACH_S
        )
        roll_sigma_rad = math.radians(0.1 if sigma_deg is None else 0.3 + 2.5 * sigma_deg)
        self._roll = TiltFilter((roll_sigma_rad, 0.0, 2 * self._waves_rad), _ROLL_STEP_RAD, 0.3)
        self._lean = RunningMean(_REACH_S)

    @property
    def pitch_rad(self) -> float | None:
        """The mounting's: given, estimated, or still unknown."""
        return self._nominal_rad

    @property
    def mounting(self) -> Mounting | None:
        if self._nominal_rad is None:
            return None
        # Only an IMU can tell the hull's trim from the mounting.
        pitch_rad, roll_rad = (
            0.0 if self._given else float(tilt.state[MOUNTING] + tilt.state[TRIM] * (imu.angle_rad is None))
            for tilt, imu in zip((self._pitch, self._roll), self._imus, strict=True)
        )
        roll_rad += math.radians(self._camera.roll_deg)
        return Mounting(self._nominal_rad + pitch_rad, roll_rad, _BEST_SHARE * float(self._best_sigma_rad))

    @property
    def imu_failed(self) -> bool:
        """Whether an IMU that was sound is now frozen, wild or silent."""
        return any(imu.failed for imu in self._imus)

    @property
    def slips(self) -> tuple[str, ...]:
        """What the picture contradicts in the camera file, in words. See `TiltCheck`."""
        return self._check.slips

    @property
    def has_imu(self) -> bool:
        return all(imu.angle_rad is not None for imu in self._imus)

    def follow(
        self,
        t_s: float,
        telemetry: Telemetry,
        turned_rad: float | None,
        visual: VisualMotion | None = None,
        *,
        repeated: bool = False,
    ) -> None:
        """Takes the hull's attitude, and looks back through it by the camera's latency.

        `turned_rad` is how far the hull had turned in all when the picture was taken, if that is measured.
        """
        self._dt_s, self._t_s, self._turned_rad = min(t_s - self._t_s, 1.0), t_s, turned_rad
        down_deg = None if telemetry.pitch_deg is None else -telemetry.pitch_deg
        # The largest rolls flatten a bank too much for it to be found, so the pitch is a check on the roll's size.
        self._roll.wave_variance = max(self._roll.wave_variance, 4 * self._pitch.wave_variance)
        steps = (visual.pitch, visual.roll) if visual else (Step() if repeated else None,) * 2
        for index, (tilt, angle_deg) in enumerate(((self._pitch, down_deg), (self._roll, telemetry.roll_deg))):
            imu = self._imus[index]
            imu.follow(t_s, angle_deg, t_s - self._camera.latency_s)
            if imu.angle_rad is not None:
                tilt.wave_variance = max(imu.wave_variance or (imu.angle_rad**2 + 1e-4), imu.noise_variance)
                self._lists_rad[index] = imu.list_rad
            tilt.predict(self._dt_s, steps[index] if imu.angle_rad is None else None)
            if imu.angle_rad is not None:
                tilt.follow_imu(imu.angle_rad - imu.list_rad, imu.noise_variance, imu.bias_variance)
        self._slopes.predict(self._dt_s, turned_rad)
        if visual and not (self._given and self.has_imu):
            self._observe_flow(visual)

    def observe(
        self, waterline: Waterline, camera: Camera, point: VanishingPoint | None = None, horizon: Horizon | None = None
    ) -> None:
        """Corrects this frame's attitude, and learns for later ones. `camera` is sized to the frame."""
        if not (camera.has_field_of_view and camera.width and len(waterline.pixels)):
            return
        rays = camera.rays(waterline.pixels[:: math.ceil(len(waterline.pixels) / _POINTS)])
        # With a camera file and an IMU, the network's horizon is only a check, and that need not be made often.
        if not (self._given and self.has_imu) or self._t_s - self._checked_s >= _CHECK_S:
            ends = _horizon_ends(horizon, camera) if horizon else None
            sigma_rad = horizon.sigma_px / camera.matrix[1, 1] if horizon and ends is not None else math.inf
            self._observe_horizon(ends, sigma_rad, rays)
            self._checked_s = self._t_s
        pixel_rad = max(waterline.step_px, camera.width / 640) / camera.matrix[1, 1]
        self._observe_banks(rays, pixel_rad, camera.rays((point.x_px, point.y_px)) if point else None)
        if not self._given and self._nominal_rad is not None:
            self._nominal_rad += float(self._pitch.state[MOUNTING])
            self._pitch.state[MOUNTING] = 0.0
        if (mounting := self.mounting) and not self._check.relied_on:
            self._check.judge_learnt(np.array([mounting.pitch_rad, mounting.roll_rad]), mounting.sigma_rad)
        self._judge_line()

    def at_pitch(self, pitch_rad: float) -> Attitude:
        """The attitude, if the mounting has that pitch."""
        # Whatever moved the camera one way may have moved it another, which the picture does not show.
        knock_rad = (
            0.3 * self.knocked * math.hypot(self._pitch.state[0], self._roll.state[0], 0.3 * self._slopes.yawed_rad)
        )
        pitch_sigma_rad = math.sqrt(self._pitch.variance + knock_rad**2 / 4)
        if self._nominal_rad is not None:
            pitch_sigma_rad = max(pitch_sigma_rad, _BEST_SHARE * self._best_sigma_rad)
        return Attitude(self._rotation(pitch_rad), pitch_sigma_rad, math.sqrt(self._roll.variance + knock_rad**2))

    def pitch_that_levels(self, ray: Array) -> float:
        """The mounting's pitch that would put a camera ray on the horizon."""
        # The ray's downward part is a sinusoid in the pitch, which three samples fix.
        level, down, up = (self._rotation(pitch)[2] @ ray for pitch in (0, math.pi / 2, -math.pi / 2))
        mean, sine = (down + up) / 2, (down - up) / 2
        share = np.clip(-mean / (math.hypot(sine, level - mean) + 1e-12), -1, 1)
        return math.asin(share) - math.atan2(level - mean, sine)

    def _rotation(self, pitch_rad: float) -> Array:
        moved_rad = float(self._pitch.state[MOUNTING])
        hull_rad = moved_rad - self._pitch.angle_rad - self._lists_rad[0], self._roll.angle_rad + self._lists_rad[1]
        return self._camera.level_from_camera(*hull_rad, pitch_rad=pitch_rad + moved_rad)

    def _observe_flow(self, visual: VisualMotion) -> None:
        """The less that a pair of pictures tells, the more of that is a lasting error."""
        heave_variance = (_HEAVE_MPS / (abs(visual.velocity_mps) + 1e-3)) ** 2 * max(_HEAVE_S / visual.dt_s, 1.0)
        error_rad, variance = visual.pitch_error
        lasting_rad = math.hypot(_LEAST_FOCUS_RAD, 0.2 * math.sqrt(variance * visual.dt_s))
        pitch, roll = self._pitch, self._roll
        pitch.observe(FOCUS, pitch.angle_rad + error_rad, lasting_rad, variance / 10 + heave_variance, trusted=False)
        if not (self._given or self.has_imu) and 4 * visual.speed_sigma_mps < abs(visual.velocity_mps):
            error_rad, variance = visual.roll_error
            lasting_rad = math.hypot(_LEAST_FOCUS_RAD, 0.35 * math.sqrt(variance))
            roll.observe(FOCUS, roll.angle_rad + error_rad, lasting_rad, variance, trusted=False)

    def _observe_horizon(self, ends: Array | None, sigma_rad: float, rays: Array) -> None:
        """`ends` are the rays of the network's horizon, if it gave one, and `rays` those of the waterline."""
        pitch, roll, slant_rad = self._pitch, self._roll, math.radians(math.remainder(self._camera.roll_deg, 90))
        if self._nominal_rad is None and ends is not None:
            self._nominal_rad = self.pitch_that_levels(ends.mean(axis=0))
            # Nobody has measured this camera's pitch, and so nor its roll.
            roll.loosen(MOUNTING, _UNKNOWN_ROLL_RAD**2 + slant_rad**2)
        if self._nominal_rad is None:
            return
        ahead, starboard, down = (
            self._rotation(self._nominal_rad) @ (rays if ends is None else np.vstack([rays, ends])).T
        )
        across, dips = starboard / ahead, down / ahead
        slack = 1.5 * math.sqrt(roll.variance) * np.abs(across)
        top = float(np.nan_to_num(np.sort((dips + slack)[: len(rays)])[len(rays) // 30]))
        dip = roll_rad = 0.0
        if ends is not None:
            roll_rad = float((dips[-2] - dips[-1]) / (across[-1] - across[-2]))
            dip = float(dips[-2:].mean() + roll_rad * across[-2:].mean())
            # Water never lies above the horizon, but a wall that is called water must not raise it without limit.
            dip -= min(max(dip - top, 0.0), _MOST_RAISED_RAD)
        if self._check.relied_on:
            hulls_rad = np.array([imu.angle_rad or 0.0 for imu in self._imus]) - self._lists_rad
            offs_rad = (pitch.angle_rad - dip, roll.angle_rad + roll_rad) - hulls_rad
            wet_rad = float(offs_rad[0]) + dip - top
            bias_rad = math.sqrt(self._imus[0].bias_variance) if self.has_imu else None
            self._check.judge_file(offs_rad, sigma_rad, wet_rad, self._t_s, bias_rad)
            if not self._check.relied_on:
                self._start(self._camera.pitch_deg if self._check.keeps_pitch else None, 1.0)
                self._roll.loosen(MOUNTING, float(offs_rad[1]) ** 2)
                return self._observe_horizon(ends, sigma_rad, rays)
        if ends is None or (self._given and self._imus[0].angle_rad is not None):
            return
        noise_rad, angle_rad = math.radians(0.08) + 0.09 * sigma_rad, pitch.angle_rad
        self._best_sigma_rad = min(self._best_sigma_rad, sigma_rad)
        pitch.observe(HORIZON, angle_rad - dip, sigma_rad, noise_rad**2, trusted=not self._given)
        if top > -_MOST_RAISED_RAD:
            pitch.at_least(angle_rad - top - noise_rad, noise_rad**2)
        if self._imus[1].angle_rad is None:
            # A vague horizon leans with the shore beneath it.
            self._lean.add(slant_rad + roll.angle_rad + roll_rad, self._dt_s)
            leaning_rad = 0.4 * abs(self._lean.value) * min(sigma_rad / _VAGUE_RAD, 1)
            lasting_rad = math.radians(0.6) + sigma_rad / 3 + leaning_rad
            roll.observe(HORIZON, roll.angle_rad + roll_rad, lasting_rad, 9 * noise_rad**2, trusted=False)

    def _observe_banks(self, rays: Array, pixel_rad: float, point_ray: Array | None) -> None:
        level_from_camera = self._rotation(self._nominal_rad or 0.0)
        if (meeting := meet_banks(rays @ level_from_camera.T, pixel_rad)) is None:
            return
        pointed_at = point_ray is not None and _is_pointed_at(meeting, level_from_camera @ point_ray)
        width_m = meeting.width * (self._camera.height_m or 1.0)
        if self._nominal_rad is None:
            if pointed_at or meeting.starboard_slope - meeting.port_slope > _LEAST_PEAK:
                self._nominal_rad = self.pitch_that_levels(meeting.ray @ level_from_camera)
                self._observe_banks(rays, pixel_rad, point_ray)
            return
        # The network points into the corner of a lake too, and taking that for the horizon lengthens every range.
        corner = width_m > _WIDE_M and meeting.dip > 2.5 * math.sqrt(self._pitch.variance)
        if abs(meeting.corner_rad) > _MOST_CORNER_RAD and (corner or not pointed_at):
            return
        rolled_rad = self._roll.angle_rad
        self._slopes.observe(self._t_s, meeting, self._turned_rad, self._roll)
        # Off the bow, a roll lifts the meeting too.
        pitch_rad = self._pitch.angle_rad - math.atan(
            meeting.dip + (self._roll.angle_rad - rolled_rad) * meeting.across
        )
        unparallel_rad = min(width_m / _LAKE_M, 1.0) ** 3 / meeting.width
        sigma_rad = math.hypot(meeting.sigma_rad, unparallel_rad, EDGE_BIAS_PX * pixel_rad)
        noise_variance = (0.4 * sigma_rad) ** 2 + self._roll.variance * meeting.across**2
        self._best_sigma_rad = min(self._best_sigma_rad, 2 * sigma_rad)
        if (hull_rad := self._imus[0].angle_rad) is not None:
            self._judge_imu(pitch_rad - hull_rad)
        if self._given and self._imus[0].angle_rad is None:
            # Within the banks' own scatter, still water and the file's pitch are the likelier.
            pitch_rad *= pitch_rad**2 / (pitch_rad**2 + (0.4 * sigma_rad) ** 2)
        bend_rad = self._slopes.bend_rad
        self._pitch.observe(
            BANKS,
            pitch_rad,
            math.hypot((2 if self._given else 2.5) * sigma_rad, bend_rad),
            noise_variance + bend_rad**2,
            trusted=self._given,
        )

    def _judge_imu(self, offset_rad: float) -> None:
        """Banks that keep nodding show waves that the IMU does not. The limit keeps one knock from counting as that."""
        self._nod_mean.add(offset_rad, self._dt_s)
        self._nodding.add(min(abs(offset_rad - self._nod_mean.value), 2 * _NODDING_RAD), self._dt_s)
        for imu in self._imus if self._nodding.value > _NODDING_RAD else ():
            imu.seen_rocking()

    def _judge_line(self) -> None:
        """A camera that has moved is off both from the IMU and from level. Bias explains only one, trim the other."""
        state = self._pitch.state
        off_level_rad, off_imu_rad = abs(state[MOUNTING] + state[TRIM]), abs(state[MOUNTING] - state[IMU])
        pitch_rad = off_level_rad / 2 if self._imus[0].angle_rad is None else min(off_level_rad, off_imu_rad)
        shares = pitch_rad / _OUT_OF_LINE_RAD, abs(self._roll.state[MOUNTING]) / _ROLL_STEP_RAD
        self.knocked = self._given and bool(
            max(*shares, abs(self._slopes.yawed_rad) / YAW_STEP_RAD) > (0.5 if self.knocked else 1)
        )


def _horizon_ends(horizon: Horizon, camera: Camera) -> Array | None:
    """Two of its rays, where a straight line through a bowed horizon would cross that."""
    assert camera.width and camera.height
    shares, shape, turns = np.array([0.21, 0.79]), (camera.height, camera.width), camera.quarter_turns
    rows_px = horizon.left_px + shares * (horizon.right_px - horizon.left_px)
    ends = camera.rays(from_upright(np.array([shares * shape[1 - turns % 2] - 0.5, rows_px]).T, turns, shape))
    # Its row is the hull's pitch only for a forward camera.
    return ends if np.isfinite(ends.sum() + horizon.sigma_px) and abs(camera.yaw_deg) <= 30 else None


def _is_pointed_at(meeting: Meeting, point_ray: Array) -> bool:
    ahead, starboard, down = point_ray.tolist()
    return math.hypot(starboard - meeting.across * ahead, down - meeting.dip * ahead) < _NEAR_POINT_RAD * ahead
