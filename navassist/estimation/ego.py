"""The second stage of the step: the boat's own state, from its sensors and the picture."""

import cmath
from dataclasses import dataclass

from navassist.estimation.attitude import AttitudeTracker
from navassist.estimation.channel import Channel, ChannelTracker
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
    pitch_rad: float | None
    """The mounting's: given, estimated, or still unknown."""
    pitch_sigma_rad: float
    """Of an estimated one; 0 if it is given."""
    channel: Channel
    stale: tuple[str, ...]
    """The sensors that once spoke, and are now silent or frozen."""
    knocked: bool
    """Whether the camera is out of line with its file."""
    instrumented: bool
    """Whether sensors give the attitude, the turn and the speed, so that the picture's own motion is not needed."""


class EgoEstimator:
    """Owns the attitude and the motion. No later stage estimates either, and none feeds back into it."""

    def __init__(self, camera: Camera, vessel: Vessel, settings: Settings) -> None:
        self._gate = SensorGate()
        self._odometry = Odometry(vessel, camera.latency_s, settings)
        self._attitude = AttitudeTracker(camera, settings)
        self._channel = ChannelTracker(settings)
        self._visual = VisualOdometry()
        self._turned_rad = 0.0
        self._last: tuple[Attitude, Waterline] | None = None

    def update(self, t_s: float, given: Telemetry | None, view: View) -> EgoState:
        telemetry, camera, tracker = self._gate(t_s, given), view.camera, self._attitude
        visual = self._see_motion(t_s, view)
        motion = self._odometry.update(t_s, telemetry, visual)
        usable = telemetry if camera.has_field_of_view else Telemetry()
        self._turned_rad += motion.turn_rad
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
                self._last = attitude and (attitude, view.waterline)
            # A corridor or a street has a vanishing point too.
            channel = self._channel.update(None if view.little_water else point, camera, tracker)
        stale = (*self._gate.stale, *["attitude"] * tracker.imu_failed)
        return EgoState(
            t_s,
            telemetry,
            motion,
            attitude,
            tracker.pitch_rad,
            tracker.mounting_sigma_rad,
            channel,
            stale,
            tracker.knocked,
            tracker.has_imu and self._odometry.instrumented,
        )

    def _see_motion(self, t_s: float, view: View) -> VisualMotion | None:
        return self._visual.update(t_s, view.flow, view.camera, *self._last) if view.flow and self._last else None
