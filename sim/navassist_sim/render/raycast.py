"""What the level ray of each of a panorama's columns meets: outlines, trees, and convex bodies."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely.geometry.base import BaseGeometry

from navassist_sim.render.panorama import Panorama
from navassist_sim.world import outline
from navassist_sim.world.outline import SIGHT_M

NOTHING_M = 1e5
"""The range in a column that meets nothing."""
TOUCHING_M = 0.01
_TREE_SIGHT_M = 200.0
_CROWN = 0.88
"""The share of its picture's width that a tree fills."""


@dataclass(frozen=True, slots=True)
class Hits:
    """An upright surface, with one value for each column."""

    range_m: np.ndarray
    along_m: np.ndarray
    """The position on the surface, sideways."""
    normal: np.ndarray
    """East and north of the way it faces."""


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _covered(panorama: Panorama, first: np.ndarray, last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of a span's index and a whole column within that span."""
    turn = math.tau * panorama.px_per_rad
    shifts = np.array([[-turn], [0], [turn]])
    starts = np.maximum(np.ceil(first + shifts - 1e-6), 0).astype(np.intp).ravel()
    stops = np.minimum(np.floor(last + shifts + 1e-6) + 1, panorama.columns).astype(np.intp).ravel()
    counts = np.maximum(stops - starts, 0)
    spans = np.repeat(np.arange(len(starts)), counts)
    return spans % max(len(first), 1), np.arange(len(spans)) - (np.cumsum(counts) - counts - starts)[spans]


def _least(panorama: Panorama, columns: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least value in each column, and the indices of the values that are such."""
    least = np.full(panorama.columns, NOTHING_M)
    np.minimum.at(least, columns, values)
    return least, np.flatnonzero(values == least[columns])


class Outline:
    """The edge of an area, seen from within."""

    def __init__(self, area: BaseGeometry) -> None:
        self._area = area
        shapely.prepare(area)
        # Normalised rings run with the area to their right, so a visible edge runs from left to right.
        self._tree = outline.edges(area.normalize())
        ends = shapely.get_coordinates(self._tree.geometries)
        self._starts, self._steps = ends[::2], ends[1::2] - ends[::2]
        lengths = np.maximum(np.hypot(*self._steps.T), 1e-9)
        self._units, self._along_m = self._steps / lengths[:, None], np.cumsum(lengths) - lengths

    def cast(self, panorama: Panorama) -> Hits:
        """The nearest edge in each column. From outside the area, the eye is up against a wall."""
        if not shapely.contains_xy(self._area, *panorama.eye_m):
            return Hits(np.full(panorama.columns, TOUCHING_M), panorama.azimuths_rad * TOUCHING_M, -panorama.rays)
        near = self._tree.query(shapely.box(*(panorama.eye_m - SIGHT_M), *(panorama.eye_m + SIGHT_M)))
        near = near[_cross(self._starts[near] - panorama.eye_m, self._steps[near]) < 0]
        starts, units = self._starts[near] - panorama.eye_m, self._units[near]
        ends = starts + self._steps[near]
        first = panorama.column_of(np.arctan2(*starts.T))
        widths = np.arctan2(_cross(ends, starts), (starts * ends).sum(axis=1)) * panorama.px_per_rad
        edges, columns = _covered(panorama, first, first + widths)
        ranges_m = _cross(starts, units)[edges] / np.minimum(_cross(panorama.rays[columns], units[edges]), -1e-12)
        range_m, winners = _least(panorama, columns, ranges_m)
        edges, columns = edges[winners], columns[winners]
        along_m, normal = np.zeros(panorama.columns), -panorama.rays
        from_start = panorama.rays[columns] * range_m[columns, None] - starts[edges]
        along_m[columns] = self._along_m[near[edges]] + (from_start * units[edges]).sum(axis=1)
        normal[columns] = units[edges, ::-1] * (1, -1)
        return Hits(np.maximum(range_m, TOUCHING_M), along_m, normal)


class Grove:
    """Trees as flat pictures that always face the eye."""

    def __init__(self, places_m: np.ndarray, radii_m: np.ndarray, heights_m: np.ndarray) -> None:
        self._places_m, self._radii_m, self._heights_m, self._tree = places_m, radii_m, heights_m, KDTree(places_m)

    def cast(self, panorama: Panorama) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Two layers, the farther first: each column's range, tree, and place across that tree from 0 to 1.

        They are the nearest tree and, of the others, the one that stands highest against the sky.
        """
        near = np.array(self._tree.query_ball_point(panorama.eye_m, _TREE_SIGHT_M), np.intp)
        if not len(near):
            return []
        offsets = self._places_m[near] - panorama.eye_m
        distances_m, middles = np.hypot(*offsets.T), panorama.column_of(np.arctan2(*offsets.T))
        halves = np.arctan2(self._radii_m[near], distances_m) * panorama.px_per_rad
        trees, columns = _covered(panorama, middles - _CROWN * halves, middles + _CROWN * halves)
        aside, ranges_m = (columns - middles[trees]) / halves[trees], distances_m[trees]
        crowns_m = self._heights_m[near[trees]] * (0.2 + np.sqrt(np.maximum(1 - (aside / _CROWN) ** 2, 0)))
        nearest = _least(panorama, columns, ranges_m)[1]
        lowness = ranges_m / crowns_m
        lowness[nearest] = np.inf
        layers = []
        for winners in (_least(panorama, columns, lowness)[1], nearest):
            range_m, across = np.full(panorama.columns, NOTHING_M), np.zeros(panorama.columns)
            tree, at = np.zeros(panorama.columns, np.intp), columns[winners]
            range_m[at], tree[at], across[at] = ranges_m[winners], near[trees[winners]], (1 + aside[winners]) / 2
            layers.append((range_m, tree, across))
        return layers


@dataclass(frozen=True, slots=True)
class Passage:
    """The columns whose rays pass through a convex outline."""

    columns: slice
    share: np.ndarray
    """How much of each column's width it fills."""
    entry: Hits
    exit_m: np.ndarray


class Convex:
    """A convex outline, seen from outside or within."""

    def __init__(self, polygon: shapely.Polygon) -> None:
        points = shapely.get_coordinates(polygon.normalize())
        self._corners, steps = points[:-1], np.diff(points, axis=0)
        lengths = np.hypot(*steps.T)
        self._units, self._along_m = steps / lengths[:, None], np.cumsum(lengths) - lengths
        self._outward = self._units[:, ::-1] * (-1, 1)

    def cast(self, panorama: Panorama) -> Passage | None:
        """Where each column's ray goes in and comes out. None when it is out of view."""
        corners = self._corners - panorama.eye_m
        inside_m = (corners * self._outward).sum(axis=1)
        if inside_m.min() >= 0:
            first, last = -1.0, float(panorama.columns)
        else:
            middle = corners.mean(axis=0)
            turns = np.arctan2(_cross(corners, middle), corners @ middle) * panorama.px_per_rad
            at = float(panorama.column_of(np.arctan2(*middle)))
            first, last = at + turns.min(), at + turns.max()
        start, stop = max(round(first), 0), min(round(last) + 1, panorama.columns)
        if start >= stop:
            return None
        columns = np.arange(start, stop)
        lefts, rights = np.maximum(columns - 0.5, first), np.minimum(columns + 0.5, last)
        azimuths = panorama.left_rad + (lefts + rights) / (2 * panorama.px_per_rad)
        rays = np.array([np.sin(azimuths), np.cos(azimuths)])
        leaving = self._outward @ rays
        crossings_m = inside_m[:, None] / np.where(leaving == 0, 1e-12, leaving)
        entries_m = np.where(leaving < 0, crossings_m, TOUCHING_M)
        edge, entry_m = entries_m.argmax(axis=0), np.maximum(entries_m.max(axis=0), TOUCHING_M)
        exit_m = np.maximum(np.where(leaving >= 0, crossings_m, NOTHING_M).min(axis=0), entry_m)
        along_m = self._along_m[edge] + (((rays * entry_m).T - corners[edge]) * self._units[edge]).sum(axis=1)
        share = (rights - lefts).astype(np.float32)
        return Passage(slice(start, stop), share, Hits(entry_m, along_m, self._outward[edge]), exit_m)
