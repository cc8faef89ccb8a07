"""The scenario file: a waterway, a boat on it, the weather, and the limits that its runs must meet."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from navassist.common.errors import InputError
from navassist.common.yaml_files import Number, Strict, read_mapping, validate
from navassist.settings import Settings
from navassist.vessel import BUILT_IN, NotNegative, Vessel
from navassist_sim.boat.environment import Waves, Wind
from navassist_sim.boat.sensors import Rig
from navassist_sim.faults import Fault
from navassist_sim.world import Banks, Obstacles, Waterway, Weather

MAX_DURATION_S = 4 * 3600

Current = Annotated[Number, Field(ge=-5, le=5)]


class Start(Strict):
    """Relative to the centreline, and positive to starboard."""

    along_m: NotNegative = 5.0
    offset_m: Number = Field(default=0.0, ge=-2_500, le=2_500)
    heading_error_deg: Number = Field(default=0.0, ge=-180, le=180)
    speed_mps: Number | None = Field(default=None, ge=0, le=20)
    """Through the water. None is the scenario's."""


class Order(Strict):
    """What the skipper tells the helmsman at one time. It holds until the next order, or advice, says otherwise."""

    at_s: NotNegative = 0.0
    steer_deg: Number | None = Field(default=None, ge=-3600, le=3600)
    """The change of heading."""
    speed_mps: Number | None = Field(default=None, ge=-20, le=20)
    """Negative is astern."""


class Limits(Strict):
    """What a scenario's runs must meet, taken together. A limit on something that was never measured fails."""

    contacts: int | None = Field(default=0, ge=0)
    bearing_rms_deg: NotNegative | None = None
    heading_rms_deg: NotNegative | None = None
    course_rms_deg: NotNegative | None = None
    cross_track_rms_m: NotNegative | None = None
    settle_s: NotNegative | None = None
    final_speed_mps: NotNegative | None = None
    min_clearance_m: NotNegative | None = None
    min_distance_m: NotNegative | None = None
    range_median_percent: NotNegative | None = None
    range_p95_percent: NotNegative | None = None
    close_p95_m: NotNegative | None = None
    min_bound_held: NotNegative | None = None
    bound_gap: NotNegative | None = None
    alarms: NotNegative | None = None
    unwarned: NotNegative | None = None
    blind_after_s: NotNegative | None = None
    recovery_s: NotNegative | None = None
    unadvised_s: NotNegative | None = None
    min_berthed: NotNegative | None = None


class ScenarioKeys(Strict):
    """The keys of a scenario file."""

    description: str = Field(default="", coerce_numbers_to_str=True)
    waterway: Waterway
    banks: Banks = Banks()
    obstacles: Obstacles = Field(default=[])
    start: Start = Start()
    vessel: str = "otter"
    speed_mps: Number | None = Field(default=None, gt=0, le=20)
    duration_s: Number = Field(default=60.0, ge=0.1, le=MAX_DURATION_S)
    current_mps: tuple[Current, Current] = (0.0, 0.0)
    weather: Literal[Weather, "any"] = "any"
    wind: Wind = Wind()
    waves: Waves = Waves()
    rig: Rig = Rig.model_validate("reference")
    faults: list[Fault] = Field(default=[], max_length=1_000)
    orders: list[Order] = Field(default=[], max_length=10_000)
    make_fast_after_s: NotNegative | None = None
    """The run ends once berth mode has advised a stop for this long."""
    vary: dict[str, tuple[Number, Number]] = Field(default={}, max_length=100)
    """Keys, such as `wind.speed_mps`, that each seed draws evenly between two values."""
    settings: Settings = Settings()
    measure_from_s: NotNegative = 25.0
    limits: Limits = Limits()


@dataclass(frozen=True, slots=True)
class Scenario:
    """A scenario file, read and checked, with its vessel."""

    path: Path
    keys: ScenarioKeys
    vessel: Vessel

    @classmethod
    def load(cls, name_or_file: str | Path, changes: Mapping[str, Any] | None = None) -> Self:
        """A shipped scenario by name, or a file. `changes` replace its keys, as in `{"wind.speed_mps": 4}`."""
        path = shipped().get(str(name_or_file), Path(name_or_file))
        if not path.exists():
            raise InputError(f"{path}: no such file, nor one of the scenarios {', '.join(shipped())}")
        values = read_mapping(path)
        keys = validate(ScenarioKeys, values, path)
        # A key that is given a value is no longer drawn.
        values["vary"] = {key: span for key, span in keys.vary.items() if not _set_by(key, changes or {})}
        for key, value in (changes or {}).items():
            values = _changed(values, key.split("."), value)
        if changes:
            keys = validate(ScenarioKeys, values, f"{path}, with {', '.join(changes)} changed")
        try:
            vessel = Vessel.load(
                keys.vessel if keys.vessel in BUILT_IN else path.parent / Path(keys.vessel).expanduser()
            )
        except InputError as error:
            raise InputError(f"{path}: vessel: {error}") from None
        if vessel.dynamics is None:
            raise InputError(f"{path}: vessel: {keys.vessel} has no dynamics, which the simulator needs")
        return cls(path.absolute(), keys, vessel)

    def drawn(self, seed: int) -> Self:
        """This scenario with its `vary` keys as a seed draws them."""
        if not self.keys.vary:
            return self
        values, rng = (
            self.keys.model_dump(mode="json", exclude_unset=True, exclude={"vary"}),
            np.random.default_rng(seed),
        )
        for key, (low, high) in self.keys.vary.items():
            values = _changed(values, key.split("."), round(low + (high - low) * rng.random(), 3))
        return replace(self, keys=validate(ScenarioKeys, values, f"{self.path}: vary, with seed {seed}"))

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def speed_mps(self) -> float:
        """Through the water, when cruising."""
        return self.keys.speed_mps or self.keys.settings.cruise_speed_mps or self.vessel.cruise_speed_mps

    @property
    def settings(self) -> Settings:
        """The assistant's. Unless they say otherwise, it cruises at the scenario's speed and knows its IMU's grade."""
        settings, imu = self.keys.settings, self.keys.rig.attitude_deg
        implied = {
            "cruise_speed_mps": self.speed_mps,
            "imu_attitude_noise_deg": min(max(imu.white + imu.bias, settings.imu_attitude_noise_deg), 45.0),
        }
        return settings.model_copy(update=implied | settings.model_dump(exclude_unset=True, exclude_none=True))


def shipped() -> dict[str, Path]:
    """The scenarios that come with the program, by name."""
    # In a checkout they are read where they are edited, not from the copy that was made when it was installed.
    checkout = Path(__file__).parents[2]
    in_checkout = (checkout / "sim" / "navassist_sim").is_dir()
    folder = checkout / "scenarios" if in_checkout else resources.files("navassist_scenarios")
    paths = sorted(Path(str(entry)) for entry in folder.iterdir())
    return {path.stem: path for path in paths if path.suffix == ".yaml"}


def _set_by(key: str, changes: Mapping[str, Any]) -> bool:
    return any(f"{key}.".startswith(f"{changed}.") for changed in changes)


def _changed(values: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return value
    if isinstance(values, list) and keys[0].isdecimal() and (index := int(keys[0])) < len(values):
        return [*values[:index], _changed(values[index], keys[1:], value), *values[index + 1 :]]
    # A rig may be given by its name alone.
    values = {"base": values} if isinstance(values, str) else copy.copy(values) if isinstance(values, dict) else {}
    values[keys[0]] = _changed(values.get(keys[0]), keys[1:], value)
    return values
