"""A contact sheet of the photos that the networks did worst on."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist_models.drawing import PINK, SKY_BLUE, VERMILION, YELLOW, frame, mark, tint, water_mask
from navassist_models.scoring.measures import Measured
from navassist_models.scoring.scene import MISSED_DEG, Predict

TILE = (480, 270)
ACROSS = 4
KEY = (
    "Orange: land called water.  Blue: water called land.  Yellow ring: labelled point.  Pink ring: point found.  "
    "Yellow box: missed object.  Pink box: false object."
)


def _caption(text: str, width: int) -> NDArray[np.uint8]:
    strip = np.full((22, width, 3), 30, np.uint8)
    cv2.putText(strip, text, (5, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255), 1, cv2.LINE_AA)
    return strip


def _tile(measured: Measured, fault: str, predict: Predict) -> NDArray[np.uint8]:
    picture, truth = measured.photo.read()
    percept = predict(picture)
    if truth is not None:
        given = water_mask(percept.water_logits, picture.shape)
        tint(picture, given & ~truth, VERMILION, 0.65)
        tint(picture, truth & ~given, SKY_BLUE, 0.65)
    for xy_px, colour in ((measured.photo.point and measured.photo.point.xy_px, YELLOW), (percept.point_px, PINK)):
        if xy_px:
            mark(picture, xy_px, colour)
    if objects := measured.objects:
        for boxes, colour in ((objects.missed, YELLOW), (objects.false, PINK)):
            for box in boxes:
                frame(picture, box, colour)
    small = cv2.resize(picture, TILE, interpolation=cv2.INTER_AREA)
    return np.vstack([_caption(f"{fault}: {measured.photo.path.name}", TILE[0]), small])


def _point_fault(measured: Measured) -> tuple[float, str] | None:
    label = measured.photo.point
    if not label or not label.confident:
        return None
    if measured.found != bool(label.xy_px):
        return MISSED_DEG, "false point" if measured.found else "missed point"
    return None if measured.error_deg is None else (measured.error_deg, f"{measured.error_deg:.1f} deg")


def worst_sheet(measured: Sequence[Measured], predict: Predict) -> NDArray[np.uint8]:
    """The twelve worst shorelines, then the eight worst points, and the eight photos with the most wrong objects."""
    edges = [(m.edge_error_px, f"{m.edge_error_px:.1f} px", m) for m in measured if m.edge_error_px is not None]
    points = [(*fault, m) for m in measured if (fault := _point_fault(m))]
    objects = [
        (float(len(each.missed) + len(each.false)), f"{len(each.missed)} missed, {len(each.false)} false", m)
        for m in measured
        if (each := m.objects) and (each.missed or each.false)
    ]
    rows = [_caption(KEY, TILE[0] * ACROSS)]
    for faults, count in ((edges, 12), (points, 8), (objects, 8)):
        worst = sorted(faults, key=lambda fault: -fault[0])[:count]
        tiles = [_tile(one, text, predict) for _, text, one in worst]
        tiles += [np.zeros_like(tiles[0]) for _ in range(-len(tiles) % ACROSS)]
        rows += [np.hstack(tiles[start : start + ACROSS]) for start in range(0, len(tiles), ACROSS)]
    return np.vstack(rows)
