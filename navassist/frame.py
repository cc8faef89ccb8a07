"""What the assistant is given at each step."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Frame:
    """A picture and its time."""

    image: NDArray[Any] | None
    """Rows x columns x 3 of uint8, in OpenCV's BGR order; None when the picture could not be read."""
    t_s: float
    name: str | None = None
    """The stem of the picture's file, where it has one."""
    quarter_turns: int = 0
    """Clockwise, that would bring the sky to the top. The step sets it for its perception, from the camera's roll."""


@dataclass(frozen=True, slots=True)
class Telemetry:
    """The hull's state at a frame's time, as its sensors give it. None is unknown."""

    latitude_deg: float | None = None
    longitude_deg: float | None = None
    heading_deg: float | None = None
    """Clockwise from true north."""
    yaw_rate_dps: float | None = None
    """Positive when turning to starboard."""
    pitch_deg: float | None = None
    """Positive bow up, as autopilots give it."""
    roll_deg: float | None = None
    """Positive starboard side down."""
    speed_mps: float | None = None
    """Over the ground."""
    course_deg: float | None = None
    """Over the ground, clockwise from true north."""
