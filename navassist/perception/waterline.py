"""The shoreline in the picture, from water logits."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist.common.arrays import Array
from navassist.geometry.camera import Camera
from navassist.perception.upright import from_upright

# Ranges come from the rows. More columns than this add time, not accuracy.
MAX_COLUMNS = 320
# Both are shares of the picture's height. Land along the bottom is an obstacle if it is in each of these rows, and the
# margin is how far the bow's edge in a mask may stray from its outline.
_BORDER_ROWS = np.array([[0.02], [0.04], [0.06]])
_BOW_MARGIN = 0.01
# Shares of the camera's height. What does not reach the second is not shore.
_HEIGHTS = np.array([[0.07], [0.14]])
# What hides the first share of the water behind it stands in the water. What hides the second is one with the shore.
_STANDING, _JOINED = 0.3, 0.88
# Of the surest water in the picture.
_SURE = 0.25


@dataclass(frozen=True, slots=True)
class Waterline:
    """Where land stands in the water: at most one point a column, the nearest, from port to starboard."""

    pixels: Array
    """N x 2, in pixels of the frame as it came."""
    columns: NDArray[np.intp]
    """Each point's column in the grid that was searched. Neighbours differ by 1."""
    blocked: NDArray[np.bool_]
    """Where something nearer still runs out of the bottom of the frame, so that its own waterline is not seen."""
    step_px: float
    """The height of one row of logits."""
    water_share: float
    islands: NDArray[np.bool_] = field(default_factory=lambda: np.empty(0, bool))
    """Where it is a thing with water beyond: a buoy, a low boat, or a patch of reflection."""
    behind: Array = field(default_factory=lambda: np.empty((0, 2)))
    """For each of those, the pixel of the shore behind it."""


class WaterlineFinder:
    """Finds the waterline in logits of one shape, for a camera that `for_frame` has sized."""

    def __init__(self, camera: Camera, shape: tuple[int, ...]) -> None:
        self.shape = shape
        self._cell_px = np.array([camera.width, camera.height], float) / shape[::-1]
        # A camera may be mounted on its side or upside down. The search needs the sky at the top.
        self._turns = camera.quarter_turns
        self._stride = math.ceil(shape[1 - self._turns % 2] / MAX_COLUMNS)

        bow = np.zeros(shape, np.uint8)
        if camera.bow_outline_px:
            corners = (np.array(camera.bow_outline_px) + 0.5) / self._cell_px - 0.5
            cv2.fillPoly(bow, [corners.round().clip(-1e6, 1e6).astype(np.int32)], 1)
            margin = 2 * math.ceil(_BOW_MARGIN * min(shape)) + 1
            bow[:] = cv2.dilate(bow, np.ones((margin, margin), np.uint8))
        self._in_view = np.ascontiguousarray(1 - self._upright(bow))
        rows, self._area = len(self._in_view), max(cv2.countNonZero(self._in_view), 1)
        self._nearest_rows = (
            rows - 1 - self._in_view[::-1].argmax(axis=0) - np.ceil(_BORDER_ROWS * rows).astype(np.intp)
        )

    def __call__(self, logits: NDArray[np.float32]) -> Waterline:
        logits = self._upright(logits)
        water = np.greater(logits, 0, order="C").view(np.uint8)
        wet_in_view = water & self._in_view

        # Of the water's edge, only the pixels with land above them lie on the water: a post's sides and top do not.
        # They are the Laplacian's shoreline without those, and are found in a third of its time.
        above, columns = np.divmod(np.flatnonzero(wet_in_view[1:] > water[:-1]), water.shape[1])
        highest = np.full(water.shape[1], len(water))
        np.minimum.at(highest, columns, above)
        standing = joined = above == highest[columns]
        if not joined.all():
            # What stands in the water hides a share of the water behind it, even where a network shreds it. Litter
            # hides next to none, and a network is unsure of the specks that it finds in reflections.
            far, sums = highest[columns], cv2.integral(water[: above[-1] + 1])
            wet = sums[above + 1, columns + 1] - sums[above + 1, columns] - sums[far, columns + 1] + sums[far, columns]
            joined = wet <= (1 - _JOINED) * (above - far)
            inside = logits[above - (_HEIGHTS * (above - far)).astype(np.intp), columns]
            sure = (inside.max(axis=0) <= 0) & (inside.min(axis=0) < -_SURE * logits[::4, ::4].max())
            standing = sure | (wet <= (1 - _STANDING) * (above - far))
        lowest, lowest_joined = np.full((2, water.shape[1]), -1)
        np.maximum.at(lowest, columns[standing], above[standing])
        np.maximum.at(lowest_joined, columns[joined], above[joined])
        columns = np.flatnonzero(lowest >= 0)
        rows = lowest[columns]
        islands = rows > lowest_joined[columns]
        pixels = self._pixels(
            logits, np.append(rows, lowest_joined[columns[islands]]), np.append(columns, columns[islands])
        )
        return Waterline(
            pixels=pixels[: len(rows)],
            columns=columns,
            blocked=~water[np.maximum(self._nearest_rows[:, columns], rows + 1), columns].any(axis=0),
            islands=islands,
            behind=pixels[len(rows) :],
            step_px=float(self._cell_px[1 - self._turns % 2]),
            water_share=cv2.countNonZero(wet_in_view) / self._area,
        )

    def _pixels(self, logits: np.ndarray, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Array:
        """The edge is where the logits cross zero. The limits keep a broken network's infinities out of it."""
        land, wet = np.fmax(logits[rows, columns], -1e4), np.fmin(logits[rows + 1, columns], 1e4)
        x, y = columns * self._stride + self._stride // 2, rows + land / (land - wet)
        return (from_upright(np.array([x, y]).T, self._turns, self.shape) + 0.5) * self._cell_px - 0.5

    def _upright(self, grid: np.ndarray) -> np.ndarray:
        return (np.rot90(grid, -self._turns) if self._turns else grid)[:, self._stride // 2 :: self._stride]
