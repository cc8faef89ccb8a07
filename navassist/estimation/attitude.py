"""The camera's pitch and roll at the moment that a picture was taken."""

import math
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array
from navassist.estimation.bank_tilt import PitchOffset, RollFollower, StepFinder, Wander
from navassist.estimation.imu import TRIM_SIGMA_RAD, ImuAxis, RunningMean
from navassist.frame import Telemetry
from navassist.geometry.camera import Camera
from navassist.geometry.horizon import EDGE_BIAS_PX, Meeting, meet_banks
from navassist.geometry.pose import Attitude
from navassist.perception.percept import VanishingPoint
from navassist.perception.waterline import Waterline
from navassist.settings import Settings

_POINTS = 80
# Two lines are a reach, and not the corner of a basin, if they are this near to parallel or the network's point is
# this near to where they meet.
_MOST_CORNER_RAD, _NEAR_POINT_RAD = math.radians(40), math.radians(3)
# With no pitch to judge that by, their slopes must differ by this much, as those of a pond's far shore do not.
_LEAST_PEAK = 0.15
# Shores further apart than the first may well be a corner, and at the second they are as likely any angle as parallel.
_WIDE_M, _LAKE_M = 24.0, 100.0
_ROLL_PER_PITCH = 2.0
_WAVE_MEMORY_S = 15.0
_GATE_SIGMAS = 4.0
_MOUNTING_SIGMA_RAD = math.radians(0.1)
# With no pitch in the camera file, nothing checks the banks.
_UNCALIBRATED_RAD = math.radians(0.3)
# A camera is out of line when it is this far off. With no IMU it takes the second, since small hulls squat that much.
_OUT_OF_LINE_RAD, _OUT_OF_TRIM_RAD = math.radians(1.2), math.radians(2.5)
_SURE_AFTER_S = 3
_GLIMPSE_SHARE = 0.7
_NODDING_RAD = math.radians(0.3)
# Whatever moved the camera one way may have moved it another, which the banks do not show. This share of it is doubt.
_KNOCK_DOUBT = 0.3


class AttitudeTracker:
    """Fuses the camera file, the IMU and the horizon that the banks give.

    For each frame call `follow`, then `observe` if it has a waterline, and then `at_pitch(pitch_rad)`. The sigmas
    already hold whatever `knocked` and `imu_failed` report.
    """

    def __init__(self, camera: Camera, settings: Settings) -> None:
        self._camera = camera
        self._imu_pitch, self._imu_roll = (ImuAxis(math.radians(settings.imu_attitude_noise_deg)) for _ in range(2))
        wave_variance = math.radians(settings.attitude_noise_deg) ** 2
        self._pitch_waves = RunningMean(_WAVE_MEMORY_S, wave_variance, worth_s=1.0)
        self._roll_waves = RunningMean(_WAVE_MEMORY_S, _ROLL_PER_PITCH**2 * wave_variance, worth_s=1.0)
        # The banks are held against the IMU, and also against a level hull for when the IMU fails.
        self._from_imu, self._from_level = PitchOffset(), PitchOffset()
        self._roll_follower, self._steps = RollFollower(), StepFinder()
        self._wander = Wander()
        self._conflict = RunningMean(0.5, worth_s=0.5)
        self._nod_mean, self._nodding = RunningMean(0.7), RunningMean(5.0, worth_s=2.0)
        self._pitch = self._roll = _Estimate(0.0, 0.0, 0.0)
        self._nominal_rad = None if camera.pitch_deg is None else math.radians(camera.pitch_deg)
        self._t_s = self._dt_s = self._edge_variance = self._pitch_knock_rad = self._banks_seen_s = 0.0
        self._turned_rad: float | None = None
        self.pitch_rad = self._nominal_rad
        """The mounting's, positive down: given, estimated, or still unknown."""

    @property
    def knocked(self) -> bool:
        """Whether the camera is out of line with its file. It holds until the banks show it back in line."""
        return bool(self._pitch_knock_rad or self._steps.roll_rad or self._steps.yaw_rad)

    @property
    def imu_failed(self) -> bool:
        """Whether an IMU that was sound is now frozen, wild or silent."""
        return self._imu_pitch.failed or self._imu_roll.failed

    def follow(self, t_s: float, telemetry: Telemetry) -> None:
        """Takes the hull's attitude, and looks back through it by the camera's latency."""
        self._dt_s, self._t_s = min(t_s - self._t_s, 1.0), t_s
        self._imu_pitch.follow(t_s, telemetry.pitch_deg, t_s - self._camera.latency_s)
        self._imu_roll.follow(t_s, telemetry.roll_deg, t_s - self._camera.latency_s)
        if telemetry.yaw_rate_dps is None:
            self._turned_rad = None
        else:
            self._turned_rad = (self._turned_rad or 0.0) + math.radians(telemetry.yaw_rate_dps) * self._dt_s
        for imu, waves in ((self._imu_pitch, self._pitch_waves), (self._imu_roll, self._roll_waves)):
            if imu.angle_rad is not None and imu.wave_variance:
                waves.value = imu.wave_variance
        self._conflict.add(0.0, self._dt_s / 4)
        self._predict()

    def observe(self, waterline: Waterline, camera: Camera, point: VanishingPoint | None = None) -> None:
        """Corrects this frame's attitude, and learns for later ones, if its banks meet. `camera` is sized to it."""
        if camera.has_field_of_view and camera.width and len(waterline.pixels):
            pixels = waterline.pixels[:: math.ceil(len(waterline.pixels) / _POINTS)]
            pixel_rad = max(waterline.step_px, camera.width / 640) / camera.matrix[1, 1]
            self._observe(camera.rays(pixels), pixel_rad, camera.rays((point.x_px, point.y_px)) if point else None)

    def at_pitch(self, pitch_rad: float) -> Attitude:
        """The attitude, if the mounting has that pitch."""
        pitch, roll = self._pitch, self._roll
        # An estimated `pitch_rad` holds the lasting offset already.
        held_rad = (self.pitch_rad or 0.0) - (self._nominal_rad or 0.0)
        rotation = self._camera.level_from_camera(
            self._imu_pitch.angle_rad or 0.0,
            (self._imu_roll.angle_rad or 0.0) + roll.value_rad,
            pitch_rad=pitch_rad + pitch.value_rad - held_rad,
        )
        knock_rad = math.hypot(self._pitch_knock_rad, self._steps.roll_rad, _KNOCK_DOUBT * self._steps.yaw_rad)
        knock_variance = (_KNOCK_DOUBT * knock_rad) ** 2
        return Attitude(
            rotation,
            math.sqrt(pitch.variance + self._conflict.value + knock_variance / 4),
            math.sqrt(roll.variance + self._conflict.value + knock_variance),
        )

    def pitch_that_levels(self, ray: Array) -> float:
        """The mounting's pitch that would put a camera ray on the horizon."""
        # The ray's downward part is a sinusoid in the pitch, which three samples fix.
        level, down, up = (self.at_pitch(pitch).level_from_camera[2] @ ray for pitch in (0, math.pi / 2, -math.pi / 2))
        mean, sine = (down + up) / 2, (down - up) / 2
        share = np.clip(-mean / (math.hypot(sine, level - mean) + 1e-12), -1, 1)
        return math.asin(share) - math.atan2(level - mean, sine)

    def _predict(self) -> None:
        """This frame's corrections to the file and the IMU, before its own banks are seen."""
        if self._imu_roll.angle_rad is None:
            # The largest rolls flatten a bank too much for it to be found, so the pitch is a check on the roll's size.
            variance = max(self._roll_waves.value, _ROLL_PER_PITCH**2 * self._pitch_waves.value)
            self._roll = _Estimate(self._steps.roll_rad, _MOUNTING_SIGMA_RAD**2, variance)
        else:
            bias_rad, variance = self._imu_roll.bias()
            self._roll = _Estimate(self._steps.roll_rad - bias_rad, variance, self._imu_roll.noise_variance)

        # An IMU that reads too high, bow up, leaves the camera looking further down than expected.
        if self._imu_pitch.angle_rad is None:
            banks, prior = self._from_level, _Estimate(0.0, TRIM_SIGMA_RAD**2 / 4, self._pitch_waves.value)
        else:
            banks, prior = self._from_imu, _Estimate(*self._imu_pitch.bias(), self._imu_pitch.noise_variance)
        if banks.variance == math.inf and self._camera.pitch_deg is None:
            banks = self._from_level
        banks_variance, miss_rad = banks.variance + self._edge_variance, banks.value_rad - prior.value_rad
        if self._camera.pitch_deg is None:
            banks_variance += _UNCALIBRATED_RAD**2
        elif banks is self._from_imu:
            # A glimpse of banks that are far from what a sound IMU says is as likely a corner, or narrows.
            banks_variance += (_GLIMPSE_SHARE * miss_rad / (1 + self._banks_seen_s)) ** 2
        if self._camera.pitch_deg is None or self._pitch_knock_rad:
            gain = 1.0 if banks_variance < math.inf else 0.0
        else:
            # The further the banks are from what was expected, the less the expectation can have been worth.
            lasting = max(prior.lasting_variance, miss_rad**2 - 4 * banks_variance)
            gain = lasting / (lasting + banks_variance)
        lasting = gain * banks_variance if gain else prior.lasting_variance
        self._pitch = _Estimate(prior.value_rad + gain * miss_rad, lasting, prior.passing_variance)
        if self._camera.pitch_deg is None and self._nominal_rad is not None:
            self.pitch_rad = self._nominal_rad + self._pitch.value_rad

    def _observe(self, rays: Array, pixel_rad: float, point_ray: Array | None) -> None:
        hull_pitch_rad, hull_roll_rad = self._imu_pitch.angle_rad or 0.0, self._imu_roll.angle_rad or 0.0
        level_from_camera = self._camera.level_from_camera(
            hull_pitch_rad, hull_roll_rad, pitch_rad=self._nominal_rad or 0.0
        )
        meeting = meet_banks(rays @ level_from_camera.T, pixel_rad)
        if meeting is None:
            return
        pointed_at = point_ray is not None and _is_pointed_at(meeting, level_from_camera @ point_ray)
        if self._nominal_rad is None:
            if pointed_at or meeting.starboard_slope - meeting.port_slope > _LEAST_PEAK:
                self.pitch_rad = self._nominal_rad = self.pitch_that_levels(meeting.ray @ level_from_camera)
                self._observe(rays, pixel_rad, point_ray)
        elif self._is_reach(meeting, pointed_at):
            self._edge_variance = (EDGE_BIAS_PX * pixel_rad) ** 2
            self._correct_roll(meeting)
            self._correct_pitch(meeting)

    def _is_reach(self, meeting: Meeting, pointed_at: bool) -> bool:
        """The network points into the corner of a lake too, and taking that for the horizon lengthens every range."""
        if abs(meeting.corner_rad) < _MOST_CORNER_RAD:
            return True
        wide = self._width_m(meeting) > _WIDE_M and self._camera.pitch_deg is not None
        below_rad = math.atan(meeting.dip) + self._pitch.value_rad
        return pointed_at and not (wide and below_rad > 2.5 * math.sqrt(self._pitch.variance))

    def _width_m(self, meeting: Meeting) -> float:
        return meeting.width * (self._camera.height_m or 1.0)

    def _correct_roll(self, meeting: Meeting) -> None:
        if self._steps.add(self._t_s, meeting, self._turned_rad, self._roll.passing_variance, self._wander.doubt_rad):
            self._roll_follower = RollFollower()
            self._predict()
        roll = self._roll
        if found := self._roll_follower.update(self._t_s, meeting, roll.passing_variance):
            roll_rad, variance = found
            self._roll = _Estimate(roll.value_rad + roll_rad, roll.lasting_variance, variance)
            if self._imu_roll.angle_rad is None:
                self._roll_waves.add(roll_rad**2 + variance, self._dt_s)

    def _correct_pitch(self, meeting: Meeting) -> None:
        # Off the bow, a roll lifts the meeting too.
        offset_rad = -math.atan(meeting.dip + self._roll.value_rad * meeting.across)
        unparallel_rad = min(self._width_m(meeting) / _LAKE_M, 1.0) ** 3
        roll_rad = math.sqrt(self._roll.variance) * meeting.across
        sigma_rad = math.hypot(meeting.sigma_rad, unparallel_rad / meeting.width, roll_rad)
        hull_rad, roll = self._imu_pitch.angle_rad, self._roll
        if hull_rad is not None and self._camera.pitch_deg is not None:
            sigma_rad = math.hypot(sigma_rad, self._wander.update(self._t_s, meeting, self._turned_rad))
        if hull_rad is None:
            self._from_level.add(self._t_s, offset_rad, sigma_rad, self._pitch_waves.value)
        else:
            noise_variance = self._imu_pitch.noise_variance
            self._from_imu.add(self._t_s, offset_rad, sigma_rad, noise_variance)
            self._from_level.add(self._t_s, offset_rad - self._imu_pitch.mean_rad, sigma_rad, noise_variance)
            self._judge_imu(offset_rad)
            self._banks_seen_s += self._dt_s
        self._judge_line()
        self._predict()

        pitch, self._roll = self._pitch, roll
        miss_rad = offset_rad - pitch.value_rad
        gate = _GATE_SIGMAS**2 * (pitch.variance + sigma_rad**2)
        if hull_rad is None:
            self._pitch_waves.add(min(miss_rad**2, gate), self._dt_s)
        elif miss_rad**2 > gate:
            # One of the two is wrong, and it takes some seconds to say which.
            self._conflict.add(miss_rad**2, self._dt_s)
            return
        banks_variance = sigma_rad**2 + self._edge_variance
        gain = pitch.passing_variance / (pitch.passing_variance + banks_variance)
        lasting = ((1 - gain) * math.sqrt(pitch.lasting_variance) + gain * math.sqrt(banks_variance)) ** 2
        value_rad = pitch.value_rad + gain * miss_rad
        if hull_rad is None and self._camera.pitch_deg is not None:
            # Still water is common. A tilt that the banks' own error could explain leaves the file's pitch as it is.
            value_rad *= 1 - banks_variance / max(value_rad**2, banks_variance)
        self._pitch = _Estimate(value_rad, lasting, (1 - gain) ** 2 * pitch.passing_variance)

    def _judge_imu(self, offset_rad: float) -> None:
        """Banks that keep nodding show waves that the IMU does not. The limit keeps one knock from counting as that."""
        self._nod_mean.add(offset_rad, self._dt_s)
        self._nodding.add(min(abs(offset_rad - self._nod_mean.value), 2 * _NODDING_RAD), self._dt_s)
        if self._nodding.value > _NODDING_RAD:
            self._imu_pitch.seen_rocking()
            self._imu_roll.seen_rocking()

    def _judge_line(self) -> None:
        """A camera that has moved is off both from the IMU and from level. Bias explains only one, trim the other."""
        against = [(self._from_level, _OUT_OF_TRIM_RAD)]
        if self._imu_pitch.angle_rad is not None:
            against = [(self._from_level, _OUT_OF_LINE_RAD), (self._from_imu, _OUT_OF_LINE_RAD)]
        if self._camera.pitch_deg is None or min(banks.seconds for banks, _ in against) < _SURE_AFTER_S:
            return
        beyond = min(
            abs(banks.value_rad) / max(least_rad, 2.5 * math.sqrt(banks.variance + self._edge_variance))
            for banks, least_rad in against
        )
        self._pitch_knock_rad = self._from_level.value_rad if beyond > (0.5 if self._pitch_knock_rad else 1) else 0.0


@dataclass(frozen=True, slots=True)
class _Estimate:
    """An angle, with the part of its doubt that many frames share and the part that passes with each."""

    value_rad: float
    lasting_variance: float
    passing_variance: float

    @property
    def variance(self) -> float:
        return self.lasting_variance + self.passing_variance


def _is_pointed_at(meeting: Meeting, point_ray: Array) -> bool:
    ahead, starboard, down = point_ray.tolist()
    return math.hypot(starboard - meeting.across * ahead, down - meeting.dip * ahead) < _NEAR_POINT_RAD * ahead
