"""chart.bin: a record a frame, and now and then one of the memory. It only grows, so it opens however it was cut."""

import cmath
import math
import struct
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from navassist.chart import ChartFrame, ChartMemory
from navassist.common.arrays import Places
from navassist.common.errors import InputError
from navassist.geometry.pose import Pose

MAGIC = b"navassist chart 1\n"

_RECORD = struct.Struct("<cII3d")  # Its kind, its frame, the length of what follows, and the pose.
_FRAME = struct.Struct("<?2I7H")  # Whether reckoned, the frame's size, and the length of each line.
_MEMORY = struct.Struct("<3H3d")  # The number of points, the grid's shape, its corner and its cell.
# Each line is stored in whole numbers of its unit: quarter pixels, or centimetres.
_LINES = {"waterline_px": 0.25, "horizon_px": 0.25} | dict.fromkeys(
    ("shore_m", "lane_m", "track_m", "clearance_m", "quay_m"), 0.01
)
_BREAK = -(2**15)
_MOST_OPEN = 8


class ChartWriter:
    """Each record goes to the system in one write, so a killed process loses none that it had finished."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("xb", buffering=0)
        self._file.write(MAGIC)

    def add_frame(self, index: int, chart: ChartFrame) -> None:
        lines = [getattr(chart, name) * (1 / unit) for name, unit in _LINES.items()]
        head = _FRAME.pack(chart.reckoned, *chart.size_px, *map(len, lines))
        self._add(b"F", index, chart.pose, head + _packed(np.concatenate(lines)))

    def add_memory(self, index: int, memory: ChartMemory) -> None:
        head = _MEMORY.pack(
            len(memory.shore_m), *memory.free.shape, memory.corner_m.real, memory.corner_m.imag, memory.cell_m
        )
        points = 100 * np.concatenate([memory.shore_m, memory.doubts_m, memory.drifts_m + 1j * memory.presumed])
        self._add(b"M", index, memory.pose, head + _packed(points) + zlib.compress(np.packbits(memory.free).data, 1))

    def close(self) -> None:
        self._file.close()

    def _add(self, kind: bytes, index: int, pose: Pose, body: bytes) -> None:
        where = pose.place_m.real, pose.place_m.imag, cmath.phase(pose.bow)
        self._file.write(_RECORD.pack(kind, index, len(body), *where) + body)


class Chart:
    """A chart.bin, opened for reading up to its last whole record. Close it, or use it in a `with` block."""

    def __init__(self, path: Path) -> None:
        try:
            self._path, self._file = path, path.open("rb")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        if not MAGIC.startswith(self._file.read(len(MAGIC))):
            self.close()
            raise InputError(f"{path}: not a chart of this version")
        self._records: dict[bytes, tuple[list[int], list[int]]] = {b"F": ([], []), b"M": ([], [])}
        self._end = len(MAGIC)
        self.poses: list[Pose] = []
        """One a frame: the dead-reckoned track."""
        self.refresh()

    def refresh(self) -> None:
        """Takes in what a run that is still going has added."""
        size = self._path.stat().st_size
        while self._end + _RECORD.size <= size:
            kind, index, length, pose = self._head(self._end)
            if kind not in self._records or self._end + _RECORD.size + length > size:
                return
            self._records[kind][0].append(index)
            self._records[kind][1].append(self._end)
            self._end += _RECORD.size + length
            if kind == b"F":
                self.poses.append(pose)

    def __len__(self) -> int:
        return len(self.poses)

    def frame(self, index: int) -> ChartFrame | None:
        """The record of `Advice.frame`, or the last before it. None if there is none."""
        if (found := self._body(b"F", index)) is None:
            return None
        pose, body = found
        try:
            reckoned, width, height, *counts = _FRAME.unpack_from(body)
            lines = np.split(_unpacked(body, _FRAME.size, sum(counts)), np.cumsum(counts[:-1]))
        except (struct.error, ValueError):
            raise InputError(f"{self._path}: the record of frame {index} is damaged") from None
        scaled = {name: line * unit for (name, unit), line in zip(_LINES.items(), lines, strict=True)}
        return ChartFrame(pose, reckoned, (width, height), **scaled)

    def memory(self, index: int) -> ChartMemory | None:
        """The last snapshot up to that frame, with the pose of its own time. None if there is none."""
        if (found := self._body(b"M", index)) is None:
            return None
        pose, body = found
        try:
            count, rows, columns, north_m, east_m, cell_m = _MEMORY.unpack_from(body)
            shore_m, doubts_m, rest = _unpacked(body, _MEMORY.size, 3 * count).reshape(3, count) / 100
            bits = zlib.decompressobj().decompress(body[_MEMORY.size + 12 * count :], rows * columns // 8 + 1)
            free = np.unpackbits(np.frombuffer(bits, np.uint8)).reshape(rows, columns).view(bool)
        except (struct.error, zlib.error, ValueError):
            raise InputError(f"{self._path}: the memory before frame {index} is damaged") from None
        return ChartMemory(pose, shore_m, doubts_m, rest.real, rest.imag > 0, free, complex(north_m, east_m), cell_m)

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _head(self, offset: int) -> tuple[bytes, int, int, Pose]:
        self._file.seek(offset)
        kind, index, length, north_m, east_m, heading_rad = _RECORD.unpack(self._file.read(_RECORD.size))
        return kind, index, length, Pose(complex(north_m, east_m), cmath.exp(1j * heading_rad))

    def _body(self, kind: bytes, index: int) -> tuple[Pose, bytes] | None:
        indices, offsets = self._records[kind]
        if not (after := bisect_right(indices, index)):
            return None
        *_, length, pose = self._head(offsets[after - 1])
        return pose, self._file.read(length)


class JoinedChart:
    """The charts of a recording's segments, read as one. Each is given with its number of frames."""

    def __init__(self, charts: Sequence[tuple[Path, int]]) -> None:
        self.poses: list[Pose] = []
        self._paths, self._firsts = [path for path, _ in charts], []
        # Only a few are open at a time, as there may be more of them than a process may have files.
        self._open: dict[int, Chart] = {}
        for path, frames in charts:
            self._firsts.append(len(self.poses))
            with Chart(path) as chart:
                # A power cut may have left the chart shorter than the advice.
                self.poses += (chart.poses + [Pose(complex(math.nan))] * frames)[:frames]

    def refresh(self) -> None:
        """It stays as it was when opened."""

    def __len__(self) -> int:
        return len(self.poses)

    def frame(self, index: int) -> ChartFrame | None:
        chart, within = self._holder(index)
        return chart.frame(within) if within < len(chart) else None

    def memory(self, index: int) -> ChartMemory | None:
        chart, within = self._holder(index)
        return chart.memory(within)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _holder(self, index: int) -> tuple[Chart, int]:
        number = bisect_right(self._firsts, index) - 1
        if number not in self._open:
            if len(self._open) >= _MOST_OPEN:
                self.close()
            self._open[number] = Chart(self._paths[number])
        return self._open[number], index - self._firsts[number]


def _packed(places: Places) -> bytes:
    values = places.view(np.float64).round()
    return np.where(np.abs(values) < -_BREAK, values, _BREAK).astype("<i2").tobytes()


def _unpacked(body: bytes, offset: int, count: int) -> Places:
    pairs = np.frombuffer(body, "<i2", 2 * count, offset).reshape(count, 2)
    return np.where((pairs == _BREAK).any(axis=1), math.nan, pairs @ (1, 1j))
