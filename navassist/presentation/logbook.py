"""A whole run, opened for jumping about in: its figures as columns, its alerts as episodes, and any frame in full."""

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json

from navassist.advice import Advice, Status
from navassist.chart import ChartFrame, ChartMemory
from navassist.common.errors import InputError
from navassist.voyages.run_folder import Run
from navassist.voyages.run_lines import Lines

Column = NDArray[np.float64]

STATUSES: tuple[Status, ...] = get_args(Status)
PRIORITIES = ("caution", "warning", "alarm")
_ADVISED = (
    *("t_s", "latitude_deg", "longitude_deg", "heading_deg", "channel_bearing_deg", "steer_deg"),
    *("port_m", "starboard_m", "ahead_m", "clearance_m", "clearance_min_m"),
)
_DERIVED = ("offset", "status", "berthing", "point_px", "raw_point_px")
_TRUE = ("east_m", "north_m", "heading_deg", "bearing_deg", "cross_track_m", "clearance_m")
_NO_POINT = (None,)


@dataclass(slots=True)
class Episode:
    """The frames through which one alert stood at one priority."""

    id: str
    priority: str
    text: str
    first: int
    last: int

    @property
    def rank(self) -> int:
        return PRIORITIES.index(self.priority)


class Logbook:
    """A run folder, read up to its last whole line. Close it, or use it in a `with` block.

    `log[name]` has a value a frame, with NaN for unknown: a field of the advice, `status` as an index of `STATUSES`,
    `berthing`, `point_px` and `raw_point_px` for the vanishing point's x, or `true_` and a column of truth.csv.
    """

    def __init__(self, folder: Path) -> None:
        if not (folder / "run.json").is_file():
            cause = "not a run folder: it has no run.json" if folder.exists() else "no such folder"
            raise InputError(f"{folder}: {cause}")
        self.run = Run(folder)
        self.name = folder.resolve().name
        self.camera, self.vessel = self.run.learnt_camera, self.run.vessel
        self.simulated = (folder / "truth.csv").exists()
        self.episodes: list[Episode] = []
        self._standing: dict[tuple[str, str], Episode] = {}
        self._advice, self._truth = self.run.lines(), Lines(folder / "truth.csv")
        self._advised, self._true = np.empty((len(_ADVISED + _DERIVED), 0)), np.empty((len(_TRUE), 0))
        self._true_cells: itemgetter | None = None
        self._columns: dict[str, Column] = {}
        self.chart = None
        self.refresh()
        if not len(self):
            raise InputError(f"{self._advice.path}: holds no whole line, so there is nothing to show")
        self.chart = self.run.chart() if self.run.has_chart else None

    def refresh(self) -> None:
        """Takes in what a run that is still going has added."""
        self._advised = np.hstack([self._advised, self._read_advice()])
        if self.simulated:
            self._true = np.hstack([self._true, self._read_truth()])
        if self.chart is not None:
            self.chart.refresh()
        # The files of a run that was killed may end on different frames.
        true = np.full((len(_TRUE), len(self)), math.nan)
        true[:, : self._true.shape[1]] = self._true[:, : len(self)]
        self._columns = dict(zip(_ADVISED + _DERIVED, self._advised, strict=True))
        self._columns |= {f"true_{name}": column for name, column in zip(_TRUE, true, strict=True)}

    def __len__(self) -> int:
        return self._advised.shape[1]

    def __getitem__(self, name: str) -> Column:
        return self._columns[name]

    def has(self, name: str) -> bool:
        """Whether any frame has a value in that column."""
        return bool(np.isfinite(self[name]).any())

    @property
    def origin(self) -> str:
        """Where the run came from, in a few words."""
        info = self.run.info
        source = Path(str(info.get("source")))
        if self.simulated:
            return f"Simulated: {source.stem}, {info.get('weather')}, seed {info.get('seed')}"
        if "start_s" in info:
            return f"Recorded on board from {info.get('source')}"
        return f"Replay of {source.name}"

    def t_s(self, index: int) -> float:
        return float(self["t_s"][index])

    @property
    def end_s(self) -> float:
        return self.t_s(-1)

    def index_at(self, t_s: float) -> int:
        """The last frame up to that time, or else the first."""
        return max(int(self["t_s"].searchsorted(t_s + 1e-6)) - 1, 0)

    def advice(self, index: int) -> Advice:
        try:
            return Advice.from_json(self._advice.at(int(self["offset"][index])))
        except (ValueError, TypeError) as error:
            raise self._advice.damaged(index + 1, error) from None

    def geometry(self, index: int) -> ChartFrame | None:
        """None where the chart has no record of that very frame."""
        return self.chart.frame(index) if self.chart and index < self.first_charted + len(self.chart) else None

    def memory(self, index: int) -> ChartMemory | None:
        return self.chart.memory(index) if self.chart is not None else None

    @cached_property
    def first_charted(self) -> int:
        """Unreadable frames that open a voyage have no geometry."""
        chart = self.chart
        return next((index for index in range(len(self)) if chart and chart.frame(index)), len(self))

    def close(self) -> None:
        if self.chart is not None:
            self.chart.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read_advice(self) -> Column:
        # Making an `Advice` of every line would take ten times as long.
        numbers, index, last_s = array("d"), len(self), self.end_s if len(self) else -math.inf
        for offset, line in self._advice.new():
            try:
                row = from_json(line, allow_inf_nan=False)
                points = (row.get(name) or _NO_POINT for name in ("vanishing_point_px", "raw_vanishing_point_px"))
                state = STATUSES.index(row["status"]), row.get("mode") == "berth"
                values = *map(row.get, _ADVISED), offset, *state, *(point[0] for point in points)
                numbers.extend([math.nan if value is None else value for value in values])
                if row["t_s"] < last_s:
                    raise ValueError("its time runs backwards")
                if row.get("alerts") or self._standing:
                    self._follow_alerts(index, row.get("alerts") or ())
            except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
                raise self._advice.damaged(index + 1, error) from None
            index, last_s = index + 1, row["t_s"]
        return np.array(numbers).reshape(-1, len(self._advised)).T

    def _follow_alerts(self, index: int, alerts: Sequence[dict[str, Any]]) -> None:
        before, self._standing = self._standing, {}
        for alert in alerts:
            key = str(alert["id"]), alert["priority"]
            if key[1] not in PRIORITIES:
                raise ValueError(f"no such priority as {key[1]!r}")
            if key not in before:
                before[key] = Episode(*key, str(alert["text"]), index, index)
                self.episodes.append(before[key])
            self._standing[key] = before[key]
            before[key].last = index

    def _read_truth(self) -> Column:
        numbers = array("d")
        for _, line in self._truth.new():
            cells = line.rstrip().split(b",")
            try:
                if self._true_cells is None:
                    self._true_cells = itemgetter(*(cells.index(name.encode()) for name in _TRUE))
                else:
                    numbers.extend([float(cell or b"nan") for cell in self._true_cells(cells)])
            except (ValueError, IndexError) as error:
                raise self._truth.damaged(self._truth.count, error) from None
        return np.array(numbers).reshape(-1, len(_TRUE)).T
