"""Vanishing-point labels, and the CSV file of them."""

import csv
import math
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from navassist_models.errors import InputError
from navassist_models.pictures import SUFFIXES

POINTS_FILE = "vanishing_points.csv"
_COLUMNS = {"image", "kind", "x", "y"}


@dataclass(frozen=True)
class PointLabel:
    """Where a photo's channel leads, in its pixels; `xy_px` is None for a photo that shows no channel."""

    xy_px: tuple[float, float] | None
    confident: bool


def _pixels(row: dict[str, str], column: str, decimal_comma: bool) -> float:
    try:
        value = float(row[column].replace(",", ".") if decimal_comma else row[column])
    except ValueError:
        raise ValueError(f"{column} is {row[column]!r}, not a number of pixels such as 410.5") from None
    if not math.isfinite(value):
        raise ValueError("x and y must be finite")
    return value


def _label(row: dict[str, str], decimal_comma: bool) -> PointLabel | None:
    kind, confidence = row["kind"].lower(), row.get("confidence", "").lower() or "high"
    if confidence not in ("high", "low"):
        raise ValueError(f"confidence is {confidence!r}, not high or low")
    if kind not in ("channel", "none", "unsure"):
        raise ValueError(f"kind is {kind!r}, not channel, none or unsure")
    if kind != "channel":
        return None if kind == "unsure" else PointLabel(None, confidence == "high")
    return PointLabel((_pixels(row, "x", decimal_comma), _pixels(row, "y", decimal_comma)), confidence == "high")


def _table(path: Path) -> tuple[str, list[str], list[tuple[int, list[str]]]]:
    """The delimiter, the header, and the numbered lines below it that hold anything."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        for delimiter in ",;\t":
            cut = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            rows = [(number, [cell.strip() for cell in row]) for number, row in enumerate(cut, 1)]
            for number, cells in rows[:20]:
                if set(header := [name.lower() for name in cells]) >= _COLUMNS:
                    return delimiter, header, [row for row in rows[number:] if any(row[1])]
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"{path}: not UTF-8 text in columns; save it as CSV UTF-8") from None
    raise InputError(f"{path}: no line names the columns image,kind,x,y, with commas, semicolons or tabs between them")


def read_points(path: Path) -> dict[str, PointLabel | None]:
    """The labels of a `vanishing_points.csv`, by the photo's stem."""
    delimiter, header, rows = _table(path)
    if twice := [name for name in sorted(_COLUMNS) if header.count(name) > 1]:
        raise InputError(f"{path}: two columns are named {twice[0]}")
    labels: dict[str, PointLabel | None] = {}
    for number, cells in rows:
        row = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
        # This kind of path splits at either slash.
        image = PureWindowsPath(row["image"])
        stem = image.stem if image.suffix.lower() in SUFFIXES else image.name
        try:
            if any(cells[len(header) :]):
                raise ValueError("more values than columns")
            label = _label(row, delimiter != ",")
            if labels.setdefault(stem, label) != label:
                raise ValueError(f"{row['image']} has another label on an earlier line")
        except ValueError as error:
            raise InputError(f"{path}: line {number}: {error}") from None
    return labels
