"""What every kind of source is read into."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

from navassist.frame import Frame, Telemetry
from navassist.geometry.camera import Camera
from navassist.telemetry.log import TelemetryLog
from navassist.vessel import Vessel

ASSUMED_FPS = 10.0
EARLIEST_UTC_S = 1_009_843_200.0
"""The start of 2002. A clock that reads earlier was never set."""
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
class Alignment:
    """How a log was placed against the frames."""

    method: Literal["offset", "span", "absolute", "turning"]
    offset_s: float
    """How far into the log the first frame lies."""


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
    paths: list[Path] | None = None
    """The frames' files, where the source is a folder of them."""
    topic: str | None = None
    """The frames' topic, where the source is a bag."""
    start_utc_s: float | None = None
    """The first frame's Unix time, where the source states one."""
    clock_is_set_by_hand: bool = False
    """As an action camera's is: it may be minutes out, and on local time."""
    alignment: Alignment | None = None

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

        notes = self.notes + log.notes
        if log.start_s > start_s + 1 or log.end_s < start_s + (self.duration_s or 0) - 1:
            covered = f"{log.start_s - start_s:.1f} to {log.end_s - start_s:.1f} s"
            notes.append(f"The telemetry covers only {covered} from the first frame.")
        return replace(self, read=read, notes=notes)


def rate_note(fps: float | None, *, has_times: bool) -> list[str]:
    """What the user should know of the frames' times."""
    if has_times:
        return [] if fps is None else ["The frames carry their own times, so --fps was not used."]
    return [f"The frames carry no times: {ASSUMED_FPS:g} a second assumed. Set --fps."] if fps is None else []
