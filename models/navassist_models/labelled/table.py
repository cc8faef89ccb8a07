"""CSV files with a line for each photo."""

import csv
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from navassist.common.errors import InputError
from navassist.common.pictures import SUFFIXES

Label = TypeVar("Label")


@dataclass(frozen=True)
class Row:
    """One line's cells, by their columns' names in lower case. A bad cell raises a `ValueError`."""

    cells: dict[str, str]
    decimal_comma: bool

    def pixels(self, column: str) -> float:
        text = self.cells[column]
        try:
            value = float(text.replace(",", ".") if self.decimal_comma else text)
        except ValueError:
            raise ValueError(f"{column} is {text!r}, not a number of pixels such as 410.5") from None
        if not math.isfinite(value):
            raise ValueError(f"{column} must be finite")
        return value

    def confident(self) -> bool:
        confidence = self.cells.get("confidence", "").lower() or "high"
        if confidence not in ("high", "low"):
            raise ValueError(f"confidence is {confidence!r}, not high or low")
        return confidence == "high"


def _lines(path: Path, columns: Sequence[str]) -> tuple[str, list[str], list[tuple[int, list[str]]]]:
    """The delimiter, the header, and the numbered lines below it that hold anything."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        for delimiter in ",;\t":
            cut = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            rows = [(number, [cell.strip() for cell in row]) for number, row in enumerate(cut, 1)]
            for number, cells in rows[:20]:
                if set(header := [name.lower() for name in cells]) >= set(columns):
                    return delimiter, header, [row for row in rows[number:] if any(row[1])]
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"{path}: not UTF-8 text in columns; save it as CSV UTF-8") from None
    raise InputError(
        f"{path}: no line names the columns {','.join(columns)}, with commas, semicolons or tabs between them"
    )


def read_table(path: Path, columns: Sequence[str], label_of: Callable[[Row], Label]) -> dict[str, Label]:
    """Each line's label, by the stem of the photo in its `image` column."""
    delimiter, header, lines = _lines(path, columns)
    if twice := [name for name in sorted(columns) if header.count(name) > 1]:
        raise InputError(f"{path}: two columns are named {twice[0]}")
    labels: dict[str, Label] = {}
    for number, cells in lines:
        named = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
        # This kind of path splits at either slash.
        image = PureWindowsPath(named["image"])
        stem = image.stem if image.suffix.lower() in SUFFIXES else image.name
        try:
            if any(cells[len(header) :]):
                raise ValueError("more values than columns")
            label = label_of(Row(named, delimiter != ","))
            if labels.setdefault(stem, label) != label:
                raise ValueError(f"{named['image']} has another label on an earlier line")
        except ValueError as error:
            raise InputError(f"{path}: line {number}: {error}") from None
    return labels
