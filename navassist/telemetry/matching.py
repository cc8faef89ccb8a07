"""Finding where in a log the picture's turning lies, and whether it could lie anywhere else."""

import math
from typing import NamedTuple

import numpy as np

from navassist.telemetry.log import MAX_GAP_S, Array, Series, TelemetryLog, resampled, unwrapped
from navassist.telemetry.track import motion_of

LONGEST_LOG_S = 2 * 86400.0

_TICK_S = 0.1
# Turns are compared over two seconds, since many logs speak only once a second.
_TURN_TICKS = 20
_LEAST_TICKS, _LEAST_COVER = 80, 0.6
_LEAST_TURNING_DPS = 0.2
_LEAST_CORRELATION = 0.8
# Any time further than the first from the best must be less likely by the second, as a natural logarithm.
_SAME_MATCH_S, _LEAST_ODDS = 0.7, 6.0
# However long the clip, another swing of a steady weave must leave this many times as much unexplained, above a floor.
_OTHER_SWING_S, _LEAST_RATIO, _FLOOR = 2.0, 1.5, 0.01
_BY_CHANCE = 0.002
_UNDER_WAY_MPS = 0.5


class Match(NamedTuple):
    clock_s: float
    """What the log's clock reads at the first frame."""
    correlation: float
    by: str
    """What the picture was compared with."""


class NoMatch(Exception):
    """Says why, for the user."""


class LogTurning:
    """A log's turning, ready to be searched."""

    def __init__(self, log: TelemetryLog) -> None:
        if log.end_s - log.start_s > LONGEST_LOG_S:
            raise NoMatch(f"a log of over {LONGEST_LOG_S / 3600:.0f} hours is not searched")
        self._start_s = log.start_s
        self._by, heading = _heading(log)
        self._turns_dps = _turns(resampled(heading, np.arange(log.start_s, log.end_s + _TICK_S / 2, _TICK_S)))
        if not (np.abs(self._turns_dps) > _LEAST_TURNING_DPS).any():
            raise NoMatch("the log shows no turning")

    def find(self, times_s: Array, steps_deg: Array, gains: tuple[float, float]) -> Match:
        """`steps_deg` is the picture's turn up to each time, or NaN. The log's may be within `gains` times that."""
        ticks_s = np.arange(0, times_s[-1], _TICK_S)
        seen, lost = (_turns(np.interp(ticks_s, times_s, np.nancumsum(v))) for v in (steps_deg, np.isnan(steps_deg)))
        seen[lost > 0] = np.nan
        if (count := int(np.isfinite(seen).sum())) < _LEAST_TICKS:
            raise NoMatch(f"the picture cannot be followed for {(_LEAST_TICKS + _TURN_TICKS) * _TICK_S:.0f} s")
        if np.nanstd(seen) * gains[1] < _LEAST_TURNING_DPS:
            raise NoMatch("the picture hardly turns")

        correlation, gain = _correlate(seen, self._turns_dps, max(_LEAST_COVER * count, _LEAST_TICKS))
        correlation = np.where((gain > gains[0]) & (gain < gains[1]), correlation, 0.0).clip(0, 0.9999)
        best = int(correlation.argmax())
        if correlation[best] < _LEAST_CORRELATION:
            raise NoMatch("the picture's turning is like no part of the log's")
        shifts_s = (np.arange(len(correlation)) - (len(seen) - 1)) * _TICK_S
        logged = np.pad(self._turns_dps, len(seen) - 1, constant_values=np.nan)[best : best + len(seen)]

        # The misses of neighbouring ticks are alike, so they are worth fewer independent ones.
        unexplained, apart_s = 1 - correlation**2, np.abs(shifts_s - shifts_s[best])
        odds = _independent(logged - gain[best] * seen) / 2 * np.log(unexplained / unexplained[best])
        rivals = (apart_s > _SAME_MATCH_S) & (odds < _LEAST_ODDS)
        rivals |= (apart_s > _OTHER_SWING_S) & (unexplained + _FLOOR < _LEAST_RATIO * (unexplained[best] + _FLOOR))
        if rivals.any():
            rival_s = shifts_s[np.where(rivals, correlation, -1).argmax()]
            raise NoMatch(
                f"the picture's turning fits the log at {shifts_s[best]:.1f} s and as well at {rival_s:.1f} s"
            )
        # A few slow turns fit somewhere in any long log, such as that of another day.
        turns = _independent(seen)
        tries = max(len(correlation) / count * turns, 1.0)
        if math.atanh(correlation[best]) * math.sqrt(max(turns - 0.5, 0)) < math.sqrt(2 * math.log(tries / _BY_CHANCE)):
            raise NoMatch(f"the picture turns too simply to be sure of its best fit, at {shifts_s[best]:.1f} s")
        return Match(self._start_s + shifts_s[best] + _peak(correlation, best) * _TICK_S, correlation[best], self._by)


def _heading(log: TelemetryLog) -> tuple[str, Series]:
    """The gyro's where it covers the log, since a compass is smoothed and late."""
    rate, heading = log.series.get("yaw_rate_dps"), log.series.get("heading_deg")
    if rate is not None and (heading is None or _covered_s(rate[0], 0.25) > 0.9 * _covered_s(heading[0], MAX_GAP_S)):
        steps_deg = np.diff(rate[0]) * (rate[1][1:] + rate[1][:-1]) / 2
        return "yaw rate", (rate[0], np.concatenate([[0.0], steps_deg.cumsum()]))
    if heading is not None:
        return "heading", unwrapped(heading)
    times_s, speed_mps, course_deg = motion_of(log.series)
    if "course_deg" in log.series and "speed_mps" in log.series:
        times_s, course_deg = log.series["course_deg"]
        speed_mps = resampled(log.series["speed_mps"], times_s)
    return "course", unwrapped((times_s[speed_mps > _UNDER_WAY_MPS], course_deg[speed_mps > _UNDER_WAY_MPS]))


def _covered_s(times_s: Array, longest_step_s: float) -> float:
    steps_s = np.diff(times_s)
    return float(steps_s[steps_s <= longest_step_s].sum())


def _turns(running: Array) -> Array:
    """How much a running total grows a second, from each tick on."""
    return (running[_TURN_TICKS:] - running[:-_TURN_TICKS]) / (_TURN_TICKS * _TICK_S)


def _correlate(seen: Array, logged: Array, least_count: float) -> tuple[Array, Array]:
    """At each shift, over the ticks that both know: the correlation, and the ratio of the log's turns to those seen."""
    length = len(seen) + len(logged) - 1
    size = 1 << length.bit_length()

    def powers(values: Array) -> list[np.ndarray]:
        return [
            np.fft.rfft(each, size) for each in (np.isfinite(values), np.nan_to_num(values), np.nan_to_num(values**2))
        ]

    x, y = powers(seen[::-1]), powers(logged)

    def total(x_power: int, y_power: int) -> Array:
        return np.fft.irfft(x[x_power] * y[y_power], size)[:length]

    count = total(0, 0)
    count = np.where(count > least_count - 0.5, count, np.nan)
    sum_x, sum_y = total(1, 0), total(0, 1)
    spread_x, spread_y = (np.fmax(s, 1e-3) for s in (total(2, 0) - sum_x**2 / count, total(0, 2) - sum_y**2 / count))
    shared = np.nan_to_num(total(1, 1) - sum_x * sum_y / count)
    return shared / np.sqrt(spread_x * spread_y), np.sqrt(spread_y / spread_x)


def _independent(values: Array) -> float:
    """How many independent values a series is worth, by its autocorrelation."""
    count, centred = np.isfinite(values).sum(), np.nan_to_num(values - np.nanmean(values))
    alike = np.fft.irfft(np.abs(np.fft.rfft(centred, 2 * len(centred))) ** 2)[: len(centred)]
    return float(count / max(2 * ((alike / (alike[0] or 1)) ** 2).sum() - 1, _TURN_TICKS / 2))


def _peak(values: Array, index: int) -> float:
    """How far past `index` a parabola through its neighbours has its top."""
    before, top, after = np.pad(values, 1)[index : index + 3]
    return float((after - before) / (2 * (2 * top - before - after))) if before and after and top > before else 0.0
