"""What the names in a CSV's header mean: a quantity, and often a unit."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from navassist.common.errors import InputError
from navassist.telemetry.reading import MPS_PER_KNOT

TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
SPEED_UNITS = {"mps": 1.0, "kn": MPS_PER_KNOT, "kmh": 1 / 3.6, "mph": 0.44704}
RATE_UNITS = {"dps": 1.0, "rps": math.degrees(1), "dpm": 1 / 60}
ANGLE_UNITS = {"deg": 1.0, "rad": math.degrees(1)}
_SPELLINGS = {
    "s": "sec|secs|seconds",
    "ms": "msec|millis|milliseconds",
    "us": "usec|micros",
    "mps": "ms",
    "kn": "kt|kts|knots",
    "kmh": "kph|kmph",
    "dps": "degs|degpers",
    "rps": "rads|radps",
    "dpm": "degmin",
    "deg": "degrees|dd",
    "rad": "radians",
}
# Each quantity's names, the best first, in lower case and without spaces or marks; and its units.
_QUANTITIES: dict[str, tuple[str, Mapping[str, float]]] = {
    "t_s": (
        "t|unixtime|unix|epoch|utc|utctime|timeutc|timestamputc|datetimeutc|timestamp|datetime|time|elapsed|timeboot"
        "|originaltimestamp|seconds|date",
        TIME_UNITS,
    ),
    "latitude_deg": ("latitude|lat|gpslat|gpslatitude", {"deg": 1.0}),
    "longitude_deg": ("longitude|lon|lng|long|gpslon|gpslongitude", {"deg": 1.0}),
    "heading_deg": ("heading|trueheading|headingtrue|hdt|hdg", ANGLE_UNITS),
    "magnetic_heading_deg": (
        "magneticheading|headingmagnetic|magheading|headingmag|headingm|hdgm|hdm|compass|compassheading",
        ANGLE_UNITS,
    ),
    "yaw_deg": ("yaw", ANGLE_UNITS),
    "yaw_rate_dps": ("yawrate|rateofturn|turnrate|rot|yawspeed", RATE_UNITS),
    "pitch_deg": ("pitch|trim", ANGLE_UNITS),
    "roll_deg": ("roll|heel", ANGLE_UNITS),
    "speed_mps": ("speed|sog|speedoverground|groundspeed|gpsspeed", SPEED_UNITS),
    "course_deg": ("course|cog|courseoverground", ANGLE_UNITS),
}


class Column(NamedTuple):
    name: str
    """As the header has it."""
    scale: float | None
    """To our unit; None if the name gives no unit."""
    is_utc: bool = False


def _meanings() -> dict[str, tuple[str, int, float | None]]:
    """Every spelling that is understood, with its quantity, its rank and its scale."""
    meanings: dict[str, tuple[str, int, float | None]] = {}
    for quantity, (names, units) in _QUANTITIES.items():
        for rank, name in enumerate(names.split("|")):
            meanings[name] = quantity, 100 + rank, None
            for unit, scale in units.items():
                for spelling in filter(None, (unit, *_SPELLINGS.get(unit, "").split("|"))):
                    meanings[name + spelling] = quantity, rank, scale
    return meanings


_MEANINGS = _meanings()


def find_columns(header: list[str], renamed: Mapping[str, str]) -> dict[str, Column]:
    """The best column for each quantity, the time and position first. `renamed` maps our names to the header's."""
    ours = {theirs.strip().casefold(): name for name, theirs in renamed.items()}
    found: dict[str, tuple[int, Column]] = {}
    for name in header:
        plain = _plain(ours.get(name.casefold(), name))
        # A bare `ts` is a timestamp in any unit, unlike our `t_s`.
        quantity, rank, scale = _MEANINGS.get("timestamp" if name.lower() == "ts" else plain, ("", 0, None))
        rank -= 1000 * (name.casefold() in ours)
        if quantity and (quantity not in found or rank < found[quantity][0]):
            found[quantity] = rank, Column(name, scale, "utc" in plain)
    return {quantity: found[quantity][1] for quantity in _QUANTITIES if quantity in found}


def check_names(renamed: Mapping[str, str]) -> None:
    for name in renamed:
        if _plain(name) not in _MEANINGS:
            raise InputError(f"--telemetry-column: {name} is not one of {', '.join(_QUANTITIES)}, in any unit")


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower().replace("°", "deg").replace("µ", "u"))
