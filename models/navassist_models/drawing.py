"""A network's answer, drawn on its photo."""

import cv2
import numpy as np
from numpy.typing import NDArray

# BGR, from Okabe and Ito's palette, which colour-blind people can tell apart.
SKY_BLUE, PINK, YELLOW, VERMILION = (233, 180, 86), (167, 121, 204), (66, 228, 240), (0, 94, 213)


def water_mask(logits: NDArray[np.float32], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Where the water is, at a picture's own size."""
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


def overlay(
    picture: NDArray[np.uint8], water: NDArray[np.bool_], xy_px: tuple[float, float] | None
) -> NDArray[np.uint8]:
    """The picture with its water tinted, its shoreline traced, and its vanishing point ringed."""
    drawn = picture.copy()
    tint(drawn, water, SKY_BLUE, 0.3)
    pen = np.ones((max(2, picture.shape[1] // 400),) * 2, np.uint8)
    drawn[cv2.dilate(shoreline_pixels(water).view(np.uint8), pen) > 0] = YELLOW
    if xy_px:
        mark(drawn, xy_px, PINK)
    return drawn
