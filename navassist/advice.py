"""What the assistant says about one frame."""

import json
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

Status = Literal["ok", "degraded", "blind"]
Mode = Literal["channel", "monitor", "berth"]
Guidance = Literal["channel", "bank", "berth", "none"]
Side = Literal["port", "starboard", "astern", "ahead"]


@dataclass(frozen=True, slots=True)
class Alert:
    """One situation that needs attention."""

    id: str
    priority: Literal["caution", "warning", "alarm"]
    text: str
    acknowledged: bool = False
    """Someone has seen it. That lapses if it grows graver."""


@dataclass(frozen=True, slots=True)
class Advice:
    """One line of advice.jsonl. None is unknown, never clear. Angles are positive to starboard."""

    t_s: float
    """Seconds from the first frame."""
    frame: int
    status: Status
    mode: Mode = "channel"
    latitude_deg: float | None = None
    longitude_deg: float | None = None
    heading_deg: float | None = None
    vanishing_point_px: tuple[float, float] | None = None
    """Smoothed."""
    channel_bearing_deg: float | None = None
    """Where the channel leads, relative to the bow, smoothed."""
    raw_vanishing_point_px: tuple[float, float] | None = None
    raw_bearing_deg: float | None = None
    guidance: Guidance = "none"
    steer_deg: float | None = None
    """The advised change of heading."""
    advised_speed_mps: float | None = None
    port_m: float | None = None
    """From the camera to the bank's fitted curve, extended abeam, at right angles to it."""
    starboard_m: float | None = None
    ahead_m: float | None = None
    """From the camera to the shore dead ahead."""
    port_sigma_m: float | None = None
    starboard_sigma_m: float | None = None
    ahead_sigma_m: float | None = None
    clearance_m: float | None = None
    """From the hull to the nearest seen or remembered shore."""
    clearance_min_m: float | None = None
    """Its 99 % lower bound."""
    unseen: tuple[Side, ...] | None = None
    """The sides where the water near the hull is unknown, and which the clearance does not speak for."""
    closing_speed_mps: float | None = None
    """On the nearest shore; negative when drawing away."""
    time_to_contact_s: float | None = None
    max_speed_mps: float | None = None
    """From which the boat can still stop in water that it has seen."""
    quay_angle_deg: float | None = None
    """In berth mode, how far the hull is from lying as it should: parallel, or square."""
    alerts: tuple[Alert, ...] = ()
    camera_pitch_deg: float | None = None
    """The camera's tilt against the water in this frame, as it was used. Positive looking down."""
    camera_roll_deg: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON holds them, rounded to well below what can be measured."""
        return {name: _plain(getattr(self, name), _DECIMALS.get(name, 3)) for name in _NAMES}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    @classmethod
    def from_json(cls, line: str | bytes) -> Self:
        """The inverse of `to_json`. Fields that this version does not know are passed over."""
        known = {name: value for name, value in json.loads(line).items() if name in _NAMES}
        values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in known.items()}
        values["alerts"] = tuple(Alert(**alert) for alert in values.get("alerts", ()))
        return cls(**values)


_NAMES = tuple(field.name for field in fields(Advice))
_DECIMALS = {"t_s": 6, "latitude_deg": 8, "longitude_deg": 8}


def _plain(value: Any, decimals: int) -> Any:
    if isinstance(value, float):
        return round(float(value), decimals) + 0.0  # Adding zero turns -0.0 into 0.0.
    if isinstance(value, tuple):
        return [_plain(item, decimals) for item in value]
    if isinstance(value, Alert):
        return {"id": value.id, "priority": value.priority, "text": value.text} | (
            {"acknowledged": True} if value.acknowledged else {}
        )
    return value
