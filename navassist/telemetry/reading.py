"""What a decoder makes of one sentence or message."""

from typing import NamedTuple

MPS_PER_KNOT = 1852 / 3600
LIMITS = {
    "latitude_deg": (-90.0, 90.0),
    "longitude_deg": (-180.0, 180.0),
    "heading_deg": (-360.0, 360.0),
    "yaw_rate_dps": (-2000.0, 2000.0),
    "pitch_deg": (-90.0, 90.0),
    "roll_deg": (-180.0, 180.0),
    "speed_mps": (-150.0, 150.0),
    "course_deg": (-360.0, 360.0),
}
"""The least and the most that each field of `Telemetry` can be."""

NO_VARIATION = "The log's heading is magnetic, and was left out. Set --variation to make it true."

_TAKE_OVER_AFTER_S = 3.0


class Reading(NamedTuple):
    """Some fields of `Telemetry`, from one instant."""

    values: dict[str, float]
    """By field name; finite and within `LIMITS`. What is unknown or flagged invalid is left out."""
    clock_s: float | None = None
    """The sender's own time, where the sentence or message has one."""


class Instruments:
    """Keeps each quantity to one instrument: two compasses read in turn would look like a boat that shakes its head.

    The one in use gives way to one of a better (lower) rank, or to any other once it has been silent for 3 s.
    """

    def __init__(self) -> None:
        self._in_use: dict[str, tuple[object, int, float]] = {}

    def take(self, instrument: object, rank: int, now_s: float, **values: float | None) -> dict[str, float]:
        """Those of an instrument's values that are possible, and that it is the source of."""
        taken = {}
        for name, value in values.items():
            lowest, highest = LIMITS[name]
            if value is None or not lowest <= value <= highest:
                continue
            holder, held_rank, heard_s = self._in_use.get(name, (instrument, rank, now_s))
            if holder == instrument or rank < held_rank or abs(now_s - heard_s) > _TAKE_OVER_AFTER_S:
                self._in_use[name] = instrument, rank, now_s
                taken[name] = value % 360 if name in ("heading_deg", "course_deg") else value
        return taken

    def take_position(
        self, instrument: object, rank: int, now_s: float, latitude_deg: float, longitude_deg: float
    ) -> dict[str, float]:
        """Both halves of a position or neither. Receivers with no fix send zeros."""
        if not (abs(latitude_deg) <= 90 and abs(longitude_deg) <= 180) or latitude_deg == longitude_deg == 0:
            return {}
        return self.take(instrument, rank, now_s, latitude_deg=latitude_deg, longitude_deg=longitude_deg)
