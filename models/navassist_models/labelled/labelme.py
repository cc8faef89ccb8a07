"""LabelMe's JSON files: reading what a user drew, and writing a network's answer as a draft."""

import base64
import difflib
import io
import json
import math
import re
import unicodedata
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from pydantic import BaseModel, Field

from navassist.common.errors import InputError
from navassist.common.yaml_files import validate
from navassist_models.labelled.points import PointLabel

MAX_BYTES = 100_000_000
"""LabelMe may put the whole photo in the file."""
WATER, LAND, POINT = "water", "land", "vanishing_point"
NO_WATER, NO_CHANNEL = "no_water", "no_channel"
_MOST_CORNERS = 40
_FEWEST_POINTS = {"polygon": 3, "oriented_rectangle": 3, "rectangle": 2, "circle": 2, "mask": 2}
"""Of each kind of shape that covers an area."""

_Pixels = Annotated[float, Field(ge=-1e6, le=1e6)]


def _plain(label: str) -> str:
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFC", label).strip().casefold())


class _Shape(BaseModel):
    label: str
    points: list[tuple[_Pixels, _Pixels]] = Field(min_length=1)
    shape_type: str | None = None
    mask: str | None = None

    @property
    def kind(self) -> str:
        return self.shape_type or "polygon"

    def covers(self, size: tuple[int, int]) -> NDArray[np.bool_]:
        """The same pixels as in LabelMe's own export."""
        canvas = Image.new("1", size)
        pen, corners = ImageDraw.Draw(canvas), np.array(self.points)
        if self.kind == "rectangle":
            pen.rectangle((*corners.min(0), *corners.max(0)), fill=1)
        elif self.kind == "circle":
            pen.circle(self.points[0], math.dist(*self.points[:2]), fill=1)
        elif self.kind == "mask":
            patch = Image.open(io.BytesIO(base64.b64decode(self.mask or ""))).convert("L")
            canvas.paste(Image.fromarray(np.asarray(patch) > 0), (int(corners[0, 0]), int(corners[0, 1])))
        else:
            pen.polygon(self.points, fill=1)
        return np.array(canvas)


class _File(BaseModel):
    shapes: list[_Shape] = Field([], max_length=1000)
    """Some cameras put JSON of their own beside each photo. It has none, so it says nothing."""
    flags: dict[str, bool] | None = None
    columns: int | None = Field(None, alias="imageWidth")
    rows: int | None = Field(None, alias="imageHeight")
    navassist_draft: int | None = None


@dataclass(frozen=True)
class Drawn:
    """What one file says."""

    path: Path
    size: tuple[int, int] | None
    """Columns and rows of the photo that it was drawn on."""
    areas: list[tuple[_Shape, bool]] | None
    """Each with whether it is water. None where the file says nothing about water."""
    point: PointLabel | None
    draft: bool

    def mask(self, size: tuple[int, int]) -> NDArray[np.bool_]:
        """Smaller shapes lie over larger ones, so a boat cuts its hole in the water whichever was drawn first."""
        water = np.zeros(size[::-1], bool)
        try:
            for shape, wet in sorted(self.areas or (), key=lambda area: -np.count_nonzero(area[0].covers(size))):
                water[shape.covers(size)] = wet
        except (OSError, ValueError):
            raise InputError(f"{self.path}: the picture inside a mask shape is damaged") from None
        return water


def _checksum(shapes: list[_Shape], flags: dict[str, bool]) -> int:
    return zlib.crc32(repr(([(shape.label, shape.points) for shape in shapes], sorted(flags.items()))).encode())


def _areas(shapes: list[_Shape], flags: set[str], water: str) -> list[tuple[_Shape, bool]] | None:
    for shape in shapes:
        label = _plain(shape.label)
        if label != water and shape.kind in _FEWEST_POINTS and difflib.get_close_matches(label, [water], cutoff=0.75):
            raise ValueError(f"a shape is labelled {shape.label!r}; did you mean {water}?")
        if len(shape.points) < _FEWEST_POINTS.get(shape.kind, math.inf if label == water else 0):
            raise ValueError(f"the {shape.kind} labelled {shape.label!r} encloses nothing; draw a polygon")
    areas = [(shape, _plain(shape.label) == water) for shape in shapes if shape.kind in _FEWEST_POINTS]
    labels = {_plain(shape.label) for shape, _ in areas}
    if water in labels or NO_WATER in flags or labels == {LAND}:
        return areas
    if labels:
        raise ValueError(
            f"no shape is labelled {water}, only {', '.join(sorted(labels))}; name the water's label with --water, "
            f"or for a photo without water label its shapes {LAND}"
        )
    return None


def _point(shapes: list[_Shape], flags: set[str]) -> PointLabel | None:
    points = [shape for shape in shapes if shape.kind == "point"]
    named = [shape for shape in points if _plain(shape.label) in (POINT, "vanishingpoint", "vp")]
    if len(named) > 1:
        raise ValueError(f"{len(named)} points are labelled {POINT}; keep one")
    if named:
        return PointLabel(named[0].points[0], True)
    if points:
        raise ValueError(f"a point is labelled {points[0].label!r}, and none {POINT}")
    return PointLabel(None, True) if NO_CHANNEL in flags else None


def read_labelme(path: Path, water: str | None = None, *, points_only: bool = False) -> Drawn:
    """`water` is the water's label, where it is not the usual one."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes for a LabelMe file")
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not JSON ({error})") from None
    file = validate(_File, content, f"{path}: not as LabelMe writes it")
    flags = {_plain(name) for name, ticked in (file.flags or {}).items() if ticked}
    try:
        areas = None if points_only else _areas(file.shapes, flags, _plain(water or WATER))
        point = _point(file.shapes, flags)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    size = (file.columns, file.rows) if file.columns and file.rows else None
    draft = not points_only and file.navassist_draft == _checksum(file.shapes, file.flags or {})
    return Drawn(path, size, areas, point, draft)


def _corners(contour: np.ndarray, tolerance_px: float) -> np.ndarray:
    """Few enough to drag by hand. A ragged outline is a wrong one, so little is lost by loosening it."""
    corners = cv2.approxPolyDP(contour, tolerance_px, closed=True)[:, 0]
    return corners if len(corners) <= _MOST_CORNERS else _corners(contour, 1.3 * tolerance_px)


def _outlines(water: NDArray[np.bool_]) -> list[_Shape]:
    """Without specks. A hole in the water is a `land` polygon."""
    unit_px, shapes = water.shape[1] / 640, []
    smooth = cv2.medianBlur(water.view(np.uint8), 2 * round(4 * unit_px) + 1)
    contours, tree = cv2.findContours(smooth, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, contour in enumerate(contours):
        corners, hole = _corners(contour, 1.5 * unit_px), tree[0, index, 3] >= 0
        if len(corners) >= 3 and cv2.contourArea(contour) >= (20 if hole else 200) * unit_px**2:
            shapes.append(_Shape(label=LAND if hole else WATER, points=corners.tolist(), shape_type="polygon"))
    return shapes


def write_draft(photo: Path, water: NDArray[np.bool_], xy_px: tuple[float, float] | None) -> None:
    """Writes the file that LabelMe opens with `photo`."""
    shapes = _outlines(water)
    flags = {NO_WATER: not shapes, NO_CHANNEL: xy_px is None}
    if xy_px:
        shapes.append(_Shape(label=POINT, points=[(round(xy_px[0], 1), round(xy_px[1], 1))], shape_type="point"))
    content: dict[str, Any] = {
        "version": "5.0.0",
        "flags": flags,
        "shapes": [shape.model_dump() | {"group_id": None, "description": "", "flags": {}} for shape in shapes],
        "imagePath": photo.name,
        "imageData": None,
        "imageHeight": water.shape[0],
        "imageWidth": water.shape[1],
        "navassist_draft": _checksum(shapes, flags),
    }
    photo.with_suffix(".json").write_text(json.dumps(content, indent=2), encoding="utf-8")
