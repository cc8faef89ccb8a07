"""What a user can tune in the step."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from navassist.advice import Mode
from navassist.common.errors import InputError
from navassist.common.yaml_files import Strict, read_mapping, validate

_LANE = re.compile(r"cent(?:re|er)|(port|starboard)(?::(\d{1,3}(?:\.\d*)?))?")


class Settings(Strict):
    """The keys of `--settings FILE` and `--set key=value`. Each noise is a standard deviation."""

    mode: Mode = "channel"
    """`monitor` gives distances and alerts, and no steering. `berth` steers to a quay."""
    lane: str = "centre"
    """`centre`; `port` or `starboard`, the middle of that half; or metres from that bank, as in `starboard:3`."""
    steering: Literal["lane", "point", "raw_point"] = "lane"
    """The last two are baselines: they aim at the smoothed or the raw vanishing point, and ignore the banks."""
    cruise_speed_mps: float | None = Field(default=None, gt=0, le=20)
    """The speed advised where the way is clear. None is the vessel's."""
    lookahead_s: float = Field(default=5.0, gt=0, le=120)
    """The time constant with which the boat closes on its lane."""
    set_noise_mps: float = Field(default=0.02, ge=0, le=1)
    """How much an unmeasured set may change in a second: the gain of the integral action."""
    passing_margin_m: float = Field(default=1.0, gt=0, le=50)
    """The gap wanted between the hull and what it passes."""
    stop_short_m: float = Field(default=2.5, ge=0, le=100)
    """The gap wanted ahead of the bow after a stop."""

    alert_range_m: float | None = Field(default=None, gt=0, le=200)
    """Shore that may be nearer than this raises an alert. None suits the mode, and whether there is a vessel."""
    warning_lead_s: float = Field(default=1.8, ge=0, le=60)
    """How long before the last moment to stop a warning comes."""
    berth: Literal["auto", "port", "starboard", "bow"] = "auto"
    """Which part of the hull is to lie against the quay."""
    berth_from_s: float | None = Field(default=None, ge=0)
    """When berth mode is entered by itself, in seconds from the first frame."""
    berth_gap_m: float = Field(default=0.27, ge=0, le=20)
    berth_angle_deg: float = Field(default=25.0, gt=0, le=60)
    """The steepest approach that is advised side-on."""
    berth_speed_mps: float = Field(default=0.15, gt=0, le=2)
    """The fastest that the hull may close on the quay at the end."""

    stated_speed_mps: float | None = Field(default=None, ge=0, le=50)
    """The boat's speed, for when telemetry has a yaw rate or a heading but no GNSS."""
    heading_noise_deg: float = Field(default=0.6, ge=0, le=45)
    """The lasting error of the heading."""
    drift_mps: float = Field(default=0.005, ge=0, le=1)
    """How fast a place that is reckoned from GNSS velocity and position goes astray."""

    point_noise_deg: float = Field(default=0.5, gt=0, le=90)
    """The least error of a vanishing point."""
    point_spread_scale: float = Field(default=1.0, ge=0, le=100)
    """Turns the network's spread into further error."""
    turn_noise_dps: float = Field(default=4.0, gt=0, le=1000)
    """How much the bearing's rate changes in a second, with no gyro."""
    drift_noise_dps: float = Field(default=1.0, gt=0, le=1000)
    """The same for the part that a gyro does not explain: bends, and its bias."""
    gate_sigmas: float = Field(default=3.5, gt=0, le=1000)
    """A point further than this from the prediction is an outlier."""
    recovery_frames: int = Field(default=3, ge=1)
    """So many outliers in a row that agree with each other replace the filter's track."""
    point_expiry_s: float = Field(default=1.0, gt=0, le=30)
    """How long the bearing outlives the last accepted point."""

    steer_gain: float = Field(default=1.0, gt=0, le=100)
    max_steer_deg: float = Field(default=45.0, gt=0, le=180)

    edge_noise_px: float = Field(default=1.0, gt=0, le=100)
    """The error of the water's edge, in pixels of a picture 640 wide."""
    imu_attitude_noise_deg: float = Field(default=0.2, ge=0, le=45)
    """The error of the camera's pitch and roll when telemetry gives the hull's."""
    attitude_noise_deg: float = Field(default=0.4, ge=0, le=45)
    """The same without telemetry."""
    max_range_error: float = Field(default=0.5, gt=0, le=1)
    """A distance whose deviation is more than this share of it is unknown."""

    @field_validator("lane")
    @classmethod
    def _known_lane(cls, lane: str) -> str:
        if not (match := _LANE.fullmatch(lane)) or float(match[2] or 1) == 0:
            raise ValueError("should be centre, port, starboard, or a bank and metres from it, such as starboard:3")
        return lane

    @property
    def lane_side_and_distance_m(self) -> tuple[int, float | None]:
        """-1 for port, 0 for the centre or 1 for starboard; and the distance from that bank, if one is given."""
        side, _, distance_m = self.lane.partition(":")
        return {"port": -1, "starboard": 1}.get(side, 0), float(distance_m) if distance_m else None


def load_settings(
    file: Path | None = None,
    assignments: Sequence[str] = (),
    base: Mapping[str, Any] | None = None,
    *,
    mode: str | None = None,
    lane: str | None = None,
) -> Settings:
    """The defaults, overridden in turn by a recording's `base`, a YAML file, the two options, and `key=value`."""
    settings = validate(Settings, base or {}, "the settings in run.json")
    if file is not None:
        settings = validate(Settings, settings.model_dump() | read_mapping(file), file)
    for key, given in (("mode", mode), ("lane", lane)):
        if given is not None:
            settings = validate(Settings, settings.model_dump() | {key: given}, f"--{key} {given}")
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: expected key=value")
        settings = validate(Settings, settings.model_dump() | {key.strip(): value.strip()}, f"--set {assignment}")
    return settings
