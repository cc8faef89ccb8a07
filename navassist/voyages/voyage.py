"""What every kind of source is read into."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, Self

from navassist.frame import Frame, Telemetry
from navassist.geometry.camera import Camera
from navassist.vessel import Vessel
from navassist.voyages.telemetry import TelemetryLog

ASSUMED_FPS = 10.0
MAX_FRAME_PIXELS = 8192 * 4320
_LONGEST_VOYAGE_S = 7 * 86400.0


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
    vessel: Vessel | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    """The settings that it was recorded with."""
    models: dict[str, str] | None = None
    """The hashes of the networks that it was recorded with."""
    notes: list[str] = field(default_factory=list)
    """What was assumed in reading it, for the user."""

    def __iter__(self) -> Moments:
        return self.read()

    def overlaps(self, log: TelemetryLog, start_s: float) -> bool:
        """Whether a log, whose clock reads `start_s` at the first frame, covers any of the voyage."""
        duration_s = _LONGEST_VOYAGE_S if self.duration_s is None else self.duration_s
        return log.start_s <= start_s + duration_s and log.end_s >= start_s

    def with_telemetry(self, log: TelemetryLog, start_s: float) -> Self:
        """The same frames, with telemetry from a log whose clock reads `start_s` at the first."""

        def read() -> Moments:
            with closing(self.read()) as moments:
                for moment in moments:
                    yield replace(moment, telemetry=log.at(start_s + moment.frame.t_s))

        notes = list(self.notes)
        if log.start_s > start_s + 1 or log.end_s < start_s + (self.duration_s or 0) - 1:
            covered = f"{log.start_s - start_s:.1f} to {log.end_s - start_s:.1f} s"
            notes.append(f"The telemetry covers only {covered} from the first frame.")
        return replace(self, read=read, notes=notes)


def rate_note(fps: float | None, *, has_times: bool) -> list[str]:
    """What the user should know of the frames' times."""
    if has_times:
        return [] if fps is None else ["The frames carry their own times, so --fps was not used."]
    return [f"The frames carry no times: {ASSUMED_FPS:g} a second assumed. Set --fps."] if fps is None else []
