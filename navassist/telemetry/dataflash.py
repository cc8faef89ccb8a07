"""ArduPilot's own .BIN log, which describes its records as it goes.

The wanted records are gathered into arrays whole. pymavlink's reader makes an object of each, and prints when it meets
damage; the tests compare the two.
"""

import mmap
import struct
from collections import defaultdict
from pathlib import Path

import numpy as np
from pymavlink.DFReader import FORMAT_TO_STRUCT

from navassist.common.errors import InputError
from navassist.telemetry.log import Array, Series, TelemetryLog
from navassist.telemetry.mavlink import heading_rate

Table = dict[str, Array]

_MARK, _FMT = b"\xa3\x95", 0x80
_FORMAT = struct.Struct("<3xBB4s16s64s")
_COLUMNS = {
    "ATT": {"TimeUS", "Roll", "Pitch", "Yaw"},
    "IMU": {"TimeUS", "GyrY", "GyrZ"},
    "GPS": {"TimeUS", "Status", "Lat", "Lng"},
    "POS": {"TimeUS", "Lat", "Lng"},
}
_FIX_2D = 2
# GPS time began on 6 January 1980, and has been 18 leap seconds ahead of UTC since 2017.
_GPS_EPOCH_S, _WEEK_S = 315_964_800 - 18, 604_800


def read_dataflash(path: Path) -> TelemetryLog:
    """Timed from the autopilot's boot. The first receiver's fixes give UTC."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        tables, start_s = _read_tables(data)
    if not tables:
        raise InputError(f"{path}: holds no ATT, IMU, GPS or POS records with a TimeUS")
    series: dict[str, Series] = {}
    utc_offset_s = None

    def add(table: Table, **columns: str) -> None:
        series.update({name: (table["t_s"], table[key]) for name, key in columns.items() if key in table})

    if attitude := tables.get("ATT"):
        add(attitude, heading_deg="Yaw", pitch_deg="Pitch", roll_deg="Roll")
    if imu := tables.get("IMU"):
        roll_deg, pitch_deg = (
            np.interp(imu["t_s"], *series[n]) if attitude else 0.0 for n in ("roll_deg", "pitch_deg")
        )
        with np.errstate(all="ignore"):
            rate_rps = heading_rate(np.radians(roll_deg), np.radians(pitch_deg), imu["GyrY"], imu["GyrZ"])
        series["yaw_rate_dps"] = imu["t_s"], np.degrees(rate_rps)
    if (gps := tables.get("GPS")) and (gps := _rows(gps, (gps["Status"] >= _FIX_2D) & _has_place(gps))):
        add(gps, latitude_deg="Lat", longitude_deg="Lng", speed_mps="Spd", course_deg="GCrs")
        if {"GWk", "GMS"} <= gps.keys() and (gps := _rows(gps, gps["GWk"] > 0)):
            utc_offset_s = float(np.median(_GPS_EPOCH_S + gps["GWk"] * _WEEK_S + gps["GMS"] / 1e3 - gps["t_s"]))
    elif (fused := tables.get("POS")) and (fused := _rows(fused, _has_place(fused))):
        add(fused, latitude_deg="Lat", longitude_deg="Lng")
    return TelemetryLog(series, start_s=start_s, utc_offset_s=utc_offset_s)


def _has_place(table: Table) -> np.ndarray:
    return (table["Lat"] != 0) | (table["Lng"] != 0)


def _rows(table: Table, wanted: np.ndarray) -> Table:
    """Empty if none is wanted."""
    return {name: values[wanted] for name, values in table.items()} if wanted.any() else {}


def _read_tables(data: mmap.mmap) -> tuple[dict[str, Table], float]:
    """The wanted kinds of record, of the first sensor of each, and the time of the first record of any kind."""
    lengths, formats, timed = {_FMT: _FORMAT.size}, {}, set()
    records: dict[int, bytearray] = defaultdict(bytearray)
    at, size, start_s = 0, len(data), np.inf
    while 0 <= at < size - 3:
        kind = data[at + 2]
        end = at + lengths.get(kind, size + 1)
        # With no checksum, a record is believed when another follows it, or only the padding of the last page.
        if data[at : at + 2] != _MARK or end > size or data[end : end + 2] not in (_MARK, b"", b"\xff\xff", b"\0\0"):
            at = data.find(_MARK, at + 1)
            continue
        if kind in formats:
            records[kind] += data[at + 3 : end]
        elif kind == _FMT:
            new, length, *texts = _FORMAT.unpack_from(data, at)
            name, codes, labels = (text.partition(b"\0")[0].decode("latin-1") for text in texts)
            if length >= 3 and new not in lengths:
                lengths[new] = length
                if labels.startswith("TimeUS") and length >= 11:
                    timed.add(new)
                if name in _COLUMNS and _COLUMNS[name] <= set(labels.split(",")):
                    formats[new] = name, codes, labels.split(",")
        if start_s == np.inf and kind in timed:
            start_s = int.from_bytes(data[at + 3 : at + 11], "little") / 1e6
        at = end
    tables = {formats[kind][0]: _table(rows, lengths[kind] - 3, *formats[kind][1:]) for kind, rows in records.items()}
    return {name: table for name, table in tables.items() if table}, start_s


def _table(rows: bytearray, length: int, codes: str, labels: list[str]) -> Table:
    """Empty if the format is damaged."""
    if len(codes) != len(labels) or any(FORMAT_TO_STRUCT.get(code, ["s"])[0].endswith("s") for code in codes):
        return {}
    layout = np.dtype([("", "<" + FORMAT_TO_STRUCT[code][0]) for code in codes])
    if layout.itemsize != length:
        return {}
    whole = np.frombuffer(rows, layout)
    if "I" in labels:
        sensors = whole[f"f{labels.index('I')}"]
        whole = whole[sensors == sensors.min()]
    with np.errstate(invalid="ignore"):
        table = {
            label: whole[f"f{index}"].astype(float) * (FORMAT_TO_STRUCT[code][1] or 1)
            for index, (label, code) in enumerate(zip(labels, codes, strict=True))
        }
    return table | {"t_s": table["TimeUS"] / 1e6}
