"""A file of NMEA 0183 sentences, most of which carry no time."""

import math
import re
from array import array
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np

from navassist.telemetry.log import MAX_GAP_S, Array, Samples, Series, TelemetryLog, selected
from navassist.telemetry.nmea import NmeaDecoder
from navassist.telemetry.reading import NO_VARIATION, Reading

_LONGEST_LINE = 4096
# What loggers put before a sentence: Unix time (in a tag block, or as Signal K does), or an ISO time.
_STAMP = re.compile(rb"(?:^\W?|\bc:)(\d{10})\.?(\d*)|(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:?\d\d)?")
# A receiver's clock jumps by more than this when it first hears the satellites.
_COLD_START_S = 60.0


class _Timelines:
    """A log's readings twice over: at the last time that a sentence stated, and at a logger's stamps if it has any."""

    def __init__(self) -> None:
        self.by_receiver, self.by_logger = Samples(), Samples()
        self.ticks_s, self.lags_s = array("d"), array("d")
        """The times that were stated, and how far the logger's clock was ahead of each."""
        self._has_fix = False

    def add(self, reading: Reading, stamp_s: float | None) -> None:
        last_s = self.ticks_s[-1] if self.ticks_s else math.nan
        if (clock_s := reading.clock_s) is not None:
            if not self._has_fix and abs(clock_s - last_s) > _COLD_START_S:
                self.by_receiver, self.ticks_s = Samples(), array("d")
            self._has_fix |= "latitude_deg" in reading.values
            # A plotter may repeat the time a moment late, or without its fraction.
            if not 0 <= last_s - clock_s < MAX_GAP_S:
                self.ticks_s.append(clock_s)
            if stamp_s is not None:
                self.lags_s.append(stamp_s - clock_s)
        self.by_receiver.add(last_s if clock_s is None else clock_s, reading.values)
        if stamp_s is not None:
            self.by_logger.add(stamp_s, reading.values)


def read_nmea(path: Path, variation_deg: float | None, rate_hz: float | None) -> TelemetryLog:
    """Timed by a logger's stamps, else by the receiver's UTC, else by `rate_hz`. With none of them it is empty."""
    decoder, heard = NmeaDecoder(variation_deg), _Timelines()
    stamp_s, stamps_are_utc = None, False
    # As text, for its line ends, which may be bare returns.
    with path.open(encoding="latin-1") as file:
        for line in map(str.encode, iter(partial(file.readline, _LONGEST_LINE), "")):
            if line[0] not in b"$!" and (stamp := _stamp(line.partition(b"$")[0])):
                stamp_s, stamps_are_utc = stamp
            if (reading := decoder.decode(line, stamp_s)) is not None:
                heard.add(reading, stamp_s)

    series = heard.by_receiver.series()
    notes = [NO_VARIATION] * (decoder.lacks_variation and "heading_deg" not in series)
    notes += [f"{decoder.damaged} damaged NMEA sentences were passed over."] * bool(decoder.damaged)
    utc_offset_s, has_date = decoder.utc_offset_s or 0.0, decoder.utc_offset_s is not None
    if stamped := heard.by_logger.series():
        # The logger timed every sentence, but only the receiver is sure to have the right time.
        if not heard.lags_s or (stamps_are_utc and not has_date):
            return TelemetryLog(stamped, utc_offset_s=0.0 if stamps_are_utc else None, notes=notes)
        utc_offset_s -= float(np.median(heard.lags_s))
        return TelemetryLog(stamped, utc_offset_s=utc_offset_s, has_date=has_date, notes=notes)
    if heard.ticks_s:
        series = {name: _spread(name, samples, np.unique(heard.ticks_s)) for name, samples in series.items()}
        return TelemetryLog(series, start_s=heard.ticks_s[0], utc_offset_s=utc_offset_s, has_date=has_date, notes=notes)
    if series and rate_hz is not None:
        return TelemetryLog(_at_rate(series, rate_hz), notes=notes)
    untimed = "The log carries no times, so it was not used. Set --telemetry-rate to its headings a second."
    return TelemetryLog({}, notes=notes + [untimed] * bool(series))


def _stamp(prefix: bytes) -> tuple[float, bool] | None:
    """A logger's time, and whether it is known to be UTC."""
    if not (match := _STAMP.search(prefix)):
        return None
    if match[1]:
        return float(match[1] + b"." + match[2]), True
    try:
        return datetime.fromisoformat((match[3] + (match[4] or b"Z")).decode()).timestamp(), bool(match[4])
    except ValueError:
        return None


def _at_rate(series: dict[str, Series], rate_hz: float) -> dict[str, Series]:
    """The rate is the heading's, or else the first quantity's. The others span the same time."""
    span_s = len(series.get("heading_deg", next(iter(series.values())))[1]) / rate_hz
    return {name: (np.linspace(0, span_s, len(values), False), values) for name, (_, values) in series.items()}


def _spread(name: str, series: Series, ticks_s: Array) -> Series:
    """Readings bear the last time that was stated. Those of a compass that is faster than the fixes are spaced out."""
    # One reading before each fix, from the first to the last, belongs to that fix and not to the one before.
    if np.isnan(series[0][0]) and np.array_equal(series[0][1:], ticks_s[:-1]):
        return ticks_s, series[1]
    times_s, values = selected(series, np.isfinite(series[0]))
    firsts = np.flatnonzero(np.diff(times_s, prepend=-np.inf))
    if name in ("latitude_deg", "longitude_deg") or not len(firsts):
        return times_s[firsts], values[firsts]
    counts, steps_s = np.diff(firsts, append=len(times_s)), np.diff(ticks_s, append=np.inf)
    usual_s = float(np.median(steps_s[:-1])) if len(ticks_s) > 1 else 1.0
    spans_s = steps_s[ticks_s.searchsorted(times_s[firsts]).clip(max=len(ticks_s) - 1)]
    # Nothing tells whether the logger or the receiver paused in a gap, so only its first moment can be timed.
    in_gap = spans_s > max(MAX_GAP_S, 1.5 * usual_s)
    spans_s[in_gap] = usual_s
    slots = np.where(in_gap, np.quantile(counts, 0.5, method="lower"), counts)
    share = (np.arange(len(times_s)) - firsts.repeat(counts)) / slots.repeat(counts)
    return selected((times_s + share * spans_s.repeat(counts), values), share < 1)
