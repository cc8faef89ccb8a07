"""A scenario's `faults`: sensors that drop out, freeze or spike, and pictures that are spoilt."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from navassist.common.yaml_files import Strict
from navassist.frame import Telemetry
from navassist.vessel import NotNegative

Picture = NDArray[np.uint8]

SPIKE_EVERY_S = 1.0
# How far a spike throws each field. The position's is about 30 m.
_SPIKES = {
    "gnss": {"latitude_deg": 3e-4, "longitude_deg": 3e-4, "speed_mps": 5.0, "course_deg": 90.0},
    "imu": {"heading_deg": 40.0, "yaw_rate_dps": 60.0, "pitch_deg": 10.0, "roll_deg": 15.0},
}


def _grainy(levels: np.ndarray, sigma: float, rng: np.random.Generator) -> Picture:
    grain = sigma * rng.standard_normal((*levels.shape[:2], 1), np.float32)
    return np.clip(levels + grain, 0, 255).astype(np.uint8)


def _blurred(picture: Picture, share: float) -> np.ndarray:
    size = (max(round(picture.shape[1] * share), 1),) * 2
    return cv2.blur(cv2.blur(picture, size), size).astype(np.float32)


_SPOILERS: dict[str, Callable[[Picture, np.random.Generator], Picture]] = {
    "black": lambda picture, rng: _grainy(picture * np.float32(0.03), 2, rng),
    "washed_out": lambda picture, rng: _grainy(picture * np.float32(0.2) + 230, 1, rng),
    "covered": lambda picture, rng: _grainy(0.1 * _blurred(picture, 0.3) + (50, 70, 95), 2, rng),
    "smeared": lambda picture, rng: _grainy(_blurred(picture, 0.04), 2, rng),
    "noisy": lambda picture, rng: _grainy(picture, 60, rng),
}


class Fault(Strict):
    """A time in which one sensor fails."""

    sensor: Literal["gnss", "imu", "camera"]
    kind: Literal["dropped", "frozen", "spiked", "black", "washed_out", "covered", "smeared", "noisy"] = "dropped"
    """`spiked` is one wild reading, or one picture of noise, each second."""
    at_s: NotNegative = 0.0
    for_s: NotNegative | None = None
    """None is until the end."""

    @model_validator(mode="after")
    def _suits_the_sensor(self) -> Self:
        if self.kind in _SPOILERS and self.sensor != "camera":
            raise ValueError(f"kind: only the camera can be {self.kind}")
        return self

    def covers(self, t_s: float) -> bool:
        return t_s >= self.at_s and (self.for_s is None or t_s < self.at_s + self.for_s)


class Faults:
    """Applies one run's faults to what its sensors give."""

    def __init__(self, faults: Sequence[Fault], frame_s: float, rng: np.random.Generator) -> None:
        self._faults, self._frame_s, self._rng = faults, frame_s, rng
        self._telemetry: Telemetry | None = None
        self._picture: Picture | None = None

    def kind(self, sensor: str, t_s: float) -> str | None:
        """What is wrong with a sensor in the frame of that time."""
        for fault in self._faults:
            between_spikes = fault.kind == "spiked" and (t_s - fault.at_s + 1e-6) % SPIKE_EVERY_S >= self._frame_s
            if fault.sensor == sensor and fault.covers(t_s) and not between_spikes:
                return fault.kind
        return None

    def telemetry(self, t_s: float, sound: Telemetry) -> Telemetry:
        changes: dict[str, float | None] = {}
        for sensor, spikes in _SPIKES.items():
            if (kind := self.kind(sensor, t_s)) == "dropped":
                changes |= dict.fromkeys(spikes)
            elif kind == "frozen":
                changes |= {name: getattr(self._telemetry or sound, name) for name in spikes}
            elif kind == "spiked":
                changes |= {name: getattr(sound, name) + size for name, size in spikes.items()}
                changes |= {name: (changes[name] or 0) % 360 for name in spikes.keys() & {"heading_deg", "course_deg"}}
        self._telemetry = replace(sound, **changes)
        return self._telemetry

    def picture(self, t_s: float, sound: Picture) -> Picture:
        kind = self.kind("camera", t_s)
        if kind == "frozen" and self._picture is not None:
            return self._picture
        spoil = _SPOILERS.get("noisy" if kind == "spiked" else kind or "")
        self._picture = spoil(sound, self._rng) if spoil else sound
        return self._picture
