"""What a user can tune in the step."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from navassist_models.errors import InputError
from navassist_models.yaml_files import Strict, read_mapping, validate


class Settings(Strict):
    """The keys of `--settings FILE` and `--set key=value`. Each noise is a standard deviation."""

    point_noise_deg: float = Field(default=0.5, gt=0, le=90)
    """The least error of a vanishing point."""
    point_spread_scale: float = Field(default=1.0, ge=0, le=100)
    """Turns the network's spread into further error."""
    turn_noise_dps: float = Field(default=4.0, gt=0, le=1000)
    """How much the bearing's rate changes in a second, with no gyro."""
    drift_noise_dps: float = Field(default=1.0, gt=0, le=1000)
    """The same for the part that a gyro does not explain: bends, and its bias."""
    gate_sigmas: float = Field(default=3.5, gt=0, le=1000)
    """A point further than this from the prediction is an outlier."""
    recovery_frames: int = Field(default=3, ge=1)
    """So many outliers in a row that agree with each other replace the filter's track."""
    point_expiry_s: float = Field(default=1.0, gt=0, le=30)
    """How long the bearing outlives the last accepted point."""

    steer_gain: float = Field(default=1.0, gt=0, le=100)
    max_steer_deg: float = Field(default=45.0, gt=0, le=180)

    edge_noise_px: float = Field(default=1.0, gt=0, le=100)
    """The error of the water's edge, in pixels of a picture 640 wide."""
    imu_attitude_noise_deg: float = Field(default=0.2, ge=0, le=45)
    """The error of the camera's pitch and roll when telemetry gives the hull's."""
    attitude_noise_deg: float = Field(default=0.4, ge=0, le=45)
    """The same without telemetry."""
    max_range_error: float = Field(default=0.5, gt=0, le=1)
    """A distance whose deviation is more than this share of it is unknown."""


def load_settings(
    file: Path | None = None, assignments: Sequence[str] = (), base: Mapping[str, Any] | None = None
) -> Settings:
    """The defaults, overridden in turn by a recording's `base`, a YAML file, and `key=value` assignments."""
    settings = validate(Settings, base or {}, "the settings in run.json")
    if file is not None:
        settings = validate(Settings, settings.model_dump() | read_mapping(file), file)
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: expected key=value")
        settings = validate(Settings, settings.model_dump() | {key.strip(): value.strip()}, f"--set {assignment}")
    return settings
