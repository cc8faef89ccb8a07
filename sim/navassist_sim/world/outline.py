"""The outline of the water, from a centreline with widths or from a GeoJSON map."""

import json
from pathlib import Path

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from navassist_models.errors import InputError
from navassist_sim.world.centreline import Centreline

SIGHT_M = 800.0
"""No shore is drawn beyond this."""
OUT_OF_SIGHT_M = 1_500.0
MAX_MAP_BYTES = 20_000_000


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


def read_map(path: Path, origin_lonlat: tuple[float, float]) -> BaseGeometry:
    """All the polygons of a GeoJSON file as one shape, in metres from an origin."""
    try:
        if path.stat().st_size > MAX_MAP_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_MAP_BYTES:,} bytes for a map")
        content = json.loads(path.read_bytes())
        features = content.get("features", [content])
        shapes = [shapely.geometry.shape(each) for each in features if each.get("geometry", each)]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{path}: not GeoJSON ({error})") from None
    areas = [part for part in shapely.get_parts(shapes) if part.area > 0] if shapes else []
    if not areas:
        raise InputError(f"{path}: holds no polygons")
    if not (np.abs(shapely.get_coordinates(areas)) <= (180, 90)).all():
        raise InputError(f"{path}: coordinates must be longitude and latitude in degrees")
    local = shapely.transform(np.array(areas), lambda lonlat: local_metres(lonlat, origin_lonlat))
    return shapely.union_all(shapely.buffer(shapely.make_valid(local), 0))
