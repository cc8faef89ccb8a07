"""The horizon in a photo whose water runs to the sea's edge or a far shore."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist_models.labelled.horizons import HorizonLabel

_TOLERANCE = 0.004
"""Of the photo's width."""
_LEAST_SUPPORT, _AMPLE_SUPPORT = 0.45, 0.7
"""Shares of the columns in which the top of the water lies on the line."""
_STEEPEST = 0.45


def far_edge(water: NDArray[np.bool_]) -> HorizonLabel | None:
    """The straight line that most of the water's top follows and none of it rises above, if there is one."""
    columns = water.shape[1]
    x = np.flatnonzero(water.any(0) & ~water[0])
    if len(x) < _LEAST_SUPPORT * columns:
        return None
    y = water.argmax(0)[x] - 0.5
    on = np.zeros(len(x), bool)
    hull = cv2.convexHull(np.column_stack([x, y]).astype(np.float32))[:, 0]
    for (x0, y0), (x1, y1) in pairwise([*hull, hull[0]]):
        below = y - y0 - (x - x0) * (y1 - y0) / (x1 - x0) if x1 != x0 else -y
        near = below < 2 * _TOLERANCE * columns
        if below.min() > -0.1 and near.sum() > on.sum():
            on = near
    if on.sum() < _LEAST_SUPPORT * columns:
        return None
    line = np.polyfit(x[on], y[on], 1)
    left, middle, right = np.polyval(line, np.array([0, 0.5, 1]) * (columns - 1)).tolist()
    return HorizonLabel(left, middle, right, on.sum() > _AMPLE_SUPPORT * columns) if abs(line[0]) < _STEEPEST else None
