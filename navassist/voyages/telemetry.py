"""Telemetry over time, and its CSV file."""

import csv
import math
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import fields
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from navassist.frame import Telemetry
from navassist_models.errors import InputError

FIELDS = tuple(field.name for field in fields(Telemetry))
COLUMNS = ("t_s", *FIELDS)

MAX_GAP_S = 5.0
# Waves change these within a second or two.
_SHORTER_GAP_S = {"pitch_deg": 1.5, "roll_deg": 1.5, "yaw_rate_dps": 1.5}
_WRAPS_FROM_DEG = {"heading_deg": 0.0, "course_deg": 0.0, "longitude_deg": -180.0}
_LARGEST = {"latitude_deg": 90, "longitude_deg": 180, "heading_deg": 360, "course_deg": 360, "pitch_deg": 90}
# Clocks are written to the millisecond at worst, and rounding must not push a frame off the end of a log.
_SAME_TIME_S = 1e-3


class TelemetryLog:
    """Each field of `Telemetry` as its own series of rising times and values. NaN is no sample."""

    def __init__(self, series: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> None:
        self._series = {}
        for name, (times_s, values) in series.items():
            known = np.isfinite(values)
            if known.any():
                self._series[name] = (np.asarray(times_s, float)[known], np.asarray(values, float)[known])
        self.start_s = min((float(np.asarray(times_s)[0]) for times_s, _ in series.values()), default=0.0)
        self.end_s = max((float(np.asarray(times_s)[-1]) for times_s, _ in series.values()), default=0.0)

    def at(self, t_s: float) -> Telemetry:
        """Interpolated between samples; unknown before the first, after the last and across a gap."""
        return Telemetry(**{name: self._value(name, t_s) for name in self._series})

    def _value(self, name: str, t_s: float) -> float | None:
        times_s, values = self._series[name]
        after = int(times_s.searchsorted(t_s - _SAME_TIME_S))
        if after < len(times_s) and times_s[after] - t_s <= _SAME_TIME_S:
            return float(values[after])
        if after in (0, len(times_s)):
            return None
        span_s, change = times_s[after] - times_s[after - 1], values[after] - values[after - 1]
        if span_s > _SHORTER_GAP_S.get(name, MAX_GAP_S):
            return None
        share = (t_s - times_s[after - 1]) / span_s
        if (lowest := _WRAPS_FROM_DEG.get(name)) is None:
            return float(values[after - 1] + share * change)
        return float((values[after - 1] + share * math.remainder(change, 360) - lowest) % 360 + lowest)


def read_rows(path: Path) -> Iterator[dict[str, float]]:
    """The rows of a telemetry CSV, checked, without their empty cells. Other columns than ours are passed over."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            first = file.readline()
            reader = csv.reader(chain([first], file), delimiter=max(",;\t", key=first.count))
            rows = (row for row in reader if "".join(row).strip())
            header = [name.strip().lower() for name in next(rows, [])]
            wanted = _columns(path, header)
            last_s = -math.inf
            for row in rows:
                where = f"{path}: line {reader.line_num}"
                if len(row) < len(header) or "".join(row[len(header) :]).strip():
                    raise InputError(f"{where} has {len(row)} cells, but the header has {len(header)}")
                values = {name: _number(where, name, row[i]) for name, i in wanted.items() if row[i].strip()}
                values = {name: value for name, value in values.items() if not math.isnan(value)}
                if "t_s" not in values or values["t_s"] < last_s:
                    raise InputError(f"{where}: t_s is missing, or earlier than in the row before")
                last_s = values["t_s"]
                yield values
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (UnicodeError, csv.Error):
        raise InputError(f"{path}: not a CSV file in UTF-8") from None


def _columns(path: Path, header: list[str]) -> dict[str, int]:
    if not header:
        raise InputError(f"{path}: the file is empty")
    wanted = {name: header.index(name) for name in COLUMNS if name in header}
    if "t_s" not in wanted or len(wanted) < 2:
        raise InputError(f"{path}: the first line must name t_s and some of {', '.join(FIELDS)}")
    if twice := [name for name in wanted if header.count(name) > 1]:
        raise InputError(f"{path}: the column {twice[0]} is given twice")
    return wanted


def _number(where: str, name: str, cell: str) -> float:
    try:
        value = float(cell)
    except ValueError:
        raise InputError(f"{where}: {name} is {cell[:40]!r}, which is not a number") from None
    if abs(value) > _LARGEST.get(name, 1e12):
        raise InputError(f"{where}: {name} is {cell.strip()}, which is out of range")
    return value


def read_log(path: Path) -> TelemetryLog:
    """A telemetry CSV. A sensor that is slower than the rows leaves its cells empty in between."""
    series = {name: (array("d"), array("d")) for name in FIELDS}
    for row in read_rows(path):
        t_s = row.pop("t_s")
        for name, value in row.items():
            series[name][0].append(t_s)
            series[name][1].append(value)
    if not any(times_s for times_s, _ in series.values()):
        raise InputError(f"{path}: no values under the header")
    return TelemetryLog({name: samples for name, samples in series.items() if samples[0]})
