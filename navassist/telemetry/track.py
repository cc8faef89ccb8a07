"""Speed and course from a row of positions, by which a log's doubtful columns are checked."""

from collections.abc import Mapping

import numpy as np

from navassist.telemetry.log import MAX_GAP_S, Array, Series, resampled, unwrapped

_M_PER_DEG = 111_195.0
_UNDER_WAY_MPS = 0.3
# A boat crabs, but four times in five by less than this.
MOST_CRAB_DEG = 15.0


def motion(times_s: Array, east_m: Array, north_m: Array, span_s: float = 0.5) -> tuple[Array, Array]:
    """Speed and course over `span_s` either side of each fix, never across a gap. No course unless under way."""
    index = np.arange(len(times_s))
    stretch = np.cumsum(np.diff(times_s, prepend=times_s[0]) > MAX_GAP_S)
    before = np.minimum(times_s.searchsorted(times_s - span_s), index - 1)
    after = np.maximum(times_s.searchsorted(times_s + span_s, "right") - 1, index + 1)
    before = np.maximum(before, stretch.searchsorted(stretch))
    after = np.minimum(after, stretch.searchsorted(stretch, "right") - 1)
    taken_s, east_m, north_m = (values[after] - values[before] for values in (times_s, east_m, north_m))
    speed_mps = np.hypot(east_m, north_m) / np.where(taken_s > 0, taken_s, np.nan)
    return speed_mps, np.where(speed_mps > _UNDER_WAY_MPS, np.degrees(np.arctan2(east_m, north_m)) % 360, np.nan)


def motion_of(series: Mapping[str, Series]) -> tuple[Array, Array, Array]:
    """The times, speeds and courses that a log's positions give while it is under way. Empty if it never is."""
    if "latitude_deg" not in series or "longitude_deg" not in series:
        return np.empty(0), np.empty(0), np.empty(0)
    times_s, latitude_deg = series["latitude_deg"]
    longitude_deg = np.interp(times_s, *unwrapped(series["longitude_deg"]))
    east_deg = np.cumsum(np.diff(longitude_deg, prepend=longitude_deg[0]) * np.cos(np.radians(latitude_deg)))
    speed_mps, course_deg = motion(times_s, east_deg * _M_PER_DEG, latitude_deg * _M_PER_DEG)
    under_way = np.isfinite(course_deg)
    return times_s[under_way], speed_mps[under_way], course_deg[under_way]


def crab_deg(heading_deg: Array, course_deg: Array) -> Array:
    return (course_deg - heading_deg + 180) % 360 - 180


def follows_track(heading: Series, series: Mapping[str, Series], bias_deg: float = MOST_CRAB_DEG) -> bool | None:
    """Whether an angle is the way that the boat goes, on the whole to within `bias_deg`. None if it never moves."""
    times_s, _, course_deg = motion_of(series)
    off_deg = crab_deg(resampled(unwrapped(heading), times_s), course_deg)
    if not len(off_deg := off_deg[np.isfinite(off_deg)]):
        return None
    return bool(abs(np.median(off_deg)) < bias_deg and np.median(np.abs(off_deg)) < MOST_CRAB_DEG)
