"""Gusting wind, and the roll and pitch that waves give."""

import math

import numpy as np
from pydantic import Field

from navassist.common.yaml_files import Number, Strict

GUST_PERIOD_S = 12.0


class Wind(Strict):
    speed_mps: Number = Field(default=0.0, ge=0, le=40)
    from_deg: Number = Field(default=0.0, ge=-360, le=360)
    gust_mps: Number = Field(default=0.0, ge=0, le=20)
    """The standard deviation along the wind. Across it, gusts are half as strong."""


class Waves(Strict):
    """Standard deviations of the boat's attitude, and the period that it mostly rocks at."""

    roll_deg: Number = Field(default=2.0, ge=0, le=15)
    pitch_deg: Number = Field(default=1.0, ge=0, le=10)
    period_s: Number = Field(default=2.5, ge=0.5, le=30)


class _Swell:
    """A smooth random signal of unit deviation: sines whose periods lie within a factor `spread` of `period_s`.

    It is a function of time alone, so runs that differ in their controller or frame rate meet the same sea.
    """

    def __init__(self, rng: np.random.Generator, period_s: float, spread: float, count: int = 6) -> None:
        exponents = (np.arange(count) + rng.random(count)) * 2 / count - 1
        self._sines = list(zip((math.tau / period_s * spread**exponents).tolist(), rng.random(count), strict=True))

    def __call__(self, t_s: float) -> float:
        total = sum(math.sin(rate * t_s + math.tau * phase) for rate, phase in self._sines)
        return total * math.sqrt(2 / len(self._sines))


class Environment:
    """The wind and waves of one run."""

    def __init__(self, wind: Wind, waves: Waves, rng: np.random.Generator) -> None:
        self._wind, self._waves = wind, waves
        self._along, self._across = (_Swell(rng, GUST_PERIOD_S, 4.0) for _ in range(2))
        self._roll, self._pitch = (_Swell(rng, waves.period_s, 1.5) for _ in range(2))

    def wind_mps(self, t_s: float) -> complex:
        """The air's velocity, north + i east."""
        wind, source_rad = self._wind, math.radians(self._wind.from_deg)
        gust_mps = wind.gust_mps * complex(self._along(t_s), self._across(t_s) / 2)
        return -(wind.speed_mps + gust_mps) * complex(math.cos(source_rad), math.sin(source_rad))

    def attitude_rad(self, t_s: float) -> tuple[float, float]:
        """Pitch, bow up, and roll, starboard side down."""
        waves = self._waves
        return math.radians(waves.pitch_deg) * self._pitch(t_s), math.radians(waves.roll_deg) * self._roll(t_s)
