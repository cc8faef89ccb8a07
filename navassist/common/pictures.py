"""Finding, reading and writing picture files. A picture is rows x columns x 3 of uint8, in OpenCV's BGR order."""

import io
import re
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from navassist.common.errors import InputError

SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"})
MAX_PIXELS = 8192 * 8192

_AS_STORED = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH


def natural_key(path: Path) -> list[int | str]:
    """Sorts frame2 before frame10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", path.name.casefold()))]


def list_pictures(folder: Path) -> list[Path]:
    """The pictures directly in a folder, in natural order, without hidden files."""
    try:
        found = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and path.name[0] != "."]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    return sorted(found, key=lambda path: (natural_key(path), path.name))


def check_size(width: int, height: int, source: object) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{source}: {width}x{height} is over the limit of {MAX_PIXELS:,} pixels")


def to_8_bits(picture: np.ndarray) -> NDArray[np.uint8]:
    """Cameras put 10, 12 or 14 bits in 16, at either end, so a deep picture is scaled by the bits that it uses."""
    if picture.dtype == np.uint8:
        return picture
    if picture.dtype.kind == "f":
        picture = np.nan_to_num(picture, posinf=0).clip(0)
    brightest = float(picture.max())
    white = next((2**bits - 1 for bits in (8, 10, 12, 14, 16) if brightest < 2**bits), brightest)
    if picture.dtype.kind == "f" and brightest <= 2:
        white = 1
    return np.asarray(cv2.convertScaleAbs(picture, alpha=255 / white), np.uint8)


def _read(path: Path) -> bytes:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not data:
        raise InputError(f"{path}: the file is empty")
    return data


def _decode(data: bytes, source: object) -> np.ndarray:
    # OpenCV cannot give a size without decoding, and a small file may unpack to gigabytes. Pillow reads the header.
    try:
        size = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")).size
    except Image.DecompressionBombError:
        raise InputError(f"{source}: far over the limit of {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError):
        size = 0, 0
    check_size(*size, source)
    with suppress(cv2.error):
        if (picture := cv2.imdecode(np.frombuffer(data, np.uint8), _AS_STORED)) is not None:
            return picture
    raise InputError(f"{source}: damaged, or not a picture")


def decode_picture(data: bytes, source: object) -> NDArray[np.uint8]:
    """A picture file's bytes as 8-bit BGR, turned as its EXIF says. `source` is what an error names."""
    picture = to_8_bits(_decode(data, source))
    return picture if picture.ndim == 3 else np.asarray(cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR), np.uint8)


def read_picture(path: Path) -> NDArray[np.uint8]:
    """A picture file as 8-bit BGR, whether it is grey, deep or has an alpha channel."""
    return decode_picture(_read(path), path)


def read_mask(path: Path) -> NDArray[np.bool_]:
    """A water mask: nonzero is water."""
    # Grey conversion or a cut to 8 bits would round a mask of ones to zero.
    mask = _decode(_read(path), path)
    return mask.max(axis=2) > 0 if mask.ndim == 3 else mask > 0


def write_picture(path: Path, picture: np.ndarray) -> None:
    """Writes in the format that the suffix names."""
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
