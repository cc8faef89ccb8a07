"""Opening whatever a user names as a voyage."""

import math
from pathlib import Path

from navassist.voyages import usvinland
from navassist.voyages.folder import untimed_pictures
from navassist.voyages.recording import open_recording
from navassist.voyages.telemetry import read_log
from navassist.voyages.voyage import Voyage
from navassist_models.errors import InputError
from navassist_models.pictures import SUFFIXES, list_pictures


def open_voyage(
    source: str | Path,
    *,
    fps: float | None = None,
    telemetry: str | Path | None = None,
    telemetry_offset_s: float | None = None,
) -> Voyage:
    """A video, a GIF, a folder of frames, a USVInland sequence or a recorded run.

    `fps` times frames that carry no times. `telemetry` is a CSV that replaces the source's own, and
    `telemetry_offset_s` is how far into it the first frame lies; without one, its `t_s` counts from the first frame.
    """
    if fps is not None and not 1e-3 <= fps <= 1e4:
        raise InputError(f"--fps: {fps:g} is not between 0.001 and 10000")
    if telemetry_offset_s is not None and (telemetry is None or not math.isfinite(telemetry_offset_s)):
        raise InputError("--telemetry-offset: needs a number of seconds, and a --telemetry file")
    voyage = _open_frames(Path(source), fps)
    if telemetry is None:
        return voyage
    log = read_log(Path(telemetry))
    start_s = 0.0 if telemetry_offset_s is None else log.start_s + telemetry_offset_s
    if not voyage.overlaps(log, start_s):
        raise InputError(
            f"{telemetry}: its t_s runs from {log.start_s:.1f} to {log.end_s:.1f}, which misses the frames that start "
            f"at {start_s:.1f}; set --telemetry-offset to the seconds into the log at the first frame"
        )
    return voyage.with_telemetry(log, start_s)


def _open_frames(source: Path, fps: float | None) -> Voyage:
    if source.is_file() and source.suffix.lower() not in SUFFIXES:
        from navassist.voyages.video import open_video  # FFmpeg is slow to load, and folders do not need it.

        return open_video(source, fps)
    if source.is_file():
        paths = [source]
    elif not source.is_dir():
        raise InputError(f"{source}: {'not a file or folder' if source.exists() else 'no such file or folder'}")
    elif (source / "run.json").exists():
        return open_recording(source)
    elif sequence := usvinland.open_sequence(source, fps):
        return sequence
    elif not (paths := list_pictures(source)):
        inner = next((path for path in sorted(source.iterdir()) if path.is_dir() and list_pictures(path)), None)
        raise InputError(f"{source}: no pictures in this folder" + (f" (did you mean {inner}?)" if inner else ""))
    return usvinland.open_stills(paths, fps) or untimed_pictures(paths, fps)
