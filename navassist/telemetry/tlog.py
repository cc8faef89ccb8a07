"""A ground station's .tlog: MAVLink packets, each after the time at which it came."""

import math
import mmap
import re
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega

from navassist.telemetry.log import Samples, TelemetryLog
from navassist.telemetry.mavlink import MESSAGE_IDS, MavlinkDecoder

_HEAD = struct.Struct(">QBBB2xBxHB")
_MAVLINK_1, _MAVLINK_2 = 0xFE, 0xFD
_MARK = re.compile(rb"[\xfd\xfe]")
# No checksum covers the times, but a damaged one is seldom within this of the last.
_LONGEST_PAUSE_S = 3 * 86400.0
_STEADY_S = 1.0


def read_tlog(path: Path) -> TelemetryLog:
    """Timed by the ground station's clock, which goes on when the autopilot restarts."""
    link, decoder, samples = ardupilotmega.MAVLink(None), MavlinkDecoder(), Samples()
    start_s, damaged = math.inf, 0
    wanted = set(MESSAGE_IDS.values())
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for t_s, kind, start, end in _packets(data):
            start_s = t_s if start_s == math.inf else start_s
            # Decoding is most of the cost, and most packets are of no use here.
            if kind not in wanted:
                continue
            try:
                reading = decoder.decode(link.decode(bytearray(data[start:end])), t_s)
            except ardupilotmega.MAVError:
                damaged += 1
                continue
            if reading is not None:
                samples.add(t_s, reading.values)
                if reading.clock_s is not None and decoder.utc_offset_s is not None:
                    samples.add(t_s, {"slow_s": reading.clock_s + decoder.utc_offset_s - t_s})
    series = samples.series()
    # The satellites' time is better than the ground station's, unless it runs at another rate, as a simulator's may.
    early_s, slow_s, late_s = np.percentile(series.pop("slow_s", ((), [0.0]))[1], [10, 50, 90])
    utc_offset_s = float(slow_s) if late_s - early_s < _STEADY_S else 0.0
    notes = [f"{damaged} damaged MAVLink packets were passed over."] * bool(damaged)
    return TelemetryLog(series, start_s=start_s, utc_offset_s=utc_offset_s, notes=notes)


def _packets(data: mmap.mmap) -> Iterator[tuple[float, int, int, int]]:
    """Each packet's time, message id and place. After damage it looks for the next that has a likely time."""
    at, last_s, size = 0, None, len(data)
    while at + _HEAD.size <= size:
        stamp_us, mark, length, flags, old_kind, kind, high = _HEAD.unpack_from(data, at)
        t_s = stamp_us / 1e6
        if mark in (_MAVLINK_1, _MAVLINK_2) and (last_s is None or abs(t_s - last_s) < _LONGEST_PAUSE_S):
            if mark == _MAVLINK_1:
                kind, end = old_kind, at + 16 + length
            else:
                kind, end = kind >> 8 | (kind & 255) << 8 | high << 16, at + 20 + length + 13 * (flags & 1)
            yield t_s, kind, at + 8, end
            at, last_s = end, t_s
        elif found := _MARK.search(data, at + 9):
            at = found.start() - 8
        else:
            return
