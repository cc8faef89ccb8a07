"""Finding, reading and writing picture files. A picture is rows x columns x 3 of uint8, in OpenCV's BGR order."""

import re
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist_models.errors import InputError

SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"})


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


def _decode(path: Path, flags: int) -> np.ndarray:
    try:
        data = np.fromfile(path, np.uint8)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if data.size == 0:
        raise InputError(f"{path}: the file is empty")
    picture = cv2.imdecode(data, flags)
    if picture is None:
        raise InputError(f"{path}: damaged, or not a picture")
    return picture


def read_picture(path: Path) -> NDArray[np.uint8]:
    """A picture file as 8-bit BGR."""
    return _decode(path, cv2.IMREAD_COLOR)


def read_mask(path: Path) -> NDArray[np.bool_]:
    """A water mask: nonzero is water."""
    # Grey conversion or a cut to 8 bits would round a mask of ones to zero.
    mask = _decode(path, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    return mask.max(axis=2) > 0 if mask.ndim == 3 else mask > 0


def write_picture(path: Path, picture: np.ndarray) -> None:
    """Writes in the format that the suffix names."""
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
