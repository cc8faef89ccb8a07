"""A CSV with named columns. A column whose name gives no unit is used only where the rest of the log shows it."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from navassist.common.errors import InputError
from navassist.telemetry.csv_columns import RATE_UNITS, SPEED_UNITS, TIME_UNITS, Column, check_names, find_columns
from navassist.telemetry.csv_table import Table, read_table
from navassist.telemetry.log import FIELDS, MAX_GAP_S, Array, Series, TelemetryLog, resampled, selected, unwrapped
from navassist.telemetry.reading import LIMITS, NO_VARIATION
from navassist.telemetry.track import follows_track, motion_of

COLUMNS = ("t_s", *FIELDS)
"""The header that we write ourselves."""

_NEEDS = f"the header must name a time and some of {', '.join(FIELDS)} (see --telemetry-column)"
_HEADINGS = ("heading_deg", "magnetic_heading_deg", "yaw_deg")
_UNIX_S = (9.4e8, 4.1e9)
_FASTEST_MPS = 40.0
# As radians, a tilt of more than this would be a capsize.
_STEEPEST_RAD = 1.0


def read_rows(path: Path) -> Iterator[dict[str, float]]:
    """The rows of a CSV that we wrote ourselves, as the step was given them, without their empty cells."""
    table = read_table(path, lambda header: [name for name in COLUMNS if name in header] * ("t_s" in header), _NEEDS)
    _check_times(path, table, "t_s", table.columns["t_s"])
    for row in zip(*table.columns.values(), strict=True):
        yield {name: float(value) for name, value in zip(table.columns, row, strict=True) if not math.isnan(value)}


def read_csv(path: Path, variation_deg: float | None, renamed: Mapping[str, str]) -> TelemetryLog:
    """A sensor that is slower than the rows leaves its cells empty in between."""
    check_names(renamed)
    columns: dict[str, Column] = {}

    def choose(header: list[str]) -> list[str]:
        columns.clear()
        columns.update(find_columns(header, renamed))
        if "t_s" not in columns or len(columns) < 2:
            return []
        if missing := {name.strip().casefold() for name in renamed.values()} - {name.casefold() for name in header}:
            raise InputError(f"{path}: has no column {min(missing)}, which --telemetry-column names")
        return [column.name for column in columns.values()]

    table = read_table(path, choose, _NEEDS)
    if not len(table.lines):
        raise InputError(f"{path}: no values under the header")
    clock = columns.pop("t_s")
    if "clock" in table.time_forms:
        table.columns[clock.name] = np.unwrap(table.columns[clock.name], period=86400)
    # Some exports put the newest row first.
    if table.columns[clock.name][0] > table.columns[clock.name][-1] and (np.diff(table.columns[clock.name]) <= 0).all():
        table = Table({name: cells[::-1] for name, cells in table.columns.items()}, table.lines[::-1], table.time_forms)
    times_s, notes = _times(path, table, clock)

    series = _series(path, table, columns, times_s, variation_deg, notes)
    if clock.scale is None and not table.time_forms:
        _check_pace(path, clock, series)

    is_unix = _UNIX_S[0] < times_s[0] < _UNIX_S[1] and "local" not in table.time_forms
    return TelemetryLog(
        series,
        start_s=float(times_s[0]),
        utc_offset_s=0.0 if is_unix or (clock.is_utc and table.time_forms) else None,
        has_date="clock" not in table.time_forms,
        notes=notes,
    )


def _series(
    path: Path,
    table: Table,
    columns: Mapping[str, Column],
    times_s: Array,
    variation_deg: float | None,
    notes: list[str],
) -> dict[str, Series]:
    """The columns in our units, each checked by those before it. What is left out is added to `notes`."""
    series: dict[str, Series] = {}
    for quantity, column in columns.items():
        name, cells = "heading_deg" if quantity in _HEADINGS else quantity, table.columns[column.name]
        known = ~np.isnan(cells) & _has_fix(table, columns, name)
        if name in series or not known.any():
            continue
        if (scale := column.scale or _shown_scale(name, selected((times_s, cells), known), series)) is None:
            notes.append(f"The column {column.name} was left out: its unit is not clear. {_hint(quantity, column)}")
            continue
        values = cells if scale == 1 else cells * scale
        _check_range(path, table, column.name, name, values)
        samples = selected((times_s, values), known)
        if quantity == "yaw_deg" and not _is_heading(samples, series):
            doubt = "nothing shows it to be the true heading"
            notes.append(f"The column {column.name} was left out: {doubt}. {_hint(name, column)}")
        elif quantity != "magnetic_heading_deg":
            series[name] = samples
        elif variation_deg is None:
            notes.append(NO_VARIATION)
        else:
            series[name] = samples[0], (samples[1] + variation_deg) % 360
    return series


def _times(path: Path, table: Table, clock: Column) -> tuple[Array, list[str]]:
    times = table.columns[clock.name]
    if len(table.time_forms) > 1:
        raise InputError(f"{path}: {clock.name} is not written in the same way on every line")
    _check_times(path, table, clock.name, times)
    if table.time_forms or clock.scale:
        return times * (1.0 if table.time_forms else clock.scale or 1.0), []
    steps = np.diff(times)
    step = float(np.median(steps[steps > 0])) if steps.any() else 0.0
    for scale in TIME_UNITS.values():
        # Microseconds since a boot can look like Unix seconds, but then the rows would be hours apart.
        if _UNIX_S[0] < times[0] * scale < _UNIX_S[1] and step * scale <= 600:
            return times * scale, []
    if 40_000 < times[0] < 70_000 and step < 1e-3:
        raise InputError(f"{path}: {clock.name} looks like a spreadsheet's count of days; format it as a date and time")
    # In any larger unit, every step would be a gap.
    unit = next((unit for unit, scale in TIME_UNITS.items() if step * scale <= MAX_GAP_S), "ns")
    note = f"The column {clock.name} was taken to be in {unit}, so its rows are {step * TIME_UNITS[unit]:.3g} s apart."
    return times * TIME_UNITS[unit], [note]


def _has_fix(table: Table, columns: Mapping[str, Column], name: str) -> np.ndarray | bool:
    """Receivers with no fix log zeros."""
    place = ("latitude_deg", "longitude_deg")
    if name not in place or not all(key in columns for key in place):
        return True
    return np.logical_or(*(table.columns[columns[key].name] != 0 for key in place))


def _is_heading(yaw: Series, series: Mapping[str, Series]) -> bool:
    """Autopilots count yaw clockwise from north, 0 to 360, and robots anticlockwise from east, -180 to 180."""
    follows = follows_track(yaw, series)
    return bool(yaw[1].min() >= 0 and yaw[1].max() > 180) if follows is None else follows


def _shown_scale(name: str, given: Series, series: Mapping[str, Series]) -> float | None:
    """The scale from a column with no unit to ours, if the log leaves no doubt of it."""
    largest = float(np.abs(given[1]).max())
    if name in ("latitude_deg", "longitude_deg") or not largest:
        return 1.0
    if name in ("pitch_deg", "roll_deg"):
        return 1.0 if largest > _STEEPEST_RAD else None
    if name in ("heading_deg", "course_deg"):
        if largest > math.tau + 0.01 or not (given[1] % 1).any():
            return 1.0
        fitting = [scale for scale in (1.0, math.degrees(1)) if follows_track((given[0], given[1] * scale), series)]
        return fitting[0] if len(fitting) == 1 else None
    if name == "speed_mps":
        times_s, true, _ = motion_of(series)
        return _matching_scale(resampled(given, times_s), true, list(SPEED_UNITS.values()), 0.06)
    if "heading_deg" not in series:
        return None
    heading = unwrapped(series["heading_deg"])
    true = resampled(heading, given[0] + 0.5) - resampled(heading, given[0] - 0.5)
    scales = [sign * scale for scale in RATE_UNITS.values() for sign in (1, -1)]
    return _matching_scale(given[1], np.where(np.abs(true) > 1, true, np.nan), scales, 0.3)


def _matching_scale(given: Array, true: Array, scales: list[float], tolerance: float) -> float | None:
    both = np.isfinite(given + true) & (given != 0)
    ratio = float(np.median(true[both] / given[both])) if both.sum() >= 3 else math.nan
    return next((scale for scale in scales if abs(ratio / scale - 1) < tolerance), None)


def _hint(quantity: str, column: Column) -> str:
    return f"Say what it is, as in --telemetry-column '{quantity}={column.name}'."


def _check_times(path: Path, table: Table, name: str, times: Array) -> None:
    with np.errstate(invalid="ignore"):
        wrong = ~(np.abs(times) < 1e19) | (np.diff(times, prepend=-np.inf) < 0)
    if wrong.any():
        raise InputError(
            f"{path}: line {table.first_line(wrong)}: {name} is missing, or earlier than in the row before"
        )


def _check_range(path: Path, table: Table, column: str, name: str, values: Array) -> None:
    if (wrong := (values < LIMITS[name][0]) | (values > LIMITS[name][1])).any():
        value = table.columns[column][wrong.argmax()]
        raise InputError(f"{path}: line {table.first_line(wrong)}: {column} is {value:.10g}, which is out of range")


def _check_pace(path: Path, clock: Column, series: Mapping[str, Series]) -> None:
    speeds_mps = motion_of(series)[1]
    if len(speeds_mps) and np.median(speeds_mps) > _FASTEST_MPS:
        raise InputError(f"{path}: the unit of {clock.name} is not clear. {_hint('t_s', clock)}")
