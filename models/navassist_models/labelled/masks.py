"""Water masks as people save them: 0/1, 0/255 or coloured, with a palette, transparency, soft edges or JPEG noise."""

import re
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageOps

from navassist.common.errors import InputError
from navassist.common.pictures import check_size

NONZERO = "nonzero"
"""In place of a colour: every colour but black is water."""
_JPEG_NOISE = 48
_SOFT_EDGE = np.ones((5, 5), np.uint8)

Colour = tuple[int, ...]
Pixels = NDArray[np.uint8]


def _colour(name: str) -> Colour:
    """Red, green and blue, from `blue`, `#0000ff`, `0,0,255` or a grey level such as `1`."""
    text = name.replace(" ", "")
    if re.fullmatch(r"\d+", text):
        text = f"{text},{text},{text}"
    try:
        colour: Colour = ImageColor.getrgb(f"rgb({text})" if "," in text else text)[:3]
    except ValueError:
        colour = (256,)
    if max(colour) > 255:
        raise InputError(f"--water {name}: not a colour such as blue, #0000ff or 0,0,255, nor a grey level up to 255")
    return colour


def _read(path: Path) -> tuple[Pixels, bool]:
    """The colours, with transparent pixels as black, and whether the format is lossy."""
    try:
        with Image.open(path) as image:
            check_size(*image.size, path)
            pixels = np.asarray(ImageOps.exif_transpose(image).convert("RGBA"))
            return pixels[..., :3] * (pixels[..., 3:] > pixels[..., 3].max() // 2), image.format == "JPEG"
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or 'damaged, or not a picture'}") from None


def _commonest(pixels: Pixels, where: NDArray[np.bool_]) -> list[Colour]:
    chosen = pixels[where]
    colours, counts = np.unique(chosen[:: 1 + len(chosen) // 500], axis=0, return_counts=True)
    return [tuple(colour) for colour in colours[np.argsort(-counts)[:5]].tolist()]


def _named(colours: list[Colour]) -> str:
    return ", ".join(str(r) if r == g == b else f"#{r:02x}{g:02x}{b:02x}" for r, g, b in colours)


def _near(pixels: Pixels, colour: Colour, tolerance: int) -> NDArray[np.bool_]:
    return np.asarray(cv2.inRange(pixels, np.subtract(colour, tolerance), np.add(colour, tolerance)) > 0)


def _in_jpeg(pixels: Pixels, colour: Colour) -> NDArray[np.bool_]:
    """JPEG smears colours over an edge, so beside sure water a pixel goes to the colour that it is nearer."""
    sure = _near(pixels, colour, _JPEG_NOISE)
    away = cv2.absdiff(pixels, np.full_like(pixels, colour)).max(axis=2)
    return sure | ((cv2.dilate(sure.view(np.uint8), _SOFT_EDGE) > 0) & (away < cv2.dilate(away, _SOFT_EDGE) // 2))


def read_levels(path: Path) -> Pixels:
    """A number for each pixel: its grey level or, in a coloured picture, the rank of its colour, with 0 for black."""
    pixels, lossy = _read(path)
    if lossy:
        raise InputError(f"{path}: JPEG cannot keep objects apart; save it as PNG")
    if (pixels == pixels[..., :1]).all():
        return pixels[..., 0]
    packed = pixels.astype(np.int32) @ np.array([65536, 256, 1], np.int32)
    return np.searchsorted(np.union1d(packed, [0]), packed).clip(max=255).astype(np.uint8)


def colours_in(path: Path) -> str:
    """A mask's commonest colours, as `--water` takes them."""
    pixels, _ = _read(path)
    return _named(_commonest(pixels, np.ones(pixels.shape[:2], bool)))


def read_water(path: Path, colour: str | None = None) -> NDArray[np.bool_]:
    """Where a mask has `colour`. Without one, the mask must be black and one other colour, which is the water."""
    pixels, lossy = _read(path)
    noise = _JPEG_NOISE * lossy
    if lossy and 0 < pixels.max() <= noise:
        raise InputError(f"{path}: JPEG cannot keep such small values apart; save the mask as PNG")
    black = _near(pixels, (0, 0, 0), noise)
    if colour and colour != NONZERO:
        return _in_jpeg(pixels, _colour(colour)) if lossy else _near(pixels, _colour(colour), 0)
    if colour or black.all():
        return ~black
    water = _commonest(pixels, ~black)[0]
    others = ~black & ~_near(pixels, water, noise)
    # A band of in-between values is a soft edge. A patch of them is another class, such as the sky.
    if cv2.erode(others.view(np.uint8), _SOFT_EDGE).any():
        raise InputError(f"{path}: it has several classes ({colours_in(path)}); name the water's with --water")
    strongest = int(np.argmax(water))
    return pixels[..., strongest] > water[strongest] // 2
