"""The weights before and after fine-tuning, set side by side."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from navassist.common.pictures import read_picture
from navassist_models.labelled import Photo
from navassist_models.scoring.scene import Predict

Figures = dict[str, Any]
_POINT_SLACK_PX = 8
"""At 640 wide: about how well a person can place a vanishing point."""


def drift(photos: Sequence[Photo], before: Predict, after: Predict) -> Figures:
    """How far the vanishing point has moved, in pixels at 640 wide. It needs no labels."""
    shifts_px, changed = [], 0
    for photo in photos:
        picture = read_picture(photo.path)
        was, now = before(picture).point_px, after(picture).point_px
        changed += (was is None) != (now is None)
        if was and now:
            shifts_px.append(math.dist(was, now) * 640 / picture.shape[1])
    return {
        "photos": len(photos),
        "points": len(shifts_px),
        "median_px": round(float(np.median(shifts_px)), 2) if shifts_px else None,
        "worst_px": round(max(shifts_px), 2) if shifts_px else None,
        "came_or_went": changed,
    }


def setbacks(before: Figures, after: Figures) -> list[str]:
    """What got worse on the held-out photos.

    Few of them have a point, so beside masks one more wrong answer, or a rise within the labels' doubt, is let pass.
    """
    masked = before["edge_error_px"] is not None
    found = []
    for what, keys, slack in (
        ("the edge error in pixels", ["edge_error_px"], 0),
        ("the point's error in pixels", ["median_error_px"], _POINT_SLACK_PX * masked),
        ("the number of missed and false points", ["missed_points", "false_points"], masked),
    ):
        was, now = (sum(figures[key] or 0 for key in keys) for figures in (before, after))
        if now > was + slack:
            found.append(f"{what} rose from {was:g} to {now:g}")
    return found
