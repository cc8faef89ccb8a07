"""What is wrong with a user's labels, found before any time goes into training."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from navassist.common.errors import InputError
from navassist_models.labelled import Photo, list_photos

MAX_NAMED = 20


def labelled_photos(folders: Sequence[Path], water: str | None) -> list[Photo]:
    """The folders' photos that have a label of either kind."""
    photos: dict[Path, Photo] = {}
    for folder in folders:
        labelled = [photo for photo in list_photos(folder, water) if photo.mask_path or photo.point]
        if not labelled:
            raise InputError(f"{folder}: no labels: no masks/, no LabelMe files, and none in vanishing_points.csv")
        photos |= {photo.path.resolve(): photo for photo in labelled}
    return list(photos.values())


def _water_is_on_top(mask: NDArray[np.bool_]) -> bool:
    rows = len(mask) // 2
    return bool(mask[:rows].mean() > mask[rows:].mean() + 0.3)


def _problem(photo: Photo, shape: tuple[int, ...], mask: NDArray[np.bool_] | None) -> str | None:
    if mask is not None and _water_is_on_top(mask):
        return (
            f"{photo.mask_path}: the water is above the land. If black is the water, give --water black; "
            "if the photo or the mask is upside down, turn it"
        )
    if photo.point and photo.point.xy_px:
        (x, y), (rows, columns) = photo.point.xy_px, shape[:2]
        if 0 < x <= 1 and 0 < y <= 1:
            return f"{photo.path}: its vanishing point {x:g}, {y:g} looks like shares of the frame; give pixels"
        if not (-1 <= x <= columns and -1 <= y <= rows):
            return f"{photo.path}: its vanishing point {x:g}, {y:g} is outside its {columns}x{rows} pixels"
    return None


def check_labels(photos: Iterable[Photo]) -> None:
    """Reads every photo and mask, and names all the problems at once."""
    problems: list[str] = []
    masked, wet = [], False
    for photo in photos:
        try:
            picture, mask = photo.read()
            photo.regions(picture.shape)
        except InputError as error:
            problems.append(str(error))
            continue
        if mask is not None:
            masked.append(photo)
            wet |= bool(mask.any())
        if problem := _problem(photo, picture.shape, mask):
            problems.append(problem)
    if masked and not wet:
        problems.append(masked[0].no_water())
    if problems := list(dict.fromkeys(problems)):
        more = [f"and {len(problems) - MAX_NAMED} more"] if len(problems) > MAX_NAMED else []
        raise InputError("\n".join(problems[:MAX_NAMED] + more))
