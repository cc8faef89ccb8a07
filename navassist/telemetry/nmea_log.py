"""A file of NMEA 0183 sentences, most of which carry no time."""

import math
import re
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np

from navassist.telemetry.log import MAX_GAP_S, Array, Samples, Series, TelemetryLog
from navassist.telemetry.nmea import NmeaDecoder
from navassist.telemetry.reading import NO_VARIATION

_LONGEST_LINE = 4096
# What loggers put before a sentence: Unix time (in a tag block, or as Signal K does), or an ISO time.
_STAMP = re.compile(rb"(?:^\W?|\bc:)(\d{10})\.?(\d*)|(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:?\d\d)?")
# A receiver's clock jumps by more than this when it first hears the satellites.
_COLD_START_S = 60.0


def read_nmea(path: Path, variation_deg: float | None, rate_hz: float | None) -> TelemetryLog:
    """Timed by the receiver's UTC, else by a logger's stamps, else by `rate_hz`. With none of them it is empty."""
    decoder, by_receiver, by_logger = NmeaDecoder(variation_deg), Samples(), Samples()
    clock_s, first_s, stamp_s, stamps_are_utc = math.nan, math.inf, None, False
    has_fix = False
    # As text, for its line ends, which may be bare returns.
    with path.open(encoding="latin-1") as file:
        for line in map(str.encode, iter(partial(file.readline, _LONGEST_LINE), "")):
            if line[0] not in b"$!" and (stamp := _stamp(line.partition(b"$")[0])):
                stamp_s, stamps_are_utc = stamp
            if (reading := decoder.decode(line, stamp_s)) is None:
                continue
            if reading.clock_s is not None:
                if not has_fix and not abs(reading.clock_s - clock_s) < _COLD_START_S:
                    first_s, by_receiver = reading.clock_s, by_receiver if math.isnan(clock_s) else Samples()
                clock_s, has_fix = reading.clock_s, has_fix or "latitude_deg" in reading.values
                by_receiver.add(clock_s, {"clock": 0})
            by_receiver.add(clock_s, reading.values)
            if stamp_s is not None:
                lag = {} if reading.clock_s is None else {"lag_s": stamp_s - clock_s}
                by_logger.add(stamp_s, reading.values | lag)

    notes = [NO_VARIATION] * decoder.lacks_variation
    series, stamped = by_receiver.series(), by_logger.series()
    if "heading_deg" in series:
        notes = []
    notes += [f"{decoder.damaged} damaged NMEA sentences were passed over."] * bool(decoder.damaged)
    ticks, lags = series.pop("clock", None), stamped.pop("lag_s", None)
    utc_offset_s, has_date = decoder.utc_offset_s or 0.0, decoder.utc_offset_s is not None
    if stamped:
        # The logger timed every sentence, but only the receiver is sure to have the right time.
        if lags is None or (stamps_are_utc and not has_date):
            return TelemetryLog(stamped, utc_offset_s=0.0 if stamps_are_utc else None, notes=notes)
        utc_offset_s -= float(np.median(lags[1]))
        return TelemetryLog(stamped, utc_offset_s=utc_offset_s, has_date=has_date, notes=notes)
    if ticks is not None:
        ticks_s = np.unique(ticks[0])
        series = {name: _spread(name, samples, ticks_s) for name, samples in series.items()}
        return TelemetryLog(series, start_s=first_s, utc_offset_s=utc_offset_s, has_date=has_date, notes=notes)
    if series and rate_hz is None:
        notes.append("The log carries no times, so it was not used. Set --telemetry-rate to its readings a second.")
        return TelemetryLog({}, notes=notes)
    # The rate is the heading's, which is what such logs are kept for. Other instruments span the same time.
    span_s = len(series.get("heading_deg", next(iter(series.values()), [()]))[0]) / (rate_hz or 1)
    timed = {name: (np.linspace(0, span_s, len(v), endpoint=False), v) for name, (_, v) in series.items()}
    return TelemetryLog(timed, notes=notes)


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


def _spread(name: str, series: Series, ticks_s: Array) -> Series:
    """Readings bear the last time that was stated. Those of a compass that is faster than the fixes are spaced out."""
    times_s, values = (part[np.isfinite(series[0])] for part in series)
    if not len(times_s):
        return times_s, values
    firsts = np.flatnonzero(np.diff(times_s, prepend=-np.inf))
    if name in ("latitude_deg", "longitude_deg"):
        return times_s[firsts], values[firsts]
    counts = np.diff(firsts, append=len(times_s))
    steps_s = np.diff(ticks_s, append=np.inf)
    usual_s = min(float(np.median(steps_s[:-1])), MAX_GAP_S) if len(ticks_s) > 1 else 1.0
    spans_s = steps_s[ticks_s.searchsorted(times_s[firsts])]
    # Nothing tells whether the logger or the receiver paused in a gap, so only its first moment can be timed.
    in_gap = spans_s > MAX_GAP_S
    spans_s, shares = (
        np.where(in_gap, usual_s, spans_s),
        np.where(in_gap, np.quantile(counts, 0.5, method="lower"), counts),
    )
    share = (np.arange(len(times_s)) - firsts.repeat(counts)) / shares.repeat(counts)
    return (times_s + share * spans_s.repeat(counts))[share < 1], values[share < 1]
