"""Telemetry over time."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import fields

import numpy as np
from numpy.typing import ArrayLike, NDArray

from navassist.frame import Telemetry
from navassist.telemetry.reading import LIMITS

Array = NDArray[np.float64]
Series = tuple[Array, Array]
"""Times, and a value for each."""

FIELDS = tuple(field.name for field in fields(Telemetry))
MAX_GAP_S = 5.0
# Waves change these within a second or two.
_SHORTER_GAP_S = {"pitch_deg": 1.5, "roll_deg": 1.5, "yaw_rate_dps": 1.5}
_WRAPS_FROM_DEG = {"heading_deg": 0.0, "course_deg": 0.0, "longitude_deg": -180.0}
# Clocks are written to the millisecond at worst, and rounding must not push a frame off the end of a log.
_SAME_TIME_S = 1e-3


def longest_gap_s(name: str) -> float:
    """Between two samples of a field. Across a longer one it is unknown."""
    return _SHORTER_GAP_S.get(name, MAX_GAP_S)


def between(name: str, before: tuple[float, float], after: tuple[float, float], t_s: float) -> float | None:
    """A field's value between two samples of (time, value). Angles go the short way round, and a gap is unknown."""
    span_s, change = after[0] - before[0], after[1] - before[1]
    if span_s > longest_gap_s(name) + _SAME_TIME_S:
        return None
    share = (t_s - before[0]) / span_s if span_s else 1.0
    if (lowest := _WRAPS_FROM_DEG.get(name)) is None:
        return float(before[1] + share * change)
    return float((before[1] + share * math.remainder(change, 360) - lowest) % 360 + lowest)


class TelemetryLog:
    """Each field of `Telemetry` as its own series, on the log's clock. NaN and impossible values are no samples.

    `start_s` is the time of the file's first record, if that is before the first of these samples.
    """

    def __init__(
        self,
        series: Mapping[str, tuple[ArrayLike, ArrayLike]],
        *,
        start_s: float = math.inf,
        utc_offset_s: float | None = None,
        has_date: bool = True,
        notes: Iterable[str] = (),
    ) -> None:
        self.utc_offset_s = utc_offset_s
        """Added to the log's clock, gives Unix time; None if the log does not say."""
        self.has_date = has_date
        """If not, that time is right only up to whole days."""
        self.notes = list(notes)
        """What was assumed or left out in reading it, for the user."""
        self.series: dict[str, Series] = {}
        self.start_s, self.end_s = float(start_s), -math.inf
        went_back = False
        for name, samples in series.items():
            times_s, values = (np.asarray(part, float) for part in samples)
            in_order = _in_order(times_s)
            if not in_order.any():
                continue
            went_back |= in_order.mean() < 0.9
            times_s, values = selected((times_s, values), in_order)
            self.start_s, self.end_s = min(self.start_s, float(times_s[0])), max(self.end_s, float(times_s[-1]))
            known = (values >= LIMITS[name][0]) & (values <= LIMITS[name][1])
            if known.any():
                self.series[name] = selected((times_s, values), known)
        if went_back:
            self.notes.append("The log's clock goes back, and what it then repeats was left out.")

    def at(self, t_s: float) -> Telemetry:
        """Interpolated between samples; unknown before the first, after the last and across a gap."""
        return Telemetry(**{name: self._value(name, t_s) for name in self.series})

    def _value(self, name: str, t_s: float) -> float | None:
        times_s, values = self.series[name]
        after = int(times_s.searchsorted(t_s - _SAME_TIME_S))
        if after < len(times_s) and times_s[after] - t_s <= _SAME_TIME_S:
            return float(values[after])
        if after in (0, len(times_s)):
            return None
        return between(name, (times_s[after - 1], values[after - 1]), (times_s[after], values[after]), t_s)


class Samples:
    """Gathers readings one at a time, compactly."""

    def __init__(self) -> None:
        self._pairs: dict[str, array[float]] = defaultdict(lambda: array("d"))

    def add(self, t_s: float, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            self._pairs[name].extend((t_s, value))

    def series(self) -> dict[str, Series]:
        return {name: (np.frombuffer(pairs)[::2], np.frombuffer(pairs)[1::2]) for name, pairs in self._pairs.items()}


def selected(series: Series, wanted: NDArray[np.bool_]) -> Series:
    """Copied only if some are left out, so that a table's columns can share its times."""
    return series if wanted.all() else (series[0][wanted], series[1][wanted])


def unwrapped(angles: Series) -> Series:
    return angles[0], np.unwrap(angles[1], period=360)


def resampled(series: Series, wanted_s: Array) -> Array:
    """Plainly interpolated, with NaN outside the series and in its gaps. Unwrap angles first."""
    times_s, values = series
    if len(times_s) < 2:
        return np.full(len(wanted_s), np.nan)
    after = times_s.searchsorted(wanted_s).clip(1, len(times_s) - 1)
    in_gap = times_s[after] - times_s[after - 1] > MAX_GAP_S + _SAME_TIME_S
    return np.where(in_gap, np.nan, np.interp(wanted_s, times_s, values, left=np.nan, right=np.nan))


def _in_order(times_s: Array) -> NDArray[np.bool_]:
    """The samples that are no earlier than those before. One damaged time does not hide all that follow it."""
    sound = np.isfinite(times_s)
    sound[1:-1] &= ~((times_s[1:-1] > times_s[2:]) & (times_s[:-2] <= times_s[2:]))
    return sound & (times_s >= np.maximum.accumulate(np.where(sound, times_s, -np.inf)))
