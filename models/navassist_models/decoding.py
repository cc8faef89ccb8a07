"""From the networks' outputs to a percept."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist_models.percept import Detection, Horizon, Percept, VanishingPoint

Logits = NDArray[np.float32]
_Cells = tuple[int, int, int, int]
"""Left, top, width and height in a grid."""

MAX_OBJECTS = 64
_PEAK_LOGIT = 0.8
"""A patch of positive logits is believed if any of them passes this."""
_GAP, _FOOTING = 0.025, 0.015
"""Shares of the picture's height: a break that a thin thing may have, and how far below it the water must begin."""
_LEAST_ISLAND = 5e-5
_LEAST_WATER = 0.005
"""Both are shares of the picture."""
_LONG_TAILS = 1.3
"""Widens the horizon's deviation, so that two of them hold 95 % of its errors on the training photos."""
_VAGUEST_HORIZON = 0.2
"""A deviation, as a share of the picture's height."""


def _pieces(mask: np.ndarray, mode: int) -> list[_Cells]:
    """The boxes of a mask's outlines, the lowest first. With `RETR_CCOMP`, only those of its holes."""
    outlines, tree = cv2.findContours(mask, mode, cv2.CHAIN_APPROX_SIMPLE)
    wanted = (outline for index, outline in enumerate(outlines) if mode != cv2.RETR_CCOMP or tree[0, index, 3] >= 0)
    return sorted(((x, y, w, h) for x, y, w, h in map(cv2.boundingRect, wanted)), key=lambda box: -box[1] - box[3])


def _detection(logits: Logits, cells: _Cells, shape: Sequence[int], *, footed: bool = True) -> Detection:
    """The foot is where the logits cross zero."""
    left, top, width, height = cells
    bottom, columns = top + height, slice(left, left + width)
    peak = float(logits[top:bottom, columns].max())
    # Closing gaps may have drawn the box on to the frame's edge.
    last = bottom - 1 - int((logits[top:bottom, columns][::-1] > 0).any(1).argmax())
    x = left + int(logits[last, columns].argmax())
    inside, below = float(logits[last, x]), float(logits[min(last + 1, len(logits) - 1), x])
    foot = last + (0.5 + inside / (inside - below) if -1e4 < below <= 0 < inside < 1e4 else 1)
    across, down = shape[1] / logits.shape[1], shape[0] / len(logits)
    box = (left * across - 0.5, top * down - 0.5, (left + width) * across - 0.5, foot * down - 0.5)
    return Detection(box, ((x + 0.5) * across - 0.5, box[3]) if footed else None, 1 / (1 + math.exp(-peak)))


def _objects(logits: Logits, water: Logits, own_boat: Logits, shape: Sequence[int]) -> Iterator[Detection]:
    mask = (logits > 0).view(np.uint8)
    if not cv2.hasNonZero(mask):
        return
    rows, stride = len(logits), len(logits) // len(own_boat)
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((2 * round(_GAP * rows / 2) + 1, 1), np.uint8))
    for left, top, width, height in _pieces(closed, cv2.RETR_EXTERNAL):
        bottom, right = top + height, left + width
        row, column = divmod(int(logits[top:bottom, left:right].argmax()), width)
        if (
            not logits[top + row, left + column] > _PEAK_LOGIT
            or own_boat[(top + row) // stride, (left + column) // stride] > 0
        ):
            continue
        lowest = min(bottom + math.ceil(_FOOTING * rows), rows - 1)
        afloat = bottom < rows and bool((water[bottom - 1 : lowest + 1, max(left - 1, 0) : right + 1] > 0).any())
        # What has only land beneath it is on the bank.
        if afloat or bottom == rows or own_boat[lowest // stride, (left + right) // 2 // stride] > 0:
            yield _detection(logits, (left, top, width, height), shape, footed=afloat)


def islands(water: Logits, shape: Sequence[int]) -> tuple[Detection, ...]:
    """Whatever has water all round it. That misses a thing in front of the shore, and takes a rock for an object."""
    # The outline of a hole runs along the water around it.
    holes = [(x + 1, y + 1, w - 2, h - 2) for x, y, w, h in _pieces((water > 0).view(np.uint8), cv2.RETR_CCOMP)]
    land = -water
    found = (
        _detection(land, (x, y, w, h), shape)
        for x, y, w, h in holes
        if np.count_nonzero(land[y : y + h, x : x + w] > 0) > _LEAST_ISLAND * land.size
    )
    return tuple(itertools.islice(found, MAX_OBJECTS))


def decode(outputs: Mapping[str, NDArray[np.float32]], shape: Sequence[int]) -> Percept:
    """`outputs` are the heads' without their batch axis, for a picture of this shape."""
    rows, columns = shape[:2]
    water = outputs["water"][0]
    x, y, spread, channel = outputs["point"].tolist()
    point = VanishingPoint(x * columns - 0.5, y * rows - 0.5, spread * columns) if channel > 0 else None
    if "objects" not in outputs:
        return Percept(water, point, islands(water, shape))
    own_boat = outputs["own_boat"][0]
    objects = tuple(itertools.islice(_objects(outputs["objects"][0], water, own_boat, shape), MAX_OBJECTS))
    left, right, sigma = (outputs["horizon"] * (1, 1, _LONG_TAILS)).tolist()
    seen = math.isfinite(left + right) and sigma < _VAGUEST_HORIZON and (water[::8, ::8] > 0).mean() > _LEAST_WATER
    horizon = Horizon(left * rows - 0.5, right * rows - 0.5, sigma * rows) if seen else None
    return Percept(water, point, objects, own_boat, horizon)
