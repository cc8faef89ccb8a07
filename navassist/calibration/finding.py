"""What a calibration says of one figure."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Found:
    """A figure and its standard deviation, in the unit of its key in the camera file."""

    value: float
    sigma: float


@dataclass(frozen=True, slots=True)
class Undetermined:
    """A figure that the input does not give."""

    reason: str


Finding = Found | Undetermined
