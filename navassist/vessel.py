"""The vessel file: what the assistant needs to know of a boat and, optionally, how the simulator moves it."""

import math
from pathlib import Path
from typing import Annotated, Self

import shapely
import yaml
from pydantic import Field, model_validator

from navassist.common.errors import InputError
from navassist.common.yaml_files import Number, Strict, read_yaml

BUILT_IN = {name: Path(__file__).parent / "vessels" / f"{name}.yaml" for name in ("otter", "blueboat", "launch")}

Positive = Annotated[Number, Field(gt=0)]
NotNegative = Annotated[Number, Field(ge=0)]


class Axis(Strict):
    """One degree of freedom, in SI units. At a velocity v and a surge speed u, the water resists with
    (linear + quadratic |v| + per_surge |u|) v.
    """

    inertia: Positive
    """The mass or moment of inertia, with that of the water carried along."""
    linear: NotNegative
    quadratic: NotNegative = 0.0
    per_surge: NotNegative = 0.0


class Thrust(Strict):
    """All the propellers together."""

    ahead_n: Positive
    astern_n: Positive
    lag_s: Positive
    arm_m: Positive | None = None
    """How far off centre each of twin thrusters is. None for one propeller and a rudder."""


class Rudder(Strict):
    """A rudder behind the propeller. Its side force is (lift u |u| + wash x thrust ahead) x angle."""

    lift_kg_per_m: Positive
    wash: NotNegative = 0.0
    arm_m: Positive
    """Astern of the hull's centre."""
    max_deg: Number = Field(default=35.0, gt=0, le=60)
    rate_dps: Positive = 20.0
    lag_s: Positive = 0.3


class Dynamics(Strict):
    """A manoeuvring model in three degrees of freedom, about the hull's centre."""

    surge: Axis
    sway: Axis
    yaw: Axis
    sway_yaw_inertia_kgm: Number = 0.0
    thrust: Thrust
    rudder: Rudder | None = None
    windage_m2: tuple[NotNegative, NotNegative] = (0.0, 0.0)
    """The area above water, from ahead and from abeam."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.rudder is None) == (self.thrust.arm_m is None):
            raise ValueError("give either thrust.arm_m, for twin thrusters, or a rudder")
        if self.sway_yaw_inertia_kgm**2 >= self.sway.inertia * self.yaw.inertia:
            raise ValueError(
                "sway_yaw_inertia_kgm: its square must be less than the sway inertia times the yaw inertia"
            )
        return self


class Vessel(Strict):
    """A boat, with the keys of vessel.yaml. Places are metres ahead and to starboard of the hull's centre."""

    outline_m: tuple[tuple[Number, Number], ...] = Field(min_length=3, max_length=200)
    camera_m: tuple[Number, Number]
    deceleration_mps2: Positive
    """The braking that the boat can be relied on for."""
    reaction_s: NotNegative = 1.0
    """From the advice to stop until braking begins."""
    cruise_speed_mps: Positive = 1.5
    turn_lag_s: Positive = 1.0
    """How far the heading lags the helm's order in a steady turn."""
    pivot_m: Number = 0.0
    """How far ahead of the centre the point lies that does not slide sideways in a turn."""
    dynamics: Dynamics | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        hull = shapely.Polygon(self.outline_m)
        if not hull.is_valid or not hull.convex_hull.contains(shapely.Point(0, 0)):
            raise ValueError("outline_m: the corners must go in order round the hull's centre, [0, 0]")
        if hull.distance(shapely.Point(self.camera_m)) > self.length_m:
            raise ValueError("camera_m: more than a boat's length off the hull")
        return self

    @classmethod
    def load(cls, name_or_file: str | Path) -> Self:
        """A built-in vessel by name, or a vessel.yaml."""
        path = BUILT_IN.get(str(name_or_file), Path(name_or_file))
        if not path.exists():
            raise InputError(f"{path}: no such file, nor one of the vessels {', '.join(BUILT_IN)}")
        return read_yaml(path, cls)

    def save(self, path: Path) -> None:
        """Writes a vessel.yaml that loads to the same figures."""
        keys = self.model_dump(mode="json", exclude_none=True)
        path.write_text(yaml.safe_dump(keys, sort_keys=False, default_flow_style=None))

    @property
    def bow_m(self) -> float:
        return max(ahead for ahead, _ in self.outline_m)

    @property
    def length_m(self) -> float:
        return self.bow_m - min(ahead for ahead, _ in self.outline_m)

    @property
    def half_beam_m(self) -> float:
        return max(abs(starboard) for _, starboard in self.outline_m)

    @property
    def steerage_mps(self) -> float:
        """The least speed at which it steers well. A rudder needs more way than twin thrusters do."""
        return 0.5 if self.dynamics and self.dynamics.rudder else 0.35

    def stopping_m(self, speed_mps: float) -> float:
        """How far the boat runs from the advice to stop."""
        return speed_mps * (self.reaction_s + speed_mps / (2 * self.deceleration_mps2))

    def stoppable_speed_mps(self, room_m: float, spare_s: float = 0.0) -> float:
        """The highest speed from which the boat stops within `room_m`, after its reaction and `spare_s` more."""
        lost_mps = self.deceleration_mps2 * (self.reaction_s + spare_s)
        return math.sqrt(lost_mps**2 + 2 * self.deceleration_mps2 * max(room_m, 0.0)) - lost_mps


SMALL_BOAT = Vessel(
    outline_m=((0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5)), camera_m=(0, 0), deceleration_mps2=0.5
)
"""What steering and alerts allow for when no vessel is given. No clearance or speed is ever reported from it."""
