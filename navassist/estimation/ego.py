"""The second stage of the step: the boat's own state, from its sensors and the picture."""

import cmath
import math
from dataclasses import dataclass, replace

from navassist.estimation.attitude import AttitudeTracker, Mounting
from navassist.estimation.channel import Channel, ChannelTracker
from navassist.estimation.cross_checks import DelayCheck, HeightCheck
from navassist.estimation.gate import SensorGate
from navassist.estimation.odometry import Motion, Odometry
from navassist.estimation.visual_odometry import VisualMotion, VisualOdometry
from navassist.frame import Telemetry
from navassist.geometry.camera import Camera
from navassist.geometry.pose import Attitude
from navassist.perception.view import View
from navassist.perception.waterline import Waterline
from navassist.settings import Settings
from navassist.vessel import Vessel

_MOST_LAG_S = 0.3
# Land that stands back from its waterline makes the boat seem slow, and so the camera seem high.
_LOWEST, _HIGHEST = 0.65, 2.2


@dataclass(frozen=True, slots=True)
class EgoState:
    """At one frame."""

    t_s: float
    """From the first frame, so that the advice does not depend on where a clock began."""
    telemetry: Telemetry
    """As much of it as can be believed."""
    motion: Motion
    attitude: Attitude | None
    """The camera's. None without a picture of water, a field of view or a pitch."""
    mounting: Mounting | None
    """Given, estimated, or still unknown."""
    height_m: float | None
    """The camera's, as the speed over the ground shows it."""
    channel: Channel
    stale: tuple[str, ...]
    """The sensors that once spoke, and are now silent or frozen."""
    knocked: bool
    """Whether the camera is out of line with its file."""
    slips: tuple[str, ...]
    """What the picture contradicts in the camera file, in words."""
    instrumented: bool
    """Whether sensors give the attitude, the turn and the speed, so that the picture's own motion is not needed."""


class EgoEstimator:
    """Owns the attitude and the motion. No later stage estimates either, and none feeds back into it."""

    def __init__(self, camera: Camera, vessel: Vessel, settings: Settings) -> None:
        self._gate = SensorGate()
        self._odometry, self._visual = Odometry(vessel, camera.latency_s, settings), VisualOdometry()
        self._attitude = AttitudeTracker(camera, settings)
        self._channel = ChannelTracker(settings)
        self._delay, self._height = DelayCheck(), HeightCheck()
        self._turned_rad, self._lens = 0.0, camera.distortion
        self._last: tuple[Attitude, Waterline] | None = None

    def update(self, t_s: float, given: Telemetry | None, view: View) -> EgoState:
        telemetry, camera, tracker = self._gate(t_s, given), view.camera, self._attitude
        if camera.distortion != self._lens:
            self._lens, self._last = camera.distortion, None
            tracker.change_lens()
        visual = self._see_motion(t_s, view)
        # With no height, the picture's speed is in camera heights.
        in_metres = visual if camera.height_m else visual and replace(visual, speed_sigma_mps=math.inf)
        motion = self._odometry.update(t_s, telemetry, in_metres, blind=view.health.fault is not None)
        usable = telemetry if camera.has_field_of_view else Telemetry()
        self._turned_rad += motion.turn_rad
        self._delay.update(t_s, telemetry, self._turned_rad if self._odometry.has_turn else None, visual)
        self._height.update(t_s, telemetry.speed_mps, visual, camera.height_m or 1.0)
        turned_rad = self._turned_rad + cmath.phase(motion.exposure.bow) if usable.yaw_rate_dps is not None else None
        tracker.follow(t_s, usable, turned_rad, visual, repeated=view.health.repeated)
        self._channel.predict(t_s, usable.yaw_rate_dps)
        attitude, channel = None, Channel()
        if view.percept and view.waterline:
            point = view.percept.vanishing_point
            # A picture that stands still while the IMU rolls would pass for a knock to the camera.
            if not view.health.repeated or telemetry.roll_deg is None:
                tracker.observe(view.waterline, camera, point, view.percept.horizon)
            if tracker.pitch_rad is not None and camera.has_field_of_view:
                attitude = tracker.at_pitch(tracker.pitch_rad)
            if not view.health.repeated:
                self._last = (attitude, view.waterline) if attitude else None
            # A corridor or a street has a vanishing point too.
            channel = self._channel.update(None if view.little_water else point, view.waterline, camera, tracker)
        return EgoState(
            t_s=t_s,
            telemetry=telemetry,
            motion=motion,
            attitude=attitude,
            mounting=tracker.mounting,
            height_m=self._height.height_m,
            channel=channel,
            stale=(*self._gate.stale, *["attitude"] * tracker.imu_failed),
            knocked=tracker.knocked,
            slips=self._slips(camera),
            instrumented=tracker.has_imu and self._odometry.has_turn and self._odometry.has_speed,
        )

    def _see_motion(self, t_s: float, view: View) -> VisualMotion | None:
        return self._visual.update(t_s, view.flow, view.camera, *self._last) if view.flow and self._last else None

    def _slips(self, camera: Camera) -> tuple[str, ...]:
        slips, found_m = [*self._attitude.slips], self._height.height_m
        if abs((delay_s := self._delay.delay_s(camera.latency_s)) - camera.latency_s) > _MOST_LAG_S + 0.01:
            slips.append(f"the picture is {delay_s:.1f} s behind the gyro (set latency_s)")
        if found_m and camera.height_m and not _LOWEST < found_m / camera.height_m < _HIGHEST:
            slips.append(
                f"the speed shows a height of {found_m:.1f} m, not {camera.height_m:g} (or a wrong frame rate)"
            )
        return tuple(slips)
