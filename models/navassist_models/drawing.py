"""A network's answer, drawn on its photo."""

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist_models.percept import Box, Percept

# BGR, from Okabe and Ito's palette, which colour-blind people can tell apart.
SKY_BLUE, PINK, YELLOW, VERMILION = (233, 180, 86), (167, 121, 204), (66, 228, 240), (0, 94, 213)
GREEN = (115, 158, 0)


def water_mask(logits: NDArray[np.float32], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Where logits are positive, at a picture's own size."""
    return np.asarray(cv2.resize(logits, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR) > 0)


def shoreline_pixels(water: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The water's edge by the eight-neighbour Laplacian. Repeating the frame's border keeps that from counting."""
    kernel = np.array([[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]], np.float32)
    return np.asarray(cv2.filter2D(water.view(np.uint8), -1, kernel, borderType=cv2.BORDER_REPLICATE) > 0)


def tint(picture: NDArray[np.uint8], where: NDArray[np.bool_], colour: tuple[int, int, int], share: float) -> None:
    """Mixes a colour into part of a picture."""
    mixing = np.hstack([np.eye(3) * (1 - share), np.array(colour)[:, None] * share])
    cv2.copyTo(cv2.transform(picture, mixing), where.view(np.uint8), picture)


def mark(picture: NDArray[np.uint8], xy_px: tuple[float, float], colour: tuple[int, int, int]) -> None:
    """Rings a point."""
    centre, unit = (round(xy_px[0]), round(xy_px[1])), max(1, picture.shape[1] // 640)
    for ink, width in (((0, 0, 0), 4), (colour, 2)):
        cv2.circle(picture, centre, 8 * unit, ink, width * unit, cv2.LINE_AA)


def frame(picture: NDArray[np.uint8], box: Box, colour: tuple[int, int, int]) -> None:
    """Draws a box just outside a thing."""
    unit = max(1, picture.shape[1] // 640)
    x0, y0, x1, y1 = (round(edge + side * 2 * unit) for edge, side in zip(box, (-1, -1, 1, 1), strict=True))
    cv2.rectangle(picture, (x0, y0), (x1, y1), colour, 2 * unit)


def overlay(picture: NDArray[np.uint8], percept: Percept) -> NDArray[np.uint8]:
    """The picture with its water and own boat tinted, and its shoreline, horizon, objects and vanishing point drawn."""
    drawn, water, unit = (
        picture.copy(),
        water_mask(percept.water_logits, picture.shape),
        max(1, picture.shape[1] // 640),
    )
    tint(drawn, water, SKY_BLUE, 0.3)
    pen = np.ones((max(2, picture.shape[1] // 400),) * 2, np.uint8)
    drawn[cv2.dilate(shoreline_pixels(water).view(np.uint8), pen) > 0] = YELLOW
    if percept.own_boat_logits is not None:
        tint(drawn, water_mask(percept.own_boat_logits, picture.shape), GREEN, 0.5)
    if horizon := percept.horizon:
        ends = (0, round(horizon.left_px)), (picture.shape[1] - 1, round(horizon.right_px))
        for ink, width in (((0, 0, 0), 2), ((255, 255, 255), 1)):
            cv2.line(drawn, *ends, ink, width * unit, cv2.LINE_AA)
    for detection in percept.objects:
        frame(drawn, detection.box_px, VERMILION)
    if percept.point_px:
        mark(drawn, percept.point_px, PINK)
    return drawn
