"""Folders of labelled photos: `images/`, with `masks/`, `vanishing_points.csv` or both."""

import csv
import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from navassist_models.errors import InputError
from navassist_models.pictures import list_pictures, read_mask, read_picture

POINTS_FILE = "vanishing_points.csv"


@dataclass(frozen=True)
class PointLabel:
    """Where a photo's channel leads, in its pixels; `xy_px` is None for a photo that shows no channel."""

    xy_px: tuple[float, float] | None
    confident: bool


@dataclass(frozen=True)
class Photo:
    """One photo of a labelled folder. `point` is None where it has no label, or an unsure one."""

    path: Path
    recording: str
    mask_path: Path | None
    point: PointLabel | None

    def read(self) -> tuple[NDArray[np.uint8], NDArray[np.bool_] | None]:
        """The picture and its water mask."""
        picture = read_picture(self.path)
        if self.mask_path is None:
            return picture, None
        mask = read_mask(self.mask_path)
        if mask.shape != picture.shape[:2]:
            sizes = [f"{shape[1]}x{shape[0]}" for shape in (mask.shape, picture.shape)]
            raise InputError(f"{self.mask_path}: the mask is {sizes[0]}, but its photo is {sizes[1]}")
        return picture, mask


def recording_of(path: Path) -> str:
    """A photo's name without its frame number; for a bare number, the names of its set's folders."""
    name = re.sub(r"[ _-]?\d+(\.\d+)?[LR]?$", "", path.stem)
    return name or "/".join(path.absolute().parts[-4:-2])


def _point_label(row: dict[str, str]) -> PointLabel | None:
    kind, confidence = row["kind"].lower(), row.get("confidence", "").lower() or "high"
    if confidence not in ("high", "low"):
        raise ValueError(f"confidence is {confidence!r}, not high or low")
    if kind not in ("channel", "none", "unsure"):
        raise ValueError(f"kind is {kind!r}, not channel, none or unsure")
    if kind != "channel":
        return None if kind == "unsure" else PointLabel(None, confidence == "high")
    x, y = float(row["x"]), float(row["y"])
    if not math.isfinite(x + y):
        raise ValueError("x and y must be finite")
    return PointLabel((x, y), confidence == "high")


def read_points(path: Path) -> dict[str, PointLabel | None]:
    """The labels of a `vanishing_points.csv`, by the photo's stem."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    rows = [(number, [cell.strip() for cell in row]) for number, row in enumerate(csv.reader(lines), 1)]
    rows = [(number, cells) for number, cells in rows if any(cells)]
    header = [name.lower() for name in rows[0][1]] if rows else []
    if not {"image", "kind", "x", "y"} <= set(header):
        raise InputError(f"{path}: the first line must name the columns image,kind,x,y, with commas between them")
    labels: dict[str, PointLabel | None] = {}
    for number, cells in rows[1:]:
        row = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
        stem = Path(row["image"]).stem
        try:
            if any(cells[len(header) :]):
                raise ValueError("more values than columns")
            label = _point_label(row)
            if labels.setdefault(stem, label) != label:
                raise ValueError(f"{row['image']} has another label on an earlier line")
        except ValueError as error:
            raise InputError(f"{path}: line {number}: {error}") from None
    return labels


def list_photos(folder: Path) -> list[Photo]:
    """The photos of a labelled folder. With a `masks` folder, every photo needs its mask."""
    if not (folder / "images").is_dir():
        raise InputError(f"{folder}: {'it has no folder named images' if folder.is_dir() else 'no such folder'}")
    paths = list_pictures(folder / "images")
    if not paths:
        raise InputError(f"{folder / 'images'}: no photos")
    masks: dict[str, Path] = {}
    if (folder / "masks").is_dir():
        masks = {path.stem: path for path in list_pictures(folder / "masks")}
        if missing := [path.name for path in paths if path.stem not in masks]:
            raise InputError(f"{folder / 'masks'}: no mask for {len(missing)} of the photos: {', '.join(missing[:5])}")
    points = read_points(folder / POINTS_FILE) if (folder / POINTS_FILE).exists() else {}
    return [Photo(path, recording_of(path), masks.get(path.stem), points.get(path.stem)) for path in paths]
