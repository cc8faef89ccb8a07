"""The `waterway`, `banks`, `obstacles` and `weather` keys of a scenario."""

import math
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError, field_validator, model_validator

from navassist.common.yaml_files import Strict
from navassist_models import materials

MAX_POINTS = 5_000
MAX_LENGTH_M = 50_000.0
MAX_OBSTACLES = 500

Weather = Literal["sunny", "cloudy", "overcast", "mist", "rain"]
Side = Literal["port", "starboard"]
CraftShape = Literal["boat", "kayak", "swimmer"]
TrainingStyle = Literal["canal", "industrial", "old_town", "wharf", "marsh", "woodland", "park", "embankment"]
HeldOutStyle = Literal["boulevard", "village", "greenway", "shipyard", "willows"]
WEATHERS: tuple[Weather, ...] = get_args(Weather)
TRAINING_STYLES: tuple[TrainingStyle, ...] = get_args(TrainingStyle)
HELD_OUT_STYLES: tuple[HeldOutStyle, ...] = get_args(HeldOutStyle)


def _known_material(name: str) -> str:
    known = (*materials.TRAINING_MATERIALS, *materials.HELD_OUT_MATERIALS)
    if name not in known:
        raise ValueError(f"should be one of {', '.join(known)}")
    return name


Material = Annotated[str, AfterValidator(_known_material)]
Coordinate = Annotated[float, Field(ge=-1e5, le=1e5)]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Latitude = Annotated[float, Field(ge=-90, le=90)]
Width = Annotated[float, Field(ge=1, le=5_000)]
Along = Annotated[float, Field(ge=0, le=MAX_LENGTH_M)]
Offset = Annotated[float, Field(ge=-2_500, le=2_500)]


class Junction(Strict):
    """A straight side channel that leads out of sight."""

    at_m: Along
    side: Side
    angle_deg: float = Field(default=90, ge=15, le=165)
    width_m: Width | None = None


class Waterway(Strict):
    """Either a centreline with widths, or a GeoJSON map of `land` or `water` with a route through it."""

    centreline_m: list[tuple[Coordinate, Coordinate]] | None = Field(default=None, min_length=2, max_length=MAX_POINTS)
    width_m: float | list[float] | None = None
    land: Path | None = None
    water: Path | None = None
    route_lonlat: list[tuple[Longitude, Latitude]] | None = Field(default=None, min_length=2, max_length=MAX_POINTS)
    end: Literal["open", "dead_end"] = "open"
    junctions: list[Junction] = Field(default=[], max_length=100)

    @field_validator("width_m", mode="before")
    @classmethod
    def _sane_widths(cls, given: Any) -> Any:
        # Checked by hand, because a union would report one mistake once for each of its members.
        try:
            return TypeAdapter(list[Width] if isinstance(given, list) else Width | None).validate_python(given)
        except ValidationError:
            raise ValueError("should be from 1 to 5,000 metres: one number, or one for each point") from None

    @field_validator("centreline_m", "route_lonlat")
    @classmethod
    def _distinct_points(cls, points: list[tuple[float, float]] | None) -> list[tuple[float, float]] | None:
        for index, (before, point) in enumerate(pairwise(points or []), 1):
            if math.dist(before, point) < 1e-8:
                raise ValueError(f"point {index} repeats the one before it")
        return points

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.land is None and self.water is None and self.route_lonlat is None:
            if self.centreline_m is None or self.width_m is None:
                raise ValueError("give centreline_m and width_m, or a land or water map and route_lonlat")
            if isinstance(self.width_m, list) and len(self.width_m) != len(self.centreline_m):
                raise ValueError(f"width_m has {len(self.width_m)} values for {len(self.centreline_m)} points")
        elif self.centreline_m is not None or self.width_m is not None or self.junctions:
            raise ValueError("a map takes route_lonlat, and no centreline_m, width_m or junctions")
        elif (self.land is None) == (self.water is None) or self.route_lonlat is None:
            raise ValueError("a map needs route_lonlat and one of land and water")
        return self


class Banks(Strict):
    """What the banks look like. By default, a style that is never trained on, drawn from the seed."""

    style: Literal[TrainingStyle, HeldOutStyle] | None = None
    photos: Path | None = None
    """A folder with `images/` and `masks/`."""
    recordings: list[str] = Field(default=[], max_length=1_000)
    """Only the photos named `<recording>_...`; all of them when empty."""
    slope_deg: float = Field(default=90, ge=20, le=90)
    """How steeply the banks rise from the water. Quays stay upright."""
    overhang_m: float = Field(default=0, ge=0, le=5)
    """How far branches hang out over the water. They hide and shade the bank, and are no obstacle."""

    @model_validator(mode="after")
    def _recordings_need_photos(self) -> Self:
        if self.recordings and self.photos is None:
            raise ValueError("recordings needs photos")
        return self


class Bridge(Strict):
    """A deck across the waterway, on abutments and any piers."""

    kind: Literal["bridge"]
    at_m: Along
    clearance_m: float = Field(default=3.5, ge=1, le=30)
    deck_width_m: float = Field(default=6, ge=1, le=60)
    piers_m: list[Offset] = Field(default=[], max_length=20)
    pier_width_m: float = Field(default=1, ge=0.2, le=20)


class Quay(Strict):
    """A wall along one bank, from `at_m` onward."""

    kind: Literal["quay"]
    at_m: Along
    side: Side
    length_m: float = Field(default=30, ge=1, le=2_000)
    jut_m: float = Field(default=0, ge=0, le=100)
    height_m: float = Field(default=1.5, ge=0.2, le=8)
    material: Material | None = None


class MooredBoat(Strict):
    """A boat alongside one bank, with its middle at `at_m`."""

    kind: Literal["boat"]
    at_m: Along
    side: Side
    length_m: float = Field(default=7, ge=1, le=120)
    beam_m: float = Field(default=2.2, ge=0.5, le=20)
    height_m: float = Field(default=0.8, ge=0.2, le=8)


class Post(Strict):
    """A round pile."""

    kind: Literal["post"]
    at_m: Along
    offset_m: Offset = 0
    diameter_m: float = Field(default=0.3, ge=0.05, le=5)
    height_m: float = Field(default=2, ge=0.1, le=12)


class Buoy(Strict):
    """A buoy or, when small, any floating thing."""

    kind: Literal["buoy"]
    at_m: Along
    offset_m: Offset = 0
    diameter_m: float = Field(default=0.6, ge=0.05, le=5)
    height_m: float = Field(default=0.7, ge=0.03, le=6)


class Craft(Strict):
    """A boat, a kayak or a swimmer that lies still, away from the banks."""

    kind: Literal["craft"]
    shape: CraftShape = "boat"
    at_m: Along
    offset_m: Offset = 0
    heading_deg: float = Field(default=0, ge=-360, le=360)
    """From the waterway's direction, positive to starboard."""
    scale: float = Field(default=1, ge=0.2, le=5)
    """Of its usual size."""


Obstacle = Annotated[Bridge | Quay | MooredBoat | Post | Buoy | Craft, Field(discriminator="kind")]
Obstacles = Annotated[list[Obstacle], Field(max_length=MAX_OBSTACLES)]
