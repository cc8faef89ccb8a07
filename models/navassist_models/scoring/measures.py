"""One photo's measurements, and the figures for a group of them."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist_models import usvinland
from navassist_models.drawing import water_mask
from navassist_models.labelled import Photo
from navassist_models.labelled.regions import NOTHING_KNOWN, OBJECTS
from navassist_models.scoring.scene import MISSED_DEG, Levelled, Matched, Predict, level, match

Point = tuple[float, float]

MISSED_PX = 640.0
SIZES_PX = {"under_8": (0, 8), "8_to_16": (8, 16), "16_to_32": (16, 32), "over_32": (32, math.inf)}
TURNS_DEG = (-10, -5, 5, 10)


@dataclass(frozen=True)
class Measured:
    """What the networks made of one photo. Point fields are None without a confident label, or without a lens."""

    photo: Photo
    confusion: NDArray[np.int64] | None = None
    """Pixels by [true class, given class]; land is 0 and water 1."""
    edge_error_px: float | None = None
    found: bool = False
    right_cell: bool | None = None
    error_px: float | None = None
    error_deg: float | None = None
    turn_errors_deg: tuple[float, ...] = ()
    objects: Matched | None = None
    own_boat: tuple[int, int] = (0, 0)
    """In a photo that shows it: the pixels that both the label and the network have, and that either has."""
    horizon: Levelled | None = None


def lens_of(photo: Photo, shape: tuple[int, ...], hfov_deg: float | None) -> NDArray[np.float64] | None:
    """The camera matrix: from a field of view, or USVInland's own for photos named as its are."""
    rows, columns = shape[:2]
    if hfov_deg:
        focal, cx, cy = columns / 2 / math.tan(math.radians(hfov_deg) / 2), (columns - 1) / 2, (rows - 1) / 2
    elif re.fullmatch(r"[HNWX]\d\d_\d+", photo.recording) and columns == 2 * rows:
        focal, cx, cy = (value * columns / usvinland.SIZE[0] for value in (usvinland.FOCAL_PX, *usvinland.CENTRE_PX))
    else:
        return None
    return np.array([[focal, 0, cx], [0, focal, cy], [0, 0, 1]])


def _bearing_deg(point: Point, lens: NDArray[np.float64]) -> float:
    return math.degrees(math.atan2(point[0] - lens[0, 2], lens[0, 0]))


def _turn_errors_deg(
    picture: NDArray[np.uint8], point: Point, lens: NDArray[np.float64], predict: Predict
) -> list[float]:
    """How far the bearing fails to follow exact turns of the camera. The strip that a turn uncovers is black."""
    errors = []
    for turn_deg in TURNS_DEG:
        turn = lens @ cv2.Rodrigues(np.array([0, math.radians(turn_deg), 0]))[0] @ np.linalg.inv(lens)
        x, _, w = turn @ (*point, 1)
        if 0 <= x / w < picture.shape[1]:
            turned = predict(np.asarray(cv2.warpPerspective(picture, turn, picture.shape[1::-1]), np.uint8)).point_px
            moved_deg = _bearing_deg(turned, lens) - _bearing_deg(point, lens) if turned else math.inf
            errors.append(min(abs(moved_deg - turn_deg), MISSED_DEG))
    return errors


def measure(
    photo: Photo, predict: Predict, cell_edges: Sequence[Sequence[float]], hfov_deg: float | None, border_px: int
) -> Measured:
    """Runs the networks on a photo, and sets their answer against its labels."""
    picture, truth = photo.read()
    rows, columns = picture.shape[:2]
    percept, regions, lens = predict(picture), photo.regions(picture.shape), lens_of(photo, picture.shape, hfov_deg)
    point = percept.point_px
    fields: dict[str, Any] = {"found": point is not None}
    if truth is not None:
        border = round(border_px * columns / 640)
        inside = np.s_[border : rows - border, border : columns - border]
        truth, given = truth[inside], water_mask(percept.water_logits, picture.shape)[inside]
        known = regions.unsure is None or regions.unsure[inside] < NOTHING_KNOWN
        confusion = np.array([[np.count_nonzero(t & g & known) for g in (~given, given)] for t in (~truth, truth)])
        wrong = confusion[0, 1] + confusion[1, 0]
        fields |= {"confusion": confusion, "edge_error_px": float(wrong / max(1, truth.shape[1]) * 640 / columns)}
    if photo.point and photo.point.confident and (label := photo.point.xy_px):

        def cell(xy: Point) -> list[int]:
            axes = zip(cell_edges, xy, (columns, rows), strict=True)
            return [int(np.searchsorted(edges[1:-1], (value + 0.5) / size)) for edges, value, size in axes]

        fields["right_cell"] = point is not None and cell(point) == cell(label)
        fields["error_px"] = abs(point[0] - label[0]) * 640 / columns if point else MISSED_PX
        if lens is not None:
            fields["error_deg"] = abs(_bearing_deg(point, lens) - _bearing_deg(label, lens)) if point else MISSED_DEG
            fields["turn_errors_deg"] = tuple(_turn_errors_deg(picture, point, lens, predict)) if point else ()
    if OBJECTS in photo.region_paths:
        fields["objects"] = match(regions, percept.objects)
    if regions.own_boat.any() and percept.own_boat_logits is not None:
        given = water_mask(percept.own_boat_logits, picture.shape)
        fields["own_boat"] = np.count_nonzero(given & regions.own_boat), np.count_nonzero(given | regions.own_boat)
    horizon = photo.horizon or usvinland.horizon(photo.recording, picture.shape)
    # Networks that look for the own boat are those that look for the horizon.
    if horizon and horizon.confident and lens is not None and percept.own_boat_logits is not None:
        fields["horizon"] = level(picture, horizon, lens, predict)
    return Measured(photo, **fields)


def _percent(parts: Any, wholes: Any) -> float | None:
    """The mean of the ratios that exist."""
    ratios = [part / whole for part, whole in zip(np.ravel(parts), np.ravel(wholes), strict=True) if whole]
    return round(100 * float(np.mean(ratios)), 3) if ratios else None


def _statistic(function: Callable[[list[float]], Any], values: list[float]) -> float | None:
    return round(float(function(values)), 3) if values else None


def _object_figures(group: Sequence[Measured]) -> dict[str, float | None]:
    matched = [m.objects for m in group if m.objects]
    objects = [pair for each in matched for pair in zip(each.sizes_px, each.foot_errors_px, strict=True)]

    def recall(least_px: float, most_px: float) -> float | None:
        found = [error is not None for size_px, error in objects if least_px <= size_px < most_px]
        return _percent(sum(found), len(found))

    return {
        "objects": len(objects),
        "recall": recall(8, math.inf),
        **{f"recall_{name}_px": recall(*sizes) for name, sizes in SIZES_PX.items()},
        "false_objects": _statistic(np.mean, [len(each.false) for each in matched]),
        "foot_error_px": _statistic(np.median, [error for _, error in objects if error is not None]),
        "own_boat_iou": _percent(*(sum(m.own_boat[part] for m in group) for part in (0, 1))),
    }


def _horizon_figures(group: Sequence[Measured]) -> dict[str, float | None]:
    levelled = [m.horizon for m in group if m.horizon]
    pitch, roll, tilt, off = (
        [value for each in levelled for value in getattr(each, name)]
        for name in ("pitch_deg", "roll_deg", "tilt_deg", "sigmas_off")
    )
    return {
        "horizons": len(levelled),
        "horizon_median_deg": _statistic(np.median, pitch),
        "horizon_p95_deg": _statistic(lambda errors: np.percentile(errors, 95), pitch),
        "horizon_roll_deg": _statistic(np.median, roll),
        "tilt_error_deg": _statistic(np.median, tilt),
        "within_2_sigma": _percent(sum(each <= 2 for each in off), len(off)),
    }


def figures(group: Sequence[Measured]) -> dict[str, float | None]:
    """The group's figures, with pixels pooled over its photos. Shares are in percent; None where labels are lacking."""
    confusion = sum((m.confusion for m in group if m.confusion is not None), np.zeros((2, 2), np.int64))
    right, true, given = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    channels = [m for m in group if m.right_cell is not None]
    others = [m for m in group if m.photo.point and m.photo.point.confident and not m.photo.point.xy_px]
    errors = [m.error_deg for m in channels if m.error_deg is not None]
    return {
        "photos": len(group),
        "dice": _percent(2 * right[1], true[1] + given[1]),
        "miou": _percent(right, true + given - right),
        "mpa": _percent(right, true),
        "pixel_accuracy": _percent(right.sum(), true.sum()),
        "edge_error_px": _statistic(np.mean, [m.edge_error_px for m in group if m.edge_error_px is not None]),
        "land_called_water": _percent(confusion[0, 1], true[0]),
        "channels": len(channels),
        "cell_accuracy": _percent(sum(bool(m.right_cell) for m in channels), len(channels)),
        "median_error_px": _statistic(np.median, [m.error_px for m in channels if m.error_px is not None]),
        "median_error_deg": _statistic(np.median, errors),
        "within_5_deg": _percent(sum(error <= 5 for error in errors), len(errors)),
        "turn_error_deg": _statistic(np.median, [error for m in channels for error in m.turn_errors_deg]),
        "missed_points": sum(not m.found for m in channels),
        "non_channels": len(others),
        "false_points": sum(m.found for m in others),
        **_object_figures(group),
        **_horizon_figures(group),
    }


def report(measured: Sequence[Measured], trained_on: frozenset[str]) -> dict[str, Any]:
    """Figures overall, for the recordings that training saw and did not see, and for each recording."""
    by_recording: dict[str, list[Measured]] = {}
    for one in measured:
        by_recording.setdefault(one.photo.recording, []).append(one)
    seen = [one for one in measured if one.photo.recording in trained_on]
    unseen = [one for one in measured if one.photo.recording not in trained_on]
    return {
        "overall": figures(measured),
        "unseen": figures(unseen) if unseen else None,
        "seen": figures(seen) if seen else None,
        "recordings": {name: {"seen": name in trained_on} | figures(group) for name, group in by_recording.items()},
    }
