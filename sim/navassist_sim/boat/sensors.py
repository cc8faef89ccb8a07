"""The camera's mounting and the GNSS and IMU, with their errors."""

import cmath
import math
from typing import Any, Self

import numpy as np
import pyproj
from pydantic import Field, model_validator

from navassist.common.yaml_files import Number, Strict
from navassist.frame import Telemetry
from navassist.geometry.camera import Camera
from navassist_sim.boat.state import BoatState

MAX_PIXELS = 1920 * 1080
_EARTH = pyproj.Geod(ellps="WGS84")
_MOUNTING_KEYS = {"pitch_deg", "roll_deg", "yaw_deg", "latency_s", "bow_outline_px"}


class Noise(Strict):
    """Standard deviations. The bias is drawn once a run."""

    white: Number = Field(default=0.0, ge=0, le=100)
    bias: Number = Field(default=0.0, ge=0, le=100)


class Rig(Strict):
    """A boat's sensors. In a scenario: the name of a built-in rig, or the keys that differ from its `base`."""

    camera: Camera
    fps: Number = Field(ge=1, le=60)
    untold_delay_s: Number = Field(default=0.0, ge=0, le=10)
    """How much later the pictures are than the `camera.latency_s` that the assistant is told."""
    bare: bool = False
    """The assistant gets no telemetry, and is told only the camera's lens and height."""
    attitude_deg: Noise
    heading_deg: Noise
    yaw_rate_dps: Noise
    velocity_mps: Noise
    position_m: Noise

    @property
    def told_camera(self) -> Camera:
        """The camera as the assistant is told of it."""
        return Camera(**self.camera.model_dump(exclude=_MOUNTING_KEYS)) if self.bare else self.camera

    @model_validator(mode="before")
    @classmethod
    def _fill_from_base(cls, given: Any) -> Any:
        keys = {"base": given} if isinstance(given, str) else given
        if not isinstance(keys, dict):
            return given
        name = keys.get("base", "reference")
        if not isinstance(name, str) or name not in RIGS:
            raise ValueError(f"should be one of {', '.join(RIGS)}, not {name}")
        merged = dict(RIGS[name])
        for key, value in keys.items():
            both = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = merged[key] | value if both else value
            if both and "fx" in value:
                merged[key]["hfov_deg"] = value.get("hfov_deg")
        merged.pop("base", None)
        return merged

    @model_validator(mode="after")
    def _complete_camera(self) -> Self:
        camera = self.camera
        if None in (camera.width, camera.height_m, camera.pitch_deg) or not camera.has_field_of_view:
            raise ValueError("camera: a simulated camera needs its size, field of view, height_m and pitch_deg")
        if (camera.width or 0) * (camera.height or 0) > MAX_PIXELS:
            raise ValueError(f"camera: larger than the limit of {MAX_PIXELS:,} pixels")
        return self


RIGS: dict[str, dict[str, Any]] = {
    "reference": {
        "camera": {"width": 640, "height": 320, "hfov_deg": 72, "height_m": 1.0, "pitch_deg": 9},
        "fps": 10,
        "attitude_deg": {"white": 0.1, "bias": 0.1},
        "heading_deg": {"white": 0.3, "bias": 0.5},
        "yaw_rate_dps": {"white": 0.2, "bias": 0.05},
        "velocity_mps": {"white": 0.05, "bias": 0.01},
        "position_m": {"white": 0.1, "bias": 1.0},
    },
    "low": {
        "camera": {"width": 640, "height": 360, "hfov_deg": 110, "height_m": 0.35, "pitch_deg": 5, "latency_s": 0.1},
        "fps": 10,
        "attitude_deg": {"white": 0.5, "bias": 1.0},
        "heading_deg": {"white": 1.0, "bias": 3.0},
        "yaw_rate_dps": {"white": 0.5, "bias": 0.2},
        "velocity_mps": {"white": 0.1, "bias": 0.03},
        "position_m": {"white": 0.3, "bias": 2.0},
    },
}


def _bare(rig: dict[str, Any]) -> dict[str, Any]:
    """With a bow that fills the middle of the picture's lowest quarter."""
    camera = rig["camera"]
    shares = (0.28, 1), (0.43, 0.8), (0.5, 0.75), (0.57, 0.8), (0.72, 1)
    bow_px = [(x * camera["width"], y * camera["height"]) for x, y in shares]
    return rig | {"bare": True, "camera": camera | {"bow_outline_px": bow_px}}


RIGS |= {"bare": _bare(RIGS["reference"]), "bare-low": _bare(RIGS["low"])}


class Sensors:
    """One run's GNSS and IMU, both at the hull's centre."""

    def __init__(self, rig: Rig, origin_lonlat: tuple[float, float], rng: np.random.Generator) -> None:
        noises = [rig.attitude_deg] * 2 + [rig.heading_deg, rig.yaw_rate_dps] + [rig.velocity_mps, rig.position_m] * 2
        self._rng, self._origin_lonlat = rng, origin_lonlat
        self._white = np.array([noise.white for noise in noises])
        self._bias = rng.normal(0.0, [noise.bias for noise in noises])

    def read(self, truth: BoatState) -> Telemetry:
        """What the sensors say of the truth."""
        errors = (self._bias + self._white * self._rng.standard_normal(len(self._white))).tolist()
        pitch, roll, heading, yaw_rate, north_mps, north_m, east_mps, east_m = errors
        speed_mps, course_rad = cmath.polar(truth.velocity_mps + complex(north_mps, east_mps))
        range_m, azimuth_rad = cmath.polar(truth.position_m + complex(north_m, east_m))
        longitude_deg, latitude_deg, _ = _EARTH.fwd(*self._origin_lonlat, math.degrees(azimuth_rad), range_m)
        return Telemetry(
            latitude_deg=latitude_deg,
            longitude_deg=longitude_deg,
            heading_deg=(math.degrees(truth.heading_rad) + heading) % 360,
            yaw_rate_dps=math.degrees(truth.yaw_rate_rad_s) + yaw_rate,
            pitch_deg=math.degrees(truth.pitch_rad) + pitch,
            roll_deg=math.degrees(truth.roll_rad) + roll,
            speed_mps=speed_mps,
            course_deg=math.degrees(course_rad) % 360,
        )
