"""Sparse optical flow: corners of the land, followed from one picture to the next."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist.common.arrays import Array
from navassist.perception.percept import Percept

LEAST_CORNERS = 12
_CORNERS, _WINDOW_PX = 70, 11
_WIDEST_MOVER = 0.2
_AREA_PX = 320 * 160
_REDETECT_S, _SHORTEST_S, _LONGEST_S = 0.5, 0.002, 1.2
_EAGER_S, _SAMPLE_S = 10.0, 2.0
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)


@dataclass(frozen=True, slots=True)
class Flow:
    """Where some corners were `dt_s` ago, and where they are now: N x 2, in pixels of the frame as it came."""

    before_px: Array
    after_px: Array
    dt_s: float
    step_px: float
    """The size of the pixels that they were followed in."""


class FlowTracker:
    """Water and small things afloat move by themselves, and the own boat not at all, so those are not followed."""

    def __init__(self) -> None:
        self._grey: np.ndarray | None = None
        self._corners: np.ndarray = np.empty((0, 2), np.float32)
        self._t_s = self._detected_s = -math.inf

    def follow(self, image: NDArray[np.uint8], t_s: float, percept: Percept, *, every_frame: bool) -> Flow | None:
        """Unless `every_frame`, it only samples a pair of pictures now and then, and more often at first."""
        stale = t_s - self._detected_s >= (_REDETECT_S if every_frame or t_s < _EAGER_S else _SAMPLE_S)
        if not (every_frame or stale or len(self._corners)):
            return None
        before, corners, dt_s = self._grey, self._corners, t_s - self._t_s
        grey = self._grey = _shrunk(image)
        flow, self._t_s, self._corners = None, t_s, corners[:0]
        if (
            before is not None
            and before.shape == grey.shape
            and len(corners) >= LEAST_CORNERS
            and _SHORTEST_S <= dt_s <= _LONGEST_S
        ):
            window = (_WINDOW_PX, _WINDOW_PX)
            moved, found, _ = cv2.calcOpticalFlowPyrLK(
                before, grey, corners, corners.copy(), None, None, window, 3, _UNTIL
            )
            margin = _WINDOW_PX // 2
            kept = (found[:, 0] > 0) & ((moved > margin) & (moved < np.subtract(grey.shape[::-1], margin + 1))).all(
                axis=1
            )
            scale = np.divide(image.shape[1::-1], grey.shape[::-1])
            flow = Flow((corners[kept] + 0.5) * scale - 0.5, (moved[kept] + 0.5) * scale - 0.5, dt_s, float(scale[0]))
            self._corners = moved[kept] if every_frame else corners[:0]
        if stale or (every_frame and len(self._corners) < 0.7 * len(corners)):
            self._corners, self._detected_s = _corners(grey, percept, grey.shape[1] / image.shape[1]), t_s
        return flow


def _shrunk(image: NDArray[np.uint8]) -> np.ndarray:
    """By way of twice the size, which costs the same for any frame."""
    scale = math.sqrt(_AREA_PX / (image.shape[0] * image.shape[1]))
    width, height = (min(max(round(scale * side), 2 * _WINDOW_PX), 640) for side in image.shape[1::-1])
    grey = cv2.cvtColor(cv2.resize(image, (2 * width, 2 * height)), cv2.COLOR_BGR2GRAY)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)


def _corners(grey: np.ndarray, percept: Percept, scale: float) -> np.ndarray:
    land = np.ones(grey.shape, np.uint8)
    for logits, margin in ((percept.water_logits, 5), (percept.own_boat_logits, 2 * _WINDOW_PX)):
        if logits is not None:
            other = cv2.resize(logits, grey.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
            land[cv2.dilate(other.view(np.uint8), np.ones((margin, margin), np.uint8)) > 0] = 0
    for each in percept.objects:
        x0, y0, x1, y1 = (round(edge * scale) for edge in each.box_px)
        if x1 - x0 < _WIDEST_MOVER * grey.shape[1]:
            cv2.rectangle(land, (x0 - 4, y0 - 4), (x1 + 4, y1 + 4), 0, cv2.FILLED)
    x, y, width, height = cv2.boundingRect(land)
    part = np.s_[y : y + height, x : x + width]
    found = (
        cv2.goodFeaturesToTrack(grey[part], _CORNERS, 0.003, _WINDOW_PX, mask=land[part], blockSize=5)
        if width
        else None
    )
    return np.empty((0, 2), np.float32) if found is None else found.reshape(-1, 2) + np.array([x, y], np.float32)
