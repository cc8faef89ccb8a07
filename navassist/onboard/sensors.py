"""The last few seconds of telemetry, from any link, at a frame's time."""

import statistics
import threading
from collections import defaultdict, deque

import pyproj

from navassist.frame import Telemetry
from navassist.onboard.timing import SenderClock
from navassist.telemetry.log import between, longest_gap_s
from navassist.telemetry.reading import Instruments, Reading

_EARTH = pyproj.Geod(ellps="WGS84")
_SAMPLES = 256
# How long a reading stands for the present. Waves soon change the attitude, and many receivers give a fix a second.
_KEEPS_S, _SHORTER_S = 1.5, {"pitch_deg": 0.25, "roll_deg": 0.25, "yaw_rate_dps": 0.6}
# A slower instrument's reading stands until its next is overdue, going by its last few intervals.
_OVERDUE_RATIO, _INTERVALS = 1.5, 5
_LONGEST_TREND_S = 0.15
_CLOCK_SLACK, _CLOCK_DISORDER_S = 0.05, 2.0


def sensor_clock() -> SenderClock:
    """For one connection's readings, whose times may be coarse and a little out of order."""
    return SenderClock(_CLOCK_SLACK, _CLOCK_DISORDER_S)


class Sensors:
    """Links add to it on one thread, while the step reads it on another."""

    def __init__(self) -> None:
        self._series: dict[str, deque[tuple[float, float]]] = defaultdict(lambda: deque(maxlen=_SAMPLES))
        self._instruments = Instruments()
        self._lock = threading.Lock()

    def add(self, link: object, rank: int, reading: Reading, t_s: float) -> None:
        """Each quantity keeps to the link of the lowest `rank` that gives it."""
        with self._lock:
            for name, value in self._instruments.take(link, rank, t_s, **reading.values).items():
                if not (series := self._series[name]) or t_s > series[-1][0]:
                    series.append((t_s, value))

    def at(self, t_s: float) -> Telemetry:
        """Interpolated where a later reading has come. Otherwise the last is carried forward, until it expires."""
        values: dict[str, float] = {}
        ages_s: dict[str, float] = {}
        with self._lock:
            nearest = {name: _nearest_two(series, t_s) for name, series in self._series.items() if series}
            keeps_s = {name: _keeps_s(name, self._series[name]) for name in nearest}
        for name, ((before_s, before), (last_s, last)) in nearest.items():
            age_s = t_s - last_s
            if age_s < 0:
                value = between(name, (before_s, before), (last_s, last), t_s) if before_s <= t_s else None
                values |= {} if value is None else {name: value}
            elif age_s <= keeps_s[name]:
                values[name], ages_s[name] = last, age_s
                if name in ("pitch_deg", "roll_deg") and 0 < last_s - before_s < _LONGEST_TREND_S:
                    values[name] += (last - before) * min(age_s / (last_s - before_s), 1.0)
        if "heading_deg" in ages_s:
            turn_deg = values.get("yaw_rate_dps", 0.0) * ages_s["heading_deg"]
            values["heading_deg"] = (values["heading_deg"] + turn_deg) % 360
        if {"latitude_deg", "longitude_deg"} <= ages_s.keys() and {"speed_mps", "course_deg"} <= values.keys():
            way = values["course_deg"], values["speed_mps"] * ages_s["latitude_deg"]
            place = _EARTH.fwd(values["longitude_deg"], values["latitude_deg"], *way)
            values["longitude_deg"], values["latitude_deg"] = place[:2]
        return Telemetry(**values)


def _keeps_s(name: str, series: deque[tuple[float, float]]) -> float:
    intervals_s = [series[-back][0] - series[-back - 1][0] for back in range(1, min(len(series), _INTERVALS + 1))]
    usual_s = statistics.median_low(intervals_s or [0.0])
    paced_s = min(_OVERDUE_RATIO * usual_s, longest_gap_s(name)) if usual_s <= longest_gap_s(name) else 0.0
    return max(_SHORTER_S.get(name, _KEEPS_S), paced_s)


def _nearest_two(series: deque[tuple[float, float]], t_s: float) -> tuple[tuple[float, float], tuple[float, float]]:
    """The samples on either side of a time, or else the two at that end."""
    index = len(series) - 1
    while index > 1 and series[index - 1][0] > t_s:
        index -= 1
    return series[max(index - 1, 0)], series[index]
