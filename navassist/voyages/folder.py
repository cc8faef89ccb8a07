"""Picture files as a voyage."""

from collections.abc import Sequence
from pathlib import Path

from navassist.common.errors import InputError
from navassist.common.pictures import read_picture
from navassist.frame import Frame, Telemetry
from navassist.voyages.voyage import ASSUMED_FPS, Moment, Moments, Voyage, rate_note


def read_moment(path: Path, t_s: float, telemetry: Telemetry | None = None) -> Moment:
    """A file that cannot be read is a frame with no picture, not the end of the voyage."""
    try:
        return Moment(Frame(read_picture(path), t_s, path.stem), telemetry)
    except InputError as error:
        return Moment(Frame(None, t_s, path.stem), telemetry, str(error))


def timed_pictures(paths: Sequence[Path], times_s: Sequence[float], notes: list[str]) -> Voyage:
    """Pictures with a rising time for each."""

    def read() -> Moments:
        for path, t_s in zip(paths, times_s, strict=True):
            yield read_moment(path, t_s - times_s[0])

    return Voyage(read, times_s[-1] - times_s[0], [path.stem for path in paths], notes=notes, paths=list(paths))


def untimed_pictures(paths: Sequence[Path], fps: float | None) -> Voyage:
    """Pictures at a steady rate."""
    times_s = [index / (fps or ASSUMED_FPS) for index in range(len(paths))]
    return timed_pictures(paths, times_s, rate_note(fps, has_times=False))
