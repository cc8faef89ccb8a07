"""The outline of the water, from a centreline with widths or from a GeoJSON map."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from navassist.common.errors import InputError
from navassist_sim.world.centreline import Centreline

SIGHT_M = 800.0
"""No shore is drawn beyond this."""
OUT_OF_SIGHT_M = 1_500.0
MAX_MAP_BYTES = 20_000_000
MAX_MAP_POINTS = 1_000_000
_MARGIN_M = 3_000.0


def channel(line: Centreline, widths_m: np.ndarray) -> BaseGeometry:
    """The water along a line, with square ends."""
    normals = line.directions[:, ::-1] * (1, -1)
    points, halves = line.points_m, widths_m[:, None] / 2
    starts = np.stack([points[:-1] - normals * halves[:-1], points[:-1] + normals * halves[:-1]], axis=1)
    ends = np.stack([points[1:] + normals * halves[1:], points[1:] - normals * halves[1:]], axis=1)
    legs = shapely.polygons(np.concatenate([starts, ends], axis=1))
    joints = shapely.convex_hull(shapely.multipoints(np.concatenate([ends[:-1], starts[1:]], axis=1)))
    sharp = (normals[:-1] * normals[1:]).sum(axis=1) < np.cos(np.radians(10))
    corners = shapely.buffer(shapely.points(points[1:-1][sharp]), halves[1:-1, 0][sharp])
    # Pieces that only touch would leave cracks of rounding error, so they are swollen until they overlap.
    pieces = shapely.buffer(np.concatenate([legs, joints, corners]), 1e-4, quad_segs=1)
    return shapely.union_all(pieces).simplify(0.002)


def local_metres(lonlat: np.ndarray, origin_lonlat: tuple[float, float], inverse: bool = False) -> np.ndarray:
    """Longitudes and latitudes as metres east and north of an origin, or the other way."""
    import pyproj

    projection = pyproj.Proj(proj="aeqd", lon_0=origin_lonlat[0], lat_0=origin_lonlat[1], ellps="WGS84")
    return np.column_stack(projection(lonlat[:, 0], lonlat[:, 1], inverse=inverse))


def edges(area: BaseGeometry) -> shapely.STRtree:
    """Each straight piece of an area's outline, indexed, so that a query costs the same on any size of map."""
    points, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(area)), return_index=True)
    ends = np.stack([points[:-1], points[1:]], axis=1)[ring[:-1] == ring[1:]]
    return shapely.STRtree(np.asarray(shapely.linestrings(ends)))


def crossing_m(shore: shapely.STRtree, start: Sequence[float], end: Sequence[float]) -> float | None:
    """How far from its start a straight line first meets one of those edges."""
    line = shapely.linestrings([start, end])
    points = shapely.get_coordinates(shapely.intersection(shore.geometries[shore.query(line, "intersects")], line))
    return float(np.hypot(*(points - start).T).min()) if len(points) else None


def read_map(path: Path, origin_lonlat: tuple[float, float], around: shapely.Polygon) -> BaseGeometry:
    """The polygons of a GeoJSON file as one shape, in metres from an origin, as far as they lie near an area."""
    areas = _polygons(path)
    # Cropped before projecting, which would turn a continent inside out.
    rim = local_metres(shapely.get_coordinates(around.buffer(_MARGIN_M).segmentize(_MARGIN_M)), origin_lonlat, True)
    window = shapely.box(*rim.min(axis=0), *rim.max(axis=0))
    areas = areas[shapely.intersects(window, shapely.envelope(areas))]
    crossing = ~shapely.contains(window, shapely.envelope(areas))
    areas[crossing] = shapely.intersection(shapely.make_valid(areas[crossing]), window)
    local = shapely.transform(areas, lambda lonlat: local_metres(lonlat, origin_lonlat))
    return shapely.union_all(shapely.buffer(shapely.make_valid(local), 0))


def _polygons(path: Path) -> np.ndarray:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MAP_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not data.strip():
        raise InputError(f"{path}: the file is empty")
    if len(data) > MAX_MAP_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_MAP_BYTES:,} bytes for a map; cut it to the route")
    # Each point opens a bracket, and counting them takes a hundredth of the time of parsing.
    if data.count(b"[") > MAX_MAP_POINTS:
        raise InputError(f"{path}: more than the limit of {MAX_MAP_POINTS:,} points for a map; cut it to the route")
    try:
        content = json.loads(data)
        features = content.get("features", [content])
        shapes = [shapely.geometry.shape(each) for each in features if each.get("geometry", each)]
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{path}: not GeoJSON ({error})") from None
    parts = shapely.get_parts(np.array(shapes, object))
    areas = parts[(shapely.get_dimensions(parts) == 2) & ~shapely.is_empty(parts)]
    if not len(areas):
        raise InputError(f"{path}: holds no polygons; lines and points are not read")
    if not (np.abs(shapely.get_coordinates(areas)) <= (180, 90)).all():
        raise InputError(f"{path}: coordinates must be longitude and latitude in degrees (WGS 84)")
    return areas
