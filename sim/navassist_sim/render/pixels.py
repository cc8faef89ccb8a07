"""Small operations on whole pictures. Layers are 8-bit with four channels, which OpenCV resamples fastest."""

import cv2
import numpy as np
from numpy.typing import ArrayLike


def noise(rng: np.random.Generator, rows: int, columns: int, cell_rows: float, cell_columns: float) -> np.ndarray:
    """Smooth noise of about unit deviation that tiles both ways, with features of the given size in pixels."""
    down, across = (int(np.clip(size / cell, 1, size)) for size, cell in ((rows, cell_rows), (columns, cell_columns)))
    grid = np.pad(rng.standard_normal((down, across), np.float32), 2, "wrap")
    top, left = round(2 * rows / down), round(2 * columns / across)
    field = cv2.resize(grid, (columns + 2 * left, rows + 2 * top), interpolation=cv2.INTER_CUBIC)
    return field[top:-top, left:-left]


def hsv(hue_deg: float, saturation: float, value: float) -> np.ndarray:
    """A colour as BGR from 0 to 255."""
    return cv2.cvtColor(np.array([[[hue_deg % 360, saturation, value]]], np.float32), cv2.COLOR_HSV2BGR)[0, 0] * 255


def to_bytes(values: np.ndarray, scale: float = 1.0) -> np.ndarray:
    """Scaled, rounded and clipped to 8 bits."""
    return cv2.convertScaleAbs(np.maximum(values, 0), alpha=scale)


def scaled(picture: np.ndarray, gain: np.ndarray, unit: int = 255) -> np.ndarray:
    """A picture times an 8-bit gain, in which `unit` means one."""
    return cv2.multiply(picture, gain, scale=1 / unit)


def mix(under: np.ndarray, over: np.ndarray, share: np.ndarray) -> None:
    """Blends `over` into `under` by one 8-bit channel, in which 255 is all of `over`."""
    shares = cv2.merge([share] * 4)
    over = scaled(over, shares)
    cv2.multiply(under, cv2.bitwise_not(shares, shares), under, 1 / 255)
    cv2.add(under, over, under)


def widened(picture: np.ndarray, columns: int) -> np.ndarray:
    """Stretched sideways, as `cv2.resize` would but in a third of the time."""
    scale = columns / picture.shape[1]
    stretch = np.array([[scale, 0, (scale - 1) / 2], [0, 1, 0]])
    return cv2.warpAffine(picture, stretch, (columns, len(picture)), borderMode=cv2.BORDER_REPLICATE)


def filled(colour: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """A layer of one BGR colour, or of one for each column. Its fourth channel is zero."""
    line = np.zeros((1, columns, 4), np.uint8)
    line[..., :3] = np.clip(colour, 0, 255)
    return cv2.repeat(line, rows, 1)


def tiled(tile: np.ndarray, x_m: np.ndarray, y_m: np.ndarray, origin_m: ArrayLike, px_per_m: float) -> np.ndarray:
    """Samples a square tile that repeats without end, at offsets from an origin."""
    size, maps = len(tile), []
    for offset_m, start in zip((x_m, y_m), np.asarray(origin_m) * px_per_m / size % 1, strict=True):
        # Wrapping here is several times quicker than leaving it to remap's border.
        turns = offset_m * np.float32(px_per_m / size) + np.float32(start)
        turns -= np.floor(turns)
        maps.append(turns * np.float32(size - 1))
    x, y = map(np.ascontiguousarray, np.broadcast_arrays(*maps))
    return cv2.remap(tile, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
