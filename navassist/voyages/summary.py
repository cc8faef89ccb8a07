"""Judging a run with no truth to hand, as it streams by, in bounded memory."""

import math
import statistics
from collections import Counter
from typing import Any

import numpy as np

from navassist.advice import Advice
from navassist.frame import Telemetry

# Frames further apart than this show different water, so their difference is not jitter.
MAX_STEP_S = 1.0
# Over a single frame the turn is lost in the point's noise.
GYRO_WINDOW_S = 0.5
DISTANCES = ("port_m", "starboard_m", "ahead_m")


class _Jitter:
    """The noise of a series: how far each value lies off the line through its neighbours.

    A steady turn adds nothing, and white noise gives its standard deviation.
    """

    def __init__(self) -> None:
        self._recent: list[tuple[float, float]] = []
        self._squares = 0.0
        self._count = 0

    def add(self, t_s: float, value: float | None) -> None:
        if value is None or (self._recent and not 0 < t_s - self._recent[-1][0] <= MAX_STEP_S):
            self._recent = []
        if value is None:
            return
        self._recent = [*self._recent[-2:], (t_s, value)]
        if len(self._recent) == 3:
            (t0, before), (t1, middle), (t2, after) = self._recent
            share = (t1 - t0) / (t2 - t0)
            self._squares += (middle - before - share * (after - before)) ** 2 / (1 + share**2 + (1 - share) ** 2)
            self._count += 1

    def value(self) -> float | None:
        return round(math.sqrt(self._squares / self._count), 4) if self._count else None


class _GyroAgreement:
    """Compares the turn that the raw bearing shows with the gyro's. The smoothed bearing is fed by the gyro."""

    def __init__(self) -> None:
        self._start: tuple[float, float] | None = None
        self._last = (0.0, 0.0)
        self._turn_deg = 0.0
        self._products = np.zeros((3, 3))

    def add(self, t_s: float, bearing_deg: float | None, rate_dps: float | None) -> None:
        if bearing_deg is None or rate_dps is None:
            self._start = None
            return
        (last_s, last_dps), self._last = self._last, (t_s, rate_dps)
        if self._start is not None and t_s - last_s <= MAX_STEP_S:
            self._turn_deg += (rate_dps + last_dps) / 2 * (t_s - last_s)
            span_s = t_s - self._start[0]
            if span_s < GYRO_WINDOW_S:
                return
            sample = np.array([1.0, self._turn_deg / span_s, (self._start[1] - bearing_deg) / span_s])
            self._products += np.outer(sample, sample)
        self._start, self._turn_deg = (t_s, bearing_deg), 0.0

    def value(self) -> dict[str, Any] | None:
        count = self._products[0, 0]
        if count < 3:
            return None
        mean = self._products / count
        (gyro, both), (_, picture) = mean[1:, 1:] - np.outer(mean[0, 1:], mean[0, 1:])
        varied = gyro > 1e-6 and picture > 1e-6
        return {
            "windows": int(count),
            "correlation": round(both / math.sqrt(gyro * picture), 4) if varied else None,
            "gain": round(both / gyro, 4) if varied else None,
            "rms_difference_dps": round(math.sqrt(max(mean[1, 1] - 2 * mean[1, 2] + mean[2, 2], 0.0)), 4),
        }


class Summary:
    """The figures of summary.json."""

    def __init__(self) -> None:
        self.frames = 0
        self._duration_s = 0.0
        self._status = Counter({"ok": 0, "degraded": 0, "blind": 0})
        self._known = Counter(dict.fromkeys(("vanishing_point_px", "channel_bearing_deg", "steer_deg", *DISTANCES), 0))
        self._nearest_m: dict[str, float] = {}
        self._recent_m: dict[str, list[float]] = {}
        self._jitter = {unit: (_Jitter(), _Jitter()) for unit in ("deg", "px")}
        self._gyro = _GyroAgreement()

    def add(self, advice: Advice, telemetry: Telemetry | None = None) -> None:
        self.frames += 1
        self._duration_s = advice.t_s
        self._status[advice.status] += 1
        for name in self._known:
            self._known[name] += getattr(advice, name) is not None
        for name in DISTANCES:
            if (distance_m := getattr(advice, name)) is not None:
                # One frame may be wrong, so it is the least median of three.
                recent = self._recent_m[name] = [*self._recent_m.get(name, ())[-2:], distance_m]
                least_m = self._nearest_m[name] if self._known[name] > 3 else math.inf
                self._nearest_m[name] = min(statistics.median_high(recent), least_m)
        points = (advice.raw_vanishing_point_px, advice.vanishing_point_px)
        series = {"deg": (advice.raw_bearing_deg, advice.channel_bearing_deg), "px": [p and p[0] for p in points]}
        for unit, (raw, smoothed) in self._jitter.items():
            raw.add(advice.t_s, series[unit][0])
            # Judged on the same frames: coasting would flatter the filter.
            smoothed.add(advice.t_s, None if series[unit][0] is None else series[unit][1])
        self._gyro.add(advice.t_s, advice.raw_bearing_deg, telemetry.yaw_rate_dps if telemetry else None)

    def to_dict(self) -> dict[str, Any]:
        return {
            "frames": self.frames,
            "duration_s": round(self._duration_s, 3),
            "status": dict(self._status),
            "available": {name: round(count / max(self.frames, 1), 4) for name, count in self._known.items()},
            **{
                f"jitter_{unit}": {"raw": raw.value(), "smoothed": smoothed.value()}
                for unit, (raw, smoothed) in self._jitter.items()
            },
            "gyro_agreement": self._gyro.value(),
            "nearest": {name: round(self._nearest_m[name], 3) if self._known[name] else None for name in DISTANCES},
        }


def describe(summary: dict[str, Any]) -> list[str]:
    """The contents of a summary.json in a few lines, for a person."""
    available, ending = summary["available"], "" if summary["complete"] else " (stopped early)"
    states = ", ".join(f"{count} {status}" for status, count in summary["status"].items())
    lines = [f"{summary['frames']} frames over {summary['duration_s']:.1f} s{ending}: {states}"]

    in_degrees = available["channel_bearing_deg"] > 0
    what, key = ("Bearing", "channel_bearing_deg") if in_degrees else ("Vanishing point", "vanishing_point_px")
    unit, jitter = ("degrees", summary["jitter_deg"]) if in_degrees else ("px", summary["jitter_px"])
    lines.append(f"{what} on {available[key]:.0%} of frames")
    if None not in jitter.values():
        lines[-1] += f"; jitter {jitter['raw']:.2f} {unit} raw, {jitter['smoothed']:.2f} smoothed"
    if gyro := summary["gyro_agreement"]:
        lines.append(f"Against the gyro: {gyro['rms_difference_dps']:.2f} degrees/s apart")
        if gyro["correlation"] is not None:
            lines[-1] += f", correlation {gyro['correlation']:.2f}, gain {gyro['gain']:.2f}"
    for name, nearest_m in summary["nearest"].items():
        if nearest_m is not None:
            side = name.removesuffix("_m").capitalize()
            lines.append(f"{side} distance on {available[name]:.0%} of frames, nearest {nearest_m:.1f} m")
    if unreadable := summary.get("unreadable_frames"):
        lines.append(f"Unreadable frames: {unreadable}, the first being {summary['problems'][0]}")
    return lines + [f"Note: {note}" for note in summary.get("notes", ())]
