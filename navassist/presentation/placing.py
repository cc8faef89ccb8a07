"""Where the boat was, and what lay round it. Places are complex numbers of metres, north + i east."""

import cmath
import json
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from navassist.common.arrays import Places
from navassist.common.errors import InputError
from navassist.geometry.pose import Pose
from navassist.presentation.logbook import Logbook

MAX_STEP_S = 5.0
"""Nothing is known of the way between frames that are further apart than this."""
_NEIGHBOURS = (np.arange(-1, 2) + 1j * np.arange(-1, 2)[:, None]).ravel()
_SHORE_SAMPLES = 4_000
# Range error grows with the square of the range, so the far shore only fills what was never seen from near.
# Each pass has its reach in camera heights, and the metres within which two sightings are of the same shore.
_SHORE_PASSES = ((12.0, 0.5), (20.0, 1.5))
_LEAST_HEIGHT_M = 0.5


class Projection:
    """Between longitudes and latitudes, and places about an origin."""

    def __init__(self, longitude_deg: float, latitude_deg: float) -> None:
        import pyproj  # Slow to load, and only runs with positions need it.

        self._project = pyproj.Proj(proj="aeqd", lon_0=longitude_deg, lat_0=latitude_deg, ellps="WGS84")

    def places(self, longitudes_deg: np.ndarray, latitudes_deg: np.ndarray) -> Places:
        east_m, north_m = self._project(longitudes_deg, latitudes_deg)
        return as_places(np.column_stack([north_m, east_m]))

    def lonlat(self, places_m: Places) -> np.ndarray:
        return np.column_stack(self._project(places_m.imag, places_m.real, inverse=True))


@dataclass(frozen=True, slots=True)
class Track:
    """The hull's place and direction in each frame, with NaN for unknown."""

    source: Literal["truth", "GNSS", "dead reckoning"]
    times_s: np.ndarray
    places_m: Places
    bows: Places
    has_north: bool = True
    projection: Projection | None = None

    def pose(self, index: int, share: float = 0.0) -> Pose | None:
        """At a frame, or that share of the way on to the next."""
        place_m, bow = complex(self.places_m[index]), complex(self.bows[index])
        if not cmath.isfinite(place_m + bow):
            return None
        if share and (after := self.pose(index + 1)):
            place_m += share * (after.place_m - place_m)
            bow *= cmath.rect(1.0, share * cmath.phase(after.bow / bow))
        return Pose(place_m, bow)

    def speed_mps(self, index: int) -> float | None:
        """Over the ground, in the last second or so."""
        before = max(int(self.times_s.searchsorted(self.times_s[index] - 1, "right")) - 1, 0)
        span_s, way_m = self.times_s[index] - self.times_s[before], abs(self.places_m[index] - self.places_m[before])
        return float(way_m / span_s) if 0 < span_s <= MAX_STEP_S and math.isfinite(way_m) else None

    def line(self) -> Places:
        """The places, broken by NaN where the way between them is unknown."""
        return np.insert(self.places_m, np.flatnonzero(np.diff(self.times_s) > MAX_STEP_S) + 1, math.nan)


def best_track(log: Logbook) -> Track | None:
    """The simulator's truth, or else the positions, or else the assistant's own reckoning."""
    if log.has("true_east_m"):
        places_m = log["true_north_m"] + 1j * log["true_east_m"]
        return Track("truth", log["t_s"], places_m, np.exp(1j * np.radians(log["true_heading_deg"])))
    return positioned_track(log) or _reckoned_track(log)


def positioned_track(log: Logbook) -> Track | None:
    fixes = np.flatnonzero((np.abs(log["latitude_deg"]) <= 90) & np.isfinite(log["longitude_deg"]))
    if not len(fixes):
        return None
    longitudes_deg, latitudes_deg = log["longitude_deg"][fixes], log["latitude_deg"][fixes]
    projection = Projection(longitudes_deg[0], latitudes_deg[0])
    places_m = np.full(len(log), math.nan, complex)
    places_m[fixes] = projection.places(longitudes_deg, latitudes_deg)
    return Track("GNSS", log["t_s"], places_m, np.exp(1j * np.radians(log["heading_deg"])), projection=projection)


def _reckoned_track(log: Logbook) -> Track | None:
    first = log.first_charted
    poses = log.chart.poses[: len(log) - first] if log.chart else []
    places_m, bows = np.full((2, len(log)), math.nan, complex)
    places_m[first : first + len(poses)] = [pose.place_m for pose in poses]
    known_m = places_m[np.isfinite(places_m)]
    if not len(known_m) or known_m[0] == known_m[-1]:
        return None
    bows[first : first + len(poses)] = [pose.bow for pose in poses]
    return Track("dead reckoning", log["t_s"], places_m, bows, has_north=math.isfinite(log["heading_deg"][0]))


def pieces(line: Places) -> list[Places]:
    """The parts between a line's NaNs that have two points or more."""
    known = np.isfinite(line)
    if known.all():
        return [line] if len(line) > 1 else []
    ends = np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [line[start:stop] for start, stop in ends if stop - start > 1]


def joined_shore(shore_m: Places) -> Places:
    """A frame's shore, broken where it jumps from a near thing to what lies behind it."""
    ranges_m = np.abs(shore_m)
    jumps = np.abs(np.diff(shore_m)) > 0.3 + 0.15 * np.minimum(ranges_m[1:], ranges_m[:-1])
    return np.insert(shore_m, np.flatnonzero(jumps) + 1, math.nan)


def shoreline(log: Logbook, track: Track) -> list[Places]:
    """The shore that the whole run measured, each stretch once, from its last and so its nearest sighting."""
    times_s = np.linspace(0, log.end_s, min(math.ceil(2 * log.end_s) + 1, _SHORE_SAMPLES))
    indices = sorted(set(map(log.index_at, times_s)), reverse=True)
    placed = ((track.pose(index), log.geometry(index)) for index in indices)
    sightings = [(pose, joined_shore(geometry.shore_m)) for pose, geometry in placed if pose and geometry]
    lines: list[Places] = []
    for heights, cell_m in _SHORE_PASSES:
        near_m = heights * max(log.camera.height_m or 0.0, _LEAST_HEIGHT_M)
        covered = {cell for line in lines for cell in _cells_round(line, cell_m)}
        for pose, shore_m in sightings:
            places_m = pose.to_map(np.where(np.abs(shore_m) < near_m, shore_m, math.nan))
            cells = np.round(places_m / cell_m).tolist()
            new_m = places_m[np.array([cell not in covered for cell in cells], bool) & np.isfinite(places_m)]
            if len(new_m):
                covered.update(_cells_round(new_m, cell_m))
                # A stretch runs on through the margin that its neighbours have covered, so as to meet them.
                joining = np.abs(places_m[:, None] - new_m).min(axis=1) < 2.5 * cell_m
                lines += pieces(np.where(joining, places_m, math.nan))
    return lines


def _cells_round(places_m: Places, cell_m: float) -> list[complex]:
    return list((np.round(places_m[:, None] / cell_m) + _NEIGHBOURS).ravel().tolist())


def true_world(log: Logbook) -> list[tuple[str, BaseGeometry]]:
    """The kinds and shapes of a simulated run's world.geojson, with north as x and east as y."""
    path = log.run.folder / "world.geojson"
    if not (log.simulated and path.exists()):
        return []
    try:
        projection = Projection(*log.run.info["origin_lonlat"])
        features = json.loads(path.read_bytes())["features"]
        shapes = [(each["properties"]["kind"], shapely.geometry.shape(each["geometry"])) for each in features]
    except (ValueError, TypeError, LookupError, AttributeError, RuntimeError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{path}: damaged, or run.json has no origin for it ({error})") from None
    return [(kind, shapely.transform(shape, lambda at: as_pairs(projection.places(*at.T)))) for kind, shape in shapes]


def as_pairs(places_m: Places) -> np.ndarray:
    return np.stack([places_m.real, places_m.imag], axis=-1)


def as_places(pairs: np.ndarray) -> Places:
    return np.ascontiguousarray(pairs, np.float64).view(np.complex128)[..., 0]


def rings(shape: BaseGeometry) -> list[Places]:
    """The outlines of a shape's polygons, holes included."""
    return [as_places(shapely.get_coordinates(ring)) for ring in shapely.get_rings(shapely.get_parts(shape))]
