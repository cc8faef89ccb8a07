"""A frame with the calibration drawn on it, for a person to judge."""

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist.common.arrays import Array
from navassist.geometry.camera import Camera
from navassist_models.drawing import PINK, SKY_BLUE, VERMILION, YELLOW, tint

_WIDTH_PX = 1280
_RINGS_M = (1, 2, 3, 5, 10, 20, 50)
_LABEL_GAP_PX = 18
_AROUND_RAD = np.radians(np.arange(-180, 180.1, 0.5))
_AROUND = np.column_stack([np.cos(_AROUND_RAD), np.sin(_AROUND_RAD)])

Colour = tuple[int, int, int]


def draw_check(
    picture: NDArray[np.uint8], camera: Camera, hull_rad: tuple[float, float], caption: list[str]
) -> NDArray[np.uint8]:
    """The own bow, the horizon, the line dead ahead and range rings, as far as the camera's figures give them."""
    size = _WIDTH_PX, round(_WIDTH_PX * picture.shape[0] / picture.shape[1])
    drawn, camera = (
        np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8),
        camera.for_frame(*size),
    )
    if camera.bow_outline_px:
        outline = np.array([*camera.bow_outline_px, camera.bow_outline_px[0]])
        inside = cv2.fillPoly(np.zeros(size[::-1], np.uint8), [outline.round().astype(np.int32)], 1)
        tint(drawn, np.asarray(inside > 0), VERMILION, 0.3)
        _line(drawn, outline, VERMILION)
    if camera.has_field_of_view and camera.pitch_deg is not None:
        _draw_water(drawn, camera, camera.level_from_camera(*hull_rad))
    strip = np.zeros((12 + 24 * len(caption), _WIDTH_PX, 3), np.uint8)
    for row, text in enumerate(caption):
        _write(strip, text, (10, 24 + 24 * row), (255, 255, 255))
    return np.vstack([drawn, strip])


def _draw_water(drawn: NDArray[np.uint8], camera: Camera, level_from_camera: Array) -> None:
    horizon = camera.pixels(np.column_stack([_AROUND, 0 * _AROUND_RAD]) @ level_from_camera)
    _line(drawn, horizon, PINK)
    if len(seen := _in_view(drawn, horizon)):
        _write(drawn, "horizon", seen[len(seen) // 10] - (0, 10), PINK)
    down_rad = np.radians(np.arange(90.0))
    _line(
        drawn,
        camera.pixels(np.column_stack([np.cos(down_rad), 0 * down_rad, np.sin(down_rad)]) @ level_from_camera),
        SKY_BLUE,
    )
    last_px = np.full(2, np.inf)
    for range_m in _RINGS_M if camera.height_m else ():
        ring = camera.from_water(range_m * _AROUND, level_from_camera)
        # Far rings crowd against the horizon, and would hide it.
        if len(seen := _in_view(drawn, ring)) and np.linalg.norm(seen[len(seen) // 2] - last_px) > _LABEL_GAP_PX:
            last_px = seen[len(seen) // 2]
            _line(drawn, ring, YELLOW)
            _write(drawn, f"{range_m} m", last_px + np.array([40, 16]), YELLOW)


def _in_view(drawn: NDArray[np.uint8], pixels: Array) -> Array:
    return pixels[((pixels >= 0) & (pixels < drawn.shape[1::-1])).all(axis=1)]


def _line(drawn: NDArray[np.uint8], pixels: Array, colour: Colour) -> None:
    """Through the points that have a pixel, to a sixteenth of one."""
    segments = np.stack([pixels[:-1], pixels[1:]], axis=1)
    segments = (segments[(np.abs(segments) < 1e4).all(axis=(1, 2))] * 16).round().astype(np.int32)
    for ink, width in (((0, 0, 0), 2), (colour, 1)):
        cv2.polylines(drawn, list(segments), False, ink, width, cv2.LINE_AA, shift=4)


def _write(drawn: NDArray[np.uint8], text: str, at_px: Array | tuple[int, int], colour: Colour) -> None:
    x, y = round(at_px[0]), round(at_px[1])
    for ink, shift in (((0, 0, 0), 1), (colour, 0)):
        cv2.putText(drawn, text, (x + shift, y + shift), cv2.FONT_HERSHEY_SIMPLEX, 0.55, ink, 1, cv2.LINE_AA)
