"""Horizon labels, and the CSV file of them."""

import csv
from dataclasses import dataclass
from pathlib import Path

from navassist_models.labelled.table import Row, read_table

HORIZONS_FILE = "horizons.csv"


@dataclass(frozen=True)
class HorizonLabel:
    """Its rows at the photo's left edge, middle and right edge. A wide lens bows it."""

    left_px: float
    middle_px: float
    right_px: float
    confident: bool = True

    @property
    def rows_px(self) -> tuple[float, float, float]:
        return self.left_px, self.middle_px, self.right_px


def _label(row: Row) -> HorizonLabel:
    left, right = row.pixels("y_left"), row.pixels("y_right")
    middle = row.pixels("y_middle") if row.cells.get("y_middle") else (left + right) / 2
    return HorizonLabel(left, middle, right, row.confident())


def read_horizons(path: Path) -> dict[str, HorizonLabel]:
    """The labels of a `horizons.csv`, by the photo's stem."""
    return read_table(path, ("image", "y_left", "y_right"), _label)


def write_horizons(folder: Path, labels: dict[str, HorizonLabel]) -> None:
    """`labels` are by the photo's name."""
    with (folder / HORIZONS_FILE).open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["image", "y_left", "y_middle", "y_right", "confidence"])
        for name, label in labels.items():
            table.writerow([name, *(f"{row:.2f}" for row in label.rows_px), "high" if label.confident else "low"])
