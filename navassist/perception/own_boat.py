"""The part of the picture that the own boat fills, for a camera file that does not say."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

Outline = tuple[tuple[float, float], ...]

_MEMORY_S, _EVERY_S = 60.0, 1.0
# A pontoon that passes under the bow may be called the own boat too, but not for this share of the time.
_STEADY = 0.8
_LEAST_AREA = 0.004
_LEAST_FRAMES, _TEXT_BAND = 10, 0.17
_BELOW = 0.05
"""Between a catamaran's hulls, the outline runs this share of the height below the picture."""


class OwnBoatTracker:
    """Keeps what the network steadily calls the own boat, and that reaches the bottom of the picture."""

    def __init__(self) -> None:
        self._share: NDArray[np.float32] | None = None
        self._boat = np.zeros(0, bool)
        self._frames, self._t_s, self._traced_s = 0, 0.0, -math.inf
        self._outline: Outline = ()

    def overlay(self, logits: NDArray[np.float32]) -> NDArray[np.bool_]:
        """What a picture surely has of the boat, text or bars. Only text lies along the top or bottom, and at once."""
        steady = np.zeros(logits.shape, bool)
        if self._share is not None and self._share.shape == logits.shape and self._frames >= _LEAST_FRAMES:
            steady = self._share > _STEADY
        band = math.ceil(_TEXT_BAND * len(logits))
        steady[:band] = steady[-band:] = True
        return steady & (logits > 0)

    def update(self, t_s: float, logits: NDArray[np.float32]) -> Outline:
        """The corners, as shares of the picture's width and height. Empty if no part of the boat is in view."""
        if self._share is None or self._share.shape != logits.shape:
            self._share, self._frames = np.zeros(logits.shape, np.float32), 0
        self._frames += 1
        self._share += ((logits > 0) - self._share) * min(max(1 / self._frames, (t_s - self._t_s) / _MEMORY_S), 1)
        self._t_s = t_s
        if t_s - self._traced_s >= _EVERY_S or self._frames < 4:
            self._traced_s, boat = t_s, _reaching_bottom(self._share > _STEADY)
            if not np.array_equal(boat, self._boat):
                self._boat, self._outline = boat, trace(boat) if boat.any() else ()
        return self._outline


def trace(boat: NDArray[np.bool_]) -> Outline:
    """One polygon round all that lies under a mask's top edge, as shares of its width and height."""
    rows, columns = boat.shape
    filled = np.maximum.accumulate(np.vstack([boat, np.zeros((round(_BELOW * rows) + 2, columns), bool)]), axis=0)
    first, last = np.flatnonzero(boat.any(axis=0))[[0, -1]]
    filled[-2:, first : last + 1] = True
    contours, _ = cv2.findContours(filled.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cells = cv2.approxPolyDP(contours[0], 0.7, closed=True).reshape(-1, 2)
    return tuple((x, y) for x, y in ((cells + 0.5) / (columns, rows)).tolist())


def _reaching_bottom(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Those parts, a cell wider, since the water's edge round them is found more finely than they are."""
    if not mask[-1].any():
        return np.zeros_like(mask)
    _, parts, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    # Black bars run the whole height, and hide no water ahead.
    kept = (stats[:, cv2.CC_STAT_AREA] > _LEAST_AREA * mask.size) & (stats[:, cv2.CC_STAT_TOP] > 0)
    kept &= np.isin(np.arange(len(kept)), parts[-1][mask[-1]])
    return np.asarray(cv2.dilate(kept.take(np.asarray(parts, np.intp)).view(np.uint8), np.ones((3, 3), np.uint8)) > 0)
