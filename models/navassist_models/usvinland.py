"""USVInland's rectified left camera."""

import re

from navassist_models.labelled.horizons import HorizonLabel

SIZE = (640, 320)
"""Columns and rows. This and the lens are as published."""
FOCAL_PX = 436.16
CENTRE_PX = (294.63, 196.23)
_HORIZON_ROW = 130
"""In the H, N and W recordings, from the far ends of long channels. It is good to about half a degree."""


def horizon(recording: str, shape: tuple[int, ...]) -> HorizonLabel | None:
    """For a photo named and shaped as those are whose camera's pitch is known."""
    if not re.fullmatch(r"[HNW]\d\d_\d+", recording) or shape[1] != 2 * shape[0]:
        return None
    row = (_HORIZON_ROW + 0.5) * shape[0] / SIZE[1] - 0.5
    return HorizonLabel(row, row, row)
