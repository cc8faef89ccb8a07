"""Opening whatever a user names as a voyage."""

import math
from collections.abc import Mapping
from pathlib import Path

from navassist.common.errors import InputError
from navassist.common.pictures import SUFFIXES, list_pictures
from navassist.geometry.camera import Camera
from navassist.telemetry.files import read_log
from navassist.voyages import usvinland
from navassist.voyages.alignment import align
from navassist.voyages.folder import untimed_pictures
from navassist.voyages.recording import open_recording
from navassist.voyages.voyage import Voyage

_BAG_SUFFIXES = (".bag", ".mcap", ".db3")


def open_voyage(
    source: str | Path,
    *,
    fps: float | None = None,
    topic: str | None = None,
    telemetry: str | Path | None = None,
    telemetry_offset_s: float | None = None,
    telemetry_columns: Mapping[str, str] | None = None,
    telemetry_rate_hz: float | None = None,
    variation_deg: float | None = None,
    camera: Camera | None = None,
) -> Voyage:
    """A video, a GIF, a folder of frames, a ROS bag, a USVInland sequence or a recorded run.

    `fps` times frames that carry no times, and `topic` picks a bag's camera. `telemetry` is a log that replaces the
    source's own; `read_log` explains its columns, rate and the variation. `telemetry_offset_s` is how far into it the
    first frame lies. Without that it is aligned by absolute time, or else by the picture's turning, which is surer
    with a `camera`. Raises `InputError` for what cannot be read, or cannot be aligned.
    """
    if fps is not None and not 1e-3 <= fps <= 1e4:
        raise InputError(f"--fps: {fps:g} is not between 0.001 and 10000")
    if telemetry_offset_s is not None and (telemetry is None or not math.isfinite(telemetry_offset_s)):
        raise InputError("--telemetry-offset: needs a number of seconds, and a --telemetry file")
    if telemetry is None and (telemetry_columns or telemetry_rate_hz is not None):
        raise InputError(f"--telemetry-{'column' if telemetry_columns else 'rate'}: needs a --telemetry file")
    if variation_deg is not None and not -180 <= variation_deg <= 180:
        raise InputError(f"--variation: {variation_deg:g} is not between -180 and 180")
    source = Path(source)
    if files := bag_files(source):
        from navassist.voyages.bag import open_bag  # rosbags is slow to load.

        voyage = open_bag(source, files, topic, fps, variation_deg, with_sensors=telemetry is None)
    elif topic is None:
        voyage = _open_frames(source, fps)
    else:
        raise InputError(f"--topic: {source} is not a ROS bag")
    if telemetry is None:
        return voyage
    log = read_log(telemetry, variation_deg=variation_deg, columns=telemetry_columns, rate_hz=telemetry_rate_hz)
    return align(voyage, log, telemetry, telemetry_offset_s, camera)


def bag_files(source: Path) -> list[Path]:
    """What rosbags is to open, if the source is a bag: a file, ROS 2's folder, or a folder of one recording's parts."""
    if not source.is_dir():
        return [source] if source.is_file() and source.suffix.lower() in _BAG_SUFFIXES else []
    parts = sorted(path for path in source.iterdir() if path.suffix in _BAG_SUFFIXES and path.name[0] != ".")
    if (source / "metadata.yaml").exists() and (parts or any(source.glob("*.zstd"))):
        return [source]
    return parts if parts and not list_pictures(source) else []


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
