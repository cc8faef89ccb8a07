"""The outline of the own boat: what stays put in the picture, below the water, while the rest goes by."""

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist.calibration.finding import Undetermined
from navassist.perception.own_boat import Outline, trace

_COLUMNS = 320
# In fewer frames than this, ripples are steady by chance.
_LEAST_FRAMES = 20
# An edge is steady if its direction agrees this well over the frames. One much fainter than the second hardly counts.
_STEADY, _FAINT_GREY_PER_PX = 0.75, 1.5
# With more than this share of the shore's edges steady, the boat is not moving, and a jetty would pass for its bow.
_MOST_STEADY_SHORE = 0.6
_OFTEN_WET = 0.3
_LEAST_AREA = 0.002
_NOTCH_CELLS = 15
_LEAST_SEA_WIDTH = 0.1


class BowFinder:
    """Takes pictures from all through a clip, with the sky at the top."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._grid = _COLUMNS, max(round(_COLUMNS * height / width), 2)
        self._frames = 0
        self._wet, self._edginess = np.zeros((2, *self._grid[::-1]))
        self._directions = np.zeros((*self._grid[::-1], 3), complex)

    def add(self, picture: NDArray[np.uint8], water_logits: NDArray[np.float32]) -> None:
        colours = cv2.resize(picture, self._grid, interpolation=cv2.INTER_AREA).astype(float)
        # Each colour apart, since a hull may be just as light as the water.
        down, across = np.gradient(colours, axis=(0, 1))
        edges = across + 1j * down
        edges /= np.hypot(np.abs(edges), _FAINT_GREY_PER_PX)
        self._directions += edges
        self._edginess += np.abs(edges).max(axis=2)
        self._wet += cv2.resize(water_logits, self._grid) > 0
        self._frames += 1

    def outline(self) -> Outline | Undetermined:
        """The corners in pixels, or none when no part of the boat is in view."""
        if self._frames < _LEAST_FRAMES:
            return Undetermined("the clip is too short")
        steady = np.abs(self._directions).max(axis=2) > _STEADY * self._frames
        wet = self._wet > _OFTEN_WET * self._frames
        # A network may take a deck for water, but its steady rim still walls it off from the sea.
        walls = cv2.morphologyEx(steady.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        sea = _sea(wet & (walls == 0))
        if not sea.any():
            return Undetermined("no water is in view")
        under_sea = np.maximum.accumulate(sea, axis=0)
        shore_edges = ~under_sea & sea.any(axis=0) & (self._edginess > _STEADY * self._frames)
        if np.count_nonzero(steady & shore_edges) > _MOST_STEADY_SHORE * max(int(shore_edges.sum()), 50):
            return Undetermined("the view hardly changes")

        # A network may also take the dark water beside a hull for land. So first let the sea spread as far as the rim.
        _, basins = cv2.connectedComponents(_opened(under_sea & (walls == 0), 7).view(np.uint8), connectivity=4)
        spread = sea | (np.isin(basins, basins[sea]) & (basins > 0))
        for water in (spread, sea):
            if (boat := _rimmed_parts(under_sea & ~water, steady)).any():
                # Where the rim is faint the sea spreads a little way in, and a strip left outside would be shore.
                fringe = cv2.dilate(boat.view(np.uint8), np.ones((7, 1), np.uint8)) > 0
                return self._trace(boat | (fringe & ~wet))
        return ()

    def _trace(self, boat: NDArray[np.bool_]) -> Outline:
        filled = ~_opened(~np.maximum.accumulate(boat, axis=0), _NOTCH_CELLS)
        return tuple((x, y) for x, y in (np.multiply(trace(filled), self._size) - 0.5).round(1).tolist())


def _sea(water: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The stretches of water that reach up to the shore or the horizon."""
    parts = np.asarray(cv2.connectedComponents(water.view(np.uint8), connectivity=4)[1], int)
    sizes = np.bincount(parts.ravel())
    # Lines along a steady bank cut slivers off the water's edge.
    parts[sizes[parts] < 0.1 * sizes[1:].max(initial=0)] = 0
    topmost = np.bincount(parts[(parts > 0).argmax(axis=0), np.arange(_COLUMNS)])
    return np.isin(parts, np.flatnonzero(topmost[1:] > _LEAST_SEA_WIDTH * _COLUMNS) + 1)


def _rimmed_parts(dry: NDArray[np.bool_], steady: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The parts that reach the bottom and have a steady top edge. A bank that is often close aboard has none."""
    _, parts = cv2.connectedComponents(_opened(dry, 5).view(np.uint8))
    near_steady = cv2.dilate(steady.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    boat = np.zeros_like(dry)
    for label in set(parts[-1].tolist()) - {0}:
        part = parts == label
        columns = np.flatnonzero(part.any(axis=0))
        if part.mean() > _LEAST_AREA and near_steady[part.argmax(axis=0)[columns], columns].mean() > 0.5:
            boat |= part
    return boat


def _opened(mask: NDArray[np.bool_], cells: int) -> NDArray[np.bool_]:
    """Without whatever is thinner than so many cells."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (cells, cells))
    return np.asarray(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, disc) > 0)
