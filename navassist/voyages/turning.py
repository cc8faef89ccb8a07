"""How fast the picture turns, from features followed between frames. It needs no network, and no channel in view."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from navassist.voyages.voyage import Moments

_WIDTH_PX = 320
# Frames closer than the first are passed over. Between frames further apart than the second, the boat may do anything.
_SHORTEST_S, _LONGEST_S = 0.08, 0.6
# The water moves by itself, and the own bow not at all, so only this share of the picture is followed, from the top.
_FOLLOWED = 0.65
_LEAST_FEATURES, _STILL_PX = 12, 0.03


def picture_turning(moments: Moments, roll_deg: float = 0.0) -> Iterator[tuple[float, float]]:
    """Each time, and the turn to starboard since the last, in picture widths; NaN where it could not be followed."""
    before, before_s = None, -math.inf
    for moment in moments:
        image, t_s = moment.frame.image, moment.frame.t_s
        if image is None or t_s - before_s < _SHORTEST_S:
            continue
        scale = _WIDTH_PX / image.shape[1]
        # Thinning first makes averaging a 4K frame cheap.
        stride = max(int(0.5 / scale), 1)
        thinned = cv2.resize(image, None, fx=1 / stride, fy=1 / stride, interpolation=cv2.INTER_NEAREST)
        size = _WIDTH_PX, min(max(round(image.shape[0] * scale), 16), 4 * _WIDTH_PX)
        grey = cv2.resize(cv2.cvtColor(thinned, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA)
        grey = np.ascontiguousarray(np.rot90(grey, -round(roll_deg / 90)))
        followed = before is not None and before.shape == grey.shape and t_s - before_s <= _LONGEST_S
        yield t_s, -_shift_px(before, grey) / _WIDTH_PX if before is not None and followed else math.nan
        before, before_s = grey, t_s


def _shift_px(before: np.ndarray, after: np.ndarray) -> float:
    """How far the scene dead ahead has moved to the right."""
    corners = cv2.goodFeaturesToTrack(before[: round(_FOLLOWED * len(before))], 80, 0.01, 7)
    if corners is None or len(corners) < _LEAST_FEATURES:
        return math.nan
    moved = _follow(corners, before, after)
    # Across a cut or a splash, a feature lands anywhere, and does not come back.
    found = np.abs(_follow(moved, after, before) - corners).max(axis=(1, 2)) < 1
    if found.sum() < _LEAST_FEATURES:
        return math.nan
    places, shifts = corners.reshape(-1, 2)[found], (moved - corners).reshape(-1, 2)[found]
    # What stands still while the rest sweeps past is a mast, or a windscreen's frame.
    moving = np.abs(shifts).max(axis=1) > _STILL_PX
    if moving.sum() >= _LEAST_FEATURES and np.ptp(np.sign(np.percentile(shifts[moving, 0], [10, 90]))) == 0:
        places, shifts = places[moving], shifts[moving]
    # Going ahead spreads the banks to either side, but hardly what lies near the middle.
    middle = np.abs(places[:, 0] - before.shape[1] / 2).argsort()[: max(len(places) // 4, _LEAST_FEATURES // 2)]
    return float(np.median(shifts[middle, 0]))


def _follow(places: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """What is lost is put far outside the picture."""
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, places, places.copy(), winSize=(13, 13), maxLevel=3)
    return np.where(found.reshape(-1, 1, 1), moved, np.float32(-1000))
