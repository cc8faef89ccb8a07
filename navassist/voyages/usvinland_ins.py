"""The INS files of a USVInland sequence. Their columns are undocumented, so the heading is checked before use."""

import warnings
from pathlib import Path

import numpy as np

from navassist.common.arrays import Array
from navassist.common.errors import InputError
from navassist.telemetry.log import TelemetryLog
from navassist.telemetry.track import MOST_CRAB_DEG, crab_deg, motion

_HEADING_COLUMNS = (9, 10)
_YAW_RATE_COLUMN = 6


def read_table(path: Path, columns: int) -> Array:
    """A file of numbers with no header, whose first column is a rising time."""
    try:
        with warnings.catch_warnings(action="ignore"):
            table = np.loadtxt(path, delimiter=",", ndmin=2, encoding="utf-8-sig")
    except ValueError as error:
        raise InputError(f"{path}: damaged: {str(error).split(';')[0]}") from None
    if not table.size:
        raise InputError(f"{path}: the file is empty")
    if table.shape[1] < columns:
        raise InputError(f"{path}: {table.shape[1]} columns, where at least {columns} are needed")
    rising = np.isfinite(table[:, 0]) & (np.diff(table[:, 0], prepend=-np.inf) >= 0)
    if not rising.all():
        raise InputError(f"{path}: the time in row {rising.argmin() + 1} does not follow the one before")
    return table


def read_ins(gps: Path | None, imu: Path | None) -> tuple[TelemetryLog | None, list[str]]:
    """The yaw rate, speed, course and heading, and what the user should know of them."""
    series: dict[str, tuple[Array, Array]] = {}
    notes = []
    if imu is None:
        notes.append("No IMU.csv, so there is no yaw rate.")
    else:
        table = read_table(imu, _YAW_RATE_COLUMN + 1)
        # Its z axis points up, so a turn to starboard is negative.
        series["yaw_rate_dps"] = table[:, 0], -table[:, _YAW_RATE_COLUMN]
    if gps is None:
        notes.append("No GPSBase.csv, so there is no heading or speed.")
    else:
        table = read_table(gps, 3)
        speed_mps, course_deg = motion(table[:, 0], table[:, 1], table[:, 2])
        heading_deg, note = _heading(table, course_deg)
        moving = {"speed_mps": speed_mps, "course_deg": course_deg, "heading_deg": heading_deg}
        series |= {name: (table[:, 0], values) for name, values in moving.items()}
        notes.append(note)
    return TelemetryLog(series) if series else None, notes


def _heading(table: Array, course_deg: Array) -> tuple[Array, str]:
    """The antennas sit abeam, so the heading may be a quarter turn off the bow."""
    best_deg, chosen = MOST_CRAB_DEG, None
    under_way = np.isfinite(course_deg)
    for column in _HEADING_COLUMNS:
        if column >= table.shape[1] or not under_way.any():
            continue
        for turn_deg in (0, 90, -90):
            off_deg = np.abs(crab_deg(table[under_way, column] + turn_deg, course_deg[under_way]))
            if (disagreement_deg := np.percentile(np.nan_to_num(off_deg, nan=180), 80)) < best_deg:
                best_deg, chosen = disagreement_deg, (column, turn_deg)
    if chosen is None:
        return course_deg, "No heading in GPSBase.csv agrees with the course, so the course stands in for it."
    column, turn_deg = chosen
    note = f"The heading is column {column} of GPSBase.csv (from 0) {turn_deg:+d} degrees: that agrees with the course."
    return (table[:, column] + turn_deg) % 360, note
