"""A waterway with its banks and obstacles: the truth that the simulator draws and measures against."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from navassist.common.errors import InputError
from navassist_sim.world import outline, structures
from navassist_sim.world.centreline import CHORD_M, Centreline
from navassist_sim.world.specs import HELD_OUT_STYLES, MAX_LENGTH_M, Banks, Bridge, Obstacle, Quay, Side, Waterway

OPEN_WATER_M = 80.0
"""Water wider than this is no channel."""


class World:
    """Built from a scenario's keys, whose relative paths start at `folder`.

    Keys that make no sense together raise an `InputError` that names the key, but not the scenario's file.
    """

    def __init__(
        self,
        waterway: Waterway,
        banks: Banks | None = None,
        obstacles: Sequence[Obstacle] = (),
        seed: int = 0,
        folder: Path = Path(),
    ) -> None:
        banks = banks or Banks()
        self.waterway = waterway
        self.style = banks.style or HELD_OUT_STYLES[np.random.default_rng(seed).integers(len(HELD_OUT_STYLES))]
        self.photos = folder / banks.photos.expanduser() if banks.photos else None
        self.recordings = tuple(banks.recordings)
        self.bank_slope_rad, self.overhang_m = math.radians(banks.slope_deg), banks.overhang_m
        self.dead_end = waterway.end == "dead_end"
        self.origin_lonlat = waterway.route_lonlat[0] if waterway.route_lonlat else None
        """Where east and north are zero, when the waterway comes from a map."""
        if self.origin_lonlat:
            self.centreline = Centreline(outline.local_metres(np.array(waterway.route_lonlat), self.origin_lonlat))
        else:
            self.centreline = Centreline(np.array(waterway.centreline_m))
        if self.centreline.length_m > MAX_LENGTH_M:
            key = "route_lonlat" if self.origin_lonlat else "centreline_m"
            raise InputError(f"waterway.{key}: longer than the limit of {MAX_LENGTH_M:,.0f} m")
        self.basin = self._mapped(folder, self.origin_lonlat) if self.origin_lonlat else self._dug()
        """The water between the banks and quays, without what stands or floats in it."""
        self.structures: list[structures.Structure] = []
        self._quays: list[Quay] = []
        # Quays come first, so that boats moor against them.
        self.obstacles = tuple(obstacles)
        for index, obstacle in sorted(enumerate(obstacles), key=lambda each: not isinstance(each[1], Quay)):
            self._add(obstacle, f"obstacles.{index}")
        self.basin = self.basin.difference(shapely.union_all([s.outline for s in self.structures if s.kind == "quay"]))
        self.water = self.basin.difference(shapely.union_all([s.outline for s in self.structures if s.bottom_m == 0]))
        """Where a boat can float."""
        shapely.prepare(self.water)

    def bank_m(self, along_m: float, side: Side) -> float:
        """From the centreline to one bank or its quay, at right angles. Junctions and other obstacles do not count."""
        if self.origin_lonlat is None:
            bank = float(np.interp(along_m, self.centreline.stations_m, self._widths_m)) / 2
        else:
            reach = outline.SIGHT_M if side == "starboard" else -outline.SIGHT_M
            ends = [self.centreline.pose_at(along_m, offset)[:2] for offset in (0, reach)]
            crossing_m = outline.crossing_m(self._map_shore, *ends)
            bank = outline.SIGHT_M if crossing_m is None else crossing_m
        juts = [q.jut_m for q in self._quays if q.side == side and q.at_m <= along_m <= q.at_m + q.length_m]
        return bank - max(juts, default=0.0)

    def width_m(self, along_m: float) -> float:
        """From bank to bank."""
        return self.bank_m(along_m, "port") + self.bank_m(along_m, "starboard")

    def channel_rad(self, east_m: float, north_m: float, looking_rad: float | None = None) -> float | None:
        """Where the channel leads from a position: the 30 m chord. None in open water and within 30 m of a dead end.

        For someone looking back along the waterway, it is the chord that leads back.
        """
        here = self.centreline.locate(east_m, north_m)
        back = looking_rad is not None and math.cos(looking_rad - here.tangent_rad) < 0
        chord_m = -CHORD_M if back else CHORD_M
        if self.dead_end and here.along_m + chord_m > self.centreline.length_m:
            return None
        # One wide cross-section may be a junction on a map, so it takes three to make open water.
        if all(self.width_m(here.along_m + share * chord_m) > OPEN_WATER_M for share in (0, 0.5, 1)):
            return None
        return self.centreline.chord_rad(here.along_m, chord_m)

    def geojson(self, origin_lonlat: tuple[float, float] | None = None) -> dict[str, Any]:
        """The water, centreline and structures: in longitude and latitude about an origin, or else in metres."""
        shapes = [("water", self.water), ("centreline", shapely.LineString(self.centreline.points_m))]
        shapes += [(structure.kind, structure.outline) for structure in self.structures]
        features = []
        for kind, shape in shapes:
            if origin_lonlat is not None:
                shape = shapely.transform(shape, lambda metres: outline.local_metres(metres, origin_lonlat, True))
            geometry = shapely.geometry.mapping(shape.normalize().reverse() if shape.area else shape)
            features.append({"type": "Feature", "properties": {"kind": kind}, "geometry": geometry})
        return {"type": "FeatureCollection", "features": features}

    def _dug(self) -> BaseGeometry:
        line = self.centreline
        self._widths_m = np.broadcast_to(np.array(self.waterway.width_m), len(line.points_m))
        points = [line.pose_at(-outline.OUT_OF_SIGHT_M)[:2], *line.points_m]
        if not self.dead_end:
            points.append(line.pose_at(line.length_m + outline.OUT_OF_SIGHT_M)[:2])
        reaches = [outline.channel(Centreline(points), np.pad(self._widths_m, (1, int(not self.dead_end)), "edge"))]
        for index, junction in enumerate(self.waterway.junctions):
            self._check_along(junction.at_m, f"waterway.junctions.{index}")
            east, north, heading = line.pose_at(junction.at_m)
            heading += math.radians(junction.angle_deg if junction.side == "starboard" else -junction.angle_deg)
            far = (
                east + outline.OUT_OF_SIGHT_M * math.sin(heading),
                north + outline.OUT_OF_SIGHT_M * math.cos(heading),
            )
            width = junction.width_m or float(np.interp(junction.at_m, line.stations_m, self._widths_m))
            reaches.append(outline.channel(Centreline([(east, north), far]), np.full(2, width)))
        return shapely.union_all(reaches)

    def _mapped(self, folder: Path, origin_lonlat: tuple[float, float]) -> BaseGeometry:
        key = "land" if self.waterway.land else "water"
        route = shapely.LineString(self.centreline.points_m)
        around = shapely.box(*route.buffer(outline.OUT_OF_SIGHT_M).bounds)
        try:
            areas = outline.read_map(folder / getattr(self.waterway, key).expanduser(), origin_lonlat, around)
        except InputError as error:
            raise InputError(f"waterway.{key}: {error}") from None
        if not route.dwithin(areas, outline.SIGHT_M):
            raise InputError("waterway.route_lonlat: is nowhere near the map (longitude comes first)")
        water = around.difference(areas) if key == "land" else around.intersection(areas)
        aground = route.difference(water)
        if aground.length > 0.01:
            along_m = route.project(shapely.Point(shapely.get_coordinates(aground)[0]))
            raise InputError(f"waterway.route_lonlat: is on land {along_m:.0f} m along")
        water = shapely.union_all([part for part in shapely.get_parts(water) if part.area and part.intersects(route)])
        self._map_shore = outline.edges(water)
        return water

    def _add(self, obstacle: Obstacle, key: str) -> None:
        self._check_along(obstacle.at_m, key)
        port, starboard = self.bank_m(obstacle.at_m, "port"), self.bank_m(obstacle.at_m, "starboard")
        for name in ("offset_m", "piers_m"):
            if not all(-port <= offset <= starboard for offset in np.atleast_1d(getattr(obstacle, name, []))):
                raise InputError(f"{key}.{name}: is on land; the banks are at {-port:.1f} and {starboard:.1f} m")
        for name in ("jut_m", "beam_m"):
            if getattr(obstacle, name, 0) >= port + starboard:
                raise InputError(f"{key}.{name}: fills the waterway, which is {port + starboard:.1f} m wide")
        object_id = 0 if isinstance(obstacle, Quay | Bridge) else len(self.structures) + 1
        self.structures += [replace(part, object_id=object_id) for part in structures.build(self, obstacle)]
        if isinstance(obstacle, Quay):
            self._quays.append(obstacle)

    def _check_along(self, at_m: float, key: str) -> None:
        if at_m > self.centreline.length_m:
            raise InputError(f"{key}.at_m: is past the end of the waterway, at {self.centreline.length_m:.1f} m")
