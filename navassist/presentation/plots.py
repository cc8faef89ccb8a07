"""What is plotted against time, and the sums that the timeline and the report share."""

import math
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Places
from navassist.presentation import theme
from navassist.presentation.logbook import Column, Episode, Logbook
from navassist.presentation.placing import MAX_STEP_S

_CLOCK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200)


@dataclass(frozen=True, slots=True)
class Series:
    label: str
    values: Column
    colour: theme.Colour


@dataclass(frozen=True, slots=True)
class Plot:
    title: str
    unit: str
    series: list[Series]
    signed: bool = False

    def span(self) -> tuple[float, float]:
        """Round limits, with zero between them, that hold every value."""
        top = max(float(np.nanmax(np.abs(series.values))) for series in self.series)
        step = 2 * round_step(max(top, 0.1) / 12)
        top = step * math.ceil(max(top, 0.1) / step)
        return -top if self.signed else 0.0, top


def run_plots(log: Logbook) -> dict[str, Plot]:
    """The plots for which the run has any values."""
    bearing_error_deg = (log["channel_bearing_deg"] - log["true_bearing_deg"] + 180) % 360 - 180
    off_lane_m = np.where(log["berthing"], math.nan, log["true_cross_track_m"])
    in_pixels = not log.has("channel_bearing_deg")

    def plot(title: str, unit: str, *lines: tuple[str, str | Column, theme.Colour], signed: bool = False) -> Plot:
        series = [Series(label, log[key] if isinstance(key, str) else key, colour) for label, key, colour in lines]
        return Plot(title, unit, [each for each in series if np.isfinite(each.values).any()], signed)

    plots = {
        "steering": plot(
            "Steering",
            "°",
            ("channel", "channel_bearing_deg", theme.LANE),
            ("advised", "steer_deg", theme.ADVISED),
            signed=True,
        ),
        "point": plot(
            "Vanishing x",
            "px",
            *([("raw", "raw_point_px", theme.WAKE), ("smoothed", "point_px", theme.LANE)] if in_pixels else []),
        ),
        "clearance": plot(
            "Clearance",
            "m",
            ("true", "true_clearance_m", theme.WAKE),
            ("at least", "clearance_min_m", theme.DOUBT),
            ("estimate", "clearance_m", theme.ADVISED),
        ),
        "banks": plot("Banks", "m", ("port", "port_m", theme.DOUBT), ("starboard", "starboard_m", theme.ADVISED)),
        "ahead": plot("Shore ahead", "m", ("ahead", "ahead_m", theme.SHORE)),
        "cross_track": plot("Off the lane", "m", ("true", off_lane_m, theme.PREDICTED), signed=True),
        "bearing_error": plot("Bearing error", "°", ("advised less true", bearing_error_deg, theme.LANE), signed=True),
        "clearance_error": plot(
            "Clearance error",
            "m",
            ("estimate less true", log["clearance_m"] - log["true_clearance_m"], theme.ADVISED),
            signed=True,
        ),
    }
    return {name: each for name, each in plots.items() if each.series}


def envelope(log: Logbook, xs: Column, values: Column) -> Places:
    """A series as a line of x + i value, thinned to its least and greatest in each whole step of x.

    So no spike is lost, however long the run. NaN breaks it where values are unknown, or frames far apart.
    """
    gaps = np.flatnonzero(np.diff(log["t_s"]) > MAX_STEP_S) + 1
    xs, values = np.insert(xs, gaps, (xs[gaps - 1] + xs[gaps]) / 2), np.insert(values, gaps, math.nan)
    starts = np.flatnonzero(np.diff(np.floor(xs), prepend=-math.inf))
    if 2 * len(starts) > len(xs):
        return xs + 1j * values
    extremes = np.column_stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)])
    return (xs[starts, None] + 1j * extremes).ravel()


def status_spans(log: Logbook, xs: Column) -> list[tuple[float, float, int]]:
    """From, to and the gravest status, in whole steps of x, so that one blind frame in an hour still shows."""
    starts = np.flatnonzero(np.diff(np.floor(xs), prepend=-math.inf))
    gravest = np.maximum.reduceat(log["status"], starts).astype(int)
    changes = np.flatnonzero(np.diff(gravest, prepend=-1))
    edges = np.floor(np.append(xs[starts[changes]], xs[-1] + 1)).tolist()
    return list(zip(edges[:-1], edges[1:], gravest[changes].tolist(), strict=True))


def spaced_marks(log: Logbook, xs: Column) -> list[Episode]:
    """The alerts to mark, the gravest last. Of those that would lie on top of each other, only the gravest."""
    marks = {round(xs[each.first] / 4): each for each in sorted(log.episodes, key=lambda each: each.rank)}
    return sorted(marks.values(), key=lambda each: each.rank)


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10 and so on that is no less."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(step * decade for step in (1, 2, 5, 10) if step * decade >= least * (1 - 1e-9))


def clock_ticks(end_s: float, most: float) -> list[float]:
    step_s = next((step for step in _CLOCK_STEPS_S if step * most >= end_s), 86400 * math.ceil(end_s / most / 86400))
    return [float(tick) for tick in range(0, math.floor(end_s) + 1, step_s)]


def clock(t_s: float, tenths: bool = False) -> str:
    """As 4:05 or 1:04:05.3."""
    seconds, tenth = divmod(round(t_s * 10), 10)
    hours, minutes = divmod(seconds // 60, 60)
    whole = f"{hours}:{minutes:02d}:{seconds % 60:02d}" if hours else f"{minutes}:{seconds % 60:02d}"
    return f"{whole}.{tenth}" if tenths else whole


def length(metres: float) -> str:
    """A round length, for a scale bar."""
    return f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
