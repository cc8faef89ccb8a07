"""The USVInland data set: its camera, its raw sequences and its labelled stills."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from navassist.common.errors import InputError
from navassist.common.pictures import list_pictures
from navassist.voyages.camera_choice import USVINLAND
from navassist.voyages.folder import timed_pictures, untimed_pictures
from navassist.voyages.usvinland_ins import read_ins, read_table
from navassist.voyages.voyage import Voyage, rate_note

FRAME_RATE_HZ = 20.0

_RECTIFIED, _UNRECTIFIED = "pic_left_rectified", "pic_left"
_TIMESTAMPS, _GPS, _IMU = "stereo_timestamp.txt", "gpsbase.csv", "imu.csv"
_RECORDING = r"[A-Z]\d\d_\d+"
_STILL = re.compile(rf"({_RECORDING})_(\d+)")
_PART = re.compile(r"(.*?[-_])?(image|ins)", re.IGNORECASE)


def open_stills(paths: list[Path], fps: float | None) -> Voyage | None:
    """Pictures named `<recording>_<frame number>`, timed by that number. None if they are not all named so."""
    stills = [match for path in paths if (match := _STILL.fullmatch(path.stem))]
    if len(stills) < len(paths):
        return None
    from navassist.assistant import FORGET_AFTER_S  # The step is slow to load, and a viewer does not need it.

    times_s: list[float] = []
    starts_s: dict[str, float] = {}
    for still in stills:
        own_s = int(still[2]) / FRAME_RATE_HZ
        start_s = starts_s.setdefault(still[1], (times_s[-1] + 2 * FORGET_AFTER_S if times_s else 0.0) - own_s)
        times_s.append(start_s + own_s)
    notes = rate_note(fps, has_times=True)
    if len(starts_s) > 1:
        notes.append(f"{len(starts_s)} recordings, replayed one after another with nothing carried between them.")
    return _with_camera(timed_pictures(paths, times_s, notes), list(starts_s))


def open_sequence(source: Path, fps: float | None) -> Voyage | None:
    """A raw sequence, from its folder or any folder in it. None if `source` is no such thing."""
    source = source.resolve()
    found = _find_parts(source)
    frames = found.get(_RECTIFIED) or found.get(_UNRECTIFIED)
    if frames is None and _TIMESTAMPS not in found:
        return None
    # Pictures in the very folder that the user named are the ones meant.
    frames = source if list_pictures(source) and (frames is None or source.name.lower().startswith("pic_")) else frames
    frames = frames or found[_TIMESTAMPS].parent
    if not (paths := list_pictures(frames)):
        raise InputError(f"{frames}: no pictures, nor a PIC_Left_Rectified folder of them")

    if _TIMESTAMPS in found:
        times_s = _read_times(found[_TIMESTAMPS], paths)
        log, notes = read_ins(found.get(_GPS), found.get(_IMU))
        voyage = timed_pictures(paths, times_s, notes + rate_note(fps, has_times=True))
        if log is not None:
            voyage = voyage.with_telemetry(log, times_s[0])
    else:
        voyage = untimed_pictures(paths, fps or FRAME_RATE_HZ)
        voyage.notes.append(f"No Stereo_Timestamp.txt: {fps or FRAME_RATE_HZ:g} frames a second assumed, and no INS.")

    if frames.name.lower() != _RECTIFIED:
        voyage.notes.append("The built-in USVInland camera is known to hold only for PIC_Left_Rectified.")
        return voyage
    names = (re.match(_RECORDING, part) for part in reversed(frames.parts[-4:]))
    return _with_camera(voyage, [next((name[0] for name in names if name), "this unnamed one")])


def _with_camera(voyage: Voyage, recordings: list[str]) -> Voyage:
    if unknown := [name for name in recordings if name[0] not in "HNW"]:
        voyage.notes.append(
            f"The built-in USVInland camera is known to hold only for H, N and W recordings, not {unknown[0]}."
        )
        return voyage
    return replace(voyage, camera=USVINLAND)


def _find_parts(source: Path) -> dict[str, Path]:
    """The sequence's folders and files by name, wherever its archives were unpacked."""
    root = source.parent if source.name.lower().startswith("pic_") else source
    roots = [root]
    for folder in (root, root.parent):
        if part := _PART.fullmatch(folder.name):
            siblings = (_PART.fullmatch(sibling.name) for sibling in folder.parent.iterdir())
            roots += [folder.parent / sibling[0] for sibling in siblings if sibling and sibling[1] == part[1]]
    # A plain folder of frames is not searched: it may well lie above somebody's copy of the data set.
    depth = 1 if root == source and list_pictures(source) else 4
    found: dict[str, Path] = {}
    for _ in range(depth):
        entries = [entry for folder in roots if folder.is_dir() for entry in sorted(folder.iterdir())]
        for entry in entries:
            name = entry.name.lower()
            if name in (_RECTIFIED, _UNRECTIFIED, _TIMESTAMPS, _GPS, _IMU) and found.setdefault(name, entry) != entry:
                raise InputError(f"{source}: holds more than one sequence ({found[name]}, {entry}); name one")
        roots = [entry for entry in entries if not entry.name.lower().startswith(("pic_", "lidar", "radar", ".", "__"))]
    return found


def _read_times(path: Path, pictures: list[Path]) -> list[float]:
    times_s = read_table(path, columns=1)[:, 0]
    # With pictures missing, only the numbers in their names can say which lines are theirs.
    if len(times_s) > len(pictures) and all(picture.stem.isdecimal() for picture in pictures):
        numbers = np.array([int(picture.stem) for picture in pictures], object)
        if numbers[0] == 0 and numbers[-1] < len(times_s):
            times_s = times_s[numbers.astype(int)]
    if len(times_s) != len(pictures):
        raise InputError(f"{path}: {len(times_s)} times for the {len(pictures)} pictures in {pictures[0].parent}")
    return times_s.tolist()
