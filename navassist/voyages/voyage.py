"""What every kind of source is read into."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any

from navassist.frame import Frame, Telemetry
from navassist.geometry.camera import Camera

ASSUMED_FPS = 10.0
MAX_FRAME_PIXELS = 8192 * 4320


@dataclass(frozen=True, slots=True)
class Moment:
    """One frame, timed from the voyage's first, and what came with it."""

    frame: Frame
    telemetry: Telemetry | None = None
    problem: str | None = None
    """Why the frame has no picture."""


Moments = Generator[Moment, None, None]


@dataclass(frozen=True, slots=True)
class Voyage:
    """A source, opened. Iterating streams it from the start."""

    read: Callable[[], Moments]
    duration_s: float | None = None
    names: list[str] | None = None
    """The stems of the frames' files. The frames of a video are named by their index instead."""
    camera: Camera | None = None
    """The camera that the source itself names."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The settings that it was recorded with."""
    notes: list[str] = field(default_factory=list)
    """What was assumed in reading it, for the user."""

    def __iter__(self) -> Moments:
        return self.read()


def rate_note(fps: float | None, *, has_times: bool) -> list[str]:
    """What the user should know of the frames' times."""
    if has_times:
        return [] if fps is None else ["The frames carry their own times, so --fps was not used."]
    return [f"The frames carry no times: {ASSUMED_FPS:g} a second assumed. Set --fps."] if fps is None else []
