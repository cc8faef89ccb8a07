"""Vanishing-point labels, and the CSV file of them."""

from dataclasses import dataclass
from pathlib import Path

from navassist_models.labelled.table import Row, read_table

POINTS_FILE = "vanishing_points.csv"


@dataclass(frozen=True)
class PointLabel:
    """Where a photo's channel leads, in its pixels; `xy_px` is None for a photo that shows no channel."""

    xy_px: tuple[float, float] | None
    confident: bool


def _label(row: Row) -> PointLabel | None:
    kind, confident = row.cells["kind"].lower(), row.confident()
    if kind not in ("channel", "none", "unsure"):
        raise ValueError(f"kind is {kind!r}, not channel, none or unsure")
    if kind != "channel":
        return None if kind == "unsure" else PointLabel(None, confident)
    return PointLabel((row.pixels("x"), row.pixels("y")), confident)


def read_points(path: Path) -> dict[str, PointLabel | None]:
    """The labels of a `vanishing_points.csv`, by the photo's stem."""
    return read_table(path, ("image", "kind", "x", "y"), _label)
