"""The shore's memory as outlines on the dead-reckoned map, which are quick to draw at any zoom."""

from dataclasses import dataclass

import cv2
import numpy as np

from navassist.chart import ChartMemory
from navassist.common.arrays import Places

_FINEST_CELL_M, _MOST_CELLS = 0.04, 700
# The memory keeps about one point in this much shore, and the band should not break between them.
_LEAST_RADIUS_M = 0.15
_CLOSED_GAP_M = 0.6
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9


@dataclass(frozen=True, slots=True)
class Remembered:
    water_m: list[Places]
    """Round the water that was seen to be free."""
    doubt_m: list[Places]
    """Round everywhere that the remembered shore may be."""
    seen_m: Places
    presumed_m: Places


def outline(memory: ChartMemory) -> Remembered:
    # Twice as fine, so that an outline through the middles of the edge cells loses little.
    free = cv2.resize(memory.free.view(np.uint8) * 255, None, fx=2, fy=2, interpolation=cv2.INTER_LINEAR)
    water_m = _contours(free > 127, memory.corner_m - (0.25 + 0.25j) * memory.cell_m, memory.cell_m / 2)
    known = np.isfinite(memory.shore_m + memory.doubts_m + memory.drifts_m)
    shore_m, presumed = memory.pose.to_map(memory.shore_m[known]), memory.presumed[known]
    doubt_m = _band(shore_m, memory.doubts_m[known] * memory.pose.bow, memory.drifts_m[known])
    return Remembered(water_m, doubt_m, shore_m[~presumed], shore_m[presumed])


def _band(shore_m: Places, doubts_m: Places, drifts_m: np.ndarray) -> list[Places]:
    if not len(shore_m):
        return []
    radii_m = np.maximum(drifts_m, _LEAST_RADIUS_M)
    ends_m = np.column_stack([shore_m, shore_m + doubts_m]).view(np.float64).reshape(-1, 2, 2)
    low_m, high_m = ends_m.min(axis=(0, 1)) - radii_m.max() - 1, ends_m.max(axis=(0, 1)) + radii_m.max() + 1
    cell_m = max((high_m - low_m).max() / _MOST_CELLS, _FINEST_CELL_M)
    mask = np.zeros(np.ceil((high_m - low_m) / cell_m).astype(int), np.uint8)
    strokes = np.rint((ends_m - low_m)[..., ::-1] / cell_m).astype(np.int32, order="C")
    widths = np.maximum(np.rint(2 * radii_m / cell_m), 1).astype(int)
    for width in np.unique(widths).tolist():
        cv2.polylines(mask, list(strokes[widths == width]), False, 1, width)
    # Far points lie on separate rays, and the shore between them is in as much doubt.
    closing = cv2.getStructuringElement(cv2.MORPH_RECT, (2 * round(_CLOSED_GAP_M / 2 / cell_m) + 1,) * 2)
    return _contours(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, closing) > 0, complex(*low_m), cell_m)


def _contours(mask: np.ndarray, corner_m: complex, cell_m: float) -> list[Places]:
    """Smoothed, for a mask whose cell [i, j] lies at corner_m + (i + 1j j) cell_m."""
    found, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    rings = (contour[:, 0] @ (1j, 1) for contour in found if len(contour) > len(_SMOOTHING))
    smoothed = (np.convolve(np.concatenate([ring[-4:], ring]), _SMOOTHING, "valid") for ring in rings)
    return [np.asarray(corner_m + cell_m * ring[::2], complex) for ring in smoothed]
