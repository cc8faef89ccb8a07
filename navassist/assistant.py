"""The step: a frame and its telemetry in, advice out."""

import math
from dataclasses import fields
from pathlib import Path

import numpy as np

from navassist.advice import Advice, Alert
from navassist.frame import Frame, Telemetry
from navassist.geometry.attitude import AttitudeTracker
from navassist.geometry.camera import Camera
from navassist.geometry.shore import Shore, measure_shore
from navassist.geometry.waterline import Waterline, WaterlineFinder
from navassist.guidance.channel import Channel, ChannelTracker
from navassist.guidance.pilot import Pilot, Pilotage
from navassist.guidance.scan import scan_waterline
from navassist.perception.percept import Percept, Perception
from navassist.settings import Settings
from navassist.vessel import Vessel
from navassist_models.errors import InputError

# After a gap this long, the frames may be another voyage's, and nothing is carried over.
FORGET_AFTER_S = 60.0
_NO_WATER_SHARE = 0.005
_LITTLE_WATER_SHARE = 0.05

_NO_PICTURE = Alert("no_picture", "alarm", "No picture from the camera")
_NO_WATER = Alert("no_water", "alarm", "No water in view")
_LITTLE_WATER = Alert("little_water", "warning", "Hardly any water in view")
_NO_EDGE = Alert("no_edge", "caution", "Neither shore nor horizon in view")
_BLOCKED = Alert("blocked_ahead", "caution", "Something ahead is too near to range (own bow? set bow_outline_px)")
_POINT_LOST = Alert("point_lost", "caution", "The channel's direction is predicted, not seen")


class Assistant:
    """Turns frames into advice. It does no I/O and reads no clock, so the same frames give the same advice.

    `camera` is a `Camera`, the path of a camera file, or None; what it leaves out makes the fields that need it None.
    `vessel` is a `Vessel`, a built-in one's name or the path of a vessel file; without one, no speed but 0 is advised.
    `perception` takes the place of the networks that `models` and `device` name.

    `step` calls the stages `perceive`, `find_shore`, `track_channel`, `guide` and `advise`, which a benchmark can wrap.
    """

    def __init__(
        self,
        camera: Camera | str | Path | None,
        vessel: Vessel | str | Path | None = None,
        *,
        perception: Perception | None = None,
        models: str | Path = "fast",
        device: str = "auto",
        settings: Settings | None = None,
    ) -> None:
        self.camera = Camera.load(camera) if isinstance(camera, str | Path) else camera or Camera()
        self.vessel = Vessel.load(vessel) if isinstance(vessel, str | Path) else vessel
        self.settings = settings or Settings()
        if perception is None:
            from navassist.perception.networks import load_networks

            perception = load_networks(models, device)
        self.perception = perception
        self.waterline: Waterline | None = None
        """The last frame's shore in the picture; None when blind."""
        self.shore: Shore | None = None
        """The last frame's shore on the water; None when blind, or without a field of view, height or pitch."""
        self._sized = self.camera
        self._finder: WaterlineFinder | None = None
        self._frames = 0
        self._first_s = self._last_s = 0.0
        self._forget()

    @property
    def pitch_deg(self) -> float | None:
        """The camera's pitch in use: the camera's own, or else the estimate from the banks so far."""
        return _degrees(self._attitude.pitch_rad)

    def step(self, frame: Frame, telemetry: Telemetry | None = None) -> Advice:
        """The advice for one frame. Frames come in order of time, and `telemetry` is the hull's state at that time."""
        telemetry = _known(telemetry)
        self._move_to(frame, telemetry)
        self.waterline = self.shore = None
        channel = Channel()
        if frame.image is not None:
            percept = self.perceive(frame)
            self.waterline, self.shore = self.find_shore(percept)
            if self.waterline is not None:
                channel = self.track_channel(percept)
        advice = self.advise(frame, telemetry, channel, self.guide(frame, telemetry, channel))
        self._frames += 1
        return advice

    def perceive(self, frame: Frame) -> Percept:
        return self.perception(frame)

    def find_shore(self, percept: Percept) -> tuple[Waterline | None, Shore | None]:
        if self._finder is None or self._finder.shape != percept.water_logits.shape:
            self._finder = WaterlineFinder(self._sized, percept.water_logits.shape)
        waterline = self._finder(percept.water_logits)
        if waterline.water_share < _NO_WATER_SHARE:
            return None, None
        return waterline, measure_shore(waterline, self._sized, self._attitude, self.settings)

    def track_channel(self, percept: Percept) -> Channel:
        return self._channel.update(percept.vanishing_point, self._sized, self._attitude)

    def guide(self, frame: Frame, telemetry: Telemetry, channel: Channel) -> Pilotage:
        scan = None
        if self.waterline and self.shore and (pitch_rad := self._attitude.pitch_rad) is not None:
            attitude = self._attitude.at_pitch(pitch_rad)
            scan = scan_waterline(self.waterline, self._sized, attitude, self.settings.edge_noise_px)
        return self.pilot.advise(frame.t_s - self._first_s, telemetry, channel if self.waterline else None, scan)

    def advise(self, frame: Frame, telemetry: Telemetry, channel: Channel, pilotage: Pilotage) -> Advice:
        alerts = self._alerts(frame, channel)
        shore = self.shore
        port = shore.port.distance if shore and shore.port else None
        starboard = shore.starboard.distance if shore and shore.starboard else None
        ahead = shore.ahead if shore else None
        return Advice(
            t_s=float(frame.t_s - self._first_s),
            frame=self._frames,
            status="blind" if self.waterline is None else "degraded" if alerts else "ok",
            latitude_deg=telemetry.latitude_deg,
            longitude_deg=telemetry.longitude_deg,
            heading_deg=None if telemetry.heading_deg is None else telemetry.heading_deg % 360,
            vanishing_point_px=channel.point_px,
            channel_bearing_deg=_degrees(pilotage.bearing_rad),
            raw_vanishing_point_px=channel.raw_point_px,
            raw_bearing_deg=_degrees(channel.raw_bearing_rad),
            guidance=pilotage.guidance,
            steer_deg=_degrees(pilotage.steer_rad),
            advised_speed_mps=pilotage.speed_mps,
            port_m=port.value_m if port else None,
            starboard_m=starboard.value_m if starboard else None,
            ahead_m=ahead.value_m if ahead else None,
            port_sigma_m=port.sigma_m if port else None,
            starboard_sigma_m=starboard.sigma_m if starboard else None,
            ahead_sigma_m=ahead.sigma_m if ahead else None,
            alerts=alerts + pilotage.alerts,
        )

    def _alerts(self, frame: Frame, channel: Channel) -> tuple[Alert, ...]:
        if self.waterline is None:
            return (_NO_PICTURE if frame.image is None else _NO_WATER,)
        raised = {
            _LITTLE_WATER: self.waterline.water_share < _LITTLE_WATER_SHARE,
            _NO_EDGE: not len(self.waterline.pixels),
            _BLOCKED: self.shore and self.shore.blocked_ahead,
            _POINT_LOST: (channel.age_s or 0.0) > self.settings.point_expiry_s / 2,
        }
        return tuple(alert for alert, holds in raised.items() if holds)

    def _move_to(self, frame: Frame, telemetry: Telemetry) -> None:
        """Checks the frame, and brings the camera and the trackers to its size and time."""
        if not math.isfinite(frame.t_s) or (self._frames and frame.t_s < self._last_s):
            raise InputError(f"frame {self._frames}: its time, {frame.t_s} s, does not follow {self._last_s} s")
        if (image := frame.image) is not None:
            if (
                not isinstance(image, np.ndarray)
                or image.dtype != np.uint8
                or image.shape[2:] != (3,)
                or not image.size
            ):
                raise InputError(f"frame {self._frames}: the picture must be rows x columns x 3 of uint8, in BGR order")
            if (size := image.shape[1::-1]) != (self._sized.width, self._sized.height):
                self._sized, self._finder = self.camera.for_frame(*size), None
        if not self._frames:
            self._first_s = frame.t_s
        elif frame.t_s - self._last_s >= FORGET_AFTER_S:
            self._forget()
        self._last_s = frame.t_s
        # Counted from the first frame, so that the advice does not depend on where a clock began.
        t_s = frame.t_s - self._first_s
        usable = telemetry if self.camera.has_field_of_view else Telemetry()
        self._attitude.follow(t_s, usable)
        self._channel.predict(t_s, usable.yaw_rate_dps)

    def _forget(self) -> None:
        self._attitude = AttitudeTracker(self.camera, self.settings)
        self._channel = ChannelTracker(self.settings)
        self.pilot = Pilot(self.vessel, self.settings, self.camera.latency_s)


def _known(telemetry: Telemetry | None) -> Telemetry:
    """Plain floats, with the NaN of a failed sensor as unknown."""
    values = ((field.name, getattr(telemetry, field.name, None)) for field in fields(Telemetry))
    return Telemetry(**{name: float(value) for name, value in values if value is not None and math.isfinite(value)})


def _degrees(angle_rad: float | None) -> float | None:
    return None if angle_rad is None else math.degrees(angle_rad)
