"""The step: a frame and its telemetry in, advice out."""

import math
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from navassist.advice import Advice, Alert, Mode, Status
from navassist.common.errors import InputError
from navassist.common.yaml_files import validate
from navassist.estimation.attitude import AttitudeTracker
from navassist.estimation.channel import Channel, ChannelTracker
from navassist.estimation.gate import SensorGate
from navassist.frame import Frame, Telemetry
from navassist.geometry.camera import Camera, same_aspect
from navassist.geometry.pose import Attitude
from navassist.guidance.pilot import Plan
from navassist.mapping.scan import scan_waterline
from navassist.mapping.shore import Shore, measure_shore
from navassist.mapping.surroundings import Surroundings
from navassist.navigator import Navigator
from navassist.perception.health import HealthMonitor, ImageHealth
from navassist.perception.mist import MistMonitor
from navassist.perception.percept import Percept, Perception
from navassist.perception.waterline import Waterline, WaterlineFinder
from navassist.safety import alerts
from navassist.safety.alerts import AlertBoard
from navassist.settings import Settings
from navassist.vessel import Vessel

# After a gap this long, the frames may be another voyage's, and nothing is carried over.
FORGET_AFTER_S = 60.0
_NO_WATER_SHARE = 0.005
_LITTLE_WATER_SHARE = 0.05
# While degraded, only this share of the water that seems free is counted on for stopping.
_DEGRADED_ROOM = 0.5


class Assistant:
    """Turns frames into advice. It does no I/O and reads no clock, so the same frames give the same advice.

    `camera` is a `Camera`, the path of a camera file, or None; what it leaves out makes the fields that need it None.
    `vessel` is a `Vessel`, a built-in one's name or the path of a vessel file; without one, no speed but 0 is advised.
    `perception` takes the place of the networks that `models` and `device` name.

    `step` calls the stages `check_picture`, `perceive`, `find_shore`, `track_channel`, `guide` and `advise`, which a
    benchmark can wrap.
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
        self.attitude: Attitude | None = None
        """The camera's in the last frame; None when blind, or without a field of view or pitch."""
        self.frame_camera = self.camera
        """The camera in the pixels of the last picture."""
        self._berth_from_s = self.settings.berth_from_s
        self._finder: WaterlineFinder | None = None
        self._first_size: tuple[int, ...] = ()
        self._aspect_changed = False
        self._frames = 0
        self._first_s = self._last_s = 0.0
        self._forget()

    @property
    def pitch_deg(self) -> float | None:
        """The camera's pitch in use: the camera's own, or else the estimate from the banks so far."""
        return _degrees(self._attitude.pitch_rad)

    @property
    def has_metres(self) -> bool:
        """Whether the camera's field of view, height and pitch are all known by now."""
        return self.camera.has_field_of_view and None not in (self.camera.height_m, self._attitude.pitch_rad)

    def acknowledge(self, alert_id: str | None = None) -> tuple[str, ...]:
        """Marks one alert that is up, or all of them, as seen from the next advice on. Gives the ids that it marked."""
        return self._board.acknowledge(alert_id)

    def set_mode(self, mode: Mode, berth: str | None = None) -> None:
        """Changes the mode from the next step on, and keeps the shore's memory. Entering `berth` chooses a quay anew.

        `berth` is `auto`, `port`, `starboard` or `bow`; by default, as the settings have it.
        """
        changes = {"mode": mode, "berth": berth or self.settings.berth}
        self.settings = validate(Settings, self.settings.model_dump() | changes, "set_mode")
        self._berth_from_s = None
        self.navigator.start_mode(self.settings)

    def surroundings(self) -> Surroundings:
        """The range to the shore on each bearing, at the last step. While blind it goes by memory, as that lasts."""
        return self.navigator.surroundings()

    def step(self, frame: Frame, telemetry: Telemetry | None = None) -> Advice:
        """The advice for one frame. Frames come in order of time, and `telemetry` is the hull's state at that time."""
        frame = replace(frame, t_s=float(frame.t_s))
        telemetry = self._move_to(frame, _known(telemetry))
        self.waterline = self.shore = self.attitude = None
        look, channel = self.check_picture(replace(frame, image=None) if self._aspect_changed else frame), None
        if look.fault is None and not self.navigator.quay_hides_water():
            percept = self.perceive(frame)
            self.waterline, self.shore = self.find_shore(
                percept, out_of_step=look.repeated and telemetry.roll_deg is not None
            )
            if self.waterline is not None:
                channel = self.track_channel(percept)
        doubts = self._doubts(look, channel)
        if channel is None and alerts.WALL_FILLS_VIEW in doubts:
            channel = Channel()
        advice = self.advise(telemetry, channel, doubts, self.guide(look, channel))
        self._frames += 1
        return advice

    def check_picture(self, frame: Frame) -> ImageHealth:
        return self._pictures(frame.image, frame.t_s - self._first_s)

    def perceive(self, frame: Frame) -> Percept:
        return self.perception(frame)

    def find_shore(self, percept: Percept, *, out_of_step: bool = False) -> tuple[Waterline | None, Shore | None]:
        if self._finder is None or self._finder.shape != percept.water_logits.shape:
            self._finder = WaterlineFinder(self.frame_camera, percept.water_logits.shape)
        waterline = self._finder(percept.water_logits)
        if waterline.water_share < _NO_WATER_SHARE:
            return None, None
        # A picture that stands still while the IMU rolls would pass for a knock to the camera.
        if not out_of_step:
            self._attitude.observe(waterline, self.frame_camera, percept.vanishing_point)
        if (pitch_rad := self._attitude.pitch_rad) is None or not self.camera.has_field_of_view:
            return waterline, None
        self.attitude = self._attitude.at_pitch(pitch_rad)
        return waterline, measure_shore(waterline, self.frame_camera, self.attitude, self.settings)

    def track_channel(self, percept: Percept) -> Channel:
        # A corridor or a street has a vanishing point too.
        afloat = self.waterline is not None and self.waterline.water_share >= _LITTLE_WATER_SHARE
        return self._channel.update(percept.vanishing_point if afloat else None, self.frame_camera, self._attitude)

    def guide(self, look: ImageHealth, channel: Channel | None) -> Plan:
        if not (self.waterline and self.shore and self.attitude):
            return self.navigator.advise(channel, None)
        scan = scan_waterline(self.waterline, self.frame_camera, self.attitude, self.settings.edge_noise_px)
        return self.navigator.advise(channel, scan, (self.shore.port, self.shore.starboard), repeated=look.repeated)

    def advise(self, telemetry: Telemetry, channel: Channel | None, doubts: list[Alert], pilotage: Plan) -> Advice:
        t_s, shore, outlook = self._last_s - self._first_s, self.shore, self.navigator.outlook
        status: Status = "blind" if channel is None else "degraded" if doubts else "ok"
        channel, quay = channel or Channel(), self.navigator.berthing.quay
        port, starboard = self.navigator.port, self.navigator.starboard
        ahead = self.navigator.ahead(shore.ahead if shore else None)
        advice = Advice(
            t_s=t_s,
            frame=self._frames,
            status=status,
            mode=self.settings.mode,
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
            closing_speed_mps=outlook.closing_mps,
            quay_angle_deg=math.degrees(abs(quay.angle_rad)) if quay else None,
            alerts=self._board.update(t_s, (*doubts, *pilotage.alerts)),
            **self._of_hull(status),
        )
        if advice.max_speed_mps is not None and advice.mode == "channel" and pilotage.speed_mps:
            return replace(advice, advised_speed_mps=min(pilotage.speed_mps, advice.max_speed_mps))
        return advice

    def _of_hull(self, status: Status) -> dict[str, Any]:
        """The fields that need both a vessel and metres."""
        outlook = self.navigator.outlook
        if self.vessel is None or not self.has_metres:
            return {}
        room_m = min(outlook.room_m, self._mist.view_m) * (1 if status == "ok" else _DEGRADED_ROOM)
        return {
            "clearance_m": outlook.gap.value_m if outlook.gap else None,
            "clearance_min_m": outlook.gap.least_m if outlook.gap else None,
            "unseen": outlook.unseen,
            "time_to_contact_s": outlook.contact_s,
            "max_speed_mps": self.vessel.stoppable_speed_mps(room_m),
        }

    def _doubts(self, look: ImageHealth, channel: Channel | None) -> list[Alert]:
        """Why this frame is blind or degraded."""
        waterline, shore = self.waterline, self.shore
        stale = self._screen.stale + ["attitude"] * self._attitude.imu_failed
        doubts = [alerts.about(alerts.STALE_TELEMETRY, stale)] if stale else []
        doubts += [alerts.CAMERA_KNOCKED] * self._attitude.knocked
        if self._aspect_changed:
            return [alerts.BLIND["bad_mounting"], *doubts]
        if waterline is None or channel is None:
            explained = (look.fault is None or look.featureless) and self.navigator.wall_fills_view()
            return [alerts.WALL_FILLS_VIEW if explained else alerts.BLIND[look.fault or "no_water"], *doubts]
        crowded = [alerts.LITTLE_WATER] * (waterline.water_share < _LITTLE_WATER_SHARE)
        crowded += [alerts.BLOCKED_AHEAD] * bool(shore and shore.blocked_ahead)
        crowded += [alerts.NO_EDGE] * (not len(waterline.pixels))
        if crowded:
            doubts += [alerts.WALL_FILLS_VIEW] if self.navigator.wall_fills_view() else crowded
        elif look.grey is not None:
            self._mist.update(self._last_s, look.grey, waterline, self.frame_camera, self.attitude)
        point_lost = self.settings.mode == "channel" and (channel.age_s or 0.0) > self.settings.point_expiry_s / 2
        return doubts + [alerts.MIST] * self._mist.misty + [alerts.POINT_LOST] * point_lost

    def _move_to(self, frame: Frame, telemetry: Telemetry) -> Telemetry:
        """Checks the frame, and brings the camera and the trackers to its size and time. Gives the sound telemetry."""
        if not math.isfinite(frame.t_s) or (self._frames and frame.t_s < self._last_s):
            raise InputError(f"frame {self._frames}: its time, {frame.t_s} s, does not follow {self._last_s} s")
        if (image := frame.image) is not None and (
            not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size
        ):
            raise InputError(f"frame {self._frames}: the picture must be rows x columns x 3 of uint8, in BGR order")
        if not self._frames:
            self._first_s = frame.t_s
        elif frame.t_s - self._last_s >= FORGET_AFTER_S:
            self._forget()
        self._aspect_changed = image is not None and not self._fit_camera(image.shape[1::-1])
        self._last_s = frame.t_s
        # Counted from the first frame, so that the advice does not depend on where a clock began.
        t_s = frame.t_s - self._first_s
        if self._berth_from_s is not None and t_s >= self._berth_from_s:
            self.set_mode("berth")
        telemetry = self._screen(t_s, telemetry)
        self.navigator.move(t_s, telemetry)
        usable = telemetry if self.camera.has_field_of_view else Telemetry()
        self._attitude.follow(t_s, usable)
        self._channel.predict(t_s, usable.yaw_rate_dps)
        return telemetry

    def _fit_camera(self, size: tuple[int, ...]) -> bool:
        """Brings the camera to a picture's size, unless its field of view cannot be trusted there.

        One that is given with no size holds for the first picture. Another aspect may be cropped or squeezed from that.
        """
        camera = self.frame_camera
        if size != (camera.width, camera.height):
            camera = self.camera.for_frame(*size)
        self._first_size = self._first_size or size
        if self.camera.width is None and camera.has_field_of_view and not same_aspect(size, self._first_size):
            return False
        if camera is not self.frame_camera:
            self.frame_camera, self._finder = camera, None
        return True

    def _forget(self) -> None:
        self._first_size = ()
        self._attitude = AttitudeTracker(self.camera, self.settings)
        self._channel = ChannelTracker(self.settings)
        self._pictures, self._mist, self._screen = HealthMonitor(), MistMonitor(), SensorGate()
        self._board = AlertBoard()
        self.navigator = Navigator(self.vessel, self.settings, self.camera.latency_s, self._board)


def _known(telemetry: Telemetry | None) -> Telemetry:
    """Plain floats, with the NaN of a failed sensor as unknown."""
    values = ((field.name, getattr(telemetry, field.name, None)) for field in fields(Telemetry))
    return Telemetry(**{name: float(value) for name, value in values if value is not None and math.isfinite(value)})


def _degrees(angle_rad: float | None) -> float | None:
    return None if angle_rad is None else math.degrees(angle_rad)
