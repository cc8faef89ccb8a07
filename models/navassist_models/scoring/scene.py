"""Measuring the objects and the horizon against a photo's labels."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist_models.labelled.horizons import HorizonLabel
from navassist_models.labelled.regions import Regions
from navassist_models.percept import Box, Detection, Horizon, Percept

Predict = Callable[[NDArray[np.uint8]], Percept]

MISSED_DEG = 90.0
_LEAST_OVERLAP, _SLACK_PX = 0.3, 2
"""Two boxes match if their IoU reaches the first once each is widened by the second, at 640 wide."""
_VIEWS = ((0, 0), (-4, 3), (-2, -2), (2, 2), (4, -3))
"""Tilt and roll in degrees. The first is what the others are held against."""
_ZOOM = 1.4


@dataclass(frozen=True)
class Matched:
    """One photo's labelled objects and false detections. Lengths are in pixels at 640 wide."""

    sizes_px: list[float]
    """The longer side of each labelled box."""
    foot_errors_px: list[float | None]
    """For each; None where it was missed."""
    false: list[Box]
    missed: list[Box]


def _overlaps(boxes: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every pair, the IoU, and the share of the second that lies in the first."""
    sides = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    shared = sides.clip(0).prod(2)
    areas, other_areas = ((each[:, 2:] - each[:, :2]).prod(1) for each in (boxes, others))
    return shared / (areas[:, None] + other_areas - shared), shared / other_areas


def match(regions: Regions, detections: Sequence[Detection]) -> Matched:
    """One detection an object. A piece of a labelled object is not false, nor is what lies where labels are unsure."""
    from scipy.optimize import linear_sum_assignment

    scale, labelled = 640 / regions.objects.shape[1], list(regions.boxes().values())
    truth, given = (np.reshape(boxes, (-1, 4)) * scale for boxes in (labelled, [each.box_px for each in detections]))
    overlap, within = _overlaps(*(boxes + _SLACK_PX * np.array([-1, -1, 1, 1]) for boxes in (truth, given)))
    pairs = zip(*linear_sum_assignment(overlap * (overlap >= _LEAST_OVERLAP), maximize=True), strict=True)
    found = {int(one): int(other) for one, other in pairs if overlap[one, other] >= _LEAST_OVERLAP}

    def excused(index: int) -> bool:
        x0, y0, x1, y1 = (round(edge + 0.5) for edge in detections[index].box_px)
        part = np.s_[y0 : y1 + 1, x0 : x1 + 1]
        labelled_there = regions.objects[part] > 0
        doubtful = labelled_there if regions.unsure is None else labelled_there | (regions.unsure[part] > 0)
        return bool(index in found.values() or (within[:, index] > 0.5).any() or doubtful.mean() > 0.25)

    return Matched(
        sizes_px=(truth[:, 2:] - truth[:, :2]).max(1).tolist(),
        foot_errors_px=[abs(box[3] - given[found[i], 3]) if i in found else None for i, box in enumerate(truth)],
        false=[each.box_px for index, each in enumerate(detections) if not excused(index)],
        missed=[box for index, box in enumerate(labelled) if index not in found],
    )


@dataclass(frozen=True)
class Levelled:
    """The horizon's errors in one photo's views, in degrees of the camera's attitude."""

    pitch_deg: list[float]
    roll_deg: list[float]
    sigmas_off: list[float]
    """Each pitch error over the deviation that came with it."""
    tilt_deg: list[float]
    """How far it fails to follow each known tilt. This does not depend on the label."""


def _attitude_deg(line: np.ndarray, lens: np.ndarray) -> np.ndarray:
    """Pitch and roll, from the horizon as a homogeneous line in the picture."""
    x, y, z = lens.T @ line * np.sign(line[1])
    return np.degrees([math.atan2(z, math.hypot(x, y)), math.atan2(x, y)])


def _line(horizon: Horizon | HorizonLabel, columns: int) -> np.ndarray:
    # The best straight line through a parabola lies two thirds of the way to its middle.
    bow = (
        (horizon.middle_px - (horizon.left_px + horizon.right_px) / 2) * 2 / 3
        if isinstance(horizon, HorizonLabel)
        else 0
    )
    return np.cross((0, horizon.left_px + bow, 1), (columns - 1, horizon.right_px + bow, 1))


def level(picture: NDArray[np.uint8], label: HorizonLabel, lens: np.ndarray, predict: Predict) -> Levelled:
    """Tilts and zooms the photo exactly, so that no constant answer can do well."""
    rows, columns = picture.shape[:2]
    middle = np.array([(columns - 1) / 2, (rows - 1) / 2])
    zoomed = np.vstack([np.column_stack([_ZOOM * np.eye(2), (1 - _ZOOM) * middle]), (0, 0, 1)]) @ lens
    errors, sigmas_off = [], []
    for tilt_deg, roll_deg in _VIEWS:
        turn = zoomed @ cv2.Rodrigues(np.radians([tilt_deg, 0.0, roll_deg]))[0] @ np.linalg.inv(lens)
        view = cv2.warpPerspective(picture, turn, (columns, rows), borderMode=cv2.BORDER_REFLECT)
        if horizon := predict(np.asarray(view, np.uint8)).horizon:
            truth = np.linalg.solve(turn.T, _line(label, columns))
            errors.append(_attitude_deg(_line(horizon, columns), zoomed) - _attitude_deg(truth, zoomed))
            sigmas_off.append(abs(errors[-1][0]) / math.degrees(horizon.sigma_px / zoomed[1, 1]))
        else:
            errors.append(np.full(2, np.nan))
    pitch, roll = np.transpose(errors)
    pitch_deg, rolls_deg, tilts_deg = (
        np.nan_to_num(np.abs(each), nan=MISSED_DEG).tolist() for each in (pitch, roll, pitch[1:] - pitch[0])
    )
    return Levelled(pitch_deg, rolls_deg, sigmas_off, tilts_deg)
